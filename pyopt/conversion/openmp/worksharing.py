"""Runs one member's share of an `omp.loop_nest`: a contiguous range of trips, as in OpenMP's static schedule."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from pyopt.conversion.to_llvm.builder import LLVMBuilder
from pyopt.dialects import llvm, omp
from pyopt.ir import Value, i64


class Member(NamedTuple):
    """A thread's number, and the size of its team."""

    number: Value
    team_size: Value


class _Loop(NamedTuple):
    lower: Value
    step: Value
    trips: Value
    """An `i64`."""

    def counter(self, b: LLVMBuilder, trip: Value) -> Value:
        return b.binary(llvm.AddOp, self.lower, b.binary(llvm.MulOp, b.resize(trip, self.step.type, False), self.step))


def _count_trips(b: LLVMBuilder, lower: Value, upper: Value, step: Value, is_inclusive: bool) -> Value:
    """The bounds are signed, and their distance may need all the bits. A negative step counts down."""
    descends = b.compare("slt", step, 0)
    low, high = b.select(descends, upper, lower), b.select(descends, lower, upper)
    distance = b.binary(llvm.SubOp, b.binary(llvm.SubOp, high, low), int(not is_inclusive))
    stride = b.binary(llvm.UMaxOp, b(llvm.AbsOp(step, is_int_min_poison=False)), 1)
    trips = b.binary(llvm.AddOp, b.resize(b.binary(llvm.UDivOp, distance, stride), i64, signed=False), 1)
    return b.select(b.compare("sle" if is_inclusive else "slt", low, high), trips, b.constant(0))


def _share_start(b: LLVMBuilder, total: Value, number: Value, team_size: Value) -> Value:
    """The first `total % team_size` shares are one longer than the rest."""
    even = b.binary(llvm.MulOp, b.binary(llvm.UDivOp, total, team_size), number)
    return b.binary(llvm.AddOp, even, b.binary(llvm.UMinOp, b.binary(llvm.URemOp, total, team_size), number))


def run_share(b: LLVMBuilder, nest: omp.LoopNestOp, member: Member, trip: Callable[[Sequence[Value]], object]) -> None:
    """Inserts the loops around what `trip(counters)` inserts.

    The collapsed loops are walked a row at a time, so that the last of them is a plain loop, which LLVM can vectorize.
    """
    bounds = zip(nest.lower_bounds, nest.upper_bounds, nest.steps)
    loops = [_Loop(low, step, _count_trips(b, low, high, step, nest.loop_inclusive)) for low, high, step in bounds]
    *outer, last = loops[: nest.collapsed]
    total = b.index(b.product(loop.trips for loop in (*outer, last)))
    begin = _share_start(b, total, *member)
    end = _share_start(b, total, b.binary(llvm.AddOp, member.number, 1), member.team_size)
    with ExitStack() as stack:
        counters: list[Value] = []
        if outer:
            width = b.binary(llvm.UMaxOp, last.trips, 1)
            first = b.binary(llvm.UDivOp, begin, width)
            beyond = b.binary(llvm.UDivOp, b.binary(llvm.AddOp, end, b.binary(llvm.SubOp, width, 1)), width)
            row = b.index(b.add(first, stack.enter_context(b.loop(b.binary(llvm.SubOp, beyond, first)))))
            start = b.binary(llvm.MulOp, row, width)
            begin = b.binary(llvm.USubSatOp, begin, start)
            end = b.binary(llvm.UMinOp, b.binary(llvm.SubOp, end, start), width)
            for loop in reversed(outer):
                counters.insert(0, loop.counter(b, b.binary(llvm.URemOp, row, loop.trips)))
                row = b.binary(llvm.UDivOp, row, loop.trips)
        column = b.add(begin, stack.enter_context(b.loop(b.binary(llvm.SubOp, end, begin))))
        counters.append(last.counter(b, b.index(column)))
        counters += [
            loop.counter(b, b.index(stack.enter_context(b.loop(loop.trips)))) for loop in loops[nest.collapsed :]
        ]
        trip(counters)
