"""Turns each block of a contraction into register tiles: accumulators that a loop of `vector.contract` updates."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache

from pyopt.dialects import arith, linalg, memref, vector
from pyopt.dialects.arith import index_math
from pyopt.dialects.scf import building
from pyopt.ir import AffineMap, Builder, FloatType, Mixed, Operation, Value, VectorType, bit_width
from pyopt.passes.base import TuningPass
from pyopt.schedule.kernels import Kernel, extents_of
from pyopt.schedule.lanes import Lanes
from pyopt.schedule.plan import Plan, planned_kernels
from pyopt.schedule.spans import spans_of

_MAPS = [AffineMap.of_dims(2, loops) for loops in ((1,), (1, 0), (0,))]
_ITERATORS = (linalg.PARALLEL, linalg.REDUCTION)
_UNROLL = 4
_LINE_BITS = 512


class VectorizeContractions(TuningPass, name="schedule-vectorize-contractions"):
    """Compute each block of a contraction in register tiles, with its fill and epilogue applied in registers."""

    def run(self, op: Operation) -> None:
        for kernel, plan in planned_kernels(op):
            _Block(kernel, plan, self.settings.exact_floats).emit()
            kernel.erase()


class _Block:
    def __init__(self, kernel: Kernel, plan: Plan, exact_floats: bool) -> None:
        self.kernel, self.main, self.plan = kernel, kernel.main, plan
        self.builder = Builder(kernel.last)
        self.extents = extents_of(self.builder, self.main)
        self.n = len(self.main.parallel_loops) - 1
        self.m = self.n - 1
        self.element = self.main.outputs[0].memref_type.element
        self.rounds_products = exact_floats and isinstance(self.element, FloatType)

    def emit(self) -> None:
        builder, plan, width = self.builder, self.plan, self.extents[self.n]
        row_spans = spans_of(builder, self.extents[self.m], plan.rows, (2, 1))
        column_spans = (
            spans_of(builder, width, plan.columns, ()) if isinstance(width, int) else [(0, width, plan.columns)]
        )
        with ExitStack() as nest:
            outer = {loop: nest.enter_context(building.loop(builder, 0, self.extents[loop])) for loop in range(self.m)}
            for top, bottom, rows in row_spans:
                with building.loop(builder, top, bottom, rows) as i:
                    for left, right, columns in column_spans:
                        with building.loop(builder, left, right, columns) as j:
                            self.tile(
                                Lanes(builder, {**outer, self.m: i, self.n: j}, self.n, plan.lanes), rows, columns
                            )

    def tile(self, corner: Lanes, rows: int, columns: int) -> None:
        """Accumulators are listed column by column. A tile at the edge differs only in how it loads and stores."""
        builder, plan, width = self.builder, self.plan, self.extents[self.n]
        row_starts = [corner.moved(self.m, row).point[self.m] for row in range(rows)]
        starts = {start: corner.moved(self.n, start) for start in range(0, columns, plan.lanes)}

        def pieces(is_edge: bool) -> list[Lanes]:
            tops = [
                top.until(width) if is_edge or start + plan.lanes > columns else top for start, top in starts.items()
            ]
            return [top.at({self.m: start}) for top in tops for start in row_starts]

        is_inside = None
        if not isinstance(width, int):
            is_inside = index_math.compare(
                builder, "sle", index_math.add(builder, corner.point[self.n], columns), width
            )

        def load() -> Sequence[Value]:
            return building.choose(
                builder, is_inside, lambda: self.load(pieces(False)), lambda: self.load(pieces(True))
            )

        def fill() -> Sequence[Value]:
            assert self.kernel.prologue is not None
            return corner.compute(self.kernel.prologue.op, {}) * (rows * len(starts))

        sums = building.choose(builder, self.kernel.prologue.condition, fill, load) if self.kernel.prologue else load()
        if plan.prefetches:
            for top in list(starts.values())[:: max(1, _LINE_BITS // (plan.lanes * bit_width(self.element)))]:
                for start in row_starts:
                    self.prefetch(2, top.moved(self.n, columns).at({self.m: start}))
        sums = self.accumulate(corner, row_starts, sums)
        building.choose(
            builder, is_inside, lambda: self.store(pieces(False), sums), lambda: self.store(pieces(True), sums)
        )

    def prefetch(self, operand: int, place: Lanes) -> None:
        """The output is wanted in L1 for the next tile, and the rows in L2 for the next row of tiles."""
        subscripts = place.subscripts(self.main.indexing_maps[operand])
        buffer, hint = self.main.operands[operand], 3 if operand else 2
        self.builder.insert(
            memref.PrefetchOp(buffer, subscripts, is_write=False, locality_hint=hint, is_data_cache=True)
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

    def accumulate(self, corner: Lanes, row_starts: list[Mixed], sums: Sequence[Value]) -> Sequence[Value]:
        builder = self.builder
        *outer, inner = self.main.reduction_loops
        panel = index_math.divide(builder, corner.point[self.n], self.plan.columns)

        # Each tile of a row of tiles fetches one of the rows that the next will need.
        ahead = index_math.add(builder, len(row_starts), index_math.minimum(builder, panel, len(row_starts) - 1))

        def steps(positions: list[Mixed], sums: Sequence[Value]) -> Sequence[Value]:
            here = corner.at(dict(zip(outer, positions)))
            for start, end, count in spans_of(builder, self.extents[inner], _UNROLL, (1,)):

                def unrolled(k: Mixed, sums: Sequence[Value], count: int = count) -> Sequence[Value]:
                    if self.plan.prefetches and not self.plan.packs_rows:
                        self.prefetch(0, here.at({inner: k}).moved(self.m, ahead))
                    for step in range(count):
                        sums = self.step(here.at({inner: index_math.add(builder, k, step)}), panel, row_starts, sums)
                    return sums

                sums = building.repeat(builder, start, end, count, sums, unrolled)
            return sums

        return building.repeat_nest(builder, [self.extents[loop] for loop in outer], sums, steps)

    def step(self, here: Lanes, panel: Mixed, row_starts: list[Mixed], sums: Sequence[Value]) -> list[Value]:
        """One step of the reduction: the outer product of an element from each row with a vector from each column."""
        builder, plan, rows = self.builder, self.plan, len(row_starts)
        (left, right), (left_map, right_map) = self.main.inputs, self.main.input_maps

        @cache
        def element(row: int) -> Value:
            return self.factor(here, here.at({self.m: row_starts[row]}).read(left, left_map))

        @cache
        def column(at: int) -> Value:
            if not plan.packs_columns:
                return self.factor(here, here.moved(self.n, at * plan.lanes).read(right, right_map))
            subscripts = [panel, *(here.point[loop] for loop in self.main.reduction_loops), at * plan.lanes]
            loaded = builder(vector.LoadOp(right, index_math.values(builder, subscripts), type=sums[0].type))
            return self.factor(here, loaded)

        # The shorter side of the tile stays in registers while the longer one passes through a single register.
        places = [(row, at) for at in range(len(sums) // rows) for row in range(rows)]
        updated = list(sums)
        for row, at in sorted(places) if rows * rows > len(sums) else places:
            updated[at * rows + row] = self.multiply_add(element(row), column(at), sums[at * rows + row])
        return updated

    def multiply_add(self, left: Value, right: Value, sum: Value) -> Value:
        if self.rounds_products:
            return self.builder(arith.AddFOp(sum, self.builder(arith.MulFOp(left, right))))
        return self.builder(vector.ContractionOp.build(left, right, sum, _MAPS, _ITERATORS))

    def factor(self, here: Lanes, value: Value) -> Value:
        """As `multiply_add` takes it. For a contraction, with a dimension of size 1 for the step of the reduction."""
        if self.rounds_products:
            return here.spread(value)
        shape = value.type.shape if isinstance(value.type, VectorType) else ()
        return self.builder(vector.BroadcastOp(value, type=VectorType((1, *shape), self.element)))
