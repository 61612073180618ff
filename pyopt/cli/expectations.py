"""`-verify-diagnostics`: checks the diagnostics against the `expected-...` comments of the input."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import NamedTuple

from pyopt.ir import Error
from pyopt.ir.diagnostics import Advice, Diagnostic
from pyopt.ir.locations import FileLocation, Source
from pyopt.plugins.faults import comes_from_plugin

_COMMENT = r"expected-(error|warning|remark|note)(-re)? *(?:@([+-]\d{1,9}|above|below|unknown))? *\{\{(.*)\}\}\s*$"
_BRACKETS = r"\\.|\[(\^?\]?(?>\[:[^\]:]*:\]|\\.|[^\]\\])*+)\]"
"""An escape, or a bracket expression with what is inside it."""
_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t-\r",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}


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
        return re.compile(
            "".join(f"(?:{_from_posix(piece)})" if at % 2 else re.escape(piece) for at, piece in enumerate(pieces))
        )
    except re.error as fault:
        raise Error(f"invalid regex: {fault}", loc) from None


def _from_posix(regex: str) -> str:
    """Python's patterns lack the classes such as `[:digit:]`, and warn of a plain `[` inside brackets."""

    def member(found: re.Match[str]) -> str:
        if found[1] is None:
            return r"\[" if found[0] == "[" else found[0]
        if found[1] not in _CLASSES:
            raise re.error(f"there is no character class '{found[0]}'")
        return _CLASSES[found[1]]

    def brackets(found: re.Match[str]) -> str:
        return found[0] if found[1] is None else "[" + re.sub(r"\\.|\[:([^\]:]*):\]|\[", member, found[1]) + "]"

    return re.sub(_BRACKETS, brackets, regex)


class Verifier:
    """Collects the diagnostics of one input. MLIR: SourceMgrDiagnosticVerifierHandler."""

    def __init__(self, only_expected: bool, ignore_wording: bool) -> None:
        self.only_expected, self.ignore_wording = only_expected, ignore_wording
        self.emitted: dict[Diagnostic, bool] = {}
        """Whether the words of each count. Those of a remark always do, since users' scripts choose them."""

    def collect(self, diagnostic: Diagnostic) -> None:
        is_worded = not self.ignore_wording or diagnostic.severity == "remark" or comes_from_plugin(diagnostic)
        self.emitted[diagnostic] = is_worded

    def mismatches(self, source: Source) -> list[Diagnostic]:
        """Errors for what was not expected or not emitted, and any advice that was not expected."""
        expectations = read_expectations(source)
        by_line: dict[int | None, list[Expectation]] = defaultdict(list)
        for each in expectations:
            by_line[each.line].append(each)
        unmet, faults = dict.fromkeys(expectations), list[Diagnostic]()
        for top, is_worded in self.emitted.items():
            for diagnostic in (top, *top.notes) if is_worded else (top,):
                near = by_line[diagnostic.position.line if diagnostic.position else None]
                if fault := self._meet(diagnostic, near, unmet, is_worded):
                    faults.append(top if isinstance(top, Advice) else fault)
        if not all(self.emitted.values()):  # Where notes go is part of the wording.
            unmet = {each: None for each in unmet if each.severity != "note"}
        return [
            *faults,
            *(Error(f'expected {each.severity} "{each.text}" was not produced', each.loc) for each in unmet),
        ]

    def _meet(
        self, diagnostic: Diagnostic, near: list[Expectation], unmet: dict[Expectation, None], is_worded: bool
    ) -> Error | None:
        alike = [each for each in near if each.pattern.search(diagnostic.message)]
        severity = diagnostic.severity
        if met := [each for each in (alike if is_worded else alike + near) if each.severity == severity]:
            # mlir-opt may say in several messages on one line what pyopt says in one.
            for each in [next((each for each in met if each in unmet), met[0])] if is_worded else met:
                unmet.pop(each, None)
            return None
        if alike:
            return Error(f"'{severity}' diagnostic emitted when expecting a '{alike[0].severity}'", alike[0].loc)
        return None if self.only_expected else Error(f"unexpected {severity}: {diagnostic.message}", diagnostic.loc)
