"""Which runs of two accesses touch the same element, and how many trips apart they are."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, takewhile
from typing import TYPE_CHECKING, NamedTuple

from pyopt.analysis.alias import AliasAnalysis, Memory, MemoryIndex
from pyopt.analysis.polyhedral.scope import Access, Domain, Scope
from pyopt.analysis.polyhedral.solver import UndecidedError, dim_kind, integer_set, number, point, question, relation
from pyopt.define import Range
from pyopt.ir import READ, WRITE, Operation

if TYPE_CHECKING:
    from islpy import Map, Set

MOST_PAIRS = 20_000
"""Of accesses that may touch the same memory, in one question."""


class Dependence(NamedTuple):
    """`target` must stay after `source`: they may touch one element, and one of them writes it."""

    source: Access
    target: Access
    distances: Set
    """The target's counters minus the source's, in the loops around both: points `[d0, d1, ...]`."""

    @property
    def depth(self) -> int:
        return self.distances.dim(dim_kind("set"))

    def where(self, *constraints: str) -> Dependence | None:
        """The part whose distances satisfy the constraints, if there is one."""
        with question():
            distances = self.distances.intersect(integer_set(point("d", self.depth), *constraints))
            return None if distances.is_empty() else self._replace(distances=distances)

    def carried_by(self, loop: int) -> Dependence | None:
        """The part that goes from one trip of a loop to a later one. The outermost loop is number 0."""
        return self.where(*(f"d{outer} = 0" for outer in range(loop)), f"d{loop} > 0") if loop < self.depth else None

    @property
    def distance(self) -> list[Range]:
        """The least and the greatest in each loop. MLIR: DependenceComponent."""
        with question():
            points = self.distances
            return [(number(points.dim_min_val(at)), number(points.dim_max_val(at))) for at in range(self.depth)]


def shared_depth(first: Domain, second: Domain) -> int:
    """How many loops are around both."""
    return len(list(takewhile(lambda pair: pair[0] is pair[1], zip(first.counters, second.counters))))


def are_comparable(first: Access, second: Access) -> bool:
    """Whether the subscripts tell if two accesses meet."""
    return first.memory is second.memory and first.element is not None and second.element is not None


def meetings(first: Access, second: Access) -> Map:
    """From the runs of one access to those of another that may touch the same element, given that some may."""
    if not are_comparable(first, second):
        first, second = first._replace(element=None, rank=0), second._replace(element=None, rank=0)
    return first.elements().apply_range(second.elements().reverse())


class AccessIndex:
    """Accesses, filed by memory and kind."""

    def __init__(self, aliases: AliasAnalysis, accesses: Iterable[Access] = ()) -> None:
        self._aliases = aliases
        self._groups: dict[tuple[Memory, str], list[Access]] = {}
        self._filed: dict[str, MemoryIndex[tuple[int, Memory]]] = {kind: MemoryIndex(aliases) for kind in (READ, WRITE)}
        self.add(accesses)

    def add(self, accesses: Iterable[Access]) -> None:
        for access in accesses:
            if not (group := self._groups.setdefault((access.memory, access.kind), [])):
                self._filed[access.kind].add((len(self._groups), access.memory), access.memory)
            group.append(access)

    def rivals(self, access: Access) -> Iterator[Access]:
        """Those that may touch the same memory, where one of the two writes. A write is its own rival."""
        for kind in (WRITE, READ) if access.kind == WRITE else (WRITE,):
            for _, memory in sorted(self._filed[kind].near(access.memory), key=lambda item: item[0]):
                if memory is access.memory or self._aliases.may_meet(access.memory, memory):
                    yield from self._groups[memory, kind]

    def pairs(self, accesses: Iterable[Access]) -> list[tuple[Access, Access]]:
        """Each of some accesses with each of its rivals."""
        found = list(islice(((access, rival) for access in accesses for rival in self.rivals(access)), MOST_PAIRS + 1))
        if len(found) > MOST_PAIRS:
            raise UndecidedError
        return found


def dependences(scope: Scope, accesses: Sequence[Access]) -> Iterator[Dependence]:
    """Among accesses that are given in the order of the text. MLIR: checkMemrefAccessDependence."""
    places = {access.op: at for at, access in enumerate(accesses)}
    for source, target in AccessIndex(scope.aliases, accesses).pairs(accesses):
        if found := dependence(scope, source, target, places[source.op] < places[target.op]):
            yield found


def dependence(scope: Scope, source: Access, target: Access, is_in_order: bool) -> Dependence | None:
    """For two accesses that may touch the same memory. `is_in_order` says that `source` is first in the text."""
    depth = shared_depth(source.domain, target.domain)
    forward = [" and ".join([*(f"d{outer} = 0" for outer in range(at)), f"d{at} > 0"]) for at in range(depth)]
    if is_in_order:
        forward.append(" and ".join(f"d{at} = 0" for at in range(depth)) or "true")
    return trips_apart(scope, source, target, depth, f"({' or '.join(forward) or 'false'})")


def trips_apart(scope: Scope, source: Access, target: Access, depth: int, where: str = "true") -> Dependence | None:
    """As if the outer `depth` loops around two accesses were the same ones."""
    with question():
        shapes = (_shape(access, are_comparable(source, target)) for access in (source, target))
        distances = _distances(*shapes, depth, where)
        if distances is None or (distances := scope.assuming(distances)).is_empty():
            return None
        return Dependence(source, target, distances)


_Shape = tuple[str, ...]
"""What `relation` makes the map from runs to elements of. Many accesses have the same."""


def _shape(access: Access, has_elements: bool) -> _Shape:
    runs = point("i", access.domain.depth)
    if not has_elements:
        return runs, "[]", *access.domain.constraints
    return runs, point("e", access.rank), *access.domain.constraints, *(access.element or ())


@lru_cache(maxsize=4096)
def _distances(source: _Shape, target: _Shape, depth: int, where: str) -> Set | None:
    pairs = relation(*source).apply_range(relation(*target).reverse())
    for kind in dim_kind("in_"), dim_kind("out"):
        pairs = pairs.project_out(kind, depth, pairs.dim(kind) - depth)
    distances = pairs.deltas().intersect(integer_set(point("d", depth), where))
    return None if distances.is_empty() else distances


def may_meet_in_trip(scope: Scope, first: Access, second: Access, depth: int) -> bool:
    """Whether two accesses may touch one element in the same trip of the outermost `depth` loops around both."""
    if not are_comparable(first, second):
        return scope.aliases.may_meet(first.memory, second.memory)
    with question():
        same_trip = relation(
            point("i", first.domain.depth), point("j", second.domain.depth), *(f"i{at} = j{at}" for at in range(depth))
        )
        return not scope.is_empty(meetings(first, second).intersect(same_trip))


def carried_dependence(loop: Operation, aliases: AliasAnalysis) -> Dependence | None:
    """One that goes from a trip of the loop to a later one, if there is any. MLIR: isLoopMemoryParallel."""
    scope = Scope(loop.block, aliases)
    return next(filter(None, (each.carried_by(0) for each in dependences(scope, scope.accesses(loop)))), None)
