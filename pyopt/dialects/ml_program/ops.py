"""Global variables that hold tensors, and the ops that read and write them."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import (
    ANY_ATTR,
    SYMBOL_REF,
    TYPE_ATTR,
    DialectAttr,
    Flag,
    Op,
    Operand,
    OptionalProperty,
    Property,
    Pure,
    Result,
    Symbol,
)
from pyopt.ir import READ, WRITE, Effect, Speller, Symbols, Type
from pyopt.ir.attributes import spell_name
from pyopt.syntax import Node, Parser, Printer


class ExternAttr(DialectAttr, name="ml_program.extern"):
    """The value of a global that is supplied from outside the program."""

    type: Type
    rule = '":" type'

    def alias_stem(self) -> str:
        return "extern"

    def spell(self, nested: Speller) -> str:
        return f"#ml_program.extern : {nested(self.type)}"


class GlobalOp(Symbol, name="ml_program.global"):
    """A named value, such as a model's weights or state."""

    global_type = Property(TYPE_ATTR, key="type")
    is_mutable = Flag()
    value = OptionalProperty(ANY_ATTR)

    rule = "ml_program_visibility ml_program_mutable? ml_program_name ml_program_value? ml_program_type dictionary?"

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> GlobalOp:
        return cls(
            sym_visibility=node.all("ml_program_visibility")[0].text,
            is_mutable="ml_program_mutable" in node,
            sym_name=node.get("ml_program_name"),
            value=node.get("ml_program_value"),
            global_type=node.get("ml_program_type"),
            attrs=node.attrs,
        )

    def print(self, printer: Printer) -> str:
        head = f" {self.sym_visibility or 'public'}{' mutable' * self.is_mutable} @{spell_name(self.sym_name)}"
        value = f"({printer.spell(self.value)})" if self.value else ""
        return f"{head}{value} : {printer.spell(self.global_type)}{printer.entries(self.discardable_attrs)}"

    def verify(self) -> None:
        if not self.is_mutable and self.value is None:
            raise self.error("immutable global must have an initial value")


class GlobalAccess(Op):
    global_name = Property(SYMBOL_REF, key="global")

    def verified_global(self, symbols: Symbols, type: Type) -> GlobalOp:
        """The global, which may be in any symbol table around the op, once it is known to hold a `type`."""
        found = (symbols.lookup(scope, self.global_name) for scope in self.ancestors() if scope.is_symbol_table)
        target = next((op for op in found if isinstance(op, GlobalOp)), None)
        if target is None:
            raise self.error(f"undefined global: {self.global_name}")
        if target.global_type is not type:
            raise self.error(f"cannot access global typed '{target.global_type}' as '{type}'")
        return target


class GlobalRead(GlobalAccess):
    result = Result()

    format = "$global_name attr-dict `:` type($result)"

    def result_names(self) -> Sequence[str]:
        return [(self.global_name.root, *self.global_name.path)[-1]]


class GlobalLoadOp(GlobalRead, name="ml_program.global_load"):
    """The present value of a global."""

    def effects(self) -> Sequence[Effect]:
        return [Effect(READ)]

    def verify_symbols(self, symbols: Symbols) -> None:
        self.verified_global(symbols, self.result.type)


class GlobalLoadConstOp(GlobalRead, Pure, name="ml_program.global_load_const"):
    """The value of an immutable global."""

    def verify_symbols(self, symbols: Symbols) -> None:
        if self.verified_global(symbols, self.result.type).is_mutable:
            raise self.error(f"cannot load as const from mutable global {self.global_name}")


class GlobalStoreOp(GlobalAccess, name="ml_program.global_store"):
    """Gives a mutable global a new value."""

    value = Operand()

    format = "$global_name `=` $value attr-dict `:` type($value)"

    def effects(self) -> Sequence[Effect]:
        return [Effect(WRITE)]

    def verify_symbols(self, symbols: Symbols) -> None:
        if not self.verified_global(symbols, self.value.type).is_mutable:
            raise self.error(f"cannot store to an immutable global {self.global_name}")
