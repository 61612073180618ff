"""Lowers the complex dialect. A complex number is a struct of its real and imaginary parts."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversion.to_llvm.conversion import Converter, lowers
from pyopt.conversion.to_llvm.types import llvm_type, member_type
from pyopt.dialects import arith, complex, llvm
from pyopt.dialects.complex import formulas
from pyopt.ir import Block, Builder, ComplexType, IntegerType, Operation, Value, bit_width


def _joined(b: Converter, like: Value, parts: Sequence[Value]) -> Value:
    return b.aggregate(llvm_type(like.type), {(at,): part for at, part in enumerate(parts)})


@lowers(complex.ConstantOp)
def lower_constant(op: complex.ConstantOp, b: Converter) -> Value:
    return _joined(b, op.result, [b.lowered(arith.ConstantOp(value=part)) for part in op.value.items])


@lowers(complex.CreateOp)
def lower_create(op: complex.CreateOp, b: Converter) -> Value:
    return _joined(b, op.result, b.values(op.operands))


@lowers(complex.PartOp)
def lower_part(op: complex.PartOp, b: Converter) -> Value:
    return b.extract(b.value(op.complex), op.position)


@lowers(complex.BitcastOp)
def lower_bitcast(op: complex.BitcastOp, b: Converter) -> Value:
    value, source, target = b.value(op.operand), op.operand.type, op.result.type
    if source is target:
        return value
    width = bit_width(target if isinstance(source, ComplexType) else source)
    whole, half = IntegerType(width), IntegerType(width // 2)
    if isinstance(source, ComplexType):
        low, high = (b.resize(b.bitcast(b.extract(value, at), half), whole, signed=False) for at in (0, 1))
        return b.bitcast(b.binary(llvm.OrOp, low, b.binary(llvm.ShlOp, high, width // 2)), llvm_type(target))
    bits, part = b.bitcast(value, whole), member_type(llvm_type(target), (0,))
    halves = bits, b.binary(llvm.LShrOp, bits, width // 2)
    return _joined(b, op.result, [b.bitcast(b.resize(each, half, signed=False), part) for each in halves])


@lowers(*formulas.KINDS)
def lower_by_formula(op: Operation, b: Converter) -> Value:
    """The parts keep their own float type, which LLVM may lack."""

    def part(number: Value, at: int) -> Value:
        return b.stand_in(complex.part_type(number.type), b.extract(b.value(number), at))

    steps = Block()
    results = formulas.expand(op, Builder(steps, op.loc), part, b.options.divides_plainly)
    for step in list(steps):
        b.lowered(step.detach())
    return _joined(b, op.result, b.values(results)) if isinstance(op.result.type, ComplexType) else b.value(results[0])
