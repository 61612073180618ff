"""Rewrites casts of vectors of narrow integers as shuffles, shifts and masks on wider ones. Low bits come first."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from pyopt.dialects import arith, vector
from pyopt.dialects.vector.rearrange import row_bits
from pyopt.ir import Builder, DenseElements, IntegerType, Operation, Type, Value, VectorType, i8
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.vector.building import bitcast, shuffle, transpose

Extension = arith.ExtSIOp | arith.ExtUIOp | arith.SIToFPOp | arith.UIToFPOp


def _integer_bits(type: Type) -> int:
    """The width of a vector's signless integers, or else 0."""
    element = type.element if isinstance(type, VectorType) and type.rank else None
    return element.bits if isinstance(element, IntegerType) and not element.signedness else 0


def _has_whole_bytes(type: Type) -> bool:
    return isinstance(type, VectorType) and not type.is_scalable and row_bits(type.element) % 8 == 0


def _apply(builder: Builder, kind: Callable[..., Operation], value: Value, operand: int | Sequence[int]) -> Value:
    """With a constant for the second operand: one number for all lanes, or one for each."""
    type = value.vector_type
    attr = operand if isinstance(operand, int) else DenseElements.of_raw(type, operand)
    return builder(kind(value, arith.constant(builder, attr, type)))


class _Piece(NamedTuple):
    """A run of bits that lies in one element on each side of a bitcast."""

    source: int
    start: int
    length: int
    destination: int


def _pieces(element: int, old_bits: int, new_bits: int) -> list[_Piece]:
    """What makes up an element of the result."""
    pieces, done = [], 0
    while done < new_bits:
        source, start = divmod(element * new_bits + done, old_bits)
        pieces.append(_Piece(source, start, min(old_bits - start, new_bits - done), done))
        done += pieces[-1].length
    return pieces


def _regrouped(builder: Builder, lanes: Value, cast: vector.BitCastOp, wide: Type) -> Value:
    """The elements that `cast` gives, extended with zeros. `lanes` has those that it takes in its low bits."""
    old_bits, new_bits = _integer_bits(cast.source.type), _integer_bits(cast.result.type)
    if _integer_bits(lanes.type) < new_bits:
        lanes = arith.convert(builder, lanes, wide, unsigned=True)
    nothing = _Piece(0, 0, 0, new_bits % _integer_bits(lanes.type))  # A shift by the whole width is poison.
    elements = (_pieces(at, old_bits, new_bits) for at in range(cast.result.vector_type.count))
    result = None
    for pieces in zip_longest(*elements, fillvalue=nothing):
        part = shuffle(builder, lanes, lanes, (piece.source for piece in pieces))
        part = _apply(builder, arith.AndIOp, part, [((1 << piece.length) - 1) << piece.start for piece in pieces])
        part = _apply(builder, arith.ShRUIOp, part, [piece.start for piece in pieces])
        part = _apply(builder, arith.ShLIOp, part, [piece.destination for piece in pieces])
        result = part if result is None else builder(arith.OrIOp(result, part))
    assert result is not None
    return result


def _is_cast_of_integer_row(op: vector.BitCastOp) -> bool:
    return op.source.vector_type.rank == 1 and all(map(_integer_bits, (op.source.type, op.result.type)))


@pattern(vector.BitCastOp)
def bitcast_of_truncation(op: vector.BitCastOp, rewriter: Rewriter) -> bool:
    """bitcast(trunci(v)) -> the pieces of each element, picked from v"""
    truncation, type = op.source.producer(arith.TruncIOp), op.result.type
    if truncation is None or not _is_cast_of_integer_row(op) or not _has_whole_bytes(type):
        return False
    lanes = _regrouped(rewriter, truncation.operands[0], op, type)
    return rewriter.replace(op, arith.convert(rewriter, lanes, type, unsigned=True))


@pattern(arith.ExtSIOp, arith.ExtUIOp)
def extension_of_bitcast(op: arith.ExtSIOp | arith.ExtUIOp, rewriter: Rewriter) -> bool:
    """ext(bitcast(v)) -> the pieces of each element, picked from v"""
    cast, type = op.operands[0].producer(vector.BitCastOp), op.result.type
    if cast is None or not _is_cast_of_integer_row(cast) or not _has_whole_bytes(type):
        return False
    is_signed, bits = isinstance(op, arith.ExtSIOp), _integer_bits(cast.result.type)
    lanes = _regrouped(rewriter, cast.source, cast, type)
    result = arith.convert(rewriter, lanes, type, unsigned=not is_signed)
    if is_signed and _integer_bits(lanes.type) > bits:  # The sign was not the top bit of its lane.
        spare = _integer_bits(type) - bits
        result = _apply(rewriter, arith.ShRSIOp, _apply(rewriter, arith.ShLIOp, result, spare), spare)
    return rewriter.replace(op, result)


def _field(builder: Builder, bytes: Value, start: int, bits: int, is_signed: bool) -> Value:
    """Some bits of each byte, extended to a byte."""
    above = 8 - start - bits
    if is_signed:
        return _apply(builder, arith.ShRSIOp, _apply(builder, arith.ShLIOp, bytes, above) if above else bytes, 8 - bits)
    low = _apply(builder, arith.ShRUIOp, bytes, start) if start else bytes
    return _apply(builder, arith.AndIOp, low, (1 << bits) - 1) if above else low


def _interleaved(builder: Builder, parts: Sequence[Value]) -> Value:
    if len(parts) == 1:
        return parts[0]
    return builder(vector.InterleaveOp(_interleaved(builder, parts[::2]), _interleaved(builder, parts[1::2])))


@pattern(arith.ExtSIOp, arith.ExtUIOp, arith.SIToFPOp, arith.UIToFPOp, benefit=2)
def extension_of_bytes(op: Extension, rewriter: Rewriter) -> bool:
    """ext(v : i4) -> ext(interleave(low halves, high halves) : i8), and likewise for i2."""
    source, type = op.operands[0], op.result.type
    bits = _integer_bits(source.type)
    if bits not in (2, 4) or row_bits(source.type) % 8 or not _has_whole_bytes(type):
        return False
    bytes, is_signed = bitcast(rewriter, source, i8), isinstance(op, arith.ExtSIOp | arith.SIToFPOp)
    fields = [_field(rewriter, bytes, start, bits, is_signed) for start in range(0, 8, bits)]
    return rewriter.replace(op, arith.convert(rewriter, _interleaved(rewriter, fields), type, unsigned=not is_signed))


@pattern(arith.TruncIOp, benefit=2)
def truncation_to_bytes(op: arith.TruncIOp, rewriter: Rewriter) -> bool:
    """trunci(v) : i4 -> bitcast(even elements & 15 | odd elements << 4)"""
    source, type = op.operands[0], op.result.type
    if _integer_bits(type) != 4 or row_bits(type) % 8 or not _has_whole_bytes(source.type):
        return False
    even, odd = rewriter.insert(vector.DeinterleaveOp(arith.convert(rewriter, source, i8))).results
    bytes = rewriter(arith.OrIOp(_apply(rewriter, arith.AndIOp, even, 15), _apply(rewriter, arith.ShLIOp, odd, 4)))
    return rewriter.replace(op, vector.BitCastOp(bytes, type=type))


@pattern(vector.TransposeOp)
def transpose_as_bytes(op: vector.TransposeOp, rewriter: Rewriter) -> bool:
    """transpose(v : i4) -> trunci(transpose(extsi(v) : i8))"""
    if not 0 < _integer_bits(op.vector.type) < 8:
        return False
    moved = transpose(rewriter, arith.convert(rewriter, op.vector, i8), op.permutation)
    return rewriter.replace(op, arith.convert(rewriter, moved, op.result.type))


REWRITE_NARROW_TYPES = [
    bitcast_of_truncation,
    extension_of_bitcast,
    extension_of_bytes,
    truncation_to_bytes,
    transpose_as_bytes,
]
