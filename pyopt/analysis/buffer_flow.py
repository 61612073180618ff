"""Where an allocation can get to. MLIR: BufferViewFlowAnalysis. `alias.py` asks the other way round."""

from __future__ import annotations

from typing import NamedTuple

from pyopt.analysis.alias import handovers, may_keep
from pyopt.ir import FREE, Operation, Value, is_memref, is_tensor

_MOST_ALIASES = 256
"""A buffer with more counts as escaping, so that many which flow into one long chain cost no more than it."""


class Reach(NamedTuple):
    aliases: list[Value]
    """The buffer, and all values that may be it or a view of it."""
    is_freed: bool
    escapes: bool
    """Whether it is returned, stored, or given to an op that may keep or free it."""


class BufferViewFlow:
    """It stays true as ops are moved."""

    def __init__(self, root: Operation) -> None:
        self._receivers: dict[tuple[Operation, int], list[Value]] = {}
        for op in root.walk():
            for sender, at, receiver in handovers(op):
                if is_memref(receiver.type):
                    self._receivers.setdefault((sender, at), []).append(receiver)

    def reach(self, buffer: Value) -> Reach:
        aliases, seen, is_freed, escapes = [buffer], {buffer}, False, False
        for value in aliases:
            if len(aliases) > _MOST_ALIASES:
                return Reach(aliases, is_freed, True)
            for user in value.uses:
                for at in (at for at, operand in enumerate(user.operands) if operand is value):
                    receivers = self._receivers.get((user, at))
                    if receivers is None:
                        is_freed |= (FREE, value) in (user.effects() or ())
                        escapes |= _lets_escape(user, value)
                    for receiver in receivers or ():
                        if receiver not in seen:
                            seen.add(receiver)
                            aliases.append(receiver)
        return Reach(aliases, is_freed, escapes)


def _lets_escape(user: Operation, buffer: Value) -> bool:
    if not user.is_registered:  # As in `AliasAnalysis.may_access`, it is taken only to touch its operands.
        return bool(user.regions or user.successors) or any(is_memref(x) or is_tensor(x) for x in user.result_types)
    return user.is_terminator or may_keep(user, buffer)
