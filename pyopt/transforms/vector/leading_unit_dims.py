"""Runs ops on vectors without their leading dimensions of size 1: an extract drops those, and a broadcast adds them."""

from __future__ import annotations

from pyopt.define import Elementwise
from pyopt.dialects import vector
from pyopt.dialects.vector.shapes import UNIT_DIM
from pyopt.ir import AffineMap, Builder, Operation, Type, Value, VectorType
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.vector.building import (
    broadcast,
    extract,
    maskable_pattern,
    reshape,
    transpose,
    under_mask,
    without_leading,
)
from pyopt.transforms.vector.transfer import Transfer


def _leading_units(type: Type) -> int:
    """How many dimensions can go. The last always stays."""
    outer = vector.dims_of(type)[:-1]
    return next((at for at, dim in enumerate(outer) if dim != UNIT_DIM), len(outer))


def _trimmed(builder: Builder, value: Value, count: int) -> Value:
    return extract(builder, value, *[0] * count) if count and isinstance(value.type, VectorType) else value


def _restore(rewriter: Rewriter, op: Operation, new: Operation) -> bool:
    return rewriter.replace(op, broadcast(rewriter, rewriter(new), op.result.type))


@pattern(Elementwise)
def trim_elementwise(op: Operation, rewriter: Rewriter) -> bool:
    """f(a, b) -> broadcast(f(a[0], b[0]))"""
    if len(op.results) != 1 or op.regions or not (count := _leading_units(op.result.type)):
        return False
    operands = [_trimmed(rewriter, value, count) for value in op.operands]
    return _restore(rewriter, op, op.create(operands, [without_leading(op.result.vector_type, count)], dict(op.attrs)))


@pattern(vector.ConstantMaskOp)
def trim_constant_mask(op: vector.ConstantMaskOp, rewriter: Rewriter) -> bool:
    """constant_mask [1, n] -> broadcast(constant_mask [n])"""
    type = op.result.vector_type
    if not (count := _leading_units(type)):
        return False
    return _restore(rewriter, op, op.build(op.mask_dim_sizes[count:], without_leading(type, count)))


@pattern(vector.ExtractStridedSliceOp)
def trim_extract_slice(op: vector.ExtractStridedSliceOp, rewriter: Rewriter) -> bool:
    """slice(v) -> broadcast(slice(v[0]))"""
    if not (count := _leading_units(op.source.type)):
        return False
    return _restore(rewriter, op, op.build(_trimmed(rewriter, op.source, count), op.offsets[count:], op.sizes[count:]))


@pattern(vector.InsertOp, vector.InsertStridedSliceOp)
def trim_insert(op: vector.InsertOp | vector.InsertStridedSliceOp, rewriter: Rewriter) -> bool:
    """insert(a, b) -> broadcast(insert(a[0], b[0])), where either may have nothing to drop."""
    from_part, from_dest = _leading_units(op.value_to_store.type), _leading_units(op.dest.type)
    if not from_part and not from_dest:
        return False
    part, dest = _trimmed(rewriter, op.value_to_store, from_part), _trimmed(rewriter, op.dest, from_dest)
    if isinstance(op, vector.InsertStridedSliceOp):
        return _restore(rewriter, op, op.build(part, dest, op.offsets[from_dest:]))
    return _restore(rewriter, op, op.build(part, dest, [*op.mixed_position, *[0] * from_part][from_dest:]))


@pattern(vector.TransferOp)
def trim_transfer(op: vector.TransferOp, rewriter: Rewriter) -> bool:
    """read : 1 x n -> broadcast(read : n), and likewise a write. A dimension that may be out of bounds stays."""
    whole = Transfer.of(op)
    count = min(_leading_units(whole.type), [*whole.in_bounds, False].index(False))
    if not count or op.is_masked or not whole.has_same_elements:
        return False
    part = whole._replace(
        type=without_leading(whole.type, count),
        along=whole.along[count:],
        in_bounds=whole.in_bounds[count:],
        data=_trimmed(rewriter, whole.data, count),
    )
    if mask := whole.mask:
        extra = mask.vector_type.rank - part.mask_type.rank
        is_leading = without_leading(mask.vector_type, extra) is part.mask_type
        mask = _trimmed(rewriter, mask, extra) if is_leading else reshape(rewriter, mask, part.mask_type)
    results = part._replace(mask=mask).emit(rewriter)
    return rewriter.replace(op, broadcast(rewriter, results[0], whole.type) if whole.is_read else results)


def _without_dim(builder: Builder, value: Value, dim: int) -> Value:
    """The dimension has size 1. If all before it do too, it is as good to drop the first."""
    dims = value.vector_type.dims
    if any(size != UNIT_DIM for size in dims[:dim]):
        value = transpose(builder, value, [dim, *range(dim), *range(dim + 1, len(dims))])
    return extract(builder, value, 0)


@maskable_pattern(vector.ContractionOp)
def trim_contraction(op: vector.ContractionOp, rewriter: Rewriter) -> Value | None:
    """contract(a, b, acc : 1 x n) -> broadcast(contract(a', b', acc[0])), without the loop of one trip."""
    if not _leading_units(op.acc.type):
        return None
    loop = op.operand_loops[2][0]
    if op.iterator_types[loop] != "parallel" or op.loop_dims[loop] != UNIT_DIM:
        return None
    operands, maps = list(op.operands), []
    for at, loops in enumerate(op.operand_loops):
        if loop in loops:
            operands[at] = _without_dim(rewriter, operands[at], loops.index(loop))
        kept = (each - (each > loop) for each in loops if each != loop)
        maps.append(AffineMap.of_dims(len(op.iterator_types) - 1, kept))
    iterators = [kind for at, kind in enumerate(op.iterator_types) if at != loop]
    mask = op.region_mask and _without_dim(rewriter, op.region_mask, loop)
    result = under_mask(rewriter, op.build(operands[0], operands[1], operands[2], maps, iterators, op.kind), mask)
    return broadcast(rewriter, result, op.acc.type)


CAST_AWAY_LEADING_UNIT_DIMS = [
    trim_elementwise,
    trim_constant_mask,
    trim_extract_slice,
    trim_insert,
    trim_transfer,
    trim_contraction,
]
