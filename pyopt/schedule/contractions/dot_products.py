"""The instructions that multiply a few narrow elements by as many others, and add all the products to one wide sum."""

from __future__ import annotations

from typing import NamedTuple

from pyopt.dialects import arith, linalg
from pyopt.ir import Builder, Operation, Type, Value, bf16, bit_width, element_type, f32, i8, i16, i32, with_element
from pyopt.passes.target import Target

Extension = type[arith.ExtSIOp] | type[arith.ExtUIOp] | type[arith.ExtFOp]


class Factor(NamedTuple):
    """A narrow type, and the cast that makes it as wide as the sum."""

    element: Type
    extension: Extension

    @staticmethod
    def widened_by(cast: Operation | None) -> Factor | None:
        if isinstance(cast, arith.ExtSIOp | arith.ExtUIOp | arith.ExtFOp) and element_type(cast.result.type) in _SUMS:
            return Factor(element_type(cast.operands[0].type), type(cast))
        return None

    @property
    def bits(self) -> int:
        return bit_width(self.element)

    @property
    def flipped(self) -> Factor:
        """A byte of the other signedness. With its top bit flipped, it stands for a number that is 128 off."""
        return {S8: U8, U8: S8}.get(self, self)

    def fits(self, other: Factor) -> bool:
        return self == other or (other == S16 and self in (S8, U8))

    def widen(self, builder: Builder, value: Value) -> Value:
        return builder(self.extension(value, type=with_element(value.type, f32 if self == BF16 else i32)))


_SUMS = (i32, f32)
S8, U8 = Factor(i8, arith.ExtSIOp), Factor(i8, arith.ExtUIOp)
S16, BF16 = Factor(i16, arith.ExtSIOp), Factor(bf16, arith.ExtFOp)
FLIPPED_ZERO = {U8: 128, S8: -128}
"""What a byte of only its top bit reads as."""


class DotProduct(NamedTuple):
    """Each of its `lanes` sums gets the products of a `group` of left factors with a group of right ones."""

    feature: str
    intrinsic: str
    left: Factor
    right: Factor
    lanes: int
    group: int
    accumulates: bool = True
    """If not, it only gives what is to be added."""
    pairs_rows: bool = False
    """Whether the lanes are a 2x2 matrix: each of two left groups times each of two right ones."""

    def takes(self, first: Factor, second: Factor) -> bool:
        """In either order, and widened if need be."""
        return any(a.fits(self.left) and b.fits(self.right) for a, b in ((first, second), (second, first)))

    def serves(self, rows: Factor, columns: Factor) -> bool:
        return self.takes(rows, columns) or self.takes(rows, columns.flipped)

    def must_flip(self, rows: Factor, columns: Factor) -> bool:
        return not self.takes(rows, columns)


# None of these saturates, as `vpmaddubsw` would, so sums of integers wrap around as those of `arith.addi` do.
_DOT_PRODUCTS = (
    DotProduct("avx512vnni", "llvm.x86.avx512.vpdpbusd.512", U8, S8, 16, 4),
    DotProduct("avxvnni", "llvm.x86.avx512.vpdpbusd.256", U8, S8, 8, 4),
    DotProduct("avx512bw", "llvm.x86.avx512.pmaddw.d.512", S16, S16, 16, 2, accumulates=False),
    DotProduct("avx2", "llvm.x86.avx2.pmadd.wd", S16, S16, 8, 2, accumulates=False),
    DotProduct("sse2", "llvm.x86.sse2.pmadd.wd", S16, S16, 4, 2, accumulates=False),
    DotProduct("avx512bf16", "llvm.x86.avx512bf16.dpbf16ps.512", BF16, BF16, 16, 2),
    DotProduct("dotprod", "llvm.aarch64.neon.sdot", S8, S8, 4, 4),
    DotProduct("dotprod", "llvm.aarch64.neon.udot", U8, U8, 4, 4),
    DotProduct("i8mm", "llvm.aarch64.neon.smmla", S8, S8, 4, 8, pairs_rows=True),
    DotProduct("i8mm", "llvm.aarch64.neon.ummla", U8, U8, 4, 8, pairs_rows=True),
    DotProduct("i8mm", "llvm.aarch64.neon.usmmla", U8, S8, 4, 8, pairs_rows=True),
    DotProduct("bf16", "llvm.aarch64.neon.bfdot", BF16, BF16, 4, 2),
    DotProduct("bf16", "llvm.aarch64.neon.bfmmla", BF16, BF16, 4, 4, pairs_rows=True),
)


def dot_products_of(target: Target) -> list[DotProduct]:
    return [each for each in _DOT_PRODUCTS if each.feature in target.extensions]


def factors_of(op: linalg.GenericOp) -> tuple[Factor, Factor] | None:
    """For a contraction that does nothing to either input but widen it to 32 bits."""
    product = linalg.match_product(op.body)
    if product is None or len(product.lhs_casts) != 1 or len(product.rhs_casts) != 1:
        return None
    first, second = Factor.widened_by(*product.lhs_casts), Factor.widened_by(*product.rhs_casts)
    return (first, second) if first and second else None
