"""The command as click has it: for help, and for every command line that is not plainly valid."""

from __future__ import annotations

from typing import Any

import click

from pyopt.cli.options import PARAMETERS, Parameter
from pyopt.passes.base import UsageError
from pyopt.passes.catalog import find_pass, pass_names
from pyopt.passes.pipeline import spell_option


def _option(each: Parameter) -> click.Option:
    if each.metavar is None:
        return click.Option(each.names, is_flag=True, default=each.default, help=each.help, hidden=each.hidden)
    kind = click.Choice(each.choices) if each.choices else click.IntRange(*each.bounds) if each.bounds else click.STRING
    return click.Option(
        each.names,
        type=kind,
        default=each.default,
        multiple=each.multiple,
        metavar=each.metavar,
        help=each.help,
        hidden=each.hidden,
    )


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
    params=[click.Argument(["file"], default="-", required=False), *map(_option, PARAMETERS)],
    help="Read MLIR from FILE or standard input, run the passes in the order given, and print, compile or run "
    'the result. One dash and two are the same. A pass takes options as -canonicalize="max-iterations=2".',
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)


def list_passes() -> str:
    formatter = click.HelpFormatter(width=120)
    describe_passes(formatter)
    return formatter.getvalue()


def read_with_click(words: list[str]) -> dict[str, Any]:
    """Raises `SystemExit` once it has shown the help."""
    try:
        with COMMAND.make_context("pyopt", words) as context:
            return context.params
    except click.exceptions.Exit as stop:
        raise SystemExit(stop.exit_code) from None
    except click.UsageError as fault:
        raise UsageError(fault.format_message()) from None
