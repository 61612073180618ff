"""Builds index arithmetic from affine ops, where a later pass is to see through it."""

from __future__ import annotations

import math
from collections.abc import Sequence

from pyopt.dialects.affine.compose import composed_apply, composed_max, composed_min
from pyopt.ir import AffineMap, Builder, Mixed
from pyopt.ir.affine import Dim, Symbol, as_expr


class IndexMath:
    """Each result is composed with the ops behind its operands, and folded. MLIR: makeComposedFoldedAffineApply."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder

    def add(self, a: Mixed, b: Mixed) -> Mixed:
        return composed_apply(self.builder, Dim(0) + Dim(1), [a, b])

    def sub(self, a: Mixed, b: Mixed) -> Mixed:
        return composed_apply(self.builder, Dim(0) - Dim(1), [a, b])

    def mul(self, a: Mixed, b: Mixed) -> Mixed:
        return composed_apply(self.builder, Dim(0) * Symbol(0), [a, b])

    def product(self, factors: Sequence[Mixed]) -> Mixed:
        return composed_apply(self.builder, math.prod(map(Symbol, range(len(factors))), start=as_expr(1)), factors)

    def floordiv(self, a: Mixed, b: Mixed) -> Mixed:
        return composed_apply(self.builder, Dim(0) // Symbol(0), [a, b])

    def ceildiv(self, a: Mixed, b: Mixed) -> Mixed:
        return composed_apply(self.builder, Dim(0).ceildiv(Symbol(0)), [a, b])

    def divmod(self, a: Mixed, b: Mixed) -> tuple[Mixed, Mixed]:
        return self.floordiv(a, b), composed_apply(self.builder, Dim(0) % Symbol(0), [a, b])

    def min(self, a: Mixed, b: Mixed) -> Mixed:
        return composed_min(self.builder, AffineMap.identity(2), [a, b])

    def max(self, a: Mixed, b: Mixed) -> Mixed:
        return composed_max(self.builder, AffineMap.identity(2), [a, b])
