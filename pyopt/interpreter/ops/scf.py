"""Structured control flow. Parallel loops run their trips in order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pyopt.dialects import scf, tensor
from pyopt.interpreter.data import Datum, defined, index_bits, require, scalar_type
from pyopt.interpreter.machine import Machine, interprets
from pyopt.interpreter.ops.tensor import with_slice
from pyopt.ir import FloatType, Mixed, bit_width
from pyopt.ir.attributes import to_unsigned


def counters(lower: int, upper: int, step: int) -> range:
    require(step > 0, f"the step is {step}, which is not positive")
    return range(lower, upper, step)


def points(ranges: Sequence[range]) -> Iterator[tuple[int, ...]]:
    """As `itertools.product`, which would first make a list of each range, however long."""
    if not ranges:
        yield ()
    elif all(ranges):
        for outer in points(ranges[:-1]):
            for number in ranges[-1]:
                yield (*outer, number)


def _trips(
    machine: Machine, lower: Sequence[Mixed], upper: Sequence[Mixed], steps: Sequence[Mixed]
) -> Iterator[list[int]]:
    ranges = [counters(*machine.integers(bounds, "a loop bound")) for bounds in zip(lower, upper, steps)]
    return (list(map(index_bits, point)) for point in points(ranges))


@interprets(scf.IfOp)
def conditional(op: scf.IfOp, machine: Machine) -> list[Datum]:
    block = op.then_block if machine.integer(op.condition, "the branch") else op.else_block
    return machine.run(block) if block is not None else []


@interprets(scf.IndexSwitchOp)
def index_switch(op: scf.IndexSwitchOp, machine: Machine) -> list[Datum]:
    return machine.run(op.block_for(machine.integer(op.arg, "the branch")))


@interprets(scf.ExecuteRegionOp)
def execute_region(op: scf.ExecuteRegionOp, machine: Machine) -> list[Datum]:
    return machine.run(op.region)


@interprets(scf.ForOp)
def counted_loop(op: scf.ForOp, machine: Machine) -> list[Datum]:
    width, body = bit_width(op.step.type), op.body
    bounds = machine.integers(op.operands[:3], "a loop bound")
    if op.unsigned_cmp:
        bounds = [to_unsigned(bound, width) for bound in bounds]
    lower, upper, step = bounds
    if step <= 0 and lower >= upper:
        machine.tolerate("a step that is not positive")
        step = 1
    trips, carried = counters(lower, upper, step), machine.all(op.init_args)
    if trips and (trips[-1] + trips.step) >> width - (not op.unsigned_cmp) > 0:
        machine.tolerate("a loop counter that overflows")
    for counter in trips:
        carried = machine.run_scope(op, body, [to_unsigned(counter, width), *carried])
    return carried


@interprets(scf.WhileOp)
def while_loop(op: scf.WhileOp, machine: Machine) -> list[Datum]:
    carried = machine.all(op.inits)
    while True:
        goes_on, *passed = machine.run(op.before, carried)
        if not defined(goes_on, "the loop's condition"):
            return passed
        carried = machine.run(op.after, passed)


@interprets(scf.ParallelOp)
def parallel_loop(op: scf.ParallelOp, machine: Machine) -> list[Datum]:
    totals, reductions = machine.all(op.init_vals), op.body.terminator.regions
    if any(isinstance(scalar_type(type), FloatType) for type in op.result_types):
        machine.may_round_differently = True
    for point in _trips(machine, op.lower_bound, op.upper_bound, op.step):
        parts = machine.run_scope(op, op.body, point)
        totals = [machine.run(region, pair)[0] for region, *pair in zip(reductions, totals, parts)]
    return totals


@interprets(scf.ForallOp)
def forall(op: scf.ForallOp, machine: Machine) -> list[Datum]:
    shared = dict(zip(op.iter_args, machine.all(op.outputs)))
    for point in _trips(machine, op.mixed_lower_bound, op.mixed_upper_bound, op.mixed_step):
        machine.run_scope(op, op.body, [*point, *shared.values()])
        for insertion in op.combining_ops:
            if not isinstance(insertion, tensor.ParallelInsertSliceOp) or insertion.dest not in shared:
                raise machine.cannot(f"combines its results with '{insertion.name}'")
            shared[insertion.dest] = with_slice(machine, insertion, shared[insertion.dest])
    return list(shared.values())
