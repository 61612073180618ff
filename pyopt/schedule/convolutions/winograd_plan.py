"""Decides whether Winograd's convolution pays, with which tiles, and how many of them are in cache at a time."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pyopt.dialects import linalg
from pyopt.ir import DYNAMIC, bit_width
from pyopt.passes.target import Target
from pyopt.schedule.convolutions.toom_cook import Scheme
from pyopt.schedule.convolutions.windows import Slide, slides_of
from pyopt.schedule.views import Access

# Costs are in cycles of a core that starts two FMAs in each. The others are rules of thumb.
_FMA = 0.5
_TRANSFORM = 3.5
"""For one vector of a transformed tile: four operations, and a trip to L2."""
_BYTES_OF_WEIGHTS = 12
"""What comes from beyond L2 in a cycle that the products cannot hide. A network's weights seldom stay any nearer."""
_LEAST_GAIN = 1.2
"""The speed-up that is worth larger weights and larger errors."""
_LEAST_BLOCK = 40
"""The tiles that share one pass over the weights, even if they then outgrow L2."""


class Roles(NamedTuple):
    """The loops of a convolution that have more than one trip. The last channel and the last filter have stride 1."""

    pixels: list[int]
    """In the image and the output. Only the first may have a dynamic size."""
    groups: list[int]
    """In all three operands."""
    channels: list[int]
    """The reductions, with those along the window."""
    filters: list[int]
    """In the weights and the output."""

    @classmethod
    def of(cls, op: linalg.GenericOp, image: Access, weights: Access, output: Access) -> Roles | None:
        roles, sizes = cls([], [], [], []), op.known_loop_ranges
        by_users = dict(zip(((1, 0, 1), (1, 1, 1), (1, 1, 0), (0, 1, 1)), roles))
        for loop in (loop for loop, size in enumerate(sizes) if size != 1):
            role = by_users.get((loop in image.strides, loop in weights.strides, loop in output.strides))
            if role is None or (sizes[loop] == DYNAMIC and (role is not roles.pixels or role)):
                return None
            role.append(loop)
        for loops, operand in ((roles.channels, image), (roles.filters, output)):
            unit = next((loop for loop in loops if operand.strides[loop] == 1), None)
            if unit is None:
                return None
            loops.append(loops.pop(loops.index(unit)))
        return roles


class WinogradPlan(NamedTuple):
    roles: Roles
    """The taps that the schemes stand for are not among its channels."""
    schemes: Mapping[Slide, Scheme]
    sizes: Sequence[int]
    """The trip count of each loop."""

    def count(self, loops: Sequence[int]) -> int:
        """A size that is unknown counts as 1."""
        return math.prod(max(1, self.sizes[loop]) for loop in loops)

    @property
    def tile(self) -> dict[int, int]:
        """The outputs of a tile, by the loop over the taps: they lie as far apart as those do."""
        return {slide.tap: scheme.outputs for slide, scheme in self.schemes.items()}

    def cut(self, loop: int) -> tuple[int, int]:
        """A loop over pixels is cut into spans of this many, in each of which this many tiles interleave."""
        for slide, scheme in self.schemes.items():
            if slide.position == loop:
                return scheme.outputs * slide.dilation, slide.dilation
        return 1, 1

    @property
    def products(self) -> int:
        """For one tile, channel and filter."""
        return math.prod(scheme.size for scheme in self.schemes.values())

    def tiles_along(self, loop: int) -> int:
        span, tiles = self.cut(loop)
        return -(-self.count([loop]) // span) * tiles

    @property
    def tiles(self) -> int:
        return math.prod(map(self.tiles_along, self.roles.pixels))

    def block(self, element: int, target: Target) -> int:
        """How many tiles are transformed at a time. With their products they fill at most half of L2."""
        _, groups, channels, filters = map(self.count, self.roles)
        most = max(_LEAST_BLOCK, target.l2_bytes // 2 // (self.products * groups * (channels + filters) * element))
        return -(-self.tiles // max(1, round(self.tiles / most)))

    def cycles(self, element: int, target: Target) -> float:
        _, groups, channels, filters = map(self.count, self.roles)
        read, written = (self._vectors(loops, element, target) for loops in (self.roles.channels, self.roles.filters))
        transforms = (read + written) * _TRANSFORM if self.schemes else 0
        traffic = channels * filters * element / _BYTES_OF_WEIGHTS
        return self.products * groups * (self.tiles * (channels * written * _FMA + transforms) + traffic)

    def _vectors(self, loops: Sequence[int], element: int, target: Target) -> int:
        return self.count(loops[:-1]) * -(-self.sizes[loops[-1]] * element * 8 // target.vector_bits)


def plan_winograd(op: linalg.GenericOp, image: int, roles: Roles, target: Target) -> WinogradPlan | None:
    """The cheapest schemes for up to two dimensions in which the window slides by one. None if they gain too little."""
    sizes, element = op.known_loop_ranges, bit_width(op.outputs[0].type) // 8
    slides = [
        slide
        for slide in slides_of(op, image)
        if slide.stride == 1 <= slide.dilation
        and slide.position in roles.pixels
        and slide.tap in roles.channels[:-1]
        and slide.is_alone_in(op.indexing_maps[image])
    ][-2:]
    options = [
        [
            None,
            *(
                scheme
                for scheme in Scheme.all_for(sizes[slide.tap])
                if scheme.outputs * slide.dilation <= sizes[slide.position]
            ),
        ]
        for slide in slides
    ]
    plans = []
    for choice in itertools.product(*options):
        schemes = {slide: scheme for slide, scheme in zip(slides, choice) if scheme}
        channels = [loop for loop in roles.channels if all(loop != slide.tap for slide in schemes)]
        plans.append(WinogradPlan(roles._replace(channels=channels), schemes, sizes))
    direct, best = plans[0], min(plans, key=lambda plan: plan.cycles(element, target))
    return best if best.cycles(element, target) * _LEAST_GAIN < direct.cycles(element, target) else None
