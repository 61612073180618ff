"""Arithmetic on bf16, as arithmetic on f32 and on integers.

LLVM's own `bfloat` aborts on ordinary vectors where a CPU has instructions for it, those instructions flush subnormals,
and elsewhere each rounding is a call. So LLVM only ever moves the bits, in the types that `spelling.carrier` gives.
"""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversion.to_llvm.builder import LLVMBuilder
from pyopt.conversion.to_llvm.rounding import integer_to_odd, sum_to_odd, truncate_to_odd
from pyopt.define import Op
from pyopt.dialects import llvm
from pyopt.ir import Operation, Type, Value, bf16, element_type, f32, f64, i16, i32, with_element

_SIGN, _QUIET = 0x8000, 0x40
# A NaN from one of these is the default one or an operand, so its low half is zero and rounding cannot carry into it.
_KEEP_NANS_SHORT = (llvm.BinaryOp, llvm.FMulAddOp, llvm.SqrtOp)


def is_bfloat(type: Type) -> bool:
    return element_type(type) is bf16


def bits_of(b: LLVMBuilder, value: Value) -> Value:
    return b.bitcast(value, with_element(value.type, i16))


def from_bits(b: LLVMBuilder, bits: Value) -> Value:
    return b.bitcast(bits, with_element(bits.type, bf16))


def widen(b: LLVMBuilder, value: Value) -> Value:
    """A bf16 is the high half of an f32. A value of any other type is given back."""
    if not is_bfloat(value.type):
        return value
    word = b.resize(bits_of(b, value), with_element(value.type, i32), signed=False)
    return b.bitcast(b.binary(llvm.ShlOp, word, 16), with_element(value.type, f32))


def narrow(b: LLVMBuilder, value: Value, has_short_nans: bool = False) -> Value:
    """The bf16 nearest to a wider float: add just under half a unit, or half if the part kept is odd."""
    single = truncate_to_odd(b, value, f32)
    word = b.bitcast(single, with_element(value.type, i32))
    high = b.binary(llvm.LShrOp, word, 16)
    nudge = b.binary(llvm.AddOp, b.binary(llvm.AndOp, high, 1), 0x7FFF)
    rounded = b.binary(llvm.LShrOp, b.binary(llvm.AddOp, word, nudge), 16)
    if not has_short_nans:
        rounded = b.select(b.compare("uno", single, single), b.binary(llvm.OrOp, high, _QUIET), rounded)
    return from_bits(b, b.resize(rounded, with_element(value.type, i16), signed=False))


def extend(op: Op, b: LLVMBuilder, value: Value) -> Value:
    single = widen(b, value)
    return single if single.type is op.result.type else b(llvm.FPExtOp(single, type=op.result.type))


def truncate(op: Op, b: LLVMBuilder, value: Value) -> Value:
    return narrow(b, value)


def from_integer(op: Op, b: LLVMBuilder, value: Value) -> Value:
    return narrow(b, integer_to_odd(b, value, f32, signed=isinstance(op, llvm.SIToFPOp)), has_short_nans=True)


def change_sign(op: Op, b: LLVMBuilder, value: Value, source: Value | None = None) -> Value:
    """`fneg`, `fabs` and `copysign` keep every other bit, even of a NaN."""
    if isinstance(op, llvm.FNegOp):
        return from_bits(b, b.binary(llvm.XOrOp, bits_of(b, value), _SIGN))
    bits = b.binary(llvm.AndOp, bits_of(b, value), _SIGN - 1)
    if source is not None:
        bits = b.binary(llvm.OrOp, bits, b.binary(llvm.AndOp, bits_of(b, source), _SIGN))
    return from_bits(b, bits)


def fused_multiply_add(op: Op, b: LLVMBuilder, *operands: Value) -> Value:
    """The product is exact in f64."""
    x, y, z = (b(llvm.FPExtOp(widen(b, each), type=with_element(each.type, f64))) for each in operands)
    return narrow(b, sum_to_odd(b, b.binary(llvm.FMulOp, x, y), z))


def move_lane(op: Op, b: LLVMBuilder, *operands: Value) -> Value:
    """For an op that takes a scalar out of a vector or puts one in, since the two have different carriers."""
    moved = _retyped(op, b, [bits_of(b, each) if is_bfloat(each.type) else each for each in operands], i16)
    return from_bits(b, moved)


def compute_in_f32(op: Op, b: LLVMBuilder, *operands: Value) -> Value:
    """An f32 has more than twice the bits, so a sum, product, quotient or root is still rounded as if once."""
    wide, type = _retyped(op, b, [widen(b, each) for each in operands], f32), op.result.type
    if not isinstance(type, llvm.LLVMStructType):
        return narrow(b, wide, isinstance(op, _KEEP_NANS_SHORT)) if is_bfloat(type) else wide
    parts = [b.extract(wide, at) for at in range(len(type.members))]
    parts = [narrow(b, part) if is_bfloat(member) else part for part, member in zip(parts, type.members)]
    return b.aggregate(type, {(at,): part for at, part in enumerate(parts)})


def _retyped(op: Operation, b: LLVMBuilder, operands: Sequence[Value], element: Type) -> Value:
    """The same op on other operands, with `element` in the place of bf16 in its result."""

    def replaced(type: Type) -> Type:
        if isinstance(type, llvm.LLVMStructType):
            return llvm.LLVMStructType(tuple(map(replaced, type.members)))
        return with_element(type, element) if is_bfloat(type) else type

    return b(type(op).create(operands, [replaced(op.results[0].type)], dict(op.attrs)))
