"""Spells out the Winograd transforms. Each multiplies every tile by a constant matrix from the left and the right."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith
from pyopt.dialects.linalg import (
    PARALLEL,
    REDUCTION,
    FillOp,
    GenericOp,
    WinogradFilterTransformOp,
    WinogradInputTransformOp,
    WinogradOp,
    WinogradOutputTransformOp,
)
from pyopt.ir import AffineExpr, AffineMap, Builder, DenseElements, FloatAttr, FloatType, TensorType, Type, Value
from pyopt.ir.affine import Dim
from pyopt.rewrite import Rewriter, pattern

# Each matrix is a factor and rows of whole numbers. They are scaled as MLIR's, so that the three steps can be mixed.
Matrix = tuple[float, Sequence[Sequence[int]]]

_UNCHANGED: Matrix = (1, [[1]])
FILTER: dict[str, Matrix] = {
    "F_2_3": (1 / 2, [[-2, 0, 0], [1, -1, 1], [1, 1, 1], [0, 0, 2]]),
    "F_4_3": (1 / 12, [[12, 0, 0], [-4, 4, -4], [-4, -4, -4], [1, -2, 4], [1, 2, 4], [0, 0, 12]]),
    "F_2_5": (1 / 60, [[60, 0, 0, 0, 0], [10, -10, 10, -10, 10], [-10, -10, -10, -10, -10], [-16, 8, -4, 2, -1],
                       [1, 2, 4, 8, 16], [0, 0, 0, 0, 60]]),
}  # fmt: skip
INPUT: dict[str, Matrix] = {
    "F_2_3": (1, [[-1, 0, 1, 0], [0, -1, 1, 0], [0, 1, 1, 0], [0, -1, 0, 1]]),
    "F_4_3": (1 / 16, [[4, 0, -5, 0, 1, 0], [0, 4, -4, -1, 1, 0], [0, -4, -4, 1, 1, 0], [0, 4, -2, -4, 2, 0],
                       [0, -4, -2, 4, 2, 0], [0, 4, 0, -5, 0, 1]]),
    "F_2_5": (1 / 16, [[2, 3, -4, -3, 2, 0], [0, 2, 1, -5, 2, 0], [0, -2, -5, -1, 2, 0], [0, 4, -2, -4, 2, 0],
                       [0, -2, -4, 2, 4, 0], [0, 2, 3, -4, -3, 2]]),
}  # fmt: skip
OUTPUT: dict[str, Matrix] = {
    "F_2_3": (1, [[1, 1, 1, 0], [0, -1, 1, 1]]),
    "F_4_3": (4, [[1, 2, 2, 1, 1, 0], [0, -2, 2, -2, 2, 0], [0, 2, 2, 4, 4, 0], [0, -2, 2, -8, 8, 4]]),
    "F_2_5": (8, [[1, 2, 2, 4, 2, 0], [0, -2, 2, -2, 4, 1]]),
}

# The loops: a row of each matrix, a column of each, the two dimensions that are carried along, and the tile.
_ROW_H, _ROW_W, _COLUMN_H, _COLUMN_W, _OUTER, _INNER, _TILE_H, _TILE_W = map(Dim, range(8))


def matrix_constant(builder: Builder, matrix: Matrix, element: Type) -> Value:
    factor, rows = matrix
    numbers = [FloatAttr.of(number * factor, element) for row in rows for number in row]
    return arith.constant(builder, DenseElements.of(TensorType((len(rows), len(rows[0])), element), numbers))


def _matrices(op: WinogradOp, table: dict[str, Matrix], tile: Sequence[int]) -> list[Matrix]:
    return [_UNCHANGED if size == 1 else table[op.fmr] for size in tile]


def _accumulate(builder: Builder, args: Sequence[Value]) -> Value:
    left, right, element, total = args
    return builder(arith.AddFOp(total, builder(arith.MulFOp(builder(arith.MulFOp(left, element)), right))))


def _multiply(
    op: WinogradOp,
    rewriter: Rewriter,
    matrices: Sequence[Matrix],
    reads: tuple[AffineExpr, ...],
    writes: tuple[AffineExpr, ...],
) -> bool:
    source, output = op.operands
    element = source.tensor_type.element
    if not isinstance(element, FloatType):
        return False
    if not isinstance(op, WinogradOutputTransformOp):
        output = rewriter(FillOp(arith.constant(rewriter, 0.0, element), output))
    loops = 6 if isinstance(op, WinogradFilterTransformOp) else 8
    maps = [AffineMap(loops, 0, exprs) for exprs in ((_ROW_H, _COLUMN_H), (_ROW_W, _COLUMN_W), reads, writes)]
    iterators = [REDUCTION if loop in maps[-1].unused_dims else PARALLEL for loop in range(loops)]
    inputs = [*(matrix_constant(rewriter, matrix, element) for matrix in matrices), source]
    return rewriter.replace(op, GenericOp.build(inputs, [output], maps, iterators, _accumulate))


@pattern(WinogradFilterTransformOp)
def decompose_filter_transform(op: WinogradFilterTransformOp, rewriter: Rewriter) -> bool:
    """Each filter g becomes G g Gᵀ."""
    matrices = _matrices(op, FILTER, op.filter.tensor_type.shape[1:3])
    return _multiply(op, rewriter, matrices, (_OUTER, _COLUMN_H, _COLUMN_W, _INNER), (_ROW_H, _ROW_W, _INNER, _OUTER))


@pattern(WinogradInputTransformOp)
def decompose_input_transform(op: WinogradInputTransformOp, rewriter: Rewriter) -> bool:
    """Each tile d of the image, of which neighbours overlap, becomes Bᵀ d B."""
    tile = op.output.tensor_type.shape[:2]
    down, across = (1 if size == 1 else op.m for size in tile)
    height, width = _TILE_H * down + _COLUMN_H, _TILE_W * across + _COLUMN_W
    writes = _ROW_H, _ROW_W, _TILE_H, _TILE_W, _OUTER, _INNER
    return _multiply(op, rewriter, _matrices(op, INPUT, tile), (_OUTER, height, width, _INNER), writes)


@pattern(WinogradOutputTransformOp)
def decompose_output_transform(op: WinogradOutputTransformOp, rewriter: Rewriter) -> bool:
    """For each tile y, Aᵀ y A is added to a tile of the image."""
    tile = op.value.tensor_type.shape[:2]
    down, across = (1 if size == 1 else op.m for size in tile)
    reads = _COLUMN_H, _COLUMN_W, _TILE_H, _TILE_W, _OUTER, _INNER
    writes = _OUTER, _TILE_H * down + _ROW_H, _TILE_W * across + _ROW_W, _INNER
    return _multiply(op, rewriter, _matrices(op, OUTPUT, tile), reads, writes)


WINOGRAD_DECOMPOSITIONS = [decompose_filter_transform, decompose_input_transform, decompose_output_transform]
