"""Pipelines as text: `builtin.module(func.func(canonicalize{top-down=false}), cse)`."""

import re
from typing import Any

from pyopt.ir.diagnostics import suggestion
from pyopt.passes.base import InertOption, Pass, UsageError, warn_unused
from pyopt.passes.registry import find_pass, pass_names, refuse_if_only_upstream

ANY = "any"
"""The anchor of every op that is isolated from above."""

_BRACED = r"\{(?>[^{}]++|\{(?>[^{}]++|\{[^{}]*+\})*+\})*+\}"
STEP = rf"\s*([\w.-]+)\s*({_BRACED})?\s*"
_OPTION = rf"""\s*([^\s=]+)(?:=({_BRACED}|"[^"]*"|'[^']*'|\S*))?"""


class Nest:
    """Steps to run on each op named `anchor` (or `any`) directly inside the current one. MLIR: OpPassManager."""

    def __init__(self, anchor: str, steps: list["Step"]) -> None:
        self.anchor, self.steps = anchor, steps


Step = Pass | Nest


def make_pass(name: str, options: str = "") -> Pass:
    """`options` is as on the command line: `key=value key=value`."""
    kind = find_pass(name)
    if kind is None:
        refuse_if_only_upstream(name)
        raise UsageError(f"'{name}' is not a registered pass{suggestion(name, pass_names())}")
    values: dict[str, Any] = {}
    for match in re.finditer(_OPTION, options) if options else ():
        key, text = match.groups()
        if key not in kind.options:
            raise UsageError(f"pass '{name}' has no option '{key}'{suggestion(key, kind.options)}")
        if text and len(text) > 1 and text[0] + text[-1] in ("{}", '""', "''"):
            text = text[1:-1]
        option = kind.options[key]
        try:
            value = option.parse(text)
        except ValueError as expected:
            raise UsageError(f"option '{key}' of pass '{name}' takes {expected}, not '{text or ''}'") from None
        values[option.name] = values.get(option.name, ()) + value if isinstance(value, tuple) else value
        if isinstance(option, InertOption) and value not in option.harmless:
            warn_unused(f"option '{key}={spell_option(value)}' of pass '{name}' has no effect: {option.reason}")
    return kind(**values)


def spell_pipeline(step: Step, indent: str = "") -> str:
    """With every option, a step to a line."""
    if isinstance(step, Nest):
        inner = ",\n".join(spell_pipeline(each, indent + "  ") for each in step.steps)
        return f"{indent}{step.anchor}(\n{inner}\n{indent})"
    options = " ".join(
        f"{key}={spell_option(getattr(step, option.name))}" for key, option in sorted(step.options.items())
    )
    return f"{indent}{step.name}{options and f'{{{options}}}'}"


def spell_as_given(step: Step) -> str:
    """On one line, with only the options that were set, so that it reads back as the same step."""
    if isinstance(step, Nest):
        return f"{step.anchor}({','.join(map(spell_as_given, step.steps))})"
    given = {key: step.values[option.name] for key, option in step.options.items() if option.name in step.values}
    options = " ".join(f"{key}={_enclosed(spell_option(value))}" for key, value in given.items())
    return f"{step.name}{options and f'{{{options}}}'}"


def _enclosed(text: str) -> str:
    return f"{{{text}}}" if re.search(r"""[\s,{"']""", text) else text


def spell_option(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(map(spell_option, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def parse_pipeline(text: str) -> list[Step]:
    levels: list[list[Step]] = [[]]
    rest = text.strip()
    while rest:
        if rest[0] == ")" and len(levels) > 1:
            levels.pop()
            rest = rest[1:].lstrip()
        elif step := re.match(STEP, rest):
            rest = rest[step.end() :]
            if rest.startswith("(") and not step[2]:
                levels[-1].append(nest := Nest(step[1], []))
                levels.append(nest.steps)
                rest = rest[1:].lstrip()
                continue
            levels[-1].append(make_pass(step[1], (step[2] or "")[1:-1]))
        else:
            raise UsageError(f"expected a pass name in the pipeline at '{rest}'")
        if rest and rest[0] not in ",)":
            raise UsageError(f"expected ',' in the pipeline at '{rest}'")
        rest = rest.removeprefix(",").lstrip()
    if len(levels) > 1:
        raise UsageError("the pipeline has unbalanced parentheses")
    return levels[0]
