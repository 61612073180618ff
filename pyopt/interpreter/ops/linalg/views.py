"""Linalg's original buffers, ranges and views. A buffer or a view is a `MemRef`, and a range is Python's."""

from __future__ import annotations

from pyopt.dialects.linalg import views
from pyopt.dialects.linalg.view_types import BufferType
from pyopt.interpreter.data import Datum, check_box, defined, index_bits
from pyopt.interpreter.machine import Machine, interprets
from pyopt.interpreter.memory import HEAP, MemRef, row_major
from pyopt.interpreter.ops.memref.access import allocate
from pyopt.interpreter.ops.memref.views import conformed
from pyopt.interpreter.ops.scf import counters
from pyopt.ir import index


@interprets(views.RangeOp)
def make_range(op: views.RangeOp, machine: Machine) -> range:
    return counters(*machine.integers(op.operands, "a range"))


@interprets(views.BufferAllocOp)
def buffer_alloc(op: views.BufferAllocOp, machine: Machine) -> MemRef:
    assert isinstance(op.buffer.type, BufferType)
    type = op.buffer.type.as_memref()
    return allocate(machine, type, machine.fill_sizes(type.shape, op.operands), HEAP)


@interprets(views.BufferDeallocOp)
def buffer_dealloc(op: views.BufferDeallocOp, machine: Machine) -> None:
    machine.memref(op.buffer).buffer.free(op)


@interprets(views.BufferSizeOp, views.DimOp)
def size(op: views.BufferSizeOp | views.DimOp, machine: Machine) -> int:
    return machine.memref(op.operands[0]).sizes[op.dimension if isinstance(op, views.DimOp) else 0]


def _cut(machine: Machine, whole: MemRef, ranges: list[range], kept: list[int]) -> MemRef:
    starts, steps = [each.start for each in ranges], [each.step for each in ranges]
    sizes = machine.reserve([max(-((each.start - each.stop) // each.step), 0) for each in ranges])
    check_box(starts, sizes, steps, whole.sizes)
    return whole._replace(
        offset=whole.locate_unchecked(starts),
        sizes=tuple(sizes[dim] for dim in kept),
        strides=tuple(whole.strides[dim] * steps[dim] for dim in kept),
    )


@interprets(views.ViewOp)
def view(op: views.ViewOp, machine: Machine) -> MemRef:
    ranges = [defined(each, "a range") for each in machine.all(op.ranges)]
    extents = tuple(each.stop for each in ranges)
    whole = machine.memref(op.buffer)._replace(sizes=extents, strides=row_major(extents))
    return _cut(machine, whole, ranges, list(range(len(ranges))))


@interprets(views.SliceOp)
def slice_of_view(op: views.SliceOp, machine: Machine) -> MemRef:
    """A range ends at the end of its dimension, at the latest."""
    base, ranges = machine.memref(op.base), []
    for value, limit in zip(op.indexings, base.sizes):
        if value.type is index:
            ranges.append(range(machine.integer(value), machine.integer(value) + 1))
        else:
            given = defined(machine[value], "a range")
            ranges.append(range(given.start, min(given.stop, limit), given.step))
    kept = [dim for dim, value in enumerate(op.indexings) if value.type is not index]
    return conformed(_cut(machine, base, ranges, kept), op.result.type)


@interprets(views.LoadOp)
def load(op: views.LoadOp, machine: Machine) -> Datum:
    return machine.memref(op.view).load(machine.integers(op.indices))


@interprets(views.StoreOp)
def store(op: views.StoreOp, machine: Machine) -> None:
    machine.memref(op.view).store(machine.integers(op.indices), machine[op.value])


@interprets(views.ForOp)
def counted_loop(op: views.ForOp, machine: Machine) -> None:
    for counter in counters(*machine.integers(op.operands, "a loop bound")):
        machine.run(op.body, [index_bits(counter)])
