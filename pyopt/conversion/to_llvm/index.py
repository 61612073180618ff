"""Lowers the index dialect, for an index of 64 bits."""

from __future__ import annotations

from pyopt.conversion.to_llvm.conversion import Converter, lowers
from pyopt.conversion.to_llvm.types import llvm_type
from pyopt.dialects import index
from pyopt.ir import Value, i64


@lowers(index.ConstantOp, index.BoolConstantOp)
def lower_constant(op: index.ConstantOp | index.BoolConstantOp, b: Converter) -> Value:
    return b.constant(op.value, llvm_type(op.result.type))


@lowers(index.SizeOfOp)
def lower_size_of(op: index.SizeOfOp, b: Converter) -> Value:
    return b.constant(i64.width)


@lowers(*index.BinaryOp.__subclasses__())
def lower_arithmetic(op: index.BinaryOp, b: Converter) -> Value:
    return b.lowered(op.counterpart(*b.values(op.operands)))


@lowers(index.CmpOp)
def lower_comparison(op: index.CmpOp, b: Converter) -> Value:
    return b.compare(op.pred, b.value(op.lhs), b.value(op.rhs))


@lowers(index.CastSOp, index.CastUOp)
def lower_cast(op: index.CastSOp | index.CastUOp, b: Converter) -> Value:
    return b.resize(b.value(op.input), llvm_type(op.output.type), signed=isinstance(op, index.CastSOp))
