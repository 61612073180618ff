"""Computes the sizes of a result from the operands of its op, so that a use of the shape alone keeps no op alive."""

from __future__ import annotations

from pyopt.define import KnowsResultSizes
from pyopt.dialects import arith, memref, scf, tensor
from pyopt.dialects.tensor.rewrites.creation import cast_of_empty
from pyopt.ir import Operation
from pyopt.passes.base import Option, Pass
from pyopt.rewrite import GreedyOptions, Rewriter, apply_greedily, pattern
from pyopt.transforms.tensor.empties import rearranged_empty


@pattern(tensor.DimOp, memref.DimOp)
def dim_of_result(op: tensor.DimOp | memref.DimOp, rewriter: Rewriter) -> bool:
    """dim(f(a), i) -> the size as f computes it from a"""
    producer, dim = op.source.op, op.known_dim
    if not isinstance(producer, KnowsResultSizes) or dim is None:
        return False
    return rewriter.replace(op, arith.as_value(rewriter, producer.result_size(rewriter, op.source.index, dim)))


@pattern(memref.DimOp)
def dim_of_aligned(op: memref.DimOp, rewriter: Rewriter) -> bool:
    """dim(assume_alignment(m), i) -> dim(m, i)"""
    if promise := op.source.producer(memref.AssumeAlignmentOp):
        op.source = promise.memref
        rewriter.modified(promise)
    return promise is not None


@pattern(tensor.DimOp)
def dim_of_shared_output(op: tensor.DimOp, rewriter: Rewriter) -> bool:
    """forall shared_outs(o = t) { dim(o, i) } -> dim(t, i)"""
    source = op.source
    loop = source.block.parent_op if source.op is None and source.block else None
    if not isinstance(loop, scf.ForallOp):
        return False
    op.source = loop.init_operands[list(loop.iter_args).index(source)]
    return True


SIZE_RESOLUTIONS = [pattern(tensor.CastOp)(cast_of_empty), rearranged_empty, dim_of_result, dim_of_shared_output]


class ResolveRankedResultDims(Pass, name="resolve-ranked-shaped-type-result-dims"):
    """Compute each dim of a result from the operands of the op that gives it."""

    error_on_pattern_iteration_limit = Option(True, "Fail if the rewriting does not come to an end")

    def run(self, op: Operation) -> None:
        options = GreedyOptions(top_down=False, match_upstream=self.settings.match_upstream)
        is_done = apply_greedily(op, [dim_of_result, dim_of_aligned, dim_of_shared_output], options)
        if not is_done and self.error_on_pattern_iteration_limit:
            raise op.error(f"still changes after the last sweep of -{self.name}")


class ResolveResultDims(ResolveRankedResultDims, name="resolve-shaped-type-result-dims"):
    """The same as resolve-ranked-shaped-type-result-dims: only ranked results know their sizes."""
