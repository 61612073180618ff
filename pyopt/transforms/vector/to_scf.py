"""Lowers transfers to ones of lower rank, unrolled or in loops, and strided rows to loops over their lanes."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import memref, vector
from pyopt.dialects.scf.building import count_to, update_if
from pyopt.ir import Builder, MemRefType, Operation, Value, VectorType
from pyopt.passes.base import InertOption, Option, Pass
from pyopt.rewrite import Pattern, Rewriter, apply_greedily, pattern
from pyopt.transforms.vector.building import (
    Position,
    both,
    broadcast,
    extract,
    insert,
    lane_count,
    poison,
    positions,
    without_leading,
)
from pyopt.transforms.vector.mask import LOWER_MASKED_TRANSFERS
from pyopt.transforms.vector.printing import print_by_extracts
from pyopt.transforms.vector.scratch import scratch
from pyopt.transforms.vector.transfer import Slicer, Transfer
from pyopt.transforms.vector.transfer_permutation import TRANSFER_PERMUTATION_PATTERNS


def _guarded(builder: Builder, part: Transfer, is_inside: Value | bool, with_masks: bool) -> Sequence[Value]:
    """Emits a transfer that happens only if `is_inside`: in a branch, or else with that in its mask."""
    if is_inside is True:
        return part.emit(builder)
    if is_inside and with_masks and not part.has_vector_elements:
        return part._replace(mask=both(builder, part.mask, broadcast(builder, is_inside, part.mask_type))).emit(builder)
    untouched = [broadcast(builder, part.data, part.type)] if part.is_read else [] if part.is_on_memref else [part.base]
    return update_if(builder, is_inside, lambda: part.emit(builder), untouched) if is_inside else untouched


def _unrolled(builder: Builder, whole: Transfer, depth: int, with_masks: bool) -> Sequence[Value]:
    slicer, places = Slicer(builder, whole, depth), positions(whole.type.shape[:depth])
    if whole.is_read:
        result = poison(builder, whole.type) if with_masks else broadcast(builder, whole.data, whole.type)
        parts: dict[Position, Value] = {}  # A slice that repeats is read once.
        for at in places:
            key = tuple(at[dim] for dim in slicer.moving)
            if key not in parts:
                (parts[key],) = _guarded(builder, slicer.slice(at), slicer.is_inside(at), with_masks)
            result = insert(builder, _as_part(builder, parts[key]), result, *at)
        return [result]
    results: Sequence[Value] = [] if whole.is_on_memref else [whole.base]
    for at in places:
        part = slicer.slice(at)
        data = broadcast(builder, extract(builder, whole.data, *at), part.type)
        part = part._replace(data=data, base=results[0] if results else whole.base)
        results = _guarded(builder, part, slicer.is_inside(at), with_masks)
    return results


def _as_part(builder: Builder, value: Value) -> Value:
    """What `vector.insert` takes: a scalar in place of a 0-D vector."""
    return value if value.vector_type.rank else extract(builder, value)


def _looped(builder: Builder, whole: Transfer, depth: int) -> Sequence[Value]:
    """Goes through a buffer, since a loop cannot pick the rows of a vector."""
    slicer, shape = Slicer(builder, whole, depth), whole.type.shape[:depth]
    buffer = scratch(builder, MemRefType((), whole.type))
    if not whole.is_read:
        builder.insert(memref.StoreOp(whole.data, buffer, []))
    parts = builder(vector.TypeCastOp(buffer, type=MemRefType(shape, without_leading(whole.type, depth))))

    def nest(at: list[Value]) -> Sequence[Value]:
        if len(at) < depth:
            return count_to(builder, shape[len(at)], lambda counter, _: nest([*at, counter]))
        part = slicer.slice(at)
        if not whole.is_read:
            part = part._replace(data=builder(memref.LoadOp(parts, at)))
        for value in _guarded(builder, part, slicer.is_inside(at), with_masks=False):
            builder.insert(memref.StoreOp(value, parts, at))
        return []

    nest([])
    return [builder(memref.LoadOp(buffer, []))] if whole.is_read else []


def _depth(op: vector.TransferOp, target_rank: int) -> int:
    """How many leading dimensions to cut, which is 0 if they cannot be."""
    type, element = op.vector_type, op.base.shaped_type.element
    depth = min(type.rank - target_rank, len(op.in_bounds))
    if isinstance(element, VectorType):
        depth = len(op.in_bounds)
    if op.is_masked or depth <= 0 or element not in (type.element, without_leading(type, depth)):
        return 0
    return [*type.scalable[:depth], True].index(True)


@pattern(vector.TransferOp)
def transfer_by_masked_rows(op: vector.TransferOp, rewriter: Rewriter) -> bool:
    """A transfer on a memref -> one for each row, masked off if the row is out of bounds."""
    depth = 0 if op.is_on_tensor else _depth(op, 1)
    return depth > 0 and rewriter.replace(op, _unrolled(rewriter, Transfer.of(op), depth, with_masks=True))


@pattern(vector.TransferOp)
def strided_row_to_loop(op: vector.TransferOp, rewriter: Rewriter) -> bool:
    """A transfer of one row whose lanes are apart in memory -> a loop of scalar loads or stores."""
    row = Transfer.of(op)
    if op.is_masked or op.is_on_tensor or row.type.rank != 1 or row.is_contiguous_row:
        return False
    if op.base.memref_type.element is not row.type.element or not row.base_dims:
        return False
    slicer = Slicer(rewriter, row._replace(mask=None), 1)

    def step(lane: Value, carried: Sequence[Value]) -> Sequence[Value]:
        def move() -> Sequence[Value]:
            indices = slicer.slice([lane]).indices
            if row.is_read:
                return [insert(rewriter, rewriter(memref.LoadOp(row.base, indices)), carried[0], lane)]
            rewriter.insert(memref.StoreOp(extract(rewriter, row.data, lane), row.base, indices))
            return []

        is_inside = slicer.is_inside([lane])
        condition = is_inside if isinstance(is_inside, Value) else None
        if row.mask:
            condition = both(rewriter, condition, extract(rewriter, row.mask, lane))
        return update_if(rewriter, condition, move, carried)

    inits = [broadcast(rewriter, row.data, row.type)] if row.is_read else []
    return rewriter.replace(op, count_to(rewriter, lane_count(rewriter, row.type), step, inits))


def transfer_to_scf(target_rank: int = 1, full_unroll: bool = False, lower_tensors: bool = False) -> list[Pattern]:
    @pattern(vector.TransferOp)
    def transfer_by_slices(op: vector.TransferOp, rewriter: Rewriter) -> bool:
        """A transfer -> one of the target rank for each slice, in an `scf.if` if it may be out of bounds."""
        depth, type = _depth(op, target_rank), op.vector_type
        if depth == 0 or (op.is_on_tensor and not lower_tensors):
            return False
        if full_unroll or op.is_on_tensor or depth == type.rank or type.is_scalable:
            return rewriter.replace(op, _unrolled(rewriter, Transfer.of(op), depth, with_masks=False))
        return rewriter.replace(op, _looped(rewriter, Transfer.of(op), depth))

    return [transfer_by_slices, *[strided_row_to_loop] * (target_rank == 1), print_by_extracts]


class ConvertVectorToScf(Pass, name="convert-vector-to-scf"):
    """Lower transfers of several dimensions, and prints of vectors, to loops."""

    full_unroll = Option(False, "Unroll the loops over a transfer's leading dimensions")
    target_rank = Option(1, "The rank of the transfers that are left")
    lower_tensors = Option(False, "Lower transfers on tensors too")
    lower_scalable = InertOption(False, "scalable rows are always lowered", harmless=(False, True))

    def run(self, op: Operation) -> None:
        apply_greedily(op, [*LOWER_MASKED_TRANSFERS, *TRANSFER_PERMUTATION_PATTERNS])
        apply_greedily(op, transfer_to_scf(max(self.target_rank, 0), self.full_unroll, self.lower_tensors))
