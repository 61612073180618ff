"""Vectorizes the kernels that are not matmul-like: elementwise ops, reductions, broadcasts and transposes."""

from __future__ import annotations

from pyopt.dialects import linalg
from pyopt.ir import Operation
from pyopt.passes.base import TuningPass
from pyopt.passes.target import Target
from pyopt.schedule.kernels import EPILOGUE, MAIN, PROLOGUE
from pyopt.schedule.lanes import Lanes, fuse_multiply_adds
from pyopt.schedule.lookups import is_mostly_gathers
from pyopt.schedule.loops.nest import Nest
from pyopt.schedule.loops.reductions import reduce_across, reduce_along, reorderable_kinds
from pyopt.schedule.loops.searches import is_search, search_along
from pyopt.schedule.loops.turning import can_reduce_turned, reduce_turned, transpose, transposed_loop
from pyopt.schedule.views import unit_loop

_LONG_SEARCH = 512
"""A rule of thumb: in a shorter row, a search finds little to skip."""


class VectorizeLoops(TuningPass, name="schedule-vectorize-loops"):
    """Vectorize each remaining kernel along the loop in which its operands are contiguous."""

    def run(self, op: Operation) -> None:
        for each in op.find(linalg.GenericOp):
            if any([each.attrs.pop(mark, None) for mark in (MAIN, PROLOGUE, EPILOGUE)]):  # noqa: C419
                _vectorize(Nest(each, Target.of(self.settings)), self.settings.exact_floats)


def _vectorize(nest: Nest, exact_floats: bool) -> None:
    op = nest.op
    kinds = reorderable_kinds(op, exact_floats)
    if nest.target.has_fma and not exact_floats:
        fuse_multiply_adds(op)
    along = rows = unit_loop(op.outputs[0], op.output_maps[0])
    if along is not None and ((op.reduction_loops and nest.strided(along)) or is_mostly_gathers(op, along)):
        along = None
    contiguous = (loop for loop in reversed(op.reduction_loops) if not nest.strided(loop))
    across = next((loop for loop in contiguous if not is_mostly_gathers(op, loop)), None)
    if across is not None and kinds and (along is None or (nest.is_short(along) and not nest.is_short(across))):
        reduce_along(nest, across, kinds)
    elif along is None:
        if across is None or not _reduce_in_order(nest, across, rows):
            return
    elif op.reduction_loops:
        reduce_across(nest, along)
    elif (other := transposed_loop(nest, along)) is not None:
        transpose(nest, other, along)
    else:
        _elementwise(nest, along)
    op.erase()


def _reduce_in_order(nest: Nest, across: int, rows: int | None) -> bool:
    """For terms that are contiguous but cannot be reordered. False if there is no way."""
    extent, can_search = nest.extents[across], is_search(nest, across)
    is_long = not isinstance(extent, int) or extent >= _LONG_SEARCH
    if rows is not None and not (can_search and is_long) and can_reduce_turned(nest, across, rows):
        reduce_turned(nest, across, rows)
    elif can_search:
        search_along(nest, across)
    else:
        return False
    return True


def _elementwise(nest: Nest, along: int) -> None:
    with nest.points(along) as point:
        before = Lanes(nest.builder, point, along, 1)
        same = {at: before.read(*access) for at, access in nest.buffers.items() if along not in access[1].dim_positions}
        for lanes in nest.runs(point, along, nest.lanes * (1 if nest.strided(along) else nest.unroll(along))):
            nest.write(lanes, lanes.compute(nest.op, same))
