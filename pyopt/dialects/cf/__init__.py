"""The cf dialect: branches between blocks."""

from pyopt.dialects.cf.ops import ROLLED, AssertOp, BranchOp, CondBranchOp, SwitchOp, Target

__all__ = ["ROLLED", "AssertOp", "BranchOp", "CondBranchOp", "SwitchOp", "Target"]
