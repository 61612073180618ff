"""Lowers `vector.create_mask` to rows and comparisons, `vector.constant_mask` to constants, and bounds to masks."""

from __future__ import annotations

from pyopt.dialects import arith, vector
from pyopt.ir import DenseElements, VectorType, i1, i64
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.vector.building import broadcast, insert, without_leading, zeros
from pyopt.transforms.vector.transfer import Transfer


@pattern(vector.CreateMaskOp)
def unroll_create_mask(op: vector.CreateMaskOp, rewriter: Rewriter) -> bool:
    """create_mask(m, rest...)[i] -> select(i < m, create_mask(rest...), false)"""
    type = op.result.vector_type
    if type.rank <= 1 or type.scalable[0]:
        return False
    bound, *rest = op.sizes
    inner = without_leading(type)
    inside, outside = rewriter(vector.CreateMaskOp(rest, type=inner)), zeros(rewriter, inner)
    result = zeros(rewriter, type)
    for at in range(type.shape[0]):
        is_inside = rewriter(arith.CmpIOp(arith.constant(rewriter, at), bound, predicate="slt"))
        result = insert(rewriter, rewriter(arith.SelectOp(is_inside, inside, outside)), result, at)
    return rewriter.replace(op, result)


@pattern(vector.ConstantMaskOp)
def unroll_constant_mask(op: vector.ConstantMaskOp, rewriter: Rewriter) -> bool:
    """constant_mask [m, rest...] -> m copies of constant_mask [rest...], inserted into false. A row is a constant."""
    type, (count, *rest) = op.result.vector_type, op.mask_dim_sizes
    if type.rank <= 1:
        lanes = DenseElements.of_raw(type, [at < count for at in range(type.count)])
        return rewriter.replace(op, arith.constant(rewriter, lanes, type))
    if type.scalable[0]:
        return False
    inside = rewriter(vector.ConstantMaskOp(mask_dim_sizes=rest, type=without_leading(type)))
    result = zeros(rewriter, type)
    for at in range(count):
        result = insert(rewriter, inside, result, at)
    return rewriter.replace(op, result)


@pattern(vector.CreateMaskOp, benefit=2)
def create_mask_of_constants(op: vector.CreateMaskOp, rewriter: Rewriter) -> bool:
    """create_mask(constants) -> constant_mask"""
    type, bounds = op.result.vector_type, [size.constant_int for size in op.sizes]
    if type.is_scalable or None in bounds:
        return False
    sizes = [min(max(bound or 0, 0), extent) for bound, extent in zip(bounds, type.shape or (1,))]
    return rewriter.replace(
        op, vector.ConstantMaskOp(mask_dim_sizes=sizes if all(sizes) else [0] * len(sizes), type=type)
    )


@pattern(arith.SelectOp)
def select_mask_or_nothing(op: arith.SelectOp, rewriter: Rewriter) -> bool:
    """select(c, mask, false) -> broadcast(c) & mask, since a choice between whole vectors compiles to a branch."""
    type = op.result.type
    if op.condition.type is not i1 or not isinstance(type, VectorType) or type.element is not i1 or type.rank > 1:
        return False
    if vector.uniform_mask(op.false_value) is not False or not op.true_value.producer(vector.CreateMaskOp):
        return False  # Any other mask may have poison in it, which the select would have hidden.
    return rewriter.replace(op, arith.AndIOp(broadcast(rewriter, op.condition, type), op.true_value))


@pattern(vector.CreateMaskOp)
def create_mask_to_comparison(op: vector.CreateMaskOp, rewriter: Rewriter) -> bool:
    """create_mask(n) -> broadcast(n) > [0, 1, 2, ...], for one row of fixed size."""
    type = op.result.vector_type.with_element(i64)
    if type.rank > 1 or type.is_scalable:
        return False
    lanes = arith.constant(rewriter, DenseElements.of_raw(type, range(type.count)), type)
    bound = broadcast(rewriter, arith.convert(rewriter, op.sizes[0], i64), type)
    return rewriter.replace(op, arith.CmpIOp(bound, lanes, predicate="sgt"))


@pattern(vector.TransferOp)
def bounds_to_mask(op: vector.TransferOp, rewriter: Rewriter) -> bool:
    """A transfer of one row that may be out of bounds -> one that is in bounds, with a mask of the lanes that are."""
    row = Transfer.of(op)
    if row.type.rank != 1 or not row.has_same_elements or op.is_masked or not row.base_dims or row.in_bounds[0]:
        return False
    inside = rewriter(vector.CreateMaskOp([row.room(rewriter, row.base_dims[0])], type=row.mask_type))
    mask = rewriter(arith.AndIOp(inside, row.mask)) if row.mask else inside
    return rewriter.replace(op, row._replace(mask=mask, in_bounds=[True]).emit(rewriter))


@pattern(arith.SelectOp)
def select_of_one_lane(op: arith.SelectOp, rewriter: Rewriter) -> bool:
    """select(c, true, false) : vector<1xi1> -> broadcast(c)"""
    if op.condition.type is not i1 or op.result.type is not VectorType((1,), i1):
        return False
    is_condition = vector.uniform_mask(op.true_value) is True and vector.uniform_mask(op.false_value) is False
    return is_condition and rewriter.replace(op, broadcast(rewriter, op.condition, op.result.type))


MATERIALIZE_MASKS = [create_mask_to_comparison, bounds_to_mask, select_of_one_lane]
LOWER_MASKS = [unroll_create_mask, unroll_constant_mask]
LOWER_CREATE_MASK = LOWER_MASKS
