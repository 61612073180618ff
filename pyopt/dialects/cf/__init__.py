"""The cf dialect: branches between blocks."""

from pyopt.dialects.cf.ops import AssertOp, BranchOp, CondBranchOp, SwitchOp, Target

__all__ = ["AssertOp", "BranchOp", "CondBranchOp", "SwitchOp", "Target"]
