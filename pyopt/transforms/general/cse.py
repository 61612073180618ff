"""Common subexpression elimination: a walk down the dominator tree, with a table of the ops that are in reach."""

from typing import NamedTuple, Self

from pyopt.define import DependsOnParent
from pyopt.ir import READ, WRITE, Block, Operation, Region
from pyopt.ir.dominance import DominatorTree
from pyopt.ir.effects import lasting_effect_in
from pyopt.passes.base import Pass, Statistic
from pyopt.transforms.general.equivalence import Key, outer_key, structure_key

_Known = dict[Key, Operation]


class CommonSubexpressionElimination(Pass, name="cse"):
    """Replace each op by an equal one that dominates it, and erase unused ops."""

    replaced = Statistic("num-cse'd", "Ops replaced by an equal one")
    erased = Statistic("num-dce'd", "Unused ops erased")

    def run(self, op: Operation) -> None:
        search = _Search().run(op)
        self.replaced.add(self, search.twins)
        self.erased.add(self, len(search.doomed) - search.twins)


def eliminate_common_subexpressions(root: Operation) -> bool:
    """Gives whether anything inside `root` changed."""
    return bool(_Search().run(root).doomed)


class _Summary(NamedTuple):
    """What is known of an op together with all inside it."""

    size: int
    effects: frozenset[str]
    lasts: bool
    """Whether it may do more than read and use memory of its own."""


_PURE = _Summary(1, frozenset(), False)
_UNKNOWN = _Summary(1, frozenset([WRITE]), True)


class _Search:
    def __init__(self) -> None:
        self.doomed: list[Operation] = []
        self.twins = 0
        """How many of those were replaced."""
        self.summaries: dict[Operation, _Summary] = {}
        """Kept, so that a nest is not searched again at each level."""
        self.nested_keys: dict[Operation, Key] = {}

    def run(self, root: Operation) -> Self:
        for region in root.regions:
            self.visit_region(region, {})
        for op in self.doomed:
            op.erase()
        return self

    def visit_region(self, region: Region, known: _Known) -> None:
        """`known` holds the ops that dominate the one in hand, in order of insertion, so a scope ends by popping."""
        if not region.blocks:
            return
        children = DominatorTree(region).children if len(region.blocks) > 1 else {}
        outer = len(known)
        pending = [(region.entry, outer)]
        while pending:
            block, inherited = pending.pop()
            _truncate(known, inherited)
            self.visit_block(block, known)
            pending += [(child, len(known)) for child in reversed(children.get(block, ()))]
        _truncate(known, outer)

    def visit_block(self, block: Block, known: _Known) -> None:
        reads: _Known = {}  # Those of this block since its last write.
        positions: _Known = {}  # Those that have no twin in another block.
        for op in block:
            if op.regions and not op.is_sealed:
                visible = {} if op.is_isolated or not op.is_registered else known
                for region in op.regions:
                    self.visit_region(region, visible)
            if op.is_terminator:
                continue
            size, effects, lasts = self.summary(op)
            if op.is_unused and not lasts and "sym_name" not in op.attrs:
                self.doomed.append(op)
                continue
            table = positions if isinstance(op, DependsOnParent) else known
            if WRITE in effects:
                reads.clear()
            if effects == {READ} and not op.has_recursive_effects:
                table = reads
            elif effects:
                continue
            if not op.regions:
                twin = table.setdefault(structure_key(op), op)
            elif all(len(region.blocks) <= 1 for region in op.regions):
                twin = self.nested_twin(op, size, table)
            else:
                continue
            if twin is not op:
                for old, new in zip(op.results, twin.results):
                    old.replace_uses(new)
                self.twins += 1
                self.doomed.append(op)

    def nested_twin(self, op: Operation, size: int, table: _Known) -> Operation:
        """Looks inside an op only once another is as large and looks the same from outside."""
        first = table.setdefault((size, outer_key(op)), op)
        if first is op:
            return op
        if first not in self.nested_keys:
            self.nested_keys[first] = structure_key(first)
        key = structure_key(op)
        return first if key == self.nested_keys[first] else table.setdefault(key, op)

    def summary(self, op: Operation) -> _Summary:
        if not op.regions and op.is_pure:
            return _PURE
        if op in self.summaries:
            return self.summaries[op]
        own = op.effects()
        if own is None:
            return _UNKNOWN
        size, effects = 1, {effect.kind for effect in own}
        lasts = bool(own) and lasting_effect_in(op) is not None
        for inner in [self.summary(inner) for region in op.regions for block in region.blocks for inner in block]:
            size += inner.size
            if op.has_recursive_effects:
                effects |= inner.effects
                lasts |= inner.lasts
        summary = self.summaries[op] = _Summary(size, frozenset(effects), lasts)
        return summary


def _truncate(known: _Known, size: int) -> None:
    for _ in range(len(known) - size):
        known.popitem()
