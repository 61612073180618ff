"""Erases what `analysis/needed_values.py` finds no need for, across branches, regions and calls."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.needed_values import NeededValues, has_open_arguments
from pyopt.define import Branch, CallableLike, CallLike, RegionBranch
from pyopt.define.registry import make_poison
from pyopt.ir import Block, Builder, Operation
from pyopt.passes.base import Option, Pass
from pyopt.rewrite import GreedyOptions
from pyopt.rewrite.greedy import apply_from_ops
from pyopt.rewrite.rules import CANONICALIZATIONS


class RemoveDeadValues(Pass, name="remove-dead-values"):
    """Erase the ops, block arguments, and arguments and results of private functions, that nothing needs."""

    canonicalize = Option(True, "Then canonicalize the ops with regions, which drops what they carry for nothing")

    def run(self, op: Operation) -> None:
        needed = NeededValues(op)
        ops = op.walk()
        for each in ops:
            if each not in needed.ops and each.parent is not None:
                each.erase()
        kept = [each for each in ops if each in needed.ops]
        for each in kept:
            if isinstance(each, RegionBranch):
                _send_poison(each, needed)
        _drop_block_arguments(kept, needed)
        for function, calls in (needed.open_arguments | needed.open_results).items():
            _narrow_signature(function, [call for call in calls if call in needed.ops], needed)
        if self.canonicalize:
            branching = [each for each in kept[1:] if isinstance(each, RegionBranch)]
            apply_from_ops(op, branching, CANONICALIZATIONS, GreedyOptions(match_upstream=self.settings.match_upstream))


def _send_poison(op: RegionBranch, needed: NeededValues) -> None:
    """The interface cannot take a value off an edge, since an op may tie several together. Its own patterns can."""
    for sender in dict.fromkeys(edge.sender for edge in op.region_edges()):
        for at, is_needed in needed.handed_on.get(sender, {}).items():
            if not is_needed:
                sender.set_operand(at, Builder(sender)(make_poison(sender.operands[at].type)))


def _drop_block_arguments(ops: Sequence[Operation], needed: NeededValues) -> None:
    dropped: dict[Block, set[int]] = {
        block: {arg.index for arg in block.args if arg not in needed.values}
        for op in ops
        for region in op.regions
        for block in region.blocks[1:]
        if has_open_arguments(block)
    }
    for branch in ops:
        for at, block in enumerate(branch.successors):
            if (positions := dropped.get(block)) and isinstance(branch, Branch):
                passed = branch.successor_operands(at)
                branch.set_successor_operands(at, [value for n, value in enumerate(passed) if n not in positions])
    for block, positions in dropped.items():
        block.erase_arguments(positions)


def _narrow_signature(function: CallableLike, calls: Sequence[CallLike], needed: NeededValues) -> None:
    arguments, results = set[int](), set[int]()
    if function in needed.open_arguments:
        arguments = {arg.index for arg in function.entry.args if arg not in needed.values}
    if function in needed.open_results:
        used = {result.index for call in calls for result in call.results if result in needed.values}
        results = set(range(len(function.return_types))) - used
    if not (arguments or results):
        return
    for end in function.returns():
        end.declaration.operands.erase(end, results)
    for call in calls:
        call.erase_from_signature(arguments, results)
    function.erase_from_signature(arguments, results)
