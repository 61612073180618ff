"""Turns each block of a contraction into register tiles: accumulators that a loop of `vector.contract` updates."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack

from pyopt.dialects import arith, linalg, memref, vector
from pyopt.ir import AffineMap, Builder, Mixed, Operation, Value, VectorType
from pyopt.passes import Pass
from pyopt.schedule import building
from pyopt.schedule.kernels import Kernel, extents_of
from pyopt.schedule.lanes import Lanes
from pyopt.schedule.plan import Plan, planned_kernels

_OUTER_PRODUCT = [AffineMap.of_dims(3, loops) for loops in ((2, 0), (2, 1), (0, 1))]
_UNROLL = 4


class VectorizeContractions(Pass, name="schedule-vectorize-contractions"):
    """Compute each block of a contraction in register tiles, with its fill and epilogue applied in registers."""

    def run(self, op: Operation) -> None:
        for kernel, plan in planned_kernels(op):
            _Block(kernel, plan).emit()
            kernel.erase()


class _Block:
    def __init__(self, kernel: Kernel, plan: Plan) -> None:
        self.kernel, self.main, self.plan = kernel, kernel.main, plan
        self.builder = Builder(kernel.last)
        self.extents = extents_of(self.builder, self.main)
        self.n = len(self.main.parallel_loops) - 1
        self.m = self.n - 1
        self.element = self.main.outputs[0].memref_type.element

    def emit(self) -> None:
        builder, plan = self.builder, self.plan
        row_spans = building.spans(builder, self.extents[self.m], plan.rows, (2, 1))
        with ExitStack() as nest:
            outer = {loop: nest.enter_context(building.loop(builder, 0, self.extents[loop])) for loop in range(self.m)}
            for start, end, rows in row_spans:
                with (
                    building.loop(builder, start, end, rows) as i,
                    building.loop(builder, 0, self.extents[self.n], plan.columns) as j,
                ):
                    self.tile(Lanes(builder, {**outer, self.m: i, self.n: j}, self.n, plan.lanes), rows)

    def tile(self, corner: Lanes, rows: int) -> None:
        """Accumulators are listed column by column. A tile at the edge differs only in how it loads and stores."""
        builder, plan, width = self.builder, self.plan, self.extents[self.n]
        row_starts = [corner.moved(self.m, row).point[self.m] for row in range(rows)]
        columns = [corner.moved(self.n, at * plan.lanes) for at in range(plan.vectors)]

        def pieces(is_edge: bool) -> list[Lanes]:
            tops = [column.until(width) for column in columns] if is_edge else columns
            return [top.at({self.m: start}) for top in tops for start in row_starts]

        is_inside = None
        if not isinstance(width, int) or width % plan.columns:
            is_inside = building.compare(
                builder, "sle", building.add(builder, corner.point[self.n], plan.columns), width
            )

        def load() -> Sequence[Value]:
            return building.choose(
                builder, is_inside, lambda: self.load(pieces(False)), lambda: self.load(pieces(True))
            )

        def fill() -> Sequence[Value]:
            assert self.kernel.prologue is not None
            return corner.compute(self.kernel.prologue.op, {}) * (rows * plan.vectors)

        sums = building.choose(builder, self.kernel.prologue.condition, fill, load) if self.kernel.prologue else load()
        sums = self.accumulate(corner, row_starts, sums)
        building.choose(
            builder, is_inside, lambda: self.store(pieces(False), sums), lambda: self.store(pieces(True), sums)
        )

    def load(self, pieces: list[Lanes]) -> list[Value]:
        return [piece.read(self.main.outputs[0], self.main.output_maps[0]) for piece in pieces]

    def store(self, pieces: list[Lanes], sums: Sequence[Value]) -> Sequence[Value]:
        if epilogue := self.kernel.epilogue:
            at, partial = len(epilogue.op.inputs), sums

            def finish() -> list[Value]:
                return [piece.compute(epilogue.op, {at: sum})[0] for piece, sum in zip(pieces, partial)]

            sums = building.choose(self.builder, epilogue.condition, finish, lambda: partial)
        for piece, sum in zip(pieces, sums):
            piece.write(sum, self.main.outputs[0], self.main.output_maps[0])
        return ()

    def accumulate(self, corner: Lanes, row_starts: list[Mixed], sums: Sequence[Value]) -> list[Value]:
        builder, plan, rows = self.builder, self.plan, len(row_starts)
        *outer, inner = self.main.reduction_loops
        panel = building.divide(builder, corner.point[self.n], plan.columns)
        tiles = [self.stack(sums[at : at + rows]) for at in range(0, len(sums), rows)]

        def steps(positions: list[Mixed], tiles: Sequence[Value]) -> Sequence[Value]:
            here = corner.at(dict(zip(outer, positions)))
            for start, end, count in building.spans(builder, self.extents[inner], _UNROLL if rows > 2 else 1, (1,)):

                def unrolled(k: Mixed, tiles: Sequence[Value], count: int = count) -> Sequence[Value]:
                    for step in range(count):
                        tiles = self.step(here.at({inner: building.add(builder, k, step)}), panel, row_starts, tiles)
                    return tiles

                tiles = building.repeat(builder, start, end, count, tiles, unrolled)
            return tiles

        tiles = list(building.repeat_nest(builder, [self.extents[loop] for loop in outer], tiles, steps))
        return [builder(vector.ExtractOp.build(tile, [row])) for tile in tiles for row in range(rows)]

    def stack(self, rows: Sequence[Value]) -> Value:
        tile = arith.constant(self.builder, 0, VectorType((len(rows), self.plan.lanes), self.element))
        for at, row in enumerate(rows):
            tile = self.builder(vector.InsertOp.build(row, tile, [at]))
        return tile

    def step(self, here: Lanes, panel: Mixed, row_starts: list[Mixed], tiles: Sequence[Value]) -> list[Value]:
        """One step of the reduction: the outer product of an element from each row with a vector from each column."""
        builder, plan = self.builder, self.plan
        (left, right), (left_map, right_map) = self.main.inputs, self.main.input_maps
        elements = [builder(memref.LoadOp(left, here.at({self.m: start}).subscripts(left_map))) for start in row_starts]
        rows = self.as_row(builder(vector.FromElementsOp(elements, type=VectorType((len(elements),), self.element))))
        iterators = [linalg.PARALLEL, linalg.PARALLEL, linalg.REDUCTION]
        updated = []
        for at, tile in enumerate(tiles):
            if plan.packs_columns:
                subscripts = [panel, *(here.point[loop] for loop in self.main.reduction_loops), at * plan.lanes]
                column = builder(vector.LoadOp(right, building.values(builder, subscripts), type=here.of(self.element)))
            else:
                column = here.moved(self.n, at * plan.lanes).read(right, right_map)
            updated.append(
                builder(vector.ContractionOp.build(rows, self.as_row(column), tile, _OUTER_PRODUCT, iterators))
            )
        return updated

    def as_row(self, value: Value) -> Value:
        return self.builder(vector.BroadcastOp(value, type=VectorType((1, *value.vector_type.shape), self.element)))
