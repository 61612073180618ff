"""Where a program's output goes, in the formats of MLIR's runner library."""

from __future__ import annotations

import math
from collections.abc import Callable

from pyopt.ir import FloatType, Operation
from pyopt.ir.diagnostics import report


class Console:
    def __init__(self, write: Callable[[str], object]) -> None:
        self.text = write
        self._warned: set[Operation] = set()

    def warn(self, message: str, op: Operation) -> None:
        if op not in self._warned:
            self._warned.add(op)
            report(message, op.loc)

    def real(self, bits: int, type: FloatType, form: str = "g") -> None:
        number = type.format.decode(bits)
        self.text("-nan" if number != number and math.copysign(1, number) < 0 else format(number, form))

    def placement(self, text: str) -> None:
        """Text that tells where memory is, which is no part of what a program means."""
        self.text(text)
