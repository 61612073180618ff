"""The tensor dialect."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pyopt.dialects import tensor
from pyopt.interpreter.data import (
    Array,
    Datum,
    Undefined,
    as_array,
    box_slices,
    check_indices,
    defined,
    require,
    spell_shape,
    spread,
    subarray,
    to_numbers,
)
from pyopt.interpreter.machine import Machine, interprets
from pyopt.interpreter.ops.shapes import box_of, box_within, collapsed_sizes, expanded_sizes
from pyopt.ir import Operation, Value, bit_width, element_type


def _lanes(machine: Machine, value: Value) -> tuple[int, ...]:
    return machine.lanes(element_type(value.type))


def writable(machine: Machine, datum: Datum) -> Array:
    """A copy of a tensor, to make another from."""
    array = datum if isinstance(datum, np.ndarray) else defined(datum, "the shape of a tensor")
    machine.spend(array.size // 8)
    return as_array(array).copy()


@interprets(tensor.EmptyOp)
def empty(op: tensor.EmptyOp, machine: Machine) -> Array:
    return spread(Undefined.uninitialized(op), machine.shape(op.result.type, op.dynamic_sizes))


@interprets(tensor.SplatOp)
def splat(op: tensor.SplatOp, machine: Machine) -> Array:
    return spread(machine[op.input], machine.shape(op.aggregate.type, op.dynamic_sizes))


@interprets(tensor.FromElementsOp)
def from_elements(op: tensor.FromElementsOp, machine: Machine) -> Array:
    return as_array(machine.all(op.elements)).reshape(machine.shape(op.result.type))


@interprets(tensor.GenerateOp)
def generate(op: tensor.GenerateOp, machine: Machine) -> Array:
    result = np.empty(machine.shape(op.result.type, op.dynamic_extents), dtype=object)
    for point in np.ndindex(*result.shape[: op.result.tensor_type.rank]):
        (result[point],) = machine.run(op.body, point)
    return result


@interprets(tensor.PadOp)
def pad(op: tensor.PadOp, machine: Machine) -> Array:
    sizes, low, high = machine.sizes(op.source), machine.integers(op.mixed_low), machine.integers(op.mixed_high)
    require(all(amount >= 0 for amount in (*low, *high)), "the padding is negative")
    padded = machine.reserve(list(map(sum, zip(low, sizes, high))))
    result = np.empty(padded + _lanes(machine, op.source), dtype=object)
    inside = box_slices(low, sizes, [1] * len(sizes), padded)
    is_border = np.ones(padded, dtype=bool)
    is_border[inside] = False
    if is_border.any() and not any(argument.uses for argument in op.body.args):
        (result[...],) = machine.run(op.body, low)
    else:
        for point in np.argwhere(is_border).tolist():
            (result[tuple(point)],) = machine.run(op.body, point)
    result[inside] = machine.array(op.source)
    return result


@interprets(tensor.ConcatOp)
def concat(op: tensor.ConcatOp, machine: Machine) -> Array:
    parts = [machine.array(value) for value in op.inputs]
    require(len({part.shape[: op.dim] + part.shape[op.dim + 1 :] for part in parts}) == 1, "the shapes do not fit")
    machine.reserve([sum(part.size for part in parts)])
    return np.concatenate(parts, op.dim)


@interprets(tensor.CastOp, tensor.BitcastOp)
def cast(op: Operation, machine: Machine) -> Datum:
    return machine[op.operands[0]]


@interprets(tensor.ExtractOp)
def extract(op: tensor.ExtractOp, machine: Machine) -> Datum:
    array, indices = machine.array(op.tensor), machine.integers(op.indices)
    check_indices(indices, array.shape)
    return array[tuple(indices)]


@interprets(tensor.InsertOp)
def insert(op: tensor.InsertOp, machine: Machine) -> Array:
    result, indices = writable(machine, machine[op.dest]), machine.integers(op.indices)
    check_indices(indices, result.shape)
    result[subarray(indices)] = machine[op.scalar]
    return result


@interprets(tensor.ExtractSliceOp)
def extract_slice(op: tensor.ExtractSliceOp, machine: Machine) -> Array:
    source = machine.array(op.source)
    offsets, sizes, strides = box_within(machine, op, source.shape)
    part = source[box_slices(offsets, machine.reserve(sizes), strides, source.shape)]
    return as_array(np.squeeze(part, tuple(op.dropped_dims)))


def with_slice(machine: Machine, op: tensor.SliceInsertion, whole: Datum) -> Array:
    result, (offsets, sizes, strides) = writable(machine, whole), box_of(machine, op)
    part = np.expand_dims(machine.array(op.source), tuple(op.dropped_dims))
    found = part.shape[: len(sizes)]
    require(found == tuple(sizes), f"the source is {spell_shape(found)}, but the slice is {spell_shape(sizes)}")
    if any(stride == 0 and size > 1 for size, stride in zip(sizes, strides)):
        machine.unspecified = "the order of writes to one element"
    result[box_slices(offsets, sizes, strides, result.shape)] = part
    return result


@interprets(tensor.InsertSliceOp)
def insert_slice(op: tensor.InsertSliceOp, machine: Machine) -> Array:
    return with_slice(machine, op, machine[op.dest])


@interprets(tensor.CollapseShapeOp)
def collapse_shape(op: tensor.CollapseShapeOp, machine: Machine) -> Array:
    return machine.array(op.src).reshape(collapsed_sizes(machine, op) + _lanes(machine, op.src))


@interprets(tensor.ExpandShapeOp)
def expand_shape(op: tensor.ExpandShapeOp, machine: Machine) -> Array:
    sizes = expanded_sizes(machine, op)
    covered = [slice(math.prod(sizes[dim] for dim in group)) for group in op.reassociation]
    return as_array(machine.array(op.src)[subarray(covered)]).reshape(sizes + _lanes(machine, op.src))


@interprets(tensor.ReshapeOp)
def reshape(op: tensor.ReshapeOp, machine: Machine) -> Array:
    sizes = machine.reserve(to_numbers(machine.array(op.shape), "the shape", bit_width(op.shape.type)).tolist())
    require(math.prod(sizes) == math.prod(machine.sizes(op.source)), "the number of elements changes")
    return machine.array(op.source).reshape(sizes + _lanes(machine, op.source))


def _addressed(
    machine: Machine, indices: Value, dims: Sequence[int], shape: Sequence[int]
) -> Iterator[tuple[tuple[int, ...], tuple[Any, ...]]]:
    """For each row of coordinates, its position and the subscripts of the slice that it selects."""
    rows = to_numbers(machine.array(indices), "an index", bit_width(indices.type))
    machine.spend(8 * rows.size)
    for position in np.ndindex(*rows.shape[:-1]):
        chosen = dict(zip(dims, rows[position].tolist()))
        check_indices(list(chosen.values()), [shape[dim] for dim in chosen])
        yield position, (*(chosen.get(dim, slice(None)) for dim in range(len(shape))), ...)


@interprets(tensor.GatherOp)
def gather(op: tensor.GatherOp, machine: Machine) -> Array:
    source, outer = machine.array(op.source), machine.sizes(op.indices)[:-1]
    inner = [1 if dim in op.gather_dims else size for dim, size in enumerate(source.shape)]
    kept = [size for dim, size in enumerate(source.shape) if dim not in op.gather_dims]
    result = np.empty(machine.reserve((*outer, *kept)), dtype=object)
    for position, subscripts in _addressed(machine, op.indices, op.gather_dims, source.shape):
        result[subarray(position)] = source[subscripts]
    keeps_unit_dims = op.result.tensor_type.rank == len(outer) + op.source.tensor_type.rank
    return result.reshape((*outer, *inner)) if keeps_unit_dims else result


@interprets(tensor.ScatterOp)
def scatter(op: tensor.ScatterOp, machine: Machine) -> Array:
    result, source, outer = (
        writable(machine, machine[op.dest]),
        machine.array(op.source),
        machine.sizes(op.indices)[:-1],
    )
    kept = tuple(size for dim, size in enumerate(result.shape) if dim not in op.scatter_dims)
    require(source.size == math.prod(outer + kept), "the source does not have the shape of the slices")
    for position, subscripts in _addressed(machine, op.indices, op.scatter_dims, result.shape):
        result[subscripts] = source.reshape(outer + kept)[subarray(position)]
    return result
