"""Transfers: bounds and masks that are not needed, and reads and writes of tensors that cancel.

A write inside a `vector.mask` is never mistaken for a plain one, because its users see the mask's result.
"""

from __future__ import annotations

from pyopt.dialects import arith, memref, tensor
from pyopt.dialects.common.mixed import known, simplified
from pyopt.dialects.vector import BroadcastOp, TransferOp, TransferReadOp, TransferWriteOp, TransposeOp, uniform_mask
from pyopt.dialects.vector.rewrites.matchers import WALK_LIMIT, reroute
from pyopt.dialects.vector.transfers import extents
from pyopt.ir import VectorType
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


def are_disjoint(a: TransferOp, b: TransferOp) -> bool:
    """Whether constant indices keep two transfers of one vector type apart."""
    if a.vector_type is not b.vector_type or not _keeps_elements(a):
        return False
    for dim, (first, second) in enumerate(zip(a.indices, b.indices)):
        i, j = first.constant_int, second.constant_int
        if i is not None and j is not None and i != j:
            size, scalable = extents(a if i < j else b)[dim]
            if size <= abs(i - j) and not scalable:
                return True
    return False


def _keeps_elements(op: TransferOp) -> bool:
    """Whether the vector's elements are those of the base, and not their bits under another type."""
    element = op.base.shaped_type.element
    return op.vector_type.element is (element.element if isinstance(element, VectorType) else element)


def same_place(a: TransferOp, b: TransferOp) -> bool:
    return a.vector_type is b.vector_type and a.permutation_map is b.permutation_map and a.indices == b.indices


def _covers_base(op: TransferOp) -> bool:
    whole = [(size, False) for size in op.base.shaped_type.shape]
    return not op.has_any_mask and all(at.constant_int == 0 for at in op.indices) and extents(op) == whole


def _reads_back(read: TransferReadOp, write: TransferWriteOp) -> bool:
    if write.has_out_of_bounds_dim or not same_place(read, write):
        return False
    if read.mask is None or write.mask not in (None, read.mask):
        return read.mask is write.mask
    # The mask does not matter if the lanes that it turns to padding were written with that very value.
    padding = read.padding.constant
    return padding is not None and arith.uniform_constant(write.value_to_store) is padding


@folds(TransferReadOp)
def read_after_write(op: TransferReadOp) -> Folded:
    """read(write(v, t, i), i) -> v. Writes elsewhere are skipped."""
    write = op.base.producer(TransferWriteOp)
    for _ in range(WALK_LIMIT):
        if write is None or op.is_masked:
            break
        if _reads_back(op, write):
            return write.value_to_store
        write = write.base.producer(TransferWriteOp) if are_disjoint(op, write) else None
    return None


@folds(TransferWriteOp)
def write_of_whole_read(op: TransferWriteOp) -> Folded:
    """write(read(s), t) -> s, if both cover their tensors."""
    read = op.value_to_store.producer(TransferReadOp)
    if read is None or not op.is_on_tensor or read.base.type is not op.base.type or not op.in_bounds:
        return None
    if op.has_out_of_bounds_dim or read.has_out_of_bounds_dim or not op.permutation_map.is_identity:
        return None
    return read.base if read.permutation_map is op.permutation_map and _covers_base(read) and _covers_base(op) else None


@folds(TransferWriteOp)
def write_after_read(op: TransferWriteOp) -> Folded:
    """write(read(t, i), t, i) -> t"""
    read = op.value_to_store.producer(TransferReadOp)
    if read is None or not op.is_on_tensor or read.base is not op.base or op.has_any_mask or read.has_any_mask:
        return None
    return op.base if same_place(read, op) else None


@folds(TransferOp)
def provably_in_bounds(op: TransferOp) -> Folded:
    """transfer -> transfer {in_bounds}, for each dimension in which a constant index and a static size prove it."""
    if not op.has_out_of_bounds_dim:
        return None
    shape, indices, positions = op.base.shaped_type.shape, op.indices, op.permutation_map.dim_positions
    flags = list(op.in_bounds)
    for at, (dim, (size, scalable)) in enumerate(zip(positions, op.vector_type.dims)):
        if dim is not None and not scalable and (start := indices[dim].constant_int) is not None:
            flags[at] |= 0 <= start <= shape[dim] - size
    if all(flag for flag, dim in zip(flags, positions) if dim is not None):
        flags = [True] * len(flags)
    if tuple(flags) == op.in_bounds:
        return None
    op.in_bounds = flags
    return True


@folds(TransferOp)
def full_mask(op: TransferOp) -> Folded:
    """transfer(mask = all true) -> transfer"""
    if op.mask is None or not uniform_mask(op.mask):
        return None
    op.mask = None
    return True


@folds(TransferOp)
def transfer_of_cast(op: TransferOp) -> Folded:
    """transfer(cast(m)) -> transfer(m), and read(cast(t)) -> read(t) if t is at least as static."""
    if not op.is_on_tensor:
        return memref.fold_operand_casts(op)
    return isinstance(op, TransferReadOp) and tensor.fold_operand_casts(op)


@canonicalizes(TransferReadOp)
def rearranging_read_after_write(op: TransferReadOp, rewriter: Rewriter) -> bool:
    """read(write(v, t, i), i) -> transpose(broadcast(v)), if both touch the same elements."""
    write, type = op.base.producer(TransferWriteOp), op.vector_type
    if write is None or op.has_any_mask or write.mask or op.has_out_of_bounds_dim or write.has_out_of_bounds_dim:
        return False
    wanted, written = op.permutation_map.dim_positions, write.permutation_map.dim_positions
    if op.indices != write.indices or extents(op) != extents(write) or set(wanted) - {None} != set(written):
        return False
    if not wanted or not type.element is write.vector_type.element is op.base.shaped_type.element:
        return False
    added = type.rank - len(written)
    new_dims = iter(range(added))
    permutation = [next(new_dims) if dim is None else added + written.index(dim) for dim in wanted]
    wide = VectorType.of_dims([dim for _, dim in sorted(zip(permutation, type.dims))], type.element)
    return rewriter.replace(op, TransposeOp.build(rewriter(BroadcastOp(write.value_to_store, type=wide)), permutation))


@canonicalizes(TransferWriteOp)
def write_after_write(op: TransferWriteOp, rewriter: Rewriter) -> bool:
    """write(w, write(v, t, i), i) -> write(w, t, i). Writes elsewhere that have no other use are skipped."""
    later = op
    for _ in range(WALK_LIMIT):
        earlier = later.base.producer(TransferWriteOp)
        if earlier is None or op.is_masked:
            break
        if earlier.mask is op.mask and same_place(earlier, op):
            rewriter.modified(earlier)
            rewriter.modified(later)
            return reroute(later, earlier.base, 1)
        if not earlier.result.has_one_use or not are_disjoint(earlier, op):
            break
        later = earlier
    return False


@canonicalizes(tensor.InsertSliceOp)
def write_into_inserted_slice(op: tensor.InsertSliceOp, rewriter: Rewriter) -> bool:
    """insert_slice(extract_slice(write(v, s)), t) -> insert_slice(write(v, extract_slice(t)), t), if v covers s.

    The second form can be bufferized in place.
    """
    extract = op.source.producer(tensor.ExtractSliceOp)
    write = extract.source.producer(TransferWriteOp) if extract else None
    if extract is None or write is None or not extract.result.has_one_use or not write.result.has_one_use:
        return False
    if not op.source.tensor_type.rank == len(write.in_bounds) == len(write.indices) or not _covers_base(write):
        return False
    if any(known(stride) != 1 for stride in (*op.mixed_strides, *extract.mixed_strides)):
        return False
    if any(known(offset) != 0 for offset in extract.mixed_offsets):
        return False
    if list(map(simplified, op.mixed_sizes)) != list(map(simplified, extract.mixed_sizes)):
        return False
    box = op.mixed_offsets, op.mixed_sizes, op.mixed_strides
    target = rewriter(tensor.ExtractSliceOp.build(op.dest, *box, op.source.tensor_type))
    op.source = rewriter(TransferWriteOp.build(write.value_to_store, target, write.indices, write.permutation_map))
    rewriter.modified(extract)
    return True
