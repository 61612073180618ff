"""Lets each operand in turn use its tensor's buffer, unless that makes a conflict. MLIR: OneShotAnalysisState."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations, takewhile

from pyopt.define import Concurrent
from pyopt.dialects.common.structured import ParallelLoop
from pyopt.ir import Operation, Value
from pyopt.transforms.bufferize.in_place.alias_sets import AliasSet, AliasSets, Write
from pyopt.transforms.bufferize.in_place.conflicts import Conflict, Conflicts
from pyopt.transforms.bufferize.in_place.graph import TensorGraph
from pyopt.transforms.bufferize.in_place.heuristics import ordered_ops
from pyopt.transforms.bufferize.model import model_of
from pyopt.transforms.bufferize.options import Options
from pyopt.transforms.bufferize.sharing import Alias, Use, tensor_uses

_MOST_MEETINGS = 512
"""Past this many harmless pairs of a read and a write, an operand takes a copy, which keeps the analysis linear."""


class OneShotAnalysis:
    """Of one function, after its callees. No alias set ever has a conflict, so a merge checks only new pairs."""

    def __init__(self, graph: TensorGraph, options: Options) -> None:
        self.graph, self.options, self.conflicts = graph, options, Conflicts(graph)
        self.in_place: dict[Use, bool] = {}
        self.copied_exits: list[Use] = []
        self.found: list[Conflict] = []
        self.refused_writes: list[Value] = []
        """The read-only tensors that made an operand take a copy."""
        self.sets = AliasSets({value: self._alone(value) for value in graph.values})
        self._equivalent: dict[Value, Value] = {}
        self._parallel_starts = self._find_parallel_starts()

    def run(self) -> OneShotAnalysis:
        graph = self.graph
        for op in graph.ops:
            for first, *others in graph.sharing[op].twins:
                for other in others:
                    self.sets.merge(first, other)
        # A terminator cannot give its op's result another buffer. No set has a write yet, so these cannot conflict.
        for op in graph.ops:
            for alias in graph.sharing[op].aliases:
                if alias.operand.op is not op and alias.operand.op in graph.sharing:
                    self._decide(alias.operand)
        for op in graph.ops:
            for at in graph.sharing[op].pinned:
                self._decide(Use(op, at))
        for op in ordered_ops(graph, self.options):
            for use in tensor_uses(op):
                self._decide(use)
        for op in graph.ops:
            for result in op.results:
                self._find_equivalent(result)
            if graph.is_known(op) and (model := model_of(op)):
                self.copied_exits += model.copied_exits(op, self)
        return self

    def _alone(self, value: Value) -> AliasSet:
        alone = AliasSet([value], self.graph.time_of(value), self.graph.is_writable(value))
        alone.is_read = self.graph.is_read(value)
        for read in filter(None, map(self.conflicts.read, self.graph.reading.get(value, ()))):
            alone.add_read(read)
        return alone

    def _find_parallel_starts(self) -> dict[Operation | None, int]:
        """For each op with regions, when the innermost parallel loop starts that is it or around it."""
        starts: dict[Operation | None, int] = {}
        for op, start in self.graph.timeline.start.items() if self.options.check_parallel_regions else ():
            if op.regions:
                is_parallel = isinstance(op, ParallelLoop | Concurrent) and self.graph.repeats(op)
                starts[op] = start if is_parallel else starts.get(op.parent_op, -1)
        return starts

    # Decisions

    def _decide(self, use: Use) -> None:
        if use in self.in_place:
            return
        aliases = [alias.value for alias in self.graph.aliases_from.get(use, ())]
        sets = list({id(each): each for each in map(self.sets.__getitem__, (use.value, *aliases))}.values())
        written = [self._written_by(use)] if self.graph.writes(use) else []
        self.in_place[use] = self._can_merge([*sets, *written])
        if self.in_place[use]:
            for value in aliases:
                self.sets.merge(value, use.value)
            for each in written:
                self.sets[use.value].absorb(each)

    def _written_by(self, use: Use) -> AliasSet:
        """A set of nothing but this write."""
        written = AliasSet(born=self.graph.time_of(use.value))
        written.writes.append(Write(use, self.graph.timeline.start[use.op]))
        written.add_read(self.conflicts.claim(use))
        written.parallel_start = self._parallel_starts.get(use.op.parent_op, -1)
        written.writes_outer_origin = (
            min(map(self.graph.time_of, self.graph.origins(use.value))) < written.parallel_start
        )
        return written

    def _can_merge(self, sets: Sequence[AliasSet]) -> bool:
        if len(sets) == 1 or not any(each.writes for each in sets):
            return True
        if not all(each.is_writable for each in sets):
            if self.options.print_conflicts:
                self.refused_writes += [v for each in sets for v in each.members if not self.graph.is_writable(v)]
            return False
        return not _would_race(sets) and not self._has_conflict(sets)

    def _has_conflict(self, sets: Sequence[AliasSet]) -> bool:
        meetings = (pair for reader, writer in permutations(sets, 2) for pair in reader.meetings(writer))
        clash = None
        for count, (read, write) in enumerate(meetings):
            if count > _MOST_MEETINGS:
                return True
            if conflict := self.conflicts.between(read, write.use):
                if read.definitions:
                    self.found.append(conflict)
                    return True
                clash = conflict
        return clash is not None

    def is_written_after(self, value: Value, op: Operation) -> bool:
        """Whether an op on buffers may write to the tensor's once `op` has started."""
        start = 0 if self.conflicts.order.has_blocks else self.graph.timeline.start[op]
        later = takewhile(lambda write: write.time > start, reversed(self.sets[value].writes))
        return any(write.use.op is not op and self.graph.is_known(write.use.op) for write in later)

    # Equivalence

    def are_equivalent(self, first: Value, second: Value) -> bool:
        """Whether the two are sure to be in the very same buffer."""
        return self._equivalent.get(first, first) is self._equivalent.get(second, second)

    def is_whole(self, alias: Alias) -> bool:
        """Whether its value is all of the operand's buffer, if the operand is in place."""
        return alias.is_equivalent and all(self.are_equivalent(*pair) for pair in alias.provided)

    def _holds(self, alias: Alias) -> bool:
        return self.is_whole(alias) and self.in_place[alias.operand]

    def _find_equivalent(self, result: Value) -> None:
        aliases = self.graph.aliases_to.get(result, ())
        sure = [alias for alias in aliases if alias.is_definite and self._holds(alias)][:1] or aliases
        sources = {self._equivalent.get(alias.operand.value, alias.operand.value) for alias in sure}
        if len(sources) == 1 and all(map(self._holds, sure)):
            self._equivalent[result] = sources.pop()


def _would_race(sets: Sequence[AliasSet]) -> bool:
    """Whether the threads of a parallel loop would all write to one buffer from outside it, which is also read."""
    is_shared = min(each.born for each in sets) < max(each.parallel_start for each in sets)
    return (is_shared or any(each.writes_outer_origin for each in sets)) and any(each.is_read for each in sets)
