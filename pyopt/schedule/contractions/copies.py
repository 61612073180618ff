"""The scratch buffers that a contraction's operands are packed into, and the kernels that fill them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import arith, linalg, memref
from pyopt.dialects.arith import index_math
from pyopt.dialects.scf import building
from pyopt.ir import UNIT, AffineMap, Builder, Mixed, Type, Value
from pyopt.passes.target import LINE_BYTES
from pyopt.schedule.contractions.plan import Plan
from pyopt.schedule.kernels import MAIN, Kernel, extents_of
from pyopt.schedule.views import Access

ROW_TILES = 16
"""How many register tiles of rows are packed at a time."""

Conversion = Callable[[Builder, Sequence[Value]], Value]
"""Builds an element of a copy from one element of each source."""


def unchanged(builder: Builder, elements: Sequence[Value]) -> Value:
    return elements[0]


class Copier:
    """Builds before the ops of a cache block, but after the views that they use."""

    def __init__(self, kernel: Kernel, plan: Plan) -> None:
        if kernel.prologue:
            kernel.first.move_before(kernel.main)
        self.kernel, self.main, self.plan = kernel, kernel.main, plan
        self.builder = Builder(kernel.first)
        self.n, self.depth = len(self.main.parallel_loops) - 1, self.main.reduction_loops
        self.extents = extents_of(self.builder, self.main)
        most = {self.n - 1: ROW_TILES * plan.rows, self.n: plan.width, self.n + 1: plan.depth}
        self.bounds = [
            size if isinstance(size, int) else most.get(loop, size) for loop, size in enumerate(self.extents)
        ]
        """The extents of the largest block, so that one buffer serves all."""

    def input(self, at: int) -> Access:
        return Access.of(self.builder, self.main.inputs[at], self.main.input_maps[at])

    def access(self, buffer: Value, loops: Sequence[int]) -> Access:
        return Access.of(self.builder, buffer, AffineMap.of_dims(max(loops) + 1, loops))

    def moved(self, access: Access, loop: int, steps: Mixed) -> Access:
        distance = index_math.multiply(self.builder, steps, access.strides[loop])
        return access._replace(offset=index_math.add(self.builder, access.offset, distance))

    def scratch(self, sizes: Sequence[Mixed], element: Type) -> Value:
        buffer = self.builder(memref.AllocOp.build(sizes, element, alignment=LINE_BYTES))
        Builder().move_after(self.kernel.last).insert(memref.DeallocOp(buffer))
        return buffer

    def panel_sizes(self, extents: Sequence[Mixed]) -> list[Mixed]:
        panels = index_math.divide_up(self.builder, extents[self.n], self.plan.columns)
        return [panels, *(extents[loop] for loop in self.depth), self.plan.columns]

    def copy(
        self,
        sources: Sequence[Access],
        target: Access,
        loops: Sequence[int],
        extents: Sequence[Mixed],
        convert: Conversion = unchanged,
    ) -> None:
        *read, written = views = [each.view(self.builder, loops, extents) for each in (*sources, target)]
        maps, iterators = [map for _, map in views], [linalg.PARALLEL] * len(loops)
        copy = linalg.GenericOp.build([value for value, _ in read], [written[0]], maps, iterators)
        inside = Builder(copy.body)
        inside.insert(linalg.YieldOp([convert(inside, copy.body.args[:-1])]))
        self.builder.insert(copy).attrs[MAIN] = UNIT

    def clear(self, target: Access, loops: Sequence[int], extents: Sequence[Mixed]) -> None:
        zero = arith.constant(self.builder, 0, target.value.memref_type.element)
        self.copy([Access(zero, 0, {})], target, loops, extents)

    def copy_to_panels(
        self, sources: Sequence[Access], packed: Value, extents: Sequence[Mixed], convert: Conversion = unchanged
    ) -> None:
        """Element (k..., n) goes to (n floordiv columns, k..., n mod columns). Zeros fill up the last panel."""
        builder, n, depth, columns = self.builder, self.n, self.depth, self.plan.columns
        panel = self.main.num_loops  # A further loop, which leaves to n only the place within a panel.
        step = index_math.multiply(builder, sources[0].strides[n], columns)
        sources = [each._replace(strides={**each.strides, panel: step}) for each in sources]
        target = self.access(packed, [panel, *depth, n])
        whole = index_math.divide(builder, extents[n], columns)
        rest = index_math.subtract(builder, extents[n], index_math.multiply(builder, whole, columns))

        def sizes(panels: Mixed, lanes: Mixed) -> list[Mixed]:
            return [*extents[:n], lanes, *extents[n + 1 :], panels]

        if whole != 0:
            # The source is read in the order of its memory.
            loops = [*depth, panel, n] if sources[0].strides[n] == 1 else [panel, *depth, n]
            self.copy(sources, target, loops, sizes(whole, columns), convert)
        if rest != 0:
            target, *sources = (self.moved(each, panel, whole) for each in (target, *sources))
            with building.when(builder, None if isinstance(rest, int) else index_math.compare(builder, "ne", rest, 0)):
                self.clear(target, [*depth, n], sizes(1, columns))
                self.copy(sources, target, [*depth, n], sizes(1, rest), convert)

    def read_from(self, at: int, packed: Value, map: AffineMap) -> None:
        """Gives the contraction a packed input. Its body has yet to learn if the element is another."""
        self.main.set_operand(at, packed)
        self.main.indexing_maps = [map if place == at else old for place, old in enumerate(self.main.indexing_maps)]

    def leading_part(self, buffer: Value, sizes: Sequence[Mixed]) -> Value:
        return self.builder(memref.SubViewOp.build(buffer, [0] * len(sizes), sizes, [1] * len(sizes)))
