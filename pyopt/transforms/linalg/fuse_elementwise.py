"""The pass that fuses chains of elementwise ops on tensors."""

from __future__ import annotations

import math
from itertools import product

from pyopt.dialects import arith
from pyopt.dialects.affine.rewrites import APPLY_PATTERNS
from pyopt.dialects.linalg import GenericOp, Relayout, StructuredOp
from pyopt.dialects.linalg.rewrites import CAST_PATTERNS, copies, packing
from pyopt.dialects.tensor.rewrites import RESHAPE_PATTERNS
from pyopt.ir import DenseElements, Operation
from pyopt.ir.dense import storage_bytes
from pyopt.passes.greedy import GreedyPass
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.linalg.expansion import RESHAPE_MOVES
from pyopt.transforms.linalg.fusion import can_fuse_elementwise, elementwise_fusion, fuse_elementwise
from pyopt.transforms.linalg.operands import OPERAND_CLEANUPS, drop_needless_inputs

__all__ = ["FuseElementwiseOps", "can_fuse_elementwise", "fuse_elementwise", "transpose_constant"]


@pattern(StructuredOp)
def transpose_constant(op: StructuredOp, rewriter: Rewriter) -> bool:
    """An op that only permutes the dimensions of a constant, which nothing else uses, is a constant."""
    if len(op.operands) != 2 or len(op.results) != 1 or op.body.first is not op.body.last:
        return False
    source, type = op.operands[0].constant, op.result.tensor_type
    if not isinstance(source, DenseElements) or not op.operands[0].has_one_use or not type.is_static:
        return False
    reads, writes = op.indexing_maps
    if op.yielded != op.body.args[:1] or not (reads.is_permutation and writes.is_permutation and op.is_all_parallel):
        return False
    data, size = source.data, storage_bytes(type.element)
    if not source.is_splat:
        strides = {loop: size * math.prod(source.type.shape[dim + 1 :]) for dim, loop in enumerate(reads.results)}
        steps = [[at * strides[loop] for at in range(count)] for loop, count in zip(writes.results, type.shape)]
        data = b"".join([data[start : start + size] for start in map(sum, product(*steps))])
    return rewriter.replace(op, arith.constant(rewriter, DenseElements(type, data)))


class FuseElementwiseOps(GreedyPass, name="linalg-fuse-elementwise-ops"):
    """Fuse elementwise linalg.generic ops on tensors into their consumers."""

    def run(self, op: Operation) -> None:
        simplifications = [pattern(GenericOp)(copies.plain_copy), *CAST_PATTERNS, pattern(Relayout)(packing.of_casts)]
        self.rewrite(op, [*OPERAND_CLEANUPS, *simplifications], top_down=True)
        # From the end of each chain, so that no body is copied twice.
        fusions = [drop_needless_inputs, elementwise_fusion(), *OPERAND_CLEANUPS, *RESHAPE_MOVES]
        self.rewrite(op, [*fusions, *APPLY_PATTERNS, *RESHAPE_PATTERNS, *simplifications, transpose_constant])
