"""Proves that fusing computes the same. MLIR's pass has no such step, and goes by its rules alone.

Each run of an access gets a *time*, a vector that compares lexicographically, before fusing and after. If each run of
the source is in just one slice, it is enough that every two runs that conflict keep their order. If slices repeat or
leave out runs, every read must get its element from the same run of the same write as before.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pyopt.analysis.alias import Memory
from pyopt.analysis.polyhedral.dependences import Dependence, are_comparable, meetings, shared_depth
from pyopt.analysis.polyhedral.scope import Access, Scope
from pyopt.analysis.polyhedral.solver import point, question, relation
from pyopt.analysis.polyhedral.windows import keep_inputs, union
from pyopt.ir import READ, WRITE, Operation
from pyopt.transforms.affine.fusion.graph import Graph, Node
from pyopt.transforms.affine.fusion.slices import Slice
from pyopt.transforms.loops.base import Obstacle, broken

if TYPE_CHECKING:
    from islpy import Map

_Place = list[tuple[float, ...]]
"""Where an op stands in the scope, and then in each loop around it."""


def _place(scope: Scope, op: Operation) -> _Place:
    path = [op, *op.ancestors()]
    path = path[: path.index(op.ancestor_in(scope.block) or op) + 1]
    place: _Place = [()] * (scope.domain(op.block).depth + 1)
    for each in reversed(path):
        block, depth = each.block, scope.domain(each.block).depth
        regions = block.parent_op.regions if block.parent_op else ()
        place[depth] += (next((at for at, one in enumerate(regions) if one is block.parent), 0), block.order_of(each))
    return place


class _Event(NamedTuple):
    """An access in the old program or the new, with the counters that it has there."""

    access: Access
    place: _Place
    original: Map
    """From those counters to the ones that it has in the old program."""


class Clock:
    """Gives times of one length to events, in which a position takes turns with a counter."""

    def __init__(self, events: Iterable[_Event]) -> None:
        places = [event.place for event in events]
        self.length = 2 * max(map(len, places)) - 1
        positions = sorted({position for place in places for position in place})
        self._rank = {position: at for at, position in enumerate(positions)}

    def time(self, event: _Event) -> Map:
        """From its counters."""
        items = [str(item) for at, position in enumerate(event.place) for item in (self._rank[position], f"i{at}")]
        items = items[:-1] + ["0"] * (self.length - len(items) + 1)
        return relation(point("i", len(event.place) - 1), f"[{', '.join(items)}]")

    def touches(self, event: _Event) -> Map:
        """From times to elements."""
        return event.original.apply_range(event.access.elements()).apply_domain(self.time(event))

    def moment(self, position: int) -> str:
        return f"[{', '.join([str(position), *['0'] * (self.length - 1)])}]"

    @property
    def start(self) -> str:
        return self.moment(-1)

    @property
    def end(self) -> str:
        return self.moment(len(self._rank))


def unmoved(scope: Scope, accesses: Sequence[Access]) -> list[_Event]:
    for access in accesses:
        _place(scope, access.op)  # First, because numbering one op may renumber others.
    return [_Event(each, _place(scope, each.op), each.domain.points().identity()) for each in accesses]


def _sliced(found: Slice, event: _Event) -> _Event:
    *outer, _ = _place(found.scope, found.host.body.terminator)
    edge = (-1.0 if found.goes_first else float("inf"),)
    return _Event(
        event.access, [*outer, edge, *event.place[1:]], found.copies(event.access.domain).range_map().flatten_domain()
    )


def _earlier_writes(reads: Map, writes: Map) -> Map:
    """From each `[time -> element]` that is read to the times of the writes to it before."""
    earlier = reads.domain_map().apply_range(reads.domain().lex_gt_set(writes.domain()))
    return reads.range_map().apply_range(writes.reverse()).intersect(earlier)


class Fusion(NamedTuple):
    graph: Graph
    source: Node
    target: Node
    slice: Slice
    keeps_source: bool

    def require_legal(self, is_exactly_once: bool) -> None:
        """Of the two nests as if nothing stood between them."""
        pairs = [pair for other in (self.target, self.source) for pair in self.graph.pairs(self.source, other)]
        if is_exactly_once:
            self._require_same_order(pairs)
            return
        for ours, other in pairs:
            if not (are_comparable(ours, other) and all(each.is_exact or each.kind == READ for each in (ours, other))):
                self._require_same_order([(ours, other)])
                raise Obstacle("slices would repeat or leave out an op whose effects are not known exactly", ours.op)
        for memory in dict.fromkeys(ours.memory for ours, _ in pairs):
            if not self._has_same_flow(memory):
                rivals = [pair for pair in pairs if pair[0].memory is memory]
                self._require_same_order(rivals)
                raise _changed_flow(rivals)

    def _events(self, access: Access) -> tuple[_Event, _Event]:
        (old,) = unmoved(self.graph.scope, [access])
        return old, _sliced(self.slice, old) if self.source.op.contains(access.op) else old

    def _require_same_order(self, pairs: Iterable[tuple[Access, Access]]) -> None:
        scope, checked = self.graph.scope, set()
        for pair in pairs:
            first, second = pair
            if first.op.parent is second.op.parent:
                # A large nest has many pairs that differ only in the memory.
                shapes = [(each.domain, each.element if are_comparable(*pair) else None) for each in pair]
                if (key := (*shapes, first.op.parent, first.op.is_before(second.op))) in checked:
                    continue
                checked.add(key)
            with question():
                if not self.source.op.contains(second.op) and not self.slice.goes_first:
                    pair = second, first
                unmoved(scope, pair)
                (old_first, new_first), (old_second, new_second) = map(self._events, pair)
                old, new = Clock([old_first, old_second]), Clock([new_first, new_second])
                ordered = meetings(*pair).intersect(old.time(old_first).lex_lt_map(old.time(old_second)))
                moved = new_first.original.apply_range(ordered).apply_range(new_second.original.reverse())
                reversed_runs = moved.intersect(new.time(new_first).lex_gt_map(new.time(new_second)))
                if not scope.is_empty(reversed_runs):
                    raise broken(self._in_host(pair, reversed_runs), "which fusing would reverse")

    def _in_host(self, pair: tuple[Access, Access], runs: Map) -> Dependence:
        """The dependence with its distances in the loops that both accesses would be in."""
        trips = self.slice.trips
        depth = min(trips.depth if self.source.op.contains(x.op) else shared_depth(trips, x.domain) for x in pair)
        outer = keep_inputs(keep_inputs(runs, depth).reverse(), depth).reverse()
        return Dependence(*pair, self.graph.scope.assuming(outer.deltas()))

    def _has_same_flow(self, memory: Memory) -> bool:
        scope = self.graph.scope
        ours, theirs = (
            [access for kind in (READ, WRITE) for access in node.accesses.get((memory, kind), {}).values()]
            for node in (self.source, self.target)
        )
        if not all(are_comparable(ours[0], each) for each in theirs):
            return False
        with question():
            old = unmoved(scope, ours + theirs)
            copies = [(_sliced(self.slice, event), event) for event in old[: len(ours)]]
            copies += [(event, event) for event in old[0 if self.keeps_source else len(ours) :]]
            clock = Clock([*old, *(new for new, _ in copies)])
            element = point("e", ours[0].rank)
            earlier = union(
                [
                    *(new.original.apply_range(clock.time(was)).apply_domain(clock.time(new)) for new, was in copies),
                    *(relation(moment, moment) for moment in (clock.start, clock.end)),
                ]
            )
            first = self.source if self.slice.goes_first else self.target
            last = self.target if self.slice.goes_first else self.source
            final = relation(clock.end, element, "true" if self.graph.is_read_after(memory, first, last) else "false")

            def flow(events: Sequence[_Event]) -> Map:
                reads, writes = ([clock.touches(x) for x in events if x.access.kind == kind] for kind in (READ, WRITE))
                return _earlier_writes(
                    union([final, *reads]), union([relation(clock.start, element), *writes])
                ).lexmax()

            wanted = earlier.product(relation(element, element)).apply_range(flow(old))
            return scope.is_empty(flow([new for new, _ in copies]).apply_range(earlier).subtract(wanted))


def _changed_flow(pairs: Sequence[tuple[Access, Access]]) -> Obstacle:
    ours, other = next((pair for pair in pairs if pair[0].kind != pair[1].kind), pairs[0])
    obstacle = Obstacle("slices would repeat or leave out trips, and so change what memory holds")
    return obstacle.note("for this access", ours.op.loc).note("and this one", other.op.loc)


def is_written_in_trip(scope: Scope, accesses: Sequence[Access], depth: int, starts_undefined: bool) -> bool:
    """Whether each element that is read has been written in the same trip of the outer `depth` loops.

    Where the memory starts undefined, a read that no write comes before may get anything.
    """
    with question():
        events = unmoved(scope, accesses)
        clock = Clock(events)
        reads, writes = ([clock.touches(x) for x in events if x.access.kind == kind] for kind in (READ, WRITE))
        if not reads:
            return True
        read, times = union(reads), (point("i", clock.length), point("j", clock.length))
        same_trip = relation(*times, *(f"i{at} = j{at}" for at in range(2 * depth)))
        sources = _earlier_writes(read, union(writes))
        covered = sources.intersect(read.domain_map().apply_range(same_trip)).domain()
        return scope.is_empty((sources.domain() if starts_undefined else read.wrap()).subtract(covered))
