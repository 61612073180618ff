"""Lines up two sequences in time that grows about as their length does."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

Pair = tuple[int, int]

_SMALL = 40_000
"""The product of two lengths up to which difflib, which is quadratic, is quick."""
_WINDOW, _AGREEMENT = 200, 3


def align(first: Sequence[Hashable], second: Sequence[Hashable]) -> list[Pair]:
    """Positions of equal items. As in patience diff, anchors split the work until the pieces are small."""
    numbers: dict[Hashable, int] = {}
    old, new = ([numbers.setdefault(item, len(numbers)) for item in items] for items in (first, second))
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
