"""What the linalg passes share: borrowing canonicalizations, and running patterns."""

from __future__ import annotations

from collections.abc import Iterable

from pyopt.ir import Operation
from pyopt.passes.base import Pass
from pyopt.rewrite import GreedyOptions, Pattern, apply_greedily
from pyopt.rewrite.rules import CANONICALIZATIONS


def canonicalizations(*kinds: type[Operation]) -> list[Pattern]:
    """The patterns that `-canonicalize` tries on these ops."""
    return [rule._replace(roots=(kind,)) for kind in kinds for rule in CANONICALIZATIONS.for_class(kind)]


class GreedyPass(Pass):
    def rewrite(self, op: Operation, patterns: Iterable[Pattern], top_down: bool = False) -> None:
        apply_greedily(op, patterns, GreedyOptions(top_down, match_upstream=self.settings.match_upstream))
