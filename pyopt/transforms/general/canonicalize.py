"""Runs the folds and canonicalizations of every dialect under the greedy driver."""

from pyopt.define.registry import DIALECTS
from pyopt.ir import Error, Operation
from pyopt.ir.diagnostics import suggestion
from pyopt.passes.base import Option, Pass, warn_unused
from pyopt.rewrite import GreedyOptions, apply_greedily
from pyopt.rewrite.greedy import Patterns
from pyopt.rewrite.rules import CANONICALIZATIONS, load_rewrites


class Canonicalizer(Pass, name="canonicalize"):
    """Fold ops, apply their canonicalization patterns, hoist constants and erase dead code."""

    top_down = Option(True, "Visit ops in the order of the text at first")
    region_simplify = Option("normal", "How far to simplify regions", ("disabled", "normal", "aggressive"))
    max_iterations = Option(10, "The most sweeps over the IR; -1 for no limit")
    max_num_rewrites = Option(-1, "The most rewrites in one sweep; -1 for no limit")
    test_convergence = Option(False, "Fail if the limits end the rewriting")

    disable_patterns: Option[tuple[str, ...]] = Option((), "Patterns to leave out, as --trace-patterns names them")
    enable_patterns: Option[tuple[str, ...]] = Option((), "The only patterns to apply. Folds always apply.")

    def patterns(self) -> Patterns:
        if not (self.disable_patterns or self.enable_patterns):
            return CANONICALIZATIONS
        for dialect in list(DIALECTS):
            load_rewrites(dialect)
        names = {rule.name for rule in CANONICALIZATIONS.rules}
        for name in (*self.disable_patterns, *self.enable_patterns):
            if name not in names:
                warn_unused(f"no pattern of '-canonicalize' is named '{name}'{suggestion(name, names)}")
        wanted = set(self.enable_patterns or names).difference(self.disable_patterns)
        return [rule for rule in CANONICALIZATIONS.rules if rule.name in wanted]

    def run(self, op: Operation) -> None:
        options = GreedyOptions(
            top_down=self.top_down,
            region_simplify=self.region_simplify,
            max_iterations=self.max_iterations,
            max_rewrites=self.max_num_rewrites,
            match_upstream=self.settings.match_upstream,
        )
        if not apply_greedily(op, self.patterns(), options) and self.test_convergence:
            raise Error("canonicalization did not converge", op.loc)
