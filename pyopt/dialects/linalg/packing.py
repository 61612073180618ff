"""Ops that cut a tensor into tiles and put it back together."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from pyopt.define import (
    DENSE_I64,
    INDEX,
    RANKED_TENSOR,
    DestinationStyle,
    KnowsResultSizes,
    Operand,
    Operands,
    OptionalOperand,
    Property,
    Pure,
    Result,
)
from pyopt.dialects.common.mixed import dynamic_part, join_mixed, known, static_part, verify_mixed
from pyopt.dialects.linalg.operands import size_of
from pyopt.ir import DYNAMIC, Builder, Mixed, TensorType, Value, compatible_shapes
from pyopt.ir.operation import Accessor

T = TypeVar("T")

_TILING = (
    "(`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos "
    "`inner_tiles` `=` custom<DynamicIndexList>($inner_tiles, $static_inner_tiles) "
    "`into` $dest attr-dict `:` type($source) `->` type($dest)"
)


def packed_shape(
    shape: Sequence[int], dims: Sequence[int], tiles: Sequence[int], permutation: Sequence[int] = ()
) -> list[int]:
    """The shape once each of `dims` is cut into tiles, and the outer dimensions are permuted."""
    outer = list(shape)
    for dim, tile in zip(dims, tiles):
        outer[dim] = DYNAMIC if DYNAMIC in (outer[dim], tile) else -(-outer[dim] // tile)
    return [*([outer[dim] for dim in permutation] or outer), *tiles]


class Relayout(DestinationStyle, KnowsResultSizes, Pure):
    """Relates a plain tensor to a packed one: its outer dimensions count tiles, and the rest run through one."""

    source = Operand(RANKED_TENSOR)
    dest = Operand(RANKED_TENSOR)
    result = Result(RANKED_TENSOR, like="dest")
    outer_dims_perm = Property(DENSE_I64, default=(), stores_default=False)
    inner_dims_pos = Property(DENSE_I64)
    static_inner_tiles = Property(DENSE_I64)
    inner_tiles: Accessor[Sequence[Value]]

    @property
    def plain(self) -> Value:
        raise NotImplementedError

    @property
    def packed(self) -> Value:
        raise NotImplementedError

    @property
    def mixed_tiles(self) -> list[Mixed]:
        return join_mixed(self.static_inner_tiles, self.inner_tiles)

    @property
    def outer_order(self) -> Sequence[int]:
        """For each outer dimension of the packed tensor, which one of the plain tensor it is."""
        return self.outer_dims_perm or tuple(range(self.plain.tensor_type.rank))

    @property
    def keeps_element_type(self) -> bool:
        """MLIR accepts ops that do not, but gives them no meaning."""
        return self.source.tensor_type.element is self.dest.tensor_type.element

    def in_plain_order(self, packed: Sequence[T]) -> list[T]:
        """Of one item for each packed dimension, those for the outer ones, in the plain tensor's order."""
        order = self.outer_order
        return [packed[order.index(dim)] for dim in range(len(order))]

    def init_span(self) -> range:
        return range(1, 2)

    def result_names(self) -> Sequence[str]:
        return [self.name.removeprefix("linalg.")]

    def result_size(self, builder: Builder, result: int, dim: int) -> Mixed:
        return size_of(builder, self.dest, dim)

    def is_speculatable(self) -> bool:
        shape = self.plain.tensor_type.shape
        return all(known(tile) is not None for tile in self.mixed_tiles) and all(
            shape[dim] != DYNAMIC for dim in self.inner_dims_pos
        )

    def verify(self) -> None:
        plain, packed, tiles = self.plain.tensor_type, self.packed.tensor_type, self.static_inner_tiles
        verify_mixed(self, "tile", tiles, self.inner_tiles)
        if any(known(tile) == 0 or (isinstance(tile, int) and tile < 0) for tile in self.mixed_tiles):
            raise self.error("invalid zero or negative tile factor")
        dims = self.inner_dims_pos
        if len(set(dims)) != len(dims) or not all(0 <= dim < plain.rank for dim in dims):
            raise self.error("invalid inner_dims_pos vector")
        if sorted(self.outer_order) != list(range(plain.rank)):
            raise self.error("outer_dims_perm must be a permutation or empty")
        if len(tiles) != len(dims):
            raise self.error("tiling factors must equal the number of dimensions to tile")
        if packed.rank != plain.rank + len(tiles):
            raise self.error(
                f"packed rank != (unpacked rank + num tiling factors), got {packed.rank} != {plain.rank + len(tiles)}"
            )
        if packed.shape[plain.rank :] != tuple(tiles):
            raise self.error("mismatch in inner tile sizes specified and shaped of tiled dimension in the packed type")
        expected = TensorType(tuple(packed_shape(plain.shape, dims, tiles, self.outer_dims_perm)), plain.element)
        if not compatible_shapes(expected.shape, packed.shape):
            raise self.error(f"expected '{expected}' for the packed domain value, got '{packed}'")


class PackOp(Relayout, name="linalg.pack"):
    """Cuts some dimensions into tiles, fills up the last tiles with `padding_value`, and moves the tiles innermost."""

    padding_value = OptionalOperand()
    inner_tiles = Operands(INDEX)

    format = f"$source (`padding_value` `(` $padding_value^ `:` type($padding_value) `)`)? {_TILING}"

    @classmethod
    def build(
        cls,
        source: Value,
        dest: Value,
        dims: Sequence[int],
        tiles: Sequence[Mixed],
        permutation: Sequence[int] = (),
        padding: Value | None = None,
    ) -> PackOp:
        return cls(
            source,
            dest,
            padding,
            dynamic_part(tiles),
            inner_dims_pos=dims,
            static_inner_tiles=static_part(tiles),
            outer_dims_perm=permutation or None,
        )

    @property
    def plain(self) -> Value:
        return self.source

    @property
    def packed(self) -> Value:
        return self.dest

    def is_speculatable(self) -> bool:
        return self.padding_value is not None or super().is_speculatable()

    @property
    def has_partial_tiles(self) -> bool:
        """Whether the static sizes show that the tiles do not divide the source."""
        shape, counts = self.source.tensor_type.shape, self.in_plain_order(self.dest.tensor_type.shape)
        divisors = ((dim, known(tile) or counts[dim]) for dim, tile in zip(self.inner_dims_pos, self.mixed_tiles))
        return any(shape[dim] != DYNAMIC and divisor > 0 and shape[dim] % divisor for dim, divisor in divisors)

    def verify(self) -> None:
        padding, element = self.padding_value, self.source.tensor_type.element
        if padding is not None and padding.type is not element:
            raise self.error(f"expected padding_value has '{element}' but got: '{padding.type}'")
        if padding is None and self.has_partial_tiles:
            raise self.error(
                "invalid tile factor or output size: only full tiles are supported when padding_value is not set"
            )


class UnPackOp(Relayout, name="linalg.unpack"):
    """Undoes `linalg.pack`, and leaves out what lies beyond the destination."""

    inner_tiles = Operands(INDEX)

    format = f"$source {_TILING}"

    @classmethod
    def build(
        cls, source: Value, dest: Value, dims: Sequence[int], tiles: Sequence[Mixed], permutation: Sequence[int] = ()
    ) -> UnPackOp:
        return cls(
            source,
            dest,
            dynamic_part(tiles),
            inner_dims_pos=dims,
            static_inner_tiles=static_part(tiles),
            outer_dims_perm=permutation or None,
        )

    @property
    def plain(self) -> Value:
        return self.dest

    @property
    def packed(self) -> Value:
        return self.source
