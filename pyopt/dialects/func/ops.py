"""Functions, calls and returns."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import (
    DICT_ATTR,
    FLAT_SYMBOL,
    ArrayOf,
    ConstantLike,
    Flag,
    HasParent,
    Op,
    Operand,
    Operands,
    OptionalProperty,
    Property,
    Pure,
    Result,
    Results,
    Terminator,
    instance_of,
)
from pyopt.dialects.common.functions import Function
from pyopt.ir import Attribute, FunctionType, Operation, SymbolRef, Symbols, Type
from pyopt.syntax import Node, Parser, Printer


class FuncOp(Function, name="func.func"):
    """A function, or without a body the declaration of one."""

    no_inline = Flag()

    default_dialect = "func"


class ReturnOp(Terminator, HasParent, Pure, name="func.return"):
    """Leaves the function with its results."""

    values = Operands()

    format = "attr-dict ($values^ `:` type($values))?"
    parents = ("func.func",)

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


def _require_signature(op: Op, arguments: Sequence[Type], signature: FunctionType) -> None:
    for what, found, wanted in (
        ("operand", arguments, signature.inputs),
        ("result", op.result_types, signature.results),
    ):
        if len(found) != len(wanted):
            raise op.error(f"incorrect number of {what}s for callee")
        for at, (type, expected) in enumerate(zip(found, wanted)):
            if type is not expected:
                raise op.error(f"{what} type mismatch: expected '{expected}', but got '{type}' for {what} number {at}")


def _referenced_function(op: Op, name: str, symbols: Symbols) -> FuncOp:
    function = symbols.lookup(op, name)
    if not isinstance(function, FuncOp):
        raise op.error(f"'{name}' does not reference a valid function")
    return function


class CallOp(Op, name="func.call"):
    """Calls a function by name."""

    callee = Property(FLAT_SYMBOL)
    arguments = Operands()
    outputs = Results()
    arg_attrs = OptionalProperty(ArrayOf(DICT_ATTR))
    res_attrs = OptionalProperty(ArrayOf(DICT_ATTR))
    no_inline = Flag()

    format = "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $outputs)"

    def verify_symbols(self, symbols: Symbols) -> None:
        _require_signature(self, self.operand_types, _referenced_function(self, self.callee, symbols).function_type)


class CallIndirectOp(Op, name="func.call_indirect"):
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
        _require_signature(self, self.operand_types[1:], self.callee.type)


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
