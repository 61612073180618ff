"""Folds of arithmetic, comparisons and casts. Of constants, only splats are computed."""

from __future__ import annotations

import operator
from fractions import Fraction

from pyopt.dialects import tosa
from pyopt.dialects.tosa.rewrites.matching import filled, splat_of, unbroadcast, unchanged
from pyopt.ir import FALSE, TRUE, Attribute, FloatAttr, FloatType, IntegerAttr, IntegerType, Type, element_type, i1, i32
from pyopt.rewrite import Folded, folds

_RELATIONS = {tosa.EqualOp: operator.eq, tosa.GreaterOp: operator.gt, tosa.GreaterEqualOp: operator.ge}


def _integer(attr: Attribute | None) -> int | None:
    """The specification has no arithmetic on booleans."""
    return int(tosa.number_of(attr)) if isinstance(attr, IntegerAttr) and attr.type is not i1 else None


def _exactly(number: int, type: Type) -> IntegerAttr | None:
    """None where it overflows, which the specification leaves undefined."""
    return IntegerAttr(number, type) if number in tosa.integer_range(type) else None


@folds(tosa.AddOp, tosa.SubOp)
def plus_zero(op: tosa.AddOp | tosa.SubOp) -> Folded:
    """x + 0 -> x, and x - 0 -> x. Floats need -0.0 and 0.0, as the other zero would turn -0.0 into 0.0."""
    is_sum = isinstance(op, tosa.AddOp)
    for value, other in [op.operands, op.operands[::-1]][: 1 + is_sum]:
        zero = splat_of(other)
        if isinstance(zero, FloatAttr):
            floats = zero.type.format
            is_neutral = floats.is_zero(zero.bits) and floats.is_negative(zero.bits) == is_sum
        else:
            is_neutral = _integer(zero) == 0
        if is_neutral and unbroadcast(op, value):
            return value
    return None


@folds(tosa.AddOp, tosa.SubOp)
def sum_of_splats(op: tosa.AddOp | tosa.SubOp) -> Folded:
    lhs, rhs, is_sum = splat_of(op.input1), splat_of(op.input2), isinstance(op, tosa.AddOp)
    if isinstance(lhs, FloatAttr) and isinstance(rhs, FloatAttr):
        floats = lhs.type.format
        return filled(op, FloatAttr((floats.add if is_sum else floats.subtract)(lhs.bits, rhs.bits), lhs.type))
    a, b = _integer(lhs), _integer(rhs)
    if a is None or b is None:
        return None
    return filled(op, IntegerAttr(a + b if is_sum else a - b, element_type(op.output.type)))


def _shift(op: tosa.MulOp) -> int | None:
    """None unless it is known, and one that the specification allows."""
    element, shift = element_type(op.output.type), tosa.constant_scalar(op.shift)
    if isinstance(element, FloatType):
        return 0
    return int(shift) if shift is not None and 0 <= shift <= (63 if element is i32 else 0) else None


@folds(tosa.MulOp)
def times_zero_or_one(op: tosa.MulOp) -> Folded:
    """x * 1 -> x, where one is `1 << shift`. x * 0 -> 0, but not for floats, which may be infinite or NaN."""
    if (shift := _shift(op)) is None:
        return None
    for value, other in (op.input2, op.input1), (op.input1, op.input2):
        factor = splat_of(other)
        if _integer(factor) == 0 and unchanged(op, value) and (zeros := filled(op, factor)):
            return zeros
        is_one = (
            factor is FloatAttr.of(1, factor.type) if isinstance(factor, FloatAttr) else _integer(factor) == 1 << shift
        )
        if is_one and unbroadcast(op, value):
            return value
    return None


@folds(tosa.MulOp)
def product_of_splats(op: tosa.MulOp) -> Folded:
    lhs, rhs, element = splat_of(op.input1), splat_of(op.input2), element_type(op.output.type)
    if isinstance(lhs, FloatAttr) and isinstance(rhs, FloatAttr):
        return filled(op, FloatAttr(lhs.type.format.multiply(lhs.bits, rhs.bits), lhs.type))
    a, b, shift = _integer(lhs), _integer(rhs), _shift(op)
    if a is None or b is None or shift is None:
        return None
    return filled(op, _exactly(a * b + (1 << shift - 1) >> shift, element) if shift else IntegerAttr(a * b, element))


@folds(tosa.IntDivOp)
def known_quotient(op: tosa.IntDivOp) -> Folded:
    """0 / x -> 0, x / 1 -> x, and a quotient of splats."""
    if op.input1.type is not op.input2.type:
        return None
    a, b, element = _integer(splat_of(op.input1)), _integer(splat_of(op.input2)), element_type(op.output.type)
    if a == 0:
        return filled(op, IntegerAttr(0, element))
    if b == 1:
        return unchanged(op, op.input1)
    return filled(op, _exactly(int(Fraction(a, b)), element)) if a and b else None


@folds(tosa.ReciprocalOp)
def reciprocal_of_splat(op: tosa.ReciprocalOp) -> Folded:
    number = splat_of(op.input1)
    if not isinstance(number, FloatAttr):
        return None
    floats = number.type.format
    return filled(op, FloatAttr(floats.divide(floats.from_int(1), number.bits), number.type))


@folds(tosa.NegateOp)
def negate_of_negate(op: tosa.NegateOp) -> Folded:
    """-(-x) -> x, for floats. The least integer does not come back, as its opposite saturates."""
    inner = op.input1.producer(tosa.NegateOp)
    if inner is None or not isinstance(element_type(op.output.type), FloatType):
        return None
    has_no_offsets = all(tosa.constant_scalar(value) == 0 for each in (op, inner) for value in each.operands[1:])
    return has_no_offsets and unchanged(op, inner.input1)


@folds(tosa.AbsOp)
def abs_of_abs(op: tosa.AbsOp) -> Folded:
    """||x|| -> |x|"""
    return isinstance(op.input1.op, tosa.AbsOp) and unchanged(op, op.input1)


@folds(tosa.EqualOp)
def equal_to_itself(op: tosa.EqualOp) -> Folded:
    """x == x -> true, unless x may be NaN."""
    return op.input1 is op.input2 and isinstance(element_type(op.input1.type), IntegerType) and filled(op, TRUE)


@folds(*_RELATIONS)
def comparison_of_splats(op: tosa.ComparisonOp) -> Folded:
    lhs, rhs, holds = splat_of(op.input1), splat_of(op.input2), _RELATIONS[type(op)]
    if isinstance(lhs, FloatAttr) and isinstance(rhs, FloatAttr):
        order = lhs.type.format.compare(lhs.bits, rhs.bits)
        return filled(op, TRUE if order is not None and holds(order, 0) else FALSE)
    if lhs is None or rhs is None or (_integer(lhs) is None and holds is not operator.eq):
        return None
    return filled(op, TRUE if holds(tosa.number_of(lhs), tosa.number_of(rhs)) else FALSE)


@folds(tosa.CastOp)
def known_cast(op: tosa.CastOp) -> Folded:
    """A cast to the same type, or of a splat."""
    number = splat_of(op.input)
    return unchanged(op, op.input) or (number and filled(op, _converted(number, element_type(op.output.type))))


def _converted(number: Attribute, type: Type) -> Attribute | None:
    if not isinstance(number, FloatAttr):
        integer = int(tosa.number_of(number))
        if isinstance(type, FloatType):
            return FloatAttr(type.format.from_int(integer), type)
        return IntegerAttr(bool(integer) if type is i1 else integer, type) if isinstance(type, IntegerType) else None
    floats, bits = number.type.format, number.bits
    if isinstance(type, FloatType):
        return FloatAttr(floats.convert(bits, type.format)[0], type)
    if not isinstance(type, IntegerType) or floats.is_nan(bits):
        return None
    if type is i1:
        return FALSE if floats.is_zero(bits) else TRUE
    allowed = tosa.integer_range(type)
    nearest = round(Fraction(*floats.to_ratio(bits))) if floats.is_finite(bits) else number.number
    return IntegerAttr(int(max(allowed.start, min(allowed.stop - 1, nearest))), type)
