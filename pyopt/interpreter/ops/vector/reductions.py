"""The vector ops that combine lanes. They go through the lanes in row-major order, and round after each."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pyopt.dialects import arith, math, vector
from pyopt.dialects.vector.combining import arith_kind
from pyopt.interpreter.data import Array, Datum, as_array, spread
from pyopt.interpreter.elementwise import combine, compute
from pyopt.interpreter.machine import Machine, interprets
from pyopt.ir import FloatType, Type, Value, bit_width, element_type
from pyopt.ir.attributes import raw_bits


def _combined(machine: Machine, kind: str, element: Type, total: Datum, item: Datum) -> Array:
    if isinstance(element, FloatType) and kind in ("add", "mul"):
        machine.may_round_differently = True
    return as_array(combine(machine, arith_kind(kind, element), element, total, item))


def _reduce(
    machine: Machine, op: vector.Maskable, kind: str, source: Array, dims: Sequence[int], start: Datum
) -> Array:
    """Combines along `dims` the lanes that the mask around the op leaves on."""
    element, front = element_type(op.result.type), range(len(dims))
    mask = machine.mask(op.region_mask) if op.region_mask else np.array(True)
    is_on = np.moveaxis(np.broadcast_to(mask, source.shape) if source.ndim else mask.reshape(()), sorted(dims), front)
    source = np.moveaxis(source, sorted(dims), front)
    total = as_array(start).reshape(source.shape[len(dims) :])
    for position in np.ndindex(*source.shape[: len(dims)]):
        total = np.where(is_on[position], _combined(machine, kind, element, total, source[position]), total)
    return total


@interprets(vector.ReductionOp)
def reduction(op: vector.ReductionOp, machine: Machine) -> Array:
    start = machine[op.acc] if op.acc else raw_bits(vector.neutral_element(op.kind, op.dest.type))
    source = machine.array(op.vector)
    return _reduce(machine, op, op.kind, source, range(source.ndim), start)


@interprets(vector.MultiDimReductionOp)
def multi_reduction(op: vector.MultiDimReductionOp, machine: Machine) -> Array:
    return _reduce(machine, op, op.kind, machine.array(op.source), op.reduction_dims, machine[op.acc])


@interprets(vector.ScanOp)
def scan(op: vector.ScanOp, machine: Machine) -> list[Datum]:
    """An inclusive scan does not use its initial value, as in MLIR."""
    rows = list(np.moveaxis(machine.array(op.source), op.reduction_dim, 0))
    first, *rest = rows if op.inclusive else [machine.array(op.initial_value), *rows[:-1]]
    totals = [as_array(first)]
    for row in rest:
        totals.append(_combined(machine, op.kind, element_type(op.dest.type), totals[-1], row))
    return [np.stack(totals, op.reduction_dim), totals[-1]]


def _products(machine: Machine, element: Type, lhs: Array, rhs: Array) -> Array:
    machine.reserve(np.broadcast_shapes(lhs.shape, rhs.shape))
    return _combined(machine, "mul", element, lhs, rhs)


@interprets(vector.FMAOp)
def fma(op: vector.FMAOp, machine: Machine) -> Datum:
    machine.may_round_differently = True  # A target without the instruction rounds twice.
    return compute(machine, math.FmaOp, element_type(op.result.type), *machine.all(op.operands))


@interprets(vector.OuterProductOp)
def outer_product(op: vector.OuterProductOp, machine: Machine) -> Array:
    lhs, rhs = machine.array(op.lhs), machine.array(op.rhs)
    products = _products(machine, element_type(op.result.type), lhs[:, None] if rhs.ndim else lhs, rhs)
    return _reduce(machine, op, op.kind, products, (), machine[op.acc]) if op.acc else products


def _widened(machine: Machine, value: Value, element: Type) -> Array:
    source = element_type(value.type)
    if source is element:
        return machine.array(value)
    if isinstance(source, FloatType) != isinstance(element, FloatType) or bit_width(source) > bit_width(element):
        raise machine.cannot(f"accumulates '{source}' in '{element}'")
    kind = arith.ExtFOp if isinstance(element, FloatType) else arith.ExtSIOp
    return as_array(compute(machine, kind, source, machine[value], to=element))


@interprets(vector.ContractionOp)
def contraction(op: vector.ContractionOp, machine: Machine) -> Array:
    element, (*factor_loops, result_loops) = element_type(op.result.type), op.operand_loops
    loops = range(len(op.iterator_types))
    lhs, rhs = (
        np.expand_dims(
            _widened(machine, value, element).transpose(np.argsort(own)), [loop for loop in loops if loop not in own]
        )
        for value, own in zip(op.operands, factor_loops)
    )
    shape = [size * machine.vscale if scalable else size for size, scalable in op.loop_dims]
    order = np.argsort(result_loops)
    products, reduced = spread(_products(machine, element, lhs, rhs), shape), set(loops) - set(result_loops)
    total = _reduce(machine, op, op.kind, products, sorted(reduced), machine.array(op.acc).transpose(order))
    return total.transpose(np.argsort(order))
