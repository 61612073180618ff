"""What tiling and fusion need to know of an op: its loops, and how to compute one box of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from pyopt.define import DestinationStyle, OpTable, Tileable
from pyopt.dialects import linalg, tensor
from pyopt.ir import AffineExpr, MemRefType, Mixed, Operation, TensorType, Value
from pyopt.ir.affine_simplify import linear_coefficients
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.tiling import box_in, last_positions, operand_tiles, slice_of, tile_of

OpT = TypeVar("OpT", bound=Operation)
Sizes = Sequence[Mixed]
Box = tuple[Sizes, Sizes]
"""Offsets and sizes."""


class Tile(NamedTuple):
    op: Operation
    values: Sequence[Value]
    """The part of each result."""
    slices: Sequence[tensor.ExtractSliceOp]
    """The new slices of the operands, into which their producers could be fused."""


def slices_for(tile: Operation, whole: Operation) -> list[tensor.ExtractSliceOp]:
    parts = (part for part, operand in zip(tile.operands, whole.operands) if part is not operand)
    return [part.op for part in parts if isinstance(part.op, tensor.ExtractSliceOp)]


class Tiler(Generic[OpT]):
    """Shows an op as a box of loops, any part of which can be computed alone. MLIR: TilingInterface.

    Loops start at 0 and step by 1. New ops go to the rewriter's insertion point. A tiler promises that computing the
    tiles of a grid, in order and each on the destinations that the ones before have left, gives the op's results, if
    the grid divides only loops that `can_split`.
    """

    def __init__(self, op: OpT, rewriter: Rewriter) -> None:
        self.op, self.rewriter = op, rewriter
        self.may_be_empty: set[int] = set()
        """The loops along which a tile may have size 0. Whoever asks for such tiles adds them."""

    @property
    def num_loops(self) -> int:
        raise NotImplementedError

    def extents(self) -> Sizes:
        """The trip count of each loop."""
        raise NotImplementedError

    def can_split(self, loop: int) -> bool:
        return True

    def can_split_by(self, loop: int, size: int | None) -> bool:
        """For tiles of this size, or this many tiles. Some ops allow more where all tiles are alike."""
        return self.can_split(loop)

    def writes_apart(self, loop: int, result: int) -> bool:
        """Whether the tiles along a loop divide a result among them, with no overlap and no gap."""
        return True

    def destinations(self) -> list[Value]:
        """For each result, a tensor for its tiles to be inserted into."""
        assert isinstance(self.op, DestinationStyle)
        return [self.op.tied_init(result) for result in self.op.results]

    def tile(self, offsets: Sizes, sizes: Sizes) -> Tile:
        raise NotImplementedError

    def result_box(self, result: int, offsets: Sizes, sizes: Sizes) -> Box:
        """Where the tile of these loops lies in a result."""
        return offsets, sizes

    def result_tile(self, result: int, offsets: Sizes, sizes: Sizes) -> Tile | None:
        """Computes a box of a result, as the one value of the tile. None if that cannot be done."""
        return None

    def on(self, *operands: Value) -> Tile:
        """The same op, of one destination, with these for its first operands."""
        op = self.op
        assert isinstance(op, DestinationStyle)
        values = [*operands, *op.operands[len(operands) :]]
        types = [values[at].type for at in op.init_span() if isinstance(values[at].type, TensorType)]
        tile = self.rewriter.insert(op.create(values, types, dict(op.attrs), [region.clone() for region in op.regions]))
        return Tile(tile, tile.results, slices_for(tile, op))

    def sizes_of(self, value: Value) -> list[Mixed]:
        return [linalg.size_of(self.rewriter, value, dim) for dim in range(len(linalg.shape_of(value.type)))]


AnyTiler = Tiler[Any]
TILERS: OpTable[type[AnyTiler]] = OpTable()


def _grows_evenly(expr: AffineExpr, loops: int) -> bool:
    row = linear_coefficients(expr, loops, 0)
    return row is not None and min(row) >= 0


@TILERS.register(linalg.StructuredOp)
class StructuredTiler(Tiler[linalg.StructuredOp]):
    @property
    def num_loops(self) -> int:
        return self.op.num_loops

    def extents(self) -> Sizes:
        sizes = [self.sizes_of(operand) for operand in self.op.operands]
        return [sizes[at][dim] for at, dim in self.op.loop_sources]

    def can_split(self, loop: int) -> bool:
        """A slice starts its subscripts at 0 again, which keeps their meaning only if they grow evenly."""
        exprs = (expr for map in self.op.indexing_maps for expr in map.results if loop in expr.dims)
        return all(_grows_evenly(expr, self.num_loops) for expr in exprs)

    def writes_apart(self, loop: int, result: int) -> bool:
        map = self.op.output_maps[result]
        return map.is_projected_permutation and loop in map.dim_positions

    def starts(self, offsets: Sizes) -> list[Mixed | None]:
        """With None for each loop along which no operand may be sliced."""
        return [offset if self.can_split(loop) else None for loop, offset in enumerate(offsets)]

    def operand_tiles(self, positions: Sequence[int], offsets: Sizes, sizes: Sizes) -> dict[int, Value]:
        lasts = last_positions(self.rewriter, sizes)
        return operand_tiles(self.rewriter, self.op, positions, self.starts(offsets), sizes, lasts, self.may_be_empty)

    def tile(self, offsets: Sizes, sizes: Sizes) -> Tile:
        parts = self.operand_tiles(range(len(self.op.operands)), offsets, sizes)
        tile = tile_of(self.rewriter, self.op, self.starts(offsets), sizes, parts)
        return Tile(tile, tile.results, slices_for(tile, self.op))

    def result_box(self, result: int, offsets: Sizes, sizes: Sizes) -> Box:
        at, lasts = self.op.init_span()[result], last_positions(self.rewriter, sizes)
        return box_in(self.rewriter, self.op, at, self.starts(offsets), sizes, lasts, self.may_be_empty)

    def can_tile_result(self, result: int) -> bool:
        map = self.op.output_maps[result]
        return map.is_projected_permutation and all(self.can_split(loop) for loop in map.apply(range(self.num_loops)))

    def result_tile(self, result: int, offsets: Sizes, sizes: Sizes) -> Tile | None:
        if not self.can_tile_result(result):
            return None
        loops = self.op.output_maps[result].apply(range(self.num_loops))
        starts: list[Mixed] = [0] * self.num_loops
        extents = list(self.extents())
        for loop, offset, size in zip(loops, offsets, sizes):
            starts[loop], extents[loop] = offset, size
        tile = self.tile(starts, extents)
        return tile._replace(values=[tile.values[result]])


@TILERS.register(linalg.SoftmaxOp)
class SoftmaxTiler(Tiler[linalg.SoftmaxOp]):
    @property
    def num_loops(self) -> int:
        return self.op.input.shaped_type.rank

    def extents(self) -> Sizes:
        return self.sizes_of(self.op.input)

    def can_split(self, loop: int) -> bool:
        """Each element depends on its whole row. MLIR splits rows too, and so changes the result."""
        return loop != self.op.dimension

    def tile(self, offsets: Sizes, sizes: Sizes) -> Tile:
        return self.on(*(slice_of(self.rewriter, operand, offsets, sizes) for operand in self.op.operands))


@TILERS.register(Tileable)
class DeclaredTiler(Tiler[Tileable]):
    """For the ops that describe their tiles themselves."""

    @property
    def num_loops(self) -> int:
        return self.op.init_operands[0].shaped_type.rank

    def extents(self) -> Sizes:
        return self.sizes_of(self.op.init_operands[0])

    def can_split(self, loop: int) -> bool:
        return self.op.can_split(loop)

    def tile(self, offsets: Sizes, sizes: Sizes) -> Tile:
        def part(at: int, operand: Value) -> Value:
            if not isinstance(operand.type, TensorType | MemRefType):
                return operand
            is_init = at in self.op.init_span()
            box = (offsets, sizes) if is_init else self.op.operand_box(self.rewriter, at, offsets, sizes)
            return slice_of(self.rewriter, operand, *box) if box else operand

        return self.on(*(part(at, operand) for at, operand in enumerate(self.op.operands)))

    def result_tile(self, result: int, offsets: Sizes, sizes: Sizes) -> Tile | None:
        return self.tile(offsets, sizes) if all(map(self.can_split, range(self.num_loops))) else None
