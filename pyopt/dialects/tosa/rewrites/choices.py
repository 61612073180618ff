"""Rewrites of the ops that choose among values: select, clamp and the reductions."""

from __future__ import annotations

import math

from pyopt.dialects import tosa
from pyopt.dialects.common.shaped.casting import replace_with_cast
from pyopt.dialects.tosa.rewrites.matching import filled, is_static, replace_if_sound, rewire, splat_of, unchanged
from pyopt.ir import TRUE, FloatType, IntegerAttr, IntegerType, element_type
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


@folds(tosa.SelectOp)
def known_choice(op: tosa.SelectOp) -> Folded:
    """select(c, x, x) -> x, select(true, x, y) -> x, and select(false, x, y) -> y, where nothing is broadcast."""
    if not is_static(op.input1) or len(set(map(tosa.shape_of, op.operands))) > 1:
        return None
    if op.input2 is op.input3:
        return unchanged(op, op.input2)
    condition = splat_of(op.input1)
    return condition and unchanged(op, op.input2 if condition is TRUE else op.input3)


@canonicalizes(tosa.SelectOp)
def select_of_not(op: tosa.SelectOp, rewriter: Rewriter) -> bool:
    """select(!c, x, y) -> select(c, y, x)"""
    negation = op.input1.producer(tosa.LogicalNotOp)
    return negation is not None and rewire(op, [negation.input1, op.input3, op.input2])


@canonicalizes(tosa.ClampOp)
def clamp_to_everything(op: tosa.ClampOp, rewriter: Rewriter) -> bool:
    """clamp(x, least, greatest) -> x, unless it is there to replace NaN."""
    element = element_type(op.input.type)
    if isinstance(element, IntegerType):
        allowed = tosa.integer_range(element)
        is_idle = op.limits == (allowed.start, allowed.stop - 1)
    else:
        has_infinities = isinstance(element, FloatType) and element.width <= 64  # Wider ones overflow in `limits`.
        is_idle = has_infinities and op.limits == (-math.inf, math.inf) and op.nan_mode == "PROPAGATE"
    return is_idle and replace_with_cast(rewriter, op, op.input)


@canonicalizes(tosa.ClampOp)
def clamp_of_clamp(op: tosa.ClampOp, rewriter: Rewriter) -> bool:
    """clamp(clamp(x, a, b), c, d) -> clamp(x, max(a, c), min(b, d)), if the two ranges overlap."""
    inner = op.input.producer(tosa.ClampOp)
    if inner is None or (inner.nan_mode, op.nan_mode) == ("PROPAGATE", "IGNORE"):
        return False
    element, (a, b), (c, d) = element_type(op.input.type), inner.limits, op.limits
    if not (a < d and c < b) or (isinstance(element, FloatType) and element.width > 64):
        return False
    least, greatest = (inner if a > c else op).min_val, (inner if b < d else op).max_val
    merged = tosa.ClampOp(inner.input, min_val=least, max_val=greatest, nan_mode=inner.nan_mode, type=op.output.type)
    return replace_if_sound(rewriter, op, merged)


@folds(tosa.ReduceOp)
def reduction_of_one(op: tosa.ReduceOp) -> Folded:
    """A reduction along a size of 1 is its input."""
    shape = tosa.shape_of(op.input)
    return shape is not None and shape[op.axis] == 1 and unchanged(op, op.input)


@folds(tosa.ArgMaxOp)
def position_among_one(op: tosa.ArgMaxOp) -> Folded:
    """An argmax along a size of 1 is 0."""
    if not is_static(op.input) or op.input.tensor_type.shape[op.axis] != 1:
        return None
    return filled(op, IntegerAttr(0, element_type(op.output.type)))
