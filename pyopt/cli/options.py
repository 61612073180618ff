"""The command line: its options, and how the passes are taken out of it and one dash is made two."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice, takewhile
from types import SimpleNamespace
from typing import Any

from pyopt.ir.diagnostics import Error, suggestion
from pyopt.passes.base import PASSES, UsageError, warn_unused
from pyopt.passes.catalog import pass_names
from pyopt.plugins import load_installed, load_plugin
from pyopt.version import __version__

DEFAULT_MARKER = "// -----"


class Parameter:
    """An option. `names` are as click takes them; one without a `metavar` is a flag."""

    def __init__(
        self,
        names: str,
        metavar: str | None,
        help: str,
        default: object = None,
        *,
        choices: Sequence[str] = (),
        bounds: tuple[int, int | None] | None = None,
        multiple: bool = False,
        hidden: bool = False,
    ) -> None:
        self.names, self.metavar, self.help = names.split(), metavar, help
        self.default, self.choices, self.bounds = () if multiple else default, choices, bounds
        self.multiple, self.hidden = multiple, hidden
        self.spellings = [name.partition("/")[0] for name in self.names if name[0] == "-"]
        self.negation = names.partition("/")[2]
        named = [name for name in self.names if name[0] != "-"] or [max(self.spellings, key=len)]
        self.attribute = named[0].lstrip("-").replace("-", "_")

    def convert(self, text: str) -> object:
        """The value that a word stands for. None unless it is plainly valid."""
        if self.bounds is None:
            return text if not self.choices or text in self.choices else None
        if not (text.isascii() and text.isdigit() and len(text) < 20):
            return None
        least, most = self.bounds
        return int(text) if least <= int(text) and (most is None or int(text) <= most) else None


def _flag(name: str, help: str, default: bool = False) -> Parameter:
    return Parameter(f"--{name}", None, help, default)


_EMIT_KINDS = ("mlir", "llvm", "asm", "obj", "shared", "header")

PARAMETERS = [
    Parameter("-o output", "FILE", "Write here. The file is replaced only on success.", default="-"),
    Parameter("--pass-pipeline -p", "TEXT", "Passes with nesting: 'builtin.module(func.func(cse))'."),
    # Reading
    _flag("allow-unregistered-dialect", "Accept ops, types and attributes of unknown dialects."),
    _flag("no-implicit-module", "Take the one top-level op as it is."),
    _flag("no-older-syntax", "Refuse the syntax of earlier MLIR releases, instead of upgrading it."),
    _flag("no-older-syntax-warning", "Upgrade older syntax without a warning."),
    Parameter("--split-input-file", "[=MARKER]", "Treat the pieces between '// -----' lines separately."),
    Parameter("--output-split-marker", "MARKER", "What stands between the pieces' outputs.", default=DEFAULT_MARKER),
    Parameter(
        "--verify-diagnostics",
        "[=only-expected]",
        "Check diagnostics against the expected-* comments.",
        choices=["all", "only-expected"],
    ),
    _flag("match-upstream", "Turn off the two ways in which pyopt differs from mlir-opt on purpose."),
    # Plugins
    Parameter("--load-dialect-plugin", "FILE.py", "Load ops, types and attributes from a Python file.", multiple=True),
    Parameter("--load-pass-plugin", "FILE.py", "Load passes from a Python file.", multiple=True),
    # Compiling
    Parameter(
        "--emit",
        "|".join(_EMIT_KINDS),
        "Lower what is left, and write this.",
        choices=_EMIT_KINDS,
        default="mlir",
    ),
    _flag("run", "Lower what is left, and call the entry function."),
    Parameter("-e --entry", "NAME", "The entry function.", default="main"),
    Parameter(
        "--entry-point-result", "TYPE", "Accepted as mlir-runner has it; the function's type decides.", hidden=True
    ),
    Parameter("--shared-libs", "PATHS", "Libraries to load for --run, with commas between.", multiple=True),
    Parameter(
        "-O optimization",
        "LEVEL",
        "0 for plain loops, up to 3 (the default) for tuned code.",
        bounds=(0, 3),
        default=3,
    ),
    Parameter("--target", "TRIPLE", "The target to compile for; the host by default."),
    Parameter("--cpu", "NAME", "The processor to compile for."),
    Parameter("--features", "LIST", "Processor features, such as +avx2,-fma."),
    Parameter("--vscale", "N", "Fix scalable vectors at this scale on a target without them.", bounds=(1, 64)),
    Parameter("--threads", "N", "Spread outer parallel loops over this many threads.", bounds=(1, 1024), default=1),
    _flag("exact-floats", "Neither reorder nor fuse float operations, so that results have the bits of -O0."),
    _flag("runtime-checks", "Make compiled code stop at sizes that disagree, and at a failed allocation."),
    # Checking
    _flag("interpret", "Call the entry function in the interpreter, which stops at undefined behaviour."),
    _flag("check-passes", "Compare what each function computes before and after each pass."),
    Parameter("--check-trials", "N", "Try this many inputs for each function.", bounds=(1, None), default=48),
    Parameter("--check-seed", "N", "Draw other inputs.", bounds=(0, None), default=0),
    Parameter("--max-steps", "N", "End an interpreted call after this many steps.", bounds=(1, None)),
    # Printing
    _flag("mlir-print-op-generic", "Print every op in generic form."),
    _flag("mlir-print-debuginfo", "Print locations."),
    _flag("mlir-print-local-scope", "Print no aliases."),
    _flag("mlir-print-unique-ssa-ids", "Never reuse a value's name."),
    Parameter("--mlir-elide-elementsattrs-if-larger", "N", "Leave out constants of more elements.", bounds=(0, None)),
    # Watching the passes
    Parameter("--mlir-print-ir-before", "PASSES", "Print the IR before these passes.", multiple=True),
    Parameter("--mlir-print-ir-after", "PASSES", "Print the IR after these passes.", multiple=True),
    _flag("mlir-print-ir-before-all", "Print the IR before each pass."),
    _flag("mlir-print-ir-after-all", "Print the IR after each pass."),
    _flag("mlir-print-ir-after-change", "After a pass, print only if it changed the IR."),
    _flag("mlir-print-ir-after-failure", "After a pass, print only if it failed."),
    _flag("trace-patterns", "List each fold and pattern that fires, with its op and place."),
    Parameter("--report", "FILE.html", "Write a page with the IR after each pass, the diff, op counts and time."),
    _flag("mlir-timing", "Report the time that each pass took."),
    _flag("dump-pass-pipeline", "Print the pipeline before running it."),
    _flag("verify-each/--no-verify-each", "Verify after each pass (the default).", default=True),
    _flag("verify-roundtrip", "Check that printing and reading the input again changes nothing."),
    _flag("mlir-disable-threading", "Accepted as mlir-opt has it; passes always run on one thread."),
    _flag("traceback", "Show Python's traceback for an internal error."),
    # About pyopt
    _flag("show-dialects", "List the dialects, and stop."),
    _flag("list-passes", "List the passes and their options, and stop."),
    _flag("print-grammar", "Print the whole grammar for Lark, and stop."),
    _flag("version", "Print the version, and stop."),
]
_BY_NAME = {name.lstrip("-"): each for each in PARAMETERS for name in each.spellings}
_IMPLIED_VALUES = {"split-input-file": DEFAULT_MARKER, "verify-diagnostics": "all"}
_NOT_OVERRIDDEN = ("output", "pass_pipeline", "emit", "entry", "features", "report")
"""Whoever repeats one of these most likely wants both values."""

VERSION = f"pyopt {__version__}, which follows MLIR 22.1"


class Arguments(SimpleNamespace):
    """An attribute for each parameter, and `passes`: their names and options, in order."""


def parse_arguments(words: Sequence[str]) -> Arguments:
    _load_plugins(words)
    passes, plain = _sort_words(words)
    values = read_plainly(plain)
    if values is None:
        from pyopt.cli.command import read_with_click  # Importing click takes as long as a small run.

        values = read_with_click(plain)
    return Arguments(passes=passes, **values)


def _load_plugins(words: Sequence[str]) -> None:
    """First of all, since any other word may name one of their passes."""
    rest = takewhile(lambda word: word != "--", words)
    for word in rest:
        name, has_value, value = word.lstrip("-").partition("=")
        if word.startswith("-") and name in ("load-dialect-plugin", "load-pass-plugin"):
            if not (path := value if has_value else next(rest, "")):
                raise UsageError(f"'--{name}' needs the name of a Python file")
            load_plugin(path)
    for name in PASSES.keys() & {*_BY_NAME, "h", "help"}:
        from pyopt.plugins.faults import line_of

        raise Error(f"the name '{name}' is already taken by an option of pyopt", line_of(PASSES[name]))


def read_plainly(words: Sequence[str]) -> dict[str, Any] | None:
    """What click would make of words that are plainly valid. None leaves them, and all complaints, to click."""
    values: dict[str, Any] = {each.attribute: each.default for each in PARAMETERS}
    rest = iter(words)
    for word in rest:
        if (word == "-" or not word.startswith("-")) and "file" not in values:
            values["file"] = word
            continue
        name, attached = ("-O", word[2:]) if word.startswith("-O") else (word, "")
        option = _BY_NAME.get(name.lstrip("-"))
        if option is None or name not in option.spellings:
            return None
        if option.metavar is None:
            values[option.attribute] = True
            continue
        text = attached or next(rest, None)
        if text is None or (value := option.convert(text)) is None:
            return None
        values[option.attribute] = (*values[option.attribute], value) if option.multiple else value
    return {"file": "-", **values}


def _is_level(name: str) -> bool:
    return name[:1] == "O" and name[1:].isdecimal()


def _sort_words(words: Sequence[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """The passes, and the other words as click wants them."""
    passes: list[tuple[str, str]] = []
    plain: list[str] = []
    known_passes = pass_names()
    rest = iter(words)
    for word in rest:
        name, has_value, value = word.lstrip("-").partition("=")
        option = _BY_NAME.get(name)
        if word.startswith("-") and option is None and name not in known_passes and not _is_level(name) and name:
            load_installed()
            known_passes = pass_names()
        dashed = f"-{name}" if len(name) == 1 else f"--{name}"
        if word == "--":
            plain += [word, *rest]
        elif word == "-" or not word.startswith("-"):
            plain.append(word)
        elif name in known_passes:
            passes.append((name, value))
        elif name in ("h", "help") or _is_level(name):
            plain.append("--help" if name[0] == "h" else f"-{name}")
        elif option is None:
            raise UsageError(
                f"unknown pass or option '{word.partition('=')[0]}'{suggestion(name, [*_BY_NAME, *known_passes])}"
            )
        elif option.metavar is None:
            if value.lower() not in ("", "1", "true", "0", "false"):
                raise UsageError(f"'{dashed}' takes true or false, not '{value}'")
            plain = [each for each in plain if each not in (dashed, option.negation or dashed)]  # The last one counts.
            plain += option.negation.split() if value.lower() in ("0", "false") else [dashed]
        elif name in _IMPLIED_VALUES:
            plain += [dashed, value or _IMPLIED_VALUES[name]]
        else:
            if option.attribute in _NOT_OVERRIDDEN and not set(option.spellings).isdisjoint(plain):
                warn_unused(f"'{dashed}' is given more than once, and only the last one counts")
            plain += [dashed, value] if has_value else [dashed, *islice(rest, 1)]
    return passes, plain
