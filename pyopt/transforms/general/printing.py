"""Passes that only show the IR, or tie its locations to a printed copy."""

from __future__ import annotations

import json
import sys
import tempfile
from collections import Counter

from pyopt.ir import Error, Operation
from pyopt.ir.locations import FileLocation, Location, NameLocation, fuse
from pyopt.passes.base import Option, Pass
from pyopt.passes.dumping import spell_op
from pyopt.syntax.positions import print_with_positions
from pyopt.syntax.printer import printable_options


class PrintIR(Pass, name="print-ir"):
    """Print the IR on standard error."""

    label = Option("", "What to add to the heading")

    def run(self, op: Operation) -> None:
        heading = " ".join(filter(None, ["IR Dump", self.label]))
        text = spell_op(op, self.manager.print_options.replace_fields(local_scope=True))
        sys.stderr.write(f"// -----// {heading} //----- //\n{text}")


class PrintOpStats(Pass, name="print-op-stats"):
    """Print how many ops of each name there are, on standard error."""

    json_ = Option(False, "Print them as JSON")

    def run(self, op: Operation) -> None:
        counts = sorted(Counter(inner.name for inner in op.walk()).items())
        sys.stderr.write(_json(counts) if self.json_ else _table(counts))


def _json(counts: list[tuple[str, int]]) -> str:
    return json.dumps(dict(counts), indent=2, separators=(",", " : ")) + "\n"


def _table(counts: list[tuple[str, int]]) -> str:
    """The dots stand in one column."""
    rows = [(*(name.partition(".") if "." in name else ("", " ", name)), count) for name, count in counts]
    left, right = max(len(row[0]) for row in rows), max(len(row[2]) for row in rows)
    lines = [f"  {dialect:>{left}}{dot}{name:{right}} , {count}\n" for dialect, dot, name, count in rows]
    return f"Operations encountered:\n{'-' * 23}\n{''.join(lines)}"


class SnapshotOpLocations(Pass, name="snapshot-op-locations"):
    """Print the IR to a file, and give each op its place in that file as its location."""

    filename = Option("", "The file; a new temporary one by default")
    tag = Option("", "Keep the old locations, and add the new ones under this name")
    print_debuginfo = Option(False, "Print locations in the file")
    pretty_debuginfo = Option(False, "Print those in the shorter form")
    print_local_scope = Option(False, "Print no aliases in the file")
    print_op_generic = Option(False, "Print the file in generic form")

    def run(self, op: Operation) -> None:
        usual = self.manager.print_options
        options = usual.replace_fields(
            locations=self.print_debuginfo,
            pretty_locations=self.pretty_debuginfo,
            local_scope=self.print_local_scope or usual.local_scope,
            generic=self.print_op_generic or usual.generic,
        )
        text, positions = print_with_positions(op, printable_options(op, options))
        path = self._write(text, op)
        for inner, (line, column) in positions.items():
            new: Location = FileLocation(path, line, column)
            inner.loc = fuse([inner.loc.resolve(), NameLocation(self.tag, new)]) if self.tag else new

    def _write(self, text: str, op: Operation) -> str:
        target: int | str
        try:
            target = path = self.filename
            if not path:
                target, path = tempfile.mkstemp(".tmp.mlir", "mlir_snapshot-")
            with open(target, "w", encoding="utf-8", errors="surrogateescape") as file:
                file.write(text)
        except OSError as fault:
            raise Error(f"cannot write the snapshot '{fault.filename or path}': {fault.strerror}", op.loc) from None
        return path
