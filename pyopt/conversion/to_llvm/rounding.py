"""Rounding to odd, which lets a number reach a narrow format by way of a wider one and yet be rounded only once.

An inexact result takes whichever of its two neighbours has an odd last bit. So it never lands on a number of a format
with two bits less, nor on a tie between two of them, and it stays on the same side of each.
"""

from __future__ import annotations

from pyopt.conversion.to_llvm.builder import LLVMBuilder
from pyopt.dialects import llvm
from pyopt.ir import FloatType, IntegerType, Type, Value, bit_width, with_element


def bits_type(type: Type) -> Type:
    """The integers, in the same shape, that are as wide as these floats."""
    return with_element(type, IntegerType(bit_width(type)))


def to_odd(b: LLVMBuilder, nearest: Value, error: Value) -> Value:
    """`nearest + error` rounded to odd. `error` is less than a step, and is a NaN if there is nothing to round."""
    bits = b.bitcast(nearest, bits_type(nearest.type))
    is_inexact = b.compare("one", error, 0)
    went_outward = b.binary(llvm.XOrOp, b.compare("olt", error, 0), b.compare("slt", bits, 0))
    inward = b.binary(llvm.SubOp, bits, b.resize(went_outward, bits.type, signed=False))
    return b.bitcast(b.select(is_inexact, b.binary(llvm.OrOp, inward, 1), bits), nearest.type)


def truncate_to_odd(b: LLVMBuilder, value: Value, element: FloatType) -> Value:
    """A float in a format that is no wider. One that is too large gives the largest finite number."""
    if bit_width(value.type) == element.width:
        return value
    nearest = b(llvm.FPTruncOp(value, type=with_element(value.type, element)))
    return to_odd(b, nearest, b.binary(llvm.FSubOp, value, b(llvm.FPExtOp(nearest, type=value.type))))


def integer_to_odd(b: LLVMBuilder, value: Value, element: FloatType, signed: bool) -> Value:
    """An integer as an f32 or an f64. One that is too large gives infinity."""
    format, width, type = element.format, bit_width(value.type), with_element(value.type, element)
    if width <= format.precision:
        return b((llvm.SIToFPOp if signed else llvm.UIToFPOp)(value, type=type))
    size = b(llvm.AbsOp(value, is_int_min_poison=False)) if signed else value
    zeros = b(llvm.CountLeadingZerosOp(size, is_zero_poison=False))
    excess = b.binary(llvm.USubSatOp, b.constant(width - format.precision, size.type), zeros)
    kept = b.binary(llvm.LShrOp, size, excess)
    is_inexact = b.compare("ne", b.binary(llvm.ShlOp, kept, excess), size)
    odd = b.binary(llvm.OrOp, kept, b.resize(is_inexact, kept.type, signed=False))
    words = bits_type(type)
    exponent = b.binary(llvm.UMinOp, b.resize(excess, words, signed=False), format.max_exponent)
    power = b.binary(llvm.ShlOp, b.binary(llvm.AddOp, exponent, format.max_exponent), format.precision - 1)
    significand = b(llvm.SIToFPOp(b.resize(odd, words, signed=False), type=type))
    result = b.binary(llvm.FMulOp, significand, b.bitcast(power, type))
    return b.select(b.compare("slt", value, 0), b(llvm.FNegOp(result)), result) if signed else result


def sum_to_odd(b: LLVMBuilder, lhs: Value, rhs: Value) -> Value:
    """The error of a sum is what each operand lost in it, which floats give exactly."""
    total = b.binary(llvm.FAddOp, lhs, rhs)
    of_rhs = b.binary(llvm.FSubOp, total, lhs)
    of_lhs = b.binary(llvm.FSubOp, total, of_rhs)
    error = b.binary(llvm.FAddOp, b.binary(llvm.FSubOp, lhs, of_lhs), b.binary(llvm.FSubOp, rhs, of_rhs))
    return to_odd(b, total, error)
