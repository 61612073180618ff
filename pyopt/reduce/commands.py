"""The user's command line: where the file goes, and which parts of it are passes.

It is read as text, since the command may be another tool, with passes that pyopt does not have.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from pyopt.passes.pipeline import STEP

PLACEHOLDER = "{}"
_PIPELINE_FLAG = re.compile(r"--?(?:pass-pipeline|p)(=|$)")
_EMPTY_NEST = re.compile(r"(?<=[(,])\s*[\w.-]+\s*\(\s*\)")
_IDLE_COMMA = re.compile(r"(?<=[(,])\s*,|,\s*(?=\))")


class _Span(NamedTuple):
    """Where a pass is named: a whole word, or a part of a pipeline."""

    word: int
    start: int
    end: int


class CommandLine:
    """`is_pass(name)` tells the flags that name a pass. No other word is ever dropped."""

    def __init__(self, words: Sequence[str], is_pass: Callable[[str], bool]) -> None:
        self.words, self.is_pass = tuple(words), is_pass
        self.passes: list[_Span] = []
        for at, word in enumerate(words[1:], 1):
            flag = _PIPELINE_FLAG.match(word)
            if (flag and flag[1]) or _PIPELINE_FLAG.fullmatch(words[at - 1].removesuffix("=")):
                steps = re.compile(STEP).finditer(word, flag.end() if flag else 0)
                self.passes += [_Span(at, *step.span()) for step in steps if _is_leaf(word, step)]
            elif word.startswith("-") and is_pass(word.lstrip("-").partition("=")[0]):
                self.passes.append(_Span(at, 0, len(word)))

    def on(self, path: str) -> list[str]:
        return [path if word == PLACEHOLDER else word for word in self.words]

    def without(self, passes: Collection[int]) -> CommandLine:
        """Without the passes at these positions."""
        words: list[str | None] = list(self.words)
        for at, start, end in sorted((self.passes[each] for each in passes), reverse=True):
            word = words[at] or ""
            words[at] = word[:start] + word[end:] or None
        left = [new if new == old else _tidy(new) for new, old in zip(words, self.words) if new is not None]
        return CommandLine(left, self.is_pass)

    def spelled(self, path: str) -> str:
        return shlex.join(self.on(path))


def _is_leaf(pipeline: str, step: re.Match[str]) -> bool:
    return not pipeline.startswith("(", step.end()) and "(" in pipeline[: step.start()]


def _tidy(pipeline: str) -> str:
    """Drops the commas and the inner nests that no longer hold anything."""
    while (shorter := _EMPTY_NEST.sub("", _IDLE_COMMA.sub("", pipeline))) != pipeline:
        pipeline = shorter
    return pipeline
