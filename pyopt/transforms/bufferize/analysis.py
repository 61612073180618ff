"""Decides for `-bufferize-program` which updates of a tensor may happen in its buffer.

The ops are taken in order, and each tensor gets a `Place`. A view always shares its source's memory. A write does so
too, unless the memory is read-only, is older than the loop around the write, or has a read still to come: then that
operand gets a buffer of its own. The tensors that a loop or a join carries are in buffers that nothing else uses.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Sequence

from pyopt.analysis.control_flow import exits, runs_one_region
from pyopt.analysis.timeline import Timeline
from pyopt.define import AsksShape, CallLike
from pyopt.dialects import func
from pyopt.ir import FALSE, Block, Operation, Region, Value, is_tensor
from pyopt.transforms.bufferize.conventions import Conventions
from pyopt.transforms.bufferize.flow import Passing, positions, touches_tensors
from pyopt.transforms.bufferize.model import is_blank, model_of, viewed_operand
from pyopt.transforms.bufferize.places import READ_ONLY, Access, Place, Storage, Window
from pyopt.transforms.bufferize.sharing import Sharing

_FOREVER = sys.maxsize
_MOST_BYSTANDERS = 128
"""Past this many harmless accesses to one buffer, a write takes a copy, which keeps the analysis linear."""


class Plan:
    def __init__(self) -> None:
        self.copied: dict[tuple[Operation, int], bool] = {}
        """The operands that get a buffer of their own, and whether that needs the old elements."""
        self.in_position: set[Operation] = set()
        """The insertions whose source is already where it belongs."""
        self.stationary: dict[Value, int] = {}
        """The arguments and results of loops that stay in the buffer of an init, and which init that is."""


class Analysis:
    """Of one function, after those that it calls. The models use its public methods."""

    def __init__(self, root: Operation, conventions: Conventions, is_known: Callable[[Operation], bool]) -> None:
        self.root, self.conventions, self.is_known = root, conventions, is_known
        self.plan = Plan()
        self.timeline = Timeline(root)
        self.places: dict[Value, Place] = {}
        self.blank: set[Value] = set()
        self.now = self.scope_start = 0
        self.excluded: list[range] = []
        self.unread_views: set[Operation] = set()
        for op in reversed(self.timeline.start):
            if viewed_operand(op) is not None and not self._is_read(op.result):
                self.unread_views.add(op)

    def run(self) -> Plan:
        if isinstance(self.root, func.FuncOp) and self.is_known(self.root) and not self.root.is_declaration:
            self._function(self.root)
        else:
            self._regions(self.root)
        return self.plan

    # Tensors and their uses

    def _reads(self, op: Operation, at: int) -> bool:
        if not self.is_known(op):
            return True
        if isinstance(op, CallLike):
            return at not in self.conventions.at_call(op).unread
        model = model_of(op)
        return model is None or not (model.ignores(op, at) or (op in self.unread_views and at == model.viewed(op)))

    def _uses(self, value: Value) -> list[tuple[Operation, int]]:
        users = (user for user in value.uses if user in self.timeline.end and not isinstance(user, AsksShape))
        found = []
        for user in users:
            at = -1
            for _ in range(value.uses[user]):
                at = user.operands.index(value, at + 1)
                found.append((user, at))
        return found

    def _is_read(self, value: Value) -> bool:
        return any(self._reads(user, at) for user, at in self._uses(value))

    def define(self, value: Value, place: Place) -> None:
        self.places[value] = place
        if is_blank(value):
            self.blank.add(value)
        for user, at in self._uses(value):
            until = self.timeline.needed_until(user, self.now)
            model = model_of(user)
            window, spared = (model.window_read(user), model.window_spared(user, at)) if model else (None, None)
            part = place.view(window) if window else place
            reads = value not in self.blank and self._reads(user, at)
            place.storage.pending.append(Access(user, at, until, part, reads, spared))

    def place_of(self, value: Value) -> Place:
        if value not in self.places:
            self.places[value] = Place.read_only()
        return self.places[value]

    def fresh(self) -> Place:
        return Place(Storage(), self.now)

    # Decisions

    def _is_free(self, op: Operation, at: int, is_in_the_way: Callable[[Access], bool]) -> bool:
        """Whether an operand's memory may be written, with no access to come that is in the way."""
        value = op.operands[at]
        place = self.place_of(value)
        # A blank tensor is allocated anew for each use: that costs nothing, and keeps lifetimes short.
        if place.born < self.scope_start or is_blank(value):
            return False
        pending, kept, is_free = place.storage.pending, list[Access](), True
        while pending and is_free:
            access = pending.pop()
            if access.until < self.now:
                continue
            kept.append(access)
            is_over = access.op is op and (access.at == at or (op, access.at) in self.plan.copied)
            if not is_over and not any(access.until in times for times in self.excluded):
                is_free = not is_in_the_way(access)
            is_free &= len(kept) < _MOST_BYSTANDERS
        pending += kept
        return is_free

    def copy(self, op: Operation, at: int) -> Place:
        self.plan.copied[op, at] = op.operands[at] not in self.blank and self._reads(op, at)
        return self.fresh()

    def write(self, op: Operation, at: int, window: Window | None = None, harmless: int | None = None) -> Place:
        """Where an operand is updated, all of it or a window. The op's read of operand `harmless` does not count."""
        place = self.place_of(op.operands[at])
        written, model = place.view(window) if window else place, model_of(op)
        assert model is not None

        def is_in_the_way(access: Access) -> bool:
            if access.op is op and access.at == harmless:
                return False
            if access.op is op and access.place.steps_from(place) == () and model.reads_in_step(op, access.at, at):
                return False
            return access.is_disturbed_by(written)

        if not self._is_free(op, at, is_in_the_way):
            return self.copy(op, at)
        place.storage.is_written = True
        place.storage.pending.append(Access(op, -1, self.now, written))
        return place

    def give_away(self, op: Operation, at: int) -> None:
        """An operand's buffer goes on under another name, so nothing else may touch it again."""
        storage = self.place_of(op.operands[at]).storage
        if not storage.is_borrowed and self._is_free(op, at, lambda access: True):
            storage.is_written = True
        else:
            self.copy(op, at)

    def expose(self, op: Operation, at: int) -> None:
        """Code that is not followed here may read the operand at any later time."""
        place = self.place_of(op.operands[at])
        place.storage.pending.append(Access(op, -1, _FOREVER, place))

    # Walking

    def _regions(self, op: Operation) -> None:
        for region in op.regions:
            others = range(self.timeline.region_end[region] + 1, self.timeline.end[op])
            self.visit_region(region, others if runs_one_region(op) else range(0))
        self.now = self.timeline.end[op]

    def visit_region(self, region: Region, excluded: range = range(0), carried: Sequence[Value] = ()) -> None:
        """The tensors among the entry arguments `carried` get buffers that only they use."""
        outer_start, depth = self.scope_start, len(self.excluded)
        for block, scope, other_ways in self.timeline.visits[region]:
            self.scope_start = scope.start
            self.excluded[depth:] = filter(None, (excluded, other_ways))
            self.now = self.timeline.start[block.first] if block.first else self.now
            for arg in carried if block.is_entry else self._joined_arguments(block):
                if is_tensor(arg.type):
                    self.define(arg, self.fresh())
            for op in block:
                self._op(op)
        self.scope_start = outer_start
        del self.excluded[depth:]

    def _joined_arguments(self, block: Block) -> Sequence[Value]:
        return block.args if all(map(self.is_known, block.uses)) else ()

    def _op(self, op: Operation) -> None:
        if op.is_isolated:
            return
        model = model_of(op) if self.is_known(op) else None
        if not (model and model.visits_regions):
            self._regions(op)
        if model and (model.visits_regions or touches_tensors(op)):
            model.place(op, self) if model.place else self._place(op, model.sharing(op, self.conventions))
        elif not self.is_known(op):
            for at in positions(op.operands, is_tensor):
                self.expose(op, at)

    def _place(self, op: Operation, sharing: Sharing) -> None:
        written = {(op, at): self.write(op, at) for at in sharing.written}
        sources: dict[Value, list[Place]] = {op.results[at]: [] for at in positions(op.results, is_tensor)}
        for operand, result, is_equivalent, *_ in sharing.aliases:
            place = written.get(operand) or self.place_of(operand.value)
            sources[result].append(place if is_equivalent else place.view(result))
        for result, places in sources.items():
            is_read_only = result in sharing.read_only
            self.define(result, Place.read_only() if is_read_only else Place.any_of(places or [self.fresh()]))

    # Loops

    def pass_on(self, passing: Passing, stationary: Collection[int] = ()) -> None:
        self.now = self.timeline.end[passing.op]
        for at in positions(passing.values, is_tensor):
            if at not in stationary:
                self.give_away(passing.op, passing.start + at)

    def pass_on_from(self, block: Block, passing: Passing, stationary: Collection[int]) -> None:
        """For the terminator of a loop's block, once that is analyzed."""
        outer_start, self.scope_start = self.scope_start, self.timeline.scopes[block].start
        self.pass_on(passing, stationary)
        self.scope_start = outer_start

    def enter_loop(self, inits: Passing, stationary: dict[int, list[Value]]) -> None:
        """`stationary` has, for each init whose buffer the loop keeps, the arguments and results that are in it."""
        loop = inits.op
        self.pass_on(inits, stationary)
        kept: dict[Value, Place] = {}
        for at, values in stationary.items():
            is_written = any(self.places[value].storage.is_written for value in values if value.op is None)
            place = self.write(loop, inits.start + at) if is_written else self.place_of(inits.values[at])
            kept.update(dict.fromkeys(values, place))
            self.plan.stationary.update(dict.fromkeys(values, at))
        for at in positions(loop.results, is_tensor):
            self.define(loop.results[at], kept.get(loop.results[at]) or self.fresh())

    # Functions

    def _function(self, op: func.FuncOp) -> None:
        is_fixed = op in self.conventions.fixed or op.is_public
        self.now = self.timeline.scopes[op.entry].start
        arguments: dict[Place, int] = {}
        for at in positions(op.entry.args, is_tensor):
            is_writable = not is_fixed and op.argument_attrs(at).get("bufferization.writable") is not FALSE
            place = Place(Storage(is_borrowed=True), self.now if is_writable else READ_ONLY)
            self.define(op.entry.args[at], place)
            arguments[place] = at
        self._regions(op)
        convention, returns = self.conventions.of(op), exits(op)
        if not is_fixed:
            convention.written = {at for place, at in arguments.items() if place.storage.is_written}
            convention.unread = {at for at in arguments.values() if not self._is_read(op.entry.args[at])}
            for at in positions(returns[0].operands, is_tensor) if returns else ():
                place = self.place_of(returns[0].operands[at])
                if place in arguments and all(self.place_of(end.operands[at]) is place for end in returns):
                    convention.returned[at] = arguments[place]
        for end in returns:
            taken: set[Storage] = set()
            for at in positions(end.operands, is_tensor):
                storage = self.place_of(end.operands[at]).storage
                if at not in convention.returned and (storage.is_borrowed or storage in taken):
                    self.copy(end, at)
                taken.add(storage)
