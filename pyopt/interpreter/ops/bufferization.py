"""The ops between tensors and buffers. A tensor is a value, so crossing over copies."""

from __future__ import annotations

from pyopt.dialects import bufferization
from pyopt.interpreter.data import Array, Datum, Undefined, require, spread
from pyopt.interpreter.machine import Machine, interprets
from pyopt.interpreter.memory import HEAP, MemRef
from pyopt.interpreter.ops.memref.access import buffer_with, contents
from pyopt.ir import is_tensor


@interprets(bufferization.AllocTensorOp)
def alloc_tensor(op: bufferization.AllocTensorOp, machine: Machine) -> Array:
    if op.copy:
        return machine.array(op.copy)
    return spread(Undefined.uninitialized(op), machine.shape(op.result.type, op.dynamic_sizes))


@interprets(bufferization.DeallocTensorOp)
def dealloc_tensor(op: bufferization.DeallocTensorOp, machine: Machine) -> None:
    pass


@interprets(bufferization.MaterializeInDestinationOp)
def materialize(op: bufferization.MaterializeInDestinationOp, machine: Machine) -> Array:
    source = machine.array(op.source)
    require(machine.sizes(op.source) == machine.sizes(op.dest), "the source and the destination differ in shape")
    if not is_tensor(op.dest.type):
        machine.memref(op.dest).assign(source)
    return source


@interprets(bufferization.ToTensorOp)
def to_tensor(op: bufferization.ToTensorOp, machine: Machine) -> Array:
    if op.writable:
        machine.lent.add(machine.memref(op.buffer).buffer)
    return contents(machine, op.buffer)


@interprets(bufferization.ToBufferOp)
def to_buffer(op: bufferization.ToBufferOp, machine: Machine) -> MemRef:
    return buffer_with(machine, op.buffer.type, machine.array(op.tensor), HEAP)


@interprets(bufferization.CloneOp)
def clone(op: bufferization.CloneOp, machine: Machine) -> MemRef:
    return buffer_with(machine, op.output.type, contents(machine, op.input), HEAP)


@interprets(bufferization.DeallocOp)
def dealloc(op: bufferization.DeallocOp, machine: Machine) -> list[Datum]:
    """Frees each owned buffer once, unless it is retained. Tells for each retained memref whether it is owned."""
    conditions = machine.integers(op.conditions, "whether to free")
    owned = dict.fromkeys(machine.memref(value).buffer for value, owns in zip(op.memrefs, conditions) if owns)
    retained = [machine.memref(value).buffer for value in op.retained]
    for buffer in owned:
        if buffer not in retained:
            buffer.free(op)
    return [int(buffer in owned) for buffer in retained]
