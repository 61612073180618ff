"""Constant tensors and shapes, and how other ops read them."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import Attr, ConstantLike, Property, Result
from pyopt.dialects.tosa.attributes import INDICES_ATTR
from pyopt.dialects.tosa.base import Shape, ShapeOp, TosaOp, shape_of
from pyopt.dialects.tosa.types import ANY_TENSOR, ShapeType, is_unsigned, stored_element
from pyopt.ir import (
    Attribute,
    DenseElements,
    ElementsAttr,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    Operation,
    TensorType,
    Type,
    Value,
    element_type,
    index,
)


class ConstOp(TosaOp, ConstantLike, name="tosa.const"):
    """A constant tensor. The values of a quantized one are the integers that it stores."""

    values = Property(Attr(ElementsAttr, "constant tensor"))
    output = Result(ANY_TENSOR)

    format = None

    @classmethod
    def of(cls, values: ElementsAttr) -> ConstOp:
        return cls(values=values, type=values.type)

    @classmethod
    def splat(cls, number: float, element: Type, shape: Sequence[int] = (1,)) -> ConstOp:
        """By default of the shape that zero points and shifts have."""
        stored = stored_element(element)
        bits = FloatAttr.of(number, stored).bits if isinstance(stored, FloatType) else int(number)
        values = DenseElements.of_raw(TensorType(tuple(shape), stored), [bits])
        return cls(values=values, type=TensorType(tuple(shape), element))

    def constant_value(self) -> Attribute | None:
        return self.attrs.get("values")

    def verify_signature(self) -> None:
        given, element = self.values.type, element_type(self.output.type)
        if not isinstance(given, TensorType) or given.shape != shape_of(self.output):
            raise self.error(f"has values of type '{given}', which is not a tensor of its result's shape")
        if given.element not in (element, stored_element(element)):
            raise self.error(f"has values of '{given.element}' for a result of '{element}'")


class ConstShapeOp(ShapeOp, ConstantLike, name="tosa.const_shape"):
    """A constant list of sizes or offsets."""

    values = Property(INDICES_ATTR)

    @classmethod
    def of(cls, sizes: Sequence[int]) -> ConstShapeOp:
        values = DenseElements.of_raw(TensorType((len(sizes),), index), sizes)
        return cls(values=values, type=ShapeType(len(sizes)))

    def constant_value(self) -> Attribute | None:
        return self.attrs.get("values")

    def verify_signature(self) -> None:
        given, rank = self.values.type, rank_of_shape(self.output)
        if given.rank != 1:
            raise self.error(f"expects its values to have rank 1, not {given.rank}")
        if given.count != rank and (given.count, rank) != (1, 0):
            raise self.error(f"has {given.count} values for a shape of rank {rank}")


def materialize_constant(value: Attribute, type: Type) -> Operation | None:
    if isinstance(type, ShapeType):
        return ConstShapeOp(values=value, type=type) if INDICES_ATTR.accepts(value) else None
    return ConstOp(values=value, type=type) if isinstance(value, ElementsAttr) else None


def rank_of_shape(value: Value) -> int:
    assert isinstance(value.type, ShapeType)
    return value.type.rank


def constant_shape(value: Value) -> Shape | None:
    """The numbers in a `!tosa.shape`, if it is a constant."""
    values = constant_elements(value)
    if values is None or values.type.element is not index or max(values.type.count, 1) != max(rank_of_shape(value), 1):
        return None
    return tuple(values.integers())[: rank_of_shape(value)]


def constant_elements(value: Value) -> DenseElements | None:
    """The numbers in a tensor, if it is a constant of any dialect."""
    attr = value.constant
    return attr if isinstance(attr, DenseElements) else None


def constant_scalar(value: Value, unsigned: bool = False) -> float | None:
    """The number in a constant splat, such as a zero point or a shift. An integer gives an `int`."""
    elements = constant_elements(value)
    splat = elements and elements.splat
    return number_of(splat, unsigned) if isinstance(splat, IntegerAttr | FloatAttr) else None


def number_of(attr: Attribute, unsigned: bool = False) -> float:
    """A signless integer is signed, unless it is a boolean or is asked for as `unsigned`."""
    if isinstance(attr, FloatAttr):
        return attr.number
    assert isinstance(attr, IntegerAttr)
    return attr.unsigned if unsigned or is_unsigned(attr.value_type) else attr.signed


def verify_zero_point(op: Operation, name: str, data: Value) -> None:
    """The operand `name` is of the type of `data`, and only an integer of eight bits may have one that is not 0."""
    zero_point: Value = getattr(op, name)
    if (found := stored_element(zero_point.type)) is not (wanted := stored_element(data.type)):
        raise op.error(f"expects '{name}' to hold '{wanted}', as the tensor that it belongs to does, not '{found}'")
    if constant_scalar(zero_point) and not (isinstance(found, IntegerType) and found.width == 8):
        raise op.error(f"expects '{name}' to be 0, as only integers of 8 bits have another zero point")
