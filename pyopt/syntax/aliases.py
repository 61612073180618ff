"""Spells types and attributes for one printing, each once, and hoists maps, sets and locations to aliases."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from pyopt.ir import Type
from pyopt.ir.interned import Spelled


class Spellings(dict[Spelled, str]):
    """The text of whatever is looked up in it. `names` are the aliases to use, if an earlier printing found them."""

    def __init__(self, use_aliases: bool, names: Mapping[Spelled, str]) -> None:
        self.use_aliases, self.given = use_aliases, names
        self.definitions: dict[Spelled, str] = {}
        self._counts: Counter[str] = Counter()
        self._depths: dict[Spelled, int] = {}

    def __missing__(self, item: Spelled) -> str:
        depth = 0

        def nested(part: Spelled) -> str:
            nonlocal depth
            text = self[part]
            depth = max(depth, self._depths[part])
            return text

        if self.use_aliases and item.alias:
            self.definitions[item] = ""  # Its place in the order comes before those of its parts.
            name = self.given.get(item) or _next_name(item, self._counts)
            self.definitions[item], text = item.spell(nested), name
            depth += 1
        else:
            text = item.spell(nested)
            depth += depth > 0
        self._depths[item], self[item] = depth, text
        return text

    def final_names(self) -> dict[Spelled, str]:
        """The aliases in the order that they are defined in, each after those that it uses."""
        counts: Counter[str] = Counter()
        order = sorted(self.definitions, key=lambda item: (self._depths[item], not isinstance(item, Type), item.alias))
        return {item: _next_name(item, counts) for item in order}


def _next_name(item: Spelled, counts: Counter[str]) -> str:
    stem = f"{'!' if isinstance(item, Type) else '#'}{item.alias}"
    counts[stem] += 1
    return f"{stem}{counts[stem] - 1 or ''}"
