"""Integer sets: the points that satisfy a list of affine constraints."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from pyopt.ir.affine import AffineExpr
from pyopt.ir.affine_map import AffineMap, spell_inputs
from pyopt.ir.interned import Attribute, Speller


class IntegerSet(Attribute):
    """`affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 mod 2 == 0)>`"""

    num_dims: int
    num_symbols: int
    constraints: tuple[AffineExpr, ...]
    equalities: tuple[bool, ...]
    """For each constraint, whether it is `== 0` and not `>= 0`."""
    alias: ClassVar[str | None] = "set"

    @property
    def num_inputs(self) -> int:
        return self.num_dims + self.num_symbols

    @property
    def body(self) -> str:
        constraints = (f"{e} {'==' if equal else '>='} 0" for e, equal in zip(self.constraints, self.equalities))
        return f"{spell_inputs(self.num_dims, self.num_symbols)} : ({', '.join(constraints)})"

    def spell(self, nested: Speller) -> str:
        return f"affine_set<{self.body}>"

    def as_map(self) -> AffineMap:
        """The constrained expressions, so that what rewrites maps can rewrite sets."""
        return AffineMap(self.num_dims, self.num_symbols, self.constraints)

    def with_map(self, map: AffineMap) -> IntegerSet:
        """The inverse of `as_map`."""
        return IntegerSet(map.num_dims, map.num_symbols, map.results, self.equalities)

    def contains(self, dims: Sequence[int | None], symbols: Sequence[int | None] = ()) -> bool | None:
        """Whether the point is in the set; None if a constraint has no value there."""
        values = self.as_map().evaluate(dims, symbols)
        if values is None:
            return None
        return all(value == 0 if equal else value >= 0 for value, equal in zip(values, self.equalities))
