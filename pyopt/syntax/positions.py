"""Where each op stands in the printed text. MLIR: AsmState::LocationMap."""

from __future__ import annotations

from pyopt.ir import Operation
from pyopt.syntax.printer import Chunks, Printer, PrintOptions, print_chunks

_MARK = "\ud801"
"""Stands on both sides of an op's `id`, before its text. No decoded text has this character."""


class _MarkingPrinter(Printer):
    def _operation(self, op: Operation, start: str, chunks: Chunks) -> None:
        super()._operation(op, f"{start}{_MARK}{id(op)}{_MARK}", chunks)


def print_with_positions(root: Operation, options: PrintOptions) -> tuple[str, dict[Operation, tuple[int, int]]]:
    """The text, and the line and indentation of each op in it. An implicit terminator has none."""
    ops = {str(id(op)): op for op in root.walk()}
    pieces = "".join(print_chunks(root, options, kind=_MarkingPrinter)).split(_MARK)
    positions, line = {}, 1
    for before, key in zip(pieces[::2], pieces[1::2]):
        line += before.count("\n")
        positions[ops[key]] = line, len(before.rpartition("\n")[2])
    return "".join(pieces[::2]), positions
