"""Lowers `vector.transpose` to moves of elements, to shuffles, or to LLVM's matrix intrinsic."""

from __future__ import annotations

from pyopt.dialects import vector
from pyopt.dialects.vector.shapes import UNIT_DIM
from pyopt.ir import Value, VectorType
from pyopt.rewrite import Pattern, Rewriter, pattern
from pyopt.transforms.vector.building import (
    Position,
    extract,
    flatten,
    from_rows,
    insert,
    poison,
    positions,
    reshape,
    rows_of,
    shuffle,
)
from pyopt.transforms.vector.shuffles import transpose_rows


def _matrix_shape(op: vector.TransposeOp) -> tuple[int, int] | None:
    """Rows and columns, if the op swaps the only two dimensions that are longer than 1."""
    type = op.vector.vector_type
    long = [dim for dim in op.permutation if type.shape[dim] > 1]
    if type.is_scalable or len(long) != 2 or long[0] < long[1]:
        return None
    return type.shape[long[1]], type.shape[long[0]]


@pattern(vector.TransposeOp, benefit=3)
def transpose_of_one_line(op: vector.TransposeOp, rewriter: Rewriter) -> bool:
    """transpose(v : n x 1) -> shape_cast(v), and the same for 1 x n."""
    if tuple(op.permutation) != (1, 0) or UNIT_DIM not in op.vector.vector_type.dims:
        return False
    return rewriter.replace(op, vector.ShapeCastOp(op.vector, type=op.result.type))


@pattern(vector.TransposeOp)
def transpose_by_elements(op: vector.TransposeOp, rewriter: Rewriter) -> bool:
    """transpose -> an extract and an insert for each element, or for each trailing part that stays whole."""
    type, permutation = op.vector.vector_type, op.permutation
    moved = max((dim + 1 for dim, source in enumerate(permutation) if dim != source), default=0)
    if any(type.scalable[:moved]):
        return False
    result = poison(rewriter, op.result.type)
    for at in positions(type.shape[:moved]):
        result = insert(rewriter, extract(rewriter, op.vector, *at), result, *(at[dim] for dim in permutation[:moved]))
    return rewriter.replace(op, result)


@pattern(vector.TransposeOp, benefit=2)
def transpose_by_one_shuffle(op: vector.TransposeOp, rewriter: Rewriter) -> bool:
    """transpose(matrix) -> shape_cast(shuffle(shape_cast(matrix)))"""
    if (shape := _matrix_shape(op)) is None:
        return False
    (rows, columns), flat = shape, flatten(rewriter, op.vector)
    picks = [row * columns + column for column in range(columns) for row in range(rows)]
    return rewriter.replace(op, reshape(rewriter, shuffle(rewriter, flat, flat, picks), op.result.type))


@pattern(vector.TransposeOp, benefit=3)
def transpose_16x16(op: vector.TransposeOp, rewriter: Rewriter) -> bool:
    """transpose(16 x 16) -> four rounds of shuffles of its rows."""
    if _matrix_shape(op) != (16, 16):
        return False
    matrix = VectorType((16, 16), op.vector.vector_type.element)
    columns = transpose_rows(rewriter, rows_of(rewriter, reshape(rewriter, op.vector, matrix)))
    return rewriter.replace(op, reshape(rewriter, from_rows(rewriter, matrix, columns), op.result.type))


@pattern(vector.TransposeOp, benefit=2)
def transpose_by_intrinsic(op: vector.TransposeOp, rewriter: Rewriter) -> bool:
    """transpose(matrix) -> llvm.intr.matrix.transpose, which reads a flat matrix by columns."""
    from pyopt.dialects import llvm  # The other strategies do without it.

    shape = _matrix_shape(op)
    if shape is None or not llvm.is_compatible(op.vector.vector_type.element):
        return False
    flat = rewriter(llvm.MatrixTransposeOp(flatten(rewriter, op.vector), rows=shape[1], columns=shape[0]))
    return rewriter.replace(op, reshape(rewriter, flat, op.result.type))


@pattern(vector.TransposeOp, benefit=2)
def transpose_by_planes(op: vector.TransposeOp, rewriter: Rewriter) -> bool:
    """transpose -> shuffles within each plane that the old rows and the new rows span."""
    type, permutation = op.vector.vector_type, op.permutation
    if type.is_scalable or type.rank < 2 or permutation[-1] == type.rank - 1:
        return False
    down = permutation[-1]
    new_rows: dict[Position, Value] = {}
    for plane in positions([1 if dim == down else size for dim, size in enumerate(type.shape[:-1])]):
        rows = [extract(rewriter, op.vector, *plane[:down], at, *plane[down + 1 :]) for at in range(type.shape[down])]
        for at, column in enumerate(transpose_rows(rewriter, rows)):
            new_rows[tuple((*plane, at)[dim] for dim in permutation[:-1])] = column
    return rewriter.replace(op, from_rows(rewriter, op.result.vector_type, [new_rows[at] for at in sorted(new_rows)]))


TRANSPOSE_STRATEGIES = {
    "eltwise": [],
    "llvmintr": [transpose_by_intrinsic],
    "shuffle_1d": [transpose_by_one_shuffle],
    "shuffle_16x16": [transpose_16x16, transpose_by_one_shuffle],
    "planes": [transpose_by_planes],
}


def lower_transpose(strategy: str = "eltwise") -> list[Pattern]:
    """What the strategy does not take is moved element by element."""
    return [transpose_of_one_line, *TRANSPOSE_STRATEGIES[strategy], transpose_by_elements]
