"""Which values are the same constant in every run."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.dataflow import DataFlowAnalysis
from pyopt.define.registry import materialize_constant
from pyopt.ir import Attribute, Block, IntegerAttr, Operation, Value
from pyopt.rewrite import Rewriter

Constant = Attribute | None
"""The one constant that a value has been seen to have, or None if it varies."""


class ConstantAnalysis(DataFlowAnalysis[Constant]):
    """What an op gives is what its folds make of it. MLIR: SparseConstantPropagation."""

    def unknown(self, value: Value) -> Constant:
        return None

    def join(self, value: Value, first: Constant, second: Constant) -> Constant:
        return first if first is second else None

    def integer(self, fact: Constant) -> int | None:
        return fact.value if isinstance(fact, IntegerAttr) else None

    def transfer(self, op: Operation, operands: Sequence[Constant]) -> Sequence[Constant] | None:
        if op.is_constant:
            return [op.constant_value()]
        if not op.is_pure:
            return None
        scratch = Rewriter(Block())
        stand_ins: dict[Value, Value] = {}
        for operand, fact in zip(op.operands, operands):
            made = None if fact is None else constant_op(fact, operand)
            stand_ins[operand] = scratch(made) if made else Value(operand.type)
        return [value.constant for value in scratch.folded_results(op.clone(stand_ins))]


def constant_op(constant: Attribute, value: Value) -> Operation | None:
    """One that can stand for `value`, if possible of the dialect that defines that."""
    own = materialize_constant(value.op.dialect, constant, value.type) if value.op else None
    return own or materialize_constant(None, constant, value.type)
