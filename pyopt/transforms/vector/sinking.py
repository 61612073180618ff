"""Does less work on whole vectors: broadcasts and transposes move after an op, and extracts in front of it."""

from __future__ import annotations

from pyopt.define import Elementwise
from pyopt.dialects import arith, memref, vector
from pyopt.dialects.linalg.primitives import inverse
from pyopt.dialects.vector.rearrange import row_bits
from pyopt.ir import Mixed, Operation, Value, VectorType, i1, i8, with_element
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.vector.building import extract, transpose


def _is_plain(op: Operation) -> bool:
    return len(op.results) == 1 and not op.regions and all(isinstance(type, VectorType) for type in op.operand_types)


def _sink(rewriter: Rewriter, op: Operation, move: Operation, sources: list[Value]) -> bool:
    type = with_element(sources[0].type, op.result.vector_type.element)
    value = rewriter(op.create(sources, [type], dict(op.attrs)))
    return rewriter.replace(op, move.create([value], op.result_types, dict(move.attrs)))


@pattern(Elementwise)
def sink_broadcasts(op: Operation, rewriter: Rewriter) -> bool:
    """f(broadcast(a), broadcast(b), splat) -> broadcast(f(a, b, splat)), when a and b have the same shape."""
    moves = [value.op for value in op.operands if arith.uniform_constant(value) is None]
    if not moves or not _is_plain(op) or isinstance(op, vector.FMAOp):
        return False
    broadcasts = [move for move in moves if isinstance(move, vector.BroadcastOp)]
    if broadcasts != moves or len({with_element(move.source.type, i1) for move in broadcasts}) > 1:
        return False

    def before(value: Value) -> Value:
        if isinstance(value.op, vector.BroadcastOp):
            return value.op.source
        splat = arith.uniform_constant(value)
        assert splat is not None
        return arith.constant(rewriter, splat, with_element(broadcasts[0].source.type, value.vector_type.element))

    return _sink(rewriter, op, broadcasts[0], list(map(before, op.operands)))


@pattern(Elementwise)
def sink_transposes(op: Operation, rewriter: Rewriter) -> bool:
    """f(transpose(a), transpose(b), constant) -> transpose(f(a, b, constant')), for the same permutation."""
    moves = [value.op for value in op.operands if value.constant is None]
    transposes = [move for move in moves if isinstance(move, vector.TransposeOp)]
    if not _is_plain(op) or transposes != moves or len({move.permutation for move in transposes}) != 1:
        return False
    if all(move.vector.constant is not None for move in transposes):
        return False  # The transpose would only move from one constant to another.
    if isinstance(op, arith.TruncIOp) and op.operands[0].vector_type.element is i8:
        return False  # Narrower elements are transposed as bytes, so `transpose_as_bytes` would undo this.
    back = inverse(transposes[0].permutation)
    sources = [
        value.op.vector if isinstance(value.op, vector.TransposeOp) else transpose(rewriter, value, back)
        for value in op.operands
    ]
    return _sink(rewriter, op, transposes[0], sources)


@pattern(vector.ExtractOp)
def extract_of_elementwise(op: vector.ExtractOp, rewriter: Rewriter) -> bool:
    """f(a, b)[i] -> f(a[i], b[i]), when nothing else uses f."""
    whole = op.source.op
    if not isinstance(whole, Elementwise) or isinstance(whole, vector.FMAOp) or not op.source.has_one_use:
        return False
    if not _is_plain(whole) or len(set(whole.operand_types)) != 1 or op.has_dynamic_position:
        return False
    rewriter.move_to(whole)
    parts = {value: extract(rewriter, value, *op.static_position) for value in dict.fromkeys(whole.operands)}
    new = whole.create([parts[value] for value in whole.operands], op.result_types, dict(whole.attrs))
    return rewriter.replace(op, new) and rewriter.erase(whole)


def _is_known_at(step: Mixed, op: Operation) -> bool:
    """For a value that is visible somewhere after `op`."""
    if isinstance(step, int) or step.block is None:
        return True
    outer = op.ancestor_in(step.block)
    return outer is not None and (step.op is None or (step.op is not outer and step.op.is_before(outer)))


@pattern(vector.ExtractOp)
def extract_of_load(op: vector.ExtractOp, rewriter: Rewriter) -> bool:
    """load(m[i])[j] -> load(m[i + j]), when nothing else uses the load and each element has an address."""
    load = op.source.producer(vector.LoadOp)
    if load is None or not op.source.has_one_use:
        return False
    type, indices = load.vector_type, list(load.indices)
    if type.is_scalable or load.base.memref_type.element is not type.element or row_bits(type.element) % 8:
        return False
    if not all(_is_known_at(step, load) for step in op.mixed_position):
        return False
    rewriter.move_to(load)
    for dim, step in enumerate(op.mixed_position, len(indices) - type.rank):
        if step != 0:
            start, offset = indices[dim], arith.as_value(rewriter, step)
            indices[dim] = rewriter(arith.AddIOp(start, offset, overflow_flags=frozenset({"nsw"})))
    is_part = isinstance(op.result.type, VectorType)
    new = vector.LoadOp(load.base, indices, type=op.result.type) if is_part else memref.LoadOp(load.base, indices)
    return rewriter.replace(op, new) and rewriter.erase(load)


@pattern(vector.StoreOp)
def store_of_broadcast(op: vector.StoreOp, rewriter: Rewriter) -> bool:
    """store(broadcast(x) : 1) -> store(x)"""
    type, broadcast = op.vector_type, op.value_to_store.producer(vector.BroadcastOp)
    if broadcast is None or not op.value_to_store.has_one_use or type.is_scalable or type.count != 1:
        return False
    if op.base.memref_type.element is not type.element:
        return False
    kind = vector.StoreOp if isinstance(broadcast.source.type, VectorType) else memref.StoreOp
    return rewriter.replace(op, kind(broadcast.source, op.base, op.indices))


SINK_OPS = [sink_transposes, sink_broadcasts, extract_of_elementwise]
SINK_MEMORY_OPS = [extract_of_load, store_of_broadcast]
