"""For a pass that lowers ops one by one: an op that folds away needs no lowering."""

from __future__ import annotations

from pyopt.ir import Operation
from pyopt.rewrite.rewriter import Rewriter


def folds_away(op: Operation, rewriter: Rewriter | None = None) -> bool:
    """Folds an op for as long as that does something. Gives whether it is gone."""
    rewriter = rewriter or Rewriter(op)
    while op.parent is not None and rewriter.fold(op):
        pass
    return op.parent is None
