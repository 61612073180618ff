"""Loops of one trip."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache

from pyopt.dialects import arith
from pyopt.dialects.linalg import GenericOp, IndexOp, StructuredOp
from pyopt.dialects.linalg.structured import shapes_fit
from pyopt.ir import DYNAMIC, AffineMap, IntegerAttr, index
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


@folds(IndexOp)
def index_of_unit_loop(op: IndexOp) -> Folded:
    """The position in a loop of one trip is 0."""
    parent = op.parent_op
    is_unit = isinstance(parent, StructuredOp) and parent.static_loop_ranges[op.dim] == 1
    return IntegerAttr(0, index) if is_unit else None


def renumber_indices(op: StructuredOp, rewriter: Rewriter, dropped: Collection[int]) -> None:
    """Makes each `linalg.index` follow when some loops of one trip go."""
    for position in op.index_ops:
        if position.dim in dropped:
            with rewriter.at(position):
                rewriter.replace(position, arith.constant(rewriter, 0))
        else:
            position.dim -= sum(loop < position.dim for loop in dropped)


_project_dims = cache(AffineMap.project_dims)


def maps_without(op: StructuredOp, loops: Collection[int]) -> list[AffineMap]:
    """The maps with 0 for some loops, and the others renumbered."""
    return [_project_dims(map, tuple(loops)) for map in op.indexing_maps]


def _keeps_trip_counts(op: GenericOp, loops: Collection[int]) -> bool:
    """Whether these loops can go. Without `i`, a subscript `i + j` claims that its size is the trip count of `j`."""
    ranges = [size for loop, size in enumerate(op.known_loop_ranges) if loop not in loops]
    maps = maps_without(op, loops)
    for old, new, shape in zip(op.indexing_maps, maps, op.operand_shapes):
        for before, loop, size in zip(old.dim_positions, new.dim_positions, shape):
            if before is None and loop is not None and (size == DYNAMIC or size != ranges[loop]):
                return False
    return shapes_fit(maps, op.operand_types)


def droppable(op: GenericOp, units: list[int]) -> list[int]:
    """As many as can go of some loops of one trip."""
    if not units or _keeps_trip_counts(op, units):
        return units
    chosen: list[int] = []
    for loop in units:
        if _keeps_trip_counts(op, [*chosen, loop]):
            chosen.append(loop)
    return chosen


@canonicalizes(GenericOp, benefit=0)
def drop_unit_loops(op: GenericOp, rewriter: Rewriter) -> bool:
    """(i, j) -> (i, j) on 1x5 becomes (j) -> (0, j), for a parallel loop i."""
    if rewriter.match_upstream:
        return False
    ranges = op.known_loop_ranges
    dropped = droppable(op, [loop for loop in op.parallel_loops if ranges[loop] == 1])
    if not dropped:
        return False
    renumber_indices(op, rewriter, dropped)
    op.indexing_maps = maps_without(op, dropped)
    op.iterator_types = [kind for loop, kind in enumerate(op.iterator_types) if loop not in dropped]
    return True
