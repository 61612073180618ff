"""The start and end of a command's process. Only here does pyopt own the interpreter, and change how it works."""

import gc
import os
import sys
from contextlib import suppress

from pyopt.cli import module_finder


def main() -> None:
    start("pyopt.cli.main")


def translate() -> None:
    start("pyopt.cli.translate")


def runner() -> None:
    start("pyopt.cli.runner")


def reduce() -> None:
    start("pyopt.cli.reduce", collects_garbage=True)


def lsp() -> None:
    start("pyopt.cli.lsp", collects_garbage=True)


def start(module: str, *, collects_garbage: bool = False) -> None:
    """Calls `run_command(words)` of that module, and exits with what it gives."""
    if not collects_garbage:
        gc.disable()  # IR is all cycles, and in most commands it lives to the end, so collecting would only cost time.
    module_finder.install()
    from pyopt.cli.streams import prepare_streams
    from pyopt.support.loading import LazyModule

    run_command = LazyModule(module, __name__).load().run_command
    prepare_streams()
    status = run_command(sys.argv[1:])
    if status == 0 and _needs_no_shutdown():
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError, ValueError):  # `run_command` has dealt with a closed pipe.
                stream.flush()
        os._exit(0)
    gc.freeze()
    sys.exit(status)


def _needs_no_shutdown() -> bool:
    """Whether nothing is left to run or to write out, so that taking Python apart would only cost time."""
    from pyopt.plugins.loading import PLUGIN_PACKAGES

    is_watched = sys.gettrace() or sys.getprofile() or sys.flags.inspect
    return not (is_watched or PLUGIN_PACKAGES or sys.modules.keys() & {"atexit", "threading", "ctypes"})
