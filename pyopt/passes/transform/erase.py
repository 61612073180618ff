"""Removes a transform script once it has been applied."""

from pyopt.ir import Operation
from pyopt.passes.base import Pass
from pyopt.passes.to_llvm.pipeline import drop_transform_scripts


class EraseSchedule(Pass, name="transform-erase-schedule", aliases=["test-transform-dialect-erase-schedule"]):
    """Erase transform dialect scripts from a module."""

    def run(self, op: Operation) -> None:
        if op.is_symbol_table:
            drop_transform_scripts(op)
