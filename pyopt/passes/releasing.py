"""Frees the weights that a pass has replaced.

An erased op is part of a cycle, so it would keep its attributes until the collector next runs, which in the command is
never. Several steps of the schedule each make a changed copy of nearly all weights.
"""

from pyopt.ir import Operation
from pyopt.ir.resources import is_large_constant


class WeightHolders:
    """The ops with large constants, followed through the steps of one pass."""

    def __init__(self) -> None:
        self._ops: list[Operation] | None = None

    def before_step(self, root: Operation) -> None:
        if self._ops is None or any(op.parent is None for op in self._ops):
            self._ops = [op for op in root.walk()[1:] if op.attrs and any(map(is_large_constant, op.attrs.values()))]

    def release_erased(self) -> None:
        for op in self._ops or ():
            if op.parent is None:
                op.attrs = {}
