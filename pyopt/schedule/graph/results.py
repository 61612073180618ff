"""Tidies what exporters leave around a reduction: results that nothing uses, and reshapes that only add a dimension."""

from __future__ import annotations

from pyopt.dialects import linalg, tensor
from pyopt.ir import Operation, Value
from pyopt.ir.affine import AffineExpr
from pyopt.ir.effects import erase_dead_ops, has_no_effects
from pyopt.passes.base import TuningPass
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.operands import can_drop, drop_needless_results


class TrimResults(TuningPass, name="schedule-trim-results"):
    """Drop the unused results of generics with all that only serves them, and read reductions without a reshape."""

    def run(self, op: Operation) -> None:
        for each in reversed(list(op.find(linalg.GenericOp))):
            if len(each.results) > 1:
                _drop_unused_results(each)
        for expand in op.find(tensor.ExpandShapeOp):
            _bypass_kept_dimensions(expand)
        erase_dead_ops(op)


def _needed_values(op: linalg.GenericOp) -> set[Value]:
    """All that a used result or a side effect depends on, at this point or through an output at an earlier one."""
    carried = dict(zip(op.body.args[len(op.inputs) :], op.yielded))
    pending = [value for result, value in zip(op.results, op.yielded) if result.uses]
    for each in op.body.ops[:-1]:
        if each.regions or not has_no_effects(each):
            pending += [value for inner in each.walk() for value in inner.operands]
    needed: set[Value] = set()
    while pending:
        if (value := pending.pop()) not in needed:
            needed.add(value)
            if value in carried:
                pending.append(carried[value])
            elif value.op is not None and value.block is op.body:
                pending += value.op.operands
    return needed


def _drop_unused_results(op: linalg.GenericOp) -> None:
    needed, args = _needed_values(op), op.body.args
    dead = [at for at, result in zip(op.init_span(), op.results) if not result.uses and args[at] not in needed]
    if dead and len(dead) < len(op.results) and can_drop(op, dead):
        for at in dead:
            op.body.terminator.set_operand(at - len(op.inputs), args[at])
        erase_dead_ops(op)
        drop_needless_results.function(op, Rewriter(op))


def _bypass_kept_dimensions(expand: tensor.ExpandShapeOp) -> None:
    """ins(expand_shape(r) : 8x1) at (i, 0) -> ins(r) at (i), for an `r` that is reduced with `keepdims`."""
    producer, shape = expand.src.producer(linalg.GenericOp), expand.result.tensor_type.shape
    if producer is None or producer.is_all_parallel or linalg.match_product(producer.body):
        return
    groups = [[dim for dim in group if shape[dim] != 1] or list(group[:1]) for group in expand.reassociation]
    if any(len(group) > 1 for group in groups):
        return
    for user in expand.result.users:
        if not isinstance(user, linalg.GenericOp):
            continue
        for at, value in enumerate(user.inputs):
            maps = list(user.indexing_maps)
            if value is expand.result and can_drop(user, [at]):
                kept: list[AffineExpr] = [maps[at].results[dim] for (dim,) in groups]
                maps[at] = maps[at].with_results(kept)
                user.indexing_maps = maps
                user.set_operand(at, expand.src)
