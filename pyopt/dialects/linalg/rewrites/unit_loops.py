"""Loops of one trip."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from pyopt.dialects import arith
from pyopt.dialects.linalg import GenericOp, IndexOp, StructuredOp, shape_of
from pyopt.dialects.linalg.structured import Maps, known_ranges, shapes_fit
from pyopt.ir import DYNAMIC, AffineMap, IntegerAttr, Type, index
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds
from pyopt.support.caching import remembered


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


_project_dims = remembered(AffineMap.project_dims)


def maps_without(op: StructuredOp, loops: Collection[int]) -> list[AffineMap]:
    """The maps with 0 for some loops, and the others renumbered."""
    return [_project_dims(map, tuple(loops)) for map in op.indexing_maps]


def _keeps_trip_counts(maps: Maps, types: Sequence[Type], loops: Collection[int]) -> bool:
    """Whether these loops can go. Without `i`, a subscript `i + j` claims that its size is the trip count of `j`."""
    ranges = [size for loop, size in enumerate(known_ranges(maps, types)) if loop not in loops]
    projected = [_project_dims(map, tuple(loops)) for map in maps]
    for old, new, type in zip(maps, projected, types):
        for before, loop, size in zip(old.dim_positions, new.dim_positions, shape_of(type)):
            if before is None and loop is not None and (size == DYNAMIC or size != ranges[loop]):
                return False
    return shapes_fit(projected, types)


def droppable(op: GenericOp, loops: Iterable[int]) -> Sequence[int]:
    """Of some loops, as many as have one trip and can go."""
    return _droppable(tuple(op.indexing_maps), tuple(op.operand_types), tuple(loops))


@remembered
def _droppable(maps: Maps, types: tuple[Type, ...], loops: tuple[int, ...]) -> Sequence[int]:
    ranges = known_ranges(maps, types)
    units = tuple(loop for loop in loops if ranges[loop] == 1)
    if not units or _keeps_trip_counts(maps, types, units):
        return units
    chosen: tuple[int, ...] = ()
    for loop in units:
        if _keeps_trip_counts(maps, types, (*chosen, loop)):
            chosen += (loop,)
    return chosen


@canonicalizes(GenericOp, benefit=0)
def drop_unit_loops(op: GenericOp, rewriter: Rewriter) -> bool:
    """(i, j) -> (i, j) on 1x5 becomes (j) -> (0, j), for a parallel loop i."""
    if rewriter.match_upstream:
        return False
    dropped = droppable(op, op.parallel_loops)
    if not dropped:
        return False
    renumber_indices(op, rewriter, dropped)
    op.indexing_maps = maps_without(op, dropped)
    op.iterator_types = [kind for loop, kind in enumerate(op.iterator_types) if loop not in dropped]
    return True
