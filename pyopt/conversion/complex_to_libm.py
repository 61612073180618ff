"""Turns complex ops into calls of the C library's functions."""

from __future__ import annotations

from pyopt.conversion.math_to_libm import declare
from pyopt.dialects import complex, func
from pyopt.ir import Builder, FunctionType, Operation, Symbols, f32, f64
from pyopt.passes.base import Pass

_FUNCTIONS: dict[type[Operation], str] = {
    complex.AbsOp: "cabs",
    complex.AngleOp: "carg",
    complex.ConjOp: "conj",
    complex.CosOp: "ccos",
    complex.LogOp: "clog",
    complex.PowOp: "cpow",
    complex.SinOp: "csin",
    complex.SqrtOp: "csqrt",
    complex.TanOp: "ctan",
    complex.TanhOp: "ctanh",
}
_SUFFIXES = {f32: "f", f64: ""}


class ComplexToLibm(Pass, name="convert-complex-to-libm"):
    """Replace some complex ops on f32 and f64 by calls of the C library."""

    def run(self, op: Operation) -> None:
        symbols = Symbols()
        for inner in op.walk():
            if type(inner) in _FUNCTIONS and (element := complex.part_type(inner.operands[0].type)) in _SUFFIXES:
                name = _FUNCTIONS[type(inner)] + _SUFFIXES[element]
                if declare(inner, name, FunctionType(tuple(inner.operand_types), (inner.result.type,)), symbols):
                    inner.result.replace_uses(
                        Builder(inner)(func.CallOp(inner.operands, callee=name, types=inner.result_types))
                    )
                    inner.erase()
