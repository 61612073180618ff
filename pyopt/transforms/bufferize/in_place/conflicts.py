"""Whether a write could change what a read of the same buffer sees. MLIR: hasReadAfterWriteInterference."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from pyopt.define import DestinationStyle, LoopLike
from pyopt.dialects import scf, tensor
from pyopt.ir import Value
from pyopt.transforms.bufferize.in_place.alias_sets import Read
from pyopt.transforms.bufferize.in_place.graph import TensorGraph
from pyopt.transforms.bufferize.in_place.order import ExecutionOrder
from pyopt.transforms.bufferize.model import Model, model_of
from pyopt.transforms.bufferize.sharing import Alias, Use

SOURCE, DEST = 0, 1
"""The operands of an insertion."""


class Conflict(NamedTuple):
    """The write may come between the definition and the read."""

    definition: Value
    write: Use
    read: Use


class Conflicts:
    def __init__(self, graph: TensorGraph) -> None:
        self.graph, self.timeline, self.order = graph, graph.timeline, ExecutionOrder(graph)

    def read(self, use: Use) -> Read | None:
        """None if the elements are unspecified anyway."""
        if not (definitions := self.graph.definitions(use.value)):
            return None
        start = min(
            self.timeline.start.get(each.op, 0) if each.op else self.graph.time_of(each) for each in definitions
        )
        until = self.timeline.needed_until(use.op, min(map(self.graph.time_of, definitions)))
        for span in map(self.order.span, filter(self.order.is_searched, self.order.regions_around(use.op))):
            start, until = min(start, span.start), max(until, span.stop)
        return Read(use, start, self._last_time(use, until), definitions)

    def claim(self, write: Use) -> Read:
        """While an op writes to a buffer, nothing else may, be it in the op's regions or by another operand."""
        return Read(write, self.timeline.start[write.op], self._last_time(write, self.timeline.end[write.op]), ())

    def _is_exposed(self, use: Use) -> bool:
        return use.at in self.graph.sharing[use.op].exposed

    def _last_time(self, use: Use, until: int) -> int:
        return self.timeline.end[self.graph.root] if self._is_exposed(use) else until

    def between(self, read: Read, write: Use) -> Conflict | None:
        use = read.use
        if not read.definitions:
            # The outputs of a plain update meet only in its results, whose reads find that out.
            is_plain = use.op is write.op and isinstance(use.op, DestinationStyle) and not isinstance(use.op, LoopLike)
            return (
                None if use == write or is_plain or not self.graph.is_known(use.op) else Conflict(use.value, write, use)
            )
        may_recur = any(self.order.may_recur(use.op, write.op, definition) for definition in read.definitions)
        if (not may_recur and self._is_read_in_time(use, write)) or self._touch_other_parts(use, write):
            return None
        lost = next((each for each in read.definitions if self._may_overwrite(write, each, use)), None)
        return None if lost is None else Conflict(lost, write, use)

    def _model(self, use: Use) -> Model | None:
        return model_of(use.op) if self.graph.is_known(use.op) else None

    def _is_read_in_time(self, read: Use, write: Use) -> bool:
        if read == write:
            return True
        if read.op.parent is write.op.parent and isinstance(read.op.parent_op, scf.InParallelOp):
            return True  # `copies` sets aside the sources that an earlier insertion would change.
        if self._is_exposed(read):
            return False
        if read.op is not write.op:
            return self.order.happens_before(read.op, write.op) or self.order.are_exclusive(read.op, write.op)
        model = self._model(read)
        return (
            model is not None
            and model.is_elementwise(read.op, read.at, write.at)
            and (self._is_same_buffer(read.value, write.value) or self._is_same_buffer(write.value, read.value))
        )

    def _may_overwrite(self, write: Use, definition: Value, read: Use) -> bool:
        if [alias.value for alias in self.graph.aliases_from.get(write, ())] == [definition]:
            return False
        if (op := definition.op) is not None:
            is_inside = op is not write.op and self.order.contains(op, write.op)
            return not is_inside and not self.order.happens_before(write.op, op)
        block = definition.block
        assert block is not None and block.parent is not None
        writer, reader = (self.order.block_in(block.parent, each.op) for each in (write, read))
        if writer is None or reader is None or writer is block:
            return writer is not None
        if not self.order.dominance.tree(block.parent).dominates(block, writer):
            return False
        return writer is reader or self._is_exposed(read) or self.order.may_reach(writer, reader, block)

    # Where a tensor comes from

    def _all_paths_lead(
        self, value: Value, is_goal: Callable[[Value], bool], oldest: Value, follows: Callable[[Alias], bool]
    ) -> bool:
        """Whether every way back along aliases comes to a goal, none of which is older than `oldest`."""
        seen, pending, limit = {value}, [value], self.graph.time_of(oldest)
        while pending:
            if is_goal(value := pending.pop()):
                continue
            aliases = self.graph.aliases_to.get(value, ())
            if not aliases or self.graph.time_of(value) < limit or not all(map(follows, aliases)):
                return False
            found = {alias.operand.value for alias in aliases} - seen
            seen |= found
            pending += found
        return True

    def _is_same_buffer(self, later: Value, earlier: Value) -> bool:
        """Whether the two have their elements in the same places, if they share a buffer at all."""

        def keeps_places(alias: Alias) -> bool:
            is_alike = alias.value.type is alias.operand.value.type or isinstance(alias.value.op, tensor.CastOp)
            return alias.is_equivalent and is_alike and all(first is second for first, second in alias.provided)

        return self._all_paths_lead(later, lambda value: value is earlier, earlier, keeps_places)

    def lies_in_target(self, value: Value, insertion: Use) -> bool:
        """Whether a tensor comes from just that part of the destination which an insertion replaces."""
        op, model = insertion.op, self._model(insertion)
        assert model is not None
        dest, window = op.operands[DEST], model.window_spared(op, DEST)

        def is_target(value: Value) -> bool:
            if value.op is None or window is None:
                return value.op is not None and value is dest
            taker = self._model(Use(value.op, 0))
            taken = taker.window_read(value.op) if taker else None
            return taken is not None and value.op.operands[0] is dest and taken.has_box_of(window)

        return self._all_paths_lead(value, is_target, dest, lambda alias: True)

    def _inserts(self, use: Use, at: int) -> bool:
        model = self._model(use)
        return use.at == at and model is not None and model.inserts

    def _touch_other_parts(self, read: Use, write: Use) -> bool:
        """For a slice that is taken out, updated and put back. MLIR: areNonConflictingSubsets."""
        if self._inserts(read, DEST) and self.lies_in_target(write.value, read):
            return True
        is_put_back = self._inserts(write, DEST) and read.value is write.op.operands[SOURCE]
        return is_put_back and self.lies_in_target(read.value, write)
