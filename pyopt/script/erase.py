"""Removes a transform script once it has been applied."""

from pyopt.ir import Operation
from pyopt.passes.base import ModulePass


class EraseSchedule(ModulePass, name="transform-erase-schedule", aliases=["test-transform-dialect-erase-schedule"]):
    """Erase transform dialect scripts from a module."""

    def run(self, op: Operation) -> None:
        drop_transform_scripts(op)


def drop_transform_scripts(root: Operation) -> None:
    """A script says how to transform the program, and is no part of it."""
    for op in root.regions[0].entry:
        if op.is_symbol_table and op.dialect == "builtin":
            drop_transform_scripts(op)
            if op.regions[0].entry.first is None and "transform.with_named_sequence" in op.attrs:
                op.erase()
        elif op.dialect == "transform":
            op.erase()
