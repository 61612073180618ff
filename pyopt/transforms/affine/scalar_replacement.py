"""Keeps in values what affine loads and stores pass through memory."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from pyopt.analysis.alias import Memory, MemoryIndex
from pyopt.analysis.polyhedral.dependences import may_meet_in_trip
from pyopt.analysis.polyhedral.scope import Access, Scope
from pyopt.analysis.polyhedral.solver import UndecidedError
from pyopt.define import RunsOneRegion
from pyopt.dialects.affine import Applied
from pyopt.dialects.affine.compose import simplest
from pyopt.dialects.affine.memory import WriteOp
from pyopt.dialects.affine.roles import Roles
from pyopt.ir import ALLOCATE, FREE, READ, WRITE, AffineExpr, Block, Operation, Region, Type, Value
from pyopt.ir.affine import Const, Dim, Symbol, split_constant
from pyopt.ir.affine_simplify import simplify_expr
from pyopt.ir.dominance import DominatorTree
from pyopt.transforms.loops.base import LoopPass, own_ops
from pyopt.transforms.loops.footprint import AffineAccess

_MOST_KNOWN = 256
"""Elements of one memref whose values are remembered, and blocks that are looked through on the way to one."""


class ScalarReplacement(LoopPass, name="affine-scalrep"):
    """Forward affine stores to loads, and erase repeated loads, overwritten stores and buffers that nothing reads."""

    def run_on(self, function: Operation) -> None:
        for region in function.regions:
            if region.blocks:
                with self.attempt(function):
                    replacer = _Replacer(Scope(region.entry, self.aliases))
                    replacer.forward_in_region(region, _Known(replacer))
                    for block in dict.fromkeys(op.block for op in own_ops(function) if op.parent):
                        replacer.erase_overwritten(block)
                    for memref in replacer.forwarded:
                        _erase_if_unread(memref)


class _Place(NamedTuple):
    """What an affine op accesses. Its subscripts are `bases` plus `offsets`."""

    memref: Value
    type: Type
    bases: tuple[AffineExpr, ...]
    offsets: tuple[int, ...]

    def is_beside(self, other: _Place) -> bool:
        """Whether they are plainly different elements of one memref. It saves a question to isl."""
        type = self.memref.memref_type
        is_plain = self.type is type.element and type.layout is None
        return is_plain and self[:3] == other[:3] and self.offsets != other.offsets


class _Fact(NamedTuple):
    access: Access
    value: Value


class _Known:
    """Places, each with the access that last said what it holds."""

    def __init__(self, replacer: _Replacer, outer: _Known | None = None) -> None:
        self.replacer, self.outer = replacer, outer
        self.facts: dict[Memory, dict[_Place, _Fact]] = {}
        """Overrides those of `outer`, for each memory that has changed since."""
        self.index: MemoryIndex[Memory] = MemoryIndex(replacer.scope.aliases)

    def _chain(self) -> Iterable[_Known]:
        known: _Known | None = self
        while known is not None:
            yield known
            known = known.outer

    def _own(self, memory: Memory) -> dict[_Place, _Fact]:
        if memory not in self.facts:
            self.facts[memory] = dict(next((each.facts[memory] for each in self._chain() if memory in each.facts), {}))
            self.index.add(memory, memory)
        return self.facts[memory]

    def get(self, access: Access, place: _Place) -> _Fact | None:
        return self._own(access.memory).get(place)

    def add(self, place: _Place, fact: _Fact) -> None:
        facts = self._own(fact.access.memory)
        facts[place] = fact
        if len(facts) > _MOST_KNOWN:
            del facts[next(iter(facts))]

    def forget(self, accesses: Iterable[Access]) -> None:
        """What some accesses may touch, in the trip that is under way of the loops around each fact."""
        for access in accesses:
            place = self.replacer.place(access.op) if isinstance(access.op, AffineAccess) else None
            for memory in {memory for each in self._chain() for memory in each.index.near(access.memory)}:
                facts = self._own(memory)
                for other, fact in list(facts.items()):
                    if not (place and place.is_beside(other)) and self._may_meet(fact.access, access):
                        del facts[other]

    def _may_meet(self, first: Access, second: Access) -> bool:
        with suppress(UndecidedError):
            return may_meet_in_trip(self.replacer.scope, first, second, first.domain.depth)
        return True


class _Replacer:
    def __init__(self, scope: Scope) -> None:
        self.scope, self.roles = scope, Roles()
        self.forwarded: dict[Value, None] = {}
        self._variables: dict[Value, int] = {}
        self._places: dict[Operation, _Place] = {}
        self._accesses: dict[Operation, list[Access]] = {}

    def place(self, op: AffineAccess) -> _Place:
        if op not in self._places:
            applied = simplest(op.access.subscripts, self.roles)
            parts = [_without_offset(self._over_variables(applied, expr)) for expr in applied.map.results]
            data = op.value if isinstance(op, WriteOp) else op.result
            self._places[op] = _Place(op.memref, data.type, tuple(x for x, _ in parts), tuple(n for _, n in parts))
        return self._places[op]

    def _over_variables(self, applied: Applied, expr: AffineExpr) -> AffineExpr:
        """With one numbering of the values for the whole function, so that equal subscripts are the same."""
        numbers = [self._variables.setdefault(value, len(self._variables)) for value in applied.operands]
        count = len(applied.dims)
        return simplify_expr(expr.replace(list(map(Dim, numbers[:count])), list(map(Symbol, numbers[count:]))))

    def accesses(self, ops: Iterable[Operation], keep: Callable[[Access], bool]) -> list[Access]:
        found: list[Access] = []
        for op in ops:
            if op not in self._accesses:
                self._accesses[op] = self.scope.own_accesses(op)
            found += filter(keep, self._accesses[op])
        return found

    def writes(self, ops: Iterable[Operation]) -> list[Access]:
        return self.accesses(ops, lambda access: access.kind == WRITE)

    def forward_in_region(self, region: Region, outer: _Known) -> None:
        """Each block starts from what its dominator ends with, less what the blocks between may write."""
        tree = DominatorTree(region)
        pending: list[tuple[Block, Block | None, _Known]] = [(region.entry, None, outer)]
        while pending:
            block, dominator, inherited = pending.pop()
            between = _blocks_between(dominator, block) if dominator else []
            is_near = between is not None and len(list(inherited._chain())) < _MOST_KNOWN
            known = _Known(self, inherited if is_near else None)
            known.forget(self.writes(op for each in between or () for op in each.walk()))
            self._forward_in_block(block, known)
            pending += [(child, block, known) for child in tree.children[block]]

    def _forward_in_block(self, block: Block, known: _Known) -> None:
        for op in block:
            if isinstance(op, AffineAccess):
                (access,), place = self.accesses([op], bool), self.place(op)
                if isinstance(op, WriteOp):
                    known.forget([access])
                    known.add(place, _Fact(access, op.value))
                elif fact := known.get(access, place):
                    if fact.access.kind == WRITE:
                        self.forwarded[op.memref] = None
                    op.result.replace_uses(fact.value)
                    op.erase()
                else:
                    known.add(place, _Fact(access, op.result))
            elif not op.is_isolated:
                # Only in a region that runs once does a write not come before everything else in it, a trip later.
                runs_once = isinstance(op, RunsOneRegion)
                known.forget(self.writes([op] if runs_once else op.walk()))
                for region in op.regions:
                    if region.blocks and op.is_registered:
                        self.forward_in_region(region, known)
                known.forget(self.writes(op.walk()[1:] if runs_once else ()))

    def erase_overwritten(self, block: Block) -> None:
        """Goes backwards, knowing the places that are written before anything can read them."""
        doomed = _Known(self)
        for op in reversed(block.ops):
            if isinstance(op, WriteOp):
                (access,), place = self.accesses([op], bool), self.place(op)
                if doomed.get(access, place):
                    op.erase()
                else:
                    doomed.add(place, _Fact(access, op.value))
            elif doomed.facts:
                doomed.forget(self.accesses(op.walk(), _may_read))


def _may_read(access: Access) -> bool:
    return access.kind == READ or not isinstance(access.op, WriteOp)


def _without_offset(expr: AffineExpr) -> tuple[AffineExpr, int]:
    if isinstance(expr, Const):
        return Const(0), expr.value
    base, offset = split_constant(expr, "+")
    return base, offset or 0


def _blocks_between(dominator: Block, block: Block) -> list[Block] | None:
    """Those that may run after one and before the other. None if they are too many."""
    found, pending = dict[Block, None](), block.predecessors
    while pending and len(found) <= _MOST_KNOWN:
        if (each := pending.pop()) is not dominator and each not in found:
            found[each] = None
            pending += each.predecessors
    return None if pending else list(found)


def _erase_if_unread(memref: Value) -> None:
    if memref.op is None or list(memref.op.effects() or ()) != [(ALLOCATE, memref)]:
        return
    for user in memref.uses:
        is_store = isinstance(user, WriteOp) and user.value is not memref
        if not is_store and list(user.effects() or ()) != [(FREE, memref)]:
            return
    for op in (*memref.users, memref.op):
        op.erase()
