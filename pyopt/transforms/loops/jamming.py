"""Unroll-and-jam: unrolls a loop, and merges the copies of each loop inside it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from pyopt.analysis.alias import AliasAnalysis
from pyopt.analysis.polyhedral.dependences import dependences
from pyopt.analysis.polyhedral.scope import Scope
from pyopt.dialects import arith
from pyopt.ir import Operation, Value
from pyopt.rewrite import Rewriter
from pyopt.transforms.loops.base import Obstacle, broken
from pyopt.transforms.loops.nests import ForLoop, constant_trip_count, promote_single_trip
from pyopt.transforms.loops.reductions import Reduction, reductions_of
from pyopt.transforms.loops.unrolling import later_counter, lengthen_step


def _stretches(loop: ForLoop) -> Iterator[list[Operation]]:
    """The runs of ops between the loops that are merged, in the order of the text. Each run is repeated as a whole."""
    for is_loop, ops in groupby(loop.body.ops[:-1], lambda op: type(op) is type(loop)):
        if is_loop:
            yield from (each for op in ops if isinstance(op, ForLoop) for each in _stretches(op))
        else:
            yield list(ops)


def _merged_loops(loop: ForLoop) -> Iterator[ForLoop]:
    for op in loop.body:
        if isinstance(op, ForLoop) and type(op) is type(loop):
            yield op
            yield from _merged_loops(op)


def _require_legal(loop: ForLoop, factor: int, aliases: AliasAnalysis) -> None:
    """Among the trips of a group, the place inside now comes before the number of the trip."""
    scope, step = Scope(loop.block, aliases), loop.step if isinstance(loop.step, int) else loop.step.constant_int
    accesses = scope.accesses(loop)
    merged = set(_merged_loops(loop))
    for inner in merged:
        if any(map(loop.defines, inner.bound_operands)):
            raise Obstacle("the bounds of an inner loop differ from trip to trip", inner)
    places = {op: at for at, stretch in enumerate(_stretches(loop)) for each in stretch for op in each.walk()}
    in_group = ["d0 > 0", *([f"d0 < {factor * step}"] if step else [])]
    for each in dependences(scope, accesses):
        source, target = each.source.op, each.target.op
        shared = len(merged.intersection(source.ancestors(), target.ancestors()))
        level = [f"d{at} = 0" for at in range(1, shared + 1)]
        ways = [[*level[: at - 1], f"d{at} < 0"] for at in range(1, shared + 1)]
        for way in ways + [level] * (places[target] < places[source]):
            if reversed_part := each.where(*in_group, *way):
                raise broken(reversed_part, "which jamming would reverse")


def unroll_and_jam(
    loop: ForLoop, factor: int, rewriter: Rewriter, aliases: AliasAnalysis, exact_floats: bool = False
) -> None:
    """MLIR: loopUnrollJamByFactor."""
    if factor > 1 and loop.body.first is not loop.body.last:
        trips = constant_trip_count(loop)
        if trips is not None and trips < factor:
            raise Obstacle(f"it has fewer than {factor} trips")
        reductions = reductions_of(loop, exact_floats)
        _require_legal(loop, factor, aliases)
        step = loop.step
        if isinstance(step, Value):
            arith.constant(rewriter.move_to(loop), factor, step.type)  # MLIR leaves it behind, and tests look for it.
        lengthen_step(loop, factor, rewriter)
        _jam(loop, factor, step, reductions, rewriter)
    promote_single_trip(loop, rewriter)


def _jam(loop: ForLoop, factor: int, step: Value | int, reductions: list[Reduction], rewriter: Rewriter) -> None:
    stretches, counter = list(_stretches(loop)), loop.induction_variable
    carriers = [(each, list(each.inits), list(each.yielded)) for each in (loop, *_merged_loops(loop)) if each.results]
    for reduction in reductions:
        reduction.forget_overflow()
    copies: list[dict[Value, Value]] = [{} for _ in range(1, factor)]
    for mapping in copies:
        for carrier, inits, _ in carriers:
            for at, init in enumerate(inits):
                mapping[carrier.iter_args[at]] = carrier.carry(init)
                mapping[carrier.results[at]] = carrier.results[-1]
    is_counter_used = bool(counter.uses)
    for stretch in stretches:
        rewriter.move_after(stretch[-1])
        for copy, mapping in enumerate(copies, 1):
            if is_counter_used:
                mapping[counter] = _later(rewriter, counter, step, copy)
            for op in stretch:
                rewriter.clone(op, mapping)
    for carrier, inits, yielded in carriers:
        if carrier is loop:
            # MLIR starts every copy from the first value, and so counts that several times.
            rewriter.move_to(loop)
            firsts = [
                init if each.may_repeat(init) else each.identity(rewriter) for each, init in zip(reductions, inits)
            ]
            carrier.init_args = inits + firsts * len(copies)
        else:
            rewriter.move_to(carrier)
            carrier.init_args = inits + _copied(inits, copies, counter, step, rewriter)
        rewriter.move_to(carrier.body.terminator)
        carrier.body.terminator.set_operands(yielded + _copied(yielded, copies, counter, step, rewriter))
    rewriter.move_after(loop)
    for at, reduction in enumerate(reductions):
        first, *others = loop.results[at :: len(reductions)]
        users, total = set(first.uses), first
        for other in reversed(others):
            total = arith.combine(rewriter, reduction.kind, total, other)
        rewriter.replace_uses(first, total, users.__contains__)


def _later(rewriter: Rewriter, counter: Value, step: Value | int, copy: int) -> Value:
    if isinstance(step, Value) and (stride := step.constant_int) is not None:
        return rewriter(arith.AddIOp(counter, arith.constant(rewriter, stride * copy, step.type)))
    return later_counter(rewriter, counter, step, copy)


def _copied(
    values: list[Value], copies: list[dict[Value, Value]], counter: Value, step: Value | int, rewriter: Rewriter
) -> list[Value]:
    """What stands for some values in each further copy. Each stretch has counters of its own."""
    return [
        _later(rewriter, counter, step, copy) if value is counter else mapping.get(value, value)
        for copy, mapping in enumerate(copies, 1)
        for value in values
    ]
