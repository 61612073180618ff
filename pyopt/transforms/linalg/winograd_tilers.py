"""Tiles of the Winograd transforms. The loops inside one transformed tile stay whole."""

from __future__ import annotations

from typing import TypeVar

from pyopt.dialects import linalg
from pyopt.ir import DYNAMIC, Value
from pyopt.ir.affine import Dim
from pyopt.transforms.linalg.tilers import TILERS, Box, Sizes, Tile, Tiler
from pyopt.transforms.linalg.tiling import apply_op, slice_of

WinogradT = TypeVar("WinogradT", bound=linalg.WinogradOp)


@TILERS.register(linalg.WinogradFilterTransformOp)
class FilterTiler(Tiler[linalg.WinogradFilterTransformOp]):
    """The loops are (F, H, W, C)."""

    num_loops = 4

    def extents(self) -> Sizes:
        return self.sizes_of(self.op.filter)

    def can_split(self, loop: int) -> bool:
        return loop in (0, 3)

    def tile(self, offsets: Sizes, sizes: Sizes) -> Tile:
        filter = slice_of(self.rewriter, self.op.filter, offsets, sizes)
        return self.on(filter, slice_of(self.rewriter, self.op.output, *self.result_box(0, offsets, sizes)))

    def result_box(self, result: int, offsets: Sizes, sizes: Sizes) -> Box:
        tile = [1 if size == 1 else self.op.alpha for size in self.op.filter.tensor_type.shape[1:3]]
        return [0, 0, offsets[3], offsets[0]], [*tile, sizes[3], sizes[0]]


class _ImageTiler(Tiler[WinogradT]):
    """The loops are (alpha, alpha, tiles down, tiles across, N, C)."""

    num_loops = 6

    @property
    def transformed(self) -> Value:
        raise NotImplementedError

    def extents(self) -> Sizes:
        return self.sizes_of(self.transformed)

    def can_split(self, loop: int) -> bool:
        """A direction that is not transformed must keep its static size."""
        shape = self.transformed.tensor_type.shape
        return loop > 3 or (loop > 1 and (shape[loop - 2] != 1 or shape[loop] == 1))

    def can_split_by(self, loop: int, size: int | None) -> bool:
        extent = self.transformed.tensor_type.shape[loop]
        return self.can_split(loop) or (loop > 1 and size is not None and extent != DYNAMIC and extent % size == 0)

    def image_box(self, overlap: int, offsets: Sizes, sizes: Sizes) -> Box:
        """The part of the images that some tiles stand for."""
        shape = self.transformed.tensor_type.shape
        is_plain = [size == 1 for size in shape[:2]]
        steps = [1 if plain else self.op.m for plain in is_plain]
        starts = [apply_op(self.rewriter, Dim(0) * step, [at]) for step, at in zip(steps, offsets[2:4])]
        # An op even for a constant, as in MLIR, which makes the image's size dynamic.
        spans = [apply_op(self.rewriter, Dim(0) * self.op.m + overlap, [count]) for count in sizes[2:4]]
        counts = [1 if whole == 1 else count for whole, count in zip(shape[2:4], sizes[2:4])]
        lengths = [count if plain else span for plain, count, span in zip(is_plain, counts, spans)]
        return [offsets[4], *starts, offsets[5]], [sizes[4], *lengths, sizes[5]]


@TILERS.register(linalg.WinogradInputTransformOp)
class InputTiler(_ImageTiler[linalg.WinogradInputTransformOp]):
    @property
    def transformed(self) -> Value:
        return self.op.output

    def tile(self, offsets: Sizes, sizes: Sizes) -> Tile:
        op = self.op
        images = slice_of(self.rewriter, op.input, *self.image_box(op.r - 1, offsets, sizes))
        return self.on(images, slice_of(self.rewriter, op.output, offsets, sizes))


@TILERS.register(linalg.WinogradOutputTransformOp)
class OutputTiler(_ImageTiler[linalg.WinogradOutputTransformOp]):
    @property
    def transformed(self) -> Value:
        return self.op.value

    def tile(self, offsets: Sizes, sizes: Sizes) -> Tile:
        products = slice_of(self.rewriter, self.op.value, offsets, sizes)
        return self.on(products, slice_of(self.rewriter, self.op.output, *self.result_box(0, offsets, sizes)))

    def result_box(self, result: int, offsets: Sizes, sizes: Sizes) -> Box:
        return self.image_box(0, offsets, sizes)
