"""The reports of `-mlir-timing` and `-mlir-pass-statistics`, laid out as mlir-opt's."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator

from pyopt.passes.base import Statistic
from pyopt.passes.pipeline import Nest
from pyopt.passes.profile import Entry
from pyopt.passes.registry import title_of


def _name(entry: Entry) -> str:
    subject = entry.subject
    if isinstance(subject, Nest):
        return f"'{subject.anchor}' Pipeline"
    return subject if isinstance(subject, str) else title_of(subject)


def _below(entry: Entry, indent: str = "") -> Iterator[tuple[str, Entry]]:
    for child in entry.children.values():
        yield indent, child
        yield from _below(child, indent + "  ")


def _headed(title: str, lines: Iterable[str]) -> str:
    rule = f"==={'-' * 73}==="
    return "\n".join([rule, f"{'':25}... {title} report ...", rule, *lines, ""])


def _merged(root: Entry) -> list[Entry]:
    """One entry for each name."""
    merged: dict[str, Entry] = {}
    for _, entry in _below(root):
        total = merged.setdefault(_name(entry), Entry(entry.subject))
        total.seconds += entry.seconds
        for statistic, count in entry.counts.items():
            total.counts[statistic] = statistic.combine(total.counts.get(statistic, 0), count)
    return list(merged.values())


def _timed(name: str, seconds: float) -> Entry:
    entry = Entry(name)
    entry.seconds = seconds
    return entry


def timing_report(root: Entry, as_list: bool, as_json: bool) -> str:
    total = root.seconds
    last = [_timed("Rest", total - sum(each.seconds for each in root.children.values())), _timed("Total", total)]
    if as_list:
        shown = [_timed("root", total), *sorted(_merged(root), key=lambda entry: -entry.seconds)]
    else:
        shown = list(root.children.values())
    if as_json:
        objects = [_json(entry, total, not as_list) for entry in shown] + [_json(entry, total, False) for entry in last]
        return "[\n" + ",\n".join(objects) + "\n]\n"
    rows = [row for entry in (*shown, *last) for row in (("", entry), *_below(entry, "  "))]
    lines = [
        f"  {each.seconds:8.4f} ({100 * each.seconds / total:5.1f}%)  {indent}{_name(each)}" for indent, each in rows
    ]
    head = [f"  Total Execution Time: {total:.4f} seconds", "", "  ----Wall Time----  ----Name----"]
    return _headed("Execution time", [*head, *lines])


def _json(entry: Entry, total: float, with_children: bool, indent: str = "") -> str:
    """Each list of children ends in an empty object, as mlir-opt's do."""
    wall = f'{{"duration": {entry.seconds:8.4f}, "percentage": {100 * entry.seconds / total:5.1f}}}'
    text = f'{indent}{{"wall": {wall}, "name": {json.dumps(_name(entry))}'
    if not with_children:
        return text + "}"
    children = "".join(_json(child, total, True, indent + "  ") + ",\n" for child in entry.children.values())
    return f'{text}, "passes": [\n{children}{indent}{{}}]}}'


def statistics_report(root: Entry, as_list: bool) -> str:
    if as_list:
        rows = [("", entry) for entry in sorted(_merged(root), key=_name) if _statistics(entry)]
    else:  # A stage is shown only for the passes in it, as when `--emit` lowers.
        rows = [(indent, each) for indent, each in _below(root) if each.children or not isinstance(each.subject, str)]
    lines = []
    for indent, entry in rows:
        lines.append(indent + _name(entry))
        counts = {statistic: str(entry.counts.get(statistic, 0)) for statistic in _statistics(entry)}
        digits, width = max(map(len, counts.values()), default=0), max((len(each.name) for each in counts), default=0)
        lines += [
            f"{indent}  (S) {count:>{digits}} {each.name:{width}} - {each.help}" for each, count in counts.items()
        ]
    return _headed("Pass statistics", [*lines, ""])


def _statistics(entry: Entry) -> list[Statistic]:
    members = vars(entry.subject).values() if isinstance(entry.subject, type) else ()
    return sorted((each for each in members if isinstance(each, Statistic)), key=lambda each: each.name)
