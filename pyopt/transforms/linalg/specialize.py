"""Recognises named ops in `linalg.generic`.

Each guess is built as a real named op and kept only if its maps, iterators and body compute what the generic does.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from pyopt.dialects import linalg, tensor
from pyopt.dialects.linalg import GenericOp, StructuredOp, container, match_contraction
from pyopt.dialects.linalg.primitives import inverse
from pyopt.dialects.linalg.table import ROWS, declare_op
from pyopt.ir import AffineExpr, AffineMap, Error, FloatType, Operation, TensorType, Value
from pyopt.ir.affine import Dim
from pyopt.ir.effects import has_no_effects
from pyopt.passes.greedy import GreedyPass
from pyopt.rewrite import Rewriter, pattern

Guess = Callable[[], StructuredOp]

_POINTWISE = {
    "math.exp": "linalg.exp",
    "arith.addf": "linalg.add",
    "arith.subf": "linalg.sub",
    "arith.mulf": "linalg.mul",
    "arith.divf": "linalg.div",
}


def _moves(op: GenericOp) -> Iterator[Guess]:
    """Fills, copies, broadcasts and transposes."""
    if len(op.inputs) != 1 or op.body.first is not op.body.last:
        return
    (source, output), (reads, writes) = op.operands, op.indexing_maps
    if not writes.is_identity:
        return
    if reads is writes:
        yield partial(linalg.CopyOp, source, output)
    elif not container(source.type):
        yield partial(linalg.FillOp, source, output)
    elif reads.is_projected_permutation:
        added = [dim for dim, expr in enumerate(writes.results) if expr not in reads.results]
        if added:
            yield partial(linalg.BroadcastOp.build, source, output, added)
        else:
            yield partial(linalg.TransposeOp.build, source, output, list(map(reads.results.index, writes.results)))


def _direct(op: GenericOp) -> StructuredOp | None:
    """A fill with a constant, or one scalar op on the inputs in any order. These need no checking."""
    first, end, (yielded,) = op.body.first, op.body.terminator, op.yielded
    if not op.is_all_parallel or not all(map.is_identity for map in op.indexing_maps):
        return None
    if first is end:
        is_fill = not op.inputs and yielded.constant is not None and not container(yielded.type)
        return linalg.FillOp(yielded, op.outputs) if is_fill else None
    if first is None or first.next is not end or first.name not in _POINTWISE or yielded.op is not first:
        return None
    args = op.body.args[:-1]
    if (
        not op.num_loops
        or len(first.operands) != len(args)
        or set(first.operands) != set(args)
        or not isinstance(yielded.type, FloatType)
    ):
        return None
    kind = declare_op(_POINTWISE[first.name])
    return kind([op.operands[arg.index] for arg in first.operands], op.outputs) if kind else None


def _matmuls(op: GenericOp) -> Iterator[Guess]:
    roles = match_contraction(op)
    if roles is None or len(roles.batch) > 1 or not len(roles.m) == len(roles.n) == len(roles.k) == 1:
        return
    order = inverse([*roles.batch, *roles.m, *roles.n, *roles.k])
    maps = [map.compose(AffineMap.of_dims(len(order), order)) for map in op.indexing_maps]
    kind = linalg.BatchMatmulOp if roles.batch else linalg.MatmulOp
    changed = [ours is not usual for ours, usual in zip(maps, kind.subscripts.maps())]
    if changed[2] or sum(changed) > 1:  # MLIR names only those with at most one transposed input.
        return
    for cast in (None, linalg.UNSIGNED):
        yield partial(kind, op.inputs, op.outputs, indexing_maps=maps, cast=cast)


def _factor(expr: AffineExpr, loop: AffineExpr, loops: int) -> int:
    """How far a linear subscript moves with one trip of a loop."""
    return expr.evaluate([int(Dim(at) is loop) for at in range(loops)]) or 0


def _convolutions(op: GenericOp) -> Iterator[Guess]:
    if len(op.inputs) < 2:
        return
    image, window, *_, output = op.indexing_maps
    sliding = [expr for expr in image.results if not isinstance(expr, Dim)]
    strides, dilations = (
        [sum(_factor(expr, loop, op.num_loops) for loop in map.results) for expr in sliding] for map in (output, window)
    )
    ranks = [len(map.results) for map in op.indexing_maps]
    for name, row in ROWS.items() if sliding else ():
        if len(row.subscripts.windows) == len(sliding) and [len(map.results) for map in row.subscripts.maps()] == ranks:
            kind = declare_op(f"linalg.{name}")
            assert kind is not None
            steps = {"strides": strides, "dilations": dilations} if row.has_strides else {}
            yield partial(kind, op.inputs, op.outputs, **steps)


def _same_loops(op: GenericOp, named: StructuredOp) -> bool:
    """Whether the maps and iterators are the same once the loops are renumbered."""
    pairs = list(zip(op.indexing_maps, named.indexing_maps))
    renamed = {
        theirs: ours
        for maps in pairs
        for ours, theirs in zip(*(map.dim_positions for map in maps))
        if ours is not None and theirs is not None
    }
    if not op.num_loops == named.num_loops == len(renamed) == len(set(renamed.values())):
        return False
    order = [renamed[loop] for loop in range(op.num_loops)]
    renumbering = AffineMap.of_dims(op.num_loops, order)
    return [op.iterator_types[loop] for loop in order] == list(named.iterator_types) and all(
        theirs.compose(renumbering) is ours for ours, theirs in pairs
    )


def _same_body(op: GenericOp, named: StructuredOp) -> bool:
    """Whether both yield the same expression. Flags only allow more results, so they may be lost."""
    args = dict(zip(named.body.args, op.body.args))

    def same(ours: Value, theirs: Value) -> bool:
        if theirs.op is None:
            return ours is args[theirs]
        inner = ours.op
        if inner is None or inner.parent is not op.body or inner.name != theirs.op.name or ours.type is not theirs.type:
            return False
        orders = [inner.operands, inner.operands[::-1]] if inner.is_commutative else [inner.operands]
        return any(all(map(same, order, theirs.op.operands)) for order in orders)

    return same(op.yielded[0], named.yielded[0])


def specialize(op: GenericOp, rewriter: Rewriter) -> StructuredOp | None:
    """Replaces a generic by the named op that computes the same, if one of those that MLIR recognises does."""
    if len(op.outputs) != 1 or not all(has_no_effects(inner) or inner.dialect == "complex" for inner in op.body):
        return None
    guesses = (guess for family in (_moves, _matmuls, _convolutions) for guess in family(op))
    named = _direct(op) or next(filter(None, (_confirmed(op, guess) for guess in guesses)), None)
    if named:
        rewriter.move_to(op).replace(op, named)
    return named


def _confirmed(op: GenericOp, guess: Guess) -> StructuredOp | None:
    named = None
    with suppress(Error):
        named = guess()
        named.check()
        if _same_loops(op, named) and _same_body(op, named):
            return named
    if named:
        named.erase()
    return None


@pattern(GenericOp)
def generic_to_named(op: GenericOp, rewriter: Rewriter) -> bool:
    return specialize(op, rewriter) is not None


@pattern(GenericOp)
def unfold_input_maps(op: GenericOp, rewriter: Rewriter) -> bool:
    """Transposes and broadcasts each input on its own, which leaves a plain elementwise op."""
    if len(op.operands) == 2 == len(op.inputs) + 1 or op.body.first is op.body.last or not op.is_all_parallel:
        return False
    is_static = all(isinstance(type, TensorType) and type.is_static for type in op.operand_types)
    if not is_static or not all(map.is_projected_permutation for map in op.indexing_maps):
        return False
    if all(map.is_identity for map in op.input_maps):
        return False
    ranges, inputs = op.static_loop_ranges, []
    for value, map in zip(op.inputs, op.input_maps):
        loops, element = map.apply(range(len(ranges))), value.tensor_type.element
        if loops != sorted(loops):
            empty = rewriter(tensor.EmptyOp.build([ranges[loop] for loop in sorted(loops)], element))
            value = rewriter(linalg.TransposeOp.build(value, empty, inverse(loops)))
        if map.unused_dims:
            empty = rewriter(tensor.EmptyOp.build(ranges, element))
            value = rewriter(linalg.BroadcastOp.build(value, empty, sorted(map.unused_dims)))
        inputs.append(value)
    op.indexing_maps = [*[AffineMap.identity(len(ranges))] * len(inputs), *op.output_maps]
    op.inputs = inputs
    return True


class Specialize(GreedyPass, name="linalg-specialize-generic-ops"):
    """Turn linalg.generic back into named ops."""

    def run(self, op: Operation) -> None:
        self.rewrite(op, [generic_to_named, unfold_input_maps])
