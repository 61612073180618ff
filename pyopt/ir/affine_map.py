"""Affine maps: functions from dimensions and symbols to a list of affine expressions."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import ClassVar, TypeVar

from pyopt.ir.affine import AffineExpr, Const, Dim, Symbol
from pyopt.ir.interned import Attribute, Speller, derived

T = TypeVar("T")


def spell_inputs(num_dims: int, num_symbols: int) -> str:
    """`(d0, d1)[s0]`, with which maps and sets begin."""
    dims = ", ".join(f"d{i}" for i in range(num_dims))
    symbols = ", ".join(f"s{i}" for i in range(num_symbols))
    return f"({dims})[{symbols}]" if symbols else f"({dims})"


class AffineMap(Attribute):
    """`affine_map<(d0, d1)[s0] -> (d0 + s0, d1)>`"""

    num_dims: int
    num_symbols: int
    results: tuple[AffineExpr, ...]
    alias: ClassVar[str | None] = "map"

    @classmethod
    def of_dims(cls, num_dims: int, positions: Iterable[int]) -> AffineMap:
        """The map that picks the dimensions at `positions`."""
        return cls(num_dims, 0, tuple(map(Dim, positions)))

    @classmethod
    def identity(cls, n: int) -> AffineMap:
        return cls.of_dims(n, range(n))

    @classmethod
    def minor_identity(cls, dims: int, results: int) -> AffineMap:
        """The map that picks the last `results` of `dims` dimensions."""
        return cls.of_dims(dims, range(dims - results, dims))

    @classmethod
    def constant(cls, value: int) -> AffineMap:
        return cls(0, 0, (Const(value),))

    @derived
    def body(self) -> str:
        return f"{spell_inputs(self.num_dims, self.num_symbols)} -> ({', '.join(map(str, self.results))})"

    def spell(self, nested: Speller) -> str:
        return f"affine_map<{self.body}>"

    @property
    def num_inputs(self) -> int:
        return self.num_dims + self.num_symbols

    @derived
    def dim_positions(self) -> tuple[int | None, ...]:
        """For each result, its position if it is a plain dimension."""
        return tuple(result.position if isinstance(result, Dim) else None for result in self.results)

    @derived
    def is_identity(self) -> bool:
        """Whether the results are the dimensions in order. Unused symbols do not count."""
        return self.dim_positions == tuple(range(self.num_dims))

    @derived
    def is_minor_identity(self) -> bool:
        last = range(self.num_dims - len(self.results), self.num_dims)
        return not self.num_symbols and self.dim_positions == tuple(last)

    @derived
    def is_permutation(self) -> bool:
        return len(self.results) == self.num_dims and self._picks_distinct_dims(self.results)

    @derived
    def is_projected_permutation(self) -> bool:
        """Whether the results are distinct dimensions, and there are no symbols."""
        return not self.num_symbols and self._picks_distinct_dims(self.results)

    def is_projected_permutation_with_zeros(self) -> bool:
        """Like `is_projected_permutation`, but a 0 may stand in for a dimension that was left out."""
        return len(self.results) <= self.num_dims and self.is_direct

    @property
    def is_direct(self) -> bool:
        """Whether each result is a dimension of its own or 0. There may be more results than dimensions."""
        return not self.num_symbols and self._picks_distinct_dims(
            [each for each in self.results if each is not Const(0)]
        )

    @staticmethod
    def _picks_distinct_dims(results: Sequence[AffineExpr]) -> bool:
        return len({result for result in results if isinstance(result, Dim)}) == len(results)

    @property
    def is_constant(self) -> bool:
        """Whether every result is a constant."""
        return all(isinstance(result, Const) for result in self.results)

    @derived
    def unused_dims(self) -> frozenset[int]:
        return frozenset(range(self.num_dims)).difference(*(result.dims for result in self.results))

    @derived
    def unused_symbols(self) -> frozenset[int]:
        return frozenset(range(self.num_symbols)).difference(*(result.symbols for result in self.results))

    def evaluate(self, dims: Sequence[int | None], symbols: Sequence[int | None] = ()) -> tuple[int, ...] | None:
        """The value of each result; None if any has none."""
        values = [result.evaluate(dims, symbols) for result in self.results]
        return None if None in values else tuple(value for value in values if value is not None)

    def apply(self, sequence: Sequence[T]) -> list[T]:
        """The items that the results pick, given one for each dimension. Every result must be a dimension."""
        if None in self.dim_positions:
            raise ValueError(f"{self} does not only pick dimensions")
        return [sequence[position] for position in self.dim_positions if position is not None]

    def with_results(self, results: Iterable[AffineExpr]) -> AffineMap:
        return AffineMap(self.num_dims, self.num_symbols, tuple(results))

    def drop_results(self, positions: Iterable[int]) -> AffineMap:
        dropped = set(positions)
        return self.with_results(result for i, result in enumerate(self.results) if i not in dropped)

    def replace(
        self, dims: Sequence[AffineExpr], symbols: Sequence[AffineExpr], num_dims: int, num_symbols: int
    ) -> AffineMap:
        """Replaces dimensions and symbols by expressions over `num_dims` and `num_symbols` new ones."""
        return AffineMap(num_dims, num_symbols, tuple(result.replace(dims, symbols) for result in self.results))

    def substitute(self, mapping: Mapping[AffineExpr, AffineExpr]) -> AffineMap:
        return self.with_results(result.substitute(mapping) for result in self.results)

    def compose(self, other: AffineMap) -> AffineMap:
        """`x -> self(other(x))`. The symbols of `self` come first, then those of `other`."""
        inner = other.shift_symbols(self.num_symbols)
        return self.replace(inner.results, (), inner.num_dims, inner.num_symbols)

    def inverse_permutation(self) -> AffineMap | None:
        """The map from the results back to the dimensions, each read from the first result that is that dimension.

        None if some dimension is not a result.
        """
        if self.num_symbols or not set(self.dim_positions).issuperset(range(self.num_dims)):
            return None
        return AffineMap.of_dims(len(self.results), map(self.dim_positions.index, range(self.num_dims)))

    def shift_dims(self, shift: int, offset: int = 0) -> AffineMap:
        """Inserts `shift` unused dimensions at `offset`."""
        results = tuple(result.shift_dims(shift, offset) for result in self.results)
        return AffineMap(self.num_dims + shift, self.num_symbols, results)

    def shift_symbols(self, shift: int, offset: int = 0) -> AffineMap:
        """Inserts `shift` unused symbols at `offset`."""
        results = tuple(result.shift_symbols(shift, offset) for result in self.results)
        return AffineMap(self.num_dims, self.num_symbols + shift, results)

    def project_dims(self, positions: Collection[int], compress: bool = True) -> AffineMap:
        """Sets the dimensions at `positions` to 0 and, with `compress`, removes them from the inputs."""
        kept = [i for i in range(self.num_dims) if i not in positions]
        dims: list[AffineExpr] = [Const(0)] * self.num_dims
        for new, old in enumerate(kept):
            dims[old] = Dim(new if compress else old)
        return self.replace(dims, (), len(kept) if compress else self.num_dims, self.num_symbols)

    def compress_unused_dims(self) -> AffineMap:
        return self.project_dims(self.unused_dims)

    def compress_unused_symbols(self) -> AffineMap:
        kept = [i for i in range(self.num_symbols) if i not in self.unused_symbols]
        renamed = self.substitute({Symbol(old): Symbol(new) for new, old in enumerate(kept)})
        return AffineMap(self.num_dims, len(kept), renamed.results)


def concat_maps(maps: Iterable[AffineMap]) -> AffineMap:
    """One map with the results of all. They share their dimensions, but each keeps its own symbols."""
    num_dims = num_symbols = 0
    results: list[AffineExpr] = []
    for each in maps:
        results += each.shift_symbols(num_symbols).results if num_symbols else each.results
        num_dims = max(num_dims, each.num_dims)
        num_symbols += each.num_symbols
    return AffineMap(num_dims, num_symbols, tuple(results))
