"""Removes a transform script once it has been applied."""

from pyopt.ir import Operation
from pyopt.passes.base import ModulePass
from pyopt.passes.to_llvm.pipeline import drop_transform_scripts


class EraseSchedule(ModulePass, name="transform-erase-schedule", aliases=["test-transform-dialect-erase-schedule"]):
    """Erase transform dialect scripts from a module."""

    def run(self, op: Operation) -> None:
        drop_transform_scripts(op)
