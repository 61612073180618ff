"""The affine dialect."""

from __future__ import annotations

import math

from pyopt.dialects import affine, arith
from pyopt.dialects.affine.indexing import ExtremumOp, MapOp
from pyopt.dialects.affine.memory import Access, ReadOp, WriteOp
from pyopt.dialects.arith.scalar import UndefinedBehaviorError
from pyopt.interpreter.affine_values import evaluate_map
from pyopt.interpreter.data import Datum, Undefined, UndefinedUseError, index_bits, require, scalar_type
from pyopt.interpreter.elementwise import combine
from pyopt.interpreter.machine import Machine, interprets
from pyopt.interpreter.ops.memref.access import transfer_directly
from pyopt.interpreter.ops.scalars import datum_of
from pyopt.interpreter.ops.scf import counters, points
from pyopt.interpreter.ops.vector.memory import load_vector, store_vector
from pyopt.ir import AffineMap, FloatType, Operation
from pyopt.ir.affine import fits_index
from pyopt.support.caching import remembered


@remembered
def _unused_inputs(map: AffineMap) -> frozenset[int]:
    return map.unused_dims | {map.num_dims + at for at in map.unused_symbols}


def _results(machine: Machine, applied: affine.Applied, use: str = "an index or size") -> list[int]:
    unused = _unused_inputs(applied.map)  # Those may be poison.
    inputs = [0 if at in unused else machine.integer(value, use) for at, value in enumerate(applied.operands)]
    return evaluate_map(applied.map, inputs)


def _poison_for(op: Operation, fault: UndefinedBehaviorError) -> list[Datum]:
    """Index arithmetic may be speculated, so it has no undefined behaviour of its own."""
    return [fault.value if isinstance(fault, UndefinedUseError) else Undefined(op)] * len(op.results)


@interprets(MapOp)
def apply_map(op: MapOp, machine: Machine) -> Datum:
    try:
        numbers = _results(machine, op.applied)
    except UndefinedBehaviorError as fault:
        return _poison_for(op, fault)
    return index_bits(op.choose(numbers) if isinstance(op, ExtremumOp) else numbers[0])


@interprets(affine.AffineDelinearizeIndexOp)
def delinearize(op: affine.AffineDelinearizeIndexOp, machine: Machine) -> list[Datum]:
    try:
        rest, basis = machine.integer(op.linear_index), machine.integers(op.mixed_basis)
        inner = basis[op.has_outer_bound :]
        require(all(size > 0 for size in inner) and fits_index(math.prod(inner)), "the basis is out of range")
    except UndefinedBehaviorError as fault:
        return _poison_for(op, fault)
    if op.has_outer_bound and not 0 <= rest < math.prod(basis):
        machine.tolerate("an index beyond its basis")
    digits = []
    for size in reversed(inner):
        rest, digit = divmod(rest, size)
        digits.append(digit)
    return [index_bits(digit) for digit in (rest, *reversed(digits))]


@interprets(affine.AffineLinearizeIndexOp)
def linearize(op: affine.AffineLinearizeIndexOp, machine: Machine) -> Datum:
    total = 0
    try:
        for digit, bound in zip(machine.integers(op.multi_index), op.padded_basis):
            size = None if bound is None else machine.integer(bound)
            if (size is not None and size <= 0) or (op.disjoint and not 0 <= digit < (size or digit + 1)):
                machine.tolerate("an index beyond its basis")
            total = total * (size or 0) + digit
            require(fits_index(total), "the index overflows")
    except UndefinedBehaviorError as fault:
        return _poison_for(op, fault)
    return index_bits(total)


@interprets(affine.AffineIfOp)
def conditional(op: affine.AffineIfOp, machine: Machine) -> list[Datum]:
    constraints = zip(_results(machine, op.constraints, "the branch"), op.condition.equalities)
    holds = all(number == 0 if is_equality else number >= 0 for number, is_equality in constraints)
    block = op.then_block if holds else op.else_block
    return machine.run(block) if block is not None else []


def _counters(machine: Machine, lower: affine.Applied, upper: affine.Applied, step: int) -> range:
    return counters(max(_results(machine, lower, "a loop bound")), min(_results(machine, upper, "a loop bound")), step)


@interprets(affine.AffineForOp)
def counted_loop(op: affine.AffineForOp, machine: Machine) -> list[Datum]:
    carried, body = machine.all(op.init_args), op.body
    for counter in _counters(machine, op.lower_bound, op.upper_bound, op.step):
        carried = machine.run_scope(op, body, [index_bits(counter), *carried])
    return carried


@interprets(affine.AffineParallelOp)
def parallel_loop(op: affine.AffineParallelOp, machine: Machine) -> list[Datum]:
    reductions = list(zip(op.reductions, map(scalar_type, op.result_types)))
    totals = [datum_of(machine, arith.identity_attr(kind, type), type) for kind, type in reductions]
    if any(isinstance(type, FloatType) for _, type in reductions):
        machine.may_round_differently = True
    for point in points([_counters(machine, *each) for each in zip(op.lower_bounds, op.upper_bounds, op.steps)]):
        parts = machine.run_scope(op, op.body, list(map(index_bits, point)))
        totals = [
            combine(machine, *reduction, total, part) for reduction, total, part in zip(reductions, totals, parts)
        ]
    return totals


def _indices(machine: Machine, access: Access) -> list[int]:
    return _results(machine, access.subscripts)


@interprets(ReadOp)
def load(op: ReadOp, machine: Machine) -> Datum:
    view, indices = machine.memref(op.memref), _indices(machine, op.access)
    if isinstance(op, affine.AffineVectorLoadOp):
        return load_vector(machine, view, indices, machine.lanes(op.result.type))
    return view.load(indices)


@interprets(WriteOp)
def store(op: WriteOp, machine: Machine) -> None:
    view, indices = machine.memref(op.memref), _indices(machine, op.access)
    if isinstance(op, affine.AffineVectorStoreOp):
        store_vector(machine, view, indices, machine.array(op.value))
    else:
        view.store(indices, machine[op.value])


@interprets(affine.AffineDmaStartOp)
def start_transfer(op: affine.AffineDmaStartOp, machine: Machine) -> None:
    transfer_directly(machine, [(each.memref, _indices(machine, each)) for each in op.accesses[:2]], op.sizes)


@interprets(affine.AffinePrefetchOp, affine.AffineDmaWaitOp)
def nothing(op: Operation, machine: Machine) -> None:
    pass
