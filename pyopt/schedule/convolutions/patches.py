"""Reads and writes the elements that a small box of a kernel's loops touches, each by its distance from a corner.

Where windows overlap, several points of the box use one element. They have the same distance, so it is loaded once.
"""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence

from pyopt.dialects import arith, memref, vector
from pyopt.dialects.arith import index_math
from pyopt.dialects.scf import building
from pyopt.ir import Builder, MemRefType, Mixed, Value, VectorType
from pyopt.schedule.views import Access

Steps = Mapping[int, int]
"""A number for each of some loops: a point of a box, or its size."""

_MOST_SPREAD = 4
"""A rule of thumb: lanes that lie within this many vectors are loaded together and shuffled, others one by one."""


def points_of(box: Steps) -> list[Steps]:
    """The last loop moves fastest."""
    return [dict(zip(box, point)) for point in itertools.product(*map(range, box.values()))]


def has_static_strides(access: Access, loops: Sequence[int]) -> bool:
    return all(isinstance(access.strides.get(loop, 0), int) for loop in loops)


def distance(access: Access, point: Steps) -> int:
    """In elements, along the loops whose strides are static."""
    return sum(step * stride for loop, step in point.items() if isinstance(stride := access.strides.get(loop), int))


def lane_distances(access: Access, lanes: Steps) -> list[int]:
    return [distance(access, point) for point in points_of(lanes)]


def is_contiguous(distances: Sequence[int]) -> bool:
    return list(distances) == list(range(len(distances)))


def is_near(distances: Sequence[int]) -> bool:
    return max(distances) - min(distances) < _MOST_SPREAD * len(distances)


class Patch:
    """An operand within the `box` at `corner`. A vector holds the smaller box `lanes`, whose strides are static."""

    def __init__(self, builder: Builder, access: Access, corner: Mapping[int, Mixed], box: Steps, lanes: Steps) -> None:
        self.builder, self.access = builder, access
        self.lanes = lane_distances(access, lanes)
        reaches = [distance(access, {loop: size - 1}) for loop, size in box.items()]
        self.lowest = sum(reach for reach in reaches if reach < 0)
        self.size = sum(map(abs, reaches)) + 1
        self.start = self._advanced(index_math.add(builder, access.offset, self.lowest), corner)
        self.rows: dict[tuple[tuple[int, int], ...], Value] = {}
        self.loaded: dict[tuple[Value, int], Value] = {}

    def _advanced(self, offset: Mixed, point: Mapping[int, Mixed]) -> Mixed:
        for loop, position in point.items():
            step = index_math.multiply(self.builder, position, self.access.strides.get(loop, 0))
            offset = index_math.add(self.builder, offset, step)
        return offset

    def _place(self, point: Steps) -> tuple[Value, int]:
        """A flat view and a subscript. Each step along a stride that is not static has a view of its own."""
        far = tuple((loop, step) for loop, step in point.items() if not has_static_strides(self.access, [loop]))
        if far not in self.rows:
            offset = self._advanced(self.start, dict(far))
            self.rows[far] = self.builder(memref.ReinterpretCastOp.build(self.access.value, offset, [self.size], [1]))
        return self.rows[far], distance(self.access, point) - self.lowest

    def read(self, point: Steps) -> Value:
        """A scalar, if the operand is the same in several lanes."""
        if not isinstance(self.access.value.type, MemRefType):
            return self.access.value
        place = self._place(point)
        if place not in self.loaded:
            self.loaded[place] = self._load(*place)
        return self.loaded[place]

    def _load(self, row: Value, at: int) -> Value:
        builder, element = self.builder, row.memref_type.element
        wanted = [at + lane for lane in self.lanes]
        if len(self.lanes) > 1 and not any(self.lanes):
            return builder(memref.LoadOp(row, [arith.constant(builder, at)]))
        if not is_near(wanted):
            elements = [builder(memref.LoadOp(row, [arith.constant(builder, each)])) for each in wanted]
            return builder(vector.FromElementsOp(elements, type=VectorType((len(wanted),), element)))
        # A power of two loads best. It must not leave the patch, beyond which the buffer may end.
        width = min(1 << (max(wanted) - min(wanted)).bit_length(), self.size)
        width = len(wanted) if is_contiguous(self.lanes) and min(wanted) + width > self.size else width
        start = min(*wanted, self.size - width)
        span = builder(vector.LoadOp(row, [arith.constant(builder, start)], type=VectorType((width,), element)))
        picks = [each - start for each in wanted]
        return span if picks == list(range(width)) else builder(vector.ShuffleOp(span, span, mask=picks))

    def write(self, value: Value, point: Steps, condition: Value | None = None) -> None:
        """For lanes that are contiguous."""
        row, at = self._place(point)
        with building.when(self.builder, condition):
            self.builder.insert(vector.StoreOp(value, row, [arith.constant(self.builder, at)]))
