"""Folds of the builtin dialect."""

from pyopt.dialects.builtin.ops import UnrealizedConversionCastOp
from pyopt.rewrite import Folded, folds


@folds(UnrealizedConversionCastOp)
def cast_changes_nothing(op: UnrealizedConversionCastOp) -> Folded:
    """cast(x : T to T) -> x"""
    return op.inputs if op.operand_types == op.result_types else None


@folds(UnrealizedConversionCastOp)
def cast_undoes_cast(op: UnrealizedConversionCastOp) -> Folded:
    """cast(cast(x : T to U) : U to T) -> x"""
    inner = op.inputs[0].producer(UnrealizedConversionCastOp) if op.inputs else None
    if inner and list(inner.results) == op.operands and inner.operand_types == op.result_types:
        return inner.inputs
    return None
