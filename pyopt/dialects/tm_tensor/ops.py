"""Scan, scatter, sort, top-k and attention."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from pyopt.define import BOOL_ATTR, DENSE_I64, F64_ATTR, I64_ATTR, OptionalProperty, Property
from pyopt.dialects.tm_tensor.base import INS, OPTIONAL_INS, OUTS, RESULTS, OpWithBody, TMTensorOp
from pyopt.ir import DYNAMIC, FloatType, IntegerType, Type, Value, f32, i1, i32

T = TypeVar("T")


class ScanOp(OpWithBody, name="tm_tensor.scan"):
    """The running totals along one dimension. The body takes the total so far and the next element.

    The outputs are the totals, and an accumulator that gets the last of each line. An inclusive scan starts with the
    first element. An exclusive one starts with the accumulator, and so stays one element behind.
    """

    dimension = Property(I64_ATTR)
    inclusive = Property(BOOL_ATTR)

    format = f"`dimension` `(` $dimension `)` `inclusive` `(` $inclusive `)` attr-dict {INS} {OUTS} $body {RESULTS}"

    def across(self, items: Sequence[T]) -> list[T]:
        """Of one item for each dimension of the input, those for the accumulator."""
        return [*items[: self.dimension], *items[self.dimension + 1 :]]

    def body_signature(self) -> tuple[list[Type], Type]:
        element = self.inputs[0].shaped_type.element
        return [element, element], element

    def verify_signature(self) -> None:
        self.require_counts([1], 2)
        source, totals, accumulator = (value.shaped_type for value in self.operands)
        self.require_dimension(self.dimension, source)
        self.require_fit("the output", totals, source.shape, source.element)
        self.require_fit("the accumulator", accumulator, self.across(source.shape), source.element)


class ScatterOp(OpWithBody, name="tm_tensor.scatter"):
    """Combines slices into its output, one after the other, each at the place that a row of indices gives.

    The inputs are the slices and the indices. Column `i` of those is the offset in dimension `dimension_map[i]`, and a
    slice spans the last dimensions. The body takes the element of the slice, and then the one that is there.
    """

    dimension_map = Property(DENSE_I64)
    unique_indices = Property(BOOL_ATTR, default=True)

    format = f"attr-dict `unique_indices` `(` $unique_indices `)` {OPTIONAL_INS} {OUTS} $body {RESULTS}"

    def padded(self, of_updates: Sequence[T], filler: T) -> list[T]:
        """Of one item for each dimension of the updates, one for each of the output. A slice lacks the first few."""
        return [filler] * (self.outputs[0].shaped_type.rank + 1 - len(of_updates)) + list(of_updates[1:])

    def body_signature(self) -> tuple[list[Type], Type]:
        element = self.outputs[0].shaped_type.element
        return [element, element], element

    def verify_signature(self) -> None:
        self.require_counts([2], 1)
        updates, indices, target = (value.shaped_type for value in self.operands)
        dims = self.dimension_map
        if indices.rank != 2 or indices.shape[1] != len(dims) or not _is_signless(indices.element):
            raise self.error(f"expects its indices to be rows of {len(dims)} integers, as `dimension_map` has")
        if len(set(dims)) != len(dims) or not all(0 <= dim < target.rank for dim in dims):
            raise self.error(f"expects `dimension_map` to name distinct dimensions of '{target}'")
        if not 1 <= updates.rank <= target.rank + 1:
            raise self.error(f"expects its updates to have a rank from 1 to {target.rank + 1}")
        self.require_fit("the updates", updates, [indices.shape[0], *updates.shape[1:]], target.element)
        for dim, (size, room) in enumerate(zip(self.padded(updates.shape, None), target.shape)):
            if size is None and dim not in dims:
                raise self.error(f"has neither an index nor a part of the slice for dimension {dim}")
            if size is not None and DYNAMIC not in (size, room) and size > room:
                raise self.error(f"has slices of {size} elements in dimension {dim}, where the output has {room}")


def _is_signless(type: Type) -> bool:
    return isinstance(type, IntegerType) and not type.signedness


class SortOp(OpWithBody, name="tm_tensor.sort"):
    """Sorts all its outputs alike, along one dimension. The body takes two elements of each: are they in order?

    The sort is stable, whether the body is strict or not.
    """

    dimension = Property(I64_ATTR)

    format = f"attr-dict `dimension` `(` $dimension `)` {OPTIONAL_INS} {OUTS} $body {RESULTS}"

    def body_signature(self) -> tuple[list[Type], Type]:
        return [value.shaped_type.element for value in self.outputs for _ in range(2)], i1

    def verify_signature(self) -> None:
        if self.inputs or not self.outputs:
            raise self.error("expects no operand in `ins`, and at least one in `outs`")
        first = self.outputs[0].shaped_type
        self.require_dimension(self.dimension, first)
        for at, value in enumerate(self.outputs):
            self.require_fit(f"operand #{at}", value.shaped_type, first.shape)


class TopkOp(OpWithBody, name="tm_tensor.topk"):
    """Keeps the best elements along one dimension, and their indices. The body says whether one beats another.

    The outputs hold the best so far, in order. Of two that tie, the lower index comes first. A second input gives the
    indices, which are otherwise the positions.
    """

    dimension = Property(I64_ATTR)

    format = f"attr-dict `dimension` `(` $dimension `)` {INS} {OUTS} $body {RESULTS}"

    def body_signature(self) -> tuple[list[Type], Type]:
        return [self.inputs[0].shaped_type.element] * 2, i1

    def verify_signature(self) -> None:
        self.require_counts([1, 2], 2)
        source, *given, best, indices = (value.shaped_type for value in self.operands)
        self.require_dimension(self.dimension, source)
        shape = [DYNAMIC if dim == self.dimension else size for dim, size in enumerate(source.shape)]
        self.require_fit("the output", best, shape, source.element)
        self.require_fit("the output's indices", indices, best.shape, i32)
        for type in given:
            self.require_fit("the input's indices", type, source.shape, i32)


class AttentionOp(TMTensorOp, name="tm_tensor.attention"):
    """`softmax(scale * query @ transpose(key) + mask) @ value`, for each matrix of a batch.

    The scale is by default one over the root of a query's length. The mask is optional, and one of `i1` is true for
    the keys that count. A query for which none does gives zeros.
    """

    scale = OptionalProperty(F64_ATTR)

    format = f"attr-dict {INS} {OUTS} {RESULTS}"

    @property
    def mask(self) -> Value | None:
        return self.inputs[3] if len(self.inputs) > 3 else None

    @property
    def working_type(self) -> Type:
        """What the scores and sums are computed in."""
        element = self.outputs[0].shaped_type.element
        return element if isinstance(element, FloatType) and element.format.width >= 32 else f32

    def subscripts(self) -> list[list[int]]:
        """For each dimension of each operand, a number that it shares with those that must be as long."""
        *batch, queries, keys, depth, width = range(self.inputs[0].shaped_type.rank + 2)
        mask = [(queries, keys)] if self.mask else []
        return [[*batch, *last] for last in ((queries, depth), (keys, depth), (keys, width), *mask, (queries, width))]

    def verify_signature(self) -> None:
        self.require_counts([3, 4], 1)
        query = self.inputs[0].shaped_type
        if query.rank < 2 or not isinstance(query.element, FloatType):
            raise self.error("expects the query to be a matrix of floats, or a batch of them")
        if self.mask and (element := self.mask.shaped_type.element) is not i1 and not isinstance(element, FloatType):
            raise self.error("expects a mask of floats or of 'i1'")
        known: dict[int, int] = {}
        names = [*("the query", "the key", "the value", "the mask")[: len(self.inputs)], "the output"]
        for name, value, loops in zip(names, self.operands, self.subscripts()):
            type, wanted = value.shaped_type, [known.get(loop, DYNAMIC) for loop in loops]
            self.require_fit(name, type, wanted, None if name == "the mask" else query.element)
            known.update((loop, size) for loop, size in zip(loops, type.shape) if size != DYNAMIC)
