"""Makes the maps of `linalg.elementwise` do the work of the transposes in front of it."""

from __future__ import annotations

from pyopt.dialects.linalg import ElementwiseOp, TransposeOp
from pyopt.ir import Operation
from pyopt.passes.greedy import GreedyPass
from pyopt.rewrite import Rewriter, pattern


@pattern(ElementwiseOp)
def absorb_transposes(op: ElementwiseOp, rewriter: Rewriter) -> bool:
    """elementwise(transpose(a)) -> elementwise(a) through the transposed map, where its map is the identity."""
    maps, changed = list(op.indexing_maps), False
    for at, value in enumerate(op.inputs):
        transpose = value.producer(TransposeOp)
        if transpose and maps[at].is_identity:
            op.set_operand(at, transpose.input)
            maps[at], changed = transpose.indexing_maps[0], True
            rewriter.modified(transpose)
    op.indexing_maps = maps
    return changed


class FoldIntoElementwise(GreedyPass, name="linalg-fold-into-elementwise"):
    """Fold transposes into the maps of linalg.elementwise."""

    def run(self, op: Operation) -> None:
        self.rewrite(op, [absorb_transposes])
