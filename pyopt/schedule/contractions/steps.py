"""One step of the reduction in a register tile: each of its rows times each of its vectors of columns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import TypeVar

from pyopt.dialects import arith, linalg, vector
from pyopt.dialects.arith import index_math
from pyopt.dialects.scf import building
from pyopt.ir import Builder, FloatType, Mixed, Value, VectorType, i32
from pyopt.schedule.contractions.dot_lowering import contract_groups, reshaped
from pyopt.schedule.contractions.dot_products import FLIPPED_ZERO, Factor
from pyopt.schedule.contractions.plan import PLAN, Plan
from pyopt.schedule.lanes import Lanes
from pyopt.schedule.spans import spans_of
from pyopt.transforms.vector.outerproduct import multiply_accumulate

T = TypeVar("T")


class Steps:
    """Outer products of one element from each row with a vector from each column. Sums are listed column by column."""

    def __init__(self, builder: Builder, main: linalg.GenericOp, plan: Plan) -> None:
        self.builder, self.main, self.plan = builder, main, plan
        self.m = len(main.parallel_loops) - 2

    def enter(self, sums: Sequence[Value], rows: int) -> Sequence[Value]:
        """From vectors along the rows of the tile to the sums that `step` takes."""
        return sums

    def leave(self, sums: Sequence[Value], rows: int) -> Sequence[Value]:
        return sums

    def step(self, here: Lanes, panel: Mixed, row_starts: Sequence[Mixed], sums: Sequence[Value]) -> list[Value]:
        """The shorter side of the tile stays in registers while the longer one passes through a single register."""
        rows, column = [cache(row) for row in self.rows(here, row_starts)], cache(partial(self.column, here, panel))
        places = [(row, at) for at in range(len(sums) // len(rows)) for row in range(len(rows))]
        updated = list(sums)
        for row, at in sorted(places) if len(rows) ** 2 > len(sums) else places:
            updated[at * len(rows) + row] = self.multiply_add(rows[row](), column(at), sums[at * len(rows) + row])
        return updated

    def excess(self, corner: Lanes, row_starts: Sequence[Mixed], extents: Sequence[Mixed]) -> Sequence[Value]:
        """For each row, how much too large its sums come out, if at all."""
        return ()

    def rows(self, here: Lanes, row_starts: Sequence[Mixed]) -> list[Callable[[], Value]]:
        return [partial(self.row, here.at({self.m: start})) for start in row_starts]

    def row(self, here: Lanes) -> Value:
        return self.factor(here, here.read(self.main.inputs[0], self.main.input_maps[0]))

    def column(self, here: Lanes, panel: Mixed, at: int) -> Value:
        columns, lanes = self.main.inputs[1], self.plan.lanes
        if not self.plan.packs_columns:
            return self.factor(here, here.moved(here.loop, at * lanes).read(columns, self.main.input_maps[1]))
        subscripts = index_math.values(self.builder, self.packed_subscripts(here, panel, at * lanes))
        return self.factor(
            here, self.builder(vector.LoadOp(columns, subscripts, type=here.of(columns.memref_type.element)))
        )

    def packed_subscripts(self, here: Lanes, panel: Mixed, lane: int) -> list[Mixed]:
        return [panel, *(here.point[loop] for loop in self.main.reduction_loops), lane]

    def factor(self, here: Lanes, value: Value) -> Value:
        """As `multiply_add` takes it."""
        return here.spread(value)

    def multiply_add(self, left: Value, right: Value, sum: Value) -> Value:
        return multiply_accumulate(self.builder, "add", left, right, sum, None)


class RoundedSteps(Steps):
    """For exact floats: each product is rounded before it is added."""

    def multiply_add(self, left: Value, right: Value, sum: Value) -> Value:
        return self.builder(arith.AddFOp(sum, self.builder(arith.MulFOp(left, right))))


class GroupSteps(Steps):
    """Dot products of a group from each row with a group for each lane."""

    def __init__(self, builder: Builder, main: linalg.GenericOp, plan: Plan) -> None:
        super().__init__(builder, main, plan)
        factors = [Factor.widened_by(next(iter(element.users), None)) for element in main.body.args[:2]]
        self.factors = [factor for factor in factors if factor]
        if len(self.factors) < 2 or main.inputs[1].memref_type.rank != len(main.reduction_loops) + 3:
            raise main.error(f"must be packed for the dot products of its '{PLAN}'")
        self.columns_at_once = plan.lanes

    def group_of(self, here: Lanes) -> Value:
        along = here._replace(loop=self.main.num_loops - 1, width=self.plan.group)
        return along.read(self.main.inputs[0], self.main.input_maps[0])

    def row(self, here: Lanes) -> Value:
        return self.factors[0].widen(self.builder, self.group_of(here))

    def column(self, here: Lanes, panel: Mixed, at: int) -> Value:
        builder, count = self.builder, self.columns_at_once
        subscripts = index_math.values(builder, self.packed_subscripts(here, panel, at * count))
        type = VectorType((count * self.plan.group,), self.factors[1].element)
        groups = builder(vector.LoadOp(self.main.inputs[1], subscripts, type=type))
        return self.factors[1].widen(builder, reshaped(builder, groups, count, self.plan.group))

    def packed_subscripts(self, here: Lanes, panel: Mixed, lane: int) -> list[Mixed]:
        *outer, k, _ = super().packed_subscripts(here, panel, lane)
        return [*outer, index_math.divide(self.builder, k, self.plan.group), lane, 0]

    def multiply_add(self, left: Value, right: Value, sum: Value) -> Value:
        return contract_groups(self.builder, left, right, sum)

    def excess(self, corner: Lanes, row_starts: Sequence[Mixed], extents: Sequence[Mixed]) -> Sequence[Value]:
        """Flipped columns are each 128 off, so a sum is off by that times the sum of its row."""
        if not self.plan.flips_columns:
            return ()
        builder, (*outer, k) = self.builder, self.main.reduction_loops

        def sweep(positions: list[Mixed], totals: Sequence[Value]) -> Sequence[Value]:
            for start, end, width in spans_of(
                builder, extents[k], max(self.plan.lanes, self.plan.group), (self.plan.group,)
            ):
                along = corner.at(dict(zip(outer, positions)))._replace(loop=k, width=width)
                zeros = [arith.constant(builder, 0, along.of(i32))] * len(totals)
                sums = building.repeat(builder, start, end, width, zeros, partial(self.add_rows, along, row_starts))
                totals = [builder(vector.ReductionOp(sum, total, kind="add")) for sum, total in zip(sums, totals)]
            return totals

        zeros = [arith.constant(builder, 0, i32)] * len(row_starts)
        totals = building.repeat_nest(builder, [extents[loop] for loop in outer], zeros, sweep)
        offset = arith.constant(builder, FLIPPED_ZERO[self.factors[1]], i32)
        return [corner.spread(builder(arith.MulIOp(total, offset))) for total in totals]

    def add_rows(self, along: Lanes, row_starts: Sequence[Mixed], k: Mixed, sums: Sequence[Value]) -> list[Value]:
        places = [along.at({self.m: start, along.loop: k}) for start in row_starts]
        parts = [place.read(self.main.inputs[0], self.main.input_maps[0]) for place in places]
        return [self.builder(arith.AddIOp(sum, self.factors[0].widen(self.builder, x))) for sum, x in zip(sums, parts)]


class PairSteps(GroupSteps):
    """Each vector of sums is a 2x2 matrix. An odd last row is paired with itself."""

    def __init__(self, builder: Builder, main: linalg.GenericOp, plan: Plan) -> None:
        super().__init__(builder, main, plan)
        self.columns_at_once = 2

    def enter(self, sums: Sequence[Value], rows: int) -> Sequence[Value]:
        columns = [sums[top : top + rows] for top in range(0, len(sums), rows)]
        return [self.halves(*pair, half) for column in columns for half in (0, 1) for pair in _pairs(column)]

    def leave(self, sums: Sequence[Value], rows: int) -> Sequence[Value]:
        pairs = -(-rows // 2)
        return [
            self.halves(sums[top + row // 2], sums[top + pairs + row // 2], row % 2)
            for top in range(0, len(sums), 2 * pairs)
            for row in range(rows)
        ]

    def halves(self, first: Value, second: Value, half: int) -> Value:
        return self.builder(vector.ShuffleOp(first, second, mask=[2 * half + lane for lane in (0, 1, 4, 5)]))

    def rows(self, here: Lanes, row_starts: Sequence[Mixed]) -> list[Callable[[], Value]]:
        return [partial(self.pair, here, starts) for starts in _pairs(row_starts)]

    def pair(self, here: Lanes, starts: Sequence[Mixed]) -> Value:
        builder, group = self.builder, self.plan.group
        first, second = (self.group_of(here.at({self.m: start})) for start in starts)
        both = builder(vector.ShuffleOp(first, second, mask=range(2 * group)))
        return self.factors[0].widen(builder, reshaped(builder, both, 2, group))

    def multiply_add(self, left: Value, right: Value, sum: Value) -> Value:
        return reshaped(self.builder, contract_groups(self.builder, left, right, reshaped(self.builder, sum, 2, 2)), 4)


def _pairs(items: Sequence[T]) -> list[tuple[T, T]]:
    return list(zip(items[::2], [*items[1::2], items[-1]]))


def steps_for(builder: Builder, main: linalg.GenericOp, plan: Plan, exact_floats: bool) -> Steps:
    if plan.group > 1:
        return (PairSteps if plan.pairs_rows else GroupSteps)(builder, main, plan)
    is_rounded = exact_floats and isinstance(main.yielded[0].type, FloatType)
    return (RoundedSteps if is_rounded else Steps)(builder, main, plan)
