"""Lowers the bufferization dialect's ops on buffers to the memref dialect."""

from __future__ import annotations

from pyopt.dialects import arith, bufferization, memref
from pyopt.ir import MemRefType, Operation, Value, i1
from pyopt.passes.base import Pass
from pyopt.transforms.bufferize.buffers import BufferBuilder
from pyopt.transforms.bufferize.flags import same_allocation
from pyopt.transforms.bufferize.ownership import free_if


def _lower_clone(op: bufferization.CloneOp, b: BufferBuilder) -> None:
    source, type = op.input, op.output.type
    if source.type is not type and not memref.can_cast(source.type, type):
        raise op.error(f"cannot be lowered: no buffer is both a '{source.type}' and a '{type}'")
    if isinstance(type, MemRefType) and not memref.is_strided(type):
        raise op.error(f"cannot be lowered: the layout of '{type}' is not strided")
    b.replace(op, b.clone_buffer(b.cast(source, type), type))


def _lower_dealloc(op: bufferization.DeallocOp, b: BufferBuilder) -> None:
    """A buffer is freed if its condition holds, it is not retained, and it is not freed as an earlier operand."""
    true = arith.constant(b, 1, i1)
    spared = [arith.constant(b, 0, i1)] * len(op.retained)
    freed: list[tuple[Value, Value]] = []

    def both(first: Value, second: Value) -> Value:
        return b.folded(arith.AndIOp(first, second))

    def unless(condition: Value, exception: Value) -> Value:
        return both(condition, b.folded(arith.XOrIOp(exception, true)))

    for buffer, condition in zip(op.memrefs, op.conditions):
        frees = condition
        for at, retained in enumerate(op.retained):
            same = same_allocation(b, buffer, retained)
            spared[at] = b.folded(arith.OrIOp(spared[at], both(condition, same)))
            frees = unless(frees, same)
        for earlier, was_freed in freed:
            frees = unless(frees, both(was_freed, same_allocation(b, buffer, earlier)))
        freed.append((buffer, frees))
    for buffer, frees in freed:
        if frees.constant_int != 0:
            free_if(b, buffer, None if frees.constant_int else frees)
    b.replace(op, spared)


def lower_buffer_ops(root: Operation, clones: bool = True) -> None:
    builder = BufferBuilder(alignment=64)
    for op in root.walk():
        if clones and isinstance(op, bufferization.CloneOp):
            _lower_clone(op, builder.move_to(op))
        elif isinstance(op, bufferization.DeallocOp):
            _lower_dealloc(op, builder.move_to(op))


class ConvertBufferizationToMemRef(Pass, name="convert-bufferization-to-memref"):
    """Lower bufferization.clone and bufferization.dealloc to the memref dialect."""

    def run(self, op: Operation) -> None:
        lower_buffer_ops(op)


class LowerDeallocations(Pass, name="bufferization-lower-deallocations"):
    """Lower bufferization.dealloc to memref.dealloc under conditions."""

    def run(self, op: Operation) -> None:
        lower_buffer_ops(op, clones=False)
