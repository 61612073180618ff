"""Chains of casts."""

from __future__ import annotations

from pyopt.dialects import arith
from pyopt.dialects.arith import BitcastOp, ExtFOp, ExtSIOp, ExtUIOp, TruncFOp, TruncIOp
from pyopt.ir import Value, bit_width
from pyopt.ir.floats import FloatFormat
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


def _cast_instead(op: arith.CastOp, value: Value) -> bool:
    op.set_operand(0, value)
    return True


# Integers


@folds(ExtUIOp, ExtSIOp)
def ext_of_ext(op: ExtUIOp | ExtSIOp) -> Folded:
    """extui(extui(x)) -> extui(x), and likewise for extsi"""
    inner = op.value.producer(type(op))
    return inner is not None and _cast_instead(op, inner.value)


@canonicalizes(ExtSIOp)
def extsi_of_extui(op: ExtSIOp, rewriter: Rewriter) -> bool:
    """extsi(extui(x)) -> extui(x)"""
    inner = op.value.producer(ExtUIOp)
    return inner is not None and rewriter.replace(op, ExtUIOp(inner.value, type=op.result.type))


@folds(TruncIOp)
def trunci_of_ext(op: TruncIOp) -> Folded:
    """trunci(ext(x)) -> x, or trunci(x) if x is wider than the result"""
    if not isinstance(inner := op.value.op, ExtUIOp | ExtSIOp):
        return None
    if inner.value.type is op.result.type:
        return inner.value
    return inner.width > bit_width(op.result.type) and _cast_instead(op, inner.value)


@canonicalizes(TruncIOp)
def trunci_of_wider_ext(op: TruncIOp, rewriter: Rewriter) -> bool:
    """trunci(ext(x)) -> ext(x), if x is narrower than the result"""
    inner = op.value.op
    if not isinstance(inner, ExtUIOp | ExtSIOp) or inner.width >= bit_width(op.result.type):
        return False
    return rewriter.replace(op, type(inner)(inner.value, type=op.result.type))


@folds(TruncIOp)
def trunci_of_trunci(op: TruncIOp) -> Folded:
    """trunci(trunci(x)) -> trunci(x), which promises only what both did"""
    inner = op.value.producer(TruncIOp)
    if inner is None:
        return None
    op.overflow_flags &= inner.overflow_flags
    return _cast_instead(op, inner.value)


@canonicalizes(TruncIOp)
def trunci_drops_shifted_signs(op: TruncIOp, rewriter: Rewriter) -> bool:
    """trunci(shrsi(x, n)) -> trunci(shrui(x, n)), when n is the number of bits dropped"""
    shift = op.value.producer(arith.ShRSIOp)
    distance = arith.uniform_int(shift.rhs) if shift else None
    if shift is None or distance is None or distance.unsigned != op.width - bit_width(op.result.type):
        return False
    unsigned = rewriter(arith.ShRUIOp(shift.lhs, shift.rhs, is_exact=shift.is_exact))
    return rewriter.replace(op, TruncIOp(unsigned, overflow_flags=op.overflow_flags - {"nsw"}, type=op.result.type))


# Indices


@canonicalizes(arith.IndexConversionOp)
def index_cast_and_back(op: arith.IndexConversionOp, rewriter: Rewriter) -> bool:
    """index_cast(index_cast(x)) -> x, when the type between them holds all of its bits"""
    inner = op.value.producer(type(op))
    if inner is None or inner.value.type is not op.result.type or op.width < inner.width:
        return False
    return rewriter.replace(op, inner.value)


@canonicalizes(arith.IndexConversionOp)
def index_cast_of_ext(op: arith.IndexConversionOp, rewriter: Rewriter) -> bool:
    """index_cast(extsi(x)) -> index_cast(x), and index_castui(extui(x)) -> index_castui(x)"""
    inner = op.value.op
    if inner is None or not isinstance(inner, ExtSIOp if isinstance(op, arith.IndexCastOp) else ExtUIOp):
        return False
    return rewriter.replace(op, type(op)(inner.operands[0], type=op.result.type))


# Bit patterns


@folds(BitcastOp)
def bitcast_to_same_type(op: BitcastOp) -> Folded:
    """bitcast(x) -> x, when the type stays"""
    return op.value.type is op.result.type and op.value


@canonicalizes(BitcastOp)
def bitcast_of_bitcast(op: BitcastOp, rewriter: Rewriter) -> bool:
    """bitcast(bitcast(x)) -> bitcast(x)"""
    inner = op.value.producer(BitcastOp)
    return inner is not None and rewriter.replace(op, BitcastOp(inner.value, type=op.result.type))


# Floats


def _holds_all(wide: FloatFormat, narrow: FloatFormat) -> bool:
    return (
        wide.precision >= narrow.precision
        and wide.min_exponent <= narrow.min_exponent
        and wide.max_exponent >= narrow.max_exponent
    )


@folds(ExtFOp)
def extf_of_truncf(op: ExtFOp) -> Folded:
    """extf(truncf(x)) -> x, when both allow the rounding between them to be contracted away"""
    inner = op.value.producer(TruncFOp)
    if inner is None or inner.value.type is not op.result.type:
        return None
    return all("contract" in (cast.fastmath or ()) for cast in (op, inner)) and inner.value


@folds(TruncFOp)
def truncf_of_extf(op: TruncFOp) -> Folded:
    """truncf(extf(x)) -> x, or truncf(x) if x is wider than the result, when the extension is exact"""
    inner = op.value.producer(ExtFOp)
    if inner is None or not _holds_all(op.floats, inner.floats):
        return None
    if inner.value.type is op.result.type:
        return inner.value
    return inner.width > bit_width(op.result.type) and _cast_instead(op, inner.value)


@canonicalizes(TruncFOp)
def truncf_of_converted_integer(op: TruncFOp, rewriter: Rewriter) -> bool:
    """truncf(sitofp(x)) -> sitofp(x), when the first conversion is exact: rounding twice is not rounding once"""
    inner = op.value.producer(arith.IntegerToFloatOp)
    if inner is None or op.roundingmode is not None:
        return False
    if inner.width - inner.is_signed > min(op.floats.precision, op.floats.max_exponent):
        return False
    return rewriter.replace(op, type(inner)(inner.value, type=op.result.type))
