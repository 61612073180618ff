"""`tosa.cast`, which from floats to integers rounds to even and saturates."""

from __future__ import annotations

from math import inf

from pyopt.conversion.tosa_common.elements import Scalars, integer_limits, is_float, is_unsigned
from pyopt.conversion.tosa_common.lowering import TosaBuilder, refuse
from pyopt.conversion.tosa_to_linalg.broadcasting import pointwise
from pyopt.conversion.tosa_to_linalg.tables import lowers
from pyopt.dialects import arith, math, tosa
from pyopt.ir import FloatType, Type, Value, bit_width, f32, i1


@lowers(tosa.CastOp)
def cast(op: tosa.CastOp, b: TosaBuilder, input: Value) -> Value:
    target = b.type_of(op.result).element
    if target is arith.E8M0:
        raise refuse(op, f"only tosa.cast_to_block_scaled makes a '{target}'")

    def body(f: Scalars, x: Value) -> Value:
        if target is i1 and x.type is not i1:
            return f.compare(x, "une" if is_float(x) else "ne", 0)
        if is_float(x) and not isinstance(target, FloatType):
            return nearest_integer(f, x, target, is_unsigned(op.result))
        return f.convert(x, target, is_unsigned(op.input))

    return pointwise(op, b, [input], body)


def nearest_integer(f: Scalars, x: Value, target: Type, unsigned: bool) -> Value:
    """A float that is out of range would convert to poison, so none may reach the result."""
    assert isinstance(x.type, FloatType)
    if not x.type.format.has_infinity:
        return nearest_integer(f, f.convert(x, f32), target, unsigned)
    floats, (least, greatest) = x.type.format, integer_limits(target, unsigned)
    rounded = f(math.RoundEvenOp, x)
    if not unsigned and bit_width(target) - 1 > floats.max_exponent:  # Only the infinities are out of range.
        converted = f.convert(rounded, target)
        above, below = [f.compare(rounded, "ueq", end) for end in f.constants((inf, -inf), x.type)]
        lowest, highest = f.constants((least, greatest), target)
        return f.select(below, lowest, f.select(above, highest, converted))
    if greatest.bit_length() <= floats.precision:
        return f.convert(f.clamp(rounded, least, greatest), target, unsigned)
    # The greatest integer is no float, but the power of two after it is, or else infinity stands for that.
    low, beyond = f.constants((least, greatest + 1 if greatest.bit_length() <= floats.max_exponent else inf), x.type)
    highest = f.constant(greatest, target)
    converted = f.convert(f.maximum(rounded, low), target, unsigned)
    return f.select(f.compare(rounded, "uge", beyond), highest, converted)
