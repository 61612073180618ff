"""Sparse conditional constant propagation."""

from __future__ import annotations

from pyopt.analysis.constants import ConstantAnalysis, constant_op
from pyopt.ir import Operation
from pyopt.ir.effects import is_dead
from pyopt.passes.base import Pass
from pyopt.rewrite import Rewriter
from pyopt.rewrite.constants import hoist_constants


class SparseConditionalConstantPropagation(Pass, name="sccp"):
    """Replace each value that is the same constant on every path that can be taken."""

    def run(self, op: Operation) -> None:
        propagate_constants(op)


def propagate_constants(root: Operation) -> None:
    facts = ConstantAnalysis().solve(root)
    for value, constant in facts.items():
        block, op = value.block, value.op
        if constant is None or block is None or (op and op.is_constant) or not value.uses:
            continue
        if made := constant_op(constant, value):
            made.loc = value.loc
            block.insert(made, op or block.first)
            value.replace_uses(made.result)
    for op in root.walk()[:0:-1]:
        if op.results and not op.is_constant and all(map(facts.get, op.results)) and is_dead(op):
            op.erase()
    hoist_constants(root.walk()[1:], Rewriter())
