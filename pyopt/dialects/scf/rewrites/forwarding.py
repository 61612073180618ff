"""Simplifies the values that an op hands into, between and out of its regions, whatever the op."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from pyopt.define import RegionBranch
from pyopt.define.interfaces.region_branch import RegionSuccessor
from pyopt.dialects.scf import ExecuteRegionOp, ForOp, IfOp, IndexSwitchOp, WhileOp
from pyopt.ir import Operation, Value
from pyopt.rewrite import Rewriter, canonicalizes

_OPS = (ExecuteRegionOp, ForOp, IfOp, IndexSwitchOp, WhileOp)
_LAST = 0
"""The benefit that lets an op's own patterns go first."""


class Channel(NamedTuple):
    """Values flow from some operands of any sender to the inputs of any target, position by position."""

    op: RegionBranch
    senders: dict[Operation, range]
    targets: dict[RegionSuccessor, Sequence[Value]]

    def sent(self) -> list[tuple[Value, ...]]:
        """For each position, what each sender gives."""
        return list(zip(*(op.operands[span.start : span.stop] for op, span in self.senders.items())))

    def received(self) -> list[tuple[Value, ...]]:
        """For each position, what each target calls it."""
        return list(zip(*self.targets.values()))

    def erase(self, positions: Collection[int], rewriter: Rewriter) -> None:
        """For positions at which no target's value is used."""
        for op, span in self.senders.items():
            dropped = [op.operands[span[at]] for at in positions]
            op.set_operands([value for at, value in enumerate(op.operands, -span.start) if at not in positions])
            for changed in (op, *(value.op for value in dropped if value.op)):
                rewriter.modified(changed)
        for target, inputs in self.targets.items():
            gone = {inputs[at].index for at in positions}
            if target is None:
                self.op.set_results([result for result in self.op.results if result.index not in gone])
            else:
                target.entry.erase_arguments(gone)


def channels(op: RegionBranch) -> list[Channel]:
    """Edges that have a sender or a target in common must change together."""
    found: list[Channel] = []
    for sender, span, target, inputs in op.region_edges():
        if inputs:
            linked = [each for each in found if sender in each.senders or target in each.targets]
            channel = linked[0] if linked else Channel(op, {}, {})
            channel.senders[sender], channel.targets[target] = span, inputs
            for other in linked[1:]:
                channel.senders.update(other.senders)
                channel.targets.update(other.targets)
                found.remove(other)
            found += [] if linked else [channel]
    return found


def _only_origin(value: Value, sources: dict[Value, tuple[Value, ...]]) -> Value | None:
    """The one value that can reach `value`, however often it is handed on."""
    origin, seen, pending = None, {value}, [value]
    while pending:
        for source in sources[pending.pop()]:
            if source not in sources:
                if origin not in (None, source):
                    return None
                origin = source
            elif source not in seen:
                seen.add(source)
                pending.append(source)
    return origin


@canonicalizes(*_OPS, benefit=_LAST)
def forward_unchanging_values(op: RegionBranch, rewriter: Rewriter) -> bool:
    """An argument or result that can only ever be one value from outside is that value."""
    sources = {
        value: sent for each in channels(op) for sent, values in zip(each.sent(), each.received()) for value in values
    }
    changed = False
    for value in sources:
        origin = _only_origin(value, sources) if value.uses else None
        if origin is not None and origin.block is not None and origin.block.parent_op is not op:
            rewriter.replace_uses(value, origin)
            changed = True
    return changed


@canonicalizes(*_OPS, benefit=_LAST)
def merge_duplicate_values(op: RegionBranch, rewriter: Rewriter) -> bool:
    """Two arguments or results that are always given the same value are the same."""
    changed = False
    for channel in channels(op):
        first: dict[tuple[Value, ...], tuple[Value, ...]] = {}
        for sent, values in zip(channel.sent(), channel.received()):
            for value, twin in zip(values, first.setdefault(sent, values)):
                if value is not twin and value.uses:
                    rewriter.replace_uses(value, twin)
                    changed = True
    return changed


@canonicalizes(*_OPS, benefit=_LAST)
def drop_unused_values(op: RegionBranch, rewriter: Rewriter) -> bool:
    """A value that no receiver uses is not sent."""
    for channel in channels(op):
        if unused := {at for at, values in enumerate(channel.received()) if not any(value.uses for value in values)}:
            channel.erase(unused, rewriter)
            return True
    return False
