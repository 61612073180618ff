"""Chains of casts, and casts in front of the ops that update a destination."""

from __future__ import annotations

from pyopt.define import DestinationStyle, LoopLike
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.dialects.common.shaped.layouts import refined
from pyopt.dialects.common.shaped.sizes import may_have_same_shape
from pyopt.dialects.tensor import BitcastOp, CastOp, cast_can_fold_into_consumer, fold_operand_casts
from pyopt.ir import Error, TensorType, is_tensor
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


@folds(CastOp, BitcastOp)
def cast_to_same_type(op: CastOp | BitcastOp) -> Folded:
    """cast(t : T) : T -> t"""
    return op.source.type is op.dest.type and op.source


@canonicalizes(CastOp)
def cast_of_cast(op: CastOp, rewriter: Rewriter) -> bool:
    """cast(cast(t)) -> cast(t), unless the type between them checks a rank or size that the others do not."""
    inner = op.source.producer(CastOp)
    if not inner or not may_have_same_shape(inner.source.type, op.dest.type):
        return False
    if isinstance(middle := op.source.type, TensorType):
        ends = [type.shape for type in (inner.source.type, op.dest.type) if isinstance(type, TensorType)]
        if not ends or refined(checked := refined(ends[0], ends[-1]), middle.shape) != checked:
            return False
    return rewriter.replace(op, CastOp(inner.source, type=op.dest.type))


@canonicalizes(BitcastOp)
def bitcast_of_bitcast(op: BitcastOp, rewriter: Rewriter) -> bool:
    """bitcast(bitcast(t)) -> bitcast(t)"""
    inner = op.source.producer(BitcastOp)
    if not inner or not may_have_same_shape(inner.source.type, op.dest.type):
        return False
    return rewriter.replace(op, BitcastOp(inner.source, type=op.dest.type))


_OWN_CAST_RULES = ("tensor.insert_slice", "linalg.pack", "linalg.unpack")
"""These list sizes among their operands, which have to change with the types."""


def _is_valid(op: DestinationStyle) -> bool:
    """Casts may have hidden sizes that contradict each other."""
    try:
        op.check()
    except Error:
        return False
    return True


@canonicalizes(DestinationStyle)
def update_of_cast(op: DestinationStyle, rewriter: Rewriter) -> bool:
    """op(cast(t)) -> cast(op(t)), when t is at least as static."""
    if op.name in _OWN_CAST_RULES or isinstance(op, LoopLike):
        return False
    if not any(cast_can_fold_into_consumer(value.op) for value in op.operands):
        return False
    new = op.clone()
    fold_operand_casts(new)
    new.set_result_types([init.type for init in new.init_operands if is_tensor(init.type)])
    # The region of a mask has no room for a cast.
    is_masked = op.parent_op is not None and op.parent_op.name == "vector.mask"
    if (is_masked and new.result_types != op.result_types) or not _is_valid(new):
        new.erase()
        return False
    rewriter.insert(new)
    return rewriter.replace(op, [cast_to(rewriter, value, type) for value, type in zip(new.results, op.result_types)])
