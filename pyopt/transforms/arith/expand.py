"""`-arith-expand`, and its patterns for other passes to use."""

from __future__ import annotations

from pyopt.ir import Operation
from pyopt.passes.base import Option, Pass
from pyopt.rewrite import Rewriter, apply_once, pattern
from pyopt.rewrite.folding import folds_away
from pyopt.transforms.arith.division import CEIL_FLOOR_DIV_PATTERNS
from pyopt.transforms.arith.extrema import MIN_MAX_PATTERNS
from pyopt.transforms.arith.scaling import SCALING_PATTERNS
from pyopt.transforms.arith.small_floats import BF16_PATTERNS, F4E2M1_PATTERNS, F8E8M0_PATTERNS

__all__ = [
    "BF16_PATTERNS",
    "CEIL_FLOOR_DIV_PATTERNS",
    "F4E2M1_PATTERNS",
    "F8E8M0_PATTERNS",
    "MIN_MAX_PATTERNS",
    "SCALING_PATTERNS",
    "ArithExpand",
]


@pattern(*(root for rule in CEIL_FLOOR_DIV_PATTERNS + MIN_MAX_PATTERNS for root in rule.roots), benefit=2)
def fold_instead(op: Operation, rewriter: Rewriter) -> bool:
    """An op that folds away needs no expansion."""
    return folds_away(op, rewriter)


class ArithExpand(Pass, name="arith-expand"):
    """Rewrites rounding divisions, minima, maxima and scaling casts as simpler arith ops."""

    include_bf16 = Option(False, "Also expand casts between bf16 and f32.")
    include_f8e8m0 = Option(False, "Also expand casts to and from f8E8M0FNU.")
    include_f4e2m1 = Option(False, "Also expand casts to and from f4E2M1FN.")

    def run(self, op: Operation) -> None:
        patterns = [fold_instead, *CEIL_FLOOR_DIV_PATTERNS, *MIN_MAX_PATTERNS, *SCALING_PATTERNS]
        if self.include_bf16:
            patterns += BF16_PATTERNS
        if self.include_f8e8m0:
            patterns += F8E8M0_PATTERNS
        if self.include_f4e2m1:
            patterns += F4E2M1_PATTERNS
        apply_once(op, patterns)
