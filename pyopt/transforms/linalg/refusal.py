"""How a transformation says that it does not apply."""

from __future__ import annotations

from pyopt.ir import Error, Operation


class Refusal(Error):
    """Raised while the IR still computes what it did, so that a script may go on: MLIR's silenceable failure."""


def refuse(op: Operation, reason: str) -> Refusal:
    return Refusal(reason).note("when applied to this op", op.loc)
