"""Which results of functions cannot be replaced by copies, because a caller in the module might notice.

That takes a result that may be memory which the caller can also reach in another way, and a write to either after the
call. Memrefs that may be one memory form a group, so the analysis is coarse and linear. The results of declarations
and of indirect calls are taken to be new, as the convention for freeing them demands.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Sequence

from pyopt.analysis.alias import OUTSIDE, Memory, handovers
from pyopt.analysis.call_graph import CallGraph
from pyopt.analysis.control_flow import exits, runs_one_region
from pyopt.define import CallableLike, CallLike, ReturnLike, ViewLike
from pyopt.ir import ALLOCATE, WRITE, Operation, Value, is_memref


def results_that_must_alias(root: Operation) -> dict[Operation, set[int]]:
    """For each function that has any, their positions."""
    if not any(isinstance(op, CallLike) and _memrefs(op.results) for op in root.walk()):
        return {}
    graph = CallGraph(root)
    groups: dict[Operation, _Groups] = {}
    for function in graph.callees_first().functions:
        if not function.is_declaration:
            groups[function] = _Groups(function, graph, groups)
    pending = [result for each in groups.values() for result in each.noticed()]
    found: dict[Operation, set[int]] = {}
    while pending:
        callee, at = pending.pop()
        if at not in found.get(callee, ()) and groups[callee].is_shared(at):
            found.setdefault(callee, set()).add(at)
            pending += groups[callee].returned_on(at)
    return found


def _memrefs(values: Iterable[Value]) -> list[Value]:
    return [value for value in values if is_memref(value.type)]


def _may_repeat(op: Operation) -> bool:
    """Whether an op that stands before it may run after it."""
    while (region := op.block.parent) and (owner := op.parent_op) and len(region.blocks) == 1:
        if not runs_one_region(owner):
            return not isinstance(owner, CallableLike)
        op = owner
    return True


def _stored_by(op: Operation) -> list[Value]:
    """The memrefs that an op writes somewhere."""
    effects = op.effects() or ()
    if op.regions or not any(kind == WRITE for kind, _ in effects):
        return []
    return [buffer for buffer in _memrefs(op.operands) if all(value is not buffer for _, value in effects)]


class _Groups:
    """Of the memrefs in one function."""

    def __init__(self, function: CallableLike, graph: CallGraph, callees: dict[Operation, _Groups]) -> None:
        self._links: dict[Memory, Memory] = {}
        self._ops = function.walk()[1:]
        self.arguments = function.entry.args
        self._calls: list[tuple[Operation, Value]] = []
        """Each memref that a function with a body returns to this one."""
        received = set(self.arguments)
        for op in self._ops:
            for sender, at, receiver in handovers(op):
                if is_memref(receiver.type):
                    self._join([sender.operands[at], receiver])
                    received.add(receiver)
        for op in self._ops:
            callee = graph.callee(op)
            if callee and not callee.is_declaration and isinstance(op, CallLike):
                self._calls += [(callee, result) for result in _memrefs(op.results)]
                self._follow_call(op, callees.get(callee))
            elif op.is_registered and not isinstance(op, CallLike):
                self._follow_unknown(op, received)
        ends = [end for end in exits(function) if isinstance(end, ReturnLike)]
        for values in zip(*(end.operands for end in ends)):
            self._join(values)
        self.results = ends[0].operands if ends else []

    def group(self, memory: Memory) -> Memory:
        while (parent := self._links.get(memory)) is not None:
            self._links[memory] = self._links.get(parent, parent)
            memory = parent
        return memory

    def _join(self, members: Sequence[Memory]) -> None:
        for member in members[1:]:
            if (first := self.group(members[0])) != (second := self.group(member)):
                self._links[second] = first

    def _follow_call(self, call: CallLike, callee: _Groups | None) -> None:
        """The callee has no groups yet if the call is recursive."""
        outer = [*call.call_arguments, *call.results]
        if callee is None:
            self._join([OUTSIDE, *_memrefs(outer)])
            return
        members: dict[Memory, list[Memory]] = {callee.group(OUTSIDE): [OUTSIDE]}
        for inner, value in zip([*callee.arguments, *callee.results], outer):
            if is_memref(value.type):
                members.setdefault(callee.group(inner), []).append(value)
        for group in members.values():
            self._join(group)

    def _follow_unknown(self, op: Operation, received: set[Value]) -> None:
        """A global, a memref that is loaded or stored, or any other that no interface explains."""
        arguments = [arg for region in op.regions for block in region.blocks for arg in block.args]
        defined = [value for value in _memrefs([*op.results, *arguments]) if value not in received]
        if unknown := [value for value in defined if (ALLOCATE, value) not in (op.effects() or ())]:
            self._join([OUTSIDE, *unknown, *_memrefs(each for sender in (op, *exits(op)) for each in sender.operands)])
        self._join([OUTSIDE, *_stored_by(op)])

    def is_shared(self, at: int) -> bool:
        """Whether a result may be an argument, another result, or memory that outlives the call anyway."""
        others: list[Memory] = [OUTSIDE, *self.arguments, *self.results[:at], *self.results[at + 1 :]]
        return bool(self.results) and self.group(self.results[at]) in map(self.group, others)

    def returned_on(self, at: int) -> list[tuple[Operation, int]]:
        """The results of callees that one of this function's may be."""
        group = self.group(self.results[at])
        return [(callee, result.index) for callee, result in self._calls if self.group(result) == group]

    def noticed(self) -> list[tuple[Operation, int]]:
        """The results of callees whose group may be written after the call, and used under another name."""
        if not self._calls:
            return []
        visible = {self.group(OUTSIDE), *map(self.group, self.arguments)}  # These may all be one.

        def key(memory: Memory) -> Memory:
            return OUTSIDE if self.group(memory) in visible else self.group(memory)

        times = {op: time for time, op in enumerate(self._ops)}
        last_write = {key(memory): time for op, time in times.items() for memory in _written_by(op)}
        last_uses: dict[Memory, dict[Value, int]] = {}
        roots: dict[Value, Value] = {}
        for op, time in times.items():
            for value in _memrefs(op.operands):
                last_uses.setdefault(key(value), {})[roots.get(value, value)] = time
            if isinstance(op, ViewLike):
                roots[op.results[0]] = roots.get(op.view_source, op.view_source)
        latest = {group: heapq.nlargest(2, uses.items(), key=lambda use: use[1]) for group, uses in last_uses.items()}
        found = []
        for callee, result in self._calls:
            assert result.op is not None
            group, now = key(result), -1 if _may_repeat(result.op) else times[result.op]
            has_other_use = any(root is not result and time > now for root, time in latest.get(group, ()))
            if result.uses and last_write.get(group, -1) > now and (group == OUTSIDE or has_other_use):
                found.append((callee, result.index))
        return found


def _written_by(op: Operation) -> list[Memory]:
    """A memref that is stored may be written by anyone."""
    effects = op.effects()
    if effects is None:
        return [*_memrefs(op.operands), *[OUTSIDE] * op.is_registered]
    return [*_memrefs(value for kind, value in effects if kind == WRITE and value), *_stored_by(op)]
