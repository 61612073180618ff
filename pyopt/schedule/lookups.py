"""Vectorizes the loads and assertions in a kernel's body, as an embedding or a gather has them.

They keep their order, so an index is checked in all lanes before any of them loads.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.dialects import affine, arith, cf, linalg, memref, vector
from pyopt.ir import Builder, Operation, Value, VectorType, bit_width, i1
from pyopt.ir.affine_simplify import linear_coefficients
from pyopt.schedule.costs import is_function
from pyopt.transforms.linalg.vectorization import spread

LOOKUPS = (memref.LoadOp, cf.AssertOp)


def tables_of(op: linalg.StructuredOp) -> list[Value]:
    """The memrefs that the body loads from."""
    return [each.memref for each in op.body if isinstance(each, memref.LoadOp)]


def varying_values(op: linalg.StructuredOp, loop: int) -> set[Value]:
    """Those in the body that may differ from one trip of a loop to the next."""
    varying: set[Value] = {arg for arg, map in zip(op.body.args, op.indexing_maps) if loop not in map.unused_dims}
    for each in op.body:
        if (isinstance(each, linalg.IndexOp) and each.dim == loop) or not varying.isdisjoint(each.operands):
            varying.update(each.results)
    return varying


def is_mostly_gathers(op: linalg.StructuredOp, loop: int) -> bool:
    """Whether lanes would be loaded one by one, with too little work on them to make up for that."""
    loads = [each for each in op.body if isinstance(each, memref.LoadOp)]
    if not loads or any(map(is_function, op.body)):
        return False
    varying = varying_values(op, loop)
    return any(load.result in varying and not _is_contiguous(load, varying) for load in loads)


def _is_contiguous(load: memref.LoadOp, varying: set[Value]) -> bool:
    *outer, last = load.indices
    has_rows = memref.is_strided(load.memref.memref_type) and memref.has_unit_inner_stride(load.memref.memref_type)
    return has_rows and varying.isdisjoint(outer) and _step(last, varying) == 1


def _step(value: Value, varying: set[Value]) -> int | None:
    """How much an integer grows from one trip to the next, if that is fixed. A narrow one might wrap around."""
    op = value.op
    if value not in varying:
        return 0
    if isinstance(op, linalg.IndexOp):
        return 1
    factors: Sequence[int] | None = None
    if isinstance(op, affine.AffineApplyOp):
        factors = linear_coefficients(op.map.results[0], op.map.num_dims, op.map.num_symbols)
    elif isinstance(op, arith.AddIOp | arith.SubIOp | arith.IndexCastOp) and bit_width(value.type) == 64:
        factors = (1, -1 if isinstance(op, arith.SubIOp) else 1)
    if op is None or factors is None:
        return None
    total = 0
    for operand, factor in zip(op.operands, factors):
        if (step := _step(operand, varying)) is None:
            return None
        total += step * factor
    return total


class Lookups(NamedTuple):
    """For the lanes of `shape` along a loop of `kernel`. The first lane is never one that `mask` switches off."""

    builder: Builder
    kernel: linalg.GenericOp
    loop: int
    shape: VectorType
    mask: Value | None

    def vectorize(self, op: Operation, operands: list[Value]) -> Sequence[Value] | None:
        """None for an op that is no lookup, or that is the same in all lanes."""
        if not isinstance(op, LOOKUPS) or not any(isinstance(each.type, VectorType) for each in operands):
            return None
        if isinstance(op, cf.AssertOp):
            self.check(op, operands[0])
            return []
        table, *indices = operands
        type, varying = self.shape.with_element(op.result.type), varying_values(self.kernel, self.loop)
        is_contiguous = op.result in varying and _is_contiguous(op, varying)
        return [self.load_run(table, indices, type) if is_contiguous else self.gather(table, indices, type)]

    def check(self, op: cf.AssertOp, holds: Value) -> None:
        builder = self.builder
        if self.mask:
            holds = builder(arith.SelectOp(self.mask, holds, arith.constant(builder, 1, self.shape.with_element(i1))))
        builder.clone(op, {op.operands[0]: builder(vector.ReductionOp(holds, kind="and"))})

    def lane(self, indices: Sequence[Value], lane: int) -> list[Value]:
        return [
            self.builder(vector.ExtractOp.build(each, [lane])) if isinstance(each.type, VectorType) else each
            for each in indices
        ]

    def load_run(self, table: Value, indices: Sequence[Value], type: VectorType) -> Value:
        builder, first = self.builder, self.lane(indices, 0)
        if self.mask is None:
            return builder(vector.LoadOp(table, first, type=type))
        return builder(vector.MaskedLoadOp(table, first, self.mask, arith.constant(builder, 0, type), type=type))

    def gather(self, table: Value, indices: Sequence[Value], type: VectorType) -> Value:
        """Lanes beyond the end load what the first does."""
        builder = self.builder
        if self.mask:
            indices = [
                each if each is first else builder(arith.SelectOp(self.mask, each, spread(builder, first, self.shape)))
                for each, first in zip(indices, self.lane(indices, 0))
            ]
        elements = [builder(memref.LoadOp(table, self.lane(indices, lane))) for lane in range(type.count)]
        return builder(vector.FromElementsOp(elements, type=type))
