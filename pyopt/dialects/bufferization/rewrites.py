"""Folds and canonicalizations of the bufferization dialect."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, memref, tensor
from pyopt.dialects.bufferization import AllocTensorOp, CloneOp, DeallocOp, ToBufferOp, ToTensorOp
from pyopt.dialects.common.mixed import dynamic_part, join_mixed, static_part
from pyopt.dialects.common.shaped.layouts import forgets
from pyopt.dialects.common.shaped.slices import natural_constants
from pyopt.ir import DYNAMIC, FREE, MemRefType, Operation, TensorType, Value, i1
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds

# alloc_tensor


@canonicalizes(AllocTensorOp)
def alloc_of_constant_sizes(op: AllocTensorOp, rewriter: Rewriter) -> bool:
    """alloc_tensor(4) : tensor<?> -> cast(alloc_tensor() : tensor<4>)"""
    if op.copy is not None:
        return False
    type = op.result.tensor_type
    sizes = natural_constants(join_mixed(type.shape, op.dynamic_sizes))
    if static_part(sizes) == type.shape:
        return False
    known = type.with_shape(static_part(sizes))
    new = AllocTensorOp(dynamic_part(sizes), size_hint=op.size_hint, memory_space=op.memory_space, type=known)
    return rewriter.replace(op, tensor.CastOp(rewriter(new), type=type))


@canonicalizes(tensor.DimOp)
def dim_of_alloc(op: tensor.DimOp, rewriter: Rewriter) -> bool:
    """dim(alloc_tensor(n), 0) -> n"""
    alloc, dim = op.source.producer(AllocTensorOp), op.known_dim
    if alloc is None or dim is None or op.source.tensor_type.shape[dim] != DYNAMIC:
        return False
    return rewriter.replace(op, arith.as_value(rewriter, alloc.result_size(rewriter, 0, dim)))


# to_tensor and to_buffer


@folds(ToTensorOp)
def tensor_of_buffer(op: ToTensorOp) -> Folded:
    """to_tensor(to_buffer(t)) -> t, when no op between them could write to the buffer."""
    seam = op.buffer.producer(ToBufferOp)
    return seam.tensor if seam and seam.next is op and seam.tensor.type is op.result.type else None


@canonicalizes(tensor.DimOp)
def dim_of_tensor(op: tensor.DimOp, rewriter: Rewriter) -> bool:
    """tensor.dim(to_tensor(m), i) -> memref.dim(m, i)"""
    seam = op.source.producer(ToTensorOp)
    return seam is not None and rewriter.replace(op, memref.DimOp(seam.buffer, op.index))


@folds(ToBufferOp)
def buffer_of_tensor(op: ToBufferOp) -> Folded:
    """to_buffer(to_tensor(m)) -> m"""
    seam = op.tensor.producer(ToTensorOp)
    return seam.buffer if seam and seam.buffer.type is op.buffer.type else None


def _is_sure_cast(source: MemRefType, target: MemRefType) -> bool:
    have, want = memref.find_strides(source), memref.find_strides(target)
    if have is None or want is None or not memref.can_cast(source, target):
        return False
    if target.layout is None and source.layout is not None and not target.with_shape(target.shape[1:]).is_static:
        return False  # Unknown strides need not be the row-major ones.
    return not forgets((want.offset, *want.strides), (have.offset, *have.strides))


@canonicalizes(ToBufferOp)
def buffer_of_cast(op: ToBufferOp, rewriter: Rewriter) -> bool:
    """to_buffer(tensor.cast(t)) -> memref.cast(to_buffer(t)), when both are ranked."""
    cast, type = op.tensor.producer(tensor.CastOp), op.buffer.type
    if cast is None or not isinstance(cast.source.type, TensorType) or not isinstance(type, MemRefType):
        return False
    inner = type.with_shape(cast.source.type.shape)
    if not memref.can_cast(inner, type):
        return False
    buffer = rewriter(ToBufferOp(cast.source, read_only=op.read_only, type=inner))
    return rewriter.replace(op, memref.CastOp(buffer, type=type))


@canonicalizes(ToBufferOp)
def buffer_of_other_type(op: ToBufferOp, rewriter: Rewriter) -> bool:
    """to_buffer(to_tensor(m)) -> cast(m), or a copy of m where its layout may not be the wanted one."""
    seam, type = op.tensor.producer(ToTensorOp), op.buffer.type
    if seam is None or not isinstance(have := seam.buffer.type, MemRefType) or not isinstance(type, MemRefType):
        return False
    if _is_sure_cast(have, type):
        return rewriter.replace(op, memref.CastOp(seam.buffer, type=type))
    found = memref.find_strides(type)
    if type.layout is not None and (found is None or DYNAMIC in (found.offset, *found.strides)):
        return False
    sizes = [rewriter(memref.DimOp.build(rewriter, seam.buffer, dim)) for dim in type.dynamic_dims]
    copy = rewriter(memref.AllocOp(sizes, type=type))
    rewriter.insert(memref.CopyOp(seam.buffer, copy))
    return rewriter.replace(op, copy)


@canonicalizes(memref.DimOp)
def dim_of_buffer(op: memref.DimOp, rewriter: Rewriter) -> bool:
    """memref.dim(to_buffer(t), i) -> tensor.dim(t, i)"""
    seam = op.source.producer(ToBufferOp)
    return seam is not None and rewriter.replace(op, tensor.DimOp(seam.tensor, op.index))


@canonicalizes(memref.LoadOp)
def load_of_buffer(op: memref.LoadOp, rewriter: Rewriter) -> bool:
    """load(to_buffer(t), i) -> extract(t, i), when nothing writes to the buffer."""
    seam = op.memref.producer(ToBufferOp)
    if seam is None or not (seam.read_only or all(map(_only_looks, op.memref.uses))):
        return False
    return rewriter.replace(op, tensor.ExtractOp(seam.tensor, op.indices))


def _only_looks(op: Operation) -> bool:
    return isinstance(op, memref.LoadOp | memref.DimOp | memref.RankOp | ToTensorOp)


# clone


@folds(CloneOp)
def clone_of_cast(op: CloneOp) -> Folded:
    """clone(cast(m)) -> clone(m)"""
    return memref.fold_operand_casts(op)


def _frees(op: Operation, buffer: Value | None = None) -> bool:
    return any(kind == FREE and buffer in (None, value) for kind, value in op.effects() or ())


@canonicalizes(CloneOp)
def clone_that_is_not_needed(op: CloneOp, rewriter: Rewriter) -> bool:
    """clone(m) -> m, without the first of the two frees, when nothing else is freed before that."""
    if op.is_unused:
        return rewriter.erase(op)
    source, type = op.input, op.output.type
    if source.type is not type and not memref.can_cast(source.type, type):
        return False
    base = memref.underlying(source)
    frees = [[user for user in buffer.uses if _frees(user, buffer)] for buffer in (op.output, base)]
    if any(len(each) > 1 for each in frees):
        return False
    near = [free for each in frees for free in each if free.parent is op.parent]
    first = op.next
    while near and first is not None and not _frees(first):
        first = first.next
    if first is None or first not in near:
        return False
    rewriter.erase(first)
    return rewriter.replace(op, source if source.type is type else memref.CastOp(source, type=type))


# dealloc


def _set_freed(op: DeallocOp, pairs: Sequence[tuple[Value, Value]]) -> bool:
    if list(pairs) == list(zip(op.memrefs, op.conditions)):
        return False
    op.memrefs = [buffer for buffer, _ in pairs]
    op.conditions = [condition for _, condition in pairs]
    return True


@canonicalizes(DeallocOp)
def dealloc_twice(op: DeallocOp, rewriter: Rewriter) -> bool:
    """dealloc (m, m) if (a, b) -> dealloc (m) if (a or b)"""
    conditions: dict[Value, Value] = {}
    for buffer, condition in zip(op.memrefs, op.conditions):
        earlier = conditions.setdefault(buffer, condition)
        if earlier is not condition:
            conditions[buffer] = rewriter(arith.OrIOp(earlier, condition))
    return _set_freed(op, list(conditions.items()))


@canonicalizes(DeallocOp)
def retain_twice(op: DeallocOp, rewriter: Rewriter) -> bool:
    """dealloc retain (m, m) -> dealloc retain (m)"""
    distinct = list(dict.fromkeys(op.retained))
    if len(distinct) == len(op.retained):
        return False
    spared = dict(zip(distinct, rewriter.insert(DeallocOp(op.memrefs, op.conditions, distinct)).results))
    return rewriter.replace(op, [spared[buffer] for buffer in op.retained])


@canonicalizes(DeallocOp)
def dealloc_of_nothing(op: DeallocOp, rewriter: Rewriter) -> bool:
    """dealloc retain (m) -> false"""
    return not op.memrefs and rewriter.replace(op, [arith.constant(rewriter, 0, i1) for _ in op.results])


@canonicalizes(DeallocOp)
def dealloc_if_false(op: DeallocOp, rewriter: Rewriter) -> bool:
    """dealloc (m, n) if (false, c) -> dealloc (n) if (c)"""
    return _set_freed(op, [pair for pair in zip(op.memrefs, op.conditions) if pair[1].constant_int != 0])


def _allocation(buffer: Value) -> Value:
    metadata = buffer.producer(memref.ExtractStridedMetadataOp)
    return metadata.source if metadata and isinstance(metadata.source.op, memref.Allocation | CloneOp) else buffer


@canonicalizes(DeallocOp)
def dealloc_of_base_buffer(op: DeallocOp, rewriter: Rewriter) -> bool:
    """dealloc (base_buffer(alloc)) -> dealloc (alloc)"""
    return _set_freed(op, list(zip(map(_allocation, op.memrefs), op.conditions)))


@canonicalizes(DeallocOp)
def dealloc_of_unused_alloc(op: DeallocOp, rewriter: Rewriter) -> bool:
    """dealloc (alloc, m) -> dealloc (m), when nothing else uses the allocation."""
    unused = [buffer.op for buffer in op.memrefs if isinstance(buffer.op, memref.Allocation) and buffer.has_one_use]
    _set_freed(op, [pair for pair in zip(op.memrefs, op.conditions) if pair[0].op not in unused])
    for allocation in unused:
        rewriter.erase(allocation)
    return bool(unused)
