"""Lowers the ops that look at a memref's descriptor or make another for the same memory."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from pyopt.conversion.to_llvm import unranked
from pyopt.conversion.to_llvm.conversion import Converted, Converter, Lowered, lowers
from pyopt.conversion.to_llvm.descriptor import ALIGNED, ALLOCATED, OFFSET, SIZES, Descriptor, row_major_strides
from pyopt.conversion.to_llvm.stack import can_share_slot
from pyopt.conversion.to_llvm.types import layout_of, llvm_type, pointer_into
from pyopt.dialects import llvm, memref
from pyopt.ir import DYNAMIC, MemRefType, Mixed, UnrankedMemRefType, Value, element_type, i8, i64
from pyopt.ir.affine import Dim


def _base(source: Value, b: Converter) -> tuple[Value, Value, Mixed]:
    """The two pointers and the offset of any memref."""
    if not isinstance(source.type, UnrankedMemRefType):
        descriptor = b.memref(source)
        return descriptor.allocated, descriptor.aligned, descriptor.offset
    whole, pointer = b.value(source), pointer_into(source.type)
    allocated, aligned = (unranked.read_word(b, whole, word, pointer) for word in (ALLOCATED, ALIGNED))
    return allocated, aligned, unranked.read_word(b, whole, OFFSET)


def _all_mixed(items: Sequence[Mixed], b: Converter) -> list[Mixed]:
    return [b.mixed(item) for item in items]


def erase_rank(descriptor: Descriptor, b: Converter, share_slot: bool = True) -> Value:
    struct = descriptor.pack(b)
    slot = b.stack_slot(struct.type) if share_slot else unranked.stack_descriptor(b, descriptor.type.rank)
    b.store(struct, slot)
    return unranked.pack(b, descriptor.type.rank, slot)


# Questions


@lowers(memref.DimOp)
def lower_dim(op: memref.DimOp, b: Converter) -> Lowered:
    dim = b.mixed(op.index)
    if isinstance(op.source.type, UnrankedMemRefType):
        return unranked.read_word(b, b.value(op.source), b.add(dim, SIZES))
    sizes = b.memref(op.source).sizes
    if isinstance(dim, int):
        return b.index(sizes[dim]) if 0 <= dim < len(sizes) else b.poison(i64)
    chosen = b.index(sizes[0])
    for at in range(1, len(sizes)):
        chosen = b.select(b.compare("eq", dim, at), b.index(sizes[at]), chosen)
    return chosen


@lowers(memref.RankOp)
def lower_rank(op: memref.RankOp, b: Converter) -> Lowered:
    type = op.memref.type
    return b.constant(type.rank) if isinstance(type, MemRefType) else unranked.rank_of(b, b.value(op.memref))


@lowers(memref.ExtractAlignedPointerAsIndexOp)
def lower_aligned_pointer(op: memref.ExtractAlignedPointerAsIndexOp, b: Converter) -> Lowered:
    _, aligned, _ = _base(op.source, b)
    return llvm.PtrToIntOp(aligned, type=i64)


@lowers(memref.ExtractStridedMetadataOp)
def lower_metadata(op: memref.ExtractStridedMetadataOp, b: Converter) -> Lowered:
    source = b.memref(op.source)
    numbers = map(b.index, (source.offset, *source.sizes, *source.strides))
    return [source.view(op.base_buffer.memref_type, 0, (), ()), *numbers]


# Casts


@lowers(memref.CastOp)
def lower_cast(op: memref.CastOp, b: Converter) -> Lowered:
    type = op.dest.type
    if isinstance(op.source.type, UnrankedMemRefType):
        whole = b.value(op.source)
        return b.load(unranked.descriptor_of(b, whole), llvm_type(type)) if isinstance(type, MemRefType) else whole
    source = b.memref(op.source)
    if isinstance(type, MemRefType):
        return source.view(type, source.offset, source.sizes, source.strides)
    return erase_rank(source, b, can_share_slot(op.dest))


@lowers(memref.MemorySpaceCastOp)
def lower_memory_space_cast(op: memref.MemorySpaceCastOp, b: Converter) -> Lowered:
    """On a CPU a pointer has the same bits in every address space, so a descriptor in memory can stay as it is."""
    type = op.dest.type
    if not isinstance(type, MemRefType):
        return b.value(op.source)
    source, pointer = b.memref(op.source), pointer_into(type)
    allocated, aligned = b.cast_pointer(source.allocated, pointer), b.cast_pointer(source.aligned, pointer)
    return source._replace(type=type, allocated=allocated, aligned=aligned)


@lowers(memref.AssumeAlignmentOp, memref.DistinctObjectsOp)
def lower_promise(op: memref.AssumeAlignmentOp | memref.DistinctObjectsOp, b: Converter) -> Lowered:
    """The promise is dropped: it makes no measurable difference to the code."""
    return [b.memref(operand) for operand in op.operands]


@lowers(memref.ReinterpretCastOp)
def lower_reinterpret_cast(op: memref.ReinterpretCastOp, b: Converter) -> Lowered:
    allocated, aligned, _ = _base(op.source, b)
    sizes, strides = _all_mixed(op.mixed_sizes, b), _all_mixed(op.mixed_strides, b)
    return Descriptor.of(op.result.memref_type, allocated, aligned, b.mixed(op.mixed_offsets[0]), sizes, strides)


# Views


@lowers(memref.SubViewOp)
def lower_subview(op: memref.SubViewOp, b: Converter) -> Lowered:
    source, sizes, steps = b.memref(op.source), op.mixed_sizes, op.mixed_strides
    varying, fixed = source.displacement(b, _all_mixed(op.mixed_offsets, b))
    dropped = op.dropped_dims
    kept = [dim for dim in range(source.type.rank) if dim not in dropped]
    return source.view(
        op.result.memref_type,
        b.add(b.add(source.offset, varying), fixed),
        [b.mixed(sizes[dim]) for dim in kept],
        [b.multiply(source.strides[dim], b.mixed(steps[dim])) for dim in kept],
    )


@lowers(memref.ViewOp)
def lower_view(op: memref.ViewOp, b: Converter) -> Lowered:
    source, type, dynamic = b.memref(op.source), op.result.memref_type, iter(op.sizes)
    sizes = [b.mixed(next(dynamic)) if size == DYNAMIC else size for size in type.shape]
    return Descriptor.row_major(b, type, source.allocated, b.offset(source.aligned, i8, b.mixed(op.byte_shift)), sizes)


@lowers(memref.TransposeOp)
def lower_transpose(op: memref.TransposeOp, b: Converter) -> Lowered:
    source = b.memref(op.value)
    order = [each.position for each in op.permutation.results if isinstance(each, Dim)]
    sizes, strides = [source.sizes[dim] for dim in order], [source.strides[dim] for dim in order]
    return source.view(op.result.memref_type, source.offset, sizes, strides)


@lowers(memref.ExpandShapeOp)
def lower_expand_shape(op: memref.ExpandShapeOp, b: Converter) -> Lowered:
    source, sizes = b.memref(op.src), _all_mixed(op.mixed_output_shape, b)
    for group, size in zip(op.reassociation, source.sizes):
        # Where the source settles a size, that is trusted before the operand: the view then cannot outgrow it.
        shape = [op.result.memref_type.shape[dim] for dim in group]
        if shape.count(DYNAMIC) == 1 and (known := prod(each for each in shape if each != DYNAMIC)):
            sizes[group[shape.index(DYNAMIC)]] = b.quotient(size, known)
    strides = [
        b.multiply(inner, stride)
        for group, stride in zip(op.reassociation, source.strides)
        for inner in row_major_strides(b, [sizes[dim] for dim in group])
    ]
    return source.view(op.result.memref_type, source.offset, sizes, strides or [1] * len(sizes))


@lowers(memref.CollapseShapeOp)
def lower_collapse_shape(op: memref.CollapseShapeOp, b: Converter) -> Lowered:
    source, type = b.memref(op.src), op.result.memref_type
    sizes = [b.product(source.sizes[dim] for dim in group) for group in op.reassociation]
    strides = [
        _group_stride(source, group, b) if static == DYNAMIC else static
        for group, static in zip(op.reassociation, layout_of(type)[0])
    ]
    return source.view(type, source.offset, sizes, strides)


def _group_stride(source: Descriptor, group: Sequence[int], b: Converter) -> Mixed:
    """That of the innermost dimension with more than one element. The stride of any other may be anything."""
    stride = source.strides[group[0]]
    for dim in group[1:]:
        size = source.sizes[dim]
        if isinstance(size, Value) and source.type.layout is not None:
            stride = b.select(b.compare("eq", size, 1), b.index(stride), b.index(source.strides[dim]))
        elif size != 1:
            stride = source.strides[dim]
    return stride


@lowers(memref.ReshapeOp)
def lower_reshape(op: memref.ReshapeOp, b: Converter) -> Converted:
    type, shape = op.result.type, b.memref(op.shape)
    if not isinstance(type, MemRefType):
        b.require_branches()
    allocated, aligned, offset = _base(op.source, b)
    aligned = b.offset(aligned, llvm_type(element_type(op.source.type)), offset)

    def size_at(dim: Mixed) -> Value:
        return b.resize(b.load(shape.address(b, [dim]), shape.element), i64, signed=True)

    if isinstance(type, MemRefType):
        sizes = [size_at(dim) if size == DYNAMIC else size for dim, size in enumerate(type.shape)]
        return Descriptor.row_major(b, type, allocated, aligned, sizes)
    rank = shape.sizes[0]
    descriptor, stride = unranked.stack_descriptor(b, rank), b.spill(b.constant(1))

    def write(word: Mixed, value: Value) -> None:
        b.store(value, b.offset(descriptor, i64, word))

    for word, value in ((ALLOCATED, allocated), (ALIGNED, aligned), (OFFSET, b.constant(0))):
        write(word, value)
    with b.loop(rank) as step:
        dim = b.add(b.add(rank, -1), b.multiply(step, -1))
        size, inner = size_at(dim), b.load(stride, i64)
        write(b.add(dim, SIZES), size)
        write(b.add(b.add(dim, SIZES), rank), inner)
        b.store(b.binary(llvm.MulOp, inner, size), stride)
    return unranked.pack(b, rank, descriptor)
