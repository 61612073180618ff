"""Turns each block of a contraction into register tiles: accumulators that a loop of multiply-adds updates."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial

from pyopt.dialects import arith, cf, linalg, scf
from pyopt.dialects.arith import index_math
from pyopt.dialects.scf import building
from pyopt.ir import UNIT, Builder, Mixed, Operation, Value
from pyopt.passes.base import TuningPass
from pyopt.schedule.contractions.plan import Plan, planned_kernels
from pyopt.schedule.contractions.prefetching import Prefetcher
from pyopt.schedule.contractions.steps import steps_for
from pyopt.schedule.costs import is_function
from pyopt.schedule.kernels import EPILOGUE, MAIN, Kernel, extents_of
from pyopt.schedule.lanes import Lanes
from pyopt.schedule.spans import spans_of

_LEAST_TRIP = 16
"""A rule of thumb: a loop with fewer multiply-adds than this in a trip is unrolled, to hide its counting."""
_SHORT_EPILOGUE = 16


class VectorizeContractions(TuningPass, name="schedule-vectorize-contractions"):
    """Compute each block of a contraction in register tiles, with its fill and epilogue applied in registers."""

    def run(self, op: Operation) -> None:
        for kernel, plan in planned_kernels(op):
            _Block(_without_long_epilogue(kernel), plan, self.settings.exact_floats).emit()


def _without_long_epilogue(kernel: Kernel) -> Kernel:
    """A copy for each accumulator would spill them all. As a kernel of its own, it finds the block in cache."""
    if kernel.epilogue is None:
        return kernel
    update = kernel.epilogue.op
    if len(update.body.ops) <= _SHORT_EPILOGUE and not any(map(is_function, update.body)):
        return kernel
    kernel.epilogue.outermost.attrs.pop(EPILOGUE)
    update.attrs.pop(EPILOGUE, None)
    update.attrs[MAIN] = UNIT
    return kernel._replace(epilogue=None)


def _rolled(sums: Sequence[Value]) -> Sequence[Value]:
    """If LLVM unrolls the loop that gives them, it mixes the steps until they no longer fit the registers."""
    if loop := sums[0].producer(scf.ForOp):
        loop.attrs[cf.ROLLED] = UNIT
    return sums


class _Block:
    def __init__(self, kernel: Kernel, plan: Plan, exact_floats: bool) -> None:
        self.kernel, self.main, self.plan = kernel, kernel.main, plan
        self.builder = Builder(kernel.last)
        self.extents = extents_of(self.builder, self.main)
        self.n = len(self.main.parallel_loops) - 1
        self.m = self.n - 1
        self.element = self.main.outputs[0].memref_type.element
        self.prefetcher = Prefetcher(self.builder, kernel, plan, self.extents)
        self.steps = steps_for(self.builder, self.main, plan, exact_floats)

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
                    first = Lanes(builder, {**outer, self.m: i, self.n: 0}, self.n, plan.lanes)
                    excess = self.steps.excess(first, self.row_starts(first, rows), self.extents)
                    for left, right, columns in column_spans:
                        with building.loop(builder, left, right, columns) as j:
                            self.tile(first.at({self.n: j}), rows, columns, excess)
        self.kernel.erase()

    def tile(self, corner: Lanes, rows: int, columns: int, excess: Sequence[Value]) -> None:
        """Accumulators are listed column by column. A tile at the edge differs only in how it loads and stores."""
        builder, plan, width, prologue = self.builder, self.plan, self.extents[self.n], self.kernel.prologue
        row_starts = self.row_starts(corner, rows)
        starts = {start: corner.moved(self.n, start) for start in range(0, columns, plan.lanes)}

        def pieces(is_edge: bool) -> list[Lanes]:
            tops = [
                top.until(width) if is_edge or start + plan.lanes > columns else top for start, top in starts.items()
            ]
            return [top.at({self.m: start}) for top in tops for start in row_starts]

        is_inside = None
        if not isinstance(width, int):
            end = index_math.add(builder, corner.point[self.n], columns)
            is_inside = index_math.compare(builder, "sle", end, width)

        def on_pieces(action: Callable[[list[Lanes]], Sequence[Value]]) -> Sequence[Value]:
            return building.choose(builder, is_inside, lambda: action(pieces(False)), lambda: action(pieces(True)))

        def fill(op: linalg.GenericOp) -> Sequence[Value]:
            loops = {loop for map in op.input_maps for loop in map.dim_positions}
            if loops.isdisjoint((self.m, self.n)):
                return corner.compute(op, {}) * (rows * len(starts))
            alike = 1 if self.m in loops else rows
            return [sum for sum in on_pieces(lambda all: self.fill(op, all[::alike])) for _ in range(alike)]

        if prologue:
            sums = building.choose(builder, prologue.condition, lambda: fill(prologue.op), lambda: on_pieces(self.load))
        else:
            sums = on_pieces(self.load)
        self.prefetcher.next_tile(corner, rows, columns)
        if excess:
            sums = [builder(arith.SubIOp(sum, excess[at % rows])) for at, sum in enumerate(sums)]
        sums = self.accumulate(corner, row_starts, sums)
        on_pieces(
            lambda all: self.finish([pair for row in range(rows) for pair in zip(all[row::rows], sums[row::rows])])
        )

    def fill(self, prologue: linalg.GenericOp, pieces: list[Lanes]) -> list[Value]:
        return [piece.compute(prologue, {})[0] for piece in pieces]

    def load(self, pieces: list[Lanes]) -> list[Value]:
        return [piece.read(self.main.outputs[0], self.main.output_maps[0]) for piece in pieces]

    def finish(self, sums: list[tuple[Lanes, Value]]) -> Sequence[Value]:
        """Each sum is stored before the next is touched, since there are no registers to spare."""

        def store(update: linalg.GenericOp | None) -> Sequence[Value]:
            for piece, sum in sums:
                value = piece.compute(update, {len(update.inputs): sum})[0] if update else sum
                piece.write(value, self.main.outputs[0], self.main.output_maps[0])
            return ()

        if epilogue := self.kernel.epilogue:
            return building.choose(self.builder, epilogue.condition, lambda: store(epilogue.op), lambda: store(None))
        return store(None)

    def accumulate(self, corner: Lanes, row_starts: list[Mixed], sums: Sequence[Value]) -> Sequence[Value]:
        builder, group, rows = self.builder, self.plan.group, len(row_starts)
        *outer, inner = self.main.reduction_loops
        panel = index_math.divide(builder, corner.point[self.n], self.plan.columns)
        step, smaller = (group, ()) if len(sums) >= _LEAST_TRIP else (2 * group, (group,))

        def trip(here: Lanes, count: int, k: Mixed, sums: Sequence[Value]) -> Sequence[Value]:
            places = [here.at({inner: index_math.add(builder, k, at)}) for at in range(0, count, group)]
            self.prefetcher.next_rows(places[0], rows, len(places))
            self.prefetcher.next_columns(places[0], panel, len(places))
            for place in places:
                sums = self.steps.step(place, panel, row_starts, sums)
            return sums

        def sweep(positions: list[Mixed], sums: Sequence[Value]) -> Sequence[Value]:
            here = corner.at(dict(zip(outer, positions)))
            for start, end, count in spans_of(builder, self.extents[inner], step, smaller):
                sums = _rolled(building.repeat(builder, start, end, count, sums, partial(trip, here, count)))
            return sums

        extents = [self.extents[loop] for loop in outer]
        return self.steps.leave(
            _rolled(building.repeat_nest(builder, extents, self.steps.enter(sums, rows), sweep)), rows
        )

    def row_starts(self, corner: Lanes, rows: int) -> list[Mixed]:
        return [corner.moved(self.m, row).point[self.m] for row in range(rows)]
