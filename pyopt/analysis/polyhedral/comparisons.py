"""Compares indices by what their definitions and the loops around say of them."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.polyhedral.models import Formula
from pyopt.analysis.polyhedral.solver import UndecidedError, integer_set, parameters_in, question
from pyopt.analysis.polyhedral.terms import Term, Terms
from pyopt.ir import Block, Mixed


class Comparisons:
    """For values that a block can use. Unlike `ValueBounds`, which gives numbers, it relates values to one another."""

    def __init__(self, block: Block) -> None:
        self._terms = Terms(block)
        self._assumed: list[str] = []

    def of(self, item: Mixed) -> Term:
        return self._terms.of(item)

    def results(self, formula: Formula) -> list[Term]:
        return self._terms.results(formula)

    def assume_at_most(self, small: Term, large: Term) -> None:
        self._assumed.append(f"{small} <= {large}")

    def is_at_most(self, small: Term, large: Term) -> bool:
        """False if that cannot be shown."""
        if isinstance(small, int) and isinstance(large, int):
            return small <= large
        claims = [f"{small} > {large}", *self._assumed]
        try:
            with question():
                return integer_set("", *claims, *self._terms.facts(parameters_in(" ".join(claims)))).is_empty()
        except UndecidedError:
            return False

    def contenders(self, terms: Sequence[Term], is_min: bool) -> list[int]:
        """The positions of those that may decide the least, or the greatest."""

        def beats(first: int, second: int) -> bool:
            return self.is_at_most(*(terms[at] for at in ((first, second) if is_min else (second, first))))

        kept: list[int] = []
        for at in range(len(terms)):
            if not any(beats(other, at) for other in kept):
                kept = [*(other for other in kept if not beats(at, other)), at]
        return kept
