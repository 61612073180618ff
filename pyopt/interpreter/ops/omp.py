"""The omp dialect. The members of a team run one after the other."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pyopt.dialects import omp
from pyopt.dialects.omp import teams
from pyopt.interpreter.data import require, scalar_type
from pyopt.interpreter.machine import Machine, interprets
from pyopt.interpreter.memory import MemRef
from pyopt.interpreter.ops.llvm import new_variable, variable
from pyopt.ir import FloatType, Value, bit_width, i64
from pyopt.ir.attributes import to_unsigned

_MEMBER = Value(i64)
"""The key, among a function's values, of the running member's number and the size of its team."""


@contextmanager
def _private_copies(op: omp.Construct, machine: Machine) -> Iterator[list[MemRef]]:
    """One member's accumulators, which are combined into the op's variables at the end."""
    if what := teams.refusal(op, machine.symbols):
        raise machine.cannot(f"has {what}")
    reductions = [
        (each, variable(machine, pointer, each.value_type), new_variable(machine, each.value_type))
        for each, pointer in zip(op.reductions(machine.symbols), op.reduction_vars)
    ]
    for declaration, shared, own in reductions:
        own.store((), machine.run(declaration.initializer, [shared.load(())])[0])
        machine.may_round_differently |= isinstance(scalar_type(declaration.value_type), FloatType)
    yield [own for _, _, own in reductions]
    for declaration, shared, own in reductions:
        shared.store((), machine.run(declaration.combiner, [shared.load(()), own.load(())])[0])


def _team_size(op: omp.ParallelOp, machine: Machine) -> int:
    if not op.num_threads or (op.if_expr and not machine.integer(op.if_expr, "the condition")):
        return 1
    size = min(max(machine.integer(op.num_threads, "the number of threads"), 1), teams.MOST_MEMBERS)
    calls_others = any(map(teams.is_call, teams.run_by_each_member(op)))
    if size > 1 and (reason := teams.why_alone(op, calls_others and teams.has_orphans([op, *op.ancestors()][-1]))):
        machine.console.warn(f"this region is interpreted as one thread, because {reason}", op)
        return 1
    return size


@interprets(omp.ParallelOp)
def parallel(op: omp.ParallelOp, machine: Machine) -> None:
    size, outer = _team_size(op, machine), machine.values.get(_MEMBER, (0, 1))
    for number in range(size if op.region.blocks else 0):
        machine.values[_MEMBER] = number, size
        with _private_copies(op, machine) as copies:
            machine.run_scope(op, op.region, copies)
    machine.values[_MEMBER] = outer


@interprets(omp.WsloopOp)
def shared_loop(op: omp.WsloopOp, machine: Machine) -> None:
    with _private_copies(op, machine) as copies:
        machine.run(op.body, copies)


def _counters(op: omp.LoopNestOp, machine: Machine) -> list[range]:
    ranges = []
    for bounds in zip(op.lower_bounds, op.upper_bounds, op.steps):
        lower, upper, step = machine.integers(bounds, "a loop bound")
        require(step != 0, "the step is 0")
        ranges.append(range(lower, upper + op.loop_inclusive * (1 if step > 0 else -1), step))
    return ranges


def _trips(ranges: Sequence[range]) -> int:
    """`len` fails on a range of more than 2 ** 63 numbers."""
    return math.prod(max(-((each.start - each.stop) // each.step), 0) for each in ranges)


@interprets(omp.LoopNestOp)
def loop_nest(op: omp.LoopNestOp, machine: Machine) -> None:
    ranges, (number, size) = _counters(op, machine), machine.values.get(_MEMBER, (0, 1))
    (even, longer), inner = divmod(_trips(ranges[: op.collapsed]), size), _trips(ranges[op.collapsed :])
    begin, end = (inner * (at * even + min(at, longer)) for at in (number, number + 1))
    for trip in range(begin, end):
        point: list[int] = []
        for each, step in zip(reversed(ranges), reversed(op.steps)):
            trip, at = divmod(trip, _trips([each]))
            point.insert(0, to_unsigned(each[at], bit_width(step.type)))
        machine.run(op.region, point)
