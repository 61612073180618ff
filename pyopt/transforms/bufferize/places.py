"""Where a tensor will lie in memory, and whether two such places overlap."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from pyopt.analysis.value_bounds import stated_size
from pyopt.dialects import tensor
from pyopt.dialects.common.mixed import simplified
from pyopt.dialects.tensor.slices import TensorSlice
from pyopt.ir import Mixed, Operation, Value

READ_ONLY = -1


class Window(NamedTuple):
    """The box of a slice op, in a form that is equal for equal boxes."""

    offsets: tuple[Hashable, ...]
    sizes: tuple[Hashable, ...]
    strides: tuple[Hashable, ...]
    dropped: frozenset[int]

    @classmethod
    def of(cls, op: TensorSlice) -> Window:
        offsets, sizes, strides = (tuple(map(_identity, items)) for items in op.box)
        return cls(offsets, sizes, strides, op.dropped_dims)

    def has_box_of(self, other: Window) -> bool:
        return self[:3] == other[:3]

    def misses(self, other: Window) -> bool:
        spans = zip(map(_span, *self[:3]), map(_span, *other[:3]))
        return any(a is not None and b is not None and (a.stop <= b.start or b.stop <= a.start) for a, b in spans)


def _span(offset: Hashable, size: Hashable, stride: Hashable) -> range | None:
    if isinstance(offset, int) and isinstance(size, int) and isinstance(stride, int) and stride > 0:
        return range(offset, offset + (size - 1) * stride + 1)
    return None


def _identity(item: Mixed) -> Hashable:
    """Equal for two indices that are plainly the same number."""
    item = simplified(item if isinstance(item, int) else _given_size(item))
    if isinstance(item, Value) and (op := item.op) and op.is_pure and not op.regions:
        return op.name, item.index, tuple(op.attrs.items()), tuple(map(simplified, op.operands))
    return item


def _given_size(size: Value) -> Mixed:
    """For `tensor.dim` of an updated slice, the size that the slice was taken with."""
    query = size.producer(tensor.DimOp)
    if query is None or (dim := query.known_dim) is None:
        return size
    stated = stated_size(query.source, dim)
    return size if stated is None else stated


Step = Window | Operation | Value
"""From a place to a view of it: a slice, an op that gives all its elements another shape, or any other view itself."""


class Access(NamedTuple):
    """A use, by operand number `at` of `op`, that is not over before the time `until`."""

    op: Operation
    at: int
    until: int
    place: Place
    reads: bool = True
    spared: Window | None = None
    """The part of the place that it does not read."""

    def is_disturbed_by(self, written: Place) -> bool:
        if not self.reads or not self.place.overlaps(written):
            return False
        steps = written.steps_from(self.place)
        return not (self.spared and steps and isinstance(steps[0], Window) and steps[0].has_box_of(self.spared))


class Storage:
    """Memory that several tensors may share, with the accesses that are still to come."""

    def __init__(self, is_borrowed: bool = False) -> None:
        self.pending: list[Access] = []
        self.is_borrowed = is_borrowed
        """Whether code elsewhere knows it too, as with a function's argument."""
        self.is_written = False
        self._merged_into: Storage | None = None

    @property
    def current(self) -> Storage:
        storage = self
        while storage._merged_into is not None:
            storage._merged_into = storage._merged_into._merged_into or storage._merged_into
            storage = storage._merged_into
        return storage

    def merge(self, other: Storage) -> Storage:
        if self is other:
            return self
        small, large = sorted((self, other), key=lambda storage: len(storage.pending))
        large.pending += small.pending
        large.is_borrowed |= small.is_borrowed
        large.is_written |= small.is_written
        small._merged_into = large
        return large


class Place:
    """A buffer, or a view of one. Tensors with the very same `Place` are sure to be in the same memory."""

    def __init__(self, storage: Storage, born: int, base: Place | None = None, path: tuple[Step, ...] = ()) -> None:
        self._storage, self.base, self.path = storage, base or self, path
        self.born = born
        """The time at which the buffer is made, or `READ_ONLY`."""

    @classmethod
    def read_only(cls) -> Place:
        return cls(Storage(is_borrowed=True), READ_ONLY)

    @classmethod
    def any_of(cls, places: Sequence[Place]) -> Place:
        first = places[0]
        if all(place is first for place in places):
            return first
        storage = first.storage
        for place in places:
            storage = storage.merge(place.storage)
        return cls(storage, min(place.born for place in places))

    @property
    def storage(self) -> Storage:
        return self._storage.current

    def view(self, step: Step) -> Place:
        return Place(self._storage, self.born, self.base, (*self.path, step))

    def steps_from(self, outer: Place) -> tuple[Step, ...] | None:
        """The steps by which this is a view of `outer`, if it is known to be one."""
        depth = len(outer.path)
        return self.path[depth:] if self.base is outer.base and self.path[:depth] == outer.path else None

    def overlaps(self, other: Place) -> bool:
        if self.base is not other.base:
            return self.storage is other.storage
        for mine, theirs in zip(self.path, other.path):
            if mine != theirs:
                return not (isinstance(mine, Window) and isinstance(theirs, Window) and mine.misses(theirs))
        return True
