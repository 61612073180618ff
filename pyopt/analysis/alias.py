"""Which memrefs may refer to the same memory. What is not known counts as "may overlap".

Each memref gets a set of *origins*: the allocations, globals and function arguments that it may be a view of. They
flow along views, selects, branches and the edges of region ops. A memref from anywhere else, such as a call or a load,
has the origin `_UNKNOWN`, which stands for all memory but the allocations that never *escape* to code that could have
handed them back.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from functools import cache, cached_property
from typing import Generic, NamedTuple, TypeVar

from pyopt.define import (
    AsksShape,
    Branch,
    CallableLike,
    DestinationStyle,
    DistinctObjects,
    NamesGlobal,
    RegionBranch,
    SelectLike,
    ViewLike,
)
from pyopt.ir import ALLOCATE, Operation, Value, is_memref, is_tensor

_MOST_ORIGINS = 8
"""A memref with more has an unknown one. So no set changes often, and the analysis is linear."""


class _Origin(NamedTuple):
    kind: str
    identity: Value | str | None = None


_ALLOCATION, _ARGUMENT, _GLOBAL = "allocation", "argument", "global"
_UNKNOWN = _Origin("unknown")
_ANYWHERE = frozenset([_UNKNOWN])
_ESCAPED = "escaped"

Memory = Value | str
"""That of a memref, or one of the next two."""
OUTSIDE = "the world outside"
"""What printing and stopping the program act on."""
ANY_MEMORY = "any memory"
"""What a call may touch besides its operands: the world outside, and all but the allocations that do not escape."""


class AliasAnalysis:
    """Answers questions about two memrefs of one function, which is in or around `root`. MLIR: AliasAnalysis.

    The first question walks the IR once. The answers stay true as ops are moved or erased, and a memref that is made
    later may overlap anything. With `distinct_arguments`, no two arguments of a function overlap, as some of MLIR's
    passes assume.
    """

    def __init__(self, root: Operation, distinct_arguments: bool = False) -> None:
        self._scope = next((op for op in (root, *root.ancestors()) if op.is_isolated), root)
        self._distinct_arguments = distinct_arguments

    @cached_property
    def _flow(self) -> _Flow:
        return _Flow(self._scope)

    def may_overlap(self, a: Value, b: Value) -> bool:
        flow = self._flow
        if a not in flow.origins or b not in flow.origins:
            return True
        first, second = flow.underlying.get(a, a), flow.underlying.get(b, b)
        if first is second:
            return True
        if isinstance(first.op, DistinctObjects) and first.op is second.op:
            return False
        return any(self._may_meet(one, other) for one in flow.origins[a] for other in flow.origins[b])

    def share_origin(self, a: Value, b: Value) -> bool:
        """Whether some allocation, global or argument is seen to reach both. Unknown memory does not count."""
        flow = self._flow
        shared = flow.origins.get(a, _ANYWHERE) & flow.origins.get(b, _ANYWHERE)
        return flow.underlying.get(a, a) is flow.underlying.get(b, b) or bool(shared - _ANYWHERE)

    def may_access(self, op: Operation, memref: Value) -> bool:
        """Whether the op, apart from those in its regions, may read, write or free memory that `memref` refers to.

        An effect on no value in particular, such as printing, is not one on a memref. An op of an unregistered dialect
        is taken to touch only its operands.
        """
        effects = op.effects()
        if effects is None:
            touched, goes_further = [value for value in op.operands if is_memref(value.type)], op.is_registered
        else:
            values = [value for kind, value in effects if value is not None and kind != ALLOCATE]
            touched = [value for value in values if is_memref(value.type)]
            goes_further = len(touched) < len(values)  # Through a pointer.
        if goes_further and not self._is_private(memref):
            return True
        return any(self.may_overlap(value, memref) for value in touched)

    def may_meet(self, a: Memory, b: Memory) -> bool:
        if isinstance(a, Value) and isinstance(b, Value):
            return self.may_overlap(a, b)
        return not self.labels(a).isdisjoint(self.labels_near(b))

    def labels(self, memory: Memory) -> set[Hashable]:
        """Keys to file it under. Two pieces of memory can meet only if one has a label that is near the other."""
        if memory == OUTSIDE:
            return {OUTSIDE}
        origins = self._origins(memory)
        found: set[Hashable] = {*origins, *(origin.kind for origin in origins if origin.kind != _ALLOCATION)}
        if not self._flow.escaped.isdisjoint(origins):
            found.add(_ESCAPED)
        return found | {OUTSIDE} if memory == ANY_MEMORY else found

    def labels_near(self, memory: Memory) -> set[Hashable]:
        found: set[Hashable] = {OUTSIDE} if isinstance(memory, str) else set()
        for origin in () if memory == OUTSIDE else self._origins(memory):
            found.add(origin)
            if origin.kind != _ALLOCATION:
                found |= {_UNKNOWN, _ARGUMENT, _GLOBAL} - {origin.kind}
            if origin == _UNKNOWN:
                found |= {_ESCAPED, _UNKNOWN}
            elif origin in self._flow.escaped:
                found.add(_UNKNOWN)
            if origin.kind == _ARGUMENT and not self._distinct_arguments:
                found.add(_ARGUMENT)
        if isinstance(memory, Value) and memory not in self._flow.origins:
            found |= {origin for origins in self._flow.origins.values() for origin in origins}
        return found

    def learn_copies(self, mapping: Mapping[Value, Value]) -> None:
        """Takes each memref that a clone defines for its original."""
        origins = self._flow.origins
        origins.update({new: origins[old] for old, new in mapping.items() if old in origins and new not in origins})

    def learn_allocation(self, memref: Value) -> None:
        """Of a new buffer, which is only loaded from and stored to."""
        self._flow.origins[memref] = frozenset([_Origin(_ALLOCATION, memref)])

    def _origins(self, memory: Memory) -> frozenset[_Origin]:
        return self._flow.origins.get(memory, _ANYWHERE) if isinstance(memory, Value) else _ANYWHERE

    def _is_private(self, memref: Value) -> bool:
        return not any(self._may_meet(origin, _UNKNOWN) for origin in self._flow.origins.get(memref, _ANYWHERE))

    def _may_meet(self, a: _Origin, b: _Origin) -> bool:
        if a == b:
            return True
        if _UNKNOWN in (a, b):
            return all(origin.kind != _ALLOCATION or origin in self._flow.escaped for origin in (a, b))
        if a.kind == b.kind:
            return a.kind == _ARGUMENT and not self._distinct_arguments
        return _ALLOCATION not in (a.kind, b.kind)


ItemT = TypeVar("ItemT", bound=Hashable)


class MemoryIndex(Generic[ItemT]):
    """Files items under the memory that they touch, so that finding those near some memory looks at no others."""

    def __init__(self, aliases: AliasAnalysis) -> None:
        self._items: dict[Hashable, dict[ItemT, None]] = {}
        self._labels, self._labels_near = cache(aliases.labels), cache(aliases.labels_near)

    def add(self, item: ItemT, memory: Memory) -> None:
        for label in self._labels(memory):
            self._items.setdefault(label, {})[item] = None

    def remove(self, item: ItemT, memory: Memory) -> None:
        for label in self._labels(memory):
            self._items.get(label, {}).pop(item, None)

    def near(self, memory: Memory) -> set[ItemT]:
        """All that may touch it, and perhaps a few more."""
        return {item for label in self._labels_near(memory) for item in self._items.get(label, ())}


class _Flow:
    """The origins of all memrefs in an op, and the allocations among them that escape."""

    def __init__(self, root: Operation) -> None:
        self.origins: dict[Value, frozenset[_Origin]] = {}
        self.underlying: dict[Value, Value] = {}
        """For a view, the memref that its chain of views starts from."""
        self.escaped: set[_Origin] = set()
        self._receivers: dict[Value, list[Value]] = {}
        self._forwarded: set[tuple[Operation, int]] = set()
        ops = root.walk()
        for op in ops:
            self._connect(op)
        received = {receiver for receivers in self._receivers.values() for receiver in receivers}
        for op in ops:
            for value in _defined_by(op):
                self.origins[value] = frozenset(() if value in received else [_origin_of(value, op)])
        for op in ops:
            for block in () if isinstance(op, Branch) else op.successors:
                self.origins.update({arg: _ANYWHERE for arg in block.args if is_memref(arg.type)})
        self._propagate()
        for op in ops:
            for at, value in enumerate(op.operands):
                if value in self.origins and (op, at) not in self._forwarded and may_keep(op, value):
                    self.escaped |= self.origins[value]

    def _connect(self, op: Operation) -> None:
        for sender, at, receiver in handovers(op):
            source = sender.operands[at]
            if is_memref(source.type) and is_memref(receiver.type):
                self._forwarded.add((sender, at))
                self._receivers.setdefault(source, []).append(receiver)
                if isinstance(op, ViewLike):
                    self.underlying[receiver] = self.underlying.get(source, source)

    def _propagate(self) -> None:
        pending = list(self._receivers)
        while pending:
            source = pending.pop()
            for receiver in self._receivers.get(source, ()):
                merged = self.origins[receiver] | self.origins.get(source, _ANYWHERE)
                if _UNKNOWN in merged or len(merged) > _MOST_ORIGINS:
                    self.escaped |= merged
                    merged = _ANYWHERE
                if merged != self.origins[receiver]:
                    self.origins[receiver] = merged
                    pending.append(receiver)


def handovers(op: Operation) -> Iterator[tuple[Operation, int, Value]]:
    """Each operand, by its op and position, whose memory `op` passes on, and the value that then refers to it."""
    if isinstance(op, ViewLike):
        yield op, op.operands.index(op.view_source), op.results[0]
    elif isinstance(op, SelectLike):
        yield from ((op, at, op.result) for at in op.choice_span())
    elif isinstance(op, DistinctObjects):
        yield from ((op, at, result) for at, result in enumerate(op.results))
    elif isinstance(op, Branch):
        for number, block in enumerate(op.successors):
            yield from ((op, at, arg) for at, arg in zip(op.successor_span(number), block.args))
    elif isinstance(op, RegionBranch):
        for edge in op.region_edges():
            yield from ((edge.sender, at, value) for at, value in zip(edge.span, edge.inputs))


def _defined_by(op: Operation) -> Iterator[Value]:
    yield from (result for result in op.results if is_memref(result.type))
    for region in op.regions:
        for block in region.blocks:
            yield from (arg for arg in block.args if is_memref(arg.type))


def _origin_of(value: Value, owner: Operation) -> _Origin:
    """For a memref that is not handed on from another."""
    if value.op is None:
        is_argument = isinstance(owner, CallableLike) and value.block is owner.entry
        return _Origin(_ARGUMENT, value) if is_argument else _UNKNOWN
    if isinstance(owner, NamesGlobal):
        return _Origin(_GLOBAL, owner.global_symbol)
    return _Origin(_ALLOCATION, value) if (ALLOCATE, value) in (owner.effects() or ()) else _UNKNOWN


def may_keep(op: Operation, memref: Value) -> bool:
    """Whether an op may leave a way to its operand's memory that the analysis does not follow."""
    if isinstance(op, AsksShape):
        return False
    if op.is_terminator:
        return bool(op.successors) or not isinstance(op.parent_op, CallableLike)
    if any(is_memref(type) or is_tensor(type) for type in op.result_types):
        return True
    return not isinstance(op, DestinationStyle) and all(value is not memref for _, value in op.effects() or ())
