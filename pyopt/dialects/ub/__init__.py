"""The ub dialect: poison and unreachable code."""

from pyopt.dialects.ub.ops import POISON_ATTR, PoisonAttr, PoisonOp, UnreachableOp, is_poison, make_poison

__all__ = ["POISON_ATTR", "PoisonAttr", "PoisonOp", "UnreachableOp", "is_poison", "make_poison"]
