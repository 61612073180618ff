"""Conversions between float formats, the ones that LLVM lacks included. Those are computed on in `f64`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from pyopt.conversion.to_llvm.builder import LLVMBuilder
from pyopt.conversion.to_llvm.conversion import Converter, LaneT, lowers_elementwise
from pyopt.conversion.to_llvm.rounding import bits_type, truncate_to_odd
from pyopt.conversion.to_llvm.types import is_emulated_float
from pyopt.define import Op
from pyopt.dialects import llvm
from pyopt.ir import FloatType, IntegerType, Operation, Type, Value, bit_width, element_type, f64, i64, with_element
from pyopt.ir.floats import FloatFormat, Rounding

_F64_FRACTION, _F64_BIAS = 52, 1023


def lowers_float(*kinds: type[Operation]) -> Callable[[LaneT], LaneT]:
    """As `lowers_elementwise`, but the function sees `f64` in place of any format that LLVM lacks."""

    def register(function: LaneT) -> LaneT:
        def lower_row(op: Any, b: Converter, type: Type, *operands: Value) -> Value | Sequence[Value]:
            wide = [widen(b, value, element_type(original.type)) for original, value in zip(op.operands, operands)]
            target = element_type(op.results[0].type)
            if not is_emulated_float(target):
                return function(op, b, type, *wide)
            results = function(op, b, with_element(type, f64), *wide)
            return [
                convert_float(b, each, f64, target) for each in ([results] if isinstance(results, Value) else results)
            ]

        lowers_elementwise(*kinds)(lower_row)
        return function

    return register


def convert_float(
    b: LLVMBuilder, value: Value, source: Type, target: Type, rounding: Rounding = "to_nearest_even"
) -> Value:
    """A scalar or 1-D vector in another format. `source` and `target` are builtin float types."""
    value = widen(b, value, source)
    if is_emulated_float(target):
        assert isinstance(target, FloatType)
        double = truncate_to_odd(b, value, f64) if bit_width(value.type) > 64 else _resize(b, value, f64)
        return _encode(b, double, target.format, rounding)
    nearest = _resize(b, value, target)
    if rounding == "to_nearest_even" or bit_width(target) > bit_width(value.type):
        return nearest
    return _round_otherwise(b, value, nearest, rounding)


def _resize(b: LLVMBuilder, value: Value, element: Type) -> Value:
    type = with_element(value.type, element)
    if type is value.type:
        return value
    if bit_width(type) == bit_width(value.type):  # Between f16 and bf16.
        value = _resize(b, value, f64)
    return b((llvm.FPExtOp if bit_width(type) > bit_width(value.type) else llvm.FPTruncOp)(value, type=type))


def _round_otherwise(b: LLVMBuilder, exact: Value, nearest: Value, rounding: Rounding) -> Value:
    """Corrects the nearest value by one step, since LLVM's constrained `fptrunc` does not set the rounding mode."""
    words = bits_type(nearest.type)

    def size(value: Value) -> Value:
        return b(llvm.FAbsOp(_resize(b, value, element_type(exact.type))))

    def step(value: Value, kind: type[Op], condition: Value) -> Value:
        moved = b.binary(kind, b.bitcast(value, words), b.resize(condition, words, signed=False))
        return b.bitcast(moved, nearest.type)

    wanted = size(exact)
    inward = step(nearest, llvm.SubOp, b.compare("ogt", size(nearest), wanted))
    if rounding == "toward_zero":
        return inward
    outward = step(inward, llvm.AddOp, b.compare("olt", size(inward), wanted))
    if rounding == "to_nearest_away":
        below, above = b.binary(llvm.FSubOp, wanted, size(inward)), b.binary(llvm.FSubOp, size(outward), wanted)
        return b.select(b.compare("oeq", below, above), outward, nearest)
    return b.select(b.compare("ogt" if rounding == "upward" else "olt", exact, 0), outward, inward)


def _power_of_two(b: LLVMBuilder, exponent: Value) -> Value:
    biased = b.binary(llvm.AddOp, exponent, _F64_BIAS)
    return b.bitcast(b.binary(llvm.ShlOp, biased, _F64_FRACTION), with_element(exponent.type, f64))


def _is_exponent_only(format: FloatFormat) -> bool:
    """Such a format has no sign, no fraction and no zero."""
    return format.precision == 1


def widen(b: LLVMBuilder, value: Value, source: Type) -> Value:
    """The bits of a format that LLVM lacks, as `f64`. A value of any other type is given back."""
    if not (isinstance(source, FloatType) and is_emulated_float(source)):
        return value
    format, wide = source.format, with_element(value.type, f64)
    bits = b.resize(value, with_element(value.type, i64), signed=False)
    if _is_exponent_only(format):
        number = _power_of_two(b, b.binary(llvm.AddOp, bits, format.min_exponent))
        return b.select(b.compare("eq", bits, format.nan), b.constant(float("nan"), wide), number)
    sign, fraction_bits = 1 << format.width - 1, format.precision - 1
    magnitude = b.binary(llvm.AndOp, bits, sign - 1)
    steps = b.binary(llvm.USubSatOp, b.binary(llvm.LShrOp, magnitude, fraction_bits), 1)
    significand = b.binary(llvm.SubOp, magnitude, b.binary(llvm.ShlOp, steps, fraction_bits))
    scale = _power_of_two(b, b.binary(llvm.AddOp, steps, format.min_exponent - fraction_bits))
    number = b.binary(llvm.FMulOp, b(llvm.SIToFPOp(significand, type=wide)), scale)
    if format.has_infinity:
        number = b.select(b.compare("eq", magnitude, format.infinity()), b.constant(float("inf"), wide), number)
    if format.has_negative_zero:
        is_nan = b.compare("ugt", magnitude, format.largest() + format.has_infinity)
    else:
        is_nan = b.compare("eq", bits, sign)
    number = b.select(b.compare("uge", bits, sign), b(llvm.FNegOp(number)), number)
    return b.select(is_nan, b.constant(float("nan"), wide), number)


def _encode(b: LLVMBuilder, value: Value, format: FloatFormat, rounding: Rounding) -> Value:
    """An `f64`, as the bits of a format that LLVM lacks. This is `FloatFormat.from_ratio`, at run time."""
    words, fraction_bits = with_element(value.type, i64), format.precision - 1
    negative = b.compare("slt", b.bitcast(value, words), 0)
    # Any size beyond this overflows alike. The bound also stands in for infinity and NaN, which are seen to last.
    size = b.binary(llvm.MinNumOp, b(llvm.FAbsOp(value)), 2.0 ** (format.max_exponent + 2))
    leading = b.binary(llvm.SubOp, b.binary(llvm.LShrOp, b.bitcast(size, words), _F64_FRACTION), _F64_BIAS)
    exponent = b.binary(llvm.SMaxOp, leading, format.min_exponent)
    scale = _power_of_two(b, b.binary(llvm.SubOp, b.constant(fraction_bits, words), exponent))
    scaled = b.binary(llvm.FMulOp, size, scale)
    if rounding.startswith("to_nearest"):
        rounded = b((llvm.RoundEvenOp if rounding == "to_nearest_even" else llvm.RoundOp)(scaled))
        may_overflow = b.constant(1, negative.type)
    else:
        directions = {"downward": negative, "upward": b.binary(llvm.XOrOp, negative, 1)}
        may_overflow = directions.get(rounding) or b.constant(0, negative.type)
        rounded = b.select(may_overflow, b(llvm.FCeilOp(scaled)), b(llvm.FFloorOp(scaled)))
    steps = b.binary(llvm.ShlOp, b.binary(llvm.SubOp, exponent, format.min_exponent), fraction_bits)
    bits = b.binary(llvm.AddOp, steps, b(llvm.FPToSIOp(rounded, type=words)))
    if _is_exponent_only(format):
        bits = b.binary(llvm.USubSatOp, bits, 1)
    is_infinite = b.compare("oeq", b(llvm.FAbsOp(value)), float("inf"))
    may_overflow = b.binary(llvm.OrOp, may_overflow, is_infinite)
    limit = b.select(may_overflow, b.constant(format.infinity(), words), b.constant(format.largest(), words))
    bits = b.select(b.compare("ugt", bits, format.largest()), limit, bits)
    if _is_exponent_only(format) or not format.has_negative_zero:
        negative = b.binary(llvm.AndOp, negative, b.compare("ne", bits, 0))
    sign = format.nan if _is_exponent_only(format) else 1 << format.width - 1
    bits = b.select(negative, b.binary(llvm.OrOp, bits, sign), bits)
    bits = b.select(b.compare("uno", value, value), b.constant(format.nan, words), bits)
    return b.resize(bits, with_element(words, IntegerType(format.width)), signed=False)
