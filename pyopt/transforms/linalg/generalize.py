"""Spells out named ops as `linalg.generic`."""

from __future__ import annotations

from pyopt.dialects.linalg import GenericOp, StructuredOp
from pyopt.ir import Operation
from pyopt.passes.greedy import GreedyPass
from pyopt.rewrite import Rewriter, pattern


def generalize(op: StructuredOp, rewriter: Rewriter) -> GenericOp:
    """Replaces an op by a generic with the same operands, maps, iterators and body. A generic stays as it is."""
    if isinstance(op, GenericOp):
        return op
    generic = GenericOp.build(op.inputs, op.outputs, op.indexing_maps, op.iterator_types, op.regions[0].take())
    rewriter.move_to(op).replace(op, generic)
    return generic


@pattern(StructuredOp)
def named_to_generic(op: StructuredOp, rewriter: Rewriter) -> bool:
    return generalize(op, rewriter) is not op


class Generalize(GreedyPass, name="linalg-generalize", aliases=["linalg-generalize-named-ops"]):
    """Turn named linalg ops into linalg.generic."""

    def run(self, op: Operation) -> None:
        self.rewrite(op, [named_to_generic])
