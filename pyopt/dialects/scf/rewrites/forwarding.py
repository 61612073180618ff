"""Simplifies the values that an op hands into, between and out of its regions, whatever the op."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from pyopt.dialects.common.structured import set_results
from pyopt.dialects.scf import ExecuteRegionOp, ForOp, IfOp, IndexSwitchOp, WhileOp
from pyopt.ir import Block, Operation, Value
from pyopt.rewrite import Rewriter, canonicalizes

_OPS = (ExecuteRegionOp, ForOp, IfOp, IndexSwitchOp, WhileOp)
_LAST = 0
"""The benefit that lets an op's own patterns go first."""


class Channel(NamedTuple):
    """`width` values flow from the last operands of any sender to the last arguments or results of any receiver."""

    senders: Sequence[Operation]
    receivers: Sequence[Block | Operation]
    width: int

    def sent(self) -> list[tuple[Value, ...]]:
        """For each position, what each sender gives."""
        return list(zip(*(op.operands[len(op.operands) - self.width :] for op in self.senders)))

    def received(self) -> list[tuple[Value, ...]]:
        """For each position, what each receiver calls it."""
        lists = (each.args if isinstance(each, Block) else each.results for each in self.receivers)
        return list(zip(*(values[len(values) - self.width :] for values in lists)))

    def erase(self, positions: Collection[int], rewriter: Rewriter) -> None:
        """For positions at which no receiver's value is used."""
        for op in self.senders:
            start = len(op.operands) - self.width
            dropped = [op.operands[start + at] for at in positions]
            op.set_operands([value for at, value in enumerate(op.operands, -start) if at not in positions])
            for changed in (op, *(value.op for value in dropped if value.op)):
                rewriter.modified(changed)
        for each in self.receivers:
            if isinstance(each, Block):
                each.erase_arguments([len(each.args) - self.width + at for at in positions])
            else:
                set_results(each, [result for result in each.results if result.index not in positions])


def channels(op: Operation) -> list[Channel]:
    if isinstance(op, WhileOp):
        found = [
            Channel([op, op.after.terminator], [op.before], len(op.operands)),
            Channel([op.condition_op], [op.after, op], len(op.results)),
        ]
    elif not op.results:
        return []
    elif isinstance(op, ForOp):
        found = [Channel([op, op.body.terminator], [op.body, op], len(op.results))]
    else:
        ends = op.yields if isinstance(op, ExecuteRegionOp) else [region.entry.terminator for region in op.regions]
        found = [Channel(ends, [op], len(op.results))]
    return [channel for channel in found if channel.width]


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
def forward_unchanging_values(op: Operation, rewriter: Rewriter) -> bool:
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
def merge_duplicate_values(op: Operation, rewriter: Rewriter) -> bool:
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
def drop_unused_values(op: Operation, rewriter: Rewriter) -> bool:
    """A value that no receiver uses is not sent."""
    for channel in channels(op):
        if unused := {at for at, values in enumerate(channel.received()) if not any(value.uses for value in values)}:
            channel.erase(unused, rewriter)
            return True
    return False
