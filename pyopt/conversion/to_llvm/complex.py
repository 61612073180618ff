"""Lowers the complex ops of linalg's bodies. A complex number is a struct of its real and imaginary parts."""

from __future__ import annotations

from pyopt.conversion.to_llvm.conversion import Converter, lowers
from pyopt.conversion.to_llvm.types import llvm_type
from pyopt.dialects import arith, complex, math
from pyopt.ir import Value


def _joined(b: Converter, like: Value, real: Value, imaginary: Value) -> Value:
    return b.aggregate(llvm_type(like.type), {(0,): real, (1,): imaginary})


@lowers(complex.ConstantOp)
def lower_constant(op: complex.ConstantOp, b: Converter) -> Value:
    real, imaginary = (b.lowered(arith.ConstantOp(value=part)) for part in op.value.items)
    return _joined(b, op.result, real, imaginary)


@lowers(complex.CreateOp)
def lower_create(op: complex.CreateOp, b: Converter) -> Value:
    return _joined(b, op.result, b.value(op.real), b.value(op.imaginary))


@lowers(complex.ReOp, complex.ImOp)
def lower_part(op: complex.PartOp, b: Converter) -> Value:
    return b.extract(b.value(op.complex), int(isinstance(op, complex.ImOp)))


@lowers(complex.AddOp, complex.SubOp, complex.MulOp, complex.DivOp)
def lower_arithmetic(op: complex.ArithmeticOp, b: Converter) -> Value:
    """(p + qi) op (r + si). The parts keep their own float type, which LLVM may lack."""
    element = complex.part_type(op.result.type)
    p, q, r, s = (b.stand_in(element, b.extract(b.value(number), at)) for number in op.operands for at in (0, 1))

    def part(new: arith.ScalarOp) -> Value:
        b.lowered(new)
        return new.results[0]

    def apply(kind: type[arith.FloatBinaryOp], x: Value, y: Value) -> Value:
        return part(kind(x, y, fastmath=op.fastmath))

    add, subtract, multiply, divide = arith.AddFOp, arith.SubFOp, arith.MulFOp, arith.DivFOp
    if isinstance(op, complex.MulOp):
        real = apply(subtract, apply(multiply, p, r), apply(multiply, q, s))
        imaginary = apply(add, apply(multiply, p, s), apply(multiply, q, r))
    elif isinstance(op, complex.DivOp):
        # Both sides times (u - vi), the conjugate scaled down so that no square overflows.
        scale = part(arith.MaxNumFOp(part(math.AbsFOp(r)), part(math.AbsFOp(s))))
        u, v = apply(divide, r, scale), apply(divide, s, scale)
        norm = apply(add, apply(multiply, r, u), apply(multiply, s, v))
        real = apply(divide, apply(add, apply(multiply, p, u), apply(multiply, q, v)), norm)
        imaginary = apply(divide, apply(subtract, apply(multiply, q, u), apply(multiply, p, v)), norm)
    else:
        kind = add if isinstance(op, complex.AddOp) else subtract
        real, imaginary = apply(kind, p, r), apply(kind, q, s)
    return _joined(b, op.result, b.value(real), b.value(imaginary))
