"""Asks, while a register tile is computed, for the memory that later tiles will read."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial, reduce

from pyopt.dialects import arith, linalg, memref
from pyopt.dialects.arith import index_math
from pyopt.ir import Builder, Mixed, Value, bit_width
from pyopt.schedule.lanes import Lanes
from pyopt.schedule.plan import Plan

_LINE_BITS = 512
_INTO_L1, _INTO_L2 = 3, 2
_FEW_ROW_TILES = 4
"""What a number of row tiles that is unknown is taken to be."""


class Prefetcher:
    """For one cache block. An address beyond the end of a buffer does no harm."""

    def __init__(self, builder: Builder, main: linalg.GenericOp, plan: Plan, extents: Sequence[Mixed]) -> None:
        self.builder, self.main, self.plan, self.extents = builder, main, plan, extents
        self.m = len(main.parallel_loops) - 2
        self.row_tiles = [*extents[: self.m], index_math.divide_up(builder, extents[self.m], plan.rows)]
        self.share: Mixed = 0
        """How many elements of the next block are fetched in each step of a tile."""
        if plan.streams:
            count = index_math.maximum(builder, self.product(self.row_tiles), 1)
            self.share = (
                -(-plan.columns // count)
                if isinstance(count, int)
                else builder(arith.CeilDivUIOp(arith.constant(builder, plan.columns), count))
            )

    def fetch(self, buffer: Value, subscripts: list[Value], hint: int) -> None:
        op = memref.PrefetchOp(buffer, subscripts, is_write=False, locality_hint=hint, is_data_cache=True)
        self.builder.insert(op)

    def next_output(self, corner: Lanes, row_starts: Sequence[Mixed], columns: int) -> None:
        """The tile to the right, or the one below if a block is a single panel."""
        if not self.plan.prefetches:
            return
        (output,), (map,) = self.main.outputs, self.main.output_maps
        is_below = self.plan.width <= self.plan.columns
        for start in range(0, columns, _LINE_BITS // bit_width(output.type)):
            for row in row_starts:
                place = corner.at({self.m: row}).moved(corner.loop, start)
                place = place.moved(self.m, len(row_starts)) if is_below else place.moved(corner.loop, columns)
                self.fetch(output, place.subscripts(map), _INTO_L1)

    def next_rows(self, here: Lanes, panel: Mixed, rows: int) -> None:
        """Each tile of a row of tiles fetches one of the rows that the next will need."""
        if self.plan.prefetches and not self.plan.packs_rows:
            ahead = index_math.add(self.builder, rows, index_math.minimum(self.builder, panel, rows - 1))
            self.fetch(self.main.inputs[0], here.moved(self.m, ahead).subscripts(self.main.input_maps[0]), _INTO_L2)

    def next_columns(self, here: Lanes, panel: Mixed, steps: int) -> None:
        """The next block of constant panels lies right after this one. Each row of tiles fetches its share of that."""
        if not self.plan.streams:
            return
        builder, plan, columns = self.builder, self.plan, self.main.inputs[1]
        tile = [
            *(here.point[loop] for loop in range(self.m)),
            index_math.divide(builder, here.point[self.m], plan.rows),
        ]
        block = [index_math.divide_up(builder, self.extents[self.m + 1], plan.columns), *self.extents[self.m + 2 :]]
        step = [panel, *(here.point[loop] for loop in self.main.reduction_loops)]
        done = index_math.multiply(builder, self.position([*tile, *step], [*self.row_tiles, *block]), self.share)
        first = index_math.add(builder, self.product([*block, plan.columns]), done)
        share = self.share if isinstance(self.share, int) else plan.columns // _FEW_ROW_TILES
        for start in range(0, steps * plan.group * share, _LINE_BITS // bit_width(columns.type)):
            subscripts = [*[0] * (columns.memref_type.rank - 1), index_math.add(builder, first, start)]
            self.fetch(columns, index_math.values(builder, subscripts), _INTO_L2)

    def product(self, factors: Iterable[Mixed]) -> Mixed:
        return reduce(partial(index_math.multiply, self.builder), factors)

    def position(self, counters: Sequence[Mixed], extents: Sequence[Mixed]) -> Mixed:
        """How many trips a nest of loops has made."""
        trips: Mixed = 0
        for counter, extent in zip(counters, extents):
            trips = index_math.add(self.builder, index_math.multiply(self.builder, trips, extent), counter)
        return trips
