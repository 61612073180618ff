"""The `pyopt-reduce` command."""

from __future__ import annotations

import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from pyopt.cli import files, options
from pyopt.cli.command import Command
from pyopt.cli.parameters import Arguments, Parameter
from pyopt.cli.reporting import printable
from pyopt.cli.termination import unwinding_on_signals
from pyopt.ir import Error
from pyopt.ir.locations import Source
from pyopt.older.reading import read_module
from pyopt.passes.base import UsageError
from pyopt.passes.registry import pass_names
from pyopt.plugins import load_plugin
from pyopt.reduce.commands import PLACEHOLDER, CommandLine
from pyopt.reduce.failures import Failure, describe_status, run
from pyopt.reduce.search import READ_OPTIONS, Search
from pyopt.support.upstream import MLIR_PASSES

COMMAND = Command(
    "pyopt-reduce",
    "[OPTIONS] FILE -- COMMAND...",
    "Shrinks FILE, and drops passes from COMMAND, for as long as that fails in the same way. Each candidate takes the"
    " place of FILE or '{}' in COMMAND, or is its last word.",
    [
        Parameter("-o output", "FILE", "Keep the best result so far here.", default="-", single=True),
        Parameter("--status", "N", "The failure is this exit status.", bounds=(0, 255)),
        Parameter("--message", "REGEX", "The failure is that the command prints a match of this.", single=True),
        Parameter(
            "--timeout",
            "SECONDS",
            "End each run after this long. If the first is ended, that is the failure.",
            bounds=(1, 10**6),
        ),
        *options.shared_parameters("load_dialect_plugin"),
    ],
    wraps_command=True,
)

_LINE_SECONDS = 2.0
"""The least time between two lines of progress."""


def run_command(words: Sequence[str]) -> int:
    return COMMAND.run(words, _reduce)


def _reduce(arguments: Arguments) -> int:
    if not arguments.command or arguments.file == "-":
        raise UsageError("expected a file and a command, as in: pyopt-reduce big.mlir -- pyopt -canonicalize")
    if files.is_same_file(arguments.file, arguments.output):
        raise UsageError("the result would replace the input; name another file with '-o'")
    try:
        pattern = None if arguments.message is None else re.compile(arguments.message)
    except re.error as fault:
        raise UsageError(f"'--message' is not a regular expression: {fault}") from None
    command = _command_line(arguments)
    with files.Output(arguments.output).opened():  # A wrong path should not wait for the first result.
        source = files.read_source(arguments.file)
    with unwinding_on_signals(), tempfile.TemporaryDirectory(prefix="pyopt-reduce-") as folder:
        path = Path(shutil.copyfile(arguments.file, Path(folder, os.path.basename(arguments.file))))
        first = run(command.on(str(path)), arguments.timeout)
        failure = Failure(first, arguments.status, pattern)
        if not failure.is_shown_by(first):
            wanted = f"; expected that it {failure}" if failure.is_stated else ""
            raise Error(f"the command does not fail on '{arguments.file}': it {describe_status(first.status)}{wanted}")
        _say(f"the command {failure}")
        progress = _Progress(arguments.output)
        search = Search(failure, path, arguments.timeout or 10 * first.seconds + 10, progress.step)
        try:
            _start(search, source, command)
            search.finish()
        finally:
            progress.finish(search)
    return 0


def _command_line(arguments: Arguments) -> CommandLine:
    """Also loads the plugins that it names, whose ops the file may hold and whose passes it may run."""
    program, *rest = arguments.command
    rest = [PLACEHOLDER if files.is_same_file(word, arguments.file) else word for word in rest]
    plugins = list(arguments.load_dialect_plugin)
    for word, following in zip(rest, [*rest[1:], ""]):
        name, _, value = word.lstrip("-").partition("=")
        if name in ("load-dialect-plugin", "load-pass-plugin") and (value or following).endswith(".py"):
            plugins.append(value or following)
    for path in plugins:
        load_plugin(path)
    names = {*pass_names(), *MLIR_PASSES}
    return CommandLine([program, *rest, *[PLACEHOLDER] * (PLACEHOLDER not in rest)], names.__contains__)


def _start(search: Search, whole: Source, command: CommandLine) -> None:
    """With a command that splits its input, from the first piece that fails."""
    flags = (word.lstrip("-").partition("=") for word in command.words if word.startswith("-"))
    marker = next((value or options.DEFAULT_MARKER for name, _, value in flags if name == "split-input-file"), None)
    refusal = None
    for source in files.split_source(whole, marker) if marker else [whole]:
        try:
            if search.start(read_module(source, READ_OPTIONS).module, command):
                return
        except Error as error:
            refusal = refusal or error.note("only IR that pyopt reads and verifies can be reduced")
    raise refusal or Error(
        "the command fails in another way, or not at all, once the file is read and printed again; the failure may"
        " depend on a comment or a name, or may not happen every time"
    )


def _say(text: str) -> None:
    print(f"pyopt-reduce: {printable(text)}", file=sys.stderr)


class _Progress:
    """Keeps the output file at the best result, and says now and then how far the search has come."""

    def __init__(self, output: str) -> None:
        self.output, self.last_line = output, 0.0
        self.is_replaced = output != "-" and (os.path.isfile(output) or not os.path.exists(output))

    def step(self, search: Search, subject: str, is_better: bool) -> None:
        if is_better and self.is_replaced:
            self._write(search)
        if search.best and time.monotonic() >= self.last_line + _LINE_SECONDS:
            self.last_line = time.monotonic()
            _say(f"run {search.runs}: {search.best.size}; trying {subject}")

    def finish(self, search: Search) -> None:
        if search.best:
            self._write(search)
            _say(f"run {search.runs}: {search.best.size}. This still fails:")
            name = PLACEHOLDER if self.output == "-" else self.output
            print(printable(search.best.command.spelled(name)), file=sys.stderr)

    def _write(self, search: Search) -> None:
        assert search.best is not None
        with files.Output(self.output).opened() as output:
            output.write([search.best.text])
            output.commit()
