"""Lowers `vector.extract` and `vector.insert` to the two forms that LLVM has: a row at a known place, or a lane.

Every other lowering puts its result together row by row, and its users take it apart again. `Forwarder` connects
the two directly, so that a vector of several dimensions is left only where a loop, a call or memory needs one.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from pyopt.dialects import arith, ub, vector
from pyopt.dialects.common.mixed import simplified
from pyopt.dialects.vector.elements import Positioned
from pyopt.dialects.vector.shapes import linearize
from pyopt.ir import Builder, DenseElements, IntegerType, Mixed, Type, Value, VectorType
from pyopt.ir.dense import storage_bytes
from pyopt.rewrite import Pattern, Rewriter, pattern
from pyopt.transforms.vector.building import Position, both, extract, from_rows, has_rows, insert, poison, positions

_MOST_STEPS = 16
"""How far a lane is followed through shuffles, which keeps the cost linear."""


def _known_position(op: Positioned, whole: VectorType) -> list[Mixed] | None:
    """With constants as numbers. None if it is out of bounds."""
    position = [simplified(at) for at in op.mixed_position]
    for at, (size, scalable) in zip(position, whole.dims):
        if isinstance(at, int) and (at < 0 or (at >= size and not scalable)):
            return None
    # The verifier takes no static position beyond the least size of a scalable dimension.
    return [
        new if isinstance(new, int) and new < size else old
        for new, old, size in zip(position, op.mixed_position, whole.shape)
    ]


def _candidates(builder: Builder, position: Sequence[Mixed], shape: Sequence[int]) -> Iterator[tuple[Position, Value]]:
    """Each place that a dynamic position may name, and the condition under which it does."""
    for place in product(*([at] if isinstance(at, int) else range(size) for at, size in zip(position, shape))):
        condition = None
        for at, number in zip(position, place):
            if isinstance(at, Value):
                is_equal = builder(arith.CmpIOp(at, arith.constant(builder, number), predicate="eq"))
                condition = both(builder, condition, is_equal)
        assert condition is not None
        yield place, condition


def _is_simple(op: Positioned, whole: VectorType) -> bool:
    """Whether it is a lane of a row, or a row at a known place, and needs no closer look."""
    position = op.static_position
    return len(position) == max(whole.rank - 1, min(whole.rank, 1)) and min(position, default=0) >= 0


@pattern(vector.ExtractOp, benefit=2)
def simplify_extract(op: vector.ExtractOp, rewriter: Rewriter) -> bool:
    """v[i, j] -> v[i][j] for a lane, v[i, 0], v[i, 1], ... for several rows, and selects for a dynamic row."""
    source, whole, type = op.source, op.source.vector_type, op.result.type
    if _is_simple(op, whole) or any(whole.scalable[:-1]):
        return False
    position = _known_position(op, whole)
    if position is None:
        return rewriter.replace(op, poison(rewriter, type))
    if not position or position != op.mixed_position:
        return rewriter.replace(op, extract(rewriter, source, *position))
    if whole.rank == 1:
        return False
    if not isinstance(type, VectorType):
        return rewriter.replace(op, extract(rewriter, extract(rewriter, source, *position[:-1]), position[-1]))
    if type.rank > 1:
        rows = (extract(rewriter, source, *position, *at) for at in positions(type.shape[:-1]))
        return rewriter.replace(op, from_rows(rewriter, type, rows))
    row = poison(rewriter, type)
    for place, is_here in _candidates(rewriter, position, whole.shape):
        row = rewriter(arith.SelectOp(is_here, extract(rewriter, source, *place), row))
    return rewriter.replace(op, row)


@pattern(vector.InsertOp)
def simplify_insert(op: vector.InsertOp, rewriter: Rewriter) -> bool:
    """The counterpart of `simplify_extract`."""
    part, result, whole = op.value_to_store, op.dest, op.dest.vector_type
    if _is_simple(op, whole) or any(whole.scalable[:-1]):
        return False
    position = _known_position(op, whole)
    if position is None:
        return rewriter.replace(op, poison(rewriter, whole))
    if not position or position != op.mixed_position:
        return rewriter.replace(op, insert(rewriter, part, result, *position))
    if whole.rank == 1:
        return False
    if not isinstance(part.type, VectorType):
        row = insert(rewriter, part, extract(rewriter, result, *position[:-1]), position[-1])
        result = insert(rewriter, row, result, *position[:-1])
    elif has_rows(part.type):
        for at in positions(part.type.shape[:-1]):
            result = insert(rewriter, extract(rewriter, part, *at), result, *position, *at)
    else:
        for place, is_here in _candidates(rewriter, position, whole.shape):
            row = rewriter(arith.SelectOp(is_here, part, extract(rewriter, op.dest, *place)))
            result = insert(rewriter, row, result, *place)
    return rewriter.replace(op, result)


class _Chain(NamedTuple):
    """A vector as the last insert at each place, and the vector that the other places come from."""

    inserts: dict[Position, vector.InsertOp]
    rest: Value


class Forwarder:
    """Replaces an extract by the value that was put there. It expects to see ops in order, definitions first."""

    def __init__(self) -> None:
        self._chains: dict[Value, _Chain] = {}

    @property
    def pattern(self) -> Pattern:
        return pattern(vector.ExtractOp)(self.forward)

    def forward(self, op: vector.ExtractOp, rewriter: Rewriter) -> bool:
        if not _is_simple(op, op.source.vector_type):
            return False
        source, position = self._origin(op.source, tuple(op.static_position))
        if source.type is op.result.type:
            return rewriter.replace(op, source)
        if ub.is_poison(source):
            return rewriter.replace(op, poison(rewriter, op.result.type))
        if isinstance(constant := source.constant, DenseElements) and not _has_sign(op.result.type):
            return rewriter.replace(op, _constant_part(rewriter, constant, position, op.result.type))
        if source is not op.source:
            op.set_operand(0, source)
            op.static_position = position
        return False

    def _origin(self, source: Value, position: Position) -> tuple[Value, Position]:
        """The part itself, or the earliest vector that has it and the place there."""
        for _ in range(_MOST_STEPS):
            op = source.op
            if isinstance(op, vector.InsertOp) and _is_simple(op, source.vector_type):
                inserts, rest = self._chain(source)
                found = inserts.get(position)
                if (found.parent if found else rest.block) is None:  # It was rewritten after the chain was noted.
                    del self._chains[source]
                elif found:
                    return found.value_to_store, ()
                else:
                    source = rest
            elif source.vector_type.rank > 1:
                break
            elif isinstance(op, vector.BroadcastOp) and not isinstance(op.source.type, VectorType):
                return op.source, ()
            elif isinstance(op, vector.FromElementsOp):
                return op.operands[sum(position)], ()
            elif isinstance(op, vector.ShuffleOp) and op.v1.vector_type.rank and op.mask[position[0]] >= 0:
                pick, length = op.mask[position[0]], op.v1.vector_type.count
                source, position = (op.v1, (pick,)) if pick < length else (op.v2, (pick - length,))
            else:
                break
        return source, position

    def _chain(self, value: Value) -> _Chain:
        """A longer chain takes over the notes of the one that it continues, so each insert is looked at once."""
        newer: list[vector.InsertOp] = []
        rest = value
        type = value.vector_type
        for _ in range(prod(type.shape[:-1] or type.shape)):  # Enough to fill the vector. More would not stay linear.
            op = rest.producer(vector.InsertOp)
            if rest in self._chains or op is None or not _is_simple(op, type):
                break
            newer.append(op)
            rest = op.dest
        chain = self._chains[value] = self._chains.pop(rest, _Chain({}, rest))
        chain.inserts.update((tuple(op.static_position), op) for op in reversed(newer))
        return chain


def _has_sign(type: Type) -> bool:
    """There is no scalar `arith.constant` of such a type."""
    return isinstance(type, IntegerType) and bool(type.signedness)


def _constant_part(builder: Builder, constant: DenseElements, position: Position, type: Type) -> Value:
    start = linearize(position, constant.type.shape)
    if constant.is_splat or not isinstance(type, VectorType):
        return arith.constant(builder, constant.at(start), type)
    size = storage_bytes(type.element)
    return arith.constant(builder, DenseElements(type, constant.data[start * size : (start + type.count) * size]), type)
