"""How code generation lowers `vector.contract` when no strategy was asked for."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from pyopt.dialects import arith, vector
from pyopt.dialects.scf.building import count_to
from pyopt.dialects.vector.shapes import UNIT_DIM
from pyopt.ir import Builder, Value
from pyopt.rewrite import Pattern, Rewriter
from pyopt.transforms.vector.building import maskable_pattern
from pyopt.transforms.vector.contract import Peeler, can_peel
from pyopt.transforms.vector.contract_strategies import by_elementwise_arithmetic, by_outer_products
from pyopt.transforms.vector.contraction import Contraction, Indexed
from pyopt.transforms.vector.scratch import spill

# A contraction of more products, whose reduction has more trips, becomes a loop. No register tile is so large.
_MOST_UNROLLED = 8192
_FEW_TRIPS = 8


class KernelPeeler(Peeler):
    """Reaches outer products in as few ops as it can, and slices only leading dimensions."""

    def __init__(self, builder: Builder, fused: bool) -> None:
        super().__init__(builder, "outerproduct")
        self.fused = fused

    def in_one_step(self, c: Contraction) -> Value | None:
        if not c.is_consistent:
            return None
        return by_outer_products(self.builder, c, self.fused) or by_elementwise_arithmetic(self.builder, c, self.fused)

    def lower(self, c: Contraction) -> Value | None:
        longest = max(c.reductions, key=lambda loop: c.extents[loop], default=None)
        products = prod(size for size, _ in c.extents.values())
        if longest is None or c.is_scalable or products <= _MOST_UNROLLED or c.extents[longest][0] <= _FEW_TRIPS:
            return super().lower(c)
        return self.rolled(c, longest) if c.acc.loops else super().lower(c)

    def rolled(self, c: Contraction, loop: int) -> Value:
        """Keeps a reduction as an `scf.for`, which reads one slice of each operand from the stack in each trip."""
        builder = self.builder
        operands = [self.leading(operand, loop) for operand in (c.lhs, c.rhs, c.mask) if operand]
        buffers = [spill(builder, value) if loop in loops else None for value, loops in operands]

        def load(operand: Indexed, buffer: Value, at: Value) -> Indexed:
            type = operand.value.vector_type
            indices = [at, *[arith.constant(builder, 0)] * (type.rank - 1)]
            part = builder(vector.LoadOp(buffer, indices, type=type.with_shape([1, *type.shape[1:]])))
            return Indexed(part, operand.loops)

        def trip(at: Value, carried: Sequence[Value]) -> list[Value]:
            lhs, rhs, *mask = (load(each, buffer, at) if buffer else each for each, buffer in zip(operands, buffers))
            acc, extents = Indexed(carried[0], c.acc.loops), {**c.extents, loop: UNIT_DIM}
            part = c._replace(lhs=lhs, rhs=rhs, acc=acc, mask=mask[0] if mask else None, extents=extents)
            return [self.lower(part) or part.emit(builder)]

        return count_to(builder, c.extents[loop][0], trip, [c.acc.value])[0]

    def leading(self, operand: Indexed, loop: int) -> Indexed:
        loops = tuple(sorted(operand.loops, key=lambda each: each != loop))
        return Indexed(operand.along(self.builder, loops), loops)

    def loop_to_peel(self, c: Contraction) -> int | None:
        """Keeps the accumulator's rows whole, so that they stay in vector registers."""
        batch = [loop for loop in c.acc.loops[:-1] if c.is_shared(loop)]
        order = [*batch, *c.acc.loops[:-2], *c.reductions[:-1], *c.acc.loops[:-1], *c.reductions, *c.acc.loops]
        return next((loop for loop in order if can_peel(c, loop)), None)

    def peel(self, c: Contraction, loop: int) -> Value:
        mask = self.leading(c.mask, loop) if c.mask else None
        return super().peel(c._replace(lhs=self.leading(c.lhs, loop), rhs=self.leading(c.rhs, loop), mask=mask), loop)


def lower_contraction_for_kernels(fused: bool) -> list[Pattern]:
    """Unless `fused`, every product is rounded before it is added."""

    @maskable_pattern(vector.ContractionOp)
    def lower(op: vector.ContractionOp, rewriter: Rewriter) -> Value | None:
        return KernelPeeler(rewriter, fused).lower(Contraction.of(op))

    return [lower]
