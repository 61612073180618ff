"""Blocks, which are linked lists of ops, and regions, which are lists of blocks."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

from pyopt.ir.interned import Type
from pyopt.ir.locations import UNKNOWN, Origin
from pyopt.ir.values import BlockArgument, Value

if TYPE_CHECKING:
    from pyopt.ir.operation import Operation

OpT = TypeVar("OpT", bound="Operation")

_ORDER_GAP = 1 << 32


class Block:
    __slots__ = ("args", "first", "last", "parent", "uses")

    def __init__(self, types: Iterable[Type] = (), loc: Origin = UNKNOWN) -> None:
        self.args: list[Value] = []
        for type in types:
            self.args.append(BlockArgument(type, self, len(self.args), loc))
        self.first: Operation | None = None
        self.last: Operation | None = None
        self.parent: Region | None = None
        self.uses: dict[Operation, int] = {}
        """Each terminator that branches here, and by how many edges."""

    def __iter__(self) -> Iterator[Operation]:
        """The ops in order. The current one may be erased or moved; use `ops` to change others."""
        op = self.first
        while op is not None:
            following = op.next
            yield op
            op = following

    @property
    def ops(self) -> list[Operation]:
        return list(self)

    @property
    def terminator(self) -> Operation:
        """The last op of a block that is known to have one."""
        assert self.last is not None
        return self.last

    @property
    def parent_op(self) -> Operation | None:
        return self.parent.parent if self.parent else None

    @property
    def is_entry(self) -> bool:
        return self.parent is not None and self.parent.blocks[0] is self

    @property
    def arg_types(self) -> list[Type]:
        return [arg.type for arg in self.args]

    @property
    def successors(self) -> tuple[Block, ...]:
        return self.last.successors if self.last else ()

    @property
    def predecessors(self) -> list[Block]:
        """One entry for each edge."""
        return [op.parent for op, edges in self.uses.items() if op.parent for _ in range(edges)]

    def add_argument(self, type: Type, loc: Origin = UNKNOWN, at: int | None = None) -> Value:
        argument = BlockArgument(type, self, len(self.args), loc)
        if at is None:
            self.args.append(argument)
        else:
            self._set_arguments([*self.args[:at], argument, *self.args[at:]])
        return argument

    def erase_arguments(self, positions: Collection[int]) -> None:
        dropped = set(positions)
        self._set_arguments([arg for arg in self.args if arg.index not in dropped])

    def _set_arguments(self, args: list[Value]) -> None:
        self.args = args
        for at, arg in enumerate(args):
            arg.index = at

    def insert(self, op: Operation, before: Operation | None = None) -> None:
        """Links in an op that is in no block: at the end, unless `before` is given."""
        previous = self.last if before is None else before.prev
        op.parent, op.prev, op.next, op.order = self, previous, before, None
        if previous is None:
            self.first = op
        else:
            previous.next = op
        if before is None:
            self.last = op
        else:
            before.prev = op

    def remove(self, op: Operation) -> None:
        if op.prev is None:
            self.first = op.next
        else:
            op.prev.next = op.next
        if op.next is None:
            self.last = op.prev
        else:
            op.next.prev = op.prev
        op.parent = op.prev = op.next = None

    def split(self, before: Operation | None) -> Block:
        """Moves `before` and all after it to a new block, placed after this one."""
        rest = Block()
        while before is not None:
            op, before = before, before.next
            self.remove(op)
            rest.insert(op)
        if self.parent:
            self.parent.insert(rest, after=self)
        return rest

    def take_place_of(self, other: Block) -> None:
        """Takes the position, arguments and incoming edges of a block of its region. That one keeps only its ops."""
        assert self.parent is not None and not self.args
        blocks = self.parent.blocks
        blocks.remove(self)
        blocks[blocks.index(other)] = self
        self.args, other.args, other.parent = other.args, [], None
        for arg in self.args:
            assert isinstance(arg, BlockArgument)
            arg.owner = self
        for branch in list(other.uses):
            branch.set_successors([self if target is other else target for target in branch.successors])

    def order_of(self, op: Operation) -> int:
        """A number that grows along the block. New ops are numbered on demand, in the gap between their neighbours."""
        if op.order is None:
            start = op
            while start.prev is not None and start.prev.order is None:
                start = start.prev
            run: list[Operation] = []
            end: Operation | None = start
            while end is not None and end.order is None:
                run.append(end)
                end = end.next
            low = start.prev.order if start.prev else None
            high = end.order if end else None
            if low is None:
                low = (high or 0) - _ORDER_GAP * (len(run) + 1)
            step = _ORDER_GAP if high is None else (high - low) // (len(run) + 1)
            if step == 0:
                run, step = self.ops, _ORDER_GAP
            for at, each in enumerate(run, 1):
                each.order = low + at * step
        assert op.order is not None
        return op.order

    def walk(self) -> list[Operation]:
        """Every op inside, parents first."""
        found: list[Operation] = []
        self.collect(found, False)
        return found

    def collect(self, found: list[Operation], children_first: bool) -> None:
        """Appends every op inside. It does not recurse, as callers outside pyopt have Python's usual limit."""
        op = self.first
        pending: list[tuple[Operation | None, Operation | None]] = []  # An op that ends, and the one to go on with.
        while True:
            while op is not None:
                if not op.regions:
                    found.append(op)
                    op = op.next
                    continue
                if not children_first:
                    found.append(op)
                pending.append((op if children_first else None, op.next))
                if len(op.regions) == 1 and len(blocks := op.regions[0].blocks) == 1:
                    op = blocks[0].first
                else:
                    pending += [(None, block.first) for region in op.regions[::-1] for block in region.blocks[::-1]]
                    op = None
            if not pending:
                return
            ended, op = pending.pop()
            if ended is not None:
                found.append(ended)

    def erase(self) -> None:
        """Erases the ops, and takes the block out of its region."""
        for op in self:
            op.erase()
        if self.parent:
            self.parent.remove(self)


class Region:
    __slots__ = ("blocks", "parent")

    def __init__(self, *blocks: Block) -> None:
        self.blocks = list(blocks)
        self.parent: Operation | None = None
        for block in blocks:
            block.parent = self

    @property
    def entry(self) -> Block:
        return self.blocks[0]

    def insert(self, block: Block, after: Block | None = None) -> Block:
        """Adds a block that is in no region: at the end, unless `after` is given."""
        block.parent = self
        if after is None or after is self.blocks[-1]:
            self.blocks.append(block)
        else:
            self.blocks.insert(self.blocks.index(after) + 1, block)
        return block

    def remove(self, block: Block) -> Block:
        self.blocks.remove(block)
        block.parent = None
        return block

    def set_blocks(self, blocks: Iterable[Block]) -> None:
        self.blocks = list(blocks)
        for block in self.blocks:
            block.parent = self

    def take(self) -> Region:
        """A new region with this one's blocks, to give to another op. This one is left empty."""
        blocks, self.blocks = self.blocks, []
        return Region(*blocks)

    def walk(self) -> list[Operation]:
        """Every op inside, parents first."""
        found: list[Operation] = []
        for block in self.blocks:
            block.collect(found, False)
        return found

    def defines(self, value: Value) -> bool:
        """Whether `value` is defined in this region, at any depth."""
        block = value.block
        while block is not None and block.parent is not self:
            op = block.parent_op
            block = op.parent if op else None
        return block is not None

    def captures(self) -> list[Value]:
        """The values from outside that are used inside."""
        ops = self.walk()
        inner = {*self.blocks, *(block for op in ops for region in op.regions for block in region.blocks)}
        return list(dict.fromkeys(value for op in ops for value in op.operands if value.block not in inner))

    def clone(self, mapping: dict[Value, Value] | None = None) -> Region:
        """A copy. `mapping` replaces values from outside, and learns the copy of each value inside."""
        mapping = {} if mapping is None else mapping
        copies = {block: Block() for block in self.blocks}
        for block, copy in copies.items():
            for arg in block.args:
                mapping[arg] = copy.add_argument(arg.type, arg.loc)
        for block, copy in copies.items():
            for op in block:
                twin = op.clone(mapping)
                if op.successors:
                    twin.set_successors([copies[target] for target in op.successors])
                copy.insert(twin)
        region = Region(*copies.values())
        if len(copies) > 1 or (self.parent and self.parent.has_graph_regions):
            # Here a use may be listed before its definition.
            for op in region.walk():
                op.set_operands([mapping.get(value, value) for value in op.operands])
        return region


def in_block_order(ops: Collection[OpT]) -> list[OpT]:
    """Sorted so that those of one block are in its order."""
    for op in ops:
        op.block.order_of(op)  # First, because numbering one op may renumber others.
    return sorted(ops, key=lambda op: op.block.order_of(op))
