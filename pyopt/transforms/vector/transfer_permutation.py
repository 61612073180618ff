"""Takes the transposes and broadcasts out of transfers' permutation maps."""

from __future__ import annotations

from pyopt.dialects import vector
from pyopt.dialects.vector.shapes import UNIT_DIM
from pyopt.ir import VectorType, i1
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.vector.building import broadcast, transpose, without_leading
from pyopt.transforms.vector.transfer import Transfer


def _minor_order(transfer: Transfer) -> list[int] | None:
    """The order of dimensions in which the map is a minor identity with some results 0, if there is one."""
    along = transfer.along
    last_dims = range(len(transfer.indices) - len(along), len(transfer.indices))
    if any(dim not in last_dims for dim in transfer.base_dims):
        return None
    repeating = (at for at, dim in enumerate(along) if dim is None)
    return [along.index(dim) if dim in along else next(repeating) for dim in last_dims]


def _plain(op: vector.TransferOp) -> Transfer | None:
    transfer = Transfer.of(op)
    return transfer if transfer.has_same_elements and not op.is_masked else None


@pattern(vector.TransferOp)
def permutation_to_transpose(op: vector.TransferOp, rewriter: Rewriter) -> bool:
    """read(d0, d1 -> d1, d0) -> transpose(read(d0, d1 -> d0, d1)), and likewise before a write."""
    transfer = _plain(op)
    order = _minor_order(transfer) if transfer else None
    if transfer is None or order is None or order == sorted(order):
        return False
    return rewriter.replace(op, transfer.emit_in_order(rewriter, order))


@pattern(vector.TransferReadOp)
def leading_zeros_to_broadcast(op: vector.TransferReadOp, rewriter: Rewriter) -> bool:
    """read(d0, d1 -> 0, d1) -> broadcast(read(d0, d1 -> d1))"""
    read = _plain(op)
    if read is None or _minor_order(read) != list(range(len(read.along))):
        return False
    count = next((at for at, dim in enumerate(read.along) if dim is not None), len(read.along))
    if count == 0:
        return False
    inner = read._replace(
        type=without_leading(read.type, count), along=read.along[count:], in_bounds=read.in_bounds[count:]
    )
    return rewriter.replace(op, broadcast(rewriter, inner.emit(rewriter)[0], read.type))


@pattern(vector.TransferWriteOp)
def add_skipped_dims(op: vector.TransferWriteOp, rewriter: Rewriter) -> bool:
    """write(v, d0, d1 -> d0) -> write(broadcast(v) : 1 x n, d0, d1 -> d1, d0), which is a permutation."""
    write = _plain(op)
    if write is None or _minor_order(write) is not None:
        return False
    used = write.base_dims
    skipped = [dim for dim in range(used[0], len(write.indices)) if dim not in used]
    units = [UNIT_DIM] * len(skipped)
    type = VectorType.of_dims(units + write.type.dims, write.type.element)
    data, mask = broadcast(rewriter, write.data, type), write.mask
    if mask:
        dims = skipped + used
        wider = broadcast(rewriter, mask, VectorType.of_dims(units + mask.vector_type.dims, i1))
        mask = transpose(rewriter, wider, [dims.index(dim) for dim in sorted(dims)])
    along, in_bounds = [*skipped, *write.along], [True] * len(skipped) + list(write.in_bounds)
    wide = write._replace(type=type, along=along, in_bounds=in_bounds, mask=mask, data=data)
    return rewriter.replace(op, wide.emit(rewriter))


@pattern(vector.TransferOp, benefit=2)
def rows_along_memory(op: vector.TransferOp, rewriter: Rewriter) -> bool:
    """Transposes so that rows run along the innermost dimension of the base that the transfer moves in."""
    transfer = _plain(op)
    if transfer is None or not transfer.is_on_memref or len(transfer.along) < 2:
        return False
    if transfer.along[-1] is None or transfer.along[-1] == transfer.base_dims[-1]:
        return False
    if transfer.type.is_scalable:  # A scalable dimension has to stay last, so its lanes are gathered.
        return False
    along = [-1 if dim is None else dim for dim in transfer.along]
    return rewriter.replace(op, transfer.emit_in_order(rewriter, sorted(range(len(along)), key=along.__getitem__)))


TRANSFER_PERMUTATION_PATTERNS = [permutation_to_transpose, add_skipped_dims, leading_zeros_to_broadcast]
