"""Computes a kernel with a window in register tiles: a few neighbouring outputs, over a window that is unrolled.

The tile's sums and a row or two of the filter stay in registers. Each vector of the image is loaded once, and goes
into all the sums whose windows cover it.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from pyopt.dialects import linalg
from pyopt.dialects.scf import building
from pyopt.ir import Builder, Mixed, Operation, Value
from pyopt.passes.base import TuningPass
from pyopt.passes.target import Target
from pyopt.schedule.convolutions.patches import Patch, Steps, distance, has_static_strides, points_of
from pyopt.schedule.convolutions.windows import MOST_TAPS, is_pure_arithmetic, lanes_of
from pyopt.schedule.kernels import WINDOW, Kernel, extents_of, kernels_in
from pyopt.schedule.lanes import Lanes, fuse_multiply_adds
from pyopt.schedule.loops.ranks import Ranks
from pyopt.schedule.spans import spans_of
from pyopt.schedule.views import Access

_MOST_VECTORS = 4
"""A rule of thumb: the vectors side by side in a tile that has too few other outputs to keep the FMA units busy."""


class VectorizeWindows(TuningPass, name="schedule-vectorize-windows"):
    """Compute each marked kernel with a window in register tiles, with its fill and epilogue applied in registers."""

    def run(self, op: Operation) -> None:
        target = Target.of(self.settings)
        for kernel in kernels_in(op):
            if (
                kernel.main.attrs.pop(WINDOW, None)
                and is_pure_arithmetic(kernel)
                and (lanes := lanes_of(kernel, target))
            ):
                for each in kernel.ops if target.has_fma and not self.settings.exact_floats else ():
                    fuse_multiply_adds(each)
                _Tiles(kernel, lanes, target, self.settings.exact_floats).emit()
                kernel.erase()


class _Tiles:
    def __init__(self, kernel: Kernel, lanes: Steps, target: Target, exact_floats: bool) -> None:
        self.kernel, self.main, self.lanes = kernel, kernel.main, lanes
        self.builder = Builder(kernel.last)
        self.extents = extents_of(self.builder, self.main)
        self.accesses = {
            op: [Access.of(self.builder, *each) for each in zip(op.operands, op.indexing_maps)] for op in kernel.ops
        }
        inputs = [access for at, access in enumerate(self.accesses[self.main][:-1]) if self.main.reads(at)]
        *self.filters, self.image = sorted(inputs or self.accesses[self.main], key=lambda each: len(each.strides))
        self.along = next(iter(lanes))
        self.window = self.unrolled_window()
        self.steps = self.tile_sizes(target.vector_registers // 2)
        self.ranks = None if exact_floats else Ranks.for_body(self.builder, self.main, target)

    def unrolled_window(self) -> Steps:
        """The sizes of the innermost reduction loops."""
        window: dict[int, int] = {}
        for loop in reversed(self.main.reduction_loops):
            size = self.extents[loop]
            if not isinstance(size, int) or size * math.prod(window.values()) > MOST_TAPS:
                break
            if not has_static_strides(self.image, [loop]):
                break
            window = {loop: size, **window}
        return window

    def tile_sizes(self, sums: int) -> Steps:
        """A tile reaches along the loops that share a filter: one, or two rows of it if their windows overlap."""
        sliding = [
            loop
            for loop in self.main.parallel_loops
            if loop not in self.lanes and not any(loop in each.strides for each in self.filters)
        ]
        sizes = {}
        if len(sliding) > 1 and any(
            self.image.strides.get(sliding[-2]) == self.image.strides.get(tap) for tap in self.window
        ):
            sizes[sliding[-2]] = 2
        for loop in sliding[-1:]:
            sizes[loop] = _even_share(self.extents[loop], sums // math.prod(sizes.values()))
        vectors = min(_MOST_VECTORS, max(1, sums // 2 // math.prod(sizes.values())))
        return {**sizes, **self.lanes, self.along: self.lanes[self.along] * vectors}

    def emit(self) -> None:
        def cover(loops: Sequence[int], corner: Mapping[int, Mixed], box: Steps) -> None:
            if not loops:
                self.tile(corner, box)
                return
            for start, end, step in self.spans(loops[0]):
                with building.loop(self.builder, start, end, step) as at:
                    cover(loops[1:], {**corner, loops[0]: at}, {**box, loops[0]: step})

        cover(self.main.parallel_loops, {}, {})

    def spans(self, loop: int) -> list[tuple[Mixed, Mixed, int]]:
        """Along the lanes, each step is some whole vectors or a single shorter one."""
        extent, step = self.extents[loop], self.steps.get(loop, 1)
        if loop != self.along:
            return spans_of(self.builder, extent, step, (1,)) if step > 1 else [(0, extent, 1)]
        width = self.lanes[loop]
        if not isinstance(extent, int):
            return spans_of(self.builder, extent, step, (width, 4, 1) if width > 4 else (width, 1))
        whole = extent - extent % width
        return [*spans_of(self.builder, whole, step, ()), *[(whole, extent, extent - whole)] * (whole < extent)]

    def tile(self, corner: Mapping[int, Mixed], box: Steps) -> None:
        builder, main, ranks = self.builder, self.main, self.ranks
        lanes = {loop: min(count, box[loop]) for loop, count in self.lanes.items()}
        vectors = points_of({loop: size // lanes.get(loop, 1) for loop, size in box.items()})
        points = [{loop: at * lanes.get(loop, 1) for loop, at in each.items()} for each in vectors]
        run = Lanes(builder, corner, self.along, math.prod(lanes.values()))

        def patches(op: linalg.GenericOp, corner: Mapping[int, Mixed], box: Steps) -> dict[int, Patch]:
            inputs = enumerate(self.accesses[op][:-1])
            return {at: Patch(builder, access, corner, box, lanes) for at, access in inputs if op.reads(at)}

        def compute(op: linalg.GenericOp, inputs: Mapping[int, Patch], point: Steps, old: Value | None) -> Value:
            given = {at: patch.read(point) for at, patch in inputs.items()}
            return run.compute(op, given if old is None else {**given, len(op.inputs): old})[0]

        def slide(positions: list[Mixed], before: Sequence[Value]) -> list[Value]:
            inputs = patches(main, {**corner, **dict(zip(looped, positions))}, {**box, **self.window})
            after = list(before)
            for at, point in self.updates(points):
                if ranks:
                    after[at] = ranks.extreme(after[at], run.spread(ranks.of_float(inputs[0].read(point))))
                else:
                    after[at] = compute(main, inputs, point, after[at])
            return after

        output = Patch(builder, self.accesses[main][-1], corner, box, lanes)
        if prologue := self.kernel.prologue:
            inputs = patches(prologue.op, corner, box)
            sums: Sequence[Value] = [compute(prologue.op, inputs, point, None) for point in points]
        else:
            sums = [run.spread(output.read(point)) for point in points]
        looped = [loop for loop in main.reduction_loops if loop not in self.window]
        sums = [ranks.of_float(sum) for sum in sums] if ranks else sums
        sums = building.repeat_nest(builder, [self.extents[loop] for loop in looped], sums, slide)
        sums = [ranks.to_float(sum) for sum in sums] if ranks else sums
        if epilogue := self.kernel.epilogue:
            inputs = patches(epilogue.op, corner, box)
            sums = [compute(epilogue.op, inputs, point, sum) for point, sum in zip(points, sums)]
        for point, sum in zip(points, sums):
            output.write(sum, point)

    def updates(self, points: Sequence[Steps]) -> list[tuple[int, Steps]]:
        """Each sum with each point of its window. In the order of the image's memory, if that is the window's too."""
        taps = points_of(self.window)
        updates: list[tuple[int, Steps]] = [(at, {**point, **tap}) for tap in taps for at, point in enumerate(points)]
        distances = [distance(self.image, tap) for tap in taps]
        if distances == sorted(distances):
            updates.sort(key=lambda update: distance(self.image, update[1]))
        return updates


def _even_share(extent: Mixed, most: int) -> int:
    """A step of at most `most`: one that leaves nothing over, if that is not much smaller."""
    if not isinstance(extent, int):
        return most
    return next((step for step in range(most, most // 2, -1) if extent % step == 0), min(most, extent))
