"""Vectorizes the kernels that are not matmul-like: elementwise ops, reductions, broadcasts and transposes."""

from __future__ import annotations

from pyopt.dialects import arith, linalg, vector
from pyopt.dialects.scf import building
from pyopt.ir import Operation, Value, VectorType
from pyopt.passes.base import TuningPass
from pyopt.passes.target import Target
from pyopt.schedule.kernels import EPILOGUE, MAIN, PROLOGUE
from pyopt.schedule.lanes import Lanes, fuse_multiply_adds
from pyopt.schedule.lookups import is_mostly_gathers
from pyopt.schedule.nest import Nest
from pyopt.schedule.reductions import reduce_across, reduce_along, reorderable_kinds
from pyopt.schedule.searches import is_search, search_along
from pyopt.schedule.spans import spans_of
from pyopt.schedule.views import unit_loop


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
    along = unit_loop(op.outputs[0], op.output_maps[0])
    if along is not None and ((op.reduction_loops and nest.strided(along)) or is_mostly_gathers(op, along)):
        along = None
    contiguous = (loop for loop in reversed(op.reduction_loops) if not nest.strided(loop))
    across = next((loop for loop in contiguous if not is_mostly_gathers(op, loop)), None)
    if across is not None and kinds and (along is None or (nest.is_short(along) and not nest.is_short(across))):
        reduce_along(nest, across, kinds)
    elif along is None and across is not None and is_search(nest, across):
        search_along(nest, across)
    elif along is None:
        return
    elif op.reduction_loops:
        reduce_across(nest, along)
    elif (other := _transposed_loop(nest, along)) is not None:
        _transpose(nest, other, along)
    else:
        _elementwise(nest, along)
    op.erase()


def _elementwise(nest: Nest, along: int) -> None:
    with nest.points(along) as point:
        before = Lanes(nest.builder, point, along, 1)
        same = {at: before.read(*access) for at, access in nest.buffers.items() if along not in access[1].dim_positions}
        for lanes in nest.runs(point, along, nest.lanes * (1 if nest.strided(along) else nest.unroll(along))):
            nest.write(lanes, lanes.compute(nest.op, same))


def _transposed_loop(nest: Nest, along: int) -> int | None:
    """The loop in which some input is contiguous, where that is not the output's."""
    loops = (unit_loop(*nest.buffers[at]) for at in nest.strided(along) if at < len(nest.op.inputs))
    return next((loop for loop in loops if loop is not None and not nest.is_short(loop)), None)


def _transpose(nest: Nest, other: int, along: int) -> None:
    """Works in square tiles, so that each input is read in the direction of its memory."""
    builder, side = nest.builder, nest.lanes
    turned = [at for at in nest.strided(along) if unit_loop(*nest.buffers[at]) == other]
    with nest.points(other, along) as point:
        for start, end, rows in spans_of(builder, nest.extents[other], side, (1,)):
            with building.loop(builder, start, end, rows) as first:
                for lanes in nest.runs({**point, other: first}, along, side):
                    is_whole = lanes.mask is None and rows > 1 and lanes.width > 1
                    tiles = {at: _read_turned(nest, lanes, other, rows, at) for at in turned} if is_whole else {}
                    for row in range(rows):
                        given = {at: builder(vector.ExtractOp.build(tile, [row])) for at, tile in tiles.items()}
                        here = lanes.moved(other, row)
                        nest.write(here, here.compute(nest.op, given))


def _read_turned(nest: Nest, lanes: Lanes, other: int, rows: int, at: int) -> Value:
    builder, (operand, map) = nest.builder, nest.buffers[at]
    tile = arith.constant(builder, 0, VectorType((lanes.width, rows), operand.memref_type.element))
    for lane in range(lanes.width):
        line = lanes.moved(lanes.loop, lane)._replace(loop=other, width=rows).read(operand, map)
        tile = builder(vector.InsertOp.build(line, tile, [lane]))
    return builder(
        vector.TransposeOp(tile, permutation=[1, 0], type=VectorType((rows, lanes.width), tile.vector_type.element))
    )
