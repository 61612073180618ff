"""Makes a contraction that starts from zero start from what is added to it afterwards."""

from __future__ import annotations

from pyopt.dialects import arith, linalg
from pyopt.ir import FloatAttr, IntegerAttr, Value
from pyopt.ir.dominance import Dominance
from pyopt.rewrite import Rewriter, pattern


def _is_zero(value: Value) -> bool:
    while isinstance(value.op, linalg.FillOp | linalg.CopyOp):
        value = value.op.operands[0]
    element = arith.uniform_constant(value)
    return (
        element.number == 0
        if isinstance(element, FloatAttr)
        else isinstance(element, IntegerAttr) and not element.value
    )


def _sum_from_zero(value: Value) -> linalg.StructuredOp | None:
    """The contraction that gives a value, if it starts from zero and has its output in the order of its loops."""
    op = value.producer(linalg.StructuredOp)
    if op is None or len(op.inputs) != 2 or op.is_all_parallel or linalg.match_product(op.body) is None:
        return None
    if not all(map.is_projected_permutation for map in op.indexing_maps):
        return None
    loops = op.indexing_maps[2].apply(range(op.num_loops))
    return op if loops == sorted(loops) and _is_zero(op.outputs[0]) else None


@pattern("linalg.add")
def add_into_dest(op: linalg.FunctionOp, rewriter: Rewriter) -> bool:
    """contraction(a, b, outs(0)) + c -> contraction(a, b, outs(c))"""
    if not op.results or any(type is not op.result.type for type in op.operand_types):
        return False
    for total, addend in (op.inputs, op.inputs[::-1]):
        contraction = _sum_from_zero(total) if total.has_one_use else None
        if contraction and Dominance().is_available(addend, contraction):
            if start := contraction.outputs[0].op:
                rewriter.modified(start)
            contraction.set_operand(2, addend)
            rewriter.modified(contraction)
            return rewriter.replace(op, total)
    return False
