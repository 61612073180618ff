"""Conversions to and from float formats that targets lack, as integer arithmetic on the bits of an f32."""

from __future__ import annotations

from itertools import pairwise

from pyopt.dialects import arith
from pyopt.dialects.arith import E8M0, AddIOp, AndIOp, ExtFOp, OrIOp, ShLIOp, ShRUIOp, TruncFOp
from pyopt.dialects.arith.folding import has_known_shape
from pyopt.ir import FloatType, IntegerType, Type, Value, bf16, bit_width, element_type, f32, i32, with_element
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.arith.formulas import Formula

_E2M1 = FloatType("f4E2M1FN")
_FRACTION_BITS = 23
_ALL_BUT_SIGN = 0x7FFFFFFF


class _Bits(Formula):
    """Works on the bit patterns of floats."""

    def of_float(self, value: Value) -> Value:
        """The bit pattern, widened to an i32."""
        bits = self.builder(arith.BitcastOp(value, type=with_element(value.type, IntegerType(bit_width(value.type)))))
        return arith.convert(self.builder, bits, i32, unsigned=True)

    def to_float(self, bits: Value, element: FloatType) -> Value:
        """The float that the low bits spell."""
        low = arith.convert(self.builder, bits, IntegerType(element.width))
        return self.builder(arith.BitcastOp(low, type=with_element(bits.type, element)))

    def of_f32(self, value: Value) -> Value:
        """The bits of any float as an f32. A wider one is rounded to odd, so that rounding again does no harm."""
        builder = self.builder
        single = arith.convert(builder, value, f32)
        bits = self.of_float(single)
        if bit_width(value.type) <= 32:
            return bits
        back = arith.convert(builder, single, value.type)
        is_inexact = builder(arith.CmpFOp(back, value, predicate="one"))
        went_up = builder(arith.CmpFOp(back, value, predicate="ogt"))
        went_outward = self.apply(arith.XOrIOp, went_up, self.compare(bits, "slt", 0))
        inward = self.select(went_outward, self.apply(arith.SubIOp, bits, 1), bits)
        return self.select(is_inexact, self.apply(OrIOp, inward, 1), bits)


def _extends(op: ExtFOp, source: Type) -> bool:
    return element_type(op.value.type) is source and has_known_shape(op.value.type)


def _truncates(op: TruncFOp, target: Type, rounding: str = "to_nearest_even") -> bool:
    return element_type(op.result.type) is target and op.rounding == rounding and has_known_shape(op.value.type)


def _replace_with_f32(op: ExtFOp, bits: Value, rewriter: Rewriter) -> bool:
    return rewriter.replace(op, arith.convert(rewriter, _Bits(rewriter).to_float(bits, f32), op.result.type))


@pattern(ExtFOp)
def extend_bf16(op: ExtFOp, rewriter: Rewriter) -> bool:
    """A bf16 is the high half of an f32."""
    if not _extends(op, bf16) or element_type(op.result.type) is not f32:
        return False
    build = _Bits(rewriter)
    return _replace_with_f32(op, build.apply(ShLIOp, build.of_float(op.value), 16), rewriter)


@pattern(TruncFOp)
def truncate_to_bf16(op: TruncFOp, rewriter: Rewriter) -> bool:
    """Adds just under half a unit to an f32, or half if the part kept is odd, and keeps the high half."""
    if not _truncates(op, bf16) or element_type(op.value.type) is not f32:
        return False
    build = _Bits(rewriter)
    is_nan = rewriter(arith.CmpFOp(op.value, op.value, predicate="une"))
    bits = build.of_float(op.value)
    is_odd = build.apply(AndIOp, build.apply(ShRUIOp, bits, 16), 1)
    rounded = build.apply(ShRUIOp, build.apply(AddIOp, bits, build.apply(AddIOp, is_odd, 0x7FFF)), 16)
    half = arith.convert(rewriter, rounded, IntegerType(16))
    return rewriter.replace(op, build.to_float(build.select(is_nan, bf16.format.nan, half), bf16))


@pattern(ExtFOp)
def extend_f8e8m0(op: ExtFOp, rewriter: Rewriter) -> bool:
    """An f8E8M0FNU is the exponent field of an f32, except at both ends, where that would mean zero and infinity."""
    if not _extends(op, E8M0):
        return False
    build = _Bits(rewriter)
    exponent = build.of_float(op.value)
    bits = build.apply(ShLIOp, exponent, _FRACTION_BITS)
    for end in (0, 0xFF):
        bits = build.select(build.compare(exponent, "eq", end), E8M0.format.convert(end, f32.format)[0], bits)
    return _replace_with_f32(op, bits, rewriter)


@pattern(TruncFOp)
def truncate_to_f8e8m0(op: TruncFOp, rewriter: Rewriter) -> bool:
    """Keeps the exponent field of an f32."""
    if not _truncates(op, E8M0, "toward_zero"):
        return False
    build = _Bits(rewriter)
    return rewriter.replace(op, build.to_float(build.apply(ShRUIOp, build.of_f32(op.value), _FRACTION_BITS), E8M0))


@pattern(ExtFOp)
def extend_f4e2m1(op: ExtFOp, rewriter: Rewriter) -> bool:
    """Moves the fields to their places in an f32. The two subnormal sizes are 0.0 and 0.5."""
    if not _extends(op, _E2M1):
        return False
    build, half = _Bits(rewriter), f32.format.encode(0.5)
    bits = build.of_float(op.value)
    size = build.apply(AndIOp, bits, 0b0111)
    normal = build.apply(AddIOp, build.apply(ShLIOp, size, _FRACTION_BITS - 1), half)
    unsigned = build.select(build.compare(size, "ult", 2), build.apply(arith.MulIOp, size, half), normal)
    sign = build.apply(ShLIOp, build.apply(AndIOp, bits, 0b1000), 28)
    return _replace_with_f32(op, build.apply(OrIOp, unsigned, sign), rewriter)


@pattern(TruncFOp)
def truncate_to_f4e2m1(op: TruncFOp, rewriter: Rewriter) -> bool:
    """There are only eight sizes, so this finds the last midpoint between two of them that the value is past."""
    if not _truncates(op, _E2M1):
        return False
    build = _Bits(rewriter)
    bits = build.of_f32(op.value)
    size = build.apply(AndIOp, bits, _ALL_BUT_SIGN)
    code = arith.constant(rewriter, 0, bits.type)
    for below, above in pairwise(range(8)):
        midpoint = f32.format.encode((_E2M1.format.decode(below) + _E2M1.format.decode(above)) / 2)
        code = build.select(build.compare(size, "ugt" if above % 2 else "uge", midpoint), above, code)
    sign = build.apply(AndIOp, build.apply(ShRUIOp, bits, 28), 0b1000)
    return rewriter.replace(op, build.to_float(build.apply(OrIOp, code, sign), _E2M1))


BF16_PATTERNS = [extend_bf16, truncate_to_bf16]
F8E8M0_PATTERNS = [extend_f8e8m0, truncate_to_f8e8m0]
F4E2M1_PATTERNS = [extend_f4e2m1, truncate_to_f4e2m1]
