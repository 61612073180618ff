"""Ops that only move elements: copies, transposes and broadcasts."""

from __future__ import annotations

from pyopt.dialects import tensor
from pyopt.dialects.linalg import BroadcastOp, CopyOp, GenericOp, StructuredOp, TransposeOp, shape_of
from pyopt.dialects.linalg.casting import replace_with_casts
from pyopt.dialects.linalg.primitives import inverse
from pyopt.ir import AffineMap, Value, is_tensor
from pyopt.ir.affine import Const
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


def visits_all_once(map: AffineMap, value: Value) -> bool:
    """Whether the points of the loops and the elements of an operand correspond one to one."""
    sizes = [size for expr, size in zip(map.results, shape_of(value.type)) if expr is Const(0)]
    loops = map.with_results(expr for expr in map.results if expr is not Const(0))
    return loops.is_permutation and all(size == 1 for size in sizes)


def plain_copy(op: StructuredOp, rewriter: Rewriter) -> bool:
    """An op that yields its operands' elements in the same places is those operands."""
    body = op.body
    if body.first is not body.last or not op.outputs or any(value.block is not body for value in op.yielded):
        return False
    map, *others = op.indexing_maps
    if any(other is not map for other in others):
        return False
    if not op.results:
        return len(op.inputs) == 1 and op.inputs == op.outputs and rewriter.erase(op)
    sources = [op.operands[value.index] for value in op.yielded]
    for source, output in zip(sources, op.outputs):
        is_whole = is_tensor(source.type) and visits_all_once(map, source) and visits_all_once(map, output)
        if source is not output and not (is_whole and tensor.can_cast(source.type, output.type)):
            return False
    return replace_with_casts(rewriter, op, sources)


@canonicalizes(GenericOp, BroadcastOp)
def plain_copy_without_call(op: StructuredOp, rewriter: Rewriter) -> bool:
    """The function that a `library_call` names may do more than the body shows."""
    return ("library_call" not in op.attrs or rewriter.match_upstream) and plain_copy(op, rewriter)


@canonicalizes(CopyOp)
def self_copy(op: CopyOp, rewriter: Rewriter) -> bool:
    """copy(x, x) -> x"""
    return op.inputs == op.outputs and rewriter.replace(op, op.inputs if op.results else [])


@folds(TransposeOp)
def identity_transpose(op: TransposeOp) -> Folded:
    """transpose(t, [0, 1, ...]) -> t. On buffers that is a copy, and stays."""
    return op.input if op.result_types == [op.input.type] and op.indexing_maps[0].is_identity else None


@canonicalizes(TransposeOp)
def transpose_of_transpose(op: TransposeOp, rewriter: Rewriter) -> bool:
    """transpose(transpose(t, p), q) -> transpose(t, p[q])"""
    inner = op.input.producer(TransposeOp)
    return inner is not None and rewriter.replace(
        op, TransposeOp.build(inner.input, op.init, [inner.permutation[dim] for dim in op.permutation])
    )


@canonicalizes(TransposeOp)
def transpose_of_broadcast(op: TransposeOp, rewriter: Rewriter) -> bool:
    """transpose(broadcast(t)) -> broadcast(transpose(t)), which transposes fewer elements."""
    broadcast = op.input.producer(BroadcastOp)
    if broadcast is None or not op.input.has_one_use:
        return False
    kept = [dim for dim in range(len(op.permutation)) if dim not in broadcast.dimensions]
    permutation = [kept.index(dim) for dim in op.permutation if dim in kept]
    sizes = tensor.sizes_of(rewriter, broadcast.input)
    empty = rewriter(tensor.EmptyOp.build([sizes[dim] for dim in permutation], op.init.tensor_type.element))
    transposed = rewriter(TransposeOp.build(broadcast.input, empty, permutation))
    places = inverse(op.permutation)
    return rewriter.replace(op, BroadcastOp.build(transposed, op.init, [places[dim] for dim in broadcast.dimensions]))


@canonicalizes(BroadcastOp)
def broadcast_of_broadcast(op: BroadcastOp, rewriter: Rewriter) -> bool:
    """broadcast(broadcast(t)) -> broadcast(t)"""
    inner = op.input.producer(BroadcastOp)
    if inner is None:
        return False
    kept = op.indexing_maps[0].apply(range(op.num_loops))
    dimensions = sorted([*op.dimensions, *(kept[dim] for dim in inner.dimensions)])
    return rewriter.replace(op, BroadcastOp.build(inner.input, op.init, dimensions))
