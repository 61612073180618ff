"""The matrices of Winograd's convolution in one dimension, and code that multiplies vectors by them.

A convolution is a product of polynomials, which their values at a few points determine. So F(m, r), the m outputs of
a filter g of r taps over m + r - 1 inputs d, needs only m + r - 1 products: Aᵀ ((G g) ⊙ (Bᵀ d)).
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from math import prod
from typing import NamedTuple

from pyopt.dialects import arith, math
from pyopt.ir import Builder, Value

Matrix = list[list[float]]

_POINTS = {3: (1.0, -1.0), 4: (1.0, -1.0, 0.0), 5: (0.625, -0.625, 1.5, -1.5), 6: (0.625, -0.625, 1.5, -1.5, 0.0)}
"""By the number of products. One more point is at infinity. Opposite points share half of their work.

The powers of ±5/8 and ±3/2 are exact in binary, and stay nearer to 1 than those of the usual ±1 and ±2, which makes
rounding errors smaller. With more points they would grow too large.
"""


class Scheme(NamedTuple):
    """F(outputs, taps)."""

    outputs: int
    taps: int

    @classmethod
    def all_for(cls, taps: int) -> list[Scheme]:
        return [cls(size - taps + 1, taps) for size in _POINTS if size > taps > 1]

    @property
    def size(self) -> int:
        """The number of inputs, and of products."""
        return self.outputs + self.taps - 1

    def filter_matrix(self) -> Matrix:
        """G: the filter's value at each point, over the denominator of Lagrange's interpolation."""
        points = _POINTS[self.size]
        scales = [*(prod(point - other for other in points if other != point) for point in points), 1.0]
        return [[power / scale for power in row] for row, scale in zip(self._powers(self.taps), scales)]

    def input_matrix(self) -> Matrix:
        """Bᵀ: for each point, the coefficients of the polynomial whose roots are the other finite ones."""
        points = _POINTS[self.size]
        rows = [reduce(_with_root, (other for other in points if other != point), [1.0]) for point in (*points, None)]
        return [row + [0.0] * (self.size - len(row)) for row in rows]

    def output_matrix(self) -> Matrix:
        """Aᵀ."""
        return [list(column) for column in zip(*self._powers(self.outputs))]

    def _powers(self, count: int) -> Matrix:
        at_infinity = [0.0] * (count - 1) + [1.0]
        return [*([point**power for power in range(count)] for point in _POINTS[self.size]), at_infinity]


def _with_root(coefficients: list[float], root: float) -> list[float]:
    """p(x) -> p(x) (x - root)"""
    return [lower - root * same for lower, same in zip([0.0, *coefficients], [*coefficients, 0.0])]


Term = tuple[float, Value]


class Combiner:
    """Builds sums of vectors times constants, each only once."""

    def __init__(self, builder: Builder, has_fma: bool) -> None:
        self.builder, self.has_fma = builder, has_fma
        self.sums: dict[tuple[Term, ...], Value] = {}
        self.constants: dict[float, Value] = {}

    def inputs(self, scheme: Scheme, values: Sequence[Value]) -> list[Value]:
        """Bᵀ d. The rows of opposite points differ only in the sign between their even and their odd terms."""
        rows = [list(zip(row, values)) for row in scheme.input_matrix()]
        return [self._sum_of_groups([row[::2], row[1::2]]) for row in rows]

    def outputs(self, scheme: Scheme, values: Sequence[Value]) -> list[Value]:
        """Aᵀ y. Of the values at opposite points, each row needs only the sum or the difference."""
        rows = [list(zip(row, values)) for row in scheme.output_matrix()]
        return [self._sum_of_groups([row[at : at + 2] for at in range(0, len(row), 2)]) for row in rows]

    def _sum_of_groups(self, groups: Sequence[Sequence[Term]]) -> Value:
        """With its last factor taken out, a group is the same in several rows."""
        parts = []
        for group in groups:
            if terms := [(factor, value) for factor, value in group if factor]:
                last = terms[-1][0]
                parts.append((last, self._sum([(factor / last, value) for factor, value in terms])))
        return self._sum(parts)

    def _sum(self, terms: Sequence[Term]) -> Value:
        key = tuple(terms)
        if key not in self.sums:
            (factor, value), *others = sorted(terms, key=lambda term: term[0] != 1)
            self.sums[key] = reduce(self._add, others, self._times(factor, value))
        return self.sums[key]

    def _add(self, total: Value, term: Term) -> Value:
        factor, value = term
        if factor == -1:
            return self.builder(arith.SubFOp(total, value))
        if factor == 1 or not self.has_fma:
            return self.builder(arith.AddFOp(total, self._times(factor, value)))
        return self.builder(math.FmaOp(value, self._constant(factor, value), total))

    def _times(self, factor: float, value: Value) -> Value:
        return value if factor == 1 else self.builder(arith.MulFOp(value, self._constant(factor, value)))

    def _constant(self, number: float, like: Value) -> Value:
        if number not in self.constants:
            self.constants[number] = arith.constant(self.builder, number, like.type)
        return self.constants[number]
