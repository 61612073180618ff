"""Allocates a loop's scratch buffers once."""

from __future__ import annotations

from pyopt.dialects import memref, scf
from pyopt.ir import Operation, Value
from pyopt.ir.effects import can_run_anywhere
from pyopt.passes.base import TuningPass


class HoistScratch(TuningPass, name="schedule-hoist-scratch"):
    """Move out of a sequential loop each buffer that an iteration allocates and frees, if its size stays the same."""

    def run(self, op: Operation) -> None:
        for free in op.find(memref.DeallocOp):
            allocation = free.memref.producer(memref.AllocOp)
            if allocation is None or allocation.parent is not free.parent:
                continue
            while isinstance(loop := allocation.parent_op, scf.ForOp) and scf.INDEPENDENT not in loop.attrs:
                if not all(_hoist_size(size, loop) for size in allocation.operands):
                    break
                allocation.move_before(loop)
                free.move_after(loop)


def _hoist_size(size: Value, loop: scf.ForOp) -> bool:
    """Whether the size is now computed before the loop."""
    if size.block is not loop.body:
        return True
    op = size.op
    if op is None or op.regions or not can_run_anywhere(op) or not all(_hoist_size(each, loop) for each in op.operands):
        return False
    op.move_before(loop)
    return True
