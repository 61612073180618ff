"""The `pyopt` command. It exits with 0, 1 after a diagnostic, 2 for a wrong command line, or as the program does."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from pyopt.cli import options, reporting
from pyopt.cli.driver import Driver, exit_status
from pyopt.cli.streams import silence
from pyopt.define.registry import DIALECTS
from pyopt.ir import Error
from pyopt.ir.limits import DEEP_RECURSION
from pyopt.passes.base import UsageError
from pyopt.pipelines.catalog import register_builtin_passes
from pyopt.plugins import load_installed


def run_command(words: Sequence[str]) -> int:
    register_builtin_passes()
    try:
        with DEEP_RECURSION, reporting.showing_usage_warnings():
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
    if arguments.help or arguments.show_dialects or arguments.list_passes or arguments.print_grammar:
        load_installed()
    if arguments.help:
        from pyopt.cli.help import help_text  # Importing click takes as long as a small run.

        print(help_text(), end="")
    elif arguments.version:
        print(options.VERSION)
    elif arguments.show_dialects:
        print(f"Available Dialects: {','.join(sorted(DIALECTS))}")
    elif arguments.list_passes:
        from pyopt.cli.help import list_passes

        print(list_passes(), end="")
    elif arguments.print_grammar:
        from pyopt.syntax.whole_grammar import whole_grammar

        print(whole_grammar(), end="")
    else:
        return Driver(arguments).run()
    return 0
