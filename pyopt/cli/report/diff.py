"""Compares two printings of IR, without counting it as a change that values were numbered anew."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from pyopt.cli.report.alignment import Pair, align
from pyopt.support.caching import remembered

_NAME = re.compile(r"%[\w.$-]+|#(?:map|set|loc)\d*\b")
_NAME_OR_BLOCK = re.compile(rf"{_NAME.pattern}|\^bb\d+")
_VALUES = r"%[\w.$-]++(?>, %[\w.$-]++)*+"
_DEFINITIONS = re.compile(rf"^ *+({_VALUES})(?=(?::\d+)? = )|\(({_VALUES})(?=\) (?:=|in) )|([%#][\w.$-]++)(?= = |: )")
"""Results, the counters of a parallel loop, or one argument or alias."""
_NUMBERING = re.compile(r"^(%|%arg)\d+$|_\d+$")
_HEAD = re.compile(r' *+(?:%[^=]{0,2000}+= )?("?[a-zA-Z_][\w.$]*|.?)')
"""The name of the op on a line, or else its first character."""
_WORD = re.compile(rf"(?:{_NAME_OR_BLOCK.pattern}|(?:\d++|\?)(?=x)|(?<=[\d?\]])x|[\w.$]++|\S) *+| ++")
"""With the blanks after it. Each size in a shape is a word."""

Meanings = dict[str, object]
"""What each name stands for: the pair of unchanged lines that defines it, where there is one."""


class Diff(NamedTuple):
    same: list[list[int]]
    """`[start in old, start in new, length]` of each run of lines that mean the same."""
    removed: dict[int, list[int]]
    added: dict[int, list[int]]
    """For a changed line that has a like one on the other side: the columns where words that differ start and end."""


def compare(old: Sequence[str], new: Sequence[str]) -> Diff:
    alike = align(*([_NAME_OR_BLOCK.sub("%", line) for line in lines] for lines in (old, new)))
    diff, meanings = Diff([], {}, {}), (Meanings(), Meanings())
    reached = -1, -1
    for pair, is_alike in _with_partners(old, new, alike):
        for lines, meaning, previous, at in zip((old, new), meanings, reached, pair):
            for line in lines[previous + 1 : at + 1 - is_alike]:
                meaning.update((name, _loose_meaning(name, line)) for name in _defined(line))
            for position, name in enumerate(_defined(lines[at]) if is_alike else ()):
                meaning[name] = (pair, position) if name[0] == "%" else _loose_meaning(name, lines[at])
        i, j = reached = pair
        if is_alike and _used(old[i], meanings[0]) == _used(new[j], meanings[1]):
            _extend(diff.same, i, j)
        elif marks := _changed_words(old[i], new[j], meanings):
            diff.removed[i], diff.added[j] = marks
    return diff


def _with_partners(old: Sequence[str], new: Sequence[str], alike: list[Pair]) -> Iterator[tuple[Pair, bool]]:
    """Adds, between the lines that differ only in names, those of the same op, and those that take another's place."""
    for (i, j), end in pairwise([(-1, -1), *alike, (len(old), len(new))]):
        if i + 1 < end[0] and j + 1 < end[1]:
            heads = (
                [_HEAD.findall(line[:2100])[0] for line in lines]
                for lines in (old[i + 1 : end[0]], new[j + 1 : end[1]])
            )
            same_op = [(i + 1 + a, j + 1 + b) for a, b in align(*heads)]
            for (a, b), (c, d) in pairwise([(i, j), *same_op, end]):
                if c - a == d - b:
                    yield from (((a + step, b + step), False) for step in range(1, c - a))
                if (c, d) != end:
                    yield (c, d), False
        if end[0] < len(old):
            yield end, True


def _extend(runs: list[list[int]], i: int, j: int) -> None:
    if runs and runs[-1][0] + runs[-1][2] == i and runs[-1][1] + runs[-1][2] == j:
        runs[-1][2] += 1
    else:
        runs.append([i, j, 1])


# Names


def _defined(line: str) -> list[str]:
    return [name for names in _DEFINITIONS.findall(line) for name in "".join(names).split(", ")]


def _used(line: str, meanings: Meanings) -> list[object]:
    return [meanings.get(name) for name in _NAME.findall(line)]


def _loose_meaning(name: str, line: str) -> str:
    """An alias means its text, and a value its name without the number."""
    return line.partition(" = ")[2] if name[0] == "#" else _NUMBERING.sub(r"\1", name)


# Words


def _changed_words(old: str, new: str, meanings: tuple[Meanings, Meanings]) -> list[list[int]] | None:
    """The columns for each line, unless they have too little in common for marks to help."""
    words = _WORD.findall(old), _WORD.findall(new)
    numbers: dict[Hashable, int] = {}
    first, second = (
        tuple(numbers.setdefault(_sense(word.rstrip(), meaning), len(numbers)) for word in each)
        for each, meaning in zip(words, meanings)
    )
    edges = _changed_edges(first, second)
    if edges is None:
        return None
    starts = ([0, *accumulate(map(len, each))] for each in words)
    return [
        [start[at] if number % 2 == 0 else start[at - 1] + len(each[at - 1].rstrip()) for number, at in enumerate(edge)]
        for each, start, edge in zip(words, starts, edges)
    ]


def _sense(word: str, meanings: Meanings) -> Hashable:
    return "^bb" if word.startswith("^bb") else meanings.get(word, word)


@remembered
def _changed_edges(old: tuple[int, ...], new: tuple[int, ...]) -> tuple[list[int], list[int]] | None:
    """Where each run of words that differ starts and ends. A network has the same change in every layer."""
    pairs = align(old, new)
    if 3 * len(pairs) < min(len(old), len(new)) + 3:
        return None
    edges: tuple[list[int], list[int]] = [], []
    for start, end in pairwise([(-1, -1), *pairs, (len(old), len(new))]):
        for edge, first, last in zip(edges, start, end):
            edge += (first + 1, last) if first + 1 < last else ()
    return edges
