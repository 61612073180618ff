"""Rewrites of broadcasts, shape casts, transposes, shuffles and bit casts."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby, pairwise
from math import prod

from pyopt.dialects import ub
from pyopt.dialects.vector import (
    POISON_INDEX,
    BitCastOp,
    BroadcastOp,
    FromElementsOp,
    InterleaveOp,
    ShapeCastOp,
    ShuffleOp,
    TransposeOp,
    dims_of,
    is_broadcastable,
)
from pyopt.dialects.vector.rewrites.matchers import reroute, splat_scalar
from pyopt.dialects.vector.shapes import UNIT_DIM, delinearize, linearize
from pyopt.ir import (
    DenseElements,
    FloatAttr,
    IntegerAttr,
    IntegerType,
    Operation,
    Type,
    VectorType,
    bit_width,
    f16,
    f32,
)
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


@folds(BroadcastOp, ShapeCastOp, BitCastOp)
def same_type(op: Operation) -> Folded:
    """cast(v) -> v, if the type stays."""
    return op.operands[0] if op.operands[0].type is op.result.type else None


@folds(BroadcastOp, ShapeCastOp, TransposeOp)
def of_uniform_constant(op: Operation) -> Folded:
    """op(splat) -> splat, and op(poison) -> poison"""
    constant = op.operands[0].constant
    if isinstance(constant, IntegerAttr | FloatAttr):
        return DenseElements.of(op.result.type, [constant])
    if isinstance(constant, DenseElements) and constant.is_splat:
        return constant.reshaped(op.result.type)
    return constant if constant is ub.POISON_ATTR else None


@folds(ShapeCastOp, BitCastOp)
def cast_of_cast(op: ShapeCastOp | BitCastOp) -> Folded:
    """cast(cast(v)) -> cast(v)"""
    inner = op.source.producer(type(op))
    return inner is not None and reroute(op, inner.source)


# Broadcasts


@folds(BroadcastOp)
def broadcast_of_shape_cast(op: BroadcastOp) -> Folded:
    """broadcast(shape_cast(v)) -> broadcast(v), if the cast only adds or drops leading dimensions of size 1."""
    cast = op.source.producer(ShapeCastOp)
    if cast is None or not is_broadcastable(cast.source.type, op.vector.vector_type):
        return None
    pairs = zip(reversed(cast.source.vector_type.dims), reversed(cast.result.vector_type.dims))
    return all(old == new for old, new in pairs) and reroute(op, cast.source)


@canonicalizes(BroadcastOp)
def broadcast_of_broadcast(op: BroadcastOp, rewriter: Rewriter) -> bool:
    """broadcast(broadcast(x)) -> broadcast(x)"""
    inner = op.source.producer(BroadcastOp)
    return inner is not None and rewriter.replace(op, BroadcastOp(inner.source, type=op.vector.type))


def _repetition(source: Type, target: VectorType) -> list[tuple[bool, int, int]]:
    """The runs of dimensions along which a broadcast repeats or not, with their size and how many are scalable."""
    old = dims_of(source)
    padded = [UNIT_DIM] * (target.rank - len(old)) + old
    dims = [(before == UNIT_DIM, *after) for before, after in zip(padded, target.dims) if after != UNIT_DIM]
    runs = [list(run) for _, run in groupby(dims, key=lambda dim: dim[0])]
    return [(run[0][0], prod(dim[1] for dim in run), sum(dim[2] for dim in run)) for run in runs]


# Shape casts


def _keeps_order(op: TransposeOp) -> bool:
    """Whether it only moves dimensions of size 1, and so no element."""
    dims = op.vector.vector_type.dims
    return all(a < b for a, b in pairwise(dim for dim in op.permutation if dims[dim] != UNIT_DIM))


@folds(ShapeCastOp)
def shape_cast_of_transpose(op: ShapeCastOp) -> Folded:
    """shape_cast(transpose(v)) -> shape_cast(v), if the transpose moves no element."""
    inner = op.source.producer(TransposeOp)
    return inner is not None and _keeps_order(inner) and reroute(op, inner.vector)


@folds(ShapeCastOp)
def shape_cast_undoing_broadcast(op: ShapeCastOp) -> Folded:
    """shape_cast(broadcast(v)) -> v, if the type is that of v."""
    inner = op.source.producer(BroadcastOp)
    return inner.source if inner and inner.source.type is op.result.type else None


@folds(ShapeCastOp)
def shape_cast_of_constant(op: ShapeCastOp) -> Folded:
    """shape_cast(constant) -> constant"""
    constant = op.source.constant
    return constant.reshaped(op.result.type) if isinstance(constant, DenseElements) else None


@canonicalizes(ShapeCastOp)
def shape_cast_of_broadcast(op: ShapeCastOp, rewriter: Rewriter) -> bool:
    """shape_cast(broadcast(x)) -> shape_cast(x) if nothing repeats, or broadcast(x) if that repeats in the same way."""
    inner, type = op.source.producer(BroadcastOp), op.result.vector_type
    if inner is None:
        return False
    source, runs = inner.source, _repetition(inner.source.type, op.source.vector_type)
    if isinstance(source.type, VectorType) and not any(repeats for repeats, _, _ in runs):
        return rewriter.replace(op, ShapeCastOp(source, type=type))
    if not is_broadcastable(source.type, type) or _repetition(source.type, type) != runs:
        return False
    return rewriter.replace(op, BroadcastOp(source, type=type))


# Transposes


@folds(TransposeOp)
def idle_transpose(op: TransposeOp) -> Folded:
    """transpose(v) -> v, if it changes neither the type nor the order of the elements."""
    return op.vector if op.vector.type is op.result.type and _keeps_order(op) else None


@canonicalizes(TransposeOp)
def transpose_of_shape_cast(op: TransposeOp, rewriter: Rewriter) -> bool:
    """transpose(shape_cast(v)) -> shape_cast(v), if the transpose moves no element."""
    cast = op.vector.producer(ShapeCastOp)
    return cast is not None and _keeps_order(op) and rewriter.replace(op, ShapeCastOp(cast.source, type=op.result.type))


@canonicalizes(TransposeOp)
def transpose_of_transpose(op: TransposeOp, rewriter: Rewriter) -> bool:
    """transpose(transpose(v, p), q) -> transpose(v, p[q])"""
    inner = op.vector.producer(TransposeOp)
    if inner is None:
        return False
    return rewriter.replace(op, TransposeOp.build(inner.vector, [inner.permutation[dim] for dim in op.permutation]))


@canonicalizes(TransposeOp)
def transpose_of_from_elements(op: TransposeOp, rewriter: Rewriter) -> bool:
    """transpose(from_elements(xs)) -> from_elements(xs, reordered)"""
    inner, type = op.vector.producer(FromElementsOp), op.result.vector_type
    if inner is None:
        return False
    elements, shape = list(inner.operands), op.vector.vector_type.shape
    for number, value in enumerate(inner.operands):
        position = delinearize(number, shape)
        elements[linearize((position[dim] for dim in op.permutation), type.shape)] = value
    return rewriter.replace(op, FromElementsOp(elements, type=type))


@canonicalizes(TransposeOp)
def transpose_of_broadcast(op: TransposeOp, rewriter: Rewriter) -> bool:
    """transpose(broadcast(x)) -> broadcast(x), if it only swaps neighbouring dimensions along which x repeats."""
    inner, permutation = op.vector.producer(BroadcastOp), op.permutation
    if inner is None:
        return False
    old = dims_of(inner.source.type)
    own = [dim for dim, size in enumerate(old, len(permutation) - len(old)) if size != UNIT_DIM]
    if any(permutation[dim] != dim or max(permutation[: dim + 1]) != dim for dim in own):
        return False
    return rewriter.replace(op, BroadcastOp(inner.source, type=op.result.type))


# Shuffles


def _counts_from(mask: Sequence[int], start: int, length: int) -> bool:
    return len(mask) == length and all(at == number for number, at in enumerate(mask, start))


@folds(ShuffleOp)
def shuffle_of_one_operand(op: ShuffleOp) -> Folded:
    """shuffle(a, b, [0, 1, ...]) -> a, and likewise b."""
    if not op.v1.vector_type.rank:
        return None
    first, second = op.v1.vector_type.shape[0], op.v2.vector_type.shape[0]
    return op.v1 if _counts_from(op.mask, 0, first) else op.v2 if _counts_from(op.mask, first, second) else None


@folds(ShuffleOp)
def shuffle_of_constants(op: ShuffleOp) -> Folded:
    """shuffle(constant, constant) -> constant. A poison lane becomes the first element that there is."""
    type, constants = op.v1.vector_type, [op.v1.constant, op.v2.constant]
    if type.rank and constants == [ub.POISON_ATTR] * 2:
        return ub.POISON_ATTR
    dense = [constant for constant in constants if isinstance(constant, DenseElements)]
    if type.rank != 1 or len(dense) + constants.count(ub.POISON_ATTR) != 2:
        return None
    elements = []
    for at in op.mask:
        source, lane = (constants[0], at) if at < type.count else (constants[1], at - type.count)
        elements.append(source.at(lane) if isinstance(source, DenseElements) and at != POISON_INDEX else dense[0].at(0))
    return DenseElements.of(op.vector.type, elements)


@canonicalizes(ShuffleOp)
def shuffle_of_same_splat(op: ShuffleOp, rewriter: Rewriter) -> bool:
    """shuffle(broadcast(s), broadcast(s)) -> broadcast(s), for a scalar s."""
    scalar = splat_scalar(op.v1)
    if scalar is None or splat_scalar(op.v2) is not scalar:
        return False
    return rewriter.replace(op, BroadcastOp(scalar, type=op.vector.type))


@canonicalizes(ShuffleOp)
def shuffle_that_interleaves(op: ShuffleOp, rewriter: Rewriter) -> bool:
    """shuffle(a, b, [0, n, 1, n + 1, ...]) -> interleave(a, b), in one dimension."""
    type = op.v1.vector_type
    if type.rank > 1 or op.v2.type is not type:
        return False
    if not _counts_from(op.mask[::2], 0, type.count) or not _counts_from(op.mask[1::2], type.count, type.count):
        return False
    return rewriter.replace(op, InterleaveOp(op.v1, op.v2))


@canonicalizes(ShuffleOp)
def shuffle_of_one_scalar(op: ShuffleOp, rewriter: Rewriter) -> bool:
    """shuffle(a, b, [0]) -> broadcast(a), and likewise b, for 0-d vectors."""
    if op.v1.vector_type.rank or len(op.mask) != 1:
        return False
    return rewriter.replace(op, BroadcastOp(op.v2 if op.mask[0] else op.v1, type=op.vector.type))


# Bit casts


@folds(BitCastOp)
def bitcast_of_splat(op: BitCastOp) -> Folded:
    """bitcast(splat) -> splat, from f16 to f32 and from an integer to a wider one."""
    constant, old, new = op.source.constant, op.source.vector_type.element, op.result.vector_type.element
    if not isinstance(constant, DenseElements) or not constant.is_splat:
        return None
    if (old, new) != (f16, f32) and not (isinstance(old, IntegerType) and isinstance(new, IntegerType)):
        return None
    narrow, wide = bit_width(old), bit_width(new)
    if not 0 < narrow < wide or wide % narrow:
        return None
    return DenseElements.of_raw(op.result.type, [constant.stored()[0] * ((1 << wide) - 1) // ((1 << narrow) - 1)])
