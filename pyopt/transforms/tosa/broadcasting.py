"""What is left of a pass that older command lines need."""

from __future__ import annotations

from pyopt.ir import Operation
from pyopt.passes.greedy import GreedyPass


class MakeBroadcastable(GreedyPass, name="tosa-make-broadcastable"):
    """Fold ops. As in MLIR 22, it has no ranks to make equal, since the verifier requires that they are.

    Operands of different ranks are older syntax, and are reshaped when they are read.
    """

    def run(self, op: Operation) -> None:
        self.rewrite(op, ())
