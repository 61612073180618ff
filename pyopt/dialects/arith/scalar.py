"""How an op states its arithmetic, once, for both the folder and the interpreter.

A scalar is its unsigned bit pattern, whether integer or float, or else `POISON`. Undefined behaviour is an exception.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import ClassVar, Final

from pyopt.define import Pure
from pyopt.ir import FloatType, Type, bit_width, element_type
from pyopt.ir.attributes import to_signed, to_unsigned
from pyopt.ir.floats import FloatFormat

Scalar = int | None
POISON: Final = None


class UndefinedBehaviorError(Exception):
    """An op was run on operands for which it has no meaning at all."""


def float_format(type: Type) -> FloatFormat:
    """The format of a float type, or of such elements."""
    element = element_type(type)
    assert isinstance(element, FloatType)
    return element.format


class ScalarOp(Pure):
    """An op whose results follow from one scalar of each operand. Subclasses write `evaluate`; callers use `run`."""

    evaluate: ClassVar[Callable[..., Scalar | tuple[int, ...]]]
    """A method from the operands' bit patterns to the result, or a tuple of them, whatever the op's flags promise.

    It need not wrap an integer. It may give `POISON` or raise `UndefinedBehaviorError`.
    """

    def breaks_promise(self, operands: Sequence[int], results: Sequence[int]) -> bool:
        """Whether a flag such as `nsw` or `nnan` is untrue here, which makes the results poison."""
        return False

    def run(self, operands: Sequence[Scalar], check_promises: bool = True) -> list[Scalar]:
        """One scalar for each result. Poison in an operand spreads to them all."""
        known = [bits for bits in operands if bits is not POISON]
        outcome = self.evaluate(*known) if len(known) == len(operands) else POISON
        if outcome is not POISON:
            numbers = outcome if isinstance(outcome, tuple) else (outcome,)
            results = [to_unsigned(number, bit_width(result.type)) for number, result in zip(numbers, self.results)]
            if not (check_promises and self.breaks_promise(known, results)):
                return [*results]
        return [POISON] * len(self.results)

    @property
    def width(self) -> int:
        """The number of bits in a scalar of the first operand."""
        return bit_width(self.operands[0].type)

    @property
    def floats(self) -> FloatFormat:
        """The format of the first operand."""
        return float_format(self.operands[0].type)

    def signed(self, bits: int) -> int:
        return to_signed(bits, self.width)

    def signed_result(self, bits: int) -> int:
        return to_signed(bits, bit_width(self.results[0].type))
