"""What the ops of a kernel's body cost, in simple instructions."""

from __future__ import annotations

from collections.abc import Iterable

from pyopt.dialects import math
from pyopt.ir import Operation

FUNCTION_COST = 12
"""A rule of thumb for a function such as `exp`."""


def is_function(op: Operation) -> bool:
    """Whether it takes a polynomial or a call."""
    return isinstance(op, math.ElementaryOp | math.PowFOp | math.Atan2Op | math.SincosOp)


def cost_of(ops: Iterable[Operation]) -> int:
    return sum(FUNCTION_COST if is_function(op) else 1 for op in ops)
