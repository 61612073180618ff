"""Runs the folds and canonicalizations of every dialect under the greedy driver."""

from pyopt.ir import Error, Operation
from pyopt.passes.base import Option, Pass
from pyopt.rewrite import GreedyOptions, apply_greedily
from pyopt.rewrite.rules import CANONICALIZATIONS


class Canonicalizer(Pass, name="canonicalize"):
    """Fold ops, apply their canonicalization patterns, hoist constants and erase dead code."""

    top_down = Option(True, "Visit ops in the order of the text at first")
    region_simplify = Option("normal", "How far to simplify regions", ("disabled", "normal", "aggressive"))
    max_iterations = Option(10, "The most sweeps over the IR; -1 for no limit")
    max_num_rewrites = Option(-1, "The most rewrites in one sweep; -1 for no limit")
    test_convergence = Option(False, "Fail if the limits end the rewriting")

    def run(self, op: Operation) -> None:
        options = GreedyOptions(
            top_down=self.top_down,
            region_simplify=self.region_simplify,
            max_iterations=self.max_iterations,
            max_rewrites=self.max_num_rewrites,
            match_upstream=self.settings.match_upstream,
        )
        if not apply_greedily(op, CANONICALIZATIONS, options) and self.test_convergence:
            raise Error("canonicalization did not converge", op.loc)
