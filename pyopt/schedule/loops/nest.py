"""A kernel that is being replaced with loops over vectors: its sizes, how it moves through memory, and its cost."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager

from pyopt.dialects import linalg
from pyopt.dialects.scf import building
from pyopt.ir import Builder, MemRefType, Mixed, Value, bit_width
from pyopt.passes.target import Target
from pyopt.schedule.costs import FUNCTION_COST, cost_of
from pyopt.schedule.kernels import extents_of
from pyopt.schedule.lanes import Lanes
from pyopt.schedule.lookups import varying_values
from pyopt.schedule.spans import spans_of
from pyopt.schedule.views import unit_loop

_LONG = 64
"""The vectors in a loop whose remainder hardly matters. This and the limits on cost are rules of thumb."""


class Nest:
    def __init__(self, op: linalg.GenericOp, target: Target) -> None:
        self.op, self.target, self.builder = op, target, Builder(op)
        self.extents = extents_of(self.builder, op)
        self.buffers = {
            at: (operand, map)
            for at, (operand, map) in enumerate(zip(op.operands, op.indexing_maps))
            if isinstance(operand.type, MemRefType) and (op.reads(at) or at in op.init_span())
        }
        self.lanes = self.lanes_for([operand for operand, _ in self.buffers.values()])

    def lanes_for(self, buffers: Sequence[Value]) -> int:
        """How many elements of the widest fill a register. Booleans alone count as what the body compares."""
        widths = [bit_width(each.type) for each in buffers]
        if max(widths) == 1:
            widths += [8, *(bit_width(result.type) for each in self.op.body for result in each.results)]
        return 1 << max(self.target.vector_bits // max(widths), 1).bit_length() - 1

    def unroll(self, loop: int) -> int:
        """How many registers of each value to work on at once: enough to hide latencies, in little code."""
        varying = varying_values(self.op, loop)
        cost = cost_of(each for each in self.op.body if not varying.isdisjoint(each.operands))
        extent = self.extents[loop]
        if (
            FUNCTION_COST <= cost <= 24
            and self.op.is_all_parallel
            and isinstance(extent, int)
            and extent >= _LONG * self.lanes
        ):
            return 8  # A polynomial is one long chain of dependent steps.
        return 4 if cost <= 24 else 2 if cost <= 48 else 1

    def strided(self, loop: int) -> list[int]:
        """The operands that a loop moves through by more than one element."""
        return [
            at
            for at, (value, map) in self.buffers.items()
            if loop in map.dim_positions and unit_loop(value, map) != loop
        ]

    def is_short(self, loop: int) -> bool:
        extent = self.extents[loop]
        return isinstance(extent, int) and extent < self.lanes

    @contextmanager
    def points(self, *skipped: int | None) -> Iterator[dict[int, Mixed]]:
        """Opens the parallel loops, but for some."""
        with ExitStack() as nest:
            loops = [loop for loop in self.op.parallel_loops if loop not in skipped]
            yield {loop: nest.enter_context(building.loop(self.builder, 0, self.extents[loop])) for loop in loops}

    def runs(self, point: Mapping[int, Mixed], loop: int, width: int) -> Iterator[Lanes]:
        """Covers a loop with vectors. Each is yielded with the builder inside the loop that repeats it."""
        extent = self.extents[loop]
        for start, end, step in spans_of(self.builder, extent, width, (self.lanes,)):
            with building.loop(self.builder, start, end, step) as at:
                yield self.run_at({**point, loop: at}, loop, step, end)

    def run_at(self, point: Mapping[int, Mixed], loop: int, width: int, end: Mixed) -> Lanes:
        lanes = Lanes(self.builder, point, loop, width)
        return lanes.until(end) if isinstance(end, Value) and end is self.extents[loop] else lanes

    def write(self, lanes: Lanes, values: Sequence[Value]) -> None:
        for value, output, map in zip(values, self.op.outputs, self.op.output_maps):
            lanes.write(value, output, map)
