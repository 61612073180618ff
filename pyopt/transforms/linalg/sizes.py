"""Computes the sizes of a result from the operands of its op, so that a use of the shape alone keeps no op alive."""

from __future__ import annotations

from pyopt.define import KnowsResultSizes
from pyopt.dialects import arith, memref, scf, tensor
from pyopt.dialects.linalg.casting import replace_with_casts
from pyopt.dialects.tensor.rewrites.creation import cast_of_empty
from pyopt.rewrite import Rewriter, pattern


@pattern(tensor.DimOp, memref.DimOp)
def dim_of_result(op: tensor.DimOp | memref.DimOp, rewriter: Rewriter) -> bool:
    """dim(f(a), i) -> the size as f computes it from a"""
    producer, dim = op.source.op, op.known_dim
    if not isinstance(producer, KnowsResultSizes) or dim is None:
        return False
    return rewriter.replace(op, arith.as_value(rewriter, producer.result_size(rewriter, op.source.index, dim)))


@pattern(tensor.DimOp)
def dim_of_shared_output(op: tensor.DimOp, rewriter: Rewriter) -> bool:
    """forall shared_outs(o = t) { dim(o, i) } -> dim(t, i)"""
    source = op.source
    loop = source.block.parent_op if source.op is None and source.block else None
    if not isinstance(loop, scf.ForallOp):
        return False
    op.source = loop.init_operands[list(loop.iter_args).index(source)]
    return True


@pattern(tensor.ExtractSliceOp, tensor.ExpandShapeOp, tensor.CollapseShapeOp, tensor.ConcatOp)
def rearranged_empty(op: KnowsResultSizes, rewriter: Rewriter) -> bool:
    """slice(empty) -> empty, and likewise for reshapes and concatenations."""
    sources = op.operands if isinstance(op, tensor.ConcatOp) else op.operands[:1]
    if not all(source.producer(tensor.EmptyOp) for source in sources):
        return False
    type = op.result.tensor_type
    sizes = [op.result_size(rewriter, 0, dim) for dim in range(type.rank)]
    return replace_with_casts(rewriter, op, [rewriter(tensor.EmptyOp.build(sizes, type.element, type.encoding))])


SIZE_RESOLUTIONS = [pattern(tensor.CastOp)(cast_of_empty), rearranged_empty, dim_of_result, dim_of_shared_output]
