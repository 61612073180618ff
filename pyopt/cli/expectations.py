"""`-verify-diagnostics`: checks the diagnostics against the `expected-...` comments of the input."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from pyopt.ir import Error
from pyopt.ir.diagnostics import Diagnostic
from pyopt.ir.locations import FileLocation, Source

_COMMENT = r"expected-(error|warning|remark|note)(-re)? *(?:@([+-]\d{1,9}|above|below|unknown))? *\{\{(.*)\}\}\s*$"


class Expectation(NamedTuple):
    severity: str
    line: int | None
    text: str
    pattern: re.Pattern[str]
    loc: FileLocation


def read_expectations(source: Source) -> list[Expectation]:
    lines = enumerate(source.text.split("\n"), source.first_line)
    comments = {number: match for number, line in lines if (match := re.search(_COMMENT, line))}
    found = []
    for number, comment in comments.items():
        severity, is_regex, where, text = comment.groups()
        line: int | None = None
        if where in ("above", "below"):
            # The nearest line that has no expectation of its own.
            line = number
            while line in comments:
                line += 1 if where == "below" else -1
        elif where != "unknown":
            line = number + int(where or 0)
        loc = FileLocation(source.name, number, comment.start() + 1)
        found.append(Expectation(severity, line, text, _pattern(text, bool(is_regex), loc), loc))
    return found


def _pattern(text: str, is_regex: bool, loc: FileLocation) -> re.Pattern[str]:
    """With `-re`, what stands between `{{` and `}}` in the text is a regular expression."""
    pieces = re.split(r"\{\{(.*?)\}\}", text) if is_regex else [text]
    try:
        return re.compile("".join(f"(?:{piece})" if at % 2 else re.escape(piece) for at, piece in enumerate(pieces)))
    except re.error as fault:
        raise Error(f"invalid regex: {fault}", loc) from None


def mismatches(source: Source, diagnostics: Iterable[Diagnostic], only_expected: bool) -> list[Error]:
    expectations = read_expectations(source)
    unmet = dict.fromkeys(expectations)
    faults = []
    for diagnostic in (each for top in diagnostics for each in (top, *top.notes)):
        line = diagnostic.position.line if diagnostic.position else None
        near = [each for each in expectations if each.line == line and each.pattern.search(diagnostic.message)]
        if exact := [each for each in near if each.severity == diagnostic.severity]:
            unmet.pop(next((each for each in exact if each in unmet), exact[0]), None)
        elif near:
            faults.append(
                Error(f"'{diagnostic.severity}' diagnostic emitted when expecting a '{near[0].severity}'", near[0].loc)
            )
        elif not only_expected:
            faults.append(Error(f"unexpected {diagnostic.severity}: {diagnostic.message}", diagnostic.loc))
    return faults + [Error(f'expected {each.severity} "{each.text}" was not produced', each.loc) for each in unmet]
