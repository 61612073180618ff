"""Functions, calls and returns."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import (
    DICT_ATTR,
    FLAT_SYMBOL,
    ArrayOf,
    CallLike,
    ConstantLike,
    Flag,
    HasParent,
    InliningHost,
    Op,
    Operand,
    Operands,
    OptionalProperty,
    Property,
    Pure,
    Result,
    Results,
    ReturnLike,
    instance_of,
)
from pyopt.dialects.common.functions import Function
from pyopt.ir import Attribute, FunctionType, Operation, SymbolRef, Symbols, Type
from pyopt.syntax import Node, Parser, Printer


class FuncOp(Function, InliningHost, name="func.func"):
    """A function, or without a body the declaration of one."""

    no_inline = Flag()

    default_dialect = "func"
    takes_several_blocks = True

    def may_inline(self) -> bool:
        return not self.no_inline


class ReturnOp(ReturnLike, HasParent, Pure, name="func.return"):
    """Leaves the function with its results."""

    values = Operands()

    format = "attr-dict ($values^ `:` type($values))?"
    parents = ("func.func",)
    branch_name = "cf.br"

    def verify(self) -> None:
        function = self.parent_op
        assert isinstance(function, FuncOp)
        wanted = function.return_types
        if len(self.operands) != len(wanted):
            raise self.error(
                f"has {len(self.operands)} operands, "
                f"but enclosing function (@{function.sym_name}) returns {len(wanted)}"
            )
        for at, (found, expected) in enumerate(zip(self.operand_types, wanted)):
            if found is not expected:
                raise self.error(
                    f"type of return operand {at} ('{found}') doesn't match function result type ('{expected}')"
                )


def _referenced_function(op: Op, name: str, symbols: Symbols) -> FuncOp:
    function = symbols.lookup(op, name)
    if not isinstance(function, FuncOp):
        raise op.error(f"'{name}' does not reference a valid function")
    return function


class CallOp(CallLike, name="func.call"):
    """Calls a function by name."""

    callee = Property(FLAT_SYMBOL)
    arguments = Operands()
    outputs = Results()
    arg_attrs = OptionalProperty(ArrayOf(DICT_ATTR))
    res_attrs = OptionalProperty(ArrayOf(DICT_ATTR))
    no_inline = Flag()

    format = "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $outputs)"

    def verify_symbols(self, symbols: Symbols) -> None:
        function = _referenced_function(self, self.callee, symbols)
        self.require_signature(function.argument_types, function.return_types)

    def may_inline(self) -> bool:
        return not self.no_inline


class CallIndirectOp(CallLike, name="func.call_indirect"):
    """Calls a value of function type."""

    callee = Operand(instance_of("function type", FunctionType))
    arguments = Operands()
    outputs = Results()
    arg_attrs = OptionalProperty(ArrayOf(DICT_ATTR))
    res_attrs = OptionalProperty(ArrayOf(DICT_ATTR))

    rule = 'VALUE "(" _values? ")" dictionary? ":" function_type'

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> CallIndirectOp:
        callee, *arguments = node.tokens
        signature = node.children[-1]
        values = parser.values(arguments, signature.inputs, node)
        return cls(parser.value(callee, signature), values, types=signature.results, attrs=node.attrs)

    def print(self, printer: Printer) -> str:
        call = f"{printer.value(self.callee)}({printer.values(self.arguments)})"
        return f" {call}{printer.dictionary(self)} : {printer.spell(self.callee.type)}"

    def verify(self) -> None:
        assert isinstance(self.callee.type, FunctionType)
        self.require_signature(self.callee.type.inputs, self.callee.type.results)

    @property
    def callee_symbol(self) -> None:
        return None

    def argument_span(self) -> range:
        return range(1, len(self.operands))


class ConstantOp(ConstantLike, name="func.constant"):
    """A function as a value."""

    value = Property(FLAT_SYMBOL)
    result = Result()

    format = "attr-dict $value `:` type($result)"

    def result_names(self) -> Sequence[str]:
        return ["f"]

    def verify_symbols(self, symbols: Symbols) -> None:
        if _referenced_function(self, self.value, symbols).function_type is not self.result.type:
            raise self.error("reference to function with mismatched type")


def materialize_constant(value: Attribute, type: Type) -> Operation | None:
    is_function = isinstance(value, SymbolRef) and isinstance(type, FunctionType)
    return ConstantOp(value=value, type=type) if is_function else None
