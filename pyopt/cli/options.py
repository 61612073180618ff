"""The command line: its options, and how it is read. One dash is the same as two, and any pass is an option too."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import takewhile
from types import SimpleNamespace

from pyopt.ir.diagnostics import Error, suggestion
from pyopt.passes.base import PASSES, UsageError, warn_unused
from pyopt.passes.registry import pass_names, refuse_if_only_upstream
from pyopt.plugins import load_installed, load_plugin
from pyopt.support.version import __version__

DEFAULT_MARKER = "// -----"


class Parameter:
    """An option. `names` are its spellings, and perhaps that of its attribute. One without a `metavar` is a flag."""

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
        self.spellings = [name for name in self.names if name[0] == "-"]
        named = [name for name in self.names if name[0] != "-"] or [max(self.spellings, key=len)]
        self.attribute = named[0].lstrip("-").replace("-", "_")

    def convert(self, name: str, text: str) -> object:
        """The value that a word stands for."""
        if self.choices and text not in self.choices:
            raise UsageError(f"invalid value for '{name}': '{text}' is not one of {', '.join(self.choices)}")
        if self.bounds is None:
            return text
        try:
            number, (least, most) = int(text), self.bounds
        except ValueError:
            raise UsageError(f"invalid value for '{name}': '{text}' is not a whole number") from None
        if number < least or (most is not None and number > most):
            limits = f"from {least} on" if most is None else f"from {least} to {most}"
            raise UsageError(f"invalid value for '{name}': {number} is not in the range {limits}")
        return number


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
    _flag("ignore-wording", "With --verify-diagnostics, compare only the line and severity of pyopt's own messages."),
    _flag("match-upstream", "Turn off the ways in which pyopt differs from mlir-opt on purpose."),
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
    _flag("explain-loops", "Say why an affine or scf pass leaves a loop alone: which accesses, how far apart."),
    Parameter("--report", "FILE.html", "Write a page with the IR after each pass, the diff, op counts and time."),
    _flag("mlir-timing", "Report the time that each pass took."),
    _flag("dump-pass-pipeline", "Print the pipeline before running it."),
    _flag(
        "verify-each", "Verify after each pass. That is the default, which -verify-each=false turns off.", default=True
    ),
    _flag("verify-roundtrip", "Check that printing and reading the input again changes nothing."),
    _flag("mlir-disable-threading", "Accepted as mlir-opt has it; passes always run on one thread."),
    _flag("traceback", "Show Python's traceback for an internal error."),
    # About pyopt
    _flag("show-dialects", "List the dialects, and stop."),
    _flag("list-passes", "List the passes and their options, and stop."),
    _flag("print-grammar", "Print the whole grammar for Lark, and stop."),
    _flag("version", "Print the version, and stop."),
    Parameter("-h --help", None, "Show this message, and stop.", default=False),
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
    arguments = Arguments(passes=[], **{each.attribute: each.default for each in PARAMETERS})
    files: list[str] = []
    given: set[Parameter] = set()
    passes = set(pass_names())
    rest = iter(words)
    for word in rest:
        name, has_value, value = word.lstrip("-").partition("=")
        if name[:1] == "O" and name[1:].isdecimal():
            name, has_value, value = "O", "=", name[1:]
        if word == "--":
            files += rest
        elif word == "-" or not word.startswith("-"):
            files.append(word)
        elif option := _BY_NAME.get(name):
            if option in given and option.attribute in _NOT_OVERRIDDEN:
                warn_unused(f"'{_dashed(name)}' is given more than once, and only the last one counts")
            given.add(option)
            new = _value_of(option, name, value if has_value else None, rest)
            setattr(arguments, option.attribute, (*vars(arguments)[option.attribute], new) if option.multiple else new)
        elif name in passes or name in (passes := _with_installed_passes()):
            arguments.passes.append((name, value))
        else:
            refuse_if_only_upstream(name)
            advice = suggestion(name, [*_BY_NAME, *sorted(passes)])
            raise UsageError(f"unknown pass or option '{word.partition('=')[0]}'{advice}")
    if len(files) > 1 and not arguments.help:
        raise UsageError(f"only one input file can be given, but there are '{files[0]}' and '{files[1]}'")
    arguments.file = files[0] if files else "-"
    return arguments


def _dashed(name: str) -> str:
    return f"-{name}" if len(name) == 1 else f"--{name}"


def _with_installed_passes() -> set[str]:
    load_installed()
    return set(pass_names())


def _value_of(option: Parameter, name: str, text: str | None, rest: Iterator[str]) -> object:
    """`text` is what stood after `=`. An option that needs a value and has none there takes the next word."""
    if option.metavar is None:
        if (text or "1").lower() not in ("1", "true", "0", "false"):
            raise UsageError(f"'{_dashed(name)}' takes true or false, not '{text}'")
        return (text or "1").lower() in ("1", "true")
    if name in _IMPLIED_VALUES:
        text = text or _IMPLIED_VALUES[name]
    if text is None and (text := next(rest, None)) is None:
        raise UsageError(f"option '{_dashed(name)}' requires an argument")
    return option.convert(_dashed(name), text)


def _load_plugins(words: Sequence[str]) -> None:
    """First of all, since any other word may name one of their passes."""
    rest = takewhile(lambda word: word != "--", words)
    for word in rest:
        name, has_value, value = word.lstrip("-").partition("=")
        if word.startswith("-") and name in ("load-dialect-plugin", "load-pass-plugin"):
            if not (path := value if has_value else next(rest, "")):
                raise UsageError(f"'--{name}' needs the name of a Python file")
            load_plugin(path)
    for name in PASSES.keys() & _BY_NAME.keys():
        from pyopt.plugins.faults import line_of

        raise Error(f"the name '{name}' is already taken by an option of pyopt", line_of(PASSES[name]))
