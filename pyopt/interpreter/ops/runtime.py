"""pyopt's own checks."""

from __future__ import annotations

from pyopt.dialects.runtime import PLACEHOLDER, CheckOp
from pyopt.interpreter.machine import FailedAssertionError, Machine, interprets


@interprets(CheckOp)
def check(op: CheckOp, machine: Machine) -> None:
    if not machine.integer(op.condition, "the condition"):
        message = op.message
        for number in op.numbers:
            message = message.replace(PLACEHOLDER, str(machine.integer(number, "a number")), 1)
        raise FailedAssertionError(message, op.loc)
