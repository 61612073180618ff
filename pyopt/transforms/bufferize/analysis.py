"""Decides which updates of a tensor may happen in its buffer.

The ops are taken in order, and each tensor gets a `Place`. A view always shares its source's memory. A write does so
too, unless the memory is read-only, is older than the loop around the write, or has a read still to come: then that
operand gets a buffer of its own. The tensors that a loop or a join carries are in buffers that nothing else uses.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Sequence

from pyopt.dialects import arith, bufferization, cf, func, scf, tensor
from pyopt.dialects.common.structured import CountedLoop
from pyopt.dialects.tensor.slices import SliceInsertion
from pyopt.ir import FALSE, Block, Operation, Region, TensorType, Value, is_memref, is_tensor
from pyopt.transforms.bufferize import uses
from pyopt.transforms.bufferize.conventions import CALLS, Conventions
from pyopt.transforms.bufferize.flow import Passing, entering, exits, positions, runs_one_region
from pyopt.transforms.bufferize.options import Options
from pyopt.transforms.bufferize.places import READ_ONLY, Access, Place, Storage, Window
from pyopt.transforms.bufferize.timeline import Timeline

_FOREVER = sys.maxsize
_MOST_BYSTANDERS = 128
"""Past this many harmless accesses to one buffer, a write takes a copy, which keeps the analysis linear."""


def _read_only() -> Place:
    return Place(Storage(is_borrowed=True), READ_ONLY)


class Plan:
    def __init__(self) -> None:
        self.copied: dict[tuple[Operation, int], bool] = {}
        """The operands that get a buffer of their own, and whether that needs the old elements."""
        self.in_position: set[Operation] = set()
        """The insertions whose source is already where it belongs."""
        self.stationary: dict[Value, int] = {}
        """The arguments and results of loops that stay in the buffer of an init, and which init that is."""


class Analysis:
    """Of one function, after those that it calls."""

    def __init__(
        self, root: Operation, options: Options, conventions: Conventions, is_known: Callable[[Operation], bool]
    ) -> None:
        self.root, self.options, self.conventions, self.is_known = root, options, conventions, is_known
        self.plan = Plan()
        self.timeline = Timeline(root)
        self.places: dict[Value, Place] = {}
        self.blank: set[Value] = set()
        self.always_copies = options.copy_before_write or (
            isinstance(root, func.FuncOp) and root.sym_name in options.unanalyzed_functions
        )
        self.now = self.scope_start = 0
        self.excluded: list[range] = []
        self.unread_views: set[Operation] = set()
        for op in reversed(self.timeline.start):
            if isinstance(op, uses.VIEWS) and not self._is_read(op.result):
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
        if isinstance(op, CALLS):
            return at not in self.conventions.at_call(op).unread
        return not ((at == 0 and op in self.unread_views) or uses.overwrites(op, at))

    def _uses(self, value: Value) -> list[tuple[Operation, int]]:
        users = (user for user in value.uses if user in self.timeline.end and not isinstance(user, uses.SHAPE_QUERIES))
        found = []
        for user in users:
            at = -1
            for _ in range(value.uses[user]):
                at = user.operands.index(value, at + 1)
                found.append((user, at))
        return found

    def _is_read(self, value: Value) -> bool:
        return any(self._reads(user, at) for user, at in self._uses(value))

    def _define(self, value: Value, place: Place) -> None:
        self.places[value] = place
        if uses.is_blank(value):
            self.blank.add(value)
        for user, at in self._uses(value):
            until = self.timeline.needed_until(user, self.now)
            part = place.view(Window.of(user)) if isinstance(user, tensor.ExtractSliceOp) else place
            spared = Window.of(user) if at == 1 and isinstance(user, SliceInsertion) else None
            reads = value not in self.blank and self._reads(user, at)
            place.storage.pending.append(Access(user, at, until, part, reads, spared))

    def _place(self, value: Value) -> Place:
        if value not in self.places:
            self.places[value] = _read_only()
        return self.places[value]

    def _fresh(self) -> Place:
        return Place(Storage(), self.now)

    # Decisions

    def _is_free(self, op: Operation, at: int, is_in_the_way: Callable[[Access], bool]) -> bool:
        """Whether an operand's memory may be written, with no access to come that is in the way."""
        value = op.operands[at]
        place = self._place(value)
        # A blank tensor is allocated anew for each use: that costs nothing, and keeps lifetimes short.
        if place.born < self.scope_start or uses.is_blank(value):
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

    def _copy(self, op: Operation, at: int) -> Place:
        self.plan.copied[op, at] = op.operands[at] not in self.blank and self._reads(op, at)
        return self._fresh()

    def _write(self, op: Operation, at: int, window: Window | None = None, harmless: int | None = None) -> Place:
        """Where an operand is updated, all of it or a window. The op's read of operand `harmless` does not count."""
        place = self._place(op.operands[at])
        written = place.view(window) if window else place

        def is_in_the_way(access: Access) -> bool:
            if access.op is op and access.at == harmless:
                return False
            if access.op is op and access.place.steps_from(place) == () and uses.reads_in_step(op, access.at, at):
                return False
            return access.is_disturbed_by(written)

        if self.always_copies or not self._is_free(op, at, is_in_the_way):
            return self._copy(op, at)
        place.storage.is_written = True
        place.storage.pending.append(Access(op, -1, self.now, written))
        return place

    def _give_away(self, op: Operation, at: int) -> None:
        """An operand's buffer goes on under another name, so nothing else may touch it again."""
        storage = self._place(op.operands[at]).storage
        if not storage.is_borrowed and self._is_free(op, at, lambda access: True):
            storage.is_written = True
        else:
            self._copy(op, at)

    def _expose(self, op: Operation, at: int) -> None:
        """Code that is not followed here may read the operand at any later time."""
        place = self._place(op.operands[at])
        place.storage.pending.append(Access(op, -1, _FOREVER, place))

    # Walking

    def _regions(self, op: Operation) -> None:
        for region in op.regions:
            others = range(self.timeline.region_end[region] + 1, self.timeline.end[op])
            self._region(region, others if runs_one_region(op) else range(0))
        self.now = self.timeline.end[op]

    def _region(self, region: Region, excluded: range = range(0), carried: Sequence[Value] = ()) -> None:
        """The tensors among the entry arguments `carried` get buffers that only they use."""
        outer_start, depth = self.scope_start, len(self.excluded)
        for block, scope, other_ways in self.timeline.visits[region]:
            self.scope_start = scope.start
            self.excluded[depth:] = filter(None, (excluded, other_ways))
            self.now = self.timeline.start[block.first] if block.first else self.now
            for arg in carried if block.is_entry else self._joined_arguments(block):
                if is_tensor(arg.type):
                    self._define(arg, self._fresh())
            for op in block:
                self._op(op)
        self.scope_start = outer_start
        del self.excluded[depth:]

    def _joined_arguments(self, block: Block) -> Sequence[Value]:
        return block.args if all(map(self.is_known, block.uses)) else ()

    def _op(self, op: Operation) -> None:
        if op.is_isolated:
            return
        is_known = self.is_known(op)
        if is_known and isinstance(op, CountedLoop):
            self._counted_loop(op)
        elif is_known and isinstance(op, scf.WhileOp):
            self._while(op)
        elif is_known and isinstance(op, scf.ForallOp):
            self._forall(op)
        else:
            self._regions(op)
            if not is_known:
                for at in positions(op.operands, is_tensor):
                    self._expose(op, at)
            elif any(is_tensor(value.type) for value in (*op.operands, *op.results)):
                self._plain_op(op)

    def _plain_op(self, op: Operation) -> None:
        if isinstance(op, uses.VIEWS):
            self._view(op)
        elif isinstance(op, tensor.InsertSliceOp | bufferization.MaterializeInDestinationOp) and op.results:
            self._define(op.result, self._insertion(op))
        elif updated := uses.updated_operands(op):
            for result, place in zip(op.results, [self._write(op, at) for at in updated]):
                self._define(result, place)
        elif runs_one_region(op):
            for at in positions(op.results, is_tensor):
                yielded = [self._place(end.operands[at]) for end in exits(op)]
                self._define(op.results[at], Place.any_of(yielded or [self._fresh()]))
        elif isinstance(op, arith.SelectOp):
            self._define(op.result, Place.any_of([self._place(value) for value in op.operands[1:]]))
        elif isinstance(op, CALLS):
            self._call(op)
        elif isinstance(op, cf.BranchOp):
            self._pass_on(Passing(op))
        elif isinstance(op, bufferization.ToBufferOp):
            (self._expose if op.read_only else self._give_away)(op, 0)
        elif isinstance(op, bufferization.ToTensorOp):
            self._define(op.result, self._borrowed(op))
        elif isinstance(op, arith.ConstantOp):
            self._define(op.result, _read_only())
        else:
            for at in positions(op.results, is_tensor):
                self._define(op.results[at], self._fresh())

    def _borrowed(self, op: bufferization.ToTensorOp) -> Place:
        if self.options.whole_program and not op.restrict:
            return self._copy(op, 0)  # Stores to the buffer must not change the tensor.
        return Place(Storage(is_borrowed=True), self.now if op.writable and op.restrict else READ_ONLY)

    def _view(self, op: Operation) -> None:
        source = op.operands[0]
        place = self._place(source)
        if source in self.blank:
            self.blank.add(op.result)
        if isinstance(op, tensor.ExtractSliceOp):
            place = place.view(Window.of(op))
        elif isinstance(op, uses.RESHAPES) or not isinstance(op.result.type, TensorType):
            place = place.view(op)
        self._define(op.result, place)

    def _insertion(self, op: Operation) -> Place:
        window = Window.of(op) if isinstance(op, SliceInsertion) else None
        source, dest = map(self._place, op.operands[:2])
        steps = source.steps_from(dest.view(window) if window else dest)
        if steps == ():
            self.plan.in_position.add(op)
            return dest
        place = self._write(op, 1, window, harmless=0)
        is_reshaped_in_position = steps is not None and not any(isinstance(step, Window) for step in steps)
        if not is_reshaped_in_position and source.overlaps(place.view(window) if window else place):
            self._copy(op, 0)
        return place

    # Loops

    def _pass_on(self, passing: Passing, stationary: Collection[int] = ()) -> None:
        self.now = self.timeline.end[passing.op]
        for at in positions(passing.values, is_tensor):
            if at not in stationary:
                self._give_away(passing.op, passing.start + at)

    def _pass_on_from(self, block: Block, passing: Passing, stationary: Collection[int]) -> None:
        """For the terminator of a loop's block, once that is analyzed."""
        outer_start, self.scope_start = self.scope_start, self.timeline.scopes[block].start
        self._pass_on(passing, stationary)
        self.scope_start = outer_start

    def _enter_loop(self, inits: Passing, stationary: dict[int, list[Value]]) -> None:
        """`stationary` has, for each init whose buffer the loop keeps, the arguments and results that are in it."""
        loop = inits.op
        self._pass_on(inits, stationary)
        kept: dict[Value, Place] = {}
        for at, values in stationary.items():
            is_written = any(self.places[value].storage.is_written for value in values if value.op is None)
            place = self._write(loop, inits.start + at) if is_written else self._place(inits.values[at])
            kept.update(dict.fromkeys(values, place))
            self.plan.stationary.update(dict.fromkeys(values, at))
        for at in positions(loop.results, is_tensor):
            self._define(loop.results[at], kept.get(loop.results[at]) or self._fresh())

    def _counted_loop(self, op: CountedLoop) -> None:
        args, end = op.iter_args, op.loop_body.terminator
        self._region(op.regions[0], carried=args)
        stationary = {
            at: [args[at], op.results[at]]
            for at in positions(args, is_tensor)
            if self._place(end.operands[at]) is self.places[args[at]]
        }
        self._pass_on_from(op.loop_body, Passing(end), stationary)
        self._enter_loop(entering(op), stationary)

    def _while(self, op: scf.WhileOp) -> None:
        condition, end = Passing(op.before.terminator, 1), Passing(op.after.terminator)
        self._region(op.regions[0], carried=op.before.args)
        sources = {self.places[op.before.args[at]]: at for at in positions(op.inits, is_tensor)}
        forwarded = {
            middle: sources.pop(place)
            for middle in positions(condition.values, is_tensor)
            if (place := self._place(condition.values[middle])) in sources
        }
        self._pass_on_from(op.before, condition, forwarded)
        self._region(op.regions[1], carried=op.after.args)
        stationary = {
            at: [op.before.args[at], op.after.args[middle], op.results[middle]]
            for middle, at in forwarded.items()
            if self._place(end.values[at]) is self.places[op.after.args[middle]]
        }
        self._pass_on_from(op.after, end, stationary)
        self._enter_loop(entering(op), stationary)

    def _forall(self, op: scf.ForallOp) -> None:
        self.now = self.timeline.start[op]
        shared = []
        for arg in op.iter_args:
            place = Place(Storage(is_borrowed=True), self.timeline.scopes[op.body].start)
            self.now = place.born
            self._define(arg, place)
            if not any(isinstance(user, tensor.ParallelInsertSliceOp) and user.dest is arg for user in arg.uses):
                place.storage.pending.append(Access(op, -1, self.timeline.end[op], place))
            place.storage.is_written = True
            shared.append(place)
        self._region(op.regions[0])
        for insertion in op.combining_ops:
            assert isinstance(insertion, SliceInsertion)
            source = self._place(insertion.source)
            if source.steps_from(self._place(insertion.dest).view(Window.of(insertion))) == ():
                self.plan.in_position.add(insertion)
            elif any(map(source.overlaps, shared)):
                self._copy(insertion, 0)
        inits = Passing(op, op.init_span().start)
        self._enter_loop(inits, {at: [arg, op.results[at]] for at, arg in enumerate(op.iter_args)})

    # Functions

    def _call(self, op: Operation) -> None:
        convention = self.conventions.at_call(op)
        passed = {
            at: self._write(op, at) if at in convention.written else self._place(op.operands[at])
            for at in positions(op.operands, is_tensor)
        }
        results = positions(op.results, is_tensor)
        # In a whole program, a foreign result that is not a new buffer is found out at run time, and copied.
        if results and convention.is_foreign and not self.options.whole_program:
            lent = [_read_only() for _ in positions(op.operands, is_memref)]
            anywhere = Place.any_of([self._fresh(), *passed.values(), *lent])
            for at in results:
                self._define(op.results[at], Place(anywhere.storage, anywhere.born))
            return
        for at in results:
            self._define(
                op.results[at], passed[convention.returned[at]] if at in convention.returned else self._fresh()
            )

    def _function(self, op: func.FuncOp) -> None:
        is_fixed = op in self.conventions.fixed or (self.options.whole_program and op.is_public)
        self.now = self.timeline.scopes[op.entry].start
        arguments: dict[Place, int] = {}
        for at in positions(op.entry.args, is_tensor):
            is_writable = not is_fixed and op.argument_attrs(at).get("bufferization.writable") is not FALSE
            place = Place(Storage(is_borrowed=True), self.now if is_writable else READ_ONLY)
            self._define(op.entry.args[at], place)
            arguments[place] = at
        self._regions(op)
        convention, returns = self.conventions.of(op), exits(op)
        if not is_fixed:
            convention.written = {at for place, at in arguments.items() if place.storage.is_written}
            convention.unread = {at for at in arguments.values() if not self._is_read(op.entry.args[at])}
            for at in positions(returns[0].operands, is_tensor) if returns else ():
                place = self._place(returns[0].operands[at])
                if place in arguments and all(self._place(end.operands[at]) is place for end in returns):
                    convention.returned[at] = arguments[place]
        for end in returns:
            taken: set[Storage] = set()
            for at in positions(end.operands, is_tensor):
                storage = self._place(end.operands[at]).storage
                if at not in convention.returned and (storage.is_borrowed or storage in taken):
                    self._copy(end, at)
                taken.add(storage)
