"""Shows the IR around passes: on a stream, or in a tree of files."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable
from typing import NamedTuple

from pyopt.ir import Error, Operation
from pyopt.ir.attributes import spell_name
from pyopt.ir.symbols import symbol_name
from pyopt.passes.base import Pass
from pyopt.passes.manager import PassInstrumentation
from pyopt.passes.registry import title_of
from pyopt.syntax.printer import PrintOptions, print_chunks, printable_options

_LONGEST_NAME = 200
"""In bytes. Most file systems allow 255."""

Sink = Callable[[Pass, Operation, str], None]


def spell_op(op: Operation, options: PrintOptions) -> str:
    """Of an op that need not verify."""
    return "".join(print_chunks(op, printable_options(op, options)))


def describe_op(op: Operation) -> str:
    name = symbol_name(op)
    return f"'{op.name}' operation" + ("" if name is None else f": @{spell_name(name)}")


class DumpOptions(NamedTuple):
    """`before` and `after` hold classes of passes; `Pass` itself stands for all."""

    before: tuple[type[Pass], ...]
    after: tuple[type[Pass], ...]
    only_changes: bool
    only_failures: bool
    module_scope: bool


def to_standard_error(step: Pass, op: Operation, text: str) -> None:
    sys.stderr.write(text)


class IRDumper(PassInstrumentation):
    def __init__(self, options: DumpOptions, print_options: PrintOptions, sink: Sink) -> None:
        self.options, self.print_options, self.sink = options, print_options, sink
        self.earlier: list[str | None] = []

    def before(self, step: Pass, op: Operation) -> None:
        is_compared = self.options.only_changes and isinstance(step, self.options.after)
        self.earlier.append(_fingerprint(op) if is_compared else None)
        if isinstance(step, self.options.before):
            self._dump("Before {}", step, op)

    def after(self, step: Pass, op: Operation) -> None:
        earlier = self.earlier.pop()
        is_wanted = isinstance(step, self.options.after) and not self.options.only_failures
        if is_wanted and (earlier is None or earlier != _fingerprint(op)):
            self._dump("After {}", step, op)

    def failed(self, step: Pass, op: Operation) -> None:
        self.earlier.pop()
        if self.options.only_failures or isinstance(step, self.options.after):
            self._dump("After {} Failed", step, op)

    def _dump(self, event: str, step: Pass, op: Operation) -> None:
        title, shown = f"{event.format(title_of(type(step)))} ({step.name})", op
        if self.options.module_scope:
            title, shown = f"{title} ({describe_op(op)})", [op, *op.ancestors()][-1]
        end = "\n" if shown.parent else "\n\n"
        self.sink(step, op, f"// -----// IR Dump {title} //----- //\n{spell_op(shown, self.print_options)}{end}")


def _fingerprint(op: Operation) -> str:
    """Not under the user's flags, which may leave out just what has changed."""
    return "".join(print_chunks(op, PrintOptions(generic=True, locations=True)))


class FileTree:
    """A folder for each op that passes run on, inside that of its parent, and a numbered file for each dump.

    Ops whose folders have one name share a count, so that no dump of a run replaces another.
    """

    def __init__(self, root: str) -> None:
        self.root = root
        self.counts: dict[str, int] = {}

    def write(self, step: Pass, op: Operation, text: str) -> None:
        folder, numbers = self.root, []
        for each in reversed([op, *op.ancestors()]):
            name = symbol_name(each)
            stem = f"{each.name.replace('.', '_')}_{'no-symbol-name' if name is None else name}"
            folder = os.path.join(folder, _file_name(stem))
            self.counts[folder] = self.counts.get(folder, -1) + 1 if each is op else self.counts.get(folder, 0)
            numbers.append(f"{self.counts[folder]}_")
        path = os.path.join(folder, f"{''.join(numbers)}{_file_name(step.name)}.mlir")
        try:
            os.makedirs(folder, exist_ok=True)
            with open(path, "w", encoding="utf-8", errors="surrogateescape") as file:
                file.write(text)
        except OSError as fault:
            raise Error(f"cannot write '{path}': {fault.strerror}") from None


def _file_name(text: str) -> str:
    """One component of a path, whatever the text. It always stands after a prefix, so it cannot be `..`."""
    plain = re.sub(r"[/\\\x00-\x1f\x7f\ud800-\udfff]", "_", text)
    return os.fsdecode(plain.encode()[:_LONGEST_NAME].decode(errors="ignore").encode())
