"""Where an allocation can get to. MLIR: BufferViewFlowAnalysis. `alias.py` asks the other way round."""

from __future__ import annotations

from typing import NamedTuple

from pyopt.analysis.alias import handovers, may_keep
from pyopt.define import CallLike
from pyopt.ir import FREE, Operation, Type, Value, is_memref, is_tensor

_MOST_ALIASES = 256
"""A buffer with more may be freed and may escape, so that many which flow into one long chain cost no more than it."""


class Reach(NamedTuple):
    aliases: list[Value]
    """The buffer, and all values that may be it or a view of it."""
    is_freed: bool
    escapes: bool
    """Whether it is returned, stored, or given to an op that may keep or free it."""
    is_hidden: bool
    """Whether it may be used other than through `aliases`. A callee is trusted not to keep its argument."""


class BufferViewFlow:
    """It stays true as ops are moved. `borrowers` are ops of unknown effects that neither keep nor free a buffer."""

    def __init__(self, root: Operation, borrowers: tuple[type[Operation], ...] = ()) -> None:
        self._borrowers = borrowers
        self._receivers: dict[tuple[Operation, int], list[Value]] = {}
        for op in root.walk():
            for sender, at, receiver in handovers(op):
                if is_memref(receiver.type):
                    self._receivers.setdefault((sender, at), []).append(receiver)

    def reach(self, buffer: Value) -> Reach:
        aliases, seen, is_freed, escapes, is_hidden = [buffer], {buffer}, False, False, False
        for value in aliases:
            if len(aliases) > _MOST_ALIASES:
                return Reach(aliases, True, True, True)
            for user in value.uses:
                for at in (at for at, operand in enumerate(user.operands) if operand is value):
                    receivers = self._receivers.get((user, at))
                    if receivers is None:
                        is_freed |= (FREE, value) in (user.effects() or ())
                        if not isinstance(user, self._borrowers) and lets_escape(user, value):
                            escapes = True
                            is_hidden |= not isinstance(user, CallLike) or any(map(_may_refer, user.result_types))
                    for receiver in receivers or ():
                        if receiver not in seen:
                            seen.add(receiver)
                            aliases.append(receiver)
        return Reach(aliases, is_freed, escapes, is_hidden)


def lets_escape(user: Operation, buffer: Value) -> bool:
    if not user.is_registered:  # As in `AliasAnalysis.may_access`, it is taken only to touch its operands.
        return bool(user.regions or user.successors) or any(map(_may_refer, user.result_types))
    return user.is_terminator or may_keep(user, buffer)


def _may_refer(type: Type) -> bool:
    return is_memref(type) or is_tensor(type)
