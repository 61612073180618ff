"""A contraction as plain data, so that it can be cut into smaller ones without making an op for each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pyopt.dialects import arith, vector
from pyopt.dialects.vector.shapes import VectorDim
from pyopt.ir import AffineMap, Builder, FloatType, Type, Value, bit_width, element_type, f64, i64, index, with_element
from pyopt.transforms.vector.building import transpose, under_mask


class Indexed(NamedTuple):
    """A vector, and the loop that runs along each of its dimensions. A scalar has no loops."""

    value: Value
    loops: tuple[int, ...]

    def along(self, builder: Builder, loops: Sequence[int]) -> Value:
        """The value, transposed so that its dimensions come in the order of `loops`."""
        return transpose(builder, self.value, [self.loops.index(loop) for loop in loops if loop in self.loops])

    def without(self, loop: int, value: Value) -> Indexed:
        return Indexed(value, tuple(each for each in self.loops if each != loop))


class Contraction(NamedTuple):
    """A loop keeps its number when others are peeled off."""

    lhs: Indexed
    rhs: Indexed
    acc: Indexed
    mask: Indexed | None
    kind: str
    extents: Mapping[int, VectorDim]
    """Of the loops that are left, in their order."""
    iterators: Sequence[str]

    @classmethod
    def of(cls, op: vector.ContractionOp) -> Contraction:
        lhs, rhs, acc = (Indexed(value, tuple(loops)) for value, loops in zip(op.operands, op.operand_loops))
        extents = dict(enumerate(op.loop_dims))
        for operand in (lhs, rhs):  # The verifier lets operands disagree on whether a loop is scalable.
            extents.update((loop, dim) for loop, dim in zip(operand.loops, operand.value.vector_type.dims) if dim[1])
        mask = op.region_mask
        return cls(lhs, rhs, acc, Indexed(mask, tuple(extents)) if mask else None, op.kind, extents, op.iterator_types)

    @property
    def element(self) -> Type:
        return element_type(self.acc.value.type)

    @property
    def is_mixed(self) -> bool:
        return element_type(self.lhs.value.type) is not self.element

    @property
    def is_scalable(self) -> bool:
        return any(scalable for _, scalable in self.extents.values())

    @property
    def is_consistent(self) -> bool:
        """Whether the operands agree on which loops are scalable."""
        operands = filter(None, (self.lhs, self.rhs, self.acc, self.mask))
        return all(vector.dims_of(value.type) == [self.extents[loop] for loop in loops] for value, loops in operands)

    @property
    def reductions(self) -> list[int]:
        return [loop for loop in self.extents if loop not in self.acc.loops]

    def is_shared(self, loop: int) -> bool:
        return loop in self.lhs.loops and loop in self.rhs.loops

    def promoted(self, builder: Builder) -> Contraction:
        """With the factors in the accumulator's element type."""
        lhs, rhs = (Indexed(promote(builder, value, self.element), loops) for value, loops in (self.lhs, self.rhs))
        return self._replace(lhs=lhs, rhs=rhs)

    def emit(self, builder: Builder) -> Value:
        loops, operands = list(self.extents), (self.lhs, self.rhs, self.acc)
        maps = [AffineMap.of_dims(len(loops), map(loops.index, operand.loops)) for operand in operands]
        iterators = [self.iterators[loop] for loop in loops]
        op = vector.ContractionOp.build(self.lhs.value, self.rhs.value, self.acc.value, maps, iterators, self.kind)
        return under_mask(builder, op, self.mask.along(builder, loops) if self.mask else None)


def promote(builder: Builder, value: Value, element: Type) -> Value:
    """Converts the elements. Integers count as signed."""
    old, type = element_type(value.type), with_element(value.type, element)
    if old is element:
        return value
    if index in (old, element):
        if not isinstance(old, FloatType) and not isinstance(element, FloatType):
            return builder(arith.IndexCastOp(value, type=type))
        return promote(builder, promote(builder, value, i64), element)
    if isinstance(old, FloatType) != isinstance(element, FloatType):
        return builder((arith.FPToSIOp if isinstance(old, FloatType) else arith.SIToFPOp)(value, type=type))
    if bit_width(old) == bit_width(element):
        return promote(builder, promote(builder, value, f64), element)
    widen, narrow = (arith.ExtFOp, arith.TruncFOp) if isinstance(old, FloatType) else (arith.ExtSIOp, arith.TruncIOp)
    return builder((widen if bit_width(old) < bit_width(element) else narrow)(value, type=type))
