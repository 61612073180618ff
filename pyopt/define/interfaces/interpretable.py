"""What an op does when it is interpreted."""

from __future__ import annotations

from typing import Any, Protocol

from pyopt.define.op import Op
from pyopt.ir import Block, Region


class Evaluator(Protocol):
    def run(self, body: Block | Region, *arguments: Any) -> list[Any]:
        """Runs one of the op's regions, and gives the operands of the terminator that ends it."""

    def print(self, text: str) -> None:
        """Writes to the program's output."""


class Interpretable(Op):
    """Has a meaning of its own under `--interpret` and `--check-passes`, apart from that of its lowering.

    An integer is an `int`, read as signed unless its type is unsigned, an `i1` is a `bool`, and a float is a `float`.
    A tensor or vector is a read-only NumPy array of such objects, with None for an element that is undefined. A value
    of a plugin's type is one of its `lowered` type, or a tuple. Anything else can only be handed on.
    """

    def interpret(self, evaluator: Evaluator, *operands: Any) -> Any:
        """Gives the result, or a list of any other number. Integers wrap, and floats are rounded, to their type."""
        raise NotImplementedError
