"""Gives the temporary buffers of a function one allocation, in which those that are never alive together overlap.

With many large buffers, `malloc` keeps handing memory back to the system, and each page then faults in again.
"""

from __future__ import annotations

from pyopt.dialects import arith, func, memref
from pyopt.ir import Block, Builder, FloatType, IntegerType, Operation, bit_width, i8
from pyopt.passes.base import TuningPass
from pyopt.passes.target import LINE_BYTES
from pyopt.rewrite import Rewriter

_LEAST_BYTES = 1 << 14
"""A rule of thumb: `malloc` keeps smaller buffers at hand."""
_MOST_BYTES = 1 << 40
_LEAST_BUFFERS = 3


class ShareArena(TuningPass, name="schedule-share-arena"):
    """Replace the large buffers of static size that a function allocates and frees with views of a single one."""

    def run(self, op: Operation) -> None:
        for function in op.find(func.FuncOp):
            for block in function.regions[0].blocks:
                _share_arena(block)


def _bytes_of(allocation: memref.AllocOp) -> int:
    """Rounded up to the alignment, or 0 if the buffer is not a plain array of numbers."""
    type = allocation.memref.memref_type
    is_dense = type.is_static and type.layout is None and type.memory_space is None
    is_number = isinstance(type.element, FloatType | IntegerType) and bit_width(type.element) in (8, 16, 32, 64)
    if not is_dense or not is_number or (allocation.alignment or 1) > LINE_BYTES:
        return 0
    return -(-type.count * bit_width(type.element) // 8 // LINE_BYTES) * LINE_BYTES


def _temporaries(block: Block) -> dict[memref.AllocOp, memref.DeallocOp]:
    """The buffers worth placing that the block itself allocates and frees, in the order of their ends."""
    return {
        allocation: op
        for op in block
        if isinstance(op, memref.DeallocOp)
        and (allocation := op.memref.producer(memref.AllocOp))
        and allocation.parent is block
        and _LEAST_BYTES <= _bytes_of(allocation) <= _MOST_BYTES
    }


def _offsets(block: Block, temporaries: dict[memref.AllocOp, memref.DeallocOp]) -> dict[memref.AllocOp, int]:
    """Each buffer takes the lowest gap that it fits, whose memory is the most likely to be in cache."""
    offsets: dict[memref.AllocOp, int] = {}
    alive: dict[Operation, tuple[int, int]] = {}
    for op in block:
        alive.pop(op, None)
        if isinstance(op, memref.AllocOp) and op in temporaries:
            offset, size = 0, _bytes_of(op) + LINE_BYTES  # The gap keeps powers of two off the same cache sets.
            for start, end in sorted(alive.values()):
                if offset + size <= start:
                    break
                offset = end
            offsets[op], alive[temporaries[op]] = offset, (offset, offset + size)
    return offsets


def _share_arena(block: Block) -> None:
    temporaries = _temporaries(block)
    if len(temporaries) < _LEAST_BUFFERS:
        return
    offsets = _offsets(block, temporaries)
    size = max(offset + _bytes_of(allocation) for allocation, offset in offsets.items())
    arena = Builder(next(iter(offsets)))(memref.AllocOp.build([size], i8, alignment=LINE_BYTES))
    Builder(list(temporaries.values())[-1]).insert(memref.DeallocOp(arena))
    for allocation, free in temporaries.items():
        free.erase()
        rewriter = Rewriter(allocation)
        offset = arith.constant(rewriter, offsets[allocation])
        rewriter.replace(allocation, memref.ViewOp(arena, offset, [], type=allocation.memref.type))
