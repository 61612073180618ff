"""The loads and stores of the memref and vector dialects, for patterns that send them to another memref."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import affine, memref, vector
from pyopt.ir import Operation, Value

ScalarAccess = memref.LoadOp | memref.StoreOp
ContiguousAccess = vector.LoadOp | vector.StoreOp | vector.MaskedLoadOp | vector.MaskedStoreOp
Transfer = vector.TransferReadOp | vector.TransferWriteOp
Access = ScalarAccess | ContiguousAccess | Transfer

SCALAR = (memref.LoadOp, memref.StoreOp)
CONTIGUOUS = (vector.LoadOp, vector.StoreOp, vector.MaskedLoadOp, vector.MaskedStoreOp)
TRANSFERS = (vector.TransferReadOp, vector.TransferWriteOp)
DMA_WAITS = (memref.DmaWaitOp, affine.AffineDmaWaitOp)
"""Their effects are unknown, so that nothing moves across them, but they only look at their tags."""


def accessed(op: Access) -> Value:
    return op.memref if isinstance(op, ScalarAccess) else op.base


def set_place(op: Access, buffer: Value, indices: Sequence[Value]) -> None:
    op.indices = indices
    op.set_operand(op.operand_span("indices").start - 1, buffer)


def statement(op: Operation) -> Operation:
    """The op, or the `vector.mask` around it, whose region has room for nothing else."""
    return op.parent_op if isinstance(op.parent_op, vector.MaskOp) else op
