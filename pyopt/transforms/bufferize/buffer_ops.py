"""Lowers the bufferization dialect's ops on buffers to the memref dialect."""

from __future__ import annotations

from pyopt.dialects import bufferization, memref
from pyopt.ir import MemRefType, Operation
from pyopt.passes.base import Pass
from pyopt.transforms.bufferize.buffers import BufferBuilder
from pyopt.transforms.deallocation.lowering import lower_deallocations


def _lower_clone(op: bufferization.CloneOp, b: BufferBuilder) -> None:
    source, type = op.input, op.output.type
    if source.type is not type and not memref.can_cast(source.type, type):
        raise op.error(f"cannot be lowered: no buffer is both a '{source.type}' and a '{type}'")
    if isinstance(type, MemRefType) and not memref.is_strided(type):
        raise op.error(f"cannot be lowered: the layout of '{type}' is not strided")
    b.replace(op, b.clone_buffer(b.cast(source, type), type))


def lower_buffer_ops(root: Operation, use_helper: bool = False) -> None:
    builder = BufferBuilder(alignment=64)
    for op in root.find(bufferization.CloneOp):
        _lower_clone(op, builder.move_to(op))
    lower_deallocations(root, use_helper)


class ConvertBufferizationToMemRef(Pass, name="convert-bufferization-to-memref"):
    """Lower bufferization.clone and bufferization.dealloc to the memref dialect."""

    def run(self, op: Operation) -> None:
        lower_buffer_ops(op, use_helper=True)
