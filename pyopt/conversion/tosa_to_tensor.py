"""`-tosa-to-tensor`: reshape, slice, pad and concat."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import reduce
from itertools import accumulate

from pyopt.conversion.tosa_common.lowering import Lowerings, TosaBuilder, TosaConversion, refuse
from pyopt.conversion.tosa_common.shapes import Shape
from pyopt.dialects import arith, tensor, tosa
from pyopt.dialects.arith import index_math
from pyopt.dialects.common.mixed import known, simplified, static_part
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.dialects.common.shaped.reshapes import groups_of_lengths
from pyopt.ir import DYNAMIC, Mixed, Operation, Value

LOWERINGS = Lowerings()
lowers = LOWERINGS.register

_THE_REST = -1
"""As a size: whatever is left."""


class TosaToTensor(TosaConversion, name="tosa-to-tensor"):
    """Lower tosa's reshape, slice, pad and concat to the tensor dialect."""

    lowerings, folds_all_but = LOWERINGS, ("arith", "tensor")

    def run(self, op: Operation) -> None:
        bounds = {each.op for slice in op.find(tosa.SliceOp) for each in slice.operands[1:]}
        super().run(op)
        for shape in bounds:  # MLIR erases these, and leaves the shapes of the other ops.
            if shape is not None and shape.is_unused:
                shape.erase()


@lowers(tosa.ReshapeOp)
def reshape(op: tosa.ReshapeOp, b: TosaBuilder, input: Value, shape: Shape) -> Value:
    """A collapse to the finest shape that both sides can be merged into, and an expansion of that."""
    type, shape = input.tensor_type, list(shape)
    if shape.count(_THE_REST) > 1:
        raise refuse(op, "more than one of its sizes is -1")
    if not shape:
        input = cast_to(b, input, type.with_shape([1] * type.rank))
    if not shape or not type.rank:
        return _regrouped(b, input, [], [], [1] * len(shape))
    stated = math.prod(size for size in shape if isinstance(size, int) and size != _THE_REST)
    if stated < 1:
        raise refuse(op, "its sizes must be positive")
    if type.is_static and all(isinstance(size, int) for size in shape):
        sizes = [type.count // stated if size == _THE_REST else size for size in static_part(shape)]
        if math.prod(sizes) != type.count:
            raise refuse(op, f"the {type.count} elements of its operand do not fill its shape")
        return _regrouped(b, input, *_common_groups(type.shape, sizes), sizes)
    keeps_batch = type.dynamic_dims == [0] and shape[0] == _THE_REST and math.prod(type.shape[1:]) == stated
    if b.is_tuned and keeps_batch and type.rank > 1 and len(shape) > 1 and DYNAMIC not in static_part(shape):
        merged, split = _common_groups(type.shape[1:], static_part(shape[1:]))
        return _regrouped(b, input, [1, *merged], [1, *split], [b.dim(input, 0), *shape[1:]])
    return _reshape_flat(b, input, shape)


def _common_groups(first: Sequence[int], second: Sequence[int]) -> tuple[list[int], list[int]]:
    """How many dimensions of either shape go into each of the common one."""
    common, i, j = [], 0, 0
    while i < len(first) and j < len(second):
        left, right = first[i], second[j]
        while left != right:
            if left < right:
                left *= first[i := i + 1]
            else:
                right *= second[j := j + 1]
        common.append(left)
        i, j = i + 1, j + 1
    return _group_lengths(first, common), _group_lengths(second, common)


def _group_lengths(shape: Sequence[int], merged: Sequence[int]) -> list[int]:
    """A size of 1 joins the group before it, unless the next group is one of ones."""
    lengths, start = [], 0
    for size, following in zip(merged, [*merged[1:], None]):
        end = next(end for end in range(start + 1, len(shape) + 1) if math.prod(shape[start:end]) == size)
        while following != 1 and end < len(shape) and shape[end] == 1:
            end += 1
        lengths.append(end - start)
        start = end
    return lengths


def _regrouped(b: TosaBuilder, input: Value, merged: Sequence[int], split: Sequence[int], sizes: Shape) -> Value:
    if len(merged) != input.tensor_type.rank:
        input = b.folded(tensor.CollapseShapeOp.build(input, groups_of_lengths(merged)))
    if len(split) == len(sizes):
        return input
    return b.folded(tensor.ExpandShapeOp.build(input, groups_of_lengths(split), sizes))


def _reshape_flat(b: TosaBuilder, input: Value, shape: list[Mixed]) -> Value:
    """Through one dimension of unknown size, which can only be expanded into a shape that has one too."""
    flat = _regrouped(b, input, [input.tensor_type.rank], [1], [_THE_REST])
    flat = cast_to(b, flat, flat.tensor_type.with_shape([DYNAMIC]))
    if len(shape) == 1:
        return flat if shape[0] == _THE_REST else cast_to(b, flat, flat.tensor_type.with_shape(static_part(shape)))
    if _THE_REST in shape or DYNAMIC not in static_part(shape):
        at, count = shape.index(_THE_REST) if _THE_REST in shape else 0, b.dim(flat, 0)
        others: Mixed = reduce(lambda x, y: index_math.multiply(b, x, y), [*shape[:at], *shape[at + 1 :]])
        shape[at] = b.folded(arith.DivSIOp(count, b.index(others)))
    return b.folded(tensor.ExpandShapeOp.build(flat, [list(range(len(shape)))], shape))


@lowers(tosa.SliceOp)
def slice(op: tosa.SliceOp, b: TosaBuilder, input: Value, starts: Shape, sizes: Shape) -> Value:
    def size(dim: int) -> Mixed:
        if sizes[dim] != _THE_REST:
            return sizes[dim]
        if isinstance(start := starts[dim], int) and (whole := input.tensor_type.shape[dim]) != DYNAMIC:
            return whole - start
        return b(arith.SubIOp(b.dim(input, dim), b.index(start)))

    sizes = list(map(size, range(len(sizes))))
    for dim, (start, count, whole) in enumerate(zip(map(known, starts), map(known, sizes), input.tensor_type.shape)):
        if min(start or 0, count or 0) < 0 or (whole != DYNAMIC and (start or 0) + (count or 0) > whole):
            raise refuse(op, f"it reaches outside dimension {dim} of its operand")
    return b(tensor.ExtractSliceOp.build(input, starts, sizes, [1] * len(sizes)))


@lowers(tosa.PadOp)
def pad(op: tosa.PadOp, b: TosaBuilder, input: Value, padding: Shape, constant: Value) -> Value:
    if any(isinstance(size, int) and size < 0 for size in padding):
        raise refuse(op, "its padding is negative")
    value = b.only_element(constant)
    if b.is_tuned:
        return b(tensor.PadOp.build(input, padding[::2], padding[1::2], value))
    sizes = index_math.values(b, padding)
    return b(tensor.PadOp.build(input, sizes[::2], sizes[1::2], value, b.type_of(op.result)))


@lowers(tosa.ConcatOp)
def concat(op: tosa.ConcatOp, b: TosaBuilder, *inputs: Value) -> Value:
    if b.is_tuned:
        return b(tensor.ConcatOp.build(op.axis, inputs))
    type, axis, sizes = b.type_of(op.result), b.index(op.axis), tensor.sizes_of(b, inputs[0])

    def end_of(start: Mixed, input: Value) -> Mixed:
        length = b.folded(tensor.DimOp(input, axis))
        return b.folded(arith.AddIOp(b.index(start), length))

    *ends, sizes[op.axis] = accumulate(inputs[1:], end_of, initial=sizes[op.axis])
    result = b.empty(type, b.open_sizes(type, sizes.__getitem__))
    for input, start in zip(inputs, [0, *map(simplified, ends)]):
        starts = [start if dim == op.axis else 0 for dim in range(type.rank)]
        result = b.folded(tensor.InsertSliceOp.build(input, result, starts, tensor.sizes_of(b, input), [1] * type.rank))
    return result
