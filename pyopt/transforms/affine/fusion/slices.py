"""Which trips of the source nest one trip of a loop in the destination needs. MLIR: ComputationSliceState."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pyopt.analysis.polyhedral.dependences import are_comparable, meetings
from pyopt.analysis.polyhedral.scope import Access, Domain, Scope
from pyopt.analysis.polyhedral.solver import dim_kind, point, question, relation
from pyopt.analysis.polyhedral.windows import Window, keep_inputs, keep_output, union, window
from pyopt.dialects.affine import AffineForOp, Applied
from pyopt.dialects.affine.compose import canonical
from pyopt.ir import Operation, Value
from pyopt.ir.affine import Const
from pyopt.rewrite import Rewriter
from pyopt.transforms.loops.base import Obstacle
from pyopt.transforms.loops.nests import promote_single_trip
from pyopt.transforms.loops.redirect import outer_parts, over_values

if TYPE_CHECKING:
    from islpy import Map

BARRIER = "slice_fusion_barrier"
"""A loop with this attribute keeps its bounds, and so do those inside it."""


def loops_around(op: Operation, root: Operation) -> list[AffineForOp]:
    """From `root` inwards, as far as each is an `affine.for` directly in the last."""
    path = [op, *op.ancestors()]
    loops: list[AffineForOp] = []
    for each in reversed(path[1 : path.index(root) + 1]):
        if not isinstance(each, AffineForOp):
            break
        loops.append(each)
    return loops


class Slice(NamedTuple):
    scope: Scope
    source: AffineForOp
    host: AffineForOp
    """The loop of the destination whose body gets the slice."""
    goes_first: bool
    """Whether the source comes first now, so that the slice will begin that body and not end it."""
    windows: dict[AffineForOp, Window]
    """The new bounds of some loops of the source, over the counters around the slice."""

    @property
    def trips(self) -> Domain:
        return self.scope.domain(self.host.body)

    def copies(self, domain: Domain, unchecked: AffineForOp | None = None) -> Map:
        """From each trip of the host to the runs that its slice has, of something in the source.

        With `unchecked`, the runs that the new bounds of that loop give, whether or not the old ones did.
        """
        constraints = [
            self.windows[loop].constraint(self.scope, f"j{at}", loop.step)
            for at, counter in enumerate(domain.counters)
            if isinstance(loop := _loop_of(counter), AffineForOp) and loop in self.windows
        ]
        runs = domain.points() if unchecked is None else self.scope.domain(unchecked.block).points()
        runs = runs.add_dims(dim_kind("set"), unchecked is not None)
        pairs = relation(point("i", self.trips.depth), point("j", domain.depth), *self.trips.constraints, *constraints)
        return pairs.intersect_range(runs)

    def _is_covered(self, domain: Domain) -> bool:
        return self.scope.is_empty(domain.points().subtract(self.copies(domain).range()))

    def is_maximal(self, domains: Iterable[Domain]) -> bool:
        """Whether the slices together have every run of the source."""
        with question():
            return all(map(self._is_covered, dict.fromkeys(domains)))

    def repeats(self, domains: Iterable[Domain]) -> bool:
        """Whether some run is in two slices."""
        with question():
            return not all(self.scope.assuming(self.copies(each)).is_injective() for each in dict.fromkeys(domains))

    def starts(self) -> Applied:
        """Of each window, for ops in the host."""
        exprs = [each.start for each in self.windows.values()]
        anchor = self.host.body.first
        assert anchor is not None
        if (applied := over_values(self.scope, exprs, self.trips.counters, anchor)) is None:
            raise Obstacle("the bounds of the slice depend on values that an affine loop cannot use there")
        return applied


def _loop_of(counter: object) -> Operation | None:
    return counter.block.parent_op if isinstance(counter, Value) and counter.block else None


def slice_for(
    scope: Scope,
    source: AffineForOp,
    host: AffineForOp,
    pairs: Sequence[tuple[Access, Access]],
    whole: Collection[AffineForOp] = (),
) -> Slice:
    """Each pair is an access of the source and one in the host. Loops in `whole` keep their bounds."""
    root = host.ancestor_in(scope.block)
    assert root is not None
    found = Slice(scope, source, host, source.is_before(root), {})
    if not found.trips.is_exact:
        raise Obstacle("its bounds are not affine", host)
    needed: dict[AffineForOp, list[Map]] = {}
    for made, used in pairs:
        with question():
            if not are_comparable(made, used) or (runs := meetings(used, made)).is_empty():
                continue
            for at, loop in enumerate(loops_around(made.op, source)):
                if loop in whole or BARRIER in loop.attrs:
                    break
                needed.setdefault(loop, []).append(keep_output(keep_inputs(runs, found.trips.depth), at))
    hints = outer_parts(scope, pairs[0][1].op, found.trips.depth) if pairs else []
    for loop, parts in needed.items():
        with question():
            new = window(scope, union(parts), hints)
            if new and not loop.results and scope.domain(loop.body).is_exact and not _is_whole(new, loop):
                found.windows[loop] = new
                domain = scope.domain(loop.body)
                if not scope.is_empty(found.copies(domain, loop).range().subtract(domain.points())):
                    raise Obstacle("the slice would have trips that the other nest does not have", loop)
    found.starts()
    return found


def _is_whole(new: Window, loop: AffineForOp) -> bool:
    start, trips = loop.constant_bounds[0], loop.static_trip_count
    return start is not None and new.start is Const(start) and trips != 1 and -(-new.size // loop.step) == trips


def insert_slice(found: Slice, rewriter: Rewriter) -> list[Operation]:
    """Gives the new ops in the host's body. MLIR: fuseLoops."""
    body, starts = found.host.body, found.starts()
    anchor = body.first if found.goes_first else body.terminator
    assert anchor is not None
    previous = anchor.prev
    mapping: dict[Value, Value] = {}
    rewriter.move_to(anchor).clone(found.source, mapping)
    found.scope.aliases.learn_copies(mapping)
    for (loop, new), start in zip(found.windows.items(), starts.map.results):
        copy = _loop_of(mapping[loop.induction_variable])
        assert isinstance(copy, AffineForOp)
        copy.set_bounds(*(canonical(starts.with_results([bound])) for bound in (start, start + new.size)))
        promote_single_trip(copy, rewriter)
    ops, op = [], previous.next if previous else body.first
    while op is not None and op is not anchor:
        ops.append(op)
        op = op.next
    return ops
