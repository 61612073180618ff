"""What kind of arithmetic the body of a structured op does, whichever ops it does that with."""

from __future__ import annotations

from pyopt.define import Elementwise
from pyopt.dialects import affine, tensor
from pyopt.dialects.arith.reductions import find_combiner
from pyopt.dialects.linalg.contractions import casts_to
from pyopt.dialects.linalg.structured import IndexOp, StructuredOp
from pyopt.ir import Block, FloatType, IndexType, IntegerType, Operation, Value
from pyopt.ir.effects import has_no_effects

_SCALAR_OPS = (Elementwise, IndexOp, affine.AffineApplyOp, tensor.ExtractOp)


def is_elementwise(op: StructuredOp) -> bool:
    """Whether each element of an output comes, by scalar ops, from one point of the loops. MLIR: isElementwise."""
    return (
        op.is_all_parallel
        and all(map.is_projected_permutation_with_zeros() for map in op.input_maps)
        and all(map.is_permutation for map in op.output_maps)
        and all(
            (each.is_constant or isinstance(each, _SCALAR_OPS))
            and all(isinstance(type, IntegerType | IndexType | FloatType) for type in each.result_types)
            for each in op.body.ops[:-1]
        )
    )


def combiner_of(op: StructuredOp, output: int) -> Operation | None:
    """The op that combines an output's element with a value that no output affects, to give the next element."""
    carried = op.body.args[len(op.inputs) :]
    old = carried[output]
    combiner = find_combiner(old, op.yielded[output])
    if combiner is None or not has_no_effects(combiner):
        return None
    affected = set(carried)
    for each in op.body:
        if any(not affected.isdisjoint(inner.operands) for inner in each.walk()):
            affected.update(each.results)
    return None if combiner.operands[combiner.operands[0] is old] in affected else combiner


def contraction_fault(body: Block, multiply_name: str, add_name: str) -> str | None:
    """Why a body is not `add(out, multiply(lhs, rhs))`, give or take casts and the order of operands.

    MLIR: isContractionBody.
    """

    def sources(op: Operation | None) -> list[Value]:
        return [casts_to(value, body)[0] for value in op.operands] if op and len(op.results) < 2 else []

    if len(body.args) != 3 or len(body.terminator.operands) != 1:
        return "it does not take two inputs and one output"
    lhs, rhs, out = body.args
    add = sources(body.terminator)[0].op
    if add is None or len(terms := sources(add)) != 2:
        return "what it yields does not come from an op of two operands"
    if out not in terms:
        return f"its '{add.name}' does not take the output's element"
    multiply = terms[terms[0] is out].op
    if multiply is None or len(factors := sources(multiply)) != 2:
        return f"the other operand of its '{add.name}' does not come from an op of two operands"
    if (multiply.name, add.name) != (multiply_name, add_name):
        return f"it uses '{multiply.name}' and '{add.name}'"
    if set(factors) != {lhs, rhs}:
        return f"its '{multiply.name}' does not take the elements of the two inputs"
    return None
