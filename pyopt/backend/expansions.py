"""The ops of the llvm dialect that LLVM would abort on or get wrong, as others that every CPU gets right."""

from __future__ import annotations

from collections.abc import Callable

from pyopt.backend import bfloat
from pyopt.backend.bfloat import is_bfloat
from pyopt.backend.spelling import element_alignment
from pyopt.conversion.to_llvm.builder import LLVMBuilder
from pyopt.conversion.to_llvm.rounding import integer_to_odd, truncate_to_odd
from pyopt.conversion.to_llvm.vector.lanes import lane_numbers, splat
from pyopt.define import Op
from pyopt.dialects import llvm
from pyopt.dialects.llvm import predicated
from pyopt.ir import (
    Block,
    FloatType,
    IntegerType,
    Operation,
    Type,
    Value,
    VectorType,
    bit_width,
    element_type,
    f16,
    f32,
    f64,
    i8,
    i16,
    i32,
    i64,
    with_element,
)

Expansion = Callable[..., Value | None]
"""`function(op, builder, *operands)` gives what stands for the op's result."""

_TRUNCATIONS = (llvm.FPTruncOp, llvm.ConstrainedFPTruncOp)
_FROM_INTEGERS = (llvm.SIToFPOp, llvm.UIToFPOp)
_ON_BFLOAT: dict[type[Operation], Expansion] = {
    llvm.FPExtOp: bfloat.extend,
    llvm.FMAOp: bfloat.fused_multiply_add,
    **dict.fromkeys(_TRUNCATIONS, bfloat.truncate),
    **dict.fromkeys(_FROM_INTEGERS, bfloat.from_integer),
    **dict.fromkeys((llvm.FNegOp, llvm.FAbsOp, llvm.CopySignOp), bfloat.change_sign),
    **dict.fromkeys((llvm.ExtractElementOp, llvm.InsertElementOp), bfloat.move_lane),
    **dict.fromkeys((llvm.FPToSIOp, llvm.FPToUIOp, llvm.IsFPClassOp, llvm.MatrixMultiplyOp), bfloat.compute_in_f32),
    **dict.fromkeys((llvm.LroundOp, llvm.LlroundOp, llvm.LrintOp, llvm.LlrintOp), bfloat.compute_in_f32),
    **dict.fromkeys((predicated.VPReduceFMaxOp, predicated.VPReduceFMinOp), bfloat.compute_in_f32),
}
_ORDINARY = {i8, i16, i32, i64, f32, f64}
_TAKE_ANY_TYPE = (llvm.SelectOp, llvm.CallOp, llvm.CallIntrinsicOp)


def expand(op: Operation) -> tuple[Block, Value | None] | None:
    """A block whose arguments stand for the op's operands, and the value in it that stands for the result, if any."""
    expansion = _STRIDED.get(type(op)) or (_expansion_of(op) if op.operands and op.results else None)
    if expansion is None:
        return None
    block, builder = Block([value.type for value in op.operands]), LLVMBuilder()
    builder.move_to(block).loc = op.loc
    return block, expansion(op, builder, *block.args)


def _expansion_of(op: Operation) -> Expansion | None:
    source, target = op.operands[0].type, op.results[0].type
    if isinstance(op, llvm.Predicated):
        is_ordinary = {element_type(source), element_type(target)} <= _ORDINARY and op.plain is not llvm.FRemOp
        return None if is_ordinary else _on_all_lanes
    if is_bfloat(source) or is_bfloat(target):
        computes = isinstance(op, llvm.HasFastmath) and not isinstance(op, _TAKE_ANY_TYPE)
        return _ON_BFLOAT.get(type(op), bfloat.compute_in_f32 if computes else None)
    if isinstance(op, llvm.InsertElementOp):
        is_dynamic = op.position.constant_int is None
        return _insert_only_lane if is_dynamic and op.vector.vector_type.dims == [(1, False)] else None
    if isinstance(source, VectorType) and type(op) in _ON_PARTS_OF_BYTES and bit_width(source) < 8:
        return _ON_PARTS_OF_BYTES[type(op)]
    if isinstance(op, (llvm.FPTruncOp, *_FROM_INTEGERS)) and element_type(target) is f16 and bit_width(source) > 64:
        return _wide_to_half
    if isinstance(op, _FROM_INTEGERS) and bit_width(source) > max(_finite_bits(target), 64):
        return _from_clamped_integer
    return None


def _on_all_lanes(op: llvm.Predicated, b: LLVMBuilder, *operands: Value) -> Value:
    """The plain op has the expansions that other types need. For RISC-V, LLVM aborts on any `vp.frem`."""
    return b(op.plain.create(operands[:-2], op.result_types))


def _strided_lanes(b: LLVMBuilder, start: Value, stride: Value, mask: Value, length: Value) -> tuple[Value, Value]:
    """The address of each lane, and whether it is active."""
    words = mask.vector_type.with_element(i64)
    steps = b.binary(llvm.MulOp, lane_numbers(b, words), splat(b, b.resize(stride, i64, signed=True), words))
    leading = b(llvm.GetActiveLaneMaskOp(b.constant(0, length.type), length, type=mask.type))
    return b(llvm.GEPOp.of(start, i8, [steps])), b.binary(llvm.AndOp, mask, leading)


def _gather(op: Op, b: LLVMBuilder, *operands: Value) -> Value:
    addresses, active = _strided_lanes(b, *operands)
    return b(llvm.MaskedGatherOp(addresses, active, None, alignment=_lane_bytes(op.result), type=op.result.type))


def _scatter(op: Op, b: LLVMBuilder, value: Value, *operands: Value) -> None:
    b.insert(llvm.MaskedScatterOp(value, *_strided_lanes(b, *operands), alignment=_lane_bytes(value)))


def _lane_bytes(vector: Value) -> int:
    return element_alignment(vector.type) or 1


# Only RISC-V has strided accesses, and LLVM finds them again in these.
_STRIDED: dict[type[Operation], Expansion] = {llvm.VPStridedLoadOp: _gather, llvm.VPStridedStoreOp: _scatter}


def _insert_only_lane(op: Op, b: LLVMBuilder, vector: Value, value: Value, position: Value) -> Value:
    """With AVX-512, LLVM aborts on a `vector<1xi1>` and an unknown position. Only 0 is in bounds."""
    return b(llvm.InsertElementOp(vector, value, b.constant(0)))


def _count_zeros_in_bytes(op: Op, b: LLVMBuilder, value: Value) -> Value:
    """The bits go to the end that is counted from, and ones fill the rest of the byte."""
    width, byte = bit_width(value.type), b.resize(value, with_element(value.type, i8), signed=False)
    if isinstance(op, llvm.CountLeadingZerosOp):
        byte = b.binary(llvm.OrOp, b.binary(llvm.ShlOp, byte, 8 - width), 0xFF >> width)
    else:
        byte = b.binary(llvm.OrOp, byte, -1 << width)
    return b.resize(b(type(op)(byte, is_zero_poison=False)), value.type, signed=False)


def _compare_in_bytes(op: Op, b: LLVMBuilder, *operands: Value) -> Value:
    wide = [b.resize(each, with_element(each.type, i8), signed=isinstance(op, llvm.SCmpOp)) for each in operands]
    return b(type(op)(*wide, type=op.result.type))


# LLVM aborts on vectors of less than a byte a lane: on these counts for AArch64, and on these comparisons for RISC-V.
_ON_PARTS_OF_BYTES: dict[type[Operation], Expansion] = {
    **dict.fromkeys((llvm.CountLeadingZerosOp, llvm.CountTrailingZerosOp), _count_zeros_in_bytes),
    **dict.fromkeys((llvm.SCmpOp, llvm.UCmpOp), _compare_in_bytes),
}


def _wide_to_half(op: Op, b: LLVMBuilder, value: Value) -> Value:
    """By way of f32, since only recent support libraries have these conversions."""
    if isinstance(op, llvm.FPTruncOp):
        single = truncate_to_odd(b, value, f32)
    else:
        single = integer_to_odd(b, value, f32, signed=isinstance(op, llvm.SIToFPOp))
    return b(llvm.FPTruncOp(single, type=op.result.type))


def _finite_bits(type: Type) -> int:
    """The width of the largest integer that these floats hold."""
    element = element_type(type)
    assert isinstance(element, FloatType)
    return element.format.max_exponent + 1


def _from_clamped_integer(op: Op, b: LLVMBuilder, value: Value) -> Value:
    """LLVM lets the exponent of a huge integer wrap around. The largest one that is kept rounds up to infinity."""
    is_signed, width = isinstance(op, llvm.SIToFPOp), _finite_bits(op.result.type)
    size = b(llvm.AbsOp(value, is_int_min_poison=False)) if is_signed else value
    size = b.binary(llvm.UMinOp, size, (1 << width) - 1)
    narrow = b.resize(size, with_element(size.type, IntegerType(width)), signed=False)
    result = b(llvm.UIToFPOp(narrow, type=op.result.type))
    return b.select(b.compare("slt", value, 0), b(llvm.FNegOp(result)), result) if is_signed else result
