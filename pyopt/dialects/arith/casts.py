"""Conversions between integers, indices and floats."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import ClassVar, cast

from pyopt.define import (
    FLOAT,
    MEMREF,
    SIGNLESS,
    SIGNLESS_OR_INDEX,
    Elementwise,
    InfersIntRange,
    IntRange,
    Operand,
    OptionalProperty,
    Result,
    like,
)
from pyopt.dialects.arith.flags import FAST_MATH, FAST_MATH_FORMAT, OVERFLOW_FORMAT, ROUNDING_MODE, HasOverflowFlags
from pyopt.dialects.arith.floats import FLOAT_LIKE
from pyopt.dialects.arith.integers import INTEGER_LIKE
from pyopt.dialects.arith.scalar import POISON, Scalar, ScalarOp, float_format
from pyopt.ir import (
    Builder,
    FloatType,
    ShapedType,
    Type,
    Value,
    bit_width,
    compatible_shapes,
    element_type,
    f32,
    f64,
    i64,
    index,
    is_memref,
    with_element,
)
from pyopt.ir.floats import Rounding

E8M0 = FloatType("f8E8M0FNU")
"""A power of two and nothing else: the type of a scale."""

_FIXED_WIDTH = like(SIGNLESS)
_TYPES_FORMAT = "attr-dict `:` type($value) `to` type($result)"
_SCALED_TYPES_FORMAT = "attr-dict `:` type($value) `,` type($scale) `to` type($result)"


class CastOp(ScalarOp, Elementwise):
    """Changes the type of each element, and keeps the shape."""

    value = Operand()
    result = Result()

    format = f"$value {_TYPES_FORMAT}"

    def converts(self, source: Type, target: Type) -> bool:
        """Whether the op is meant for these element types, given that they meet the fields' constraints."""
        return True

    def verify_signature(self) -> None:
        source, target = self.value.type, self.result.type
        if not _same_shape(source, target):
            raise self.error("requires the same shape for all operands and results")
        if not self.converts(element_type(source), element_type(target)):
            raise self.error(f"operand type '{source}' and result type '{target}' are cast incompatible")


def _same_shape(a: Type, b: Type) -> bool:
    """Only memrefs may differ: in layout, and in which sizes are static."""
    if is_memref(a) and is_memref(b):
        return not (isinstance(a, ShapedType) and isinstance(b, ShapedType)) or compatible_shapes(a.shape, b.shape)
    return with_element(a, element_type(b)) is b


class Widening(CastOp):
    def converts(self, source: Type, target: Type) -> bool:
        return bit_width(source) < bit_width(target)


class Narrowing(CastOp):
    def converts(self, source: Type, target: Type) -> bool:
        return bit_width(source) > bit_width(target)


# Between integers


class ResizingOp(CastOp, InfersIntRange):
    is_signed: ClassVar[bool] = False
    """Whether an extension copies the sign bit."""

    def int_ranges(self, operands: Sequence[IntRange]) -> Sequence[IntRange] | None:
        if is_memref(self.value.type):  # Its elements may change.
            return None
        return [operands[0].resized(bit_width(self.result.type), self.is_signed)]


class IntegerCastOp(ResizingOp):
    value = Operand(_FIXED_WIDTH)
    result = Result(_FIXED_WIDTH)


class ExtUIOp(IntegerCastOp, Widening, name="arith.extui"):
    """Widens an integer with zeros."""

    def evaluate(self, a: int) -> int:
        return a


class ExtSIOp(IntegerCastOp, Widening, name="arith.extsi"):
    """Widens an integer with copies of its sign bit."""

    is_signed = True

    def evaluate(self, a: int) -> int:
        return self.signed(a)


class TruncIOp(IntegerCastOp, Narrowing, HasOverflowFlags, name="arith.trunci"):
    """Keeps the low bits of an integer."""

    format = f"$value {OVERFLOW_FORMAT} {_TYPES_FORMAT}"

    def unbounded(self, operands: Sequence[int]) -> int:
        return operands[0]


class IndexConversionOp(ResizingOp):
    value = Operand(INTEGER_LIKE | MEMREF.of(SIGNLESS_OR_INDEX))
    result = Result(value.constraint)

    def converts(self, source: Type, target: Type) -> bool:
        return (source is index) != (target is index)


class IndexCastOp(IndexConversionOp, name="arith.index_cast"):
    """Converts between `index` and an integer, which is read as signed."""

    is_signed = True

    def evaluate(self, a: int) -> int:
        return self.signed(a)


class IndexCastUIOp(IndexConversionOp, name="arith.index_castui"):
    """Converts between `index` and an integer, which is read as unsigned."""

    def evaluate(self, a: int) -> int:
        return a


class BitcastOp(CastOp, name="arith.bitcast"):
    """Reads the same bits as another type of equal width."""

    value = Operand(like(SIGNLESS | FLOAT) | MEMREF.of(SIGNLESS | FLOAT))
    result = Result(value.constraint)

    def converts(self, source: Type, target: Type) -> bool:
        return bit_width(source) == bit_width(target)

    def evaluate(self, a: int) -> int:
        return a


# Between floats


class FloatCastOp(CastOp):
    value = Operand(FLOAT_LIKE)
    result = Result(FLOAT_LIKE)
    fastmath = OptionalProperty(FAST_MATH)


class RoundingCastOp(FloatCastOp, Narrowing):
    roundingmode = OptionalProperty(ROUNDING_MODE)

    @property
    def rounding(self) -> Rounding:
        """Without a mode, a cast to a bare exponent keeps the exponent, and any other rounds to nearest."""
        default = "toward_zero" if element_type(self.result.type) is E8M0 else "to_nearest_even"
        return cast(Rounding, self.roundingmode or default)

    def rounded(self, bits: int) -> int:
        if element_type(self.result.type) is E8M0:
            return _exponent_of(bits, self.value.type, self.rounding)
        return self.floats.convert(bits, float_format(self.result.type), self.rounding)[0]


def _exponent_of(bits: int, type: Type, rounding: Rounding = "toward_zero") -> int:
    """The size of a float as an `f8E8M0FNU`, which has no sign."""
    source = float_format(type)
    return source.convert(source.negate(bits) if source.is_negative(bits) else bits, E8M0.format, rounding)[0]


class ExtFOp(FloatCastOp, Widening, name="arith.extf"):
    """Converts a float to a wider format."""

    format = f"$value {FAST_MATH_FORMAT} {_TYPES_FORMAT}"

    def evaluate(self, a: int) -> int:
        return self.floats.convert(a, float_format(self.result.type))[0]


class TruncFOp(RoundingCastOp, name="arith.truncf"):
    """Rounds a float to a narrower format."""

    format = f"$value ($roundingmode^)? {FAST_MATH_FORMAT} {_TYPES_FORMAT}"

    def evaluate(self, a: int) -> int:
        return self.rounded(a)


def _power_of_two(scale: int, type: Type, target: Type) -> int:
    """A scale as the scaling casts use it: its exponent alone, in the format of `target`."""
    return E8M0.format.convert(_exponent_of(scale, type), float_format(target))[0]


class ScalingExtFOp(FloatCastOp, Widening, name="arith.scaling_extf"):
    """Converts a float to a wider format, and multiplies it by the power of two in a scale."""

    scale = Operand(FLOAT_LIKE)

    format = f"$value `,` $scale {FAST_MATH_FORMAT} {_SCALED_TYPES_FORMAT}"

    def evaluate(self, a: int, scale: int) -> int:
        wide = float_format(self.result.type)
        return wide.multiply(self.floats.convert(a, wide)[0], _power_of_two(scale, self.scale.type, self.result.type))


class ScalingTruncFOp(RoundingCastOp, name="arith.scaling_truncf"):
    """Divides a float by the power of two in a scale, and rounds it to a narrower format."""

    scale = Operand(FLOAT_LIKE)

    format = f"$value `,` $scale ($roundingmode^)? {FAST_MATH_FORMAT} {_SCALED_TYPES_FORMAT}"

    def evaluate(self, a: int, scale: int) -> int:
        return self.rounded(self.floats.divide(a, _power_of_two(scale, self.scale.type, self.value.type)))


# Between integers and floats


class IntegerToFloatOp(CastOp):
    value = Operand(_FIXED_WIDTH)
    result = Result(FLOAT_LIKE)

    is_signed: ClassVar[bool]

    def evaluate(self, a: int) -> int:
        return float_format(self.result.type).from_int(self.signed(a) if self.is_signed else a)


class UIToFPOp(IntegerToFloatOp, name="arith.uitofp"):
    """The float nearest to an unsigned integer."""

    is_signed = False


class SIToFPOp(IntegerToFloatOp, name="arith.sitofp"):
    """The float nearest to a signed integer."""

    is_signed = True


class FloatToIntegerOp(CastOp):
    value = Operand(FLOAT_LIKE)
    result = Result(_FIXED_WIDTH)

    is_signed: ClassVar[bool]

    def evaluate(self, a: int) -> Scalar:
        if not self.floats.is_finite(a):
            return POISON
        numerator, denominator = self.floats.to_ratio(a)
        whole = numerator // denominator if numerator >= 0 else -(-numerator // denominator)
        fits = self.signed_result(whole) == whole if self.is_signed else whole >> bit_width(self.result.type) == 0
        return whole if fits else POISON


class FPToUIOp(FloatToIntegerOp, name="arith.fptoui"):
    """Rounds a float toward zero, to an unsigned integer. Poison if that does not fit."""

    is_signed = False


class FPToSIOp(FloatToIntegerOp, name="arith.fptosi"):
    """Rounds a float toward zero, to a signed integer. Poison if that does not fit."""

    is_signed = True


def convert(builder: Builder, value: Value, type: Type, unsigned: bool = False) -> Value:
    """Casts integers, indices or floats to the element type of `type`. The result has the shape of `value`."""
    source, target = element_type(value.type), element_type(type)
    if source is target:
        return value
    kind: Callable[..., CastOp]
    if isinstance(source, FloatType) != isinstance(target, FloatType) and index in (source, target):
        return convert(builder, convert(builder, value, i64, unsigned), target, unsigned)
    if isinstance(source, FloatType) and isinstance(target, FloatType):
        if source.width == target.width:
            return convert(builder, convert(builder, value, f32 if source.width < 32 else f64), target)
        kind = ExtFOp if source.width < target.width else TruncFOp
    elif isinstance(source, FloatType):
        kind = FPToUIOp if unsigned else FPToSIOp
    elif isinstance(target, FloatType):
        kind = UIToFPOp if unsigned else SIToFPOp
    elif index in (source, target):
        kind = IndexCastUIOp if unsigned else IndexCastOp
    elif bit_width(source) < bit_width(target):
        kind = ExtUIOp if unsigned else ExtSIOp
    else:
        kind = TruncIOp
    return builder(kind(value, type=with_element(value.type, target)))
