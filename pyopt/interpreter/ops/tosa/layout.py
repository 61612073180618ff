"""Constants, shapes, and the ops that only move elements."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyopt.dialects import tosa
from pyopt.dialects.tosa.constants import rank_of_shape
from pyopt.interpreter.data import Array, Datum, box_slices, check_indices, require, to_numbers
from pyopt.interpreter.machine import Machine, interprets
from pyopt.interpreter.ops.scalars import datum_of
from pyopt.interpreter.ops.tosa.numbers import operands_of, require_shape
from pyopt.ir import Value, bit_width

Shape = tuple[int, ...]


@interprets(tosa.ConstOp)
def constant(op: tosa.ConstOp, machine: Machine) -> Datum:
    return datum_of(machine, op.values, op.values.type)


@interprets(tosa.ConstShapeOp)
def constant_shape(op: tosa.ConstShapeOp, machine: Machine) -> Shape | None:
    return tosa.constant_shape(op.result)


@interprets(tosa.DimOp)
def dim(op: tosa.DimOp, machine: Machine) -> Shape:
    return (machine.sizes(op.input1)[_axis(op, machine.array(op.input1))],)


@interprets(tosa.ElementwiseShapeOp)
def compute_shape(op: tosa.ElementwiseShapeOp, machine: Machine) -> Any:
    sizes = tuple(map(op.compute, *machine.all(op.operands)))
    require(None not in sizes, "it is not defined for these sizes")
    return sizes


@interprets(tosa.ConcatShapeOp)
def concat_shapes(op: tosa.ConcatShapeOp, machine: Machine) -> Shape:
    return sum(machine.all(op.operands), ())


@interprets(tosa.SliceShapeOp)
def slice_shape(op: tosa.SliceShapeOp, machine: Machine) -> Any:
    shape, start, size = machine[op.input], _indices(machine, op.start).item(), rank_of_shape(op.result)
    require(0 <= start <= len(shape) - size, "the slice is outside the shape")
    return shape[start : start + size]


def _indices(machine: Machine, value: Value) -> Array:
    return to_numbers(machine.array(value), "an index", bit_width(value.type))


def _axis(op: Any, array: Array) -> int:
    require(0 <= op.axis < array.ndim, f"the tensor has no axis {op.axis}")
    return int(op.axis)


def _require_rank(array: Array, rank: float) -> None:
    require(array.ndim == rank, f"an operand has rank {array.ndim}")


@interprets(tosa.ReshapeOp)
def reshape(op: tosa.ReshapeOp, machine: Machine) -> Any:
    input, shape = operands_of(op, machine)
    stated = max(math.prod(size for size in shape if size != -1), 1)
    sizes = [input.size // stated if size == -1 else size for size in shape]
    require(
        min(sizes, default=1) > 0 and math.prod(sizes) == input.size, f"{input.size} elements do not fill the shape"
    )
    return input.reshape(sizes)


@interprets(tosa.SliceOp)
def slice(op: tosa.SliceOp, machine: Machine) -> Any:
    input, starts, sizes = operands_of(op, machine)
    _require_rank(input, len(starts))
    sizes = [whole - start if size == -1 else size for whole, start, size in zip(input.shape, starts, sizes)]
    return input[box_slices(starts, sizes, [1] * input.ndim, input.shape)]


@interprets(tosa.PadOp)
def pad(op: tosa.PadOp, machine: Machine) -> Array:
    input, padding, value = operands_of(op, machine)
    _require_rank(input, len(padding) / 2)
    require(min(padding) >= 0, "the padding is negative")
    shape = machine.reserve([sum(sizes) for sizes in zip(input.shape, padding[::2], padding[1::2])])
    result = np.full(shape, value.item(), object)
    result[box_slices(padding[::2], input.shape, [1] * input.ndim, shape)] = input
    return result


@interprets(tosa.ConcatOp)
def concat(op: tosa.ConcatOp, machine: Machine) -> Array:
    inputs = operands_of(op, machine)
    axis, first = _axis(op, inputs[0]), inputs[0].shape
    for input in inputs:
        require_shape(input, [*first[:axis], *input.shape[axis : axis + 1], *first[axis + 1 :]])
    return np.concatenate(inputs, axis)


@interprets(tosa.TileOp)
def tile(op: tosa.TileOp, machine: Machine) -> Array:
    """A multiple of -1 is whatever the result's type needs."""
    input, multiples = operands_of(op, machine)
    _require_rank(input, len(multiples))
    wholes = tosa.sizes_of(op.result, input.ndim)
    multiples = [whole // size if each == -1 else each for each, size, whole in zip(multiples, input.shape, wholes)]
    machine.reserve([size * multiple for size, multiple in zip(input.shape, multiples)])
    return np.tile(input, multiples)


@interprets(tosa.ReverseOp)
def reverse(op: tosa.ReverseOp, machine: Machine) -> Any:
    (input,) = operands_of(op, machine)
    return np.flip(input, _axis(op, input))


@interprets(tosa.TransposeOp)
def transpose(op: tosa.TransposeOp, machine: Machine) -> Any:
    (input,) = operands_of(op, machine)
    _require_rank(input, len(op.perms))
    return input.transpose(op.perms)


def _rows(machine: Machine, op: tosa.GatherOp | tosa.ScatterOp, values: Array) -> tuple[Array, Array]:
    """NumPy's subscripts for `values[n, indices[n, w]]`."""
    indices = _indices(machine, op.indices)
    _require_rank(values, 3)
    require_shape(indices, [len(values), *indices.shape[-1:]])
    check_indices([0, indices], values.shape)
    return np.arange(len(values))[:, None], indices


@interprets(tosa.GatherOp)
def gather(op: tosa.GatherOp, machine: Machine) -> Any:
    values, indices = operands_of(op, machine)
    machine.reserve([indices.size, *values.shape[-1:]])
    return values[_rows(machine, op, values)]


@interprets(tosa.ScatterOp)
def scatter(op: tosa.ScatterOp, machine: Machine) -> Any:
    values, _, input = operands_of(op, machine)
    batches, indices = _rows(machine, op, values)
    require_shape(input, [*indices.shape, values.shape[2]])
    if any(len({*row}) < len(row) for row in indices.tolist()):
        machine.tolerate("a row that is written twice")
    result = values.copy()
    result[batches, indices] = input
    return result
