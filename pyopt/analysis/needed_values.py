"""Which values and ops can matter to what a program does. MLIR: LivenessAnalysis.

Nothing is needed until it is shown to be, so values that only feed each other round a loop or a recursion are not.
The search starts at the ops with effects and at what is visible from outside, and follows each value back to where it
comes from: through the op that computes it, or along a branch, a region's edge, a call or a return.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

from pyopt.analysis.call_graph import CallGraph
from pyopt.analysis.control_flow import exits
from pyopt.define import Branch, CallableLike, CallLike, RegionBranch
from pyopt.ir import Block, Operation, Value

Use = tuple[Operation, int]
"""An op, and a position in its operands. MLIR: OpOperand."""


class NeededValues:
    def __init__(self, root: Operation) -> None:
        self.values: set[Value] = set()
        self.ops: set[Operation] = set()
        self.handed_on: dict[Operation, dict[int, bool]] = defaultdict(dict)
        """The positions of the operands that an op only hands on, and whether any receiver needs each."""
        self.open_arguments: dict[CallableLike, list[CallLike]] = {}
        self.open_results: dict[CallableLike, list[CallLike]] = {}
        """The functions that may lose arguments, or results, with all their calls. Those of any other are needed."""
        self._senders: dict[Value, list[Use]] = defaultdict(list)
        self._pending: list[Value | Operation] = []

        ops = root.walk()
        for op in ops:
            self._link(op)
        graph = CallGraph(root)
        for function, calls in graph.calls.items():
            if not function.is_declaration and graph.knows_all_callers(function) and function.may_change_signature():
                self._link_arguments(function, calls)
                self._link_results(function, calls)
        self._pending += [op for op in ops if op is root or "sym_name" in op.attrs or op.effects() not in ([], ())]
        while self._pending:
            item = self._pending.pop()
            if isinstance(item, Value):
                self._need_value(item)
            elif item not in self.ops:
                self._need_op(item)
                self._pending += [] if item is root else filter(None, [item.parent_op])

    # Where values are handed on

    def _connect(self, sender: Operation, span: Iterable[int], receivers: Sequence[Value]) -> None:
        for at, receiver in zip(span, receivers):
            self.handed_on[sender][at] = False
            self._senders[receiver].append((sender, at))

    def _link(self, op: Operation) -> None:
        if isinstance(op, RegionBranch):
            for edge in op.region_edges():
                self._connect(edge.sender, edge.span, edge.inputs)
        if isinstance(op, Branch):
            for at, block in enumerate(op.successors):
                if has_open_arguments(block):
                    self._connect(op, op.successor_span(at), block.args)

    def _link_arguments(self, function: CallableLike, calls: list[CallLike]) -> None:
        if all(call.declaration.operands.are_variadic(call, call.argument_span()) for call in calls):
            self.open_arguments[function] = calls
            for call in calls:
                self._connect(call, call.argument_span(), function.entry.args)

    def _link_results(self, function: CallableLike, calls: list[CallLike]) -> None:
        """All calls share one list of returns for each result, so that the two are not linked pairwise."""
        positions, ends = range(len(function.return_types)), function.returns()
        if (
            len(ends) == len(exits(function))
            and all(end.declaration.operands.are_variadic(end, positions) for end in ends)
            and all(call.declaration.results.are_variadic(call, range(len(call.results))) for call in calls)
        ):
            self.open_results[function] = calls
            for end in ends:
                self.handed_on[end].update(dict.fromkeys(positions, False))
            shared: list[list[Use]] = [[(end, at) for end in ends] for at in positions]
            for call in calls:
                self._senders.update(zip(call.results, shared))

    # The search

    def _need_value(self, value: Value) -> None:
        if value not in self.values:
            self.values.add(value)
            self._pending += filter(None, [value.op or (value.block.parent_op if value.block else None)])
            senders = self._senders.get(value, [])
            while senders:
                sender, at = senders.pop()
                self.handed_on[sender][at] = True
                self._pending.append(sender.operands[at])

    def _need_op(self, op: Operation) -> None:
        self.ops.add(op)
        handed_on = self.handed_on.get(op, ())
        self._pending += [value for at, value in enumerate(op.operands) if at not in handed_on]
        for block in chain.from_iterable(region.blocks for region in op.regions):
            # The ops inside a terminator say what it yields, whether or not they have results.
            self._pending += [inner for inner in block if op.is_terminator or inner.is_terminator]


def has_open_arguments(block: Block) -> bool:
    """Whether every op that goes to the block can pass it fewer."""
    return not block.is_entry and all(isinstance(user, Branch) for user in block.uses)
