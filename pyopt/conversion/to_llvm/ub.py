"""Lowers the ub dialect."""

from __future__ import annotations

from pyopt.conversion.to_llvm.conversion import Converter, Lowered, lowers
from pyopt.conversion.to_llvm.types import llvm_type
from pyopt.dialects import llvm, ub


@lowers(ub.PoisonOp)
def lower_poison(op: ub.PoisonOp, b: Converter) -> Lowered:
    return b.poison(llvm_type(op.result.type))


@lowers(ub.UnreachableOp)
def lower_unreachable(op: ub.UnreachableOp, b: Converter) -> Lowered:
    return llvm.UnreachableOp()
