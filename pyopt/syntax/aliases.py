"""Spells types and attributes for one printing, each once, and hoists maps, sets and locations to aliases."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING

from pyopt.ir import DenseElements, Speller, Type
from pyopt.ir.attributes import DistinctAttr
from pyopt.ir.dense import DenseStrings
from pyopt.ir.interned import Spelled
from pyopt.ir.locations import Location
from pyopt.ir.resources import ELIDED, DenseResource, Resource, SparseElements

if TYPE_CHECKING:
    from pyopt.syntax.printer import PrintOptions


class Spellings(dict[Spelled, str]):
    """The text of whatever is looked up in it. `names` are the aliases to use, if an earlier printing found them."""

    def __init__(self, use_aliases: bool, options: PrintOptions, names: Mapping[Spelled, str]) -> None:
        self.use_aliases, self.options, self.given = use_aliases, options, names
        self.definitions: dict[Spelled, str] = {}
        self.resources: dict[Resource, None] = {}
        self.texts: dict[Spelled, str] = {}
        self.seen_in_passing: set[Spelled] = set()
        self._parts: dict[Spelled, list[Spelled]] = {}
        self._depths: dict[Spelled, int] = {}
        self._counts: Counter[str] = Counter()

    def __missing__(self, item: Spelled) -> str:
        text = self[item] = self.spell(item)
        for part in self._parts[item]:
            self[part]
        return text

    def is_needed_early(self, item: Spelled) -> bool:
        """False for what only the locations after ops use. Their aliases are defined at the end of the file."""
        return item in self or not isinstance(item, Location)

    def spell(self, item: Spelled) -> str:
        """As a lookup, but without making the item needed early."""
        if item in self.texts:
            return self.texts[item]
        parts = self._parts[item] = []

        def nested(part: Spelled) -> str:
            parts.append(part)
            return self.spell(part)

        if has_alias := self.use_aliases and item.alias_stem() is not None:
            self.definitions[item] = ""  # Its place in the order comes before those of its parts.
            text = self.given.get(item) or _next_name(item, self._counts)
            self.definitions[item] = self.in_full(item, nested)
        else:
            text = self.in_full(item, nested)
        depth = max([self._depths[part] for part in parts], default=0)
        self._depths[item], self.texts[item] = depth + (has_alias or depth > 0), text
        return text

    def spell_in_passing(self, item: Spelled) -> str:
        """Uses an alias only if something else asks for it, as MLIR does for the attributes of a body's arguments."""
        if item.alias_stem() is not None and not isinstance(item, DistinctAttr):
            self.seen_in_passing.add(item)
            return self.given.get(item) or self.in_full(item, self.spell_in_passing)
        return self[item] if isinstance(item, DistinctAttr) else self.in_full(item, self.spell_in_passing)

    def in_full(self, item: Spelled, nested: Speller) -> str:
        """Without an alias for the item itself."""
        if isinstance(item, DistinctAttr):
            self._counts["distinct"] += 1
            return item.spell_numbered(self._counts["distinct"] - 1, nested)
        if isinstance(item, DenseResource):
            self.resources[item.resource] = None
        elif isinstance(item, DenseElements | DenseStrings | SparseElements):
            parts = (item.indices, item.values) if isinstance(item, SparseElements) else (item,)
            most = self.options.elide_above
            if most is not None and any(part.type.count > most and not part.is_splat for part in parts):
                return DenseResource(item.type, ELIDED).spell(nested)
            if not isinstance(item, DenseStrings):
                return item.spell(nested, self.options.hex_above)
        elif self.options.pretty_locations and isinstance(item, Location):
            return item.spell_pretty(nested)
        return item.spell(nested)

    def final_names(self) -> dict[Spelled, str]:
        """The aliases in the order that they are defined in, each after those that it uses."""
        counts: Counter[str] = Counter()
        order = sorted(
            self.definitions, key=lambda item: (self._depths[item], not isinstance(item, Type), item.alias_stem())
        )
        return {item: _next_name(item, counts) for item in order}


def _next_name(item: Spelled, counts: Counter[str]) -> str:
    stem = f"{'!' if isinstance(item, Type) else '#'}{item.alias_stem()}"
    counts[stem] += 1
    return f"{stem}{counts[stem] - 1 or ''}"
