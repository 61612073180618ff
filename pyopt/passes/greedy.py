"""The base of passes that run lists of patterns."""

from __future__ import annotations

from collections.abc import Iterable

from pyopt.ir import Operation
from pyopt.passes.base import Pass
from pyopt.rewrite import GreedyOptions, Pattern, apply_greedily


class GreedyPass(Pass):
    def rewrite(self, op: Operation, patterns: Iterable[Pattern], top_down: bool = False) -> None:
        apply_greedily(op, patterns, GreedyOptions(top_down, match_upstream=self.settings.match_upstream))
