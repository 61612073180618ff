"""Reads, computes and writes a run of points along one loop of a kernel as vectors."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from pyopt.dialects import arith, linalg, math, memref, vector
from pyopt.dialects.arith import index_math
from pyopt.ir import AffineMap, Builder, MemRefType, Mixed, Type, Value, VectorType, f32, f64, i1, index
from pyopt.rewrite import Rewriter
from pyopt.schedule.lookups import Lookups
from pyopt.schedule.views import unit_loop
from pyopt.transforms.linalg.vectorization import spread, vectorize_body


class Lanes(NamedTuple):
    """`width` points from `point` on along `loop`. Those that `mask` switches off lie beyond the loop's end."""

    builder: Builder
    point: Mapping[int, Mixed]
    loop: int
    width: int
    mask: Value | None = None

    def of(self, element: Type) -> VectorType:
        return VectorType((self.width,), element)

    def moved(self, loop: int, distance: Mixed) -> Lanes:
        return self.at({loop: index_math.add(self.builder, self.point[loop], distance)})

    def at(self, positions: Mapping[int, Mixed]) -> Lanes:
        return self._replace(point={**self.point, **positions})

    def until(self, end: Mixed) -> Lanes:
        left = arith.as_value(self.builder, index_math.subtract(self.builder, end, self.point[self.loop]))
        return self._replace(mask=self.builder(vector.CreateMaskOp([left], type=self.of(i1))))

    def subscripts(self, map: AffineMap) -> list[Value]:
        return index_math.values(self.builder, [self.point[loop] for loop in map.dim_positions if loop is not None])

    def read_one(self, operand: Value, map: AffineMap) -> Value:
        is_buffer = isinstance(operand.type, MemRefType)
        return self.builder(memref.LoadOp(operand, self.subscripts(map))) if is_buffer else operand

    def read(self, operand: Value, map: AffineMap) -> Value:
        """A scalar, if the operand is the same in all lanes."""
        if not isinstance(operand.type, MemRefType) or self.loop not in map.dim_positions:
            return self.read_one(operand, map)
        builder, subscripts, type = self.builder, self.subscripts(map), self.of(operand.type.element)
        if unit_loop(operand, map) == self.loop:
            if self.mask is None:
                return builder(vector.LoadOp(operand, subscripts, type=type))
            return builder(
                vector.MaskedLoadOp(operand, subscripts, self.mask, arith.constant(builder, 0, type), type=type)
            )
        along = AffineMap.of_dims(len(subscripts), [map.dim_positions.index(self.loop)])
        zero = arith.constant(builder, 0, type.element)
        return builder(vector.TransferReadOp.build(type, operand, subscripts, zero, along, [True], self.mask))

    def spread(self, value: Value) -> Value:
        return spread(self.builder, value, self.of(index))

    def write(self, value: Value, operand: Value, map: AffineMap) -> None:
        builder, subscripts, value = self.builder, self.subscripts(map), self.spread(value)
        if unit_loop(operand, map) != self.loop:
            along = AffineMap.of_dims(len(subscripts), [map.dim_positions.index(self.loop)])
            builder.insert(vector.TransferWriteOp.build(value, operand, subscripts, along, [True], self.mask))
        elif self.mask is None:
            builder.insert(vector.StoreOp(value, operand, subscripts))
        else:
            builder.insert(vector.MaskedStoreOp(operand, subscripts, self.mask, value))

    def compute(self, op: linalg.GenericOp, given: Mapping[int, Value]) -> list[Value]:
        """Runs the body. The elements that are not `given`, by operand position, are read."""
        args = [
            given[at] if at in given else self.read(operand, map) if op.reads(at) else op.body.args[at]
            for at, (operand, map) in enumerate(zip(op.operands, op.indexing_maps))
        ]
        lookups = Lookups(self.builder, op, self.loop, self.of(index), self.mask)
        results = vectorize_body(self.builder, op, args, self.of(index), self.position, lookups.vectorize)
        return [self.spread(value) for value in results]

    def position(self, loop: int) -> Value:
        first = arith.as_value(self.builder, self.point[loop])
        if loop != self.loop:
            return first
        return self.builder(arith.AddIOp(self.spread(first), self.builder(vector.StepOp(type=self.of(index)))))


def fuse_multiply_adds(op: linalg.GenericOp) -> None:
    """`a * b + c` rounds once, where nothing else uses the product."""
    for add in op.body.ops:
        if isinstance(add, arith.AddFOp) and add.result.type in (f32, f64):
            for product, addend in (add.operands, add.operands[::-1]):
                if isinstance(product.op, arith.MulFOp) and product.has_one_use and product.block is op.body:
                    Rewriter(add).replace(add, math.FmaOp(*product.op.operands, addend))
                    product.op.erase()
                    break
