"""Puts the recorded steps, the style and the script into one page."""

from __future__ import annotations

import json
import zlib
from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from itertools import pairwise
from string import Template

from pyopt.cli.report.diff import compare
from pyopt.cli.report.recorder import Step

Change = tuple[bytes, bytes]
"""The packed texts before and after a step."""

_PACK_ABOVE = 20_000
"""Longer texts go into the page compressed."""


def render_page(title: str, command: str, steps: Sequence[Step]) -> str:
    snapshots = {each.packed: each for step in steps for each in (step.before, step.after) if each}
    numbers = {packed: number for number, packed in enumerate(snapshots)}
    slowest = max((step.seconds for step in steps), default=0.0)
    changes = {change: number for number, change in enumerate(dict.fromkeys(filter(None, map(_change, steps))))}
    data = json.dumps([_describe(step, numbers, changes) for step in steps], separators=(",", ":"))
    parts = {name: (files(__package__) / f"page.{name}").read_text("utf-8") for name in ("html", "css", "js")}
    return Template(parts["html"]).substitute(
        title=escape(title),
        command=escape(command),
        style=parts["css"],
        script=parts["js"],
        rows="\n".join(_row(number, step, slowest) for number, step in enumerate(steps)),
        start=_first_to_show(steps),
        texts="\n".join(_embed(f"text{number}", each.text) for number, each in enumerate(snapshots.values())),
        diffs="\n".join(_embed(f"diff{number}", diff) for number, diff in enumerate(map(_diff, changes))),
        data=data.replace("<", "\\u003c"),  # So that no name can end the script element.
    )


def _change(step: Step) -> Change | None:
    if step.before and step.after and step.before.packed != step.after.packed:
        return step.before.packed, step.after.packed
    return None


def _diff(change: Change) -> str:
    old, new = (zlib.decompress(packed).decode().split("\n") for packed in change)
    return json.dumps(compare(old, new)._asdict(), separators=(",", ":"))


def _first_to_show(steps: Sequence[Step]) -> int:
    """The step that failed, or else the first that changed something and has no steps of its own."""
    failed = [number for number, step in enumerate(steps) if step.error]
    is_small = [*(step.depth >= following.depth for step, following in pairwise(steps)), True]
    changed = [number for number, step in enumerate(steps) if _change(step) and is_small[number]]
    return failed[-1] if failed else changed[0] if changed else 0


def _describe(step: Step, numbers: dict[bytes, int], changes: dict[Change, int]) -> dict[str, object]:
    before, after = (each.op_counts if each else Counter[str]() for each in (step.before, step.after))
    names = sorted(before | after, key=lambda name: (-abs(after[name] - before[name]), -after[name], name))
    change = _change(step)
    return {
        "title": step.title,
        "detail": step.detail,
        "error": step.error,
        "before": step.before and numbers[step.before.packed],
        "after": step.after and numbers[step.after.packed],
        "diff": change and changes[change],
        "ops": [(name, before[name], after[name]) for name in names],
        "rules": step.rules.most_common(),
    }


def _row(number: int, step: Step, slowest: float) -> str:
    count = step.after.op_counts.total() if step.after else None
    growth = count - step.before.op_counts.total() if count is not None and step.before else 0
    state = "failed" if step.error else "idle" if step.before and not _change(step) else "changed"
    time = f"{step.seconds:.2f} s" if step.seconds >= 1 else f"{1000 * step.seconds:.1f} ms"
    style = f"--depth:{step.depth};--share:{100 * step.seconds / (slowest or 1):.0f}%"
    return (
        f'<a href="#{number}" class="{state}" style="{style}">'
        f'<span class="name">{escape(step.title)} <small>{escape(step.detail)}</small></span>'
        f"<span>{'' if count is None else f'{count:,}'}</span>"
        f'<span class="{"more" if growth > 0 else "fewer"}">{f"{growth:+,}" if growth else ""}</span>'
        f'<span class="time">{time}</span></a>'
    )


def _embed(id: str, text: str) -> str:
    if len(text) <= _PACK_ABOVE and "\r" not in text and "\0" not in text:  # A browser would alter these two.
        return f'<template id="{id}">{escape(text)}</template>'
    return f'<template id="{id}" data-packed>{b64encode(zlib.compress(text.encode())).decode()}</template>'
