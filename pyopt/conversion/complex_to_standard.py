"""Replaces complex arithmetic by its formulas."""

from __future__ import annotations

from pyopt.conversion.to_llvm.conversion import spared_ops
from pyopt.conversion.to_llvm.passes import DividesComplexNumbers
from pyopt.dialects import complex
from pyopt.dialects.complex import formulas
from pyopt.ir import Builder, ComplexType, Operation, Value


class ComplexToStandard(DividesComplexNumbers, name="convert-complex-to-standard"):
    """Replace complex arithmetic by ops of arith and math on the real and imaginary parts."""

    def run(self, op: Operation) -> None:
        spared = spared_ops(op)
        for inner in op.walk():
            if isinstance(inner, formulas.KINDS) and inner not in spared:
                _expand(inner, self.divides_plainly)


def _expand(op: Operation, divides_plainly: bool) -> None:
    builder = Builder(op)

    def part(number: Value, at: int) -> Value:
        return builder((complex.ImOp if at else complex.ReOp)(number))

    results, type = formulas.expand(op, builder, part, divides_plainly), op.result.type
    op.result.replace_uses(
        builder(complex.CreateOp(*results, type=type)) if isinstance(type, ComplexType) else results[0]
    )
    op.erase()
