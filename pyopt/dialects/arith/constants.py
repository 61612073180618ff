"""`arith.constant`, and making and recognizing constants."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import TYPED_ATTR, ConstantLike, Property, Result
from pyopt.define.registry import find_op
from pyopt.dialects import ub
from pyopt.ir import (
    ArrayAttr,
    Attribute,
    Builder,
    ComplexType,
    DenseElements,
    ElementsAttr,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    Mixed,
    Operation,
    ShapedType,
    Type,
    TypedAttr,
    Value,
    VectorType,
    element_type,
    i1,
    index,
)


class ConstantOp(ConstantLike, name="arith.constant"):
    """An integer, a float, or a vector or tensor that is known at compile time."""

    value = Property(TYPED_ATTR)
    result = Result(like="value")

    format = "attr-dict $value"

    def verify_signature(self) -> None:
        if fault := _fault_of_constant(self.value):
            raise self.error(fault)

    def result_names(self) -> Sequence[str]:
        value = self.attrs["value"]
        if not isinstance(value, IntegerAttr):
            return ["cst"]
        if value.type is i1:
            return ["true" if value.value else "false"]
        return [f"c{value.value}" if value.type is index else f"c{value.value}_{value.type}"]


def _fault_of_constant(value: TypedAttr) -> str | None:
    type = value.value_type
    if isinstance(type, IntegerType) and type.signedness:
        return "integer return type must be signless"
    if not isinstance(value, IntegerAttr | FloatAttr | ElementsAttr):
        return "value must be an integer, float, or elements attribute"
    if isinstance(type, VectorType) and type.is_scalable and not (isinstance(value, DenseElements) and value.is_splat):
        return "initializing scalable vectors with elements attribute is not supported unless it's a vector splat"
    return None


def materialize_constant(value: Attribute, type: Type) -> Operation | None:
    if value is ub.POISON_ATTR:
        return ub.PoisonOp.create((), (type,), {"value": value})
    if isinstance(value, TypedAttr) and value.value_type is type and not _fault_of_constant(value):
        return ConstantOp.create((), (type,), {"value": value})
    if isinstance(value, ArrayAttr) and isinstance(type, ComplexType) and isinstance(type.element, FloatType):
        kind = find_op("complex.constant")  # By name, since that dialect imports this one.
        return kind.create((), (type,), {"value": value}) if kind else None
    return None


def constant_attr(value: int | float | Attribute, type: Type = index) -> TypedAttr:
    """A number or scalar attribute as a constant of `type`: a splat if that is shaped. Any other attribute is kept."""
    if not isinstance(value, Attribute):
        element = element_type(type)
        value = FloatAttr.of(value, element) if isinstance(element, FloatType) else IntegerAttr(int(value), element)
    if isinstance(type, ShapedType) and not isinstance(value, ElementsAttr):
        return DenseElements.of(type, [value])
    assert isinstance(value, TypedAttr)
    return value


def constant(builder: Builder, value: int | float | Attribute, type: Type = index) -> Value:
    """Inserts the constant that `constant_attr` gives."""
    attr = constant_attr(value, type)
    return builder(ConstantOp.create((), (attr.value_type,), {"value": attr}))


def as_value(builder: Builder, item: Mixed) -> Value:
    """A value as it is, and a number as an index constant."""
    return item if isinstance(item, Value) else constant(builder, item)


def uniform_constant(value: Value) -> Attribute | None:
    """A scalar constant, or the element of a splat."""
    attr = value.constant
    return attr.splat if isinstance(attr, DenseElements) else attr


def uniform_int(value: Value) -> IntegerAttr | None:
    attr = uniform_constant(value)
    return attr if isinstance(attr, IntegerAttr) else None


def uniform_float(value: Value) -> FloatAttr | None:
    attr = uniform_constant(value)
    return attr if isinstance(attr, FloatAttr) else None
