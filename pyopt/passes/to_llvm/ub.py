"""Lowers the ub dialect."""

from __future__ import annotations

from pyopt.dialects import llvm, ub
from pyopt.passes.to_llvm.conversion import Converter, Lowered, lowers
from pyopt.passes.to_llvm.types import llvm_type


@lowers(ub.PoisonOp)
def lower_poison(op: ub.PoisonOp, b: Converter) -> Lowered:
    return b.poison(llvm_type(op.result.type))


@lowers(ub.UnreachableOp)
def lower_unreachable(op: ub.UnreachableOp, b: Converter) -> Lowered:
    return llvm.UnreachableOp()
