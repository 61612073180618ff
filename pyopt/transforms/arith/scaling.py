"""The scaling casts, as plain casts around a product or quotient."""

from __future__ import annotations

from pyopt.dialects import arith
from pyopt.dialects.arith import E8M0, ScalingExtFOp, ScalingTruncFOp
from pyopt.ir import Type, Value, bit_width, element_type, f32
from pyopt.rewrite import Rewriter, pattern


def _cast(op: ScalingExtFOp | ScalingTruncFOp, value: Value, type: Type, rewriter: Rewriter) -> Value:
    """A float cast with the fast-math flags of `op`."""
    result = arith.convert(rewriter, value, type)
    if result is not value and isinstance(result.op, arith.FloatCastOp):
        result.op.fastmath = op.fastmath
    return result


def _scale_as(op: ScalingExtFOp | ScalingTruncFOp, type: Type, rewriter: Rewriter) -> Value:
    scale = op.scale
    if element_type(scale.type) is not E8M0 and bit_width(scale.type) <= E8M0.width:
        scale = _cast(op, scale, f32, rewriter)
    return _cast(op, _cast(op, scale, E8M0, rewriter), type, rewriter)


@pattern(ScalingExtFOp)
def expand_scaling_extf(op: ScalingExtFOp, rewriter: Rewriter) -> bool:
    """scaling_extf(x, s) -> extf(x) * 2 ** exponent(s)"""
    scale = _scale_as(op, op.result.type, rewriter)
    extended = _cast(op, op.value, op.result.type, rewriter)
    return rewriter.replace(op, arith.MulFOp(extended, scale, fastmath=op.fastmath))


@pattern(ScalingTruncFOp)
def expand_scaling_truncf(op: ScalingTruncFOp, rewriter: Rewriter) -> bool:
    """scaling_truncf(x, s) -> truncf(x / 2 ** exponent(s))"""
    scaled = rewriter(arith.DivFOp(op.value, _scale_as(op, op.value.type, rewriter), fastmath=op.fastmath))
    truncated = arith.TruncFOp(scaled, roundingmode=op.roundingmode, fastmath=op.fastmath, type=op.result.type)
    return rewriter.replace(op, truncated)


SCALING_PATTERNS = [expand_scaling_extf, expand_scaling_truncf]
