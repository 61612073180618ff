"""`-optimize-allocation-liveness`: frees a buffer as early as its block allows."""

from __future__ import annotations

from pyopt.analysis.buffer_flow import BufferViewFlow
from pyopt.dialects import affine, memref
from pyopt.ir import ALLOCATE, FREE, Operation, Value, is_memref
from pyopt.passes.base import Pass


def only_free_of(buffer: Value) -> Operation | None:
    """The op that frees the buffer and does nothing else, if there is just one and it is in the buffer's block."""
    frees = [user for user in buffer.uses if (FREE, buffer) in (user.effects() or ())]
    if len(frees) != 1 or frees[0].parent is not buffer.block or frees[0].results or len(frees[0].operands) > 1:
        return None
    return frees[0]


class OptimizeAllocationLiveness(Pass, name="optimize-allocation-liveness"):
    """Move the free of a buffer up to just after the last use of any view of it."""

    def run(self, op: Operation) -> None:
        flow = BufferViewFlow(op)
        for allocation in op.walk():
            for kind, buffer in allocation.effects() or ():
                if kind == ALLOCATE and buffer and is_memref(buffer.type) and (free := only_free_of(buffer)):
                    free.move_after(_last_use(allocation, buffer, free, flow))


def _last_use(allocation: Operation, buffer: Value, free: Operation, flow: BufferViewFlow) -> Operation:
    """The op after which the buffer can be freed. That is the free itself if some use cannot be seen."""
    reach = flow.reach(buffer)
    if reach.is_hidden:
        return free
    last = allocation
    for user in (user for alias in reach.aliases for user in alias.uses if user is not free):
        around = user.ancestor_in(free.block)
        # A DMA goes on after its op.
        if around is None or free.is_before(around) or isinstance(user, memref.DmaStartOp | affine.AffineDmaStartOp):
            return free
        if last.is_before(around):
            last = around
    return last
