"""What the linalg passes share: borrowing canonicalizations, and running patterns."""

from __future__ import annotations

from collections.abc import Iterable
from types import ModuleType

from pyopt.ir import Operation
from pyopt.passes.base import Pass
from pyopt.rewrite import GreedyOptions, Pattern, apply_greedily
from pyopt.rewrite.rules import CANONICALIZATIONS


def canonicalizations(*kinds: type[Operation]) -> list[Pattern]:
    """The patterns that the dialects of these ops have for them."""
    return [
        rule._replace(roots=(kind,), benefit=1)
        for kind in kinds
        for rule in CANONICALIZATIONS.for_class(kind)
        if kind.dialect in rule.function.__module__.split(".") or ".shaped." in rule.function.__module__
    ]


def declared_in(module: ModuleType) -> list[Pattern]:
    """The canonicalizations that one file declares."""
    return [rule for rule in CANONICALIZATIONS.rules if rule.function.__module__ == module.__name__]


class GreedyPass(Pass):
    def rewrite(self, op: Operation, patterns: Iterable[Pattern], top_down: bool = False) -> None:
        apply_greedily(op, patterns, GreedyOptions(top_down, match_upstream=self.settings.match_upstream))
