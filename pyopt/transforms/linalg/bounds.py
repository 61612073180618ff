"""What is known of an index before the program runs: its range, a divisor, and its distance from another."""

from __future__ import annotations

from collections.abc import Iterable
from math import gcd

from pyopt.define import DestinationStyle
from pyopt.dialects import affine, scf, tensor
from pyopt.dialects.affine import Applied
from pyopt.dialects.affine.compose import composed
from pyopt.dialects.affine.indexing import ExtremumOp
from pyopt.dialects.common.mixed import known
from pyopt.dialects.common.shaped.sizes import Dim as DimOp
from pyopt.dialects.common.shaped.slices import without
from pyopt.ir import DYNAMIC, Mixed, ShapedType, Value
from pyopt.ir.affine import Const, Dim, Symbol
from pyopt.ir.affine_simplify import Range, constant_bounds

_MAX_STEPS = 200
"""How many definitions one question may look at."""


def counter_bounds(value: Value) -> tuple[Mixed, Mixed, Mixed] | None:
    """The start, end and step, if the value counts the trips of a loop."""
    loop = value.block.parent_op if value.op is None and value.block else None
    if isinstance(loop, scf.ForOp) and value is loop.induction_variable and not loop.unsigned_cmp:
        return loop.lower_bound, loop.upper_bound, loop.step
    if isinstance(loop, scf.ForallOp) and (at := value.index) < loop.rank:
        return loop.mixed_lower_bound[at], loop.mixed_upper_bound[at], loop.mixed_step[at]
    return None


class Bounds:
    """Answers one question, with bounded effort. Ranges include both ends, and None is no limit."""

    def __init__(self) -> None:
        self.steps = 0

    def _gives_up(self) -> bool:
        self.steps += 1
        return self.steps > _MAX_STEPS

    def of(self, item: Mixed) -> Range:
        number = known(item)
        if isinstance(item, int) or number is not None or self._gives_up():
            return number, number
        op = item.op
        if isinstance(op, affine.AffineApplyOp):
            return self.of_results(op.applied)[0]
        if isinstance(op, ExtremumOp):
            return self.of_extremum(op.applied, op.is_min)
        if isinstance(op, DimOp) and op.known_dim is not None:
            return self.of_size(op.operands[0], op.known_dim)
        if loop := counter_bounds(item):
            end = self.of(loop[1])[1]
            return self.of(loop[0])[0], None if end is None else end - 1
        return None, None

    def of_results(self, applied: Applied) -> list[Range]:
        dims, symbols = list(map(self.of, applied.dims)), list(map(self.of, applied.symbols))
        return [constant_bounds(expr, dims, symbols) for expr in applied.map.results]

    def of_extremum(self, applied: Applied, is_min: bool) -> Range:
        choose = min if is_min else max

        def limit(limits: Iterable[int | None], needs_all: bool) -> int | None:
            limits = list(limits)
            numbers = [number for number in limits if number is not None]
            return None if needs_all and None in limits else choose(numbers, default=None)

        ranges = self.of_results(applied)
        return limit((low for low, _ in ranges), is_min), limit((high for _, high in ranges), not is_min)

    def of_size(self, value: Value, dim: int) -> Range:
        op = value.op
        if not isinstance(value.type, ShapedType) or self._gives_up():
            return 0, None
        if (size := value.type.shape[dim]) != DYNAMIC:
            return size, size
        if isinstance(op, tensor.EmptyOp):
            return self.of(op.mixed_sizes[dim])
        if isinstance(op, tensor.ExtractSliceOp):
            return self.of(without(op.mixed_sizes, op.dropped_dims)[dim])
        if isinstance(op, tensor.CastOp):
            return self.of_size(op.source, dim)
        if isinstance(op, tensor.PadOp):
            parts = [self.of(op.mixed_low[dim]), self.of_size(op.source, dim), self.of(op.mixed_high[dim])]
            return constant_bounds(Dim(0) + Dim(1) + Dim(2), parts, [])
        if isinstance(op, DestinationStyle):
            return self.of_size(op.tied_init(value), dim)
        return 0, None

    def divisor(self, item: Mixed) -> int:
        """A number that divides the index. It is 0 for an index that is 0."""
        number = known(item)
        if isinstance(item, int) or number is not None or self._gives_up():
            return 1 if number is None else abs(number)
        if loop := counter_bounds(item):
            return gcd(self.divisor(loop[0]), self.divisor(loop[2]))
        if (op := item.producer(affine.AffineApplyOp)) is None:
            return 1
        dims = [Dim(at) * self.divisor(value) for at, value in enumerate(op.applied.dims)]
        symbols = [Symbol(at) * self.divisor(value) for at, value in enumerate(op.applied.symbols)]
        return op.map.results[0].replace(dims, symbols).largest_known_divisor


def distance(first: Value, second: Value) -> int | None:
    """`second - first`, if that is a constant."""
    (expr,) = composed(Applied.of([Dim(1) - Dim(0)], [first, second])).map.results
    return expr.value if isinstance(expr, Const) else None
