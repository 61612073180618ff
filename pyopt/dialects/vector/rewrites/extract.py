"""`vector.extract` looks through the op that made its source."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, ub
from pyopt.dialects.common.mixed import dynamic_part, known, static_part
from pyopt.dialects.vector import (
    POISON_INDEX,
    BroadcastOp,
    CreateMaskOp,
    ExtractOp,
    ExtractStridedSliceOp,
    FromElementsOp,
    InsertOp,
    InsertStridedSliceOp,
    ShapeCastOp,
    ShuffleOp,
    TransposeOp,
    dims_of,
    is_broadcastable,
    uniform_mask,
)
from pyopt.dialects.vector.elements import Positioned
from pyopt.dialects.vector.rewrites.matchers import WALK_LIMIT, broadcast_source, constant_runs
from pyopt.dialects.vector.shapes import UNIT_DIM, delinearize, linearize
from pyopt.ir import DYNAMIC, DenseElements, Mixed, Value, VectorType
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


def _extract_from(op: ExtractOp, source: Value, position: Sequence[Mixed]) -> bool:
    op.set_operands([source, *dynamic_part(position)])
    op.static_position = static_part(position)
    return True


@folds(ExtractOp, InsertOp, benefit=2)
def constant_position(op: Positioned) -> Folded:
    """v[constant c] -> v[c], if c is in bounds or poison."""
    if not (dynamic := op.dynamic_operands):
        return None
    others = op.operands[: -len(dynamic)]
    position = [
        number if (number := known(at)) is not None and POISON_INDEX <= number < size else at
        for at, size in zip(op.mixed_position, others[-1].vector_type.shape)
    ]
    if static_part(position) == op.static_position:
        return None
    op.set_operands(others + dynamic_part(position))
    op.static_position = static_part(position)
    return True


@folds(ExtractOp, InsertOp, benefit=2)
def poison_position(op: Positioned) -> Folded:
    """v[-1] -> poison"""
    return ub.POISON_ATTR if POISON_INDEX in op.static_position else None


@folds(ExtractOp)
def extract_whole(op: ExtractOp) -> Folded:
    """v[] -> v, unless that turns a 0-d vector into a scalar."""
    return op.source if op.source.type is op.result.type else None


@folds(ExtractOp)
def extract_of_constant(op: ExtractOp) -> Folded:
    """constant[p] -> constant, and poison[p] -> poison"""
    constant, type = op.source.constant, op.result.type
    if constant is ub.POISON_ATTR:
        return constant
    if not isinstance(constant, DenseElements) or (op.has_dynamic_position and not constant.is_splat):
        return None
    start = 0 if constant.is_splat else linearize(op.static_position, constant.type.shape)
    return constant_runs(constant, [start], type.count, type) if isinstance(type, VectorType) else constant.at(start)


@folds(ExtractOp)
def extract_of_extract(op: ExtractOp) -> Folded:
    """v[p][q] -> v[p, q], for known positions."""
    inner = op.source.producer(ExtractOp)
    if inner is None or op.has_dynamic_position or inner.has_dynamic_position:
        return None
    return _extract_from(op, inner.source, [*inner.static_position, *op.static_position])


@folds(ExtractOp)
def extract_of_inserts(op: ExtractOp) -> Folded:
    """insert(x, v, p)[p, q] -> x[q], insert(x, v, p)[q] -> v[q] for a q apart from p, and so through transposes."""
    source, inner = op.source, op.source.op
    if not isinstance(inner, InsertOp | TransposeOp) or op.has_dynamic_position:
        return None
    # The dimensions of the result are followed as negative numbers, because transposes move them about.
    free = [~dim for dim in range(len(dims_of(op.result.type)))]
    position = [*op.static_position, *free]
    for _ in range(WALK_LIMIT):
        if isinstance(inner, TransposeOp):
            source, position = inner.vector, [at for _, at in sorted(zip(inner.permutation, position))]
        elif isinstance(inner, InsertOp):
            written = inner.static_position
            if min(written, default=0) >= 0 and tuple(position[: len(written)]) == written:
                source, position = inner.value_to_store, position[len(written) :]
                break
            if all(a == b or a < 0 or b < 0 for a, b in zip(written, position)):
                return None
            source = inner.dest
        else:
            break
        inner = source.op
    else:
        return None
    fixed = len(position) - len(free)
    if position[fixed:] != free:
        return None
    return source if source.type is op.result.type else _extract_from(op, source, position[:fixed])


@folds(ExtractOp)
def extract_of_broadcast(op: ExtractOp) -> Folded:
    """broadcast(x)[p] -> x[q], if what is extracted has no broadcast dimension."""
    source = broadcast_source(op.source)
    if source is None or source.type is op.result.type:
        return source
    old, kept = dims_of(source.type), dims_of(op.result.type)
    indexed = len(old) - len(kept)
    if indexed < 0 or old[indexed:] != kept:
        return None
    position = op.mixed_position[op.source.vector_type.rank - len(old) :]
    return _extract_from(op, source, [0 if dim == UNIT_DIM else at for at, dim in zip(position, old)])


@folds(ExtractOp)
def extract_of_shuffle(op: ExtractOp) -> Folded:
    """shuffle(a, b, mask)[i] -> a[mask[i]] or b[mask[i] - len(a)], in one dimension."""
    shuffle = op.source.producer(ShuffleOp)
    if shuffle is None or op.source.vector_type.rank != 1 or op.has_dynamic_position:
        return None
    at, first = shuffle.mask[op.static_position[0]], shuffle.v1.vector_type
    if at == POISON_INDEX:
        return ub.POISON_ATTR
    source, at = (shuffle.v1, at) if at < first.count else (shuffle.v2, at - first.count)
    return _extract_from(op, source, [at] * first.rank)


@folds(ExtractOp)
def extract_of_shape_cast(op: ExtractOp) -> Folded:
    """shape_cast(v)[p] -> v[q], if v ends in the dimensions that are extracted."""
    cast = op.source.producer(ShapeCastOp)
    if cast is None or op.has_dynamic_position:
        return None
    old, new, kept = cast.source.vector_type, op.source.vector_type, dims_of(op.result.type)
    indexed, position = old.rank - len(kept), op.static_position
    if indexed < 0 or old.dims[indexed:] != kept:
        return None
    if any(old.scalable[1:indexed]) or any(new.scalable[1 : len(position)]):
        return None
    number = linearize(position, new.shape[: len(position)])
    return _extract_from(op, cast.source, delinearize(number, old.shape[:indexed]))


@folds(ExtractOp)
def extract_of_slice(op: ExtractOp) -> Folded:
    """extract_strided_slice(v, offsets)[p] -> v[p + offsets], if the slice cuts none of the extracted dimensions."""
    inner, position = op.source.producer(ExtractStridedSliceOp), op.static_position
    if inner is None or op.has_dynamic_position:
        return None
    if inner.source.vector_type.dims[len(position) :] != dims_of(op.result.type):
        return None
    offsets = [*inner.offsets, *[0] * len(position)]
    return _extract_from(op, inner.source, [at + offset for at, offset in zip(position, offsets)])


@folds(ExtractOp)
def extract_of_inserted_slice(op: ExtractOp) -> Folded:
    """insert_strided_slice(x, v, offsets)[p] -> x[p - offsets], if x has all of it. Other slices are skipped."""
    insert, position = op.source.producer(InsertStridedSliceOp), op.static_position
    for _ in range(WALK_LIMIT):
        if insert is None or op.has_dynamic_position:
            return None
        inside = [at - offset for at, offset in zip(position, insert.offsets)]
        if all(0 <= at < size for at, size in zip(inside, insert.box)):
            part, kept = insert.value_to_store.vector_type, dims_of(op.result.type)
            indexed = part.rank - len(kept)
            if indexed < 0 or part.dims[indexed:] != kept:
                return None
            return _extract_from(op, insert.value_to_store, inside[len(inside) - indexed :])
        insert = insert.dest.producer(InsertStridedSliceOp)
    return None


@folds(ExtractOp)
def element_of_from_elements(op: ExtractOp) -> Folded:
    """from_elements(x0, x1, ...)[i] -> xi"""
    inner = op.source.producer(FromElementsOp)
    if inner is None or op.has_dynamic_position or isinstance(op.result.type, VectorType):
        return None
    return inner.operands[linearize(op.static_position, op.source.vector_type.shape)]


@canonicalizes(ExtractOp)
def vector_of_broadcast(op: ExtractOp, rewriter: Rewriter) -> bool:
    """broadcast(x)[p] -> broadcast(x), if p indexes only dimensions that the broadcast adds."""
    source, type = broadcast_source(op.source), op.result.type
    if source is None or not isinstance(type, VectorType) or not is_broadcastable(source.type, type):
        return False
    return rewriter.replace(op, BroadcastOp(source, type=type))


@canonicalizes(ExtractOp)
def vector_of_create_mask(op: ExtractOp, rewriter: Rewriter) -> bool:
    """create_mask(m, n)[i] -> create_mask(n) if i < m, and all false if i >= m."""
    mask, type = op.source.producer(CreateMaskOp), op.result.type
    if mask is None or not isinstance(type, VectorType):
        return False
    bounds = [size.constant_int for size in mask.sizes]
    cases = list(zip(op.static_position, bounds, op.source.vector_type.dims))
    if uniform_mask(op.source) is False or any(bound is not None and at >= bound for at, bound, _ in cases):
        return rewriter.replace(op, arith.constant(rewriter, 0, type))
    if any(bound is None or (at == DYNAMIC and (bound < size or scalable)) for at, bound, (size, scalable) in cases):
        return False
    return rewriter.replace(op, CreateMaskOp(mask.sizes[len(cases) :], type=type))


@canonicalizes(ExtractOp)
def all_of_shape_cast(op: ExtractOp, rewriter: Rewriter) -> bool:
    """shape_cast(v)[0] -> shape_cast(v), if that is all of its elements."""
    cast, type = op.source.producer(ShapeCastOp), op.result.type
    if cast is None or not isinstance(type, VectorType):
        return False
    if any(dim != UNIT_DIM for dim in op.source.vector_type.dims[: len(op.static_position)]):
        return False
    return rewriter.replace(op, ShapeCastOp(cast.source, type=type))


@canonicalizes(ExtractOp)
def vector_of_from_elements(op: ExtractOp, rewriter: Rewriter) -> bool:
    """from_elements(x0, x1, ...)[p] -> from_elements(xi, ..., xj)"""
    inner, type = op.source.producer(FromElementsOp), op.result.type
    if inner is None or not isinstance(type, VectorType) or min(op.static_position, default=0) < 0:
        return False
    start = linearize(op.static_position, op.source.vector_type.shape)
    return rewriter.replace(op, FromElementsOp(inner.operands[start : start + type.count], type=type))
