"""What can be told about a vector from the op that makes it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import product

from pyopt.dialects.vector import BroadcastOp, ShapeCastOp
from pyopt.dialects.vector.shapes import linearize
from pyopt.ir import Attribute, DenseElements, Operation, Type, Value, VectorType
from pyopt.ir.dense import storage_bytes

WALK_LIMIT = 64
"""How far back a fold looks along a chain of updates, so that the cost of a long chain stays linear."""

MAX_EXPANSION = 1 << 16
"""The most elements that a rewrite spells out one by one."""

LARGE_CONSTANT = 256
"""A constant of more elements is not copied for the sake of changing a few."""


def broadcast_source(value: Value) -> Value | None:
    """`x`, for broadcast(x) and for a shape_cast(x) that only adds leading dimensions."""
    op = value.op
    if isinstance(op, ShapeCastOp):
        old, new = op.source.vector_type.dims, op.result.vector_type.dims
        return op.source if len(old) <= len(new) and new[len(new) - len(old) :] == old else None
    return op.source if isinstance(op, BroadcastOp) else None


def splat_scalar(value: Value) -> Value | None:
    """`x`, for the broadcast of a scalar."""
    op = value.producer(BroadcastOp)
    return op.source if op and not isinstance(op.source.type, VectorType) else None


def reroute(op: Operation, source: Value, at: int = 0) -> bool:
    """Changes one operand in place. Gives True, for a fold to return."""
    op.set_operand(at, source)
    return True


def box_rows(offsets: Sequence[int], box: Sequence[int], shape: Sequence[int]) -> Iterable[int]:
    """The row-major number of the first element of each row of a box."""
    ranges = [range(offset, offset + size) for offset, size in zip(offsets[:-1], box)]
    return (linearize((*outer, offsets[-1]), shape) for outer in product(*ranges))


def constant_runs(constant: DenseElements, starts: Iterable[int], length: int, type: Type) -> DenseElements:
    """A constant of runs of another's elements."""
    if constant.is_splat:
        return constant.reshaped(type)
    assert isinstance(type, VectorType)
    size = storage_bytes(type.element)
    return DenseElements(type, b"".join(constant.data[at * size : (at + length) * size] for at in starts))


def overwritten(whole: DenseElements, part: DenseElements, starts: Iterable[int], length: int) -> Attribute | None:
    """`whole` with a run at each of `starts` replaced by the next elements of `part`."""
    if whole.is_splat and whole.data == part.data:
        return whole
    if whole.type.count > MAX_EXPANSION or (isinstance(whole.type, VectorType) and whole.type.is_scalable):
        return None
    size = storage_bytes(whole.type.element)
    data, new = bytearray(_expanded(whole)), _expanded(part)
    for number, at in enumerate(starts):
        data[at * size : (at + length) * size] = new[number * length * size : (number + 1) * length * size]
    return DenseElements(whole.type, bytes(data))


def _expanded(constant: DenseElements) -> bytes:
    return constant.data * constant.type.count if constant.is_splat else constant.data
