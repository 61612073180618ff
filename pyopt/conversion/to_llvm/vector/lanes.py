"""Lowers the ops that make rows, take them apart and reorder their lanes."""

from __future__ import annotations

from pyopt.conversion.to_llvm.builder import LLVMBuilder, Position
from pyopt.conversion.to_llvm.conversion import Converter, Lowered, lowers
from pyopt.conversion.to_llvm.types import llvm_type
from pyopt.dialects import llvm, vector
from pyopt.dialects.vector.elements import Positioned
from pyopt.ir import DenseElements, Mixed, Type, Value, VectorType, i32, i64
from pyopt.rewrite.type_converter import Unconvertible

NOT_A_ROW = "it is not in the form that -lower-vectors gives"


def row_of(original: Value) -> VectorType:
    """The LLVM type of a vector that has at most one dimension."""
    type = llvm_type(original.type)
    if not isinstance(type, VectorType):
        raise Unconvertible(NOT_A_ROW)
    return type


def splat(b: LLVMBuilder, scalar: Value, type: VectorType) -> Value:
    first = b(llvm.InsertElementOp(b.poison(type), scalar, b.constant(0, i32), type=type))
    if type.count == 1 and not type.is_scalable:
        return first
    return b(llvm.ShuffleVectorOp(first, b.poison(type), mask=(0,) * type.count, type=type))


def lane_numbers(b: LLVMBuilder, type: VectorType) -> Value:
    if type.is_scalable:
        return b(llvm.StepVectorOp(type=type))
    return b.attribute(DenseElements.of_raw(type, range(type.count)), type)


def _place(op: Positioned, whole: VectorType, part: Type) -> tuple[Position, Mixed | None]:
    """The position among the rows, and the lane if the part is a scalar."""
    position, depth = op.mixed_position, max(whole.rank - 1, 0)
    rows = tuple(at for at in position[:depth] if isinstance(at, int) and at >= 0)
    if len(rows) != len(position[:depth]):
        raise Unconvertible(NOT_A_ROW)
    return rows, None if isinstance(part, VectorType) else position[-1] if position else 0


@lowers(vector.ExtractOp)
def lower_extract(op: vector.ExtractOp, b: Converter) -> Lowered:
    rows, lane = _place(op, op.source.vector_type, op.result.type)
    part = b.extract(b.value(op.source), *rows)
    return part if lane is None else llvm.ExtractElementOp(part, b.index(b.mixed(lane)), type=part.vector_type.element)


@lowers(vector.InsertOp)
def lower_insert(op: vector.InsertOp, b: Converter) -> Value:
    rows, lane = _place(op, op.dest.vector_type, op.value_to_store.type)
    part, whole = b.value(op.value_to_store), b.value(op.dest)
    if lane is not None:
        row = b.extract(whole, *rows)
        part = b(llvm.InsertElementOp(row, part, b.index(b.mixed(lane)), type=row.type))
    return b.replace_member(whole, part, *rows)


@lowers(vector.FromElementsOp)
def lower_from_elements(op: vector.FromElementsOp, b: Converter) -> Value:
    row = b.poison(row_of(op.dest))
    for lane, element in enumerate(b.values(op.elements)):
        row = b(llvm.InsertElementOp(row, element, b.constant(lane), type=row.type))
    return row


@lowers(vector.ToElementsOp)
def lower_to_elements(op: vector.ToElementsOp, b: Converter) -> Lowered:
    lanes = range(row_of(op.source).count)
    return [b.auxiliary(llvm.ExtractElementOp(b.value(op.source), b.constant(lane))) for lane in lanes]


@lowers(vector.BroadcastOp)
def lower_broadcast(op: vector.BroadcastOp, b: Converter) -> Value:
    type, source = row_of(op.vector), b.value(op.source)
    if source.type is type:
        return source
    if isinstance(source.type, VectorType):
        source = b(llvm.ExtractElementOp(source, b.constant(0)))
    return splat(b, source, type)


@lowers(vector.ShuffleOp)
def lower_shuffle(op: vector.ShuffleOp, b: Converter) -> Lowered:
    """LLVM wants operands of one length, so the shorter is padded."""
    first, second = row_of(op.v1).count, row_of(op.v2).count
    length = max(first, second)

    def padded(row: Value, count: int) -> Value:
        if count == length:
            return row
        return b(llvm.ShuffleVectorOp(row, row, mask=(*range(count), *[-1] * (length - count))))

    picks = tuple(at if at < first else at - first + length for at in op.mask)
    return llvm.ShuffleVectorOp(padded(b.value(op.v1), first), padded(b.value(op.v2), second), mask=picks)


@lowers(vector.InterleaveOp)
def lower_interleave(op: vector.InterleaveOp, b: Converter) -> Lowered:
    type = row_of(op.result)
    return llvm.VectorInterleave2Op(b.value(op.lhs), b.value(op.rhs), type=type)


@lowers(vector.DeinterleaveOp)
def lower_deinterleave(op: vector.DeinterleaveOp, b: Converter) -> Lowered:
    row_of(op.source)
    halves = b(llvm.VectorDeinterleave2Op(b.value(op.source)))
    return [b.extract(halves, 0), b.extract(halves, 1)]


@lowers(vector.BitCastOp)
def lower_bitcast(op: vector.BitCastOp, b: Converter) -> Value:
    type = row_of(op.result)
    if type.is_scalable != op.source.vector_type.is_scalable:
        raise Unconvertible("only one of its types is scalable")
    return b.bitcast(b.value(op.source), type)


@lowers(vector.ShapeCastOp)
def lower_shape_cast(op: vector.ShapeCastOp, b: Converter) -> Value:
    if llvm_type(op.source.type) is not llvm_type(op.result.type):
        raise Unconvertible(NOT_A_ROW)
    return b.value(op.source)


@lowers(vector.ScalableExtractOp)
def lower_scalable_extract(op: vector.ScalableExtractOp, b: Converter) -> Lowered:
    return llvm.VectorExtractOp(b.value(op.source), pos=op.pos, type=row_of(op.result))


@lowers(vector.ScalableInsertOp)
def lower_scalable_insert(op: vector.ScalableInsertOp, b: Converter) -> Lowered:
    return llvm.VectorInsertOp(b.value(op.dest), b.value(op.value_to_store), pos=op.pos)


@lowers(vector.VectorScaleOp)
def lower_vscale(op: vector.VectorScaleOp, b: Converter) -> Lowered:
    return llvm.VScaleOp(type=i64)


@lowers(vector.StepOp)
def lower_step(op: vector.StepOp, b: Converter) -> Value:
    return lane_numbers(b, row_of(op.result))


@lowers(vector.CreateMaskOp)
def lower_create_mask(op: vector.CreateMaskOp, b: Converter) -> Lowered:
    """step < splat(bound). The bound is clamped first, so that lanes of 32 bits can hold it."""
    type = row_of(op.result)
    bound = b.binary(llvm.SMaxOp, b.value(op.sizes[0]), 0)
    if type.is_scalable:
        return llvm.GetActiveLaneMaskOp(b.constant(0), bound, type=type)
    words = type.with_element(i32)
    narrow = b.resize(b.binary(llvm.SMinOp, bound, type.count), i32, signed=True)
    return b.compare("slt", lane_numbers(b, words), splat(b, narrow, words))
