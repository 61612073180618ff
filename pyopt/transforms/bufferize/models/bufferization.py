"""The models of the bufferization dialect's ops on tensors."""

from __future__ import annotations

from pyopt.define import ViewLike
from pyopt.dialects import bufferization, func, memref
from pyopt.ir import FREE, MemRefType, Operation, Value, is_memref
from pyopt.transforms.bufferize.analysis import Analysis
from pyopt.transforms.bufferize.buffers import buffer_type
from pyopt.transforms.bufferize.conventions import Conventions
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.model import bufferizes
from pyopt.transforms.bufferize.placements import (
    as_insertion,
    in_new_buffers,
    no_tensor_results,
)
from pyopt.transforms.bufferize.places import READ_ONLY, Place, Storage


@bufferizes(bufferization.AllocTensorOp, place=in_new_buffers, is_blank=lambda op: not op.copy)
def convert_alloc_tensor(op: bufferization.AllocTensorOp, b: Converter) -> None:
    space = None if b.options.whole_program else op.memory_space
    if op.copy is None:
        b.postpone(op.result, lambda: b.allocate(op.result.type, op.dynamic_sizes, space))
    elif space is None:
        b.finish(op, b.duplicate(op.copy))
    else:
        source = b.buffer(op.copy)
        b.finish(op, b.copy(source, b.allocate_like(source, space)))


@bufferizes(bufferization.DeallocTensorOp, place=no_tensor_results)
def convert_dealloc_tensor(op: bufferization.DeallocTensorOp, b: Converter) -> None:
    """In a whole program, every tensor's buffer is freed anyway."""
    if not b.options.whole_program:
        b.insert(memref.DeallocOp(b.buffer(op.tensor)))
    b.erase(op)


@bufferizes(bufferization.MaterializeInDestinationOp, place=as_insertion, ignores=lambda op, at: at == 1)
def convert_materialize(op: bufferization.MaterializeInDestinationOp, b: Converter) -> None:
    source, dest = b.operands(op)
    if op not in b.plan.in_position and source is not dest:
        b.copy(source, dest)
    if op.updated:
        b.define(op.updated, dest)
    b.erase(op)


def _borrowed(op: bufferization.ToTensorOp, analysis: Analysis) -> Place:
    if analysis.options.whole_program and not op.restrict:
        return analysis.copy(op, 0)  # Stores to the buffer must not change the tensor.
    return Place(Storage(is_borrowed=True), analysis.now if op.writable and op.restrict else READ_ONLY)


@bufferizes(bufferization.ToTensorOp, place=lambda op, analysis: analysis.define(op.result, _borrowed(op, analysis)))
def convert_to_tensor(op: bufferization.ToTensorOp, b: Converter) -> None:
    buffer = op.buffer
    is_sliceable = not isinstance(buffer.type, MemRefType) or memref.is_strided(buffer.type)
    if not is_sliceable:
        dense = b.allocate_like(buffer)
        with b.each_index(dense) as at:
            b.insert(memref.StoreOp(b(memref.LoadOp(buffer, at)), dense, at))
        buffer = dense
    elif (op, 0) in b.plan.copied or (b.options.whole_program and not isinstance(buffer.type, MemRefType)):
        buffer = b.clone_as(buffer, buffer_type(op.result.type))
    b.finish(op, buffer)


@bufferizes(
    bufferization.ToBufferOp,
    place=lambda op, analysis: (analysis.expose if op.read_only else analysis.give_away)(op, 0),
)
def convert_to_buffer(op: bufferization.ToBufferOp, b: Converter) -> None:
    type = op.buffer.type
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
