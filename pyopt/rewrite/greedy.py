"""Applies folds and patterns, and erases dead ops, until nothing changes."""

from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from typing import Any

from pyopt.ir import Block, Operation, Value
from pyopt.ir.effects import is_removable, lasting_effect_in
from pyopt.ir.interned import Interned
from pyopt.rewrite.constants import hoist_constants
from pyopt.rewrite.listeners import fired
from pyopt.rewrite.regions import erase_unreachable_blocks, simplify_region
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import FOLDS, Pattern, RuleSet, load_rewrites

Patterns = Iterable[Pattern] | RuleSet[Callable[[Any, Rewriter], bool]]

_SHALLOW = 8
_MOST_CHANGES_IN_PLACE = 100_000
"""To one op in one sweep. Beyond that, a pattern claims a change that it did not make, or two undo each other."""


class GreedyOptions(Interned):
    """MLIR: GreedyRewriteConfig."""

    top_down: bool = False
    region_simplify: str = "aggressive"  # or "normal", which merges no blocks, or "disabled"
    max_iterations: int = 10  # Negative for no limit, as is the next.
    max_rewrites: int = -1
    fold: bool = True
    cse_constants: bool = True
    match_upstream: bool = False


def apply_greedily(root: Operation, patterns: Patterns = (), options: GreedyOptions | None = None) -> bool:
    """Rewrites the ops inside `root`. Gives whether that settled within the limits. MLIR: applyPatternsGreedily."""
    driver = _Driver(root, patterns if isinstance(patterns, RuleSet) else RuleSet(patterns), options or GreedyOptions())
    iterations = 0
    while iterations != driver.options.max_iterations:
        if not driver.sweep():
            return True
        iterations += 1
    return False


def apply_once(root: Operation, patterns: Iterable[Pattern]) -> None:
    """Tries the patterns on each op inside `root` and on the ops that they insert, with no folding or clean-up.

    MLIR: walkAndApplyPatterns.
    """
    rules = RuleSet(patterns)
    pending = root.walk()[:0:-1]
    new: list[Operation] = []

    class Recorder(Rewriter):
        def inserted(self, op: Operation) -> None:
            new.extend(op.walk())

    rewriter = Recorder()
    while pending:
        op = pending.pop()
        if op.parent is not None:
            for rule in rules.for_class(type(op)):
                if rule.function(op, rewriter.move_to(op)):
                    fired("pattern", rule, op)
                    break
            pending += reversed(new)
            new.clear()


def apply_to_ops(root: Operation, ops: Iterable[Operation], patterns: Patterns) -> None:
    """Folds and rewrites only some ops inside `root`, and those that this makes. MLIR: applyOpPatternsGreedily."""
    chosen = dict.fromkeys(ops)

    class Strict(_Driver):
        def inserted(self, op: Operation) -> None:
            chosen[op] = None
            super().inserted(op)

        def move_block(self, block: Block, args: Sequence[Value] = ()) -> None:
            chosen.update(dict.fromkeys(block))
            super().move_block(block, args)

    driver = Strict(root, patterns if isinstance(patterns, RuleSet) else RuleSet(patterns), GreedyOptions())
    driver.worklist = dict(chosen)
    while driver.worklist:
        op, _ = driver.worklist.popitem()
        if op.parent is not None and op in chosen:
            driver.visit(op)


def apply_from_ops(root: Operation, ops: Iterable[Operation], patterns: Patterns, options: GreedyOptions) -> None:
    """Starts at some ops inside `root`, and goes on with whatever their changes touch."""
    driver = _Driver(root, patterns if isinstance(patterns, RuleSet) else RuleSet(patterns), options)
    driver.worklist = dict.fromkeys(ops)
    while driver.worklist or driver.enclosing:
        op, _ = (driver.worklist or driver.enclosing).popitem()
        if op.parent is not None and op is not root:
            driver.visit(op)


class _Driver(Rewriter):
    """Each sweep visits every op once, and again whenever a change may have made a rewrite apply to it.

    Later sweeps leave out the inside of each function, or other isolated op, in which the last one changed nothing.
    """

    def __init__(
        self, root: Operation, patterns: RuleSet[Callable[[Any, Rewriter], bool]], options: GreedyOptions
    ) -> None:
        super().__init__()
        self.root, self.patterns, self.options = root, patterns, options
        self.match_upstream = options.match_upstream
        self.worklist: dict[Operation, None] = {}  # The last is visited first.
        # Ops around a change wait until the worklist is empty, or a long body would be looked through for each.
        self.enclosing: dict[Operation, None] = {}
        self.deep_effects: dict[Operation, Operation] = {}
        """For some ops that cannot be erased, the op far inside that is the reason."""
        self.changes_in_place: dict[Operation, int] = {}
        self.touched: set[Operation | None] | None = None
        """The ops in or on which the last sweep changed something. None if all are to be visited."""

    def ops_to_sweep(self) -> list[Operation]:
        children_first = not self.options.top_down
        if self.touched is None:
            return self.root.walk(children_first=True)[:-1] if children_first else self.root.walk()[1:]
        unsettled: set[Operation] = set()
        for op in self.touched:
            while op is not None and op not in unsettled:
                unsettled.add(op)
                op = op.parent_op
        found: list[Operation] = []

        def collect(outer: Operation) -> None:
            for op in (op for region in outer.regions for block in region.blocks for op in block):
                if not children_first:
                    found.append(op)
                if op.regions and (op in unsettled or not op.is_isolated):
                    collect(op)
                if children_first:
                    found.append(op)

        collect(self.root)
        return found

    def sweep(self) -> bool:
        options = self.options
        ops = self.ops_to_sweep()
        touched = self.touched = set()
        self.deep_effects.clear()
        self.changes_in_place.clear()
        for dialect in dict.fromkeys([op.dialect for op in ops]):
            load_rewrites(dialect)
        if options.cse_constants:
            hoist_constants(ops, Rewriter())
        branching = [region for op in (self.root, *ops) for region in op.regions if len(region.blocks) > 1]
        changed = False
        if options.region_simplify != "disabled":
            # First, because in an unreachable block an op may use its own result, which no rewrite expects.
            for region in branching:
                changed |= erase_unreachable_blocks(region, self)
        self.worklist = dict.fromkeys(reversed(ops) if options.top_down else ops)
        rewrites = 0
        while (self.worklist or self.enclosing) and rewrites != options.max_rewrites:
            if not self.worklist:
                touched.update(self.enclosing)
                self.worklist, self.enclosing = self.enclosing, {}
            op, _ = self.worklist.popitem()
            if (block := op.parent) is not None and op is not self.root and self.visit(op):
                touched.update((op, block.parent_op))
                rewrites += 1
        if options.region_simplify != "disabled":
            for region in branching:
                is_in_place = region.parent is self.root or (region.parent and region.parent.parent)
                if is_in_place and simplify_region(region, self, options.region_simplify == "aggressive"):
                    touched.add(region.parent)
                    changed = True
        if rewrites == options.max_rewrites:
            self.touched = None
        return changed or rewrites > 0

    def visit(self, op: Operation) -> bool:
        if not op.is_terminator and op.is_unused and self.is_removable(op):
            return self.erase(op)
        kind = type(op)
        if self.options.fold and (FOLDS.for_class(kind) or op.is_commutative) and self.fold(op):
            return True
        for rule in self.patterns.for_class(kind):
            self.block, self.before, self.loc = op.parent, op, op.loc
            if rule.function(op, self):
                if op.parent is not None:
                    self.count_change(op, rule)
                    self.modified(op)
                return fired("pattern", rule, op)
        return False

    def count_change(self, op: Operation, rule: Pattern) -> None:
        changes = self.changes_in_place[op] = self.changes_in_place.get(op, 0) + 1
        if changes > _MOST_CHANGES_IN_PLACE:
            raise op.error(f"never settles: pattern '{rule.name}' must give False once it has nothing to change")

    def is_removable(self, op: Operation) -> bool:
        """Looks through a deep nest once a sweep, not once for each level. A stale answer only delays an erasure."""
        if not op.has_recursive_effects or "sym_name" in op.attrs:
            return is_removable(op)
        if (known := self.deep_effects.get(op)) and known.parent is not None:
            return False
        culprit = lasting_effect_in(op)
        if culprit is not None and culprit is not op:
            between = list(takewhile(lambda outer: outer is not op, culprit.ancestors()))
            self.deep_effects.update(dict.fromkeys(between[_SHALLOW:], culprit))
        return culprit is None

    def modified(self, op: Operation) -> None:
        self.worklist[op] = None
        self.revisit_around(op)

    def revisit_around(self, op: Operation) -> None:
        if op is not self.root and (outer := op.parent_op) is not None and outer is not self.root:
            self.enclosing[outer] = None

    def inserted(self, op: Operation) -> None:
        for each in op.walk(children_first=True) if op.regions else (op,):
            self.worklist[each] = None
        self.revisit_around(op)

    def erasing(self, op: Operation) -> None:
        self.revisit_around(op)
        for each in op.walk() if op.regions else (op,):
            for value in each.operands:
                if value.op is not None and len(value.uses) <= 2:
                    self.worklist[value.op] = None
