"""The module, which holds a program, and the cast that stands for a conversion still to be made."""

from __future__ import annotations

from pyopt.define import (
    STRING_ATTR,
    SYMBOL_NAME,
    Body,
    IsolatedFromAbove,
    Operands,
    OptionalProperty,
    Pure,
    Results,
    SymbolTable,
)
from pyopt.ir import Block
from pyopt.ir.attributes import spell_name
from pyopt.syntax import Node, Parser, Printer


class ModuleOp(SymbolTable, IsolatedFromAbove, name="builtin.module"):
    """Holds functions and globals, in one block that needs no terminator."""

    sym_name = OptionalProperty(SYMBOL_NAME)
    sym_visibility = OptionalProperty(STRING_ATTR)
    body = Body()

    rule = 'function_name? ("attributes" dictionary)? region'
    default_dialect = "builtin"
    has_graph_regions = True
    needs_terminators = False

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> ModuleOp:
        (region,) = node.regions
        return cls(sym_name=node.get("function_name"), attrs=node.attrs, body=region if region.blocks else Block())

    def print(self, printer: Printer) -> str:
        name = "" if self.sym_name is None else f" @{spell_name(self.sym_name)}"
        return f"{name}{printer.dictionary(self, ('sym_name',), keyword=True)} {printer.region(self.body)}"

    def verify(self) -> None:
        if self.body.args:
            raise self.error("region should have no arguments")
        for key in self.discardable_attrs:
            if "." not in key:
                raise self.error(f"can only contain attributes with dialect-prefixed names, found: '{key}'")


class UnrealizedConversionCastOp(Pure, name="builtin.unrealized_conversion_cast"):
    """Gives values the types that code not yet converted expects. Such casts cancel once all of it is."""

    inputs = Operands()
    outputs = Results()

    format = "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict"

    def verify(self) -> None:
        if not self.outputs:
            raise self.error("expected at least one result for cast operation")
