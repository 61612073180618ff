"""Gives the temporary buffers of a function places in one allocation.

glibc hands memory back to the system once twice its largest recent block is free. A network frees more than that in
each call, and would then take a page fault for every page again in the next. One block for all is kept from call to
call, and its lowest addresses, which are taken first, stay in cache.
"""

from __future__ import annotations

from pyopt.dialects import arith, func, memref
from pyopt.ir import Block, Builder, FloatType, IntegerType, Operation, bit_width, i8
from pyopt.passes.base import TuningPass
from pyopt.passes.target import KIB, MIB
from pyopt.rewrite import Rewriter

_ALIGNMENT = 64
_LEAST_BYTES = 16 * KIB
"""A rule of thumb: smaller buffers cost no faults, and LLVM may be able to remove them."""
_LEAST_BUFFERS = 3
_MOST_BYTES = 31 * MIB
"""glibc maps each block of 32 MiB or more afresh."""


class ShareBuffers(TuningPass, name="schedule-share-buffers"):
    """Make the large static buffers that a function allocates and frees views of one allocation."""

    def run(self, op: Operation) -> None:
        for function in op.find(func.FuncOp):
            for block in function.body.blocks:
                if len(places := _place(block)) >= _LEAST_BUFFERS:
                    _share(places)


def _bytes(allocation: memref.AllocOp) -> int:
    """0 for a buffer that cannot be a view of bytes, or that its block does not free."""
    type, frees = allocation.result.memref_type, _frees(allocation)
    is_plain = type.is_static and type.layout is None and type.memory_space is None
    is_number = isinstance(type.element, IntegerType | FloatType) and bit_width(type) in (1, 8, 16, 32, 64)
    is_freed = len(frees) == 1 and frees[0].parent is allocation.parent
    if not (is_plain and is_number and is_freed) or (allocation.alignment or 1) > _ALIGNMENT:
        return 0
    return type.count * -(-bit_width(type) // 8)


def _frees(allocation: Operation) -> list[memref.DeallocOp]:
    return [user for user in allocation.result.users if isinstance(user, memref.DeallocOp)]


def _place(block: Block) -> dict[Operation, range]:
    """The bytes of each buffer: the first that are free for as long as it lives."""
    places: dict[Operation, range] = {}
    live: set[range] = set()
    for op in block:
        if isinstance(op, memref.AllocOp) and (size := _bytes(op)) >= _LEAST_BYTES:
            # With a line to spare, buffers whose sizes are powers of two do not start in the same set of the cache.
            start, size = 0, (-(-size // _ALIGNMENT) + 1) * _ALIGNMENT
            for taken in sorted(live, key=lambda taken: taken.start):
                if start + size <= taken.start:
                    break
                start = taken.stop
            if start + size <= _MOST_BYTES:
                places[op] = range(start, start + size)
                live.add(places[op])
        elif isinstance(op, memref.DeallocOp) and op.memref.op is not None and op.memref.op in places:
            live.remove(places[op.memref.op])
    return places


def _share(places: dict[Operation, range]) -> None:
    first, frees = next(iter(places)), [free for each in places for free in _frees(each)]
    size = max(place.stop for place in places.values())
    arena = Builder(first)(memref.AllocOp.build([size], i8, alignment=_ALIGNMENT))
    Builder(max(frees, key=first.block.order_of)).insert(memref.DeallocOp(arena))
    for free in frees:
        free.erase()
    for allocation, place in places.items():
        rewriter = Rewriter(allocation)
        shift = arith.constant(rewriter, place.start)
        rewriter.replace(allocation, memref.ViewOp(arena, shift, [], type=allocation.result.type))
