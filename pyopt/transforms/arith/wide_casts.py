"""Conversions to and from wide integers, in terms of their halves."""

from __future__ import annotations

from pyopt.dialects import arith, math
from pyopt.dialects.arith import AddFOp, MulFOp, OrIOp, ShLIOp, ShRSIOp, ShRUIOp
from pyopt.dialects.arith.casts import IndexConversionOp
from pyopt.dialects.arith.scalar import float_format
from pyopt.ir import FloatType, Type, Value, element_type, f32, index
from pyopt.ir.attributes import scalar_attr
from pyopt.transforms.arith.halves import EMULATIONS, Halves, Parts, pair_type
from pyopt.transforms.arith.wide_arithmetic import choice, comparison, difference


def _extended(halves: Halves, value: Value, signed: bool) -> Value:
    low = arith.convert(halves.builder, halves.as_column(value), halves.type, unsigned=not signed)
    if not signed:
        return halves.pair(low)
    return halves.pair(low, arith.convert(halves.builder, halves.compare(low, "slt", 0), halves.type))


@EMULATIONS.register(arith.ExtSIOp, arith.ExtUIOp)
def extend(op: arith.ExtSIOp | arith.ExtUIOp, halves: Halves, value: Value) -> Value:
    return _extended(halves, value, op.is_signed)


@EMULATIONS.register(arith.TruncIOp)
def truncate(op: arith.CastOp, halves: Halves, pair: Value) -> Value:
    return arith.convert(halves.builder, halves.from_column(halves.part(pair, 0)), op.result.type)


def _shaped_parts(halves: Halves, pair: Value) -> Parts:
    return Parts(*map(halves.from_column, halves.split(pair)))


@EMULATIONS.register(IndexConversionOp)
def index_cast(op: IndexConversionOp, halves: Halves, value: Value) -> Value:
    """An index may be wider than a half. Shifts go in two steps, so that they also hold where it is not."""
    builder, unsigned, step = halves.builder, not op.is_signed, halves.width // 2
    to_index = element_type(op.result.type) is index
    if halves.width >= index.bits:
        return truncate(op, halves, value) if to_index else _extended(halves, value, op.is_signed)
    if to_index:
        parts = _shaped_parts(halves, value)
        low, high = arith.convert(builder, parts.low, index, True), arith.convert(builder, parts.high, index, unsigned)
        return halves.apply(OrIOp, low, halves.apply(ShLIOp, halves.apply(ShLIOp, high, step), step))
    down = ShRUIOp if unsigned else ShRSIOp
    high = halves.apply(down, halves.apply(down, value, step), step)
    return halves.pair(
        *(halves.as_column(arith.convert(builder, part, halves.type, unsigned)) for part in (value, high))
    )


def _radix(halves: Halves, type: Type) -> Value:
    """2 to the power of N, or what overflow gives in this format."""
    element = element_type(type)
    assert isinstance(element, FloatType)
    return arith.constant(halves.builder, scalar_attr(element.format.from_int(1 << halves.width), element), type)


def _unsigned_to_float(halves: Halves, pair: Value, type: Type) -> Value:
    """If a half fits the significand, only the sum of the two is rounded."""
    parts = _shaped_parts(halves, pair)
    is_small = halves.compare(parts.high, "eq", 0)
    low = arith.convert(halves.builder, parts.low, type, unsigned=True)
    if halves.width > float_format(type).precision + 1:
        return halves.select(is_small, low, _by_leading_bits(halves, parts, type))
    high = halves.apply(MulFOp, arith.convert(halves.builder, parts.high, type, unsigned=True), _radix(halves, type))
    return halves.select(is_small, low, halves.apply(AddFOp, low, high))


def _by_leading_bits(halves: Halves, parts: Parts, type: Type) -> Value:
    """Rounds once: the N leading bits, of which the last also says whether any bit after them is set."""
    zeros = halves.builder(math.CountLeadingZerosOp(parts.high))
    rest = halves.apply(arith.XOrIOp, zeros, halves.width - 1)
    crossing = halves.apply(ShRUIOp, halves.apply(ShRUIOp, parts.low, 1), rest)
    sticky = halves.zero_extended(halves.compare(halves.apply(ShLIOp, parts.low, zeros), "ne", 0))
    leading = halves.apply(OrIOp, halves.apply(OrIOp, halves.apply(ShLIOp, parts.high, zeros), crossing), sticky)
    weight = halves.apply(ShLIOp, arith.constant(halves.builder, 1, rest.type), rest)
    half = halves.apply(MulFOp, *(arith.convert(halves.builder, each, type, True) for each in (leading, weight)))
    return halves.apply(AddFOp, half, half)


@EMULATIONS.register(arith.UIToFPOp)
def unsigned_to_float(op: arith.UIToFPOp, halves: Halves, pair: Value) -> Value:
    return _unsigned_to_float(halves, pair, op.result.type)


@EMULATIONS.register(arith.SIToFPOp)
def signed_to_float(op: arith.SIToFPOp, halves: Halves, pair: Value) -> Value:
    zero = arith.constant(halves.builder, 0, pair.type)
    is_negative = comparison(halves, pair, "slt", zero)
    size = _unsigned_to_float(halves, choice(halves, is_negative, difference(halves, zero, pair), pair), op.result.type)
    return halves.select(is_negative, halves.builder(arith.NegFOp(size)), size)


def _float_to_unsigned(halves: Halves, value: Value) -> Value:
    """The quotient and the remainder by the radix are exact. If that is infinite, they are 0 and the value."""
    builder = halves.builder
    if not float_format(value.type).has_infinity:
        value = arith.convert(builder, value, f32)
    radix = _radix(halves, value.type)
    high, low = (
        arith.convert(builder, halves.apply(kind, value, radix), halves.type, unsigned=True)
        for kind in (arith.DivFOp, arith.RemFOp)
    )
    high = halves.as_column(high)
    return halves.pair(halves.as_column(low), high)


@EMULATIONS.register(arith.FPToUIOp)
def float_to_unsigned(op: arith.FPToUIOp, halves: Halves, value: Value) -> Value:
    return _float_to_unsigned(halves, value)


@EMULATIONS.register(arith.FPToSIOp)
def float_to_signed(op: arith.FPToSIOp, halves: Halves, value: Value) -> Value:
    builder = halves.builder
    float_zero = arith.constant(builder, 0.0, value.type)
    zero = arith.constant(builder, 0, pair_type(op.result.type, halves.type))
    is_negative = halves.compare(value, "olt", float_zero)
    size = _float_to_unsigned(halves, halves.select(is_negative, builder(arith.NegFOp(value)), value))
    return choice(halves, is_negative, difference(halves, zero, size), size)
