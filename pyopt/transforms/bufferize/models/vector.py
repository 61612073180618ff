"""The models of the ops that move vectors from and to tensors."""

from __future__ import annotations

from pyopt.dialects import vector
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.model import bufferizes
from pyopt.transforms.bufferize.models.common import convert_in_place
from pyopt.transforms.bufferize.sharing import (
    in_destinations,
    nothing_shared,
    updating,
)


@bufferizes(vector.GatherOp, sharing=nothing_shared)
def convert_vector_gather(op: vector.GatherOp, b: Converter) -> None:
    """Its index vector counts elements in row-major order."""
    op.set_operand(0, b.row_major(b.buffer(op.base)))


@bufferizes(vector.ScatterOp, sharing=updating(0))
def convert_vector_scatter(op: vector.ScatterOp, b: Converter) -> None:
    buffer = b.operand(op, 0)
    dense = b.row_major(buffer)
    for result in op.results:
        b.buffers[result] = buffer
    op.set_operand(0, dense)
    op.set_result_types([])
    if not b.fits(buffer, dense.type):
        b.move_after(op).copy(dense, buffer)


def _writes_whole_tensor(op: vector.TransferWriteOp) -> bool:
    return (
        not op.has_any_mask
        and op.permutation_map.is_identity
        and op.vector_type.rank == op.base.shaped_type.rank
        and all(0 <= size <= written for size, written in zip(op.base.shaped_type.shape, op.vector_type.shape))
        and all(index.constant_int == 0 for index in op.indices)
    )


@bufferizes(vector.TransferReadOp, sharing=nothing_shared)
def convert_read(op: vector.TransferReadOp, b: Converter) -> None:
    op.set_operands(b.operands(op))


@bufferizes(
    vector.TransferWriteOp, sharing=in_destinations, ignores=lambda op, at: at == 1 and _writes_whole_tensor(op)
)
def convert_write(op: vector.TransferWriteOp, b: Converter) -> None:
    convert_in_place(op, b)
