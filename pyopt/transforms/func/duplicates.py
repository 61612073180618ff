"""Merges functions that differ only in their names."""

from __future__ import annotations

from pyopt.dialects import func
from pyopt.ir import Operation
from pyopt.ir.symbols import redirect_references
from pyopt.passes.base import ModulePass
from pyopt.transforms.general.equivalence import Key, structure_key


class DuplicateFunctionElimination(ModulePass, name="duplicate-function-elimination"):
    """Keep the first of the functions that are alike but for their names, and make all users name that."""

    def run(self, op: Operation) -> None:
        for table in op.walk():
            if table.is_symbol_table:
                first: dict[Key, func.FuncOp] = {}
                kept: dict[Operation, str] = {}
                for function in table.regions[0].entry:
                    if isinstance(function, func.FuncOp) and not function.is_declaration:
                        twin = first.setdefault(_key_without_name(function), function)
                        if twin is not function:
                            kept[function] = twin.sym_name
                if kept:
                    redirect_references(op, kept)
                for function in kept:
                    function.erase()


def _key_without_name(function: func.FuncOp) -> Key:
    nameless = function.clone()
    del nameless.attrs["sym_name"]
    return structure_key(nameless)
