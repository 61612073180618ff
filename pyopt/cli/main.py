"""The `pyopt` command. Any pass is one of its options too."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from pyopt.cli.command import Command
from pyopt.cli.driver import Driver
from pyopt.cli.options import PARAMETERS
from pyopt.cli.parameters import Arguments
from pyopt.define.registry import DIALECTS
from pyopt.ir.diagnostics import Error, suggestion
from pyopt.passes.base import PASSES, UsageError
from pyopt.passes.registry import DECLARED_IN, pass_names, refuse_if_only_upstream
from pyopt.plugins import load_installed, load_plugin


class OptCommand(Command):
    """`arguments.passes` has the names and options of the passes, in order."""

    takes_passes = True

    def parse(self, words: Sequence[str]) -> Arguments:
        _load_plugins(words)
        for name in PASSES.keys() & self.by_name.keys():
            from pyopt.plugins.faults import line_of

            raise Error(f"the name '{name}' is already taken by an option of pyopt", line_of(PASSES[name]))
        return super().parse(words)

    def take_other(self, word: str, arguments: Arguments) -> None:
        name, _, options = word.lstrip("-").partition("=")
        if name not in DECLARED_IN and name not in PASSES:
            load_installed()
            if name not in PASSES:
                refuse_if_only_upstream(name)
                advice = suggestion(name, [*self.by_name, *pass_names()])
                raise UsageError(f"unknown pass or option '{word.partition('=')[0]}'{advice}")
        arguments.passes.append((name, options))

    def help_text(self) -> str:
        from pyopt.cli.help import list_passes

        load_installed()
        return f"{super().help_text()}\n{list_passes()}"


COMMAND = OptCommand(
    "pyopt",
    "[OPTIONS] [FILE]",
    "Read MLIR from FILE or standard input, run the passes in the order given, and print, compile or run the result. "
    'One dash and two are the same. A pass takes options as -canonicalize="max-iterations=2". '
    "@FILE stands for the arguments in that file.",
    PARAMETERS,
)


def run_command(words: Sequence[str]) -> int:
    return COMMAND.run(words, _dispatch)


def _dispatch(arguments: Arguments) -> int:
    if arguments.show_dialects or arguments.list_passes or arguments.print_grammar:
        load_installed()
    if arguments.show_dialects:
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


def _load_plugins(words: Sequence[str]) -> None:
    """First of all, since any other word may name one of their passes."""
    rest = takewhile(lambda word: word != "--", words)
    for word in rest:
        name, has_value, value = word.lstrip("-").partition("=")
        if word.startswith("-") and name in ("load-dialect-plugin", "load-pass-plugin"):
            if not (path := value if has_value else next(rest, "")):
                raise UsageError(f"'--{name}' needs the name of a Python file")
            load_plugin(path)
