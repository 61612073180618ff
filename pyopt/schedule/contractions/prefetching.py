"""Asks, while a register tile is computed, for the memory that later tiles will read."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial, reduce

from pyopt.dialects import arith, memref
from pyopt.dialects.arith import index_math
from pyopt.dialects.scf import building
from pyopt.ir import Builder, Mixed, Value, bit_width
from pyopt.passes.target import LINE_BYTES
from pyopt.schedule.contractions.plan import Plan
from pyopt.schedule.kernels import Kernel
from pyopt.schedule.lanes import Lanes
from pyopt.schedule.views import unit_loop

_INTO_L2 = 2
_FEW_ROW_TILES = 4
"""What a number of row tiles that is unknown is taken to be."""


class Prefetcher:
    """For one cache block. An address beyond the end of a buffer does no harm."""

    def __init__(self, builder: Builder, kernel: Kernel, plan: Plan, extents: Sequence[Mixed]) -> None:
        self.builder, self.kernel, self.main, self.plan, self.extents = builder, kernel, kernel.main, plan, extents
        self.m = len(self.main.parallel_loops) - 2
        self.row_tiles = [*extents[: self.m], index_math.divide_up(builder, extents[self.m], plan.rows)]
        self.share: Mixed = 0
        """How many elements of the next block are fetched in each step of a tile."""
        if plan.streams:
            count = index_math.maximum(builder, self.product(self.row_tiles), 1)
            self.share = index_math.divide_up(builder, plan.columns, count)

    def fetch(self, buffer: Value, subscripts: list[Value]) -> None:
        op = memref.PrefetchOp(buffer, subscripts, is_write=False, locality_hint=_INTO_L2, is_data_cache=True)
        self.builder.insert(op)

    def next_tile(self, corner: Lanes, rows: int, columns: int) -> None:
        """The output of the tile below, and what its prologue and epilogue read."""
        if not self.plan.prefetches:
            return
        _, *parts = self.kernel.ops
        inputs = [(op.inputs[at], map) for op in parts for at, map in enumerate(op.input_maps) if op.reads(at)]
        with building.loop(self.builder, rows, 2 * rows) as row:
            below = corner.moved(self.m, row)
            for buffer, map in [*zip(self.main.outputs, self.main.output_maps), *inputs]:
                if self.m in map.dim_positions and unit_loop(buffer, map) == corner.loop:
                    for start in range(0, columns, 8 * LINE_BYTES // bit_width(buffer.type)):
                        self.fetch(buffer, below.moved(corner.loop, start).subscripts(map))

    def next_rows(self, here: Lanes, rows: int, steps: int) -> None:
        """Those of the tile below. A cache line lasts for many steps, so the rows take turns."""
        if self.plan.prefetches and not self.plan.packs_rows and not self.plan.streams:
            builder = self.builder
            trip = index_math.divide(builder, here.point[self.main.num_loops - 1], steps * self.plan.group)
            turn = builder(arith.AndIOp(*index_math.values(builder, [trip, (1 << (rows - 1).bit_length()) - 1])))
            place = here.moved(self.m, index_math.add(builder, rows, turn))
            self.fetch(self.main.inputs[0], place.subscripts(self.main.input_maps[0]))

    def next_columns(self, here: Lanes, panel: Mixed, steps: int) -> None:
        """The next block of constant panels lies right after this one. Each row of tiles fetches its share of that."""
        if not self.plan.streams or self.share == self.plan.columns:  # A single row of tiles has no time to hide it in.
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
        for start in range(0, steps * plan.group * share, 8 * LINE_BYTES // bit_width(columns.type)):
            subscripts = [*[0] * (columns.memref_type.rank - 1), index_math.add(builder, first, start)]
            self.fetch(columns, index_math.values(builder, subscripts))

    def product(self, factors: Iterable[Mixed]) -> Mixed:
        return reduce(partial(index_math.multiply, self.builder), factors)

    def position(self, counters: Sequence[Mixed], extents: Sequence[Mixed]) -> Mixed:
        """How many trips a nest of loops has made."""
        trips: Mixed = 0
        for counter, extent in zip(counters, extents):
            trips = index_math.add(self.builder, index_math.multiply(self.builder, trips, extent), counter)
        return trips
