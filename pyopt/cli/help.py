"""The text of `--help` and `--list-passes`."""

from __future__ import annotations

from shutil import get_terminal_size

from click import HelpFormatter

from pyopt.cli.options import PARAMETERS
from pyopt.passes.pipeline import spell_option
from pyopt.passes.registry import find_pass, pass_names

_SUMMARY = (
    "Read MLIR from FILE or standard input, run the passes in the order given, and print, compile or run the result. "
    'One dash and two are the same. A pass takes options as -canonicalize="max-iterations=2".'
)


def help_text() -> str:
    formatter = HelpFormatter(width=max(min(get_terminal_size().columns, 120) - 2, 50))
    formatter.write_usage("pyopt", "[OPTIONS] [FILE]")
    formatter.write_paragraph()
    with formatter.indentation():
        formatter.write_text(_SUMMARY)
    with formatter.section("Options"):
        shown = [each for each in PARAMETERS if not each.hidden]
        formatter.write_dl([(f"{', '.join(each.spellings)} {each.metavar or ''}".strip(), each.help) for each in shown])
    _describe_passes(formatter)
    return formatter.getvalue()


def list_passes() -> str:
    formatter = HelpFormatter(width=120)
    _describe_passes(formatter)
    return formatter.getvalue()


def _describe_passes(formatter: HelpFormatter) -> None:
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
