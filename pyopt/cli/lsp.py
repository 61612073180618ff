"""The `pyopt-lsp` command."""

import gc
import logging
import os
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from typing import BinaryIO

from pyopt.cli.command import Command
from pyopt.cli.options import shared_parameters
from pyopt.cli.parameters import Arguments, flag
from pyopt.ir import Error
from pyopt.ir.diagnostics import Diagnostic, handling_reports
from pyopt.passes.base import UsageError
from pyopt.plugins import load_installed, load_plugin

COMMAND = Command(
    "pyopt-lsp",
    "[OPTIONS]",
    "A language server for MLIR. An editor starts it, and talks to it over standard input and output.",
    [
        *shared_parameters("allow_unregistered_dialect load_dialect_plugin"),
        flag("stdio", "Talk over standard input and output, as it always does. Some editors pass this."),
    ],
)


def run_command(words: Sequence[str]) -> int:
    return COMMAND.run(words, _serve)


def _serve(arguments: Arguments) -> int:
    if arguments.file != "-":
        raise UsageError(
            f"pyopt-lsp takes no file, as the editor sends the text; to check '{arguments.file}', use pyopt"
        )
    if not find_spec("pygls"):
        raise Error("the language server needs pygls; install it with: pip install 'pyopt-mlir[lsp]'")
    if os.isatty(0):
        print("(waiting for an editor's messages on the terminal; ctrl-d ends it)", file=sys.stderr)
    requests, answers = _take_streams()
    from pyopt.lsp.server import Server

    logging.getLogger("pygls").setLevel(logging.CRITICAL)  # It would log a refused rename with a traceback.
    if arguments.traceback:
        logging.basicConfig(level=logging.INFO)
    server = Server(arguments.allow_unregistered_dialect, _load_plugins(arguments.load_dialect_plugin))
    gc.freeze()
    gc.set_threshold(1_000_000)  # The server collects after it has read a file, which is cheaper than meanwhile.
    server.start_io(requests, answers)
    os._exit(0 if server.was_shut_down else 1)  # Without waiting for a large file to be read to its end.


def _take_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keeps the editor's channel from all other code. What a plugin prints goes to standard error."""
    requests, answers = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115 (they last to the end)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, answers


def _load_plugins(paths: Sequence[str]) -> list[Diagnostic]:
    """Gives the faults of those that fail. All are loaded now, so that no file has a say in which code runs."""
    faults: list[Diagnostic] = []
    with handling_reports(faults.append):
        load_installed()
        for path in paths:
            try:
                load_plugin(path)
            except Error as error:
                faults.append(error)
    return faults
