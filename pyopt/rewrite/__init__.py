"""Folds, patterns, and the drivers that apply them."""

from pyopt.rewrite.greedy import GreedyOptions, apply_greedily, apply_once, apply_to_ops
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Folded, Pattern, canonicalizes, folds, pattern, patterns

__all__ = [
    "Folded",
    "GreedyOptions",
    "Pattern",
    "Rewriter",
    "apply_greedily",
    "apply_once",
    "apply_to_ops",
    "canonicalizes",
    "folds",
    "pattern",
    "patterns",
]
