"""Reorders the loops of a `linalg.generic`."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import affine, linalg
from pyopt.dialects.affine import Applied
from pyopt.dialects.linalg.primitives import inverse
from pyopt.ir import AffineMap
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.refusal import refuse


def interchange(op: linalg.GenericOp, order: Sequence[int], rewriter: Rewriter) -> None:
    """The new loop `i` is the old loop `order[i]`."""
    if len(order) != op.num_loops:
        raise refuse(op, f"iterator_interchange has length {len(order)}, but the op has {op.num_loops} loops")
    old_loops = AffineMap.of_dims(len(order), inverse(order))
    op.iterator_types = [op.iterator_types[loop] for loop in order]
    op.indexing_maps = [map.compose(old_loops) for map in op.indexing_maps]
    for position in op.index_ops:
        rewriter.move_to(position)
        counters = [rewriter(linalg.IndexOp(dim=loop)) for loop in range(len(order))]
        applied = Applied.of([old_loops.results[position.dim]], counters)
        rewriter.replace(position, affine.AffineApplyOp.build(applied))
