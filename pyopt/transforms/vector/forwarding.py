"""Forwards a transfer's write to the reads after it, and erases the writes that are overwritten unread.

As in MLIR, two arguments of a function are taken not to overlap.
"""

from __future__ import annotations

from pyopt.analysis.alias import AliasAnalysis
from pyopt.analysis.control_flow import runs_one_region
from pyopt.dialects.vector import TransferOp, TransferReadOp, TransferWriteOp
from pyopt.dialects.vector.rewrites.transfers import are_disjoint, same_place
from pyopt.ir import READ, Block, Operation
from pyopt.rewrite import Rewriter

_MOST_WRITES = 256
"""To remember at a time, so that a long block takes linear time."""


def _same_memory(a: TransferOp, b: TransferOp) -> bool:
    return a.base is b.base and same_place(a, b)


def _is_plain_write(op: Operation) -> bool:
    return isinstance(op, TransferWriteOp) and not op.is_on_tensor and not op.is_masked


class _Optimizer:
    def __init__(self, root: Operation, rewriter: Rewriter) -> None:
        self.aliases, self.rewriter = AliasAnalysis(root, distinct_arguments=True), rewriter

    def touches(self, op: Operation, write: TransferWriteOp) -> bool:
        if isinstance(op, TransferOp) and op.base is write.base and are_disjoint(op, write):
            return False
        return self.aliases.may_access(op, write.base)

    def untouched(self, writes: list[TransferWriteOp], ops: list[Operation]) -> list[TransferWriteOp]:
        return [write for write in writes[-_MOST_WRITES:] if not any(self.touches(op, write) for op in ops)]

    def forward(self, block: Block, writes: list[TransferWriteOp]) -> None:
        """Memory still holds the vector of each of `writes`."""
        for op in block:
            if isinstance(op, TransferReadOp) and not (op.has_any_mask or op.has_out_of_bounds_dim):
                if source := next((write for write in writes if _same_memory(write, op)), None):
                    self.rewriter.replace(op, source.value_to_store)
                continue
            before = writes
            if writes:
                writes = self.untouched(writes, [each for each in op.walk() if _may_change_memory(each)])
            for region in op.regions:
                inherited = before if runs_one_region(op) and len(region.blocks) == 1 else writes
                for inner in region.blocks:
                    self.forward(inner, [] if op.is_isolated else inherited)
            if isinstance(op, TransferWriteOp) and _is_plain_write(op) and op.mask is None:
                writes = [*writes, op]

    def erase_overwritten(self, block: Block) -> None:
        later: list[TransferWriteOp] = []
        for op in reversed(block.ops):
            if not (isinstance(op, TransferWriteOp) and _is_plain_write(op)):
                later = later and self.untouched(later, [each for each in op.walk() if _may_read(each)])
            elif any(_same_memory(op, write) and write.mask in (None, op.mask) for write in later):
                self.rewriter.erase(op)
            else:
                later = [*later[-_MOST_WRITES:], op]


def _may_change_memory(op: Operation) -> bool:
    effects = op.effects()
    return effects is None or any(kind != READ for kind, _ in effects)


def _may_read(op: Operation) -> bool:
    effects = op.effects()
    return effects is None or any(kind == READ for kind, _ in effects)


def optimize_transfers(root: Operation, rewriter: Rewriter) -> None:
    """MLIR: transferOpflowOpt."""
    optimizer = _Optimizer(root, rewriter)
    for block in [block for region in root.regions for block in region.blocks]:
        optimizer.forward(block, [])
    for block in [block for op in root.walk() for region in op.regions for block in region.blocks]:
        optimizer.erase_overwritten(block)
