"""The models of the bufferization dialect's ops on tensors."""

from __future__ import annotations

from pyopt.define import CallLike, RegionBranch, SelectLike, ViewLike
from pyopt.dialects import bufferization, func, memref
from pyopt.dialects.memref.casts import memory_space
from pyopt.ir import FREE, MemRefType, Operation, Value, is_memref
from pyopt.transforms.bufferize.analysis import Analysis
from pyopt.transforms.bufferize.buffer_types import BufferTypes
from pyopt.transforms.bufferize.buffers import buffer_type
from pyopt.transforms.bufferize.conventions import Conventions
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.later_writes import frees, readers_of
from pyopt.transforms.bufferize.model import bufferizes
from pyopt.transforms.bufferize.placements import as_insertion
from pyopt.transforms.bufferize.places import READ_ONLY, Place, Storage
from pyopt.transforms.bufferize.sharing import (
    Sharing,
    nothing_shared,
    updates,
)


def _infer_alloc_tensor(op: bufferization.AllocTensorOp, types: BufferTypes) -> None:
    space = op.memory_space or memory_space(types.of(op.copy) if op.copy else types.of_new(op.result))
    types.define(op.result, buffer_type(op.result.type, True, space))


@bufferizes(
    bufferization.AllocTensorOp, sharing=nothing_shared, infer=_infer_alloc_tensor, is_blank=lambda op: not op.copy
)
def convert_alloc_tensor(op: bufferization.AllocTensorOp, b: Converter) -> None:
    space = None if b.options.whole_program else op.memory_space
    if op.copy is None:
        b.postpone(op.result, lambda: b.allocate(op.result.type, op.dynamic_sizes, space))
    elif not op.result.uses and not b.options.whole_program:
        b.erase(op)
    elif space is None:
        b.finish(op, b.duplicate(op.copy))
    else:
        source = b.buffer(op.copy)
        b.finish(op, b.copy(source, b.allocate_like(source, space)))


@bufferizes(bufferization.DeallocTensorOp, sharing=lambda op, conventions: Sharing(unread=[0]))
def convert_dealloc_tensor(op: bufferization.DeallocTensorOp, b: Converter) -> None:
    """In a whole program, every tensor's buffer is freed anyway."""
    if not b.options.whole_program:
        b.insert(memref.DeallocOp(b.buffer(op.tensor)))
    b.erase(op)


@bufferizes(
    bufferization.MaterializeInDestinationOp,
    sharing=lambda op, conventions: updates(op, [1])._replace(pinned=[1] if op.updated else []),
    ignores=lambda op, at: at == 1,
    inserts=True,
    is_elementwise=lambda op, read, written: True,
    place=as_insertion,
)
def convert_materialize(op: bufferization.MaterializeInDestinationOp, b: Converter) -> None:
    source, dest = b.source_and_dest(op)
    if op not in b.plan.in_position and (source is not dest or not b.options.whole_program):
        b.copy(source, dest)
    if op.updated:
        b.define(op.updated, dest)
    b.erase(op)


def _borrowed(op: bufferization.ToTensorOp, analysis: Analysis) -> Place:
    if not op.restrict:
        return analysis.copy(op, 0)  # Stores to the buffer must not change the tensor.
    timeline = analysis.timeline
    freed = min(
        (timeline.end[user] for user in op.buffer.uses if user in timeline.end and frees(user, op.buffer)), default=None
    )
    if freed is None:
        return Place(Storage(is_borrowed=True), analysis.now if op.writable else READ_ONLY)
    # No tensor may lie in the buffer once that is freed.
    for user in filter(timeline.end.__contains__, readers_of(op.result)):
        hands_on = user.is_terminator or isinstance(user, CallLike | RegionBranch | SelectLike)
        if hands_on or timeline.needed_until(user, analysis.now) > freed:
            return analysis.copy(op, 0)
    return Place.read_only()


def _is_sliceable(buffer: Value) -> bool:
    return not isinstance(buffer.type, MemRefType) or memref.is_strided(buffer.type)


def _infer_to_tensor(op: bufferization.ToTensorOp, types: BufferTypes) -> None:
    types.define(op.result, op.buffer.type if _is_sliceable(op.buffer) else buffer_type(op.result.type))


@bufferizes(
    bufferization.ToTensorOp,
    sharing=lambda op, conventions: Sharing(read_only=() if op.writable and op.restrict else op.results),
    infer=_infer_to_tensor,
    place=lambda op, analysis: analysis.define(op.result, _borrowed(op, analysis)),
)
def convert_to_tensor(op: bufferization.ToTensorOp, b: Converter) -> None:
    buffer = op.buffer
    if not _is_sliceable(buffer) and any(map(b.is_known, op.result.uses)):
        dense = b.allocate_like(buffer)
        with b.each_index(dense) as at:
            b.insert(memref.StoreOp(b(memref.LoadOp(buffer, at)), dense, at))
        buffer = dense
    elif (op, 0) in b.plan.copied or (b.options.whole_program and not isinstance(buffer.type, MemRefType)):
        buffer = b.clone_as(buffer, buffer_type(op.result.type))
    if b.options.whole_program:
        b.finish(op, buffer)
    else:
        b.define(op.result, buffer)  # The op stays for as long as an unknown op uses it.


@bufferizes(
    bufferization.ToBufferOp,
    sharing=lambda op, conventions: Sharing(written=[] if op.read_only else [0], exposed=[0] if op.buffer.uses else []),
    place=lambda op, analysis: (analysis.expose if op.read_only else analysis.give_away)(op, 0),
)
def convert_to_buffer(op: bufferization.ToBufferOp, b: Converter) -> None:
    type = op.buffer.type
    if op.tensor not in b.buffers and not b.options.whole_program:
        return
    if isinstance(type, MemRefType) and not memref.is_strided(type):
        raise op.error(f"cannot be bufferized, since the layout of '{type}' is not strided")
    if b.options.whole_program and _is_taken_over(op.buffer, b.conventions):
        b.replace(op, b.clone_buffer(b.buffer(op.tensor), type))
    else:
        b.replace(op, b.coerce(b.operand(op, 0), type))


def _is_taken_over(buffer: Value, conventions: Conventions) -> bool:
    """Whether the program may free a buffer or keep it, and so must get one that is its own."""
    seen, pending = {buffer}, [buffer]
    while pending:
        value = pending.pop()
        for user in value.uses:
            aliases = list(user.results[:1]) if isinstance(user, ViewLike) else []
            callee = conventions.callee(user)
            if callee is not None and not callee.is_declaration:
                aliases = [arg for arg, operand in zip(callee.entry.args, user.operands) if operand is value]
            elif not aliases and _may_keep(user, value):
                return True
            pending += [alias for alias in aliases if alias not in seen]
            seen.update(aliases)
    return False


def _may_keep(user: Operation, buffer: Value) -> bool:
    return (
        user.is_terminator
        or any(is_memref(result.type) for result in user.results)
        or any(kind == FREE for kind, _ in user.effects() or ())
        or isinstance(user, memref.ExtractAlignedPointerAsIndexOp | bufferization.DeallocOp | func.CallIndirectOp)
        or user.dialect == "builtin"
        or (isinstance(user, memref.StoreOp) and user.value is buffer)
    )
