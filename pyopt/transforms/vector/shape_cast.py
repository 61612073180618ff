"""Lowers `vector.shape_cast` to moves of the largest pieces that both shapes have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from math import gcd

from pyopt.dialects import vector
from pyopt.ir import Builder, Value, VectorType
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.vector.building import (
    extract,
    from_rows,
    insert,
    poison,
    positions,
    rows_of,
    without_leading,
)
from pyopt.transforms.vector.shuffles import regroup


def _common_suffix(first: Sequence[object], second: Sequence[object]) -> int:
    pairs = zip(reversed(first), reversed(second))
    return next((count for count, (a, b) in enumerate(pairs) if a != b), min(len(first), len(second)))


def _move_whole_parts(builder: Builder, source: Value, type: VectorType, rank: int) -> Value:
    """For shapes that have their last `rank` dimensions in common."""
    old = source.vector_type
    result = poison(builder, type)
    for here, there in zip(positions(old.shape[: old.rank - rank]), positions(type.shape[: type.rank - rank])):
        result = insert(builder, extract(builder, source, *here), result, *there)
    return result


def _move_pieces(
    builder: Builder,
    source: Value,
    type: VectorType,
    rank: int,
    take: Callable[[Value, int, int], Value],
    put: Callable[[Value, Value, int], Value],
) -> Value:
    """Cuts the parts of `rank` dimensions along their first, into pieces that fit the new parts too."""
    old = source.vector_type
    old_dim, new_dim = old.rank - rank, type.rank - rank
    length = gcd(old.shape[old_dim], type.shape[new_dim])

    def cut() -> Iterator[Value]:
        for here in positions(old.shape[:old_dim]):
            part = extract(builder, source, *here)
            for start in range(0, old.shape[old_dim], length):
                yield part if length == old.shape[old_dim] else take(part, start, length)

    pieces, result = cut(), poison(builder, type)
    for there in positions(type.shape[:new_dim]):
        if length == type.shape[new_dim]:
            part = next(pieces)
        else:
            part = poison(builder, without_leading(type, new_dim))
            for start in range(0, type.shape[new_dim], length):
                part = put(next(pieces), part, start)
        result = insert(builder, part, result, *there)
    return result


@pattern(vector.ShapeCastOp)
def shape_cast_by_slices(op: vector.ShapeCastOp, rewriter: Rewriter) -> bool:
    """shape_cast -> extracts and inserts, strided where the last dimensions that differ have a common divisor."""
    old, new = op.source.vector_type, op.result.vector_type
    if old.is_scalable:
        return False
    common = _common_suffix(old.shape, new.shape)
    if common == min(old.rank, new.rank) or gcd(old.shape[-1 - common], new.shape[-1 - common]) == 1:
        return rewriter.replace(op, _move_whole_parts(rewriter, op.source, new, common))

    def take(part: Value, start: int, length: int) -> Value:
        rest = part.vector_type.shape[1:]
        return rewriter(vector.ExtractStridedSliceOp.build(part, [start, *[0] * len(rest)], [length, *rest]))

    def put(piece: Value, part: Value, start: int) -> Value:
        return rewriter(vector.InsertStridedSliceOp.build(piece, part, [start, *[0] * common]))

    return rewriter.replace(op, _move_pieces(rewriter, op.source, new, common + 1, take, put))


@pattern(vector.ShapeCastOp)
def scalable_shape_cast(op: vector.ShapeCastOp, rewriter: Rewriter) -> bool:
    """shape_cast -> scalable.extract and scalable.insert, when only the last dimensions are scalable."""
    old, new = op.source.vector_type, op.result.vector_type
    if not old.is_scalable or any(old.scalable[:-1]) or any(new.scalable[:-1]):
        return False

    def take(row: Value, start: int, length: int) -> Value:
        return rewriter(vector.ScalableExtractOp(row, pos=start, type=row.vector_type.with_shape([length])))

    def put(piece: Value, row: Value, start: int) -> Value:
        return rewriter(vector.ScalableInsertOp(piece, row, pos=start))

    return rewriter.replace(op, _move_pieces(rewriter, op.source, new, 1, take, put))


@pattern(vector.ShapeCastOp, benefit=2)
def shape_cast_by_shuffles(op: vector.ShapeCastOp, rewriter: Rewriter) -> bool:
    """shape_cast -> the rows, laid end to end and cut anew."""
    old, new = op.source.vector_type, op.result.vector_type
    if old.is_scalable or not old.rank or not new.rank:
        return False
    rows = rows_of(rewriter, op.source)
    if old.shape[-1] != new.shape[-1]:
        rows = regroup(rewriter, rows, new.shape[-1])
    return rewriter.replace(op, from_rows(rewriter, new, rows))


LOWER_SHAPE_CAST = [shape_cast_by_slices, scalable_shape_cast]
