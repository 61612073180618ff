"""Puts the grammar into the wheel, with the tables that Lark compiles from it."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class GrammarHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        if version == "editable":
            return
        sys.path.insert(0, self.root)
        import pyopt.dialects  # noqa: F401 (it registers them)
        from pyopt.older.inventory import older_syntaxes
        from pyopt.syntax.inventory import all_syntaxes
        from pyopt.syntax.table_builder import build_table
        from pyopt.syntax.table_store import bundle, table_key

        tables = Path(self.scratch.name, "tables.bin")
        syntaxes = [*all_syntaxes(), *older_syntaxes()]
        tables.write_bytes(bundle({table_key(syntax): build_table(syntax) for syntax in syntaxes}))
        for path in (tables, *Path(self.root, "grammar").glob("*.lark")):
            build_data["force_include"][str(path)] = f"pyopt/grammar/{path.name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
