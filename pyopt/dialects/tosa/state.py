"""Ops with effects: variables, which keep a tensor from one call to the next, and ops that a back end defines."""

from __future__ import annotations

from pyopt.define import (
    ANY_ATTR,
    STRING_ATTR,
    SYMBOL_NAME,
    TYPE_ATTR,
    Operand,
    Operands,
    OptionalProperty,
    Property,
    Result,
    Results,
    Symbol,
)
from pyopt.dialects.tosa.attributes import INDICES_ATTR
from pyopt.dialects.tosa.base import TosaOp, may_be_equal, shape_of
from pyopt.dialects.tosa.layout import open_sizes
from pyopt.dialects.tosa.types import ANY_TENSOR, MAX_RANK
from pyopt.ir import DYNAMIC, DenseElements, ShapedType, Symbols, TensorType, Type, TypedAttr, element_type, index
from pyopt.ir.attributes import spell_name
from pyopt.syntax import Node, Parser, Printer


class VariableOp(TosaOp, Symbol, name="tosa.variable"):
    """Declares a variable, perhaps with its first value."""

    sym_visibility = OptionalProperty(STRING_ATTR).encoded_as("discardable")
    var_shape = Property(INDICES_ATTR)
    element = Property(TYPE_ATTR, key="type")
    initial_value = OptionalProperty(ANY_ATTR)

    rule = "_tosa_variable"

    @property
    def variable_type(self) -> TensorType:
        return TensorType(open_sizes(tuple(self.var_shape.integers())), self.element)

    def verify_signature(self) -> None:
        if self.var_shape.type.count > MAX_RANK or any(size < -1 for size in self.var_shape.integers()):
            raise self.error("expects 'var_shape' to be the sizes of a tensor, with -1 for one that is unknown")

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> VariableOp:
        name, last = node.children[0], node.children[-1]
        type = last.value_type if isinstance(last, TypedAttr) else last
        if not isinstance(type, ShapedType):
            raise node.error("expected a variable to have a type of known rank, or a value of one")
        sizes = [-1 if size == DYNAMIC else size for size in type.shape]
        return cls(
            sym_name=name,
            var_shape=DenseElements.of_raw(TensorType((type.rank,), index), sizes),
            element=type.element,
            initial_value=None if isinstance(last, Type) else last,
            attrs=node.attrs,
        )

    def print(self, printer: Printer) -> str:
        value = self.initial_value
        type = "" if isinstance(value, TypedAttr) else f" : {printer.spell(self.variable_type)}"
        attrs = printer.dictionary(self, ("sym_name", "var_shape", "type", "initial_value"))
        return f" @{spell_name(self.sym_name)}{attrs}{type}{f' = {printer.spell(value)}' if value else ''}"


class VariableAccess(TosaOp):
    variable_name = Property(SYMBOL_NAME, key="name")

    def symbols_named_by_string(self) -> list[str]:
        return [self.variable_name]

    def verify_symbols(self, symbols: Symbols) -> None:
        variable, (value,) = symbols.lookup(self, self.variable_name), (*self.operands, *self.results)
        if not isinstance(variable, VariableOp):
            raise self.error(f"names '{self.variable_name}', which no 'tosa.variable' declares")
        held = variable.variable_type
        if held.element is not element_type(value.type) or not may_be_equal(held.shape, shape_of(value)):
            raise self.error(f"cannot access a variable of type '{held}' as '{value.type}'")


class VariableReadOp(VariableAccess, name="tosa.variable_read"):
    """The present value of a variable."""

    output1 = Result(ANY_TENSOR)

    format = "$variable_name attr-dict `:` type($output1)"


class VariableWriteOp(VariableAccess, name="tosa.variable_write"):
    """Gives a variable a new value."""

    input1 = Operand(ANY_TENSOR)

    format = "$variable_name attr-dict `,` $input1 `:` type($input1)"


class CustomOp(TosaOp, name="tosa.custom"):
    """An op that the specification does not have. Only the back end that it is meant for knows what it does."""

    operator_name = Property(STRING_ATTR)
    domain_name = Property(STRING_ATTR)
    implementation_attrs = Property(STRING_ATTR)
    input_list = Operands(ANY_TENSOR)
    output_list = Results(ANY_TENSOR)
