"""Lowers the arith dialect."""

from __future__ import annotations

from typing import Any

from pyopt.conversion.to_llvm.conversion import Converter, Lowered, lowers, lowers_elementwise, row_positions
from pyopt.conversion.to_llvm.floats import convert_float, lowers_float, widen
from pyopt.conversion.to_llvm.rounding import integer_to_odd
from pyopt.conversion.to_llvm.types import is_emulated_float, llvm_type
from pyopt.define import Op
from pyopt.dialects import arith, llvm
from pyopt.ir import (
    Attribute,
    DenseElements,
    ElementsAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    MemRefType,
    Operation,
    Type,
    Value,
    VectorType,
    bit_width,
    element_type,
    f64,
    is_memref,
    with_element,
)
from pyopt.ir.dense import storage_bytes
from pyopt.ir.resources import dense_form
from pyopt.rewrite.type_converter import Unconvertible

_ON_INTEGERS: dict[type[Operation], type[Op]] = {
    arith.AddIOp: llvm.AddOp,
    arith.SubIOp: llvm.SubOp,
    arith.MulIOp: llvm.MulOp,
    arith.DivSIOp: llvm.SDivOp,
    arith.DivUIOp: llvm.UDivOp,
    arith.RemUIOp: llvm.URemOp,
    arith.AndIOp: llvm.AndOp,
    arith.OrIOp: llvm.OrOp,
    arith.XOrIOp: llvm.XOrOp,
    arith.ShLIOp: llvm.ShlOp,
    arith.ShRSIOp: llvm.AShrOp,
    arith.ShRUIOp: llvm.LShrOp,
    arith.MaxSIOp: llvm.SMaxOp,
    arith.MaxUIOp: llvm.UMaxOp,
    arith.MinSIOp: llvm.SMinOp,
    arith.MinUIOp: llvm.UMinOp,
    arith.ExtSIOp: llvm.SExtOp,
    arith.ExtUIOp: llvm.ZExtOp,
    arith.TruncIOp: llvm.TruncOp,
}
_ON_FLOATS: dict[type[Operation], type[Op]] = {
    arith.AddFOp: llvm.FAddOp,
    arith.SubFOp: llvm.FSubOp,
    arith.MulFOp: llvm.FMulOp,
    arith.DivFOp: llvm.FDivOp,
    arith.RemFOp: llvm.FRemOp,
    arith.NegFOp: llvm.FNegOp,
    arith.MaximumFOp: llvm.MaximumOp,
    arith.MinimumFOp: llvm.MinimumOp,
    arith.MaxNumFOp: llvm.MaxNumOp,
    arith.MinNumFOp: llvm.MinNumOp,
    arith.FPToSIOp: llvm.FPToSIOp,
    arith.FPToUIOp: llvm.FPToUIOp,
}


def flags_of(op: Operation) -> dict[str, Any]:
    """The promises that an op makes, as properties of its LLVM counterpart."""
    if isinstance(op, arith.HasFastMath):
        return {"fastmath_flags": op.fastmath or None}
    if isinstance(op, arith.HasOverflowFlags):
        return {"overflow_flags": op.overflow_flags or None}
    return {"is_exact": True} if "isExact" in op.attrs else {}


# Constants


@lowers(arith.ConstantOp)
def lower_constant(op: arith.ConstantOp, b: Converter) -> Value:
    type = llvm_type(op.result.type)
    if not isinstance(op.value, ElementsAttr):
        return b.attribute(scalar_constant(op.value), type)
    dense = dense_form(op.value)
    if dense is None or not isinstance(dense.type, VectorType):
        raise Unconvertible("its elements are missing, or are not those of a vector")
    row_type = llvm_type(VectorType(dense.type.shape[-1:], dense.type.element, dense.type.scalable[-1:]))
    assert isinstance(row_type, VectorType)
    size = 0 if dense.is_splat else row_type.count * storage_bytes(row_type.element)
    rows = {
        position: b.attribute(DenseElements(row_type, dense.data[at * size : (at + 1) * size or None]), row_type)
        for at, position in enumerate(row_positions(dense.type))
    }
    return b.aggregate(type, rows)


def scalar_constant(value: Attribute) -> Attribute:
    return IntegerAttr(value.value, llvm_type(value.type)) if isinstance(value, IntegerAttr) else value


# Integers


@lowers_elementwise(*_ON_INTEGERS)
def lower_on_integers(op: Op, b: Converter, result: Type, *operands: Value) -> Value:
    return b(_ON_INTEGERS[type(op)](*operands, type=result, **flags_of(op)))


@lowers_elementwise(arith.RemSIOp)
def lower_signed_remainder(op: Op, b: Converter, result: Type, dividend: Value, divisor: Value) -> Value:
    """The least integer divided by -1 leaves 0, where LLVM's `srem` traps. Dividing by 1 leaves the same."""
    if divisor.constant_int in (None, -1):
        divisor = b.select(b.compare("eq", divisor, -1), b.constant(1, result), divisor)
    return b.binary(llvm.SRemOp, dividend, divisor)


@lowers_elementwise(arith.CeilDivUIOp)
def lower_unsigned_ceiling(op: Op, b: Converter, result: Type, dividend: Value, divisor: Value) -> Value:
    """ceildiv(a, b) = a / b + (a % b != 0)"""
    inexact = b.compare("ne", b.binary(llvm.URemOp, dividend, divisor), 0)
    return b.binary(llvm.AddOp, b.binary(llvm.UDivOp, dividend, divisor), b.resize(inexact, result, signed=False))


@lowers_elementwise(arith.CeilDivSIOp, arith.FloorDivSIOp)
def lower_rounding_division(op: Op, b: Converter, result: Type, dividend: Value, divisor: Value) -> Value:
    """The truncated quotient moves by one if it is inexact, and was rounded the other way."""
    is_ceiling = isinstance(op, arith.CeilDivSIOp)
    inexact = b.compare("ne", b.binary(llvm.SRemOp, dividend, divisor), 0)
    wrong_way = b.compare("sge" if is_ceiling else "slt", b.binary(llvm.XOrOp, dividend, divisor), 0)
    correction = b.resize(b.binary(llvm.AndOp, inexact, wrong_way), result, signed=not is_ceiling)
    return b.binary(llvm.AddOp, b.binary(llvm.SDivOp, dividend, divisor), correction)


@lowers_elementwise(arith.AddUIExtendedOp)
def lower_add_with_carry(op: Op, b: Converter, result: Type, lhs: Value, rhs: Value) -> list[Value]:
    total = b.binary(llvm.AddOp, lhs, rhs)
    return [total, b.compare("ult", total, lhs)]


@lowers_elementwise(arith.MulSIExtendedOp, arith.MulUIExtendedOp)
def lower_full_product(op: Op, b: Converter, result: Type, lhs: Value, rhs: Value) -> list[Value]:
    width, signed = bit_width(result), isinstance(op, arith.MulSIExtendedOp)
    wide = with_element(result, IntegerType(2 * width))
    product = b.binary(llvm.MulOp, b.resize(lhs, wide, signed), b.resize(rhs, wide, signed))
    return [b.resize(half, result, signed) for half in (product, b.binary(llvm.LShrOp, product, width))]


@lowers_elementwise(arith.CmpIOp)
def lower_integer_comparison(op: arith.CmpIOp, b: Converter, result: Type, lhs: Value, rhs: Value) -> Value:
    return b.compare(op.predicate, lhs, rhs)


@lowers(arith.SelectOp)
def lower_select(op: arith.SelectOp, b: Converter) -> Lowered:
    return b.unrolled(op, lambda result, *operands: b.select(*operands))


@lowers(arith.IndexCastOp, arith.IndexCastUIOp, arith.BitcastOp)
def lower_reinterpretation(op: arith.CastOp, b: Converter) -> Lowered:
    type = op.result.type
    if is_memref(type):
        if bit_width(type) != bit_width(op.value.type):
            raise Unconvertible("the elements of a memref cannot change their width in place")
        return b.memref(op.value)._replace(type=type) if isinstance(type, MemRefType) else b.value(op.value)
    if isinstance(op, arith.BitcastOp):
        return b.unrolled(op, lambda result, value: b.bitcast(value, result))
    return b.unrolled(op, lambda result, value: b.resize(value, result, isinstance(op, arith.IndexCastOp)))


# Floats


@lowers_float(*_ON_FLOATS)
def lower_on_floats(op: Op, b: Converter, result: Type, *operands: Value) -> Value:
    return b(_ON_FLOATS[type(op)](*operands, type=result, **flags_of(op)))


@lowers_float(arith.SIToFPOp, arith.UIToFPOp)
def lower_integer_to_float(op: Op, b: Converter, result: Type, value: Value) -> Value:
    signed = isinstance(op, arith.SIToFPOp)
    if is_emulated_float(element_type(op.result.type)):
        return integer_to_odd(b, value, f64, signed)
    return b((llvm.SIToFPOp if signed else llvm.UIToFPOp)(value, type=result))


@lowers_float(arith.CmpFOp)
def lower_float_comparison(op: arith.CmpFOp, b: Converter, result: Type, lhs: Value, rhs: Value) -> Value:
    predicate = f"_{op.predicate}" if op.predicate in ("true", "false") else op.predicate
    return b(llvm.FCmpOp(lhs, rhs, predicate=predicate, type=result, fastmath_flags=op.fastmath))


@lowers_elementwise(arith.ExtFOp, arith.TruncFOp)
def lower_float_cast(op: arith.CastOp, b: Converter, result: Type, value: Value) -> Value:
    source, target = element_type(op.value.type), element_type(op.result.type)
    return convert_float(b, value, source, target, op.rounding if isinstance(op, arith.TruncFOp) else "to_nearest_even")


@lowers_elementwise(arith.ScalingExtFOp, arith.ScalingTruncFOp)
def lower_scaling_cast(
    op: arith.ScalingExtFOp | arith.ScalingTruncFOp, b: Converter, result: Type, value: Value, scale: Value
) -> Value:
    """Only the exponent of the scale counts. The product or quotient is exact in `f64`."""
    exponent_only, target = FloatType("f8E8M0FNU"), element_type(op.result.type)
    size = b(llvm.FAbsOp(convert_float(b, scale, element_type(op.scale.type), f64)))
    power = widen(b, convert_float(b, size, f64, exponent_only, "toward_zero"), exponent_only)
    value = convert_float(b, value, element_type(op.value.type), f64)
    if isinstance(op, arith.ScalingExtFOp):
        return convert_float(b, b.binary(llvm.FMulOp, value, power), f64, target)
    return convert_float(b, b.binary(llvm.FDivOp, value, power), f64, target, op.rounding)
