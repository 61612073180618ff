"""The `pyopt` command. It exits with 0, 1 after a diagnostic, 2 for a wrong command line, or as the program does."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from pyopt.cli import options, reporting
from pyopt.cli.driver import Driver, exit_status
from pyopt.cli.streams import prepare_streams, silence
from pyopt.define.registry import DIALECTS
from pyopt.ir import Error
from pyopt.passes.base import UsageError
from pyopt.plugins import load_installed
from pyopt.plugins.loading import PLUGIN_PACKAGES


def main() -> None:
    gc.disable()  # IR is all cycles and lives to the end, so collecting would only cost time.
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
    is_watched = sys.gettrace() or sys.getprofile() or sys.flags.inspect
    return not (is_watched or PLUGIN_PACKAGES or sys.modules.keys() & {"atexit", "threading", "ctypes"})


def run_command(words: Sequence[str]) -> int:
    try:
        with reporting.showing_usage_warnings():
            return _run_reporting(words)
    except OSError:  # Not even the message about a fault could be written.
        return 1


def _run_reporting(words: Sequence[str]) -> int:
    wants_traceback = any(word.lstrip("-") == "traceback" for word in words)
    try:
        status = _dispatch(options.parse_arguments(words))
        sys.stdout.flush()
    except SystemExit as stop:
        return exit_status(stop)
    except UsageError as fault:
        reporting.show(Error(str(fault)))
        return 2
    except Error as error:
        reporting.show(error)
        if wants_traceback and error.__cause__:
            reporting.show_traceback(error.__cause__)
        return 1
    except KeyboardInterrupt:
        return 130
    except MemoryError:
        reporting.show(Error("out of memory"))
        return 1
    except OSError as fault:
        silence(1)
        if isinstance(fault, BrokenPipeError):
            return 0
        reporting.show(Error(f"{fault.filename or 'cannot write the output'}: {fault.strerror or fault}"))
        return 1
    except Exception as fault:
        reporting.show_internal_error(fault, wants_traceback)
        return 1
    return status


def _dispatch(arguments: options.Arguments) -> int:
    if arguments.show_dialects or arguments.list_passes or arguments.print_grammar:
        load_installed()
    if arguments.version:
        print(options.VERSION)
    elif arguments.show_dialects:
        print(f"Available Dialects: {','.join(sorted(DIALECTS))}")
    elif arguments.list_passes:
        from pyopt.cli.command import list_passes

        print(list_passes(), end="")
    elif arguments.print_grammar:
        from pyopt.syntax.whole_grammar import whole_grammar

        print(whole_grammar(), end="")
    else:
        return Driver(arguments).run()
    return 0
