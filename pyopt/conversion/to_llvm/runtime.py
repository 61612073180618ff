"""Lowers `runtime.check`, and makes the other stops that report numbers."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversion.to_llvm.conversion import Converter, lowers
from pyopt.dialects import llvm
from pyopt.dialects.runtime import MOST_NUMBERS, PLACEHOLDER, CheckOp
from pyopt.ir import Block, Value

REPORT_CHECK, REPORT_ALLOCATION = "pyopt_report_check", "pyopt_report_allocation"
"""Functions of the run-time library that take a place in the source, a format for `printf`, and its numbers."""


def stop_unless(b: Converter, condition: Value, report: str, message: str, numbers: Sequence[Value]) -> None:
    """On failure, calls `report` and aborts. `--run` and `jit` know that pair of calls."""
    at = b.loc.resolve().file_location()
    place = b.string(f"{at.file}:{at.line}:{at.column}: " if at else "")
    format = b.string(message.replace("%", "%%").replace(PLACEHOLDER, "%ld"))
    failed, passed = Block(), Block()
    b.branch(condition, passed, failed)
    b.start(failed)
    b.call(report, [place, format, *numbers, *[b.constant(0)] * (MOST_NUMBERS - len(numbers))])
    b.call("abort", [])
    b.insert(llvm.UnreachableOp())
    b.start(passed)


@lowers(CheckOp)
def lower_check(op: CheckOp, b: Converter) -> None:
    b.require_branches()
    stop_unless(b, b.value(op.condition), REPORT_CHECK, op.message, b.values(op.numbers))
