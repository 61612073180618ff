"""The vector ops that read and write memrefs and tensors."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from pyopt.dialects import vector
from pyopt.interpreter.data import Array, Datum, as_array, require, scalar_width, spread, to_numbers
from pyopt.interpreter.machine import Machine, interprets
from pyopt.interpreter.memory import HEAP, Buffer, MemRef, row_major
from pyopt.interpreter.ops.tensor import writable
from pyopt.interpreter.ops.vector.lanes import mask_of_lanes
from pyopt.ir import Value, bit_width, element_type, is_tensor


def _base(machine: Machine, value: Value) -> MemRef:
    """A memref, or a copy of a tensor as one."""
    if not is_tensor(value.type):
        return machine.memref(value)
    sizes, width = machine.sizes(value), scalar_width(value.type)
    buffer = Buffer(0, width, HEAP, None, 0)
    buffer.cells = writable(machine, machine[value]).ravel()
    return MemRef(buffer, sizes, row_major(sizes), width, lanes=machine.lanes(element_type(value.type)))


def _as_tensor(view: MemRef) -> Array:
    return view.buffer.cells.reshape(view.sizes + view.lanes)


def _block_numbers(machine: Machine, view: MemRef, start: Sequence[int], steps: Sequence[Array]) -> Array:
    """The elements that lie some `steps` from `start`, in the last dimensions.

    Compiled code checks no bounds here, and runs on into the next row. So only leaving the allocation is an error.
    """
    require(all(abs(index) < 1 << 40 for index in start), "the access is outside the allocated memory")
    padded = [0] * (len(start) - len(steps)) + list(steps[max(len(steps) - len(start), 0) :] if start else ())
    indices = [index + step for index, step in zip(start, padded)]
    if any(np.min(index) < 0 or np.max(index) >= size for index, size in zip(indices, view.sizes)):
        machine.tolerate("a vector access beyond the bounds of a dimension")
    return np.broadcast_to(view.locate_unchecked(indices) if start else view.offset + steps[-1], steps[0].shape)


def _every_lane(machine: Machine, view: MemRef, start: Sequence[int], shape: tuple[int, ...]) -> Array:
    return _block_numbers(machine, view, start, list(np.indices(shape or (1,)))).reshape(shape)


def load_vector(machine: Machine, view: MemRef, start: Sequence[int], shape: tuple[int, ...]) -> Datum:
    return view.load(start) if view.lanes else view.read(_every_lane(machine, view, start, shape))


def store_vector(machine: Machine, view: MemRef, start: Sequence[int], lanes: Array) -> None:
    view.write(view.locate(start) if view.lanes else _every_lane(machine, view, start, lanes.shape), lanes)


@interprets(vector.LoadOp)
def load(op: vector.LoadOp, machine: Machine) -> Datum:
    return load_vector(machine, machine.memref(op.base), machine.integers(op.indices), machine.lanes(op.result.type))


@interprets(vector.StoreOp)
def store(op: vector.StoreOp, machine: Machine) -> None:
    store_vector(machine, machine.memref(op.base), machine.integers(op.indices), machine.array(op.value_to_store))


_MaskedRead = vector.MaskedLoadOp | vector.ExpandLoadOp | vector.GatherOp
_MaskedWrite = vector.MaskedStoreOp | vector.CompressStoreOp | vector.ScatterOp


def _active_lanes(machine: Machine, op: _MaskedRead | _MaskedWrite, view: MemRef) -> tuple[Array, Array]:
    """The mask, and the number of the element for each lane that it has on."""
    mask = machine.mask(op.mask)
    if isinstance(op, vector.GatherOp | vector.ScatterOp):
        if isinstance(op, vector.GatherOp) and op.region_mask:
            mask = mask & machine.mask(op.region_mask)
        start = op.offsets
        steps = [to_numbers(machine.array(op.indices)[mask], "an index", bit_width(op.indices.type))]
    else:
        start, is_packed = op.indices, isinstance(op, vector.ExpandLoadOp | vector.CompressStoreOp)
        steps = [np.arange(mask.sum())] if is_packed else list(np.nonzero(np.atleast_1d(mask)))
    if not mask.any():  # Then no address is used, so it may be poison.
        return mask, steps[0]
    return mask, _block_numbers(machine, view, machine.integers(start), steps)


@interprets(vector.MaskedLoadOp, vector.ExpandLoadOp, vector.GatherOp)
def masked_read(op: _MaskedRead, machine: Machine) -> Array:
    view, result = _base(machine, op.base), machine.array(op.pass_thru).copy()
    mask, numbers = _active_lanes(machine, op, view)
    result[mask] = view.read(numbers)
    return result


@interprets(vector.MaskedStoreOp, vector.CompressStoreOp, vector.ScatterOp)
def masked_write(op: _MaskedWrite, machine: Machine) -> Datum:
    view = _base(machine, op.base)
    mask, numbers = _active_lanes(machine, op, view)
    if len(np.unique(numbers)) < len(numbers):
        machine.unspecified = "the order of writes to one element"
    view.write(numbers, machine.array(op.value_to_store)[mask])
    return _as_tensor(view) if op.results else None


def _transferred_lanes(machine: Machine, op: vector.TransferOp, view: MemRef) -> tuple[Array, Array]:
    """Which lanes are in bounds and not masked off, and the number of the element for each of those."""
    dims = op.permutation_map.dim_positions
    shape = machine.lanes(op.vector_type)[: len(dims)]
    is_on = np.ones(shape, dtype=bool)
    for mask in filter(None, (op.mask, op.region_mask)):
        is_on &= mask_of_lanes(op, machine.mask(mask))
    start = machine.integers(op.indices)
    indices = [np.full(shape, max(-(1 << 62), min(index, 1 << 62))) for index in start]
    for dim, steps, is_in_bounds in zip(dims, np.indices(shape, sparse=True), op.in_bounds):
        if dim is not None:
            indices[dim] = indices[dim] + steps
            if start[dim] + steps.size >= 1 << 63:
                machine.unspecified = "a lane whose index overflows"
            if not is_in_bounds:
                is_on &= indices[dim] < view.sizes[dim]
            elif indices[dim].max() >= view.sizes[dim]:
                machine.tolerate("a transfer that is not in bounds, though it says so")
    active = [index[is_on] for index in indices]
    return is_on, np.broadcast_to(view.locate(active), (int(is_on.sum()),))


def _element_lanes(machine: Machine, op: vector.TransferOp, view: MemRef) -> tuple[int, ...]:
    """For a base of vectors, the part of the vector that comes from one place in it."""
    lanes = machine.lanes(op.vector_type)[len(op.permutation_map.results) :]
    if scalar_width(op.vector_type) != view.width or (view.lanes and math.prod(lanes) != math.prod(view.lanes)):
        raise machine.cannot("changes the size of the elements")
    return lanes


@interprets(vector.TransferReadOp)
def transfer_read(op: vector.TransferReadOp, machine: Machine) -> Array:
    view = _base(machine, op.base)
    lanes, (is_on, numbers) = _element_lanes(machine, op, view), _transferred_lanes(machine, op, view)
    padding = as_array(machine[op.padding]).reshape(lanes)
    result = spread(padding, machine.lanes(op.vector_type)).copy()
    result[is_on] = view.read(numbers, lanes)
    return result


@interprets(vector.TransferWriteOp)
def transfer_write(op: vector.TransferWriteOp, machine: Machine) -> Datum:
    view = _base(machine, op.base)
    lanes, (is_on, numbers) = _element_lanes(machine, op, view), _transferred_lanes(machine, op, view)
    view.write(numbers, machine.array(op.value_to_store)[is_on], lanes)
    return _as_tensor(view) if op.results else None


@interprets(vector.TypeCastOp)
def type_cast(op: vector.TypeCastOp, machine: Machine) -> MemRef:
    source, type = machine.memref(op.memref), op.result.memref_type
    start = source.start + source.offset * math.prod(source.lanes)
    lanes = machine.lanes(type.element)
    return MemRef(source.buffer, type.shape, row_major(type.shape), source.width, lanes=lanes, start=start)
