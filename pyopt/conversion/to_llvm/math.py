"""Lowers the math dialect: to LLVM's intrinsics where there are any, and otherwise to calls of libm."""

from __future__ import annotations

from pyopt.conversion.to_llvm.conversion import Converter, lowers_elementwise
from pyopt.conversion.to_llvm.floats import convert_float, lowers_float
from pyopt.define import Op
from pyopt.dialects import arith, llvm, math
from pyopt.ir import (
    Block,
    FloatType,
    Operation,
    Type,
    Value,
    VectorType,
    bit_width,
    element_type,
    f32,
    i1,
    i32,
    with_element,
)

_INTRINSICS: dict[type[Operation], type[Op]] = {
    math.AbsFOp: llvm.FAbsOp,
    math.AcosOp: llvm.ACosOp,
    math.AsinOp: llvm.ASinOp,
    math.AtanOp: llvm.ATanOp,
    math.Atan2Op: llvm.ATan2Op,
    math.CeilOp: llvm.FCeilOp,
    math.CopySignOp: llvm.CopySignOp,
    math.CosOp: llvm.CosOp,
    math.CoshOp: llvm.CoshOp,
    math.ExpOp: llvm.ExpOp,
    math.Exp2Op: llvm.Exp2Op,
    math.FloorOp: llvm.FFloorOp,
    math.FmaOp: llvm.FMAOp,
    math.LogOp: llvm.LogOp,
    math.Log2Op: llvm.Log2Op,
    math.Log10Op: llvm.Log10Op,
    math.PowFOp: llvm.PowOp,
    math.RoundOp: llvm.RoundOp,
    math.RoundEvenOp: llvm.RoundEvenOp,
    math.SinOp: llvm.SinOp,
    math.SinhOp: llvm.SinhOp,
    math.SqrtOp: llvm.SqrtOp,
    math.TanOp: llvm.TanOp,
    math.TanhOp: llvm.TanhOp,
    math.TruncOp: llvm.FTruncOp,
}

# For `llvm.is.fpclass`. From the lowest bit: two kinds of NaN, then the eight classes from -infinity to +infinity.
_CLASSES: dict[type[Operation], int] = {
    math.IsNaNOp: 0b0000000011,
    math.IsInfOp: 0b1000000100,
    math.IsFiniteOp: 0b0111111000,
}

_LIBM_SUFFIXES = {"f32": "f", "f64": "", "f80": "l", "f128": "f128"}


@lowers_float(*_INTRINSICS)
def lower_to_intrinsic(op: arith.HasFastMath, b: Converter, result: Type, *operands: Value) -> Value:
    return b(_INTRINSICS[type(op)](*operands, type=result, fastmath_flags=op.fastmath))


@lowers_float(
    math.AcoshOp, math.AsinhOp, math.AtanhOp, math.CbrtOp, math.ErfOp, math.ErfcOp, math.ExpM1Op, math.Log1pOp
)
def lower_to_libm(op: Op, b: Converter, result: Type, operand: Value) -> Value:
    """`exp(x) - 1` and `log(1 + x)` would lose all precision near 0, so those two are calls too."""
    element = element_type(result)
    wide = element if bit_width(element) >= 32 else f32
    name = op.name.removeprefix("math.") + _LIBM_SUFFIXES[str(wide)]
    operand = convert_float(b, operand, element, wide)
    return convert_float(b, b.map_lanes(operand.type, lambda x: b.call(name, [x], wide).result, operand), wide, element)


@lowers_float(math.RsqrtOp)
def lower_reciprocal_root(op: math.RsqrtOp, b: Converter, result: Type, operand: Value) -> Value:
    root = b(llvm.SqrtOp(operand, fastmath_flags=op.fastmath))
    return b(llvm.FDivOp(b.constant(1, result), root, fastmath_flags=op.fastmath))


@lowers_float(math.SincosOp)
def lower_sine_and_cosine(op: math.SincosOp, b: Converter, result: Type, operand: Value) -> list[Value]:
    return [b(kind(operand, fastmath_flags=op.fastmath)) for kind in (llvm.SinOp, llvm.CosOp)]


@lowers_float(math.ClampFOp)
def lower_clamp(op: math.ClampFOp, b: Converter, result: Type, value: Value, low: Value, high: Value) -> Value:
    below = b(llvm.MinimumOp(value, high, fastmath_flags=op.fastmath))
    return b(llvm.MaximumOp(below, low, fastmath_flags=op.fastmath))


@lowers_float(*_CLASSES)
def lower_classification(op: Op, b: Converter, result: Type, operand: Value) -> Value:
    return b(llvm.IsFPClassOp(operand, bit=_CLASSES[type(op)]))


@lowers_float(math.IsNormalOp)
def lower_is_normal(op: math.IsNormalOp, b: Converter, result: Type, operand: Value) -> Value:
    """By its size, because the operand may have been widened from a format with fewer normal numbers."""
    source = element_type(op.operand.type)
    assert isinstance(source, FloatType)
    if source is element_type(operand.type):
        return b(llvm.IsFPClassOp(operand, bit=0b0100001000))
    size = b(llvm.FAbsOp(operand))
    large = b.compare("oge", size, 2.0**source.format.min_exponent)
    return b.binary(llvm.AndOp, large, b.compare("olt", size, float("inf")))


# Integers


@lowers_elementwise(math.AbsIOp)
def lower_absolute(op: Op, b: Converter, result: Type, operand: Value) -> Value:
    return b(llvm.AbsOp(operand, is_int_min_poison=False))


@lowers_elementwise(math.CountLeadingZerosOp, math.CountTrailingZerosOp)
def lower_zero_count(op: Op, b: Converter, result: Type, operand: Value) -> Value:
    kind = llvm.CountLeadingZerosOp if isinstance(op, math.CountLeadingZerosOp) else llvm.CountTrailingZerosOp
    return b(kind(operand, is_zero_poison=False))


@lowers_elementwise(math.CtPopOp)
def lower_population_count(op: Op, b: Converter, result: Type, operand: Value) -> Value:
    return b(llvm.CtPopOp(operand))


# Integer powers


@lowers_elementwise(math.IPowIOp)
def lower_integer_power(op: Op, b: Converter, result: Type, base: Value, exponent: Value) -> Value:
    """To a negative power, only 1 and -1 give more than a fraction."""
    power = _power_of_magnitude(b, llvm.MulOp, base, exponent)
    is_unit = b.compare("eq", b(llvm.AbsOp(base, is_int_min_poison=False)), 1)
    return b.select(b.binary(llvm.OrOp, is_unit, b.compare("sge", exponent, 0)), power, b.constant(0, result))


@lowers_float(math.FPowIOp)
def lower_float_power(op: math.FPowIOp, b: Converter, result: Type, base: Value, exponent: Value) -> Value:
    element = element_type(result)
    wide = element if bit_width(element) >= 32 else f32
    if not isinstance(result, VectorType) and bit_width(exponent.type) <= 32 and bit_width(element) <= 64:
        base, exponent = convert_float(b, base, element, wide), b.resize(exponent, i32, signed=True)
        return convert_float(b, b(llvm.PowIOp(base, exponent, fastmath_flags=op.fastmath)), wide, element)
    power = _power_of_magnitude(b, llvm.FMulOp, convert_float(b, base, element, wide), exponent)
    reciprocal = b.binary(llvm.FDivOp, b.constant(1, power.type), power)
    return convert_float(b, b.select(b.compare("slt", exponent, 0), reciprocal, power), wide, element)


def _power_of_magnitude(b: Converter, multiply: type[Op], base: Value, exponent: Value) -> Value:
    """base ** |exponent|, by squaring until no lane has a bit of its exponent left."""
    b.require_branches()
    loop, done = Block([base.type, base.type, exponent.type]), Block()
    magnitude = b(llvm.AbsOp(exponent, is_int_min_poison=False))
    b.insert(llvm.BrOp([b.constant(1, base.type), base, magnitude], dest=loop))
    b.start(loop)
    power, square, bits = loop.args
    is_odd = b.resize(bits, with_element(bits.type, i1), signed=False)
    power = b.select(is_odd, b.binary(multiply, power, square), power)
    bits = b.binary(llvm.LShrOp, bits, 1) if bit_width(bits.type) > 1 else b.constant(0, bits.type)
    goes_on = b.compare("ne", bits, 0)
    if isinstance(goes_on.type, VectorType):
        goes_on = b(llvm.VectorReduceOrOp(goes_on, type=i1))
    b.insert(llvm.CondBrOp(goes_on, [power, b.binary(multiply, square, square), bits], true_dest=loop, false_dest=done))
    b.start(done)
    return power
