"""Tensors that may share a buffer, with their reads and writes indexed by time."""

from __future__ import annotations

from bisect import bisect_left, bisect_right, insort
from collections import deque
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from pyopt.ir import Value
from pyopt.transforms.bufferize.sharing import Use

_START, _TIME = attrgetter("start"), attrgetter("time")


class Read(NamedTuple):
    """A use that only a write from `start` to `until` could disturb."""

    use: Use
    start: int
    until: int
    definitions: Sequence[Value]
    """None at all if the op claims the buffer for that time, whatever it holds."""


class Write(NamedTuple):
    use: Use
    time: int


class AliasSet:
    def __init__(self, members: Sequence[Value] = (), born: int = 0, is_writable: bool = True) -> None:
        self.members = deque(members)
        self.born = born
        """When its oldest member is defined."""
        self.is_writable = is_writable
        self.is_read = False
        self.writes: list[Write] = []
        self.parallel_start = -1
        """When the last parallel region starts that has one of the writes."""
        self.writes_outer_origin = False
        """Whether a write in a parallel region is to a tensor from outside it."""
        self._reads: dict[int, list[Read]] = {}
        """By the logarithm of their length, so that those around a time are found by their starts."""
        self._read_count = 0

    def __len__(self) -> int:
        return len(self.members) + len(self.writes) + self._read_count

    def add_read(self, read: Read) -> None:
        insort(self._reads.setdefault((read.until - read.start).bit_length(), []), read, key=_START)
        self._read_count += 1

    def is_written_during(self, start: int, until: int) -> bool:
        return bisect_left(self.writes, start, key=_TIME) < bisect_right(self.writes, until, key=_TIME)

    def meetings(self, writer: AliasSet) -> Iterator[tuple[Read, Write]]:
        """Each of its reads with each write of `writer` that comes in its time."""
        writes = writer.writes
        if self._read_count <= len(writes):
            for read in (read for reads in self._reads.values() for read in reads):
                span = range(bisect_left(writes, read.start, key=_TIME), bisect_right(writes, read.until, key=_TIME))
                yield from ((read, writes[at]) for at in span)
            return
        for write in writes:
            for bits, reads in self._reads.items():
                first = bisect_left(reads, write.time - (1 << bits), key=_START)
                span = range(first, bisect_right(reads, write.time, key=_START))
                yield from ((reads[at], write) for at in span if write.time <= reads[at].until)

    def absorb(self, other: AliasSet, in_front: bool = False) -> None:
        if in_front:
            self.members.extendleft(reversed(other.members))
        else:
            self.members.extend(other.members)
        for reads in other._reads.values():
            for read in reads:
                self.add_read(read)
        for write in other.writes:
            insort(self.writes, write, key=_TIME)
        self.born = min(self.born, other.born)
        self.parallel_start = max(self.parallel_start, other.parallel_start)
        self.is_writable &= other.is_writable
        self.is_read |= other.is_read
        self.writes_outer_origin |= other.writes_outer_origin


class AliasSets(dict[Value, AliasSet]):
    def __missing__(self, value: Value) -> AliasSet:
        """For a value from outside."""
        self[value] = AliasSet([value], is_writable=False)
        return self[value]

    def merge(self, first: Value, second: Value) -> None:
        front, back = self[first], self[second]
        if front is not back:
            small, large = sorted((front, back), key=len)
            large.absorb(small, in_front=small is front)
            self.update(dict.fromkeys(small.members, large))
