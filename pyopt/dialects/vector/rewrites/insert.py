"""Rewrites of `vector.insert`. Those of its position are shared with `vector.extract`."""

from __future__ import annotations

from pyopt.dialects.vector import BroadcastOp, FromElementsOp, InsertOp, ToElementsOp
from pyopt.dialects.vector.rewrites.matchers import LARGE_CONSTANT, MAX_EXPANSION, overwritten, reroute, splat_scalar
from pyopt.dialects.vector.shapes import UNIT_DIM, linearize
from pyopt.ir import DenseElements, FloatAttr, IntegerAttr, Value, VectorType
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


@folds(InsertOp)
def insert_whole(op: InsertOp) -> Folded:
    """insert(x, v, []) -> x, unless that turns a scalar into a 0-d vector."""
    return op.value_to_store if op.value_to_store.type is op.dest.type else None


@folds(InsertOp)
def insert_over_insert(op: InsertOp) -> Folded:
    """insert(y, insert(x, v, p), p) -> insert(y, v, p)"""
    inner = op.dest.producer(InsertOp)
    if inner is None or inner.static_position != op.static_position or inner.dynamic_operands != op.dynamic_operands:
        return None
    return reroute(op, inner.dest, 1)


@folds(InsertOp)
def insert_of_constants(op: InsertOp) -> Folded:
    """insert(constant, constant, p) -> constant"""
    whole, part = op.dest.constant, op.value_to_store.constant
    if not isinstance(whole, DenseElements) or op.has_dynamic_position:
        return None
    if isinstance(part, IntegerAttr | FloatAttr):
        part = DenseElements.of(VectorType((1,), part.type), [part])
    if not isinstance(part, DenseElements) or op.dest.vector_type.is_scalable:
        return None
    if whole.type.count > LARGE_CONSTANT and not op.result.has_one_use:
        return None
    return overwritten(whole, part, [linearize(op.static_position, whole.type.shape)], part.type.count)


@canonicalizes(InsertOp)
def insert_of_everything(op: InsertOp, rewriter: Rewriter) -> bool:
    """insert(x, v, [0]) -> broadcast(x), if the vector x replaces all of v."""
    type = op.dest.vector_type
    if not isinstance(op.value_to_store.type, VectorType):
        return False
    if any(dim != UNIT_DIM for dim in type.dims[: len(op.static_position)]):
        return False
    return rewriter.replace(op, BroadcastOp(op.value_to_store, type=type))


@canonicalizes(InsertOp)
def insert_of_same_splat(op: InsertOp, rewriter: Rewriter) -> bool:
    """insert(broadcast(s), broadcast(s), p) -> broadcast(s), for a scalar s."""
    scalar = splat_scalar(op.dest)
    if scalar is None or splat_scalar(op.value_to_store) is not scalar:
        return False
    return rewriter.replace(op, BroadcastOp(scalar, type=op.dest.type))


def _private_chain(last: InsertOp) -> list[InsertOp]:
    """The inserts that lead to one, latest first. Empty unless all are at known places and have no other use."""
    chain = [last]
    while min(chain[-1].static_position, default=0) >= 0:
        earlier = chain[-1].dest.producer(InsertOp)
        if earlier is None:
            return chain
        if not earlier.result.has_one_use:
            break
        chain.append(earlier)
    return []


def _covering(chain: list[InsertOp], type: VectorType) -> list[tuple[int, Value]]:
    """The latest inserted values that together fill the vector, each after its start. Empty if they do not fill it."""
    missing = bytearray(b"\1") * type.count
    left, parts = type.count, []
    for insert in chain:
        value, start = insert.value_to_store, linearize(insert.static_position, type.shape)
        length = value.type.count if isinstance(value.type, VectorType) else 1
        left -= missing.count(1, start, start + length)
        missing[start : start + length] = bytes(length)
        parts.append((start, value))
        if not left:
            return parts
    return []


@canonicalizes(InsertOp)
def inserts_that_fill(op: InsertOp, rewriter: Rewriter) -> bool:
    """insert(b, insert(a, v, [0]), [1]) -> from_elements(a, b), if nothing of v is left."""
    type = op.dest.vector_type
    if type.is_scalable or type.count > MAX_EXPANSION:
        return False
    if any(isinstance(user, InsertOp) and user.dest is op.result for user in op.result.uses):
        return False
    parts = _covering(_private_chain(op), type)
    if not parts:
        return False
    elements: dict[int, Value] = {}
    for start, value in reversed(parts):
        scalars = rewriter.insert(ToElementsOp(value)).results if isinstance(value.type, VectorType) else [value]
        elements.update(enumerate(scalars, start))
    return rewriter.replace(op, FromElementsOp([elements[at] for at in range(type.count)], type=type))
