"""`-math-expand-ops`: math ops in terms of simpler ones, for a target whose library lacks them."""

from __future__ import annotations

from pyopt.dialects import arith, math
from pyopt.dialects.arith.folding import has_known_shape
from pyopt.ir import IntegerType, Operation, element_type
from pyopt.passes.base import Option, warn_unused
from pyopt.passes.greedy import GreedyPass
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.math.building import TypedFormula
from pyopt.transforms.math.hyperbolic import HYPERBOLIC_PATTERNS
from pyopt.transforms.math.powers import POWER_PATTERNS
from pyopt.transforms.math.rounding import ROUNDING_PATTERNS


@pattern(math.TanOp)
def expand_tan(op: math.TanOp, rewriter: Rewriter) -> bool:
    """tan(x) -> sin(x) / cos(x)"""
    return rewriter.replace(op, arith.DivFOp(rewriter(math.SinOp(op.operand)), rewriter(math.CosOp(op.operand))))


@pattern(math.FmaOp)
def expand_fma(op: math.FmaOp, rewriter: Rewriter) -> bool:
    """fma(a, b, c) -> a * b + c, which rounds twice"""
    return rewriter.replace(op, arith.AddFOp(rewriter(arith.MulFOp(op.a, op.b)), op.c))


@pattern(math.ClampFOp)
def expand_clampf(op: math.ClampFOp, rewriter: Rewriter) -> bool:
    """clampf(x, low, high) -> max(min(x, high), low)"""
    capped = rewriter(arith.MinimumFOp(op.value, op.max, fastmath=op.fastmath))
    return rewriter.replace(op, arith.MaximumFOp(capped, op.min, fastmath=op.fastmath))


@pattern(math.CountLeadingZerosOp)
def expand_ctlz(op: math.CountLeadingZerosOp, rewriter: Rewriter) -> bool:
    """A binary search: for each power of two from the greatest down, so many leading zeros are shifted out."""
    type, width = op.result.type, op.width
    if not isinstance(element_type(type), IntegerType) or not width or not has_known_shape(type):
        return False
    f = TypedFormula(rewriter, type)
    rest, count = op.operand, f.value(0)
    for step in (1 << power for power in reversed(range((width - 1).bit_length()))):
        are_zeros = f.compare(rest, "ule", (1 << width - step) - 1)
        more, shifted = f(arith.AddIOp, count, step), f(arith.ShLIOp, rest, step)
        rest, count = f.select(are_zeros, shifted, rest), f.select(are_zeros, more, count)
    return rewriter.replace(op, f.select(f.compare(op.operand, "eq", 0), width, count))


_PATTERNS = [
    *HYPERBOLIC_PATTERNS,
    *POWER_PATTERNS,
    *ROUNDING_PATTERNS,
    expand_tan,
    expand_fma,
    expand_clampf,
    expand_ctlz,
]
EXPANSIONS = {rule.name.removeprefix("expand_"): rule for rule in _PATTERNS}
"""By the name of the op, without its dialect."""


class MathExpandOps(GreedyPass, name="math-expand-ops"):
    """Rewrite hyperbolic functions, powers, roundings and some other math ops as simpler ones."""

    ops: Option[tuple[str, ...]] = Option((), "The ops to expand, such as `tanh`. By default all.")

    rounds_differently = True

    def run(self, op: Operation) -> None:
        for name in self.ops:
            if name not in EXPANSIONS:
                warn_unused(f"-math-expand-ops has no expansion of '{name}'; it has {', '.join(sorted(EXPANSIONS))}")
        self.rewrite(op, [rule for name, rule in EXPANSIONS.items() if name in self.ops or not self.ops])
