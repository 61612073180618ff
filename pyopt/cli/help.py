"""The text of `--help` and `--list-passes`."""

from __future__ import annotations

from collections.abc import Iterable
from shutil import get_terminal_size

from click import HelpFormatter

from pyopt.cli.parameters import Parameter
from pyopt.passes.pipeline import spell_option
from pyopt.passes.registry import find_pass, pass_names


def describe_command(name: str, usage: str, summary: str, parameters: Iterable[Parameter]) -> str:
    formatter = HelpFormatter(width=max(min(get_terminal_size().columns, 120) - 2, 50))
    formatter.write_usage(name, usage)
    formatter.write_paragraph()
    with formatter.indentation():
        formatter.write_text(summary)
    with formatter.section("Options"):
        shown = [each for each in parameters if not each.hidden]
        formatter.write_dl([(f"{', '.join(each.spellings)} {each.metavar or ''}".strip(), each.help) for each in shown])
    return formatter.getvalue()


def list_passes() -> str:
    rows = []
    for name in pass_names():
        kind = find_pass(name)
        assert kind is not None
        summary = (kind.__doc__ or "").strip().partition("\n")[0]
        rows.append((f"--{name}", summary if kind.name == name else f"The same as --{kind.name}."))
        for key, option in kind.options.items() if kind.name == name else ():
            choices = f" ({', '.join(option.choices)})" if option.choices else ""
            rows.append((f"    {key}={spell_option(option.default)}", f"{option.help}{choices}"))
    formatter = HelpFormatter(width=120)
    with formatter.section("Passes"):
        formatter.write_dl(rows, col_max=40)
    return formatter.getvalue()
