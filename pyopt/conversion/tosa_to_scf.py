"""`-tosa-to-scf`: conditionals, loops and scatter. None of them computes with elements, so no type changes."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversion.tosa_common.lowering import Lowerings, refuse
from pyopt.dialects import arith, scf, tensor, tosa
from pyopt.dialects.arith import index_math
from pyopt.dialects.common.shaped.casting import cast_to, replace_with_cast
from pyopt.dialects.common.shaped.sizes import insert_folded
from pyopt.dialects.scf import building
from pyopt.ir import Builder, Operation, TensorType, Type, Value, i1
from pyopt.passes.base import Pass
from pyopt.rewrite import Rewriter, apply_once, pattern

LOWERINGS = Lowerings()


class TosaToSCF(Pass, name="tosa-to-scf"):
    """Lower tosa's cond_if, while_loop and scatter to scf."""

    def run(self, op: Operation) -> None:
        apply_once(op, [*CONTROL_FLOW, lower_scatter])


def _truth(rewriter: Rewriter, condition: Value) -> Value:
    """A condition is a tensor of one element."""
    if not isinstance(condition.type, TensorType):
        one = arith.constant(rewriter, 1)
        shape = rewriter(tensor.FromElementsOp([one], type=TensorType((1,), one.type)))
        condition = rewriter(tensor.ReshapeOp(condition, shape, type=TensorType((1,), i1)))
    return rewriter(tensor.ExtractOp(condition, index_math.values(rewriter, [0] * condition.tensor_type.rank)))


def _as_types(rewriter: Rewriter, values: Sequence[Value], types: Sequence[Type]) -> list[Value]:
    """Tosa lets the types on the two sides of a region's edge differ in what they tell."""
    return [cast_to(rewriter, value, type) for value, type in zip(values, types, strict=True)]


def _inlined(op: Operation, rewriter: Rewriter, region: int, arguments: Sequence[Value]) -> list[Value]:
    block = op.regions[region].entry
    return rewriter.move_body(block, _as_types(rewriter, arguments, block.arg_types) if block.args else ())


@pattern(tosa.IfOp)
def lower_if(op: tosa.IfOp, rewriter: Rewriter) -> bool:
    def branch(region: int) -> list[Value]:
        return _as_types(rewriter, _inlined(op, rewriter, region, op.operands[1:]), op.result_types)

    condition = _truth(rewriter, op.operands[0])
    return rewriter.replace(op, building.choose(rewriter, condition, lambda: branch(0), lambda: branch(1)))


@pattern(tosa.WhileOp)
def lower_while(op: tosa.WhileOp, rewriter: Rewriter) -> bool:
    types = op.regions[1].entry.arg_types
    loop = rewriter.insert(scf.WhileOp.build(_as_types(rewriter, op.operands, types), types))
    with rewriter.at(loop.before):
        (condition,) = _inlined(op, rewriter, 0, loop.before.args)
        rewriter.insert(scf.ConditionOp(_truth(rewriter, condition), loop.before.args))
    with rewriter.at(loop.after):
        rewriter.insert(scf.YieldOp(_as_types(rewriter, _inlined(op, rewriter, 1, loop.after.args), types)))
    return rewriter.replace(op, _as_types(rewriter, loop.results, op.result_types))


@pattern(tosa.ScatterOp)
def lower_scatter(op: tosa.ScatterOp, rewriter: Rewriter) -> bool:
    if not all(isinstance(type, TensorType) for type in op.operand_types):
        raise refuse(op, "the rank of a tensor is unknown")
    return replace_with_cast(rewriter, op, scatter(op, rewriter, *op.operands))


@LOWERINGS.register(tosa.ScatterOp)
def scatter(op: tosa.ScatterOp, b: Builder, values: Value, indices: Value, input: Value) -> Value:
    """values[n, indices[n, w], :] = input[n, w, :]"""
    batches, rows, channels = (insert_folded(b, tensor.DimOp.build(b, input, dim)) for dim in range(3))
    zero, one = index_math.values(b, (0, 1))
    with b.at():
        outer, inner = building.loop_nest(b, [zero] * 2, [batches, rows], [one] * 2, [values])
        batch, row, box = outer.induction_variable, inner.induction_variable, ([one, one, channels], [one] * 3)
        target = index_math.as_index(b, b(tensor.ExtractOp(indices, [batch, row])))
        part = b(tensor.ExtractSliceOp.build(input, [batch, row, zero], *box))
        b.insert(scf.YieldOp([b(tensor.InsertSliceOp.build(part, inner.iter_args[0], [batch, target, zero], *box))]))
    return outer.results[0]


CONTROL_FLOW = [lower_if, lower_while]
