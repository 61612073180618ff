"""The ops that give another view of the same memory."""

from __future__ import annotations

import math
from itertools import pairwise

from pyopt.dialects import memref
from pyopt.interpreter.data import Datum, check_box, index_bits, require, scalar_width, to_numbers
from pyopt.interpreter.machine import Machine, interprets
from pyopt.interpreter.memory import MemRef, row_major, storage_bits
from pyopt.interpreter.ops.shapes import box_of, box_within, collapsed_sizes, expanded_sizes
from pyopt.ir import DYNAMIC, MemRefType, Operation, Type, Value, bit_width, compatible_shapes


def conformed(view: MemRef, type: Type) -> MemRef:
    """The view under a type, whose static numbers must be true of it wherever they matter."""
    if not isinstance(type, MemRefType):
        return view
    require(compatible_shapes(view.sizes, type.shape), f"the sizes, {list(view.sizes)}, are not those of '{type}'")
    static = memref.find_strides(type)
    if static is None or view.layout:
        return view
    wanted = row_major(view.sizes) if type.layout is None else static.strides
    strides = tuple(found if stride == DYNAMIC else stride for found, stride in zip(view.strides, wanted))
    offset = view.offset if static.offset == DYNAMIC else static.offset
    if 0 not in view.sizes:
        same_strides = all(size == 1 or a == b for size, a, b in zip(view.sizes, strides, view.strides))
        require(same_strides, f"the strides, {list(view.strides)}, are not those of '{type}'")
        require(offset == view.offset, f"the offset, {view.offset}, is not that of '{type}'")
    return view._replace(strides=strides, offset=offset)


def strided(machine: Machine, value: Value) -> MemRef:
    view = machine.memref(value)
    if view.layout:
        raise machine.cannot("needs the strides of a layout that has none")
    return view


@interprets(memref.CastOp, memref.MemorySpaceCastOp, memref.AssumeAlignmentOp, memref.DistinctObjectsOp)
def cast(op: Operation, machine: Machine) -> list[Datum]:
    data = zip(machine.all(op.operands), op.result_types)
    return [conformed(datum, type) if isinstance(datum, MemRef) else datum for datum, type in data]


@interprets(memref.SubViewOp)
def subview(op: memref.SubViewOp, machine: Machine) -> MemRef:
    source = strided(machine, op.source)
    offsets, sizes, steps = box_within(machine, op, source.sizes)
    check_box(offsets, sizes, steps, source.sizes)
    kept = sorted(set(range(len(sizes))) - op.dropped_dims)
    view = source._replace(
        offset=source.locate_unchecked(offsets),
        sizes=tuple(sizes[dim] for dim in kept),
        strides=tuple(source.strides[dim] * steps[dim] for dim in kept),
    )
    return conformed(view, op.result.type)


@interprets(memref.ReinterpretCastOp)
def reinterpret_cast(op: memref.ReinterpretCastOp, machine: Machine) -> MemRef:
    (offset,), sizes, strides = box_of(machine, op)
    require(all(size >= 0 for size in sizes), "a size is negative")
    view = machine.memref(op.source)._replace(offset=offset, sizes=tuple(sizes), strides=tuple(strides), layout=None)
    return conformed(view, op.result.type)


@interprets(memref.ViewOp)
def view_of_bytes(op: memref.ViewOp, machine: Machine) -> MemRef:
    source, type, shift = machine.memref(op.source), op.result.memref_type, machine.integer(op.byte_shift)
    sizes, lanes = machine.reserve(machine.fill_sizes(type.shape, op.sizes)), machine.lanes(type.element)
    length = math.prod(sizes + lanes) * storage_bits(scalar_width(type)) // 8
    if not 0 <= shift <= source.sizes[0] - length:
        machine.tolerate("a view that is larger than its source")
    start = source.start + source.offset + shift
    return MemRef(source.buffer, sizes, row_major(sizes), scalar_width(type), lanes=lanes, start=start)


@interprets(memref.ReshapeOp)
def reshape(op: memref.ReshapeOp, machine: Machine) -> MemRef:
    source, numbers = strided(machine, op.source), machine.memref(op.shape).contents()
    sizes = machine.reserve(to_numbers(numbers, "the shape", bit_width(op.shape.type)).tolist())
    require(math.prod(sizes) == math.prod(source.sizes), "the number of elements changes")
    return conformed(source._replace(sizes=sizes, strides=row_major(sizes)), op.result.type)


@interprets(memref.TransposeOp)
def transpose(op: memref.TransposeOp, machine: Machine) -> MemRef:
    source, permuted = strided(machine, op.value), op.permutation.apply
    return source._replace(sizes=tuple(permuted(source.sizes)), strides=tuple(permuted(source.strides)))


@interprets(memref.ExpandShapeOp)
def expand_shape(op: memref.ExpandShapeOp, machine: Machine) -> MemRef:
    source, sizes = strided(machine, op.src), expanded_sizes(machine, op)
    strides = [
        stride * inner
        for stride, group in zip(source.strides, op.reassociation)
        for inner in row_major([sizes[dim] for dim in group])
    ]
    return conformed(source._replace(sizes=sizes, strides=tuple(strides or row_major(sizes))), op.result.type)


@interprets(memref.CollapseShapeOp)
def collapse_shape(op: memref.CollapseShapeOp, machine: Machine) -> MemRef:
    source, strides = strided(machine, op.src), []
    for group in op.reassociation:
        dims = [dim for dim in group if source.sizes[dim] != 1] or [group[-1]]
        for outer, inner in pairwise(dims) if 0 not in source.sizes else ():
            is_contiguous = source.strides[outer] == source.strides[inner] * source.sizes[inner]
            require(is_contiguous, f"dimensions {outer} and {inner} are not contiguous")
        strides.append(source.strides[dims[-1]])
    return conformed(source._replace(sizes=collapsed_sizes(machine, op), strides=tuple(strides)), op.result.type)


@interprets(memref.ExtractStridedMetadataOp)
def strided_metadata(op: memref.ExtractStridedMetadataOp, machine: Machine) -> list[Datum]:
    view = strided(machine, op.source)
    if any(stride.uses and size <= 1 for stride, size in zip(op.strides, view.sizes)):
        machine.unspecified = "the stride of a dimension that has at most one element"
    base = view._replace(offset=0, sizes=(), strides=())
    return [base, *map(index_bits, (view.offset, *view.sizes, *view.strides))]
