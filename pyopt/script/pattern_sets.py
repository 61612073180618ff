"""The patterns that each op inside `transform.apply_patterns` stands for."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from pyopt.dialects.transform import PatternsOp
from pyopt.rewrite import Pattern

OpT = TypeVar("OpT", bound=PatternsOp)
Populate = Callable[[OpT], Sequence[Pattern]]

PATTERN_SETS: dict[str, Populate[Any]] = {}
"""By the op's name. MLIR: PatternDescriptorOpInterface."""


def populates(kind: type[OpT]) -> Callable[[Populate[OpT]], Populate[OpT]]:
    """For a set whose op has options."""

    def register(function: Populate[OpT]) -> Populate[OpT]:
        PATTERN_SETS[kind.name] = function
        return function

    return register


def provide_pattern_sets(sets: Mapping[str, Sequence[Pattern]]) -> None:
    """For sets without options, by what follows `transform.apply_patterns.`."""

    def always(patterns: Sequence[Pattern]) -> Populate[Any]:
        return lambda _: patterns

    PATTERN_SETS.update({f"transform.apply_patterns.{name}": always(patterns) for name, patterns in sets.items()})
