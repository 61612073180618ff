"""`-tosa-to-arith`: constants, and the fixed-point multiplication `tosa.apply_scale`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from pyopt.conversion.tosa_common.elements import Scalars, held_as, is_unsigned
from pyopt.conversion.tosa_common.lowering import Lowerings, TosaBuilder, TosaConversion, refuse
from pyopt.dialects import arith, linalg, tosa
from pyopt.ir import (
    DenseElements,
    ElementsAttr,
    IntegerType,
    ShapedType,
    TensorType,
    Value,
    bit_width,
    element_type,
    i32,
    i64,
    with_element,
)
from pyopt.ir.resources import DenseResource, dense_form
from pyopt.passes.base import Option

CONSTANTS, SCALING, NARROW_SCALING = Lowerings(), Lowerings(), Lowerings()

Scaling = Callable[[tosa.ApplyScaleOp, Scalars, Value, Value, Value], Value]

_SECOND_ROUNDING_BIT = 30


class TosaToArith(TosaConversion, name="tosa-to-arith"):
    """Lower tosa.const, and if asked tosa.apply_scale, to arith."""

    include_apply_rescale = Option(False, "Lower `tosa.apply_scale` too")
    use_32_bit = Option(False, "Use no wider integers for that, if its operands have none")

    folds_all_but = ("arith",)

    def builder(self) -> TosaBuilder:
        scaling = NARROW_SCALING if self.use_32_bit else SCALING
        return TosaBuilder([CONSTANTS, scaling] if self.include_apply_rescale else [CONSTANTS])


def retyped_constant(values: ElementsAttr, type: ShapedType) -> ElementsAttr | None:
    """The same bits as elements of another type. None if they are not numbers."""
    if values.type is type:
        return values
    if isinstance(values, DenseResource):
        return DenseResource(type, values.resource)
    dense = dense_form(values)
    return DenseElements(type, dense.data) if dense else None


@CONSTANTS.register(tosa.ConstOp)
def constant(op: tosa.ConstOp, b: TosaBuilder) -> Value:
    values = retyped_constant(op.values, op.values.type.with_element(held_as(op.values.type.element)))
    if values is None:
        raise refuse(op, "its values are not numbers")
    return arith.constant(b, values)


def _has_two_roundings(op: tosa.ApplyScaleOp) -> bool:
    """A shift of 32 or more then also rounds to 31 bits first. TOSA lets an inexact rounding be a single one."""
    return op.rounding_mode == "DOUBLE_ROUND"


def _lowers_scaling(table: Lowerings) -> Callable[[Scaling], Scaling]:
    """A formula has constants, and there are none of an open shape. There it becomes the body of a generic."""

    def register(formula: Scaling) -> Scaling:
        @table.register(tosa.ApplyScaleOp)
        def lower(op: tosa.ApplyScaleOp, b: TosaBuilder, *operands: Value) -> Value:
            if any(is_unsigned(each) for each in op.operands[:2]):
                raise refuse(op, "TOSA defines it only for signed integers")
            if not any(isinstance(type, TensorType) and not type.is_static for type in op.operand_types):
                return formula(op, Scalars(b), *operands)
            return b.map(operands, b.empty_like(operands[0], b.type_of(op.result).element), partial(formula, op))

        return formula

    return register


@_lowers_scaling(SCALING)
def apply_scale(op: tosa.ApplyScaleOp, f: Scalars, value: Value, multiplier: Value, shift: Value) -> Value:
    """(value * multiplier + 2^shift / 2) >> shift"""
    bits = max(bit_width(value.type), bit_width(multiplier.type))
    wide = with_element(value.type, i64 if bits <= 48 else IntegerType(2 * bits))
    zero, one, longest_single = f.constant(0, value.type), f.constant(1, wide), f.constant(31, with_element(wide, i32))
    shift = f.convert(shift, i32, unsigned=True)
    product = f.multiply(f.convert(value, wide), f.convert(multiplier, wide))
    amount = f.convert(shift, wide, unsigned=True)
    rounded = f.add(product, f(arith.ShRUIOp, f(arith.ShLIOp, one, amount), one))
    if _has_two_roundings(op):
        up, down = f.constants((1 << _SECOND_ROUNDING_BIT, -1 << _SECOND_ROUNDING_BIT), wide)
        twice = f.add(f.select(f.compare(value, "sge", zero), up, down), rounded)
        rounded = f.select(f.compare(shift, "sgt", longest_single), twice, rounded)
    return f.convert(f(arith.ShRSIOp, rounded, amount), held_as(element_type(op.result.type)))


@_lowers_scaling(NARROW_SCALING)
def apply_scale_in_halves(op: tosa.ApplyScaleOp, f: Scalars, value: Value, multiplier: Value, shift: Value) -> Value:
    """The same, with the product held as a low and a high word."""
    if max(map(bit_width, (value.type, multiplier.type, op.result.type))) > 32:
        return apply_scale(op, f, value, multiplier, shift)
    value, multiplier, shift = f.at_least_i32(value), f.at_least_i32(multiplier), f.convert(shift, i32, unsigned=True)
    zero, one, two, thirty, word = f.constants((0, 1, 2, _SECOND_ROUNDING_BIT, 32), shift.type)
    low, high = f.builder.insert(arith.MulSIExtendedOp(value, multiplier)).results
    unshifted = low
    drops_low, rounds_high = f.compare(shift, "sge", word), f.compare(shift, "sgt", word)
    left, right = f.subtract(word, shift), f.subtract(shift, word)
    left, right = f.select(drops_low, zero, left), f.select(drops_low, right, zero)
    if _has_two_roundings(op):
        minus_one = f.constant(-1, shift.type)
        sign = f.select(drops_low, f.select(f.compare(value, "sge", zero), one, minus_one), zero)
        carry = f(arith.ShRSIOp, f.add(f(arith.ShRUIOp, low, thirty), sign), two)
        low, high = f.add(low, f(arith.ShLIOp, sign, thirty)), f.add(high, carry)
    rounded = f.add(low, f.select(rounds_high, zero, f(arith.ShLIOp, one, f.subtract(shift, one))))
    high = f.add(high, f.convert(f.compare(low, "ugt", rounded), i32, unsigned=True))
    high = f.add(high, f.select(rounds_high, f(arith.ShLIOp, one, f.subtract(right, one)), zero))
    high = f(arith.ShRSIOp, f(arith.ShLIOp, high, left), right)
    result = f.add(f.select(drops_low, zero, f(arith.ShRUIOp, rounded, shift)), high)
    # TOSA's own shifts start at 2, but the lowerings of `tosa.mul` and `tosa.rescale` may give 0.
    if ((known := arith.uniform_int(op.shift)) and not known.value) or (not known and op.enclosing(linalg.GenericOp)):
        result = f.select(f.compare(shift, "eq", zero), unshifted, result)
    return f.convert(result, held_as(element_type(op.result.type)))
