"""Lowers the arithmetic of the vector dialect: reductions of a row, and FMAs."""

from __future__ import annotations

from pyopt.conversion.to_llvm.conversion import Converter, lowers
from pyopt.conversion.to_llvm.floats import convert_float, lowers_float, widen
from pyopt.conversion.to_llvm.vector.lanes import NOT_A_ROW
from pyopt.define import Op
from pyopt.dialects import llvm, vector
from pyopt.ir import FloatType, Type, Value
from pyopt.rewrite.type_converter import Unconvertible

# For each kind, what reduces the lanes and what combines that with the accumulator.
_UNORDERED: dict[str, tuple[type[Op], type[Op]]] = {
    "add": (llvm.VectorReduceAddOp, llvm.AddOp),
    "mul": (llvm.VectorReduceMulOp, llvm.MulOp),
    "and": (llvm.VectorReduceAndOp, llvm.AndOp),
    "or": (llvm.VectorReduceOrOp, llvm.OrOp),
    "xor": (llvm.VectorReduceXorOp, llvm.XOrOp),
    "minsi": (llvm.VectorReduceSMinOp, llvm.SMinOp),
    "maxsi": (llvm.VectorReduceSMaxOp, llvm.SMaxOp),
    "minui": (llvm.VectorReduceUMinOp, llvm.UMinOp),
    "maxui": (llvm.VectorReduceUMaxOp, llvm.UMaxOp),
    "minnumf": (llvm.VectorReduceFMinOp, llvm.MinNumOp),
    "maxnumf": (llvm.VectorReduceFMaxOp, llvm.MaxNumOp),
    "minimumf": (llvm.VectorReduceFMinimumOp, llvm.MinimumOp),
    "maximumf": (llvm.VectorReduceFMaximumOp, llvm.MaximumOp),
}
# Float sums and products go through the lanes in order, from a start value.
_ORDERED: dict[str, tuple[type[Op], float]] = {"add": (llvm.VectorReduceFAddOp, 0), "mul": (llvm.VectorReduceFMulOp, 1)}


@lowers(vector.ReductionOp)
def lower_reduction(op: vector.ReductionOp, b: Converter) -> Value:
    if op.is_masked:
        raise Unconvertible(NOT_A_ROW)
    element = op.dest.type
    row, *acc = (widen(b, value, element) for value in b.values(op.operands))
    scalar, flags = row.vector_type.element, op.fastmath
    if isinstance(element, FloatType) and op.kind in _ORDERED:
        reduce, start = _ORDERED[op.kind]
        flags |= {"reassoc"} if b.options.reassociate_reductions else set()
        total = b(reduce(acc[0] if acc else b.constant(start, scalar), row, fastmath_flags=flags or None))
    else:
        reduce, combine = _UNORDERED[op.kind]
        total = b(reduce(row, fastmath_flags=flags) if flags and isinstance(element, FloatType) else reduce(row))
        total = b.binary(combine, acc[0], total) if acc else total
    return convert_float(b, total, scalar, element) if isinstance(element, FloatType) else total


@lowers_float(vector.FMAOp)
def lower_fma(op: vector.FMAOp, b: Converter, result: Type, *operands: Value) -> Value:
    return b(llvm.FMulAddOp(*operands, type=result))
