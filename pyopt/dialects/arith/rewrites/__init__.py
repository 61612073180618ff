"""The folds and canonicalizations of arith."""

from pyopt.dialects.arith.rewrites import bits, casts, comparisons, evaluation, floats, integers, select

__all__ = ["bits", "casts", "comparisons", "evaluation", "floats", "integers", "select"]
