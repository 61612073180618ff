"""The command line. Click reads it, once the passes are taken out and one dash is made two."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice
from types import SimpleNamespace
from typing import Any

import click

from pyopt.ir.diagnostics import suggestion
from pyopt.passes.base import UsageError
from pyopt.passes.catalog import find_pass, pass_names
from pyopt.passes.pipeline import spell_option
from pyopt.version import __version__

DEFAULT_MARKER = "// -----"


def _flag(name: str, help: str, **more: Any) -> click.Option:
    return click.Option([f"--{name}"], is_flag=True, help=help, **more)


def _value(names: str, metavar: str, help: str, **more: Any) -> click.Option:
    return click.Option(names.split(), metavar=metavar, help=help, **more)


_EMIT_KINDS = ("mlir", "llvm", "asm", "obj", "shared", "header")

_PARAMETERS: list[click.Parameter] = [
    click.Argument(["file"], default="-", required=False),
    _value("-o output", "FILE", "Write here. The file is replaced only on success.", default="-"),
    _value("--pass-pipeline -p", "TEXT", "Passes with nesting: 'builtin.module(func.func(cse))'."),
    # Reading
    _flag("allow-unregistered-dialect", "Accept ops, types and attributes of unknown dialects."),
    _flag("no-implicit-module", "Take the one top-level op as it is."),
    _value("--split-input-file", "[=MARKER]", "Treat the pieces between '// -----' lines separately."),
    _value("--output-split-marker", "MARKER", "What stands between the pieces' outputs.", default=DEFAULT_MARKER),
    _value(
        "--verify-diagnostics",
        "[=only-expected]",
        "Check diagnostics against the expected-* comments.",
        type=click.Choice(["all", "only-expected"]),
    ),
    _flag("match-upstream", "Turn off the two ways in which pyopt differs from mlir-opt on purpose."),
    # Compiling
    _value(
        "--emit",
        "|".join(_EMIT_KINDS),
        "Lower what is left, and write this.",
        type=click.Choice(_EMIT_KINDS),
        default="mlir",
    ),
    _flag("run", "Lower what is left, and call the entry function."),
    _value("-e --entry", "NAME", "The entry function.", default="main"),
    _value("--entry-point-result", "TYPE", "Accepted as mlir-runner has it; the function's type decides.", hidden=True),
    _value("--shared-libs", "PATHS", "Libraries to load for --run, with commas between.", multiple=True),
    _value(
        "-O optimization",
        "LEVEL",
        "0 for plain loops, up to 3 (the default) for tuned code.",
        type=click.IntRange(0, 3),
        default=3,
    ),
    _value("--target", "TRIPLE", "The target to compile for; the host by default."),
    _value("--cpu", "NAME", "The processor to compile for."),
    _value("--features", "LIST", "Processor features, such as +avx2,-fma."),
    _value("--vscale", "N", "Fix scalable vectors at this scale on a target without them.", type=click.IntRange(1, 64)),
    _value(
        "--threads", "N", "Spread outer parallel loops over this many threads.", type=click.IntRange(1, 1024), default=1
    ),
    # Printing
    _flag("mlir-print-op-generic", "Print every op in generic form."),
    _flag("mlir-print-debuginfo", "Print locations."),
    _flag("mlir-print-local-scope", "Print no aliases."),
    _flag("mlir-print-unique-ssa-ids", "Never reuse a value's name."),
    _value(
        "--mlir-elide-elementsattrs-if-larger", "N", "Leave out constants of more elements.", type=click.IntRange(0)
    ),
    # Watching the passes
    _value("--mlir-print-ir-before", "PASSES", "Print the IR before these passes.", multiple=True),
    _value("--mlir-print-ir-after", "PASSES", "Print the IR after these passes.", multiple=True),
    _flag("mlir-print-ir-before-all", "Print the IR before each pass."),
    _flag("mlir-print-ir-after-all", "Print the IR after each pass."),
    _flag("mlir-print-ir-after-change", "After a pass, print only if it changed the IR."),
    _flag("mlir-print-ir-after-failure", "After a pass, print only if it failed."),
    _flag("mlir-timing", "Report the time that each pass took."),
    _flag("dump-pass-pipeline", "Print the pipeline before running it."),
    click.Option(["--verify-each/--no-verify-each"], default=True, help="Verify after each pass (the default)."),
    _flag("verify-roundtrip", "Check that printing and reading the input again changes nothing."),
    _flag("mlir-disable-threading", "Accepted as mlir-opt has it; passes always run on one thread."),
    _flag("traceback", "Show Python's traceback for an internal error."),
    # About pyopt
    _flag("show-dialects", "List the dialects, and stop."),
    _flag("list-passes", "List the passes and their options, and stop."),
    _flag("print-grammar", "Print the whole grammar for Lark, and stop."),
    _flag("version", "Print the version, and stop."),
]
_BY_NAME = {name.lstrip("-"): each for each in _PARAMETERS if isinstance(each, click.Option) for name in each.opts}
_IMPLIED_VALUES = {"split-input-file": DEFAULT_MARKER, "verify-diagnostics": "all"}

VERSION = f"pyopt {__version__}, which follows MLIR 22.1"


class Arguments(SimpleNamespace):
    """An attribute for each parameter, and `passes`: their names and options, in order."""


class _Command(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        describe_passes(formatter)


def describe_passes(formatter: click.HelpFormatter) -> None:
    rows = []
    for name in pass_names():
        kind = find_pass(name)
        assert kind is not None
        summary = (kind.__doc__ or "").strip().partition("\n")[0]
        rows.append((f"--{name}", summary if kind.name == name else f"The same as --{kind.name}."))
        for key, option in kind.options.items() if kind.name == name else ():
            choices = f" ({', '.join(option.choices)})" if option.choices else ""
            rows.append((f"    {key}={spell_option(option.default)}", f"{option.help}{choices}"))
    with formatter.section("Passes"):
        formatter.write_dl(rows, col_max=40)


COMMAND = _Command(
    "pyopt",
    params=_PARAMETERS,
    help="Read MLIR from FILE or standard input, run the passes in the order given, and print, compile or run "
    'the result. One dash and two are the same. A pass takes options as -canonicalize="max-iterations=2".',
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)


def parse_arguments(words: Sequence[str]) -> Arguments:
    passes, plain = _sort_words(words)
    with COMMAND.make_context("pyopt", plain) as context:
        return Arguments(passes=passes, **context.params)


def _sort_words(words: Sequence[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """The passes, and the other words as click wants them."""
    passes: list[tuple[str, str]] = []
    plain: list[str] = []
    known_passes = pass_names()
    rest = iter(words)
    for word in rest:
        name, has_value, value = word.lstrip("-").partition("=")
        option = _BY_NAME.get(name)
        dashed = f"-{name}" if len(name) == 1 else f"--{name}"
        if word == "--":
            plain += [word, *rest]
        elif word == "-" or not word.startswith("-"):
            plain.append(word)
        elif name in known_passes:
            passes.append((name, value))
        elif name in ("h", "help") or re.fullmatch(r"O\d+", name):
            plain.append("--help" if name[0] == "h" else f"-{name}")
        elif option is None:
            raise UsageError(
                f"unknown pass or option '{word.partition('=')[0]}'{suggestion(name, [*_BY_NAME, *known_passes])}"
            )
        elif option.is_flag:
            if value.lower() not in ("", "1", "true", "0", "false"):
                raise UsageError(f"'{dashed}' takes true or false, not '{value}'")
            plain += option.secondary_opts if value.lower() in ("0", "false") else [dashed]
        elif name in _IMPLIED_VALUES:
            plain += [dashed, value or _IMPLIED_VALUES[name]]
        else:
            plain += [dashed, value] if has_value else [dashed, *islice(rest, 1)]
    return passes, plain
