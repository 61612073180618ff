"""Compares two printings of IR, without counting it as a change that values were numbered anew."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

Pair = tuple[int, int]

_NAME = re.compile(r"%[\w.$-]+|#(?:map|set|loc)\d*\b")
_NAME_OR_BLOCK = re.compile(rf"{_NAME.pattern}|\^bb\d+")
_DEFINITIONS = re.compile(r"[%#][\w.$-]+(?:, %[\w.$-]+)*+(?=(?::\d+|\))? = |: |\) in )")
_NUMBERING = re.compile(r"^(%|%arg)\d+$|_\d+$")
_SMALL = 40_000
"""The product of two lengths up to which difflib, which is quadratic, is quick."""
_WINDOW, _AGREEMENT = 200, 3


def unchanged_runs(old: Sequence[str], new: Sequence[str]) -> list[list[int]]:
    """`[start in old, start in new, length]` of each run of lines that mean the same."""
    shapes: dict[str, int] = {}
    first, second = (
        [shapes.setdefault(_NAME_OR_BLOCK.sub("%", line), len(shapes)) for line in lines] for lines in (old, new)
    )
    runs: list[list[int]] = []
    for i, j in _with_same_operands(old, new, _align(first, second)):
        if runs and runs[-1][0] + runs[-1][2] == i and runs[-1][1] + runs[-1][2] == j:
            runs[-1][2] += 1
        else:
            runs.append([i, j, 1])
    return runs


def _align(old: list[int], new: list[int]) -> list[Pair]:
    """Positions of equal items. As in patience diff, anchors split the work until the pieces are small."""
    pairs: list[Pair] = []
    pending = [(0, len(old), 0, len(new))]
    while pending:
        i, old_end, j, new_end = pending.pop()
        while i < old_end and j < new_end and old[i] == new[j]:
            pairs.append((i, j))
            i, j = i + 1, j + 1
        while i < old_end and j < new_end and old[old_end - 1] == new[new_end - 1]:
            old_end, new_end = old_end - 1, new_end - 1
            pairs.append((old_end, new_end))
        if i == old_end or j == new_end:
            continue
        left, right = old[i:old_end], new[j:new_end]
        if len(left) * len(right) <= _SMALL:
            pairs += [(i + a, j + b) for a, b in _matches(left, right)]
        elif anchors := [(i + a, j + b) for a, b in _anchors(left, right) or _by_windows(left, right)]:
            pairs += anchors
            fences = [(i - 1, j - 1), *anchors, (old_end, new_end)]
            pending += [(a + 1, c, b + 1, d) for (a, b), (c, d) in pairwise(fences)]
    return sorted(pairs)


def _matches(old: list[int], new: list[int]) -> list[Pair]:
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    return [(i + step, j + step) for i, j, length in blocks for step in range(length)]


def _by_windows(old: list[int], new: list[int]) -> list[Pair]:
    """Follows small changes through text that repeats itself, and so has no anchors."""
    pairs: list[Pair] = []
    i = j = 0
    while i < len(old) and j < len(new):
        if old[i] == new[j]:
            pairs.append((i, j))
            i, j = i + 1, j + 1
            continue
        # The nearest place where some lines agree again.
        ahead: dict[tuple[int, ...], int] = {}
        for skip in reversed(range(_WINDOW)):
            ahead[tuple(new[j + skip : j + skip + _AGREEMENT])] = skip
        keys = (tuple(old[i + skip : i + skip + _AGREEMENT]) for skip in range(_WINDOW))
        skips = [(skip, ahead[key]) for skip, key in enumerate(keys) if key in ahead]
        old_skip, new_skip = min(skips, key=sum, default=(_WINDOW, _WINDOW))
        i, j = i + old_skip, j + new_skip
    return pairs


def _anchors(old: list[int], new: list[int]) -> list[Pair]:
    """The longest chain in order among the items that are equally frequent on both sides."""
    places: dict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, items in enumerate((old, new)):
        for at, item in enumerate(items):
            places[item][side].append(at)
    candidates = sorted(pair for each in places.values() if len(each[0]) == len(each[1]) for pair in zip(*each))
    ends: list[Pair] = []  # For each length, the end of the chain of that length that ends earliest.
    earlier: dict[Pair, Pair | None] = {}
    for pair in candidates:
        length = bisect_left(ends, pair[1], key=lambda end: end[1])
        earlier[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    chain = ends[-1:]
    while chain and (previous := earlier[chain[-1]]):
        chain.append(previous)
    return chain[::-1]


def _with_same_operands(old: Sequence[str], new: Sequence[str], pairs: list[Pair]) -> Iterator[Pair]:
    """Drops the lines that look alike but use another value than before."""
    # A value's name stands for the aligned pair of lines that defines it, where there is one.
    meanings: tuple[dict[str, object], dict[str, object]] = {}, {}
    reached = -1, -1
    for pair in pairs:
        used = []
        for lines, meaning, previous, at in zip((old, new), meanings, reached, pair):
            for line in lines[previous + 1 : at]:
                meaning.update((name, _loose_meaning(name, line)) for name in _defined(line))
            for position, name in enumerate(_defined(lines[at])):
                meaning[name] = (pair, position) if name[0] == "%" else _loose_meaning(name, lines[at])
            used.append([meaning.get(name) for name in _NAME.findall(lines[at])])
        reached = pair
        if used[0] == used[1]:
            yield pair


def _loose_meaning(name: str, line: str) -> str:
    """An alias means its text, and a value its name without the number."""
    return line.partition(" = ")[2] if name[0] == "#" else _NUMBERING.sub(r"\1", name)


def _defined(line: str) -> list[str]:
    return [name for names in _DEFINITIONS.findall(line) for name in names.split(", ")]
