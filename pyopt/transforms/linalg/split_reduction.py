"""Makes two loops of a reduction loop, one of them parallel, and reduces that one in a second op."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from pyopt.dialects import affine, arith, bufferization, linalg, tensor
from pyopt.dialects.common.mixed import dynamic_part, static_part
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.dialects.common.shaped.reshapes import groups_of_lengths
from pyopt.ir import DYNAMIC, AffineExpr, AffineMap, Mixed, Operation, TensorType, Value, i1
from pyopt.ir.affine import Dim
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.reductions import allow_any_order, merging_body, output_reductions
from pyopt.transforms.linalg.refusal import refuse
from pyopt.transforms.loops.reductions import Reduction

T = TypeVar("T")


class SplitReduction(NamedTuple):
    storage: Operation
    fill: Operation
    partial: Operation
    merge: Operation


class _Digits(NamedTuple):
    """The two new loops that count the old one, `loop`, as two digits count a number."""

    loop: int
    parallel: int
    """Where the parallel one is inserted. The other stays in the place of the old loop."""
    parallel_is_high: bool
    sizes: tuple[int, int]
    """Of the high digit and the low one."""

    def moved(self, loop: int) -> AffineExpr:
        return Dim(loop + (loop >= self.parallel))

    @property
    def pair(self) -> list[AffineExpr]:
        pair = [Dim(self.parallel), self.moved(self.loop)]
        return pair if self.parallel_is_high else pair[::-1]

    @property
    def parts(self) -> int:
        return self.sizes[not self.parallel_is_high]

    def old_loops(self, count: int) -> AffineMap:
        """From the new loops to the old ones."""
        high, low = self.pair
        exprs = (high * self.sizes[1] + low if loop == self.loop else self.moved(loop) for loop in range(count))
        return AffineMap(count + 1, 0, tuple(exprs))


def _inserted(items: Sequence[T], at: int, item: T) -> list[T]:
    return [*items[:at], item, *items[at:]]


def _checked_loop(op: linalg.StructuredOp, factor: int, position: int) -> tuple[int, int]:
    """The first reduction loop, and its size divided by the factor."""
    if factor <= 1:
        raise refuse(op, "expected a split_factor greater than 1")
    if not op.reduction_loops or len(op.outputs) != 1:
        raise refuse(op, "expected a reduction with one output")
    loop = op.reduction_loops[0]
    size = op.known_loop_ranges[loop]
    if size == DYNAMIC or size % factor:
        raise refuse(op, f"expected the reduction to have a static size that is a multiple of {factor}")
    if not 0 <= position <= min(len(op.output_maps[0].results), op.num_loops):
        raise refuse(op, f"insert_split_dimension {position} is no position in the output")
    return loop, size // factor


def split_reduction(
    op: linalg.StructuredOp, rewriter: Rewriter, factor: int, position: int, inner_parallel: bool, use_alloc: bool
) -> SplitReduction:
    """Gives `factor` partial results, along a new dimension at `position`. The inputs are reshaped to match.

    Each sums a run of the terms, or with `inner_parallel` one term in every `factor`.
    """
    loop, rest = _checked_loop(op, factor, position)
    if len(op.reduction_loops) > 1:
        raise refuse(op, "expected a single reduction loop")
    (reduction,) = output_reductions(op, [loop])
    if inner_parallel:
        digits = _Digits(loop, loop + 1, False, (rest, factor))
    else:
        digits = _Digits(loop, position, True, (factor, rest))
    rewriter.move_to(op)
    inputs = [_expanded(rewriter, value, map, digits) for value, map in zip(op.inputs, op.input_maps)]
    start = _identities(op, rewriter, reduction, position, digits.parts, use_alloc)
    return _replace(op, rewriter, reduction, digits, position, inputs, start)


def split_reduction_by_scaling(
    op: linalg.StructuredOp, rewriter: Rewriter, factor: int, position: int, use_alloc: bool
) -> SplitReduction:
    """Gives a partial result for each run of `factor` terms. The inputs stay, and get subscripts of both loops."""
    loop, rest = _checked_loop(op, factor, position)
    (reduction,) = output_reductions(op, [loop])
    digits = _Digits(loop, loop, True, (rest, factor))
    start = _identities(op, rewriter.move_to(op), reduction, position, digits.parts, use_alloc)
    old_loops = digits.old_loops(op.num_loops)
    inputs = [(value, map.compose(old_loops)) for value, map in zip(op.inputs, op.input_maps)]
    # Nothing reads this one. It gives the new loops their sizes.
    inputs.append((rewriter(tensor.EmptyOp.build(digits.sizes, i1)), old_loops.with_results(digits.pair)))
    return _replace(op, rewriter, reduction, digits, position, inputs, start)


def _expanded(rewriter: Rewriter, value: Value, map: AffineMap, digits: _Digits) -> tuple[Value, AffineMap]:
    """An input and its map, with two dimensions for each that the old loop indexes on its own."""
    composed = map.compose(digits.old_loops(map.num_dims))
    is_split = [loop == digits.loop for loop in map.dim_positions]
    if not any(is_split):
        return value, composed
    type, (high, low) = value.tensor_type, digits.sizes
    shape = tuple(high * low if split else size for split, size in zip(is_split, type.shape))
    value = cast_to(rewriter, value, TensorType(shape, type.element, type.encoding))
    exprs: list[AffineExpr] = []
    sizes: list[Mixed] = []
    for dim, (split, expr) in enumerate(zip(is_split, composed.results)):
        exprs += digits.pair if split else [expr]
        sizes += digits.sizes if split else [tensor.size_of(rewriter, value, dim)]
    groups = groups_of_lengths(1 + split for split in is_split)
    return rewriter(tensor.ExpandShapeOp.build(value, groups, sizes)), composed.with_results(exprs)


def _identities(
    op: linalg.StructuredOp, rewriter: Rewriter, reduction: Reduction, position: int, parts: int, use_alloc: bool
) -> tuple[Operation, Operation]:
    """The ops that make and fill the tensor of partial results."""
    element = op.outputs[0].tensor_type.element
    sizes = _inserted(tensor.sizes_of(rewriter, op.outputs[0]), position, parts)
    storage: Operation = (
        bufferization.AllocTensorOp(dynamic_part(sizes), type=TensorType(static_part(sizes), element))
        if use_alloc
        else tensor.EmptyOp.build(sizes, element)
    )
    rewriter.insert(storage)
    return storage, rewriter.insert(linalg.FillOp(reduction.identity(rewriter), storage.result))


def _replace(
    op: linalg.StructuredOp,
    rewriter: Rewriter,
    reduction: Reduction,
    digits: _Digits,
    position: int,
    inputs: Sequence[tuple[Value, AffineMap]],
    start: tuple[Operation, Operation],
) -> SplitReduction:
    allow_any_order([reduction])
    old_loops = digits.old_loops(op.num_loops)
    written = op.output_maps[0].compose(old_loops)
    maps = [
        *(map for _, map in inputs),
        written.with_results(_inserted(written.results, position, Dim(digits.parallel))),
    ]
    iterators = _inserted(op.iterator_types, digits.parallel, linalg.PARALLEL)
    partial = linalg.GenericOp.build([value for value, _ in inputs], [start[1].result], maps, iterators)
    _copy_body(op, rewriter.insert(partial), rewriter, old_loops)
    whole = AffineMap.identity(len(written.results) + 1)
    iterators = _inserted([linalg.PARALLEL] * len(written.results), position, linalg.REDUCTION)
    maps = [whole, whole.drop_results([position])]
    merge = linalg.GenericOp.build([partial.result], op.outputs, maps, iterators, merging_body(reduction))
    rewriter.replace(op, merge)
    return SplitReduction(*start, partial, merge)


def _copy_body(op: linalg.StructuredOp, partial: linalg.GenericOp, rewriter: Rewriter, old_loops: AffineMap) -> None:
    args = partial.body.args
    with rewriter.at(partial.body):
        rewriter.insert(linalg.YieldOp(rewriter.clone_body(op.body, [*args[: len(op.inputs)], args[-1]])))
        for position in partial.index_ops:
            expr = old_loops.results[position.dim]
            rewriter.move_to(position)
            point = [
                rewriter(linalg.IndexOp(dim=loop)) if loop in expr.dims else 0 for loop in range(partial.num_loops)
            ]
            counter = affine.composed_apply(rewriter, old_loops.with_results([expr]), point)
            rewriter.replace(position, arith.as_value(rewriter, counter))
