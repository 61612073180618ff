"""Chooses several tile sizes for one loop, so that whole tiles cover it."""

from __future__ import annotations

from typing import NamedTuple

from pyopt.dialects import affine, arith, cf
from pyopt.dialects.common.mixed import known
from pyopt.ir import AffineExpr, Builder, Value
from pyopt.ir.affine import Const, Symbol
from pyopt.transforms.linalg.tiling import apply_op

_EXTENT = Symbol(0)


class MultiTileSizes(NamedTuple):
    """Tiles of two sizes that are multiples of a divisor and one divisor apart. Each field is a function of the extent.

    The extent, in units of the divisor, is dealt out among as few tiles as can hold it. What does not come out even
    makes the last tiles one unit larger.
    """

    units: AffineExpr
    most_units: AffineExpr
    tiles: AffineExpr
    low_size: AffineExpr
    high_count: AffineExpr
    low_count: AffineExpr
    high_size: AffineExpr

    @classmethod
    def of(cls, target: int, divisor: int) -> MultiTileSizes:
        units, most = _EXTENT // divisor, -(-target // divisor)
        tiles = (units + (most - 1)) // most
        low_size = units // tiles * divisor
        return cls(units, Const(most), tiles, low_size, units % tiles, tiles - units % tiles, low_size + divisor)

    @property
    def split_point(self) -> AffineExpr:
        return self.low_size * self.low_count

    @property
    def covered(self) -> AffineExpr:
        return self.split_point + self.high_size * self.high_count

    def numbers(self, extent: int) -> list[int] | None:
        """The low size, the high size and the split point. None if no such tiles cover the extent."""
        if _at(self.covered, extent) != extent:
            return None
        return [_at(expr, extent) or 0 for expr in (self.low_size, self.high_size, self.split_point)]

    def values(self, builder: Builder, extent: Value) -> list[Value]:
        """The same as ops, with checks at run time. Each step gets an op, as in MLIR."""
        if known(extent) is None:  # The number of tiles is a divisor.
            units = affine.composed_apply(builder, self.units, [extent])
            has_units = arith.CmpIOp(arith.as_value(builder, units), arith.constant(builder, 0), predicate="sgt")
            builder.insert(cf.AssertOp(builder(has_units), msg="the loop is too short for any multi-size tile"))
        steps = {name: apply_op(builder, expr, [extent]) for name, expr in self._asdict().items()}
        is_covered = builder(arith.CmpIOp(apply_op(builder, self.covered, [extent]), extent, predicate="eq"))
        builder.insert(cf.AssertOp(is_covered, msg="could not compute dynamic multi-size tile shapes"))
        return [steps["low_size"], steps["high_size"], apply_op(builder, self.split_point, [extent])]


def _at(expr: AffineExpr, extent: int) -> int | None:
    return expr.evaluate((), [extent])


def continuous_tile_sizes(target: int, extent: int | None) -> dict[int, AffineExpr]:
    """For `target` and each power of two below it, how much of what the larger sizes leave it covers.

    Each is a function of the extent. If that is known, the smaller sizes that cover nothing are left out.
    """
    powers = (1 << bit for bit in reversed(range((target - 1).bit_length())))
    chunks: dict[int, AffineExpr] = {}
    rest: AffineExpr = _EXTENT
    for size in (target, *powers):
        chunk, rest = rest // size * size, rest % size
        if size == target or extent is None or _at(chunk, extent):
            chunks[size] = chunk
    return chunks
