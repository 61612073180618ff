"""The vector ops that make, move and print lanes."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pyopt.dialects import vector
from pyopt.dialects.vector.elements import Positioned
from pyopt.interpreter.console import Console
from pyopt.interpreter.data import (
    Array,
    Datum,
    Undefined,
    as_array,
    defined,
    from_numbers,
    is_number,
    regroup_bits,
    require,
    scalar_width,
    spread,
    subarray,
)
from pyopt.interpreter.library import MARKS, print_number
from pyopt.interpreter.machine import Machine, interprets
from pyopt.ir import Type, element_type


@interprets(vector.VectorScaleOp)
def vscale(op: vector.VectorScaleOp, machine: Machine) -> int:
    return machine.vscale


@interprets(vector.StepOp)
def step(op: vector.StepOp, machine: Machine) -> Array:
    return from_numbers(np.arange(*machine.lanes(op.result.type)))


@interprets(vector.BroadcastOp)
def broadcast(op: vector.BroadcastOp, machine: Machine) -> Array:
    return spread(machine[op.source], machine.lanes(op.vector.type))


@interprets(vector.FromElementsOp)
def from_elements(op: vector.FromElementsOp, machine: Machine) -> Array:
    return as_array(machine.all(op.elements)).reshape(machine.lanes(op.dest.type))


@interprets(vector.ToElementsOp)
def to_elements(op: vector.ToElementsOp, machine: Machine) -> list[Datum]:
    return list(machine.array(op.source).flat)


def _position(machine: Machine, op: Positioned, shape: Sequence[int]) -> list[int] | None:
    """None if it is undefined or out of bounds, which gives poison."""
    if Undefined in map(type, machine.all(op.dynamic_operands)):
        return None
    position = machine.integers(op.mixed_position)
    return position if all(0 <= index < size for index, size in zip(position, shape)) else None


@interprets(vector.ExtractOp)
def extract(op: vector.ExtractOp, machine: Machine) -> Datum:
    source = machine.array(op.source)
    position = _position(machine, op, source.shape)
    return Undefined(op) if position is None else source[subarray(position)].reshape(machine.lanes(op.result.type))


@interprets(vector.InsertOp)
def insert(op: vector.InsertOp, machine: Machine) -> Datum:
    result = machine.array(op.dest).copy()
    position = _position(machine, op, result.shape)
    if position is None:
        return Undefined(op)
    result[subarray(position)] = machine[op.value_to_store]
    return result


def _window(offsets: Sequence[int], shape: Sequence[int]) -> tuple[slice, ...]:
    return tuple(slice(offset, offset + size) for offset, size in zip(offsets, shape))


@interprets(vector.ExtractStridedSliceOp)
def extract_strided_slice(op: vector.ExtractStridedSliceOp, machine: Machine) -> Array:
    return as_array(machine.array(op.source)[_window(op.offsets, machine.lanes(op.result.type))])


@interprets(vector.InsertStridedSliceOp)
def insert_strided_slice(op: vector.InsertStridedSliceOp, machine: Machine) -> Array:
    result, part = machine.array(op.dest).copy(), machine.array(op.value_to_store)
    window = result[subarray(_window(op.offsets, (1,) * (result.ndim - part.ndim) + part.shape))]
    require(window.size == part.size, "the slice is out of bounds")
    window[...] = part
    return result


def _scalable_window(machine: Machine, start: int, part: Type, whole: Array) -> slice:
    start *= machine.vscale if vector.dims_of(part)[0][1] else 1
    end = start + machine.lanes(part)[0]
    require(start >= 0 and end <= len(whole), f"the slice is out of bounds at vscale {machine.vscale}")
    return slice(start, end)


@interprets(vector.ScalableExtractOp)
def scalable_extract(op: vector.ScalableExtractOp, machine: Machine) -> Array:
    source = machine.array(op.source)
    return source[_scalable_window(machine, op.pos, op.result.type, source)]


@interprets(vector.ScalableInsertOp)
def scalable_insert(op: vector.ScalableInsertOp, machine: Machine) -> Array:
    result = machine.array(op.dest).copy()
    result[_scalable_window(machine, op.pos, op.value_to_store.type, result)] = machine[op.value_to_store]
    return result


@interprets(vector.ShuffleOp)
def shuffle(op: vector.ShuffleOp, machine: Machine) -> Array:
    rows = [np.atleast_1d(machine.array(value)) for value in op.operands]
    poison = spread(Undefined(op), (1, *rows[0].shape[1:]))  # It comes last, where the index -1 finds it.
    return np.concatenate([*rows, poison])[list(op.mask)]


@interprets(vector.InterleaveOp)
def interleave(op: vector.InterleaveOp, machine: Machine) -> Array:
    return np.stack([machine.array(op.lhs), machine.array(op.rhs)], axis=-1).reshape(machine.lanes(op.result.type))


@interprets(vector.DeinterleaveOp)
def deinterleave(op: vector.DeinterleaveOp, machine: Machine) -> list[Datum]:
    source = machine.array(op.source)
    return [source[..., 0::2], source[..., 1::2]]


@interprets(vector.ShapeCastOp)
def shape_cast(op: vector.ShapeCastOp, machine: Machine) -> Array:
    return machine.array(op.source).reshape(machine.lanes(op.result.type))


@interprets(vector.TransposeOp)
def transpose(op: vector.TransposeOp, machine: Machine) -> Array:
    return machine.array(op.vector).transpose(op.permutation)


@interprets(vector.BitCastOp)
def bitcast(op: vector.BitCastOp, machine: Machine) -> Array:
    source, floats = np.atleast_1d(machine.array(op.source)), getattr(element_type(op.source.type), "format", None)
    machine.spend(8 * source.size)
    if floats and any(type(bits) is int and floats.is_nan(bits) for bits in source.flat):
        machine.unspecified = "the bits of a NaN"
    result = regroup_bits(source, scalar_width(op.source.type), scalar_width(op.result.type))
    return result.reshape(machine.lanes(op.result.type))


def _leading_lanes(shape: Sequence[int], counts: Sequence[int]) -> Array:
    mask = np.zeros(shape or 1, dtype=bool)
    mask[tuple(slice(max(count, 0)) for count in counts)] = True
    return from_numbers(mask.reshape(shape))


@interprets(vector.ConstantMaskOp)
def constant_mask(op: vector.ConstantMaskOp, machine: Machine) -> Array:
    scalable = op.result.vector_type.scalable or (False,)
    counts = [count * machine.vscale if scales else count for count, scales in zip(op.mask_dim_sizes, scalable)]
    return _leading_lanes(machine.lanes(op.result.type), counts)


@interprets(vector.CreateMaskOp)
def create_mask(op: vector.CreateMaskOp, machine: Machine) -> Datum:
    undefined = next((size for size in machine.all(op.sizes) if isinstance(size, Undefined)), None)
    return undefined or _leading_lanes(machine.lanes(op.result.type), machine.integers(op.sizes))


@interprets(vector.MaskOp)
def mask(op: vector.MaskOp, machine: Machine) -> list[Datum]:
    """The op inside finds the mask by itself. Lanes that it leaves out of its result come from the pass-through."""
    results = machine.run(op.mask_region)
    if op.passthru is None:
        return results
    inner, is_on = op.maskable_op, machine.mask(op.mask)
    if isinstance(inner, vector.TransferReadOp):
        is_on = mask_of_lanes(inner, is_on)
    return [np.where(is_on, as_array(results[0]), machine.array(op.passthru))]


def mask_of_lanes(op: vector.TransferOp, mask: Array) -> Array:
    """A transfer's mask follows the dimensions of the base. This turns it to broadcast against the vector."""
    dims = op.permutation_map.dim_positions
    moving = [dim for dim in dims if dim is not None]
    in_vector_order = mask.transpose([sorted(moving).index(dim) for dim in moving]) if moving else mask.reshape(())
    return np.expand_dims(in_vector_order, [at for at, dim in enumerate(dims) if dim is None])


@interprets(vector.PrintOp)
def print_op(op: vector.PrintOp, machine: Machine) -> None:
    if op.source:
        datum, element = defined(machine[op.source], "what it prints"), element_type(op.source.type)
        if not is_number(element):
            raise machine.cannot(f"prints a '{element}'")
        machine.spend(8 * np.size(datum))
        _print_nested(machine.console, np.atleast_1d(datum) if isinstance(datum, np.ndarray) else datum, element)
    machine.console.text(MARKS.get(op.punctuation, "") if op.string_literal is None else op.string_literal)


def _print_nested(console: Console, datum: Datum, element: Type) -> None:
    if not isinstance(datum, np.ndarray):
        print_number(console, datum, element)
        return
    for at, item in enumerate(datum):
        console.text(MARKS["comma" if at else "open"])
        _print_nested(console, item, element)
    console.text(MARKS["close"])
