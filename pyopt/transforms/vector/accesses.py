"""Lowers the loads and stores of whole vectors to those of rows, and gathers to conditional loads."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from pyopt.dialects import arith, memref, tensor, vector
from pyopt.dialects.arith.index_math import advanced
from pyopt.dialects.scf.building import update_if
from pyopt.dialects.vector.memory import Access
from pyopt.ir import Builder, Operation, Value, VectorType, index, is_memref
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.vector.building import (
    extract,
    flatten,
    from_rows,
    has_rows,
    insert,
    positions,
    reshape,
    row_type,
)
from pyopt.transforms.vector.contraction import promote


@pattern(vector.LoadOp, vector.StoreOp, benefit=2)
def access_of_vector_element(op: vector.LoadOp | vector.StoreOp, rewriter: Rewriter) -> bool:
    """load(memref of vectors) -> memref.load, and likewise for a store."""
    if op.base.memref_type.element is not op.vector_type:
        return False
    if isinstance(op, vector.LoadOp):
        return rewriter.replace(op, memref.LoadOp(op.base, op.indices))
    return rewriter.replace(op, memref.StoreOp(op.value_to_store, op.base, op.indices))


@pattern(vector.LoadOp, vector.StoreOp, vector.MaskedLoadOp, vector.MaskedStoreOp)
def access_by_rows(op: Access, rewriter: Rewriter) -> bool:
    """load(base[i, j])[r] -> load(base[i + r, j]), and likewise for stores and masks."""
    type, span = op.vector_type, op.operand_span("indices")
    if not has_rows(type) or not span or any(size != 1 for size in type.shape[: -len(span)]):
        return False
    attrs = {key: attr for key, attr in op.attrs.items() if key != "alignment"}  # It holds for the first row only.
    rows: list[Value] = []
    for at in positions(type.shape[:-1]):
        operands = [extract(rewriter, value, *at) if has_rows(value.type) else value for value in op.operands]
        for place, step in enumerate(at, span.stop - type.rank):
            if step:
                operands[place] = advanced(rewriter, operands[place], step)
        rows += rewriter.insert(op.create(operands, [row_type(type)] * len(op.results), dict(attrs))).results
    return rewriter.replace(op, [from_rows(rewriter, type, rows)] if rows else [])


@pattern(vector.ExpandLoadOp, vector.CompressStoreOp)
def flatten_compressed_access(op: Access, rewriter: Rewriter) -> bool:
    """The lanes of all rows are consecutive in memory, so the access is that of one long row."""
    if op.vector_type.rank <= 1:
        return False
    operands = [flatten(rewriter, value) if isinstance(value.type, VectorType) else value for value in op.operands]
    flat = rewriter.insert(op.create(operands, [operands[-1].type] * len(op.results), dict(op.attrs)))
    return rewriter.replace(op, [reshape(rewriter, value, op.vector_type) for value in flat.results])


@pattern(vector.MaskedLoadOp, vector.MaskedStoreOp, benefit=2)
def access_with_uniform_mask(op: vector.MaskedLoadOp | vector.MaskedStoreOp, rewriter: Rewriter) -> bool:
    """maskedload(all) -> load, maskedload(none) -> pass_thru, and likewise for a store."""
    is_set, base = vector.uniform_mask(op.mask), op.base.memref_type
    if is_set is False:
        return rewriter.replace(op, [op.pass_thru] if isinstance(op, vector.MaskedLoadOp) else [])
    if is_set is None or not memref.has_unit_inner_stride(base) or base.rank < op.vector_type.rank:
        return False
    if isinstance(op, vector.MaskedLoadOp):
        return rewriter.replace(op, vector.LoadOp(op.base, op.indices, alignment=op.alignment, type=op.vector_type))
    return rewriter.replace(op, vector.StoreOp(op.value_to_store, op.base, op.indices, alignment=op.alignment))


@pattern(vector.TypeCastOp)
def access_through_type_cast(op: vector.TypeCastOp, rewriter: Rewriter) -> bool:
    """memref.load(type_cast(scalars)) -> vector.load(scalars), since a memref of vectors may pad and align its rows."""
    scalars, type = op.memref, op.result.memref_type.element
    if isinstance(scalars.memref_type.element, VectorType) or not isinstance(type, VectorType):
        return False
    users: list[Operation] = [user for user in op.result.uses if isinstance(user, memref.LoadOp | memref.StoreOp)]
    for user in users:
        assert isinstance(user, memref.LoadOp | memref.StoreOp)
        with rewriter.at(user):
            indices = [*user.indices, *[arith.constant(rewriter, 0)] * type.rank]
            if isinstance(user, memref.LoadOp):
                rewriter.replace(user, vector.LoadOp(scalars, indices, type=type))
            else:
                rewriter.replace(user, vector.StoreOp(user.operands[0], scalars, indices))
    return bool(users)


def _load_lane(builder: Builder, op: vector.GatherOp, offset: Value, lane: int, into: Value) -> Sequence[Value]:
    indices = [*op.offsets[:-1], advanced(builder, op.offsets[-1], offset)]
    if is_memref(op.base.type):
        single = builder(vector.LoadOp(op.base, indices, alignment=op.alignment, type=into.vector_type.with_shape([1])))
        return [insert(builder, extract(builder, single, 0), into, lane)]
    return [insert(builder, builder(tensor.ExtractOp(op.base, indices)), into, lane)]


@pattern(vector.GatherOp)
def gather_to_conditional_loads(op: vector.GatherOp, rewriter: Rewriter) -> bool:
    """gather of one row -> for each lane, an `scf.if` on its mask around a load."""
    type = op.vector_type
    if op.is_masked or type.rank != 1 or type.is_scalable or not op.offsets:
        return False
    offsets, result = promote(rewriter, op.indices, index), op.pass_thru
    for lane in range(type.count):
        is_set = extract(rewriter, op.mask, lane)
        load = partial(_load_lane, rewriter, op, extract(rewriter, offsets, lane), lane, result)
        (result,) = update_if(rewriter, is_set, load, [result])
    return rewriter.replace(op, result)


LOWER_ACCESSES = [
    access_of_vector_element,
    access_with_uniform_mask,
    access_by_rows,
    flatten_compressed_access,
    access_through_type_cast,
]
GATHER_TO_CONDITIONAL_LOADS = [gather_to_conditional_loads]
