"""The ranges of integer results, for the families of ops that bound them alike."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from pyopt.define import InfersIntRange


class PeaksAtCorners(InfersIntRange):
    """With the other operands fixed, its result only rises or only falls with each one, unless it wraps around."""

    def exact(self, *numbers: int) -> int:
        """The result for signed operands, before it is cut to its type."""
        raise NotImplementedError

    def result_ranges(self, operands: Sequence[range]) -> Sequence[range]:
        corners = [self.exact(*numbers) for numbers in product(*((each[0], each[-1]) for each in operands))]
        return [range(min(corners), max(corners) + 1)]


class KeepsSignedValue(InfersIntRange):
    def result_ranges(self, operands: Sequence[range]) -> Sequence[range]:
        return operands
