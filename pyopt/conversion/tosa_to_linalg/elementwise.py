"""Ops that compute each element from those at the same place."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from pyopt.conversion.tosa_common.elements import Scalars, integer_limits, is_float, is_unsigned
from pyopt.conversion.tosa_common.lowering import Body, TosaBuilder, refuse
from pyopt.conversion.tosa_to_linalg.broadcasting import pointwise
from pyopt.conversion.tosa_to_linalg.tables import lowers
from pyopt.dialects import arith, math, tosa
from pyopt.ir import IntegerType, Operation, Value, bit_width, i1, i8, i64

_OF_FLOATS: dict[type, Callable[..., Operation]] = {
    tosa.CeilOp: math.CeilOp,
    tosa.CosOp: math.CosOp,
    tosa.ErfOp: math.ErfOp,
    tosa.ExpOp: math.ExpOp,
    tosa.FloorOp: math.FloorOp,
    tosa.LogOp: math.LogOp,
    tosa.PowOp: math.PowFOp,
    tosa.RsqrtOp: math.RsqrtOp,
    tosa.SinOp: math.SinOp,
    tosa.TanhOp: math.TanhOp,
}
_OF_INTEGERS: dict[type, Callable[..., Operation]] = {
    tosa.BitwiseAndOp: arith.AndIOp,
    tosa.BitwiseOrOp: arith.OrIOp,
    tosa.BitwiseXorOp: arith.XOrIOp,
    tosa.ClzOp: math.CountLeadingZerosOp,
    tosa.IntDivOp: arith.DivSIOp,
    tosa.LogicalAndOp: arith.AndIOp,
    tosa.LogicalLeftShiftOp: arith.ShLIOp,
    tosa.LogicalOrOp: arith.OrIOp,
    tosa.LogicalRightShiftOp: arith.ShRUIOp,
    tosa.LogicalXorOp: arith.XOrIOp,
}
_RELATIONS: dict[type, str] = {tosa.EqualOp: "eq", tosa.GreaterOp: "gt", tosa.GreaterEqualOp: "ge"}


def computes(*kinds: type, floats: bool | None = None) -> Callable[[Body], Body]:
    """Registers `function(op, scalars, *elements)`. With `floats`, it is only for those, or only for integers."""

    def register(function: Body) -> Body:
        @lowers(*kinds)
        def lower(op: Operation, b: TosaBuilder, *operands: Value) -> Value:
            if floats not in (None, is_float(operands[0])):
                raise refuse(op, f"TOSA defines it only for {'floats' if floats else 'integers'}")
            if floats and operands[0].tensor_type.element is arith.E8M0:
                raise refuse(op, f"a '{arith.E8M0}' is only a scale")
            return pointwise(op, b, operands, partial(function, op))

        return function

    return register


@computes(*_OF_FLOATS, floats=True)
def float_function(op: Operation, f: Scalars, *elements: Value) -> Value:
    return f(_OF_FLOATS[type(op)], *elements)


@computes(*_OF_INTEGERS, floats=False)
def integer_function(op: Operation, f: Scalars, *elements: Value) -> Value:
    return f(_OF_INTEGERS[type(op)], *elements)


@computes(tosa.AddOp)
def add(op: Operation, f: Scalars, x: Value, y: Value) -> Value:
    return f.add(x, y)


@computes(tosa.SubOp)
def subtract(op: Operation, f: Scalars, x: Value, y: Value) -> Value:
    return f.subtract(x, y)


@computes(tosa.AbsOp)
def absolute(op: tosa.AbsOp, f: Scalars, x: Value) -> Value:
    return f(math.AbsFOp, x) if is_float(x) else x if is_unsigned(op.input1) else f.maximum(x, f.subtract(0, x))


@computes(tosa.ReciprocalOp, floats=True)
def reciprocal(op: Operation, f: Scalars, x: Value) -> Value:
    return f(arith.DivFOp, 1.0, x)


@computes(tosa.SigmoidOp, floats=True)
def sigmoid(op: Operation, f: Scalars, x: Value) -> Value:
    one = f.constant(1.0, x.type)
    return f(arith.DivFOp, one, f.add(f(math.ExpOp, f(arith.NegFOp, x)), one))


@computes(tosa.BitwiseNotOp, tosa.LogicalNotOp, floats=False)
def invert(op: Operation, f: Scalars, x: Value) -> Value:
    return f(arith.XOrIOp, x, -1)


@computes(tosa.ArithmeticRightShiftOp, floats=False)
def shift_right(op: tosa.ArithmeticRightShiftOp, f: Scalars, x: Value, amount: Value) -> Value:
    """Rounding adds the last bit that was shifted out."""
    shifted = f(arith.ShRSIOp, x, amount)
    if not op.round:
        return shifted
    (one, zero), (false, true) = f.constants((1, 0), x.type), f.constants((0, 1), i1)
    loses_bits = f.compare(amount, "sgt", zero)
    last_lost = f(arith.AndIOp, f.convert(f(arith.ShRSIOp, x, f.subtract(amount, one)), i1), true)
    return f.add(shifted, f.convert(f.select(loses_bits, last_lost, false), x.type, unsigned=True))


@computes(*_RELATIONS)
def compare(op: Any, f: Scalars, x: Value, y: Value) -> Value:
    relation = _RELATIONS[type(op)]
    order = "o" if is_float(x) else "" if relation == "eq" else "u" if is_unsigned(op.input1) else "s"
    return f.compare(x, order + relation, y)


@computes(tosa.SelectOp)
def select(op: Operation, f: Scalars, condition: Value, x: Value, y: Value) -> Value:
    return f.select(condition, x, y)


def ignores_nans(op: Any) -> bool:
    return is_float(op.operands[0]) and getattr(op, "nan_mode", None) == "IGNORE"


@computes(tosa.MaximumOp, tosa.MinimumOp)
def extremum(op: Any, f: Scalars, x: Value, y: Value) -> Value:
    result = (f.maximum if isinstance(op, tosa.MaximumOp) else f.minimum)(x, y, is_unsigned(op.input1))
    if not ignores_nans(op):
        return result
    x_is_nan, y_is_nan = f.is_nan(x), f.is_nan(y)
    return f.select(y_is_nan, x, f.select(x_is_nan, y, result))


@computes(tosa.ClampOp)
def clamp(op: tosa.ClampOp, f: Scalars, x: Value) -> Value:
    low, high = (f.constant(limit, x.type) for limit in op.limits)
    result = f.clamp(x, low, high, is_unsigned(op.input))
    return f.select(f.is_nan(x), low, result) if ignores_nans(op) else result


@lowers(tosa.IdentityOp)
def identity(op: Operation, b: TosaBuilder, input: Value) -> Value:
    return input


@lowers(tosa.MulOp)
def multiply(op: tosa.MulOp, b: TosaBuilder, lhs: Value, rhs: Value, shift: Value) -> Value:
    element, amount = b.type_of(op.result).element, tosa.constant_scalar(op.shift)

    def body(f: Scalars, x: Value, y: Value, *given: Value) -> Value:
        factors = (x, is_unsigned(op.input1)), (y, is_unsigned(op.input2))
        if is_float(x) or amount == 0:
            return f.multiply(*(f.convert(value, element, unsigned) for value, unsigned in factors))
        by = given[0] if amount is None else f.constant(amount, i8)
        wide = IntegerType(max(32, *(bit_width(value.type) + unsigned for value, unsigned in factors)))
        x, y = (f.convert(value, wide, unsigned) for value, unsigned in factors)
        return f.convert(f.scale(x, y, by, "SINGLE_ROUND", max(x.type, element, key=bit_width)), element)

    return pointwise(op, b, [lhs, rhs], body, [shift] if amount is None else [])


@lowers(tosa.NegateOp)
def negate(op: tosa.NegateOp, b: TosaBuilder, input: Value, *zero_points: Value) -> Value:
    """The integer result is `(input_zp + output_zp) - x`, saturated."""
    element, unsigned = input.tensor_type.element, is_unsigned(op.input1)
    known = [tosa.constant_scalar(each, unsigned) for each in op.operands[1:]]
    offset = None if None in known else int(sum(filter(None, known)))

    def body(f: Scalars, x: Value, *given: Value) -> Value:
        if is_float(x):
            return f(arith.NegFOp, x)
        if offset is None:
            wide = i64 if bit_width(element) < 62 else IntegerType(bit_width(element) + 2 * unsigned)
            start = f.add(*(f.convert(each, wide, unsigned) for each in given))
        else:
            reach = integer_limits(element, unsigned)[1] + 1 + abs(offset)
            width = next((width for width in (16, 32, 64) if reach < 1 << width - 1), bit_width(element) + 2 * unsigned)
            start = f.constant(offset, wide := IntegerType(width))
        return f.saturate(f.subtract(start, f.convert(x, wide, unsigned)), element, unsigned)

    return pointwise(op, b, [input], body, zero_points if offset is None else [])
