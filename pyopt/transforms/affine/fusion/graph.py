"""The ops of a block, and what keeps them in order. MLIR: MemRefDependenceGraph."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from pyopt.analysis.alias import Memory, MemoryIndex
from pyopt.analysis.polyhedral.dependences import Dependence, dependence
from pyopt.analysis.polyhedral.scope import Access, Scope
from pyopt.dialects import memref
from pyopt.dialects.affine import AffineForOp, AffineIfOp
from pyopt.dialects.affine.memory import ReadOp
from pyopt.ir import READ, WRITE, Operation, Value
from pyopt.ir.blocks import in_block_order
from pyopt.transforms.loops.base import Obstacle, broken
from pyopt.transforms.loops.footprint import AffineAccess

Use = tuple[Memory, str]
"""Some memory, and whether it is read or written."""


class Node:
    """An op of the block. All of this is kept up as slices come in, so that a large nest is not walked again."""

    def __init__(self, op: Operation) -> None:
        self.op = op
        self.accesses: dict[Use, dict[Operation, Access]] = {}
        self.loads: dict[Value, dict[Operation, Access]] = {}
        self.stores: dict[Value, dict[Operation, Access]] = {}
        """The affine ones, under the memref that each names."""
        self.inputs: set[Value] = set()
        self.size, self.has_conditional = 0, False

    @property
    def loop(self) -> AffineForOp:
        assert isinstance(self.op, AffineForOp)
        return self.op

    @property
    def is_fusible(self) -> bool:
        return isinstance(self.op, AffineForOp) and not self.op.results and self.op.parent is not None

    def all_accesses(self) -> list[Access]:
        return [access for each in self.accesses.values() for access in each.values()]


class Graph:
    def __init__(self, scope: Scope) -> None:
        self.scope, self.block = scope, scope.block
        self.nodes = {op: Node(op) for op in self.block}
        self._users: dict[str, MemoryIndex[tuple[Node, Memory]]] = {
            kind: MemoryIndex(scope.aliases) for kind in (READ, WRITE)
        }
        for op, node in self.nodes.items():
            self.add(node, op.walk())

    def add(self, node: Node, ops: Iterable[Operation]) -> None:
        for op in ops:
            node.size += 1
            node.inputs.update(value for value in op.operands if value.block is self.block)
            node.has_conditional |= isinstance(op, AffineIfOp)
            for access in self.scope.own_accesses(op):
                if not (known := node.accesses.setdefault((access.memory, access.kind), {})):
                    self._users[access.kind].add((node, access.memory), access.memory)
                # An op that touches two parts of one memory may touch any.
                known[op] = access._replace(element=None, rank=0, is_exact=False) if op in known else access
                if isinstance(op, AffineAccess):
                    (node.loads if isinstance(op, ReadOp) else node.stores).setdefault(op.memref, {})[op] = access

    def drop(self, node: Node, memory: Memory) -> None:
        """Forgets all the node's accesses to it."""
        for kind in READ, WRITE:
            self._users[kind].remove((node, memory), memory)
            for op in node.accesses.pop((memory, kind), ()):
                if isinstance(op, AffineAccess):
                    (node.loads if kind == READ else node.stores).pop(op.memref, None)

    def drop_all(self, node: Node) -> None:
        node.size = 0
        for memory, _ in list(node.accesses):
            self.drop(node, memory)

    def in_order(self, nodes: Iterable[Node]) -> list[Node]:
        return [self.nodes[op] for op in in_block_order({node.op for node in nodes})]

    def users(self, memory: Memory, kinds: Iterable[str] = (READ, WRITE)) -> Iterator[tuple[Node, Use]]:
        """The nodes that may read or write it, each with the memory that it names."""
        for kind in kinds:
            for node, other in self._users[kind].near(memory):
                if other is memory or self.scope.aliases.may_meet(memory, other):
                    yield node, (other, kind)

    def rivals(self, use: Use) -> Iterator[tuple[Node, Use]]:
        return self.users(use[0], (READ, WRITE) if use[1] == WRITE else (WRITE,))

    def neighbours(self, node: Node) -> set[Node]:
        return {other for use in node.accesses for other, _ in self.rivals(use)} - {node}

    def pairs(self, node: Node, other: Node, memory: Memory | None = None) -> Iterator[tuple[Access, Access]]:
        """An access of each that may touch the same memory, where one writes. It takes time for the first node only."""
        uses = node.accesses if memory is None else [(memory, READ), (memory, WRITE)]
        for use in uses:
            rivals = [other.accesses[its] for each, its in self.rivals(use) if each is other]
            for access in node.accesses.get(use, {}).values():
                yield from ((access, rival) for each in rivals for rival in each.values())

    def conflict(self, node: Node, other: Node, memory: Memory | None = None) -> Dependence | None:
        """A reason in memory that two nodes must keep their order."""
        if memory is None and len(other.accesses) < len(node.accesses):
            node, other = other, node
        for pair in self.pairs(node, other, memory):
            first, second = pair if node.op.is_before(other.op) else reversed(pair)
            if found := dependence(self.scope, first, second, True):
                return found
        return None

    def dependents(self, node: Node, memory: Memory, later: bool = True) -> list[Node]:
        """The nodes after this one, or before it, that conflict with it over some memory."""
        others = {other for other, _ in self.users(memory)} - {node}
        return [each for each in others if node.op.is_before(each.op) == later and self.conflict(node, each, memory)]

    def meeting_point(self, first: Node, second: Node) -> Operation:
        """The op that two nests can both go in front of. MLIR: getFusedLoopNestInsertionPoint."""
        between, op = [], first.op.next
        while op is not None and op is not second.op:
            between += [self.nodes[op]] if op in self.nodes else []  # An op that fusing made can stay where it is.
            op = op.next
        limit = next(self._conflicts(first, between), None)
        if limit is None:
            return second.op
        staying = between[between.index(limit[0]) :]
        for _, found in self._conflicts(second, staying):
            raise broken(found, "and the first of them must stay between the two nests")
        for node in staying:
            if not second.inputs.isdisjoint(node.op.results):
                raise Obstacle("it needs the result of an op that must stay between the two nests", node.op)
        return limit[0].op

    def _conflicts(self, node: Node, others: list[Node]) -> Iterator[tuple[Node, Dependence]]:
        """It looks at the accesses of whichever side has fewer."""
        if len(node.accesses) < sum(len(other.accesses) for other in others):
            others = list(filter(self.neighbours(node).__contains__, others))
        return ((other, found) for other in others if (found := self.conflict(node, other)))

    def is_local(self, buffer: Memory) -> bool:
        """Whether it is allocated in this block, and only affine loads and stores use it."""
        if not isinstance(buffer, Value) or not isinstance(buffer.op, memref.Allocation):
            return False
        uses = buffer.uses.items()
        return buffer.block is self.block and all(
            isinstance(user, AffineAccess) and user.memref is buffer and count == 1 for user, count in uses
        )

    def is_read_after(self, buffer: Memory, start: Node, ignored: Node) -> bool:
        """Whether anything but `ignored` may see what it holds after `start`."""
        if not self.is_local(buffer):
            return True
        return any(node is not ignored and start.op.is_before(node.op) for node, _ in self.users(buffer, [READ]))
