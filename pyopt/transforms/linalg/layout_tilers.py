"""Tiles of the ops that only move elements: pack, unpack and pad."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from pyopt.analysis.value_bounds import ValueBounds
from pyopt.dialects import arith, linalg, scf, tensor
from pyopt.dialects.affine.index_math import IndexMath
from pyopt.dialects.common.mixed import dynamic_part, known, static_part
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.ir import Mixed, Operation, Value
from pyopt.transforms.linalg.tilers import TILERS, Box, Sizes, Tile, Tiler
from pyopt.transforms.linalg.tiling import slice_of


@TILERS.register(linalg.PackOp)
class PackTiler(Tiler[linalg.PackOp]):
    """The loops are the outer dimensions of the result."""

    @property
    def num_loops(self) -> int:
        return self.op.source.tensor_type.rank

    def extents(self) -> Sizes:
        return self.sizes_of(self.op.dest)[: self.num_loops]

    def tile(self, offsets: Sizes, sizes: Sizes) -> Tile:
        op, math = self.op, IndexMath(self.rewriter)
        starts, lengths = op.in_plain_order(offsets), op.in_plain_order(sizes)
        tiles = dict(zip(op.inner_dims_pos, op.mixed_tiles))
        for dim, extent in enumerate(self.sizes_of(op.source)):
            if dim in tiles:
                starts[dim], lengths[dim] = math.mul(starts[dim], tiles[dim]), math.mul(lengths[dim], tiles[dim])
            if op.padding_value is not None:
                lengths[dim] = math.min(lengths[dim], math.sub(extent, starts[dim]))
        source = slice_of(self.rewriter, op.source, starts, lengths)
        return self.on(source, slice_of(self.rewriter, op.dest, *self.result_box(0, offsets, sizes)))

    def result_box(self, result: int, offsets: Sizes, sizes: Sizes) -> Box:
        inner = self.sizes_of(self.op.dest)[self.num_loops :]
        return [*offsets, *[0] * len(inner)], [*sizes, *inner]

    def result_tile(self, result: int, offsets: Sizes, sizes: Sizes) -> Tile | None:
        rank = self.num_loops
        for offset, size, tile in zip(offsets[rank:], sizes[rank:], self.op.mixed_tiles):
            if known(offset) != 0 or not (size is tile or (known(size) is not None and known(size) == known(tile))):
                return None
        return self.tile(offsets[:rank], sizes[:rank])


class _Span(NamedTuple):
    """The packed tiles that hold a range of one plain dimension."""

    first: Mixed
    tiles: Mixed
    skipped: Mixed | None
    """How far into the first of them the range starts. None if it is known to start with it."""
    length: Mixed
    """How much to unpack."""


@TILERS.register(linalg.UnPackOp)
class UnPackTiler(Tiler[linalg.UnPackOp]):
    """The loops are the dimensions of the result."""

    @property
    def num_loops(self) -> int:
        return self.op.dest.tensor_type.rank

    def extents(self) -> Sizes:
        return self.sizes_of(self.op.dest)

    def _span(self, offset: Mixed, size: Mixed, tile: Mixed | None) -> _Span:
        if tile is None:
            return _Span(offset, size, None, size)
        math, most, width = IndexMath(self.rewriter), ValueBounds().of(size)[1], known(tile)
        if most is not None and width and most % width == 0 and ValueBounds().divisor(offset) % width == 0:
            first = math.floordiv(offset, tile)
            return _Span(first, 1 if most == width else math.ceildiv(size, tile), None, size)
        first, skipped = math.divmod(offset, tile)
        last, _ = math.divmod(math.sub(math.add(offset, size), 1), tile)
        count = math.add(math.sub(last, first), 1)
        length = self.rewriter.folded(arith.MulIOp(*(arith.as_value(self.rewriter, each) for each in (count, tile))))
        return _Span(first, count, skipped, length)

    def tile(self, offsets: Sizes, sizes: Sizes) -> Tile:
        op, rewriter = self.op, self.rewriter
        tiles = dict(zip(op.inner_dims_pos, op.mixed_tiles))
        spans = [self._span(offsets[dim], sizes[dim], tiles.get(dim)) for dim in range(self.num_loops)]
        outer = [spans[dim] for dim in op.outer_order]
        starts = [*(span.first for span in outer), *[0] * len(tiles)]
        source = slice_of(rewriter, op.source, starts, [*(span.tiles for span in outer), *op.mixed_tiles])
        if all(span.skipped is None for span in spans):
            return self.on(source, slice_of(rewriter, op.dest, offsets, sizes))
        tile = self.on(source, rewriter(tensor.EmptyOp.build([s.length for s in spans], op.dest.tensor_type.element)))
        wanted = slice_of(rewriter, tile.values[0], [span.skipped or 0 for span in spans], sizes)
        return tile._replace(values=[wanted])

    def result_tile(self, result: int, offsets: Sizes, sizes: Sizes) -> Tile | None:
        return self.tile(offsets, sizes)


@TILERS.register(tensor.PadOp)
class PadTiler(Tiler[tensor.PadOp]):
    """The loops are the dimensions of the result. A tile is a padded slice of the source, or else all border."""

    @property
    def num_loops(self) -> int:
        return self.op.source.tensor_type.rank

    def extents(self) -> Sizes:
        return [self.op.result_size(self.rewriter, 0, dim) for dim in range(self.num_loops)]

    def can_split(self, loop: int) -> bool:
        return self.op.constant_padding is not None

    def destinations(self) -> list[Value]:
        type = self.op.result.tensor_type
        return [self.rewriter(tensor.EmptyOp(self._dynamic_extents(), type=type))]

    def _dynamic_extents(self) -> list[Value]:
        dims = self.op.result.tensor_type.dynamic_dims
        extents = self.extents() if dims else []
        return [arith.as_value(self.rewriter, extents[dim]) for dim in dims]

    def tile(self, offsets: Sizes, sizes: Sizes) -> Tile:
        op, rewriter, math = self.op, self.rewriter, IndexMath(self.rewriter)
        starts, lengths = list(offsets), list(sizes)
        lows: list[Mixed] = [0] * self.num_loops
        highs = list(lows)
        misses_source: Value | bool = False
        for dim, (offset, size, low, high) in enumerate(zip(offsets, sizes, op.mixed_low, op.mixed_high)):
            has_low, has_high = known(low) != 0, known(high) != 0
            if not has_low and not has_high:
                continue
            extent = tensor.size_of(rewriter, op.source, dim)
            if has_low:
                lows[dim] = math.max(0, math.sub(low, offset))
                offset = math.max(math.sub(offset, low), 0)
            starts[dim] = math.min(offset, extent)
            length = math.min(math.sub(extent, starts[dim]), math.sub(size, lows[dim]))
            lengths[dim] = length = math.max(length, 0) if has_low else length
            if known(length) == 0:
                misses_source = True
            elif misses_source is not True:
                operands = (arith.as_value(rewriter, each) for each in (length, 0))
                is_empty = rewriter(arith.CmpIOp(*operands, predicate="eq"))
                misses_source = rewriter(arith.OrIOp(is_empty, misses_source)) if misses_source else is_empty
            if has_high:
                highs[dim] = math.sub(math.sub(size, length), lows[dim])
        type = op.result.tensor_type.with_shape(static_part(sizes))

        def border() -> Operation:
            return rewriter.insert(tensor.GenerateOp(dynamic_part(sizes), body=op.regions[0].clone(), type=type))

        def padded() -> Operation:
            part = slice_of(rewriter, op.source, starts, lengths)
            body = op.regions[0].clone()
            return rewriter.insert(tensor.PadOp.build(part, lows, highs, body.remove(body.entry), nofold=op.nofold))

        def build(make: Callable[[], Operation]) -> Tile:
            new = make()
            part = new.operands[0].producer(tensor.ExtractSliceOp) if isinstance(new, tensor.PadOp) else None
            return Tile(new, [cast_to(rewriter, new.result, type)], [part] if part else [])

        if isinstance(misses_source, bool):
            return build(border if misses_source else padded)
        choice = rewriter.insert(scf.IfOp.build(misses_source, [type], with_else=True))
        for region, make in zip(choice.regions, (border, padded)):
            with rewriter.at(region.entry):
                tile = build(make)
                rewriter.insert(scf.YieldOp(tile.values))
        return tile._replace(values=choice.results)

    def result_tile(self, result: int, offsets: Sizes, sizes: Sizes) -> Tile | None:
        return self.tile(offsets, sizes) if self.can_split(0) else None
