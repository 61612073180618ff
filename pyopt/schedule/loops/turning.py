"""Vectorizes along a loop in which some inputs are not contiguous, by reading square tiles and turning them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from pyopt.dialects import arith, vector
from pyopt.dialects.scf import building
from pyopt.ir import Mixed, Value, VectorType
from pyopt.schedule.lanes import Lanes
from pyopt.schedule.lookups import is_mostly_gathers
from pyopt.schedule.loops.nest import Nest
from pyopt.schedule.spans import spans_of
from pyopt.schedule.views import unit_loop


def transposed_loop(nest: Nest, along: int) -> int | None:
    """The loop in which some input is contiguous, where that is not the output's."""
    loops = (unit_loop(*nest.buffers[at]) for at in nest.strided(along) if at < len(nest.op.inputs))
    return next((loop for loop in loops if loop is not None and not nest.is_short(loop)), None)


def transpose(nest: Nest, other: int, along: int) -> None:
    builder, side = nest.builder, nest.lanes
    with nest.points(other, along) as point:
        for start, end, rows in spans_of(builder, nest.extents[other], side, (1,)):
            with building.loop(builder, start, end, rows) as first:
                for lanes in nest.runs({**point, other: first}, along, side):
                    for here, given in _rows_of_tile(nest, lanes, other, rows):
                        nest.write(here, here.compute(nest.op, given))


def can_reduce_turned(nest: Nest, across: int, along: int) -> bool:
    return (
        list(nest.op.reduction_loops) == [across]
        and not (nest.is_short(along) or nest.is_short(across) or is_mostly_gathers(nest.op, along))
        and all(unit_loop(*nest.buffers[at]) == across for at in nest.strided(along))
    )


def reduce_turned(nest: Nest, across: int, along: int) -> None:
    """Each lane reduces a row of its own, so the order stays."""
    builder, op = nest.builder, nest.op
    side = min(nest.lanes_for([nest.buffers[at][0] for at in nest.strided(along) or op.init_span()]), 2 * nest.lanes)

    def step(lanes: Lanes, count: int, first: Mixed, results: Sequence[Value]) -> Sequence[Value]:
        for here, given in _rows_of_tile(nest, lanes.at({across: first}), across, count):
            results = here.compute(op, given | dict(zip(op.init_span(), results)))
        return results

    with nest.points(along) as point:
        for lanes in nest.runs(point, along, side):
            results: Sequence[Value] = [lanes.read(*nest.buffers[at]) for at in op.init_span()]
            for start, end, count in spans_of(builder, nest.extents[across], side, (1,)):
                results = building.repeat(builder, start, end, count, results, partial(step, lanes, count))
            nest.write(lanes, results)


def _rows_of_tile(nest: Nest, lanes: Lanes, other: int, rows: int) -> Iterator[tuple[Lanes, dict[int, Value]]]:
    """The lanes at `rows` positions along `other`, each with the inputs that were read in that direction."""
    is_whole = lanes.mask is None and rows > 1 and lanes.width > 1
    turned = [at for at in nest.strided(lanes.loop) if is_whole and unit_loop(*nest.buffers[at]) == other]
    tiles = {at: _read_turned(nest, lanes, other, rows, at) for at in turned}
    for row in range(rows):
        given = {at: nest.builder(vector.ExtractOp.build(tile, [row])) for at, tile in tiles.items()}
        yield lanes.moved(other, row), given


def _read_turned(nest: Nest, lanes: Lanes, other: int, rows: int, at: int) -> Value:
    builder, (operand, map) = nest.builder, nest.buffers[at]
    tile = arith.constant(builder, 0, VectorType((lanes.width, rows), operand.memref_type.element))
    for lane in range(lanes.width):
        line = lanes.moved(lanes.loop, lane)._replace(loop=other, width=rows).read(operand, map)
        tile = builder(vector.InsertOp.build(line, tile, [lane]))
    return builder(
        vector.TransposeOp(tile, permutation=[1, 0], type=VectorType((rows, lanes.width), tile.vector_type.element))
    )
