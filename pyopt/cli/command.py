"""What all of pyopt's commands share: how a command line is read, `--help`, and the exit statuses.

One dash is the same as two. A command exits with 0, with 1 after a diagnostic, or with 2 for a wrong command line.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence

from pyopt.cli import reporting
from pyopt.cli.parameters import Arguments, Parameter, flag
from pyopt.cli.streams import silence
from pyopt.ir.diagnostics import Error, suggestion
from pyopt.ir.limits import DEEP_RECURSION
from pyopt.passes.base import UsageError, warn_unused
from pyopt.pipelines.catalog import register_builtin_passes
from pyopt.support.version import __version__

_SHELLS = ("bash", "zsh", "fish")
_COMMON = [
    flag("traceback", "Show Python's traceback for an internal error."),
    Parameter("--completion", "|".join(_SHELLS), "Print a script that completes this command.", choices=_SHELLS),
    Parameter("--complete", "LINE", "What that script asks.", hidden=True),
    flag("version", "Print the version, and stop."),
    Parameter("-h --help", None, "Show this message, and stop.", default=False),
]


class Command:
    """With `wraps_command`, the words after `--` are another program's, and are kept as `arguments.command`."""

    takes_passes = False

    def __init__(
        self, name: str, usage: str, summary: str, parameters: Iterable[Parameter], *, wraps_command: bool = False
    ) -> None:
        self.name, self.usage, self.summary, self.wraps_command = name, usage, summary, wraps_command
        self.parameters = [*parameters, *_COMMON]
        self.by_name = {spelling.lstrip("-"): each for each in self.parameters for spelling in each.spellings}

    def run(self, words: Sequence[str], work: Callable[[Arguments], int]) -> int:
        """The exit status, which `work` gives unless it raises an `Error` or a `UsageError`."""
        register_builtin_passes()
        try:
            with DEEP_RECURSION, reporting.showing_usage_warnings():
                return self._run_reporting(words, work)
        except OSError:  # Not even the message about a fault could be written.
            return 1

    def _run_reporting(self, words: Sequence[str], work: Callable[[Arguments], int]) -> int:
        wants_traceback = False
        try:
            words = _with_files_expanded(words)
            wants_traceback = any(word.lstrip("-") == "traceback" for word in words)
            arguments = self.parse(words)
            status = 0 if self._answers(arguments) else work(arguments)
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

    def _answers(self, arguments: Arguments) -> bool:
        """Whether the command line only asked something about the command."""
        if arguments.help:
            print(self.help_text(), end="")
        elif arguments.version:
            print(f"{self.name} {__version__}, which follows MLIR 22.1")
        elif arguments.completion or arguments.complete is not None:
            from pyopt.cli.completion import complete, script

            shell, line = arguments.completion or "bash", arguments.complete
            print(script(self, shell) if line is None else complete(self, shell, line), end="")
        else:
            return False
        return True

    def help_text(self) -> str:
        from pyopt.cli.help import describe_command  # Importing click takes as long as a small run.

        return describe_command(self.name, self.usage, self.summary, self.parameters)

    def parse(self, words: Sequence[str]) -> Arguments:
        arguments = Arguments(given=[], command=[], passes=[])
        vars(arguments).update({each.attribute: each.default for each in self.parameters})
        files: list[str] = []
        rest = iter(words)
        for word in rest:
            name, has_value, value = word.lstrip("-").partition("=")
            if name[:1] == "O" and name[1:].isdecimal():
                name, has_value, value = "O", "=", name[1:]
            if word == "--":
                (arguments.command if self.wraps_command else files).extend(rest)
            elif word == "-" or not word.startswith("-"):
                files.append(word)
            elif option := self.by_name.get(name):
                dashed = f"-{name}" if len(name) == 1 else f"--{name}"
                if option not in arguments.given:
                    arguments.given.append(option)
                elif option.single:
                    warn_unused(f"'{dashed}' is given more than once, and only the last one counts")
                new = option.read(dashed, value if has_value else None, rest)
                old = getattr(arguments, option.attribute)
                setattr(arguments, option.attribute, (*old, new) if option.multiple else new)
            else:
                self.take_other(word, arguments)
        if len(files) > 1 and not arguments.help:
            raise UsageError(f"only one input file can be given, but there are '{files[0]}' and '{files[1]}'")
        arguments.file = files[0] if files else "-"
        return arguments

    def take_other(self, word: str, arguments: Arguments) -> None:
        """Deals with a word that starts with a dash and is none of the parameters."""
        name = word.partition("=")[0]
        raise UsageError(f"unknown option '{name}'{suggestion(name.lstrip('-'), self.by_name)}")


def exit_status(stop: SystemExit) -> int:
    """As Python would make it, which shows a message on the way."""
    if isinstance(stop.code, int | None):
        return (stop.code or 0) & 0xFF
    reporting.show(Error(str(stop.code)))
    return 1


def _with_files_expanded(words: Sequence[str]) -> Sequence[str]:
    if not any(word.startswith("@") for word in words):
        return words
    from pyopt.cli.response_files import expand

    return expand(words)
