"""What the vector lowerings build their results from.

A *row* is a 1-D part of a vector, along its last dimension. It is all that LLVM knows as a vector.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import wraps
from itertools import product
from typing import Any

from pyopt.dialects import arith, ub, vector
from pyopt.dialects.arith import index_math
from pyopt.dialects.vector.rearrange import row_bits
from pyopt.ir import Builder, Mixed, Operation, Type, Value, VectorType
from pyopt.rewrite import Pattern, Rewriter, pattern

Position = tuple[int, ...]
Replacement = Value | Sequence[Value] | None


def maskable_pattern(*roots: type, benefit: int = 1) -> Callable[[Callable[[Any, Rewriter], Replacement]], Pattern]:
    """A pattern for an op that may be in a `vector.mask`. The function gives what replaces both, or None."""

    def decorate(function: Callable[[Any, Rewriter], Replacement]) -> Pattern:
        @wraps(function)
        def rewrite(op: vector.Maskable, rewriter: Rewriter) -> bool:
            root = op.root
            with rewriter.at(root):
                new = function(op, rewriter)
            return new is not None and rewriter.replace(root, new)

        return pattern(*roots, benefit=benefit)(rewrite)

    return decorate


def under_mask(builder: Builder, op: Operation, mask: Value | None) -> Value:
    return vector.masked(builder, op, mask).results[0]


def positions(shape: Sequence[int]) -> Iterator[Position]:
    """In row-major order."""
    return product(*map(range, shape))


def without_leading(type: VectorType, count: int = 1) -> VectorType:
    return VectorType(type.shape[count:], type.element, type.scalable[count:])


def row_type(type: VectorType) -> VectorType:
    return without_leading(type, type.rank - 1) if type.rank > 1 else type


def has_rows(type: Type) -> bool:
    """Whether it is a vector of several dimensions, with a known number of rows."""
    return isinstance(type, VectorType) and len(type.shape) > 1 and True not in type.scalable[:-1]


def poison(builder: Builder, type: Type) -> Value:
    return builder(ub.PoisonOp.create((), (type,), {"value": ub.POISON_ATTR}))


def zeros(builder: Builder, type: Type) -> Value:
    return arith.constant(builder, 0, type)


def extract(builder: Builder, source: Value, *position: Mixed) -> Value:
    if not position and source.vector_type.rank:
        return source
    return builder(vector.ExtractOp.build(source, position))


def insert(builder: Builder, part: Value, dest: Value, *position: Mixed) -> Value:
    return part if part.type is dest.type else builder(vector.InsertOp.build(part, dest, position))


def broadcast(builder: Builder, source: Value, type: Type) -> Value:
    return source if source.type is type else builder(vector.BroadcastOp(source, type=type))


def reshape(builder: Builder, source: Value, type: Type) -> Value:
    return source if source.type is type else builder(vector.ShapeCastOp(source, type=type))


def bitcast(builder: Builder, source: Value, element: Type) -> Value:
    """The same bits as other elements, of which a row may have more or fewer."""
    type = source.vector_type
    if type.element is element:
        return source
    shape = [*type.shape[:-1], row_bits(type) // row_bits(element)] if type.rank else []
    return builder(vector.BitCastOp(source, type=type.with_shape(shape).with_element(element)))


def flatten(builder: Builder, source: Value) -> Value:
    type = source.vector_type
    return reshape(builder, source, VectorType((type.count,), type.element, (type.is_scalable,)))


def transpose(builder: Builder, source: Value, permutation: Sequence[int]) -> Value:
    if list(permutation) == sorted(permutation):
        return source
    return builder(vector.TransposeOp.build(source, permutation))


def shuffle(builder: Builder, first: Value, second: Value, picks: Iterable[int]) -> Value:
    return builder(vector.ShuffleOp(first, second, mask=tuple(picks)))


def rows_of(builder: Builder, source: Value) -> list[Value]:
    type = source.vector_type
    return [extract(builder, source, *at) for at in positions(type.shape[:-1])] if type.rank > 1 else [source]


def from_rows(builder: Builder, type: VectorType, rows: Iterable[Value]) -> Value:
    if type.rank <= 1:
        return next(iter(rows))
    whole = poison(builder, type)
    for at, row in zip(positions(type.shape[:-1]), rows, strict=True):
        whole = insert(builder, row, whole, *at)
    return whole


def both(builder: Builder, first: Value | None, second: Value) -> Value:
    """The lanes that are set in both masks. None sets all."""
    return index_math.both(builder, None if first is None or vector.uniform_mask(first) else first, second)


def lane_count(builder: Builder, type: VectorType, dim: int = 0) -> Value:
    size = arith.constant(builder, type.shape[dim])
    return builder(arith.MulIOp(builder(vector.VectorScaleOp()), size)) if type.scalable[dim] else size
