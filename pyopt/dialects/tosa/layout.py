"""Ops that rearrange elements. In their shapes, -1 stands for a size that follows from the rest."""

from __future__ import annotations

import math

from pyopt.define import DENSE_I32, I32_ATTR, KnowsResultSizes, Operand, Operands, Property, Pure, Result
from pyopt.dialects import arith, tensor
from pyopt.dialects.tosa.base import (
    Inferred,
    Shape,
    TakesShapes,
    TosaOp,
    known_size,
    may_be_equal,
    shape_of,
    sizes_of,
    spell_shape,
)
from pyopt.dialects.tosa.constants import constant_shape, rank_of_shape
from pyopt.dialects.tosa.types import ANY_TENSOR, AT_LEAST_1D, NUMBER, SHAPE, scalar_of
from pyopt.ir import DYNAMIC, Builder, Mixed, Value


def open_sizes(sizes: Shape) -> Shape:
    """With `DYNAMIC` for -1."""
    return tuple(DYNAMIC if size == -1 else size for size in sizes)


class LayoutOp(TosaOp, Pure):
    input1 = Operand(AT_LEAST_1D)
    output = Result(AT_LEAST_1D)

    def verify_signature(self) -> None:
        self.require_same_elements(self.input1, self.output, strictly=False)

    def require_length(self, name: str, length: int, *tensors: Value, each: int = 1) -> None:
        """The field `name` has `each` number for each dimension of the tensors."""
        rank = self.require_same_rank(*tensors)
        if rank is not None and length != rank * each:
            raise self.error(f"expects {rank * each} numbers in '{name}' for a tensor of rank {rank}, not {length}")


class ReshapeOp(LayoutOp, TakesShapes, name="tosa.reshape"):
    """The same elements, in row-major order, in another shape."""

    input1 = Operand(ANY_TENSOR)
    shape = Operand(SHAPE)
    output = Result(ANY_TENSOR)

    def infer_shapes(self) -> Inferred:
        if (sizes := constant_shape(self.shape)) is None:
            return [(DYNAMIC,) * rank_of_shape(self.shape)]
        sizes, given = open_sizes(sizes), shape_of(self.input1)
        if given is None or DYNAMIC in given or sizes.count(DYNAMIC) != 1 or 0 in sizes:
            return [sizes]
        rest = math.prod(given) // math.prod(size for size in sizes if size != DYNAMIC)
        return [tuple(known_size(size, rest) for size in sizes)]

    def verify_signature(self) -> None:
        self.require_same_elements(self.input1, self.output)

    def verify(self) -> None:
        if (sizes := constant_shape(self.shape)) is None:
            return
        if sizes.count(-1) > 1:
            raise self.error("can work out only one size, but its shape has -1 more than once")
        if (result := shape_of(self.output)) is None:
            return
        sizes = open_sizes(sizes)
        if any(size < 0 and size != DYNAMIC for size in sizes):
            raise self.error(f"has a negative size in {spell_shape(sizes)}")
        if not may_be_equal(sizes, result):
            raise self.error(f"has a result of type '{self.output.type}' for the shape {spell_shape(sizes)}")
        if (given := shape_of(self.input1)) is None or DYNAMIC in given:
            return
        count = math.prod(given)
        for shape in sizes, result:
            least = math.prod(size for size in shape if size > 0)
            if (least != count and min(shape, default=1) > 0) or (least > count and shape is sizes):
                raise self.error(f"cannot reshape {count} elements into {spell_shape(shape)}")


class ReverseOp(LayoutOp, name="tosa.reverse"):
    """Turns the order of one dimension round."""

    axis = Property(I32_ATTR)

    def infer_shapes(self) -> Inferred:
        return [shape_of(self.input1)]

    def verify_signature(self) -> None:
        self.require_axis(self.axis, self.require_same_rank(self.input1, self.output))


class TransposeOp(LayoutOp, KnowsResultSizes, name="tosa.transpose"):
    """Dimension `i` of the result is dimension `perms[i]` of the input."""

    perms = Property(DENSE_I32)

    def result_size(self, builder: Builder, result: int, dim: int) -> Mixed:
        size = sizes_of(self.input1, len(self.perms))[self.perms[dim]]
        if size != DYNAMIC:
            return size
        return builder(tensor.DimOp(self.input1, arith.as_value(builder, self.perms[dim])))

    def infer_shapes(self) -> Inferred:
        shape = shape_of(self.input1)
        return [shape and tuple(shape[dim] for dim in self.perms)]

    def verify_signature(self) -> None:
        self.require_same_elements(self.input1, self.output)
        self.require_length("perms", len(self.perms), self.input1, self.output)
        if sorted(self.perms) != list(range(len(self.perms))):
            raise self.error(f"has {list(self.perms)} for 'perms', which is no permutation")
        self.require_inferred_shapes()


class SliceOp(LayoutOp, TakesShapes, name="tosa.slice"):
    """The box of a size that starts at a place. A size of -1 reaches to the end."""

    start = Operand(SHAPE)
    size = Operand(SHAPE)

    def infer_shapes(self) -> Inferred:
        starts, sizes, given = constant_shape(self.start), constant_shape(self.size), shape_of(self.input1)
        if starts is None or sizes is None:
            return [(DYNAMIC,) * rank_of_shape(self.size)]
        return [open_sizes(sizes) if given is None else tuple(map(_sliced, given, starts, sizes))]

    def verify_signature(self) -> None:
        if shape_of(self.input1):
            self.require_length("start", rank_of_shape(self.start), self.input1, self.output)
            self.require_length("size", rank_of_shape(self.size), self.input1)


def _sliced(whole: int, start: int, size: int) -> int:
    """Dynamic too where the slice does not lie in the tensor."""
    if size == -1 and whole != DYNAMIC:
        size = whole - start
    return size if start >= 0 and size > 0 and (whole == DYNAMIC or start + size <= whole) else DYNAMIC


class TileOp(LayoutOp, TakesShapes, name="tosa.tile"):
    """Repeats the whole tensor some number of times along each dimension."""

    multiples = Operand(SHAPE)

    def infer_shapes(self) -> Inferred:
        rank = rank_of_shape(self.multiples)
        pairs = zip(sizes_of(self.input1, rank), open_sizes(constant_shape(self.multiples) or (-1,) * rank))
        return [tuple(DYNAMIC if DYNAMIC in pair else math.prod(pair) for pair in pairs)]

    def verify_signature(self) -> None:
        self.require_length("multiples", rank_of_shape(self.multiples), self.input1, self.output)

    def verify(self) -> None:
        if any(count < 1 and count != -1 for count in constant_shape(self.multiples) or ()):
            raise self.error("expects each of its multiples to be positive, or -1")


class PadOp(LayoutOp, TakesShapes, name="tosa.pad"):
    """Adds a constant before and after each dimension."""

    padding = Operand(SHAPE)
    pad_const = Operand(scalar_of(NUMBER))

    def infer_shapes(self) -> Inferred:
        pads, shape = constant_shape(self.padding), sizes_of(self.input1, rank_of_shape(self.padding) // 2)
        if pads is None or len(pads) != 2 * len(shape):
            return [(DYNAMIC,) * len(shape)]
        return [tuple(DYNAMIC if min(parts) < 0 else sum(parts) for parts in zip(shape, pads[::2], pads[1::2]))]

    def verify_signature(self) -> None:
        self.require_same_elements(self.pad_const, self.output, strictly=False)
        self.require_same_rank(self.input1, self.output)

    def verify(self) -> None:
        if shape_of(self.input1) and shape_of(self.output) and (pads := constant_shape(self.padding)) is not None:
            self.require_length("padding", len(pads), self.input1, each=2)
            if min(pads) < -1:
                raise self.error(f"cannot pad by {min(pads)}; only -1 is allowed, for an unknown amount")
            self.require_inferred_shapes()


class ConcatOp(TosaOp, Pure, name="tosa.concat"):
    """Joins tensors along one dimension."""

    input1 = Operands(AT_LEAST_1D)
    axis = Property(I32_ATTR)
    output = Result(AT_LEAST_1D)

    def infer_shapes(self) -> Inferred:
        if (rank := self.require_same_rank(*self.input1)) is None:
            return [None]
        self.require_axis(self.axis, rank)
        shape = []
        for dim, sizes in enumerate(zip(*(sizes_of(value, rank) for value in self.input1))):
            if dim == self.axis:
                shape.append(DYNAMIC if DYNAMIC in sizes else sum(sizes))
            elif len({*sizes} - {DYNAMIC}) > 1:
                raise self.error(f"joins along dimension {self.axis}, but its inputs differ in dimension {dim}")
            else:
                shape.append(known_size(*sizes))
        return [tuple(shape)]

    def verify_signature(self) -> None:
        if not self.input1:
            raise self.error("needs at least one input")
        self.require_same_elements(self.input1[0], self.output)
        self.require_same_elements(*self.input1, strictly=False)
        self.require_inferred_shapes()
