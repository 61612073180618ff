"""The `pyopt-lsp` command."""

import argparse
import logging
import os
import sys
from importlib.util import find_spec
from typing import BinaryIO

from pyopt.ir import Error
from pyopt.ir.diagnostics import Diagnostic, handling_reports
from pyopt.ir.limits import DEEP_RECURSION
from pyopt.plugins import load_installed, load_plugin
from pyopt.support.version import __version__


def main() -> None:
    arguments = _parse_arguments()
    if not find_spec("pygls"):
        sys.exit("pyopt-lsp: error: the language server needs pygls; install it with: pip install 'pyopt-mlir[lsp]'")
    if os.isatty(0):
        print("(waiting for an editor's messages on the terminal; ctrl-d ends it)", file=sys.stderr)
    requests, answers = _take_streams()
    from pyopt.lsp.server import Server

    logging.getLogger("pygls").setLevel(logging.CRITICAL)  # It would log a refused rename with a traceback.
    with DEEP_RECURSION:
        server = Server(arguments.allow_unregistered_dialect, _load_plugins(arguments.load_dialect_plugin))
        server.start_io(requests, answers)
    sys.stderr.flush()
    os._exit(0 if server.was_shut_down else 1)  # Without waiting for a large file to be read to its end.


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "pyopt-lsp", description="A language server for MLIR. An editor starts it, and talks to it over stdio."
    )
    parser.add_argument(
        "--allow-unregistered-dialect",
        "-allow-unregistered-dialect",
        action="store_true",
        help="accept unknown dialects in generic form, also in files that do not mention this flag",
    )
    parser.add_argument(
        "--load-dialect-plugin",
        "-load-dialect-plugin",
        action="append",
        default=[],
        metavar="FILE.py",
        help="load a plugin besides the installed ones; may be repeated",
    )
    parser.add_argument("--stdio", action="store_true", help="talk over stdio, as it always does")
    parser.add_argument("--version", action="version", version=f"pyopt-lsp {__version__}")
    return parser.parse_args()


def _take_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keeps the editor's channel from all other code. What a plugin prints goes to standard error."""
    requests, answers = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115 (they last to the end)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, answers


def _load_plugins(paths: list[str]) -> list[Diagnostic]:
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
