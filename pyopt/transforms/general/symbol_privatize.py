"""Hides symbols, so that `-symbol-dce`, `-inline` and `-sccp` may take all their users to be known."""

from __future__ import annotations

from pyopt.ir import Operation, StringAttr
from pyopt.ir.diagnostics import suggestion
from pyopt.ir.symbols import symbol_name
from pyopt.passes.base import ModulePass, Option, warn_unused


class SymbolPrivatize(ModulePass, name="symbol-privatize"):
    """Make the symbols of a module private."""

    exclude: Option[tuple[str, ...]] = Option((), "The names of those that stay as they are")

    def run(self, op: Operation) -> None:
        symbols = {name: inner for inner in op.regions[0].entry if (name := symbol_name(inner)) is not None}
        for name in self.exclude:
            if symbols.pop(name, None) is None and self.exclude.count(name) == 1:
                warn_unused(f"-{self.name} finds no symbol '{name}' to exclude{suggestion(name, symbols)}", op.loc)
        for symbol in symbols.values():
            symbol.attrs["sym_visibility"] = StringAttr("private")
