"""Makes one loop of a nest whose bounds are known before it starts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from pyopt.analysis.polyhedral.comparisons import Comparisons
from pyopt.dialects import affine, arith, scf
from pyopt.dialects.affine import AffineForOp, Applied, composed_apply
from pyopt.dialects.affine.index_math import IndexMath
from pyopt.dialects.affine.roles import DIMENSION, SYMBOL, Roles
from pyopt.dialects.common.mixed import simplified
from pyopt.ir import AffineExpr, AffineMap, Builder, Operation, Value, bit_width, index
from pyopt.ir.affine import Dim, Symbol
from pyopt.rewrite import Rewriter
from pyopt.transforms.loops.base import LoopPass, Obstacle, own_ops
from pyopt.transforms.loops.nests import ForLoop, LoopT, guard_loop, perfect_nest


class LoopCoalescing(LoopPass, name="affine-loop-coalescing"):
    """Make one loop of each perfect nest of affine.for or scf.for whose bounds are independent."""

    def run_on(self, function: Operation) -> None:
        done: set[Operation] = set()
        for op in own_ops(function):
            if isinstance(op, ForLoop) and op.parent is not None and op not in done:
                done.update(perfect_nest(op))  # type: ignore[type-var]
                with self.attempt(op):
                    coalesce(op, Rewriter())


def coalesce(root: ForLoop, rewriter: Rewriter) -> None:
    """Each longest band of the perfect nest becomes its outermost loop. MLIR: coalescePerfectlyNestedLoops."""
    bands = _bands(perfect_nest(root))  # type: ignore[type-var]
    if not bands:
        raise Obstacle("no loop is all its body, with bounds that it does not change and a start and step that suit")
    for band in bands:
        rewriter.move_to(band[0])
        (coalesce_scf if isinstance(root, scf.ForOp) else _coalesce_affine)(band, rewriter)  # type: ignore[arg-type]


def _fits(loop: ForLoop) -> bool:
    if isinstance(loop, AffineForOp):
        roles = Roles()  # The trip counts become divisors, which must be symbols.
        is_normal = loop.constant_bounds[0] == 0 and loop.step == 1
        return is_normal and all(roles(value) == SYMBOL for value in loop.upper_bound_operands)
    return not loop.unsigned_cmp


def _joins(outer: ForLoop, band: Sequence[ForLoop]) -> bool:
    """Whether a loop can be the new head of the band inside it."""
    inner = band[0]
    if not _fits(outer) or outer.body.arg_types[0] is not inner.body.arg_types[0]:
        return False
    if any(outer.defines(value) for loop in band for value in loop.bound_operands):
        return False
    is_handed_on = list(inner.inits) == outer.iter_args and list(inner.results) == outer.yielded
    is_unchanged = not outer.results and len(band) == 1 and inner.yielded == inner.iter_args
    is_used_inside = isinstance(outer, AffineForOp) and not all(arg.has_one_use for arg in outer.iter_args)
    return (is_unchanged or (is_handed_on and not is_used_inside)) and _count_fits([outer, *band])


def _count_fits(band: Sequence[ForLoop]) -> bool:
    """Narrow counters must be known to have room for the trips of the whole band. An index is taken to."""
    type, total = band[0].induction_variable.type, 1
    for loop in band:
        total *= loop.static_trip_count if loop.static_trip_count is not None else 1 << 31
    return bit_width(type) >= 64 or total < 1 << (bit_width(type) - 1)


def _bands(nest: list[LoopT]) -> list[list[LoopT]]:
    """The innermost first."""
    bands = []
    while nest:
        band = [nest.pop()]
        while nest and _fits(band[0]) and _joins(nest[-1], band):
            band.insert(0, nest.pop())
        if len(band) > 1:
            bands.append(band)
    return bands


def _absorb(band: Sequence[ForLoop], counters: Sequence[Value], made: Sequence[Operation], rewriter: Rewriter) -> None:
    """Puts the innermost body in the outermost loop, after the ops that were `made` to compute the counters."""
    outer, inner = band[0], band[-1]
    rewriter.replace_uses(outer.induction_variable, counters[0], lambda user: user not in made)
    for loop, counter in zip(band[1:], counters[1:]):
        rewriter.replace_uses(loop.induction_variable, counter)
    carried = outer.iter_args[: len(inner.results)] or inner.inits
    yielded = rewriter.move_to(band[1]).move_body(inner.body, [counters[-1], *carried])
    outer.body.terminator.set_operands(yielded[: len(outer.results)])
    rewriter.erase(band[1])


def _made_before(op: Operation) -> list[Operation]:
    return op.block.ops[: op.block.ops.index(op)]


def _doubtful(loop: ForLoop, counts: Sequence[Value]) -> list[Value]:
    """The trip counts that must be checked: two below zero would multiply to some trips, which MLIR runs."""
    compare = Comparisons(loop.block)
    unknown = [count for count in counts if count.constant_int is None or count.constant_int < 0]
    found = [count for count in unknown if not compare.is_at_most(0, compare.of(count))]
    return list(dict.fromkeys(found)) if len(found) > 1 else []


def _coalesce_affine(band: Sequence[AffineForOp], rewriter: Rewriter) -> None:
    def apply(expr: AffineExpr, dim: Value, symbol: Value) -> Value:
        return rewriter(affine.AffineApplyOp.build(Applied.of([expr], [dim], [symbol])))

    outer, counts, total = band[0], list[Value](), None
    for loop in band:
        kind = affine.AffineApplyOp if len(loop.upper_bound_map.results) == 1 else affine.AffineMinOp
        counts.append(rewriter(kind.build(loop.upper_bound)))
        total = counts[0] if total is None else apply(Dim(0) * Symbol(0), total, counts[-1])
    assert total is not None
    outer.set_bounds(outer.lower_bound, Applied.of([Symbol(0)], [], [total]))
    rewriter.move_to(band[1])
    rest, counters = outer.induction_variable, list[Value]()
    for count in reversed(counts[1:]):
        counters.insert(0, apply(Dim(0) % Symbol(0), rest, count))
        rest = apply(Dim(0) // Symbol(0), rest, count)
    _absorb(band, [rest, *counters], _made_before(band[1]), rewriter)
    if doubtful := _doubtful(outer, counts):
        constraints = Applied.of(map(Symbol, range(len(doubtful))), [], doubtful)
        guard_loop(outer, affine.AffineIfOp.build(constraints, outer.result_types), rewriter)


def _suits_maps(values: Sequence[Value]) -> bool:
    """A map may multiply and divide by anything but a dimension."""
    return values[0].type is index and DIMENSION not in map(Roles(), values)


def _normal_bounds(loop: scf.ForOp, rewriter: Rewriter) -> Sequence[Value]:
    """Zero, the trip count and one."""
    lower, upper, step = bounds = loop.operands[:3]
    if _suits_maps(bounds):
        count = composed_apply(rewriter, (Symbol(1) - Symbol(0)).ceildiv(Symbol(2)), bounds)
        return [arith.as_value(rewriter, each) for each in (0, count, 1)]
    if (lower.constant_int, step.constant_int) == (0, 1):
        return bounds
    if loop.static_trip_count is not None:
        trips = arith.constant(rewriter, loop.static_trip_count, step.type)
    else:
        trips = rewriter.folded(arith.CeilDivSIOp(rewriter.folded(arith.SubIOp(upper, lower)), step))
    return arith.constant(rewriter, 0, step.type), trips, arith.constant(rewriter, 1, step.type)


def _digits(whole: Value, counts: Sequence[Value], rewriter: Rewriter) -> list[Value]:
    if whole.type is index:
        basis = [count if isinstance(size := simplified(count), int) and size <= 0 else size for count in counts]
        return list(rewriter.insert(affine.AffineDelinearizeIndexOp.build(whole, basis)).results)
    digits: dict[int, Value] = {}
    repeating = [at for at, count in enumerate(counts) if count.constant_int != 1]
    for at in reversed(repeating[1:]):
        digits[at] = rewriter(arith.RemSIOp(whole, counts[at]))
        whole = rewriter(arith.DivSIOp(whole, counts[at]))
    digits.update(dict.fromkeys(repeating[:1], whole))
    return [digits.get(at) or arith.constant(rewriter, 0, whole.type) for at in range(len(counts))]


def _counter_at(trip: Value, lower: Value, step: Value, builder: Builder) -> Value:
    if _suits_maps([lower, step]):
        return arith.as_value(builder, composed_apply(builder, _COUNTER, [trip, lower, step]))
    scaled = trip if step.constant_int == 1 else builder(arith.MulIOp(trip, step))
    return scaled if lower.constant_int == 0 else builder(arith.AddIOp(scaled, lower))


_COUNTER = AffineMap(1, 2, (Dim(0) * Symbol(1) + Symbol(0),))


def _remember_carried(
    band: Sequence[scf.ForOp], trips: Sequence[Value], zero: Value, rewriter: Rewriter
) -> list[Value]:
    """For each value that an outer loop carries and the body also uses: what it was when the inner loops started.

    MLIR uses what the last inner trip has made of it. The outermost loop gets these to carry, but not yet to yield.
    """
    outer, remembered = band[0], []
    for depth, loop in enumerate(band[:-1], 1):
        used = [(at, arg) for at, arg in enumerate(loop.iter_args[: len(band[-1].results)]) if not arg.has_one_use]
        if not used:
            continue
        checks = [rewriter(arith.CmpIOp(trip, zero, predicate="eq")) for trip in trips[depth:]]
        is_start = reduce(lambda a, b: rewriter(arith.AndIOp(a, b)), checks)
        for at, arg in used:
            users = {user for user in arg.uses if band[-1].contains(user) and user is not band[-1]}
            remembered.append(rewriter(arith.SelectOp(is_start, outer.iter_args[at], outer.carry(outer.inits[at]))))
            rewriter.replace_uses(arg, remembered[-1], users.__contains__)
    return remembered


def coalesce_scf(band: Sequence[scf.ForOp], rewriter: Rewriter) -> None:
    """For a perfect nest whose bounds are known before it. The rewriter stands before the first loop, which is kept."""
    outer, previous = band[0], band[0].prev
    starts = [(loop.lower_bound, loop.step) for loop in band]
    ranges = [(loop.lower_bound, loop.upper_bound) for loop in band]
    (zero, *_), counts, (one, *_) = zip(*[_normal_bounds(loop, rewriter) for loop in band])
    if _suits_maps(counts):
        total = arith.as_value(rewriter, IndexMath(rewriter).product(counts))
    else:
        factors = [count for count in counts if count.constant_int != 1] or [one]
        total = reduce(lambda a, b: rewriter(arith.MulIOp(a, b)), factors)
    outer.lower_bound, outer.upper_bound, outer.step = zero, total, one
    trips = _digits(outer.induction_variable, counts, rewriter.move_to(band[1]))
    counters = [_counter_at(trip, *start, rewriter) for trip, start in reversed(list(zip(trips, starts)))]
    remembered = _remember_carried(band, trips, zero, rewriter)
    _absorb(band, counters[::-1], _made_before(band[1]), rewriter)
    if remembered:
        outer.body.terminator.set_operands([*outer.yielded, *remembered])
    if doubtful := _doubtful(outer, counts):
        _guard_ranges(outer, [bounds for bounds, count in zip(ranges, counts) if count in doubtful], previous, rewriter)


def _guard_ranges(
    loop: scf.ForOp, ranges: Sequence[tuple[Value, Value]], previous: Operation | None, rewriter: Rewriter
) -> None:
    """Runs the loop only if no range is empty. So too the ops since `previous`, which divide by the steps."""
    counting: list[Operation] = []
    while (op := counting[-1].prev if counting else loop.prev) and op is not previous:
        counting.append(op)
    rewriter.move_to(loop)
    checks = [rewriter(arith.CmpIOp(lower, upper, predicate="slt")) for lower, upper in ranges]
    condition = reduce(lambda a, b: rewriter(arith.AndIOp(a, b)), checks)
    guard_loop(loop, scf.IfOp.build(condition, loop.result_types), rewriter)
    for op in reversed(counting):
        op.move_before(loop)
