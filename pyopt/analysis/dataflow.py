"""Sparse forward dataflow: one fact for each value, found by following values from their definitions to their uses.

The solver is optimistic: a block is dead, and a value has no fact, until it is shown otherwise. So it finds facts that
hold round loops, and those that only dead branches would spoil. It knows how values move, from the interfaces `Branch`,
`RegionBranch`, `CallLike` and `CallableLike`. An analysis adds the lattice, and what each op computes.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Generic, TypeVar

from pyopt.analysis.call_graph import CallGraph
from pyopt.define import Branch, CallableLike, CallLike, RegionBranch, ReturnLike
from pyopt.ir import Block, Operation, Region, Value

Fact = TypeVar("Fact")

_MOST_CHANGES = 16
"""A fact that keeps growing, like the range of a counter, is given up. So any lattice will do, however high."""


class DataFlowAnalysis(Generic[Fact]):
    """Subclass this with `unknown`, `join` and `transfer`. MLIR: SparseForwardDataFlowAnalysis and DeadCodeAnalysis.

    Facts are compared with `==`. Given weaker facts, `transfer` must not give stronger ones.
    """

    def unknown(self, value: Value) -> Fact:
        """What holds for any value of this one's type. MLIR: setToEntryState."""
        raise NotImplementedError

    def join(self, value: Value, first: Fact, second: Fact) -> Fact:
        """The strongest fact that follows from either of two."""
        raise NotImplementedError

    def transfer(self, op: Operation, operands: Sequence[Fact]) -> Sequence[Fact] | None:
        """The facts of an op's results, or None if nothing is known. It is not asked of calls, or ops with regions."""
        raise NotImplementedError

    def integer(self, fact: Fact) -> int | None:
        """The one number that a value with this fact can be, by which a branch is known not to be taken."""
        return None

    def made_by_owner(self, value: Value, facts: Mapping[Value, Fact]) -> Fact:
        """For an argument or result that nothing is sent to, such as a counter. It may rest on its op's operands.

        MLIR: visitNonControlFlowArguments.
        """
        return self.unknown(value)

    def solve(self, root: Operation) -> dict[Value, Fact]:
        """The facts of the values inside an op. One that is missing is never computed."""
        return _Solver(self, root).facts


class _Solver(Generic[Fact]):
    """MLIR: DataFlowSolver."""

    def __init__(self, analysis: DataFlowAnalysis[Fact], root: Operation) -> None:
        self.analysis, self.graph = analysis, CallGraph(root)
        self.facts: dict[Value, Fact] = {}
        self.changes: Counter[Value] = Counter()
        self.live: set[Block] = set()
        self.exits: dict[Region, set[Operation]] = {}
        self.pending: list[Operation] = []
        if not root.is_isolated:
            self.give_up(value for region in root.regions for value in region.captures())
        self.root = root
        self.enter_all(root)
        while self.pending:
            op = self.pending.pop()
            if op.parent in self.live:
                self.visit(op)

    # Facts

    def learn(self, value: Value, fact: Fact) -> None:
        if value in self.facts:
            old = self.facts[value]
            if old is fact or (fact := self.analysis.join(value, old, fact)) == old:
                return
            self.changes[value] += 1
            if self.changes[value] > _MOST_CHANGES and (fact := self.analysis.unknown(value)) == old:
                return
        self.facts[value] = fact
        self.pending += value.uses

    def give_up(self, values: Iterable[Value]) -> None:
        for value in values:
            self.learn(value, self.analysis.unknown(value))

    def flow(self, sources: Sequence[Value], inputs: Sequence[Value], receivers: Sequence[Value]) -> None:
        """The `inputs` take the facts of `sources`. The other `receivers` are made by their op."""
        if len(inputs) < len(receivers):
            given = set(inputs)
            for value in receivers:
                if value not in given:
                    self.learn(value, self.analysis.made_by_owner(value, self.facts))
        for source, target in zip(sources, inputs):
            if source in self.facts:
                self.learn(target, self.facts[source])

    def integer(self, value: Value) -> int | None:
        return self.analysis.integer(self.facts[value]) if value in self.facts else None

    def awaits(self, op: Operation, forwarded: Iterable[range]) -> bool:
        """Whether an operand that may choose the way on has no fact yet."""
        passed = {at for span in forwarded for at in span}
        return any(value not in self.facts for at, value in enumerate(op.operands) if at not in passed)

    # Control

    def enter(self, block: Block, sources: Sequence[Value] = (), inputs: Sequence[Value] = ()) -> None:
        self.flow(sources, inputs, block.args)
        if block not in self.live:
            self.live.add(block)
            self.pending += reversed(block.ops)

    def enter_all(self, op: Operation) -> None:
        for region in op.regions:
            if region.blocks:
                self.enter(region.entry)

    def visit(self, op: Operation) -> None:
        if op.successors:
            self.branch(op)
        elif op.is_terminator:
            self.leave(op)
            self.enter_all(op)  # Such as the combiners of a reduction.
        elif isinstance(op, RegionBranch):
            self.follow(op, op)
        elif isinstance(op, CallLike):
            self.call(op)
        elif op.regions:
            if not (op.is_sealed or (isinstance(op, CallableLike) and self.is_entered_by_calls(op))):
                self.enter_all(op)
            self.give_up(op.results)
        elif op.results and all(operand in self.facts for operand in op.operands):
            found = self.analysis.transfer(op, [self.facts[operand] for operand in op.operands])
            if found is None:
                self.give_up(op.results)
            for result, fact in zip(op.results, found or ()):
                self.learn(result, fact)

    def branch(self, op: Operation) -> None:
        self.give_up(op.results)
        if not isinstance(op, Branch):
            for block in op.successors:
                self.enter(block)
        elif not self.awaits(op, map(op.successor_span, range(len(op.successors)))):
            for at in op.feasible_edges(self.integer):
                self.enter(op.successors[at], op.successor_operands(at), op.successors[at].args)

    def follow(self, op: RegionBranch, sender: Operation) -> None:
        if self.awaits(sender, (op.forwarded_span(sender, target) for target in op.region_successors(sender))):
            return
        for target in op.feasible_successors(sender, self.integer):
            span, inputs = op.forwarded_span(sender, target), op.successor_inputs(target)
            sent = sender.operands[span.start : span.stop]
            if target is None:
                self.flow(sent, inputs, op.results)
            else:
                self.enter(target.entry, sent, inputs)

    def leave(self, terminator: Operation) -> None:
        owner, region = terminator.parent_op, terminator.block.parent
        if isinstance(owner, CallableLike) and isinstance(terminator, ReturnLike):
            for call in self.graph.calls[owner]:
                self.flow(terminator.operands, call.results, call.results)
        elif isinstance(owner, CallableLike) and terminator.operands:  # It may return them in a way of its own.
            self.give_up(result for call in self.graph.calls[owner] for result in call.results)
        elif isinstance(owner, RegionBranch) and owner is not self.root and region is not None:
            if region not in self.exits:
                self.exits[region] = set(owner.region_exits(region))
            if terminator in self.exits[region]:
                self.follow(owner, terminator)

    def is_entered_by_calls(self, function: CallableLike) -> bool:
        return bool(self.graph.calls[function]) and self.graph.knows_all_callers(function)

    def call(self, op: CallLike) -> None:
        callee = self.graph.callee(op)
        if callee is None or callee.is_declaration:
            self.give_up(op.results)
        elif self.is_entered_by_calls(callee):
            self.enter(callee.entry, op.call_arguments, callee.entry.args)
