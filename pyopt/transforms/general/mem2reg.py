"""Builds SSA form for memory that holds one value, by the method of Cytron et al., pruned by liveness."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

from pyopt.define import Branch, PromotableAccess, PromotableAllocation
from pyopt.ir import Block, Builder, Operation, Value
from pyopt.ir.blocks import in_block_order
from pyopt.ir.dominance import Dominance, DominatorTree
from pyopt.passes.base import InertOption, Pass, Statistic


class Mem2Reg(Pass, name="mem2reg"):
    """Turn stack memory that holds one value, and is only loaded and stored, into values and block arguments."""

    region_simplify = InertOption(True, "regions are left as they are, as MLIR 22 leaves them", (True, False))

    promoted = Statistic("promoted slots", "Allocations turned into values")
    arguments = Statistic("new block args", "Block arguments added where values meet")

    def run(self, op: Operation) -> None:
        dominance = Dominance()
        pending = deque(op.find(PromotableAllocation))
        while pending:
            allocation = pending.popleft()
            if allocation.parent is None or allocation.parent.parent is None:
                continue
            accesses = _plain_accesses(allocation)
            if accesses is None:
                continue
            stored = [value for access in accesses if (value := access.stored_value())]
            promotion = _Promotion(allocation, accesses, dominance.tree(allocation.parent.parent))
            if promotion.run():
                self.promoted.add(self)
                self.arguments.add(self, promotion.new_arguments)
                # Memory whose address was kept in this slot no longer escapes through it.
                pending += [value.op for value in dict.fromkeys(stored) if isinstance(value.op, PromotableAllocation)]


def _plain_accesses(allocation: PromotableAllocation) -> list[PromotableAccess] | None:
    """All users, if each loads or stores the whole value and stands in the allocation's own region."""
    slot, type, owner = allocation.result, allocation.slot_type(), allocation.parent_op
    if type is None or owner is None or owner.has_graph_regions:
        return None
    accesses = []
    for user, count in slot.uses.items():
        if not isinstance(user, PromotableAccess) or count > 1 or user.accessed_slot() is not slot:
            return None
        if user.block.parent is not allocation.block.parent or (user.stored_value() or user.result).type is not type:
            return None
        accesses.append(user)
    return accesses


Definition = Value | Operation
"""What a load sees: a new block argument, a store, or the allocation itself."""


class _Promotion:
    def __init__(self, allocation: PromotableAllocation, accesses: list[PromotableAccess], tree: DominatorTree) -> None:
        self.allocation, self.accesses, self.tree = allocation, accesses, tree
        self.default: Value | None = None
        self.new_arguments = 0
        self.at_start: dict[Block, Definition] = {}
        self.last_in: dict[Block, Definition] = {allocation.block: allocation}
        self.loads: dict[Operation, Definition | None] = {}
        """With the definition before each in its block, if there is one."""
        for access in in_block_order(accesses):
            if access.stored_value():
                self.last_in[access.block] = access
            else:
                self.loads[access] = self.last_in.get(access.block)

    def run(self) -> bool:
        joins = self.joins()
        branches = [user for block in joins for user in block.uses]
        if not all(isinstance(branch, Branch) for branch in branches):
            return False
        type = self.allocation.slot_type()
        assert type is not None
        self.at_start = {block: block.add_argument(type, self.allocation.loc) for block in joins}
        self.new_arguments = len(joins)
        for branch in dict.fromkeys(branches):
            assert isinstance(branch, Branch)
            value = self.value_of(self.last_in.get(branch.block) or self.entering(branch.block))
            for at, successor in enumerate(branch.successors):
                if successor in joins:
                    branch.set_successor_operands(at, [*branch.successor_operands(at), value])
        for load, definition in self.loads.items():
            value = self.value_of(definition or self.entering(load.block))
            # Only in a block that never runs can a load be stored before it is made.
            load.result.replace_uses(self.value_of(self.allocation) if value is load.result else value)
        for op in (*self.accesses, self.allocation):
            op.erase()
        return True

    def joins(self) -> dict[Block, None]:
        """The blocks where two definitions meet, and from which a load may see them."""
        live = self.live_in(load.block for load, definition in self.loads.items() if definition is None)
        found: dict[Block, None] = {}
        pending = list(self.last_in) if live else []
        while pending:
            for block in self.tree.frontier(pending.pop()):
                if block in live and block not in found:
                    found[block] = None
                    pending.append(block)
        return found

    def live_in(self, readers: Iterable[Block]) -> set[Block]:
        pending, live = list(readers), set[Block]()
        while pending:
            if (block := pending.pop()) not in live:
                live.add(block)
                pending += [source for source in block.predecessors if source not in self.last_in]
        return live

    def entering(self, block: Block) -> Definition:
        """A block that is no join sees what its immediate dominator leaves."""
        path: list[Block] = []
        found = self.at_start.get(block)
        while found is None:
            path.append(block)
            if (above := self.tree.immediate_dominator(block)) is None:
                found = self.allocation
            else:
                block, found = above, self.last_in.get(above) or self.at_start.get(above)
        self.at_start.update(dict.fromkeys(path, found))
        return found

    def value_of(self, definition: Definition) -> Value:
        if isinstance(definition, Value):
            return definition
        if isinstance(definition, PromotableAccess) and (stored := definition.stored_value()):
            return stored
        if self.default is None:
            builder = Builder(loc=self.allocation.loc).move_to_start(self.allocation.block)
            self.default = builder(self.allocation.default_value())
        return self.default
