"""Chooses the names of values and blocks, as MLIR does."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from pyopt.define import Op
from pyopt.ir import Block, Operation, Region, Value

_is_plain = re.compile(r"[a-zA-Z$._-][a-zA-Z0-9$._-]*").fullmatch


@lru_cache(maxsize=1024)
def _sanitize(name: str) -> str:
    if _is_plain(name):
        return name
    text = re.sub(
        r"[^a-zA-Z0-9$._-]", lambda odd: odd[0].encode("utf-8", "surrogateescape").hex().upper(), name.replace(" ", "_")
    )
    return f"_{text}" if text[0].isdigit() else text


def _given_name(value: Value) -> str | None:
    return value.loc.resolve().given_name()


class ValueNames(dict[Value, str]):
    def __missing__(self, value: Value) -> str:
        return "<<UNKNOWN SSA VALUE>>"


class Names:
    """A region is named before those inside it, which go on from its counters. Siblings reuse each other's names.

    `from_locations` prefers the names that locations give. `for_all_ops` gives ops without results a number too.
    """

    def __init__(
        self,
        root: Operation,
        generic: bool,
        unique: bool = False,
        from_locations: bool = False,
        for_all_ops: bool = False,
    ) -> None:
        self.values = ValueNames()
        self.blocks: dict[Block, int] = {}
        self.groups: dict[Operation, str] = {}
        """What stands before the `=` of each op with several results."""
        self.ids: dict[Operation, str] = {}
        """The numbers of ops without results."""
        self._generic, self._unique, self._from_locations = generic, unique or generic, from_locations
        self._for_all_ops = for_all_ops
        self._next_value = self._next_argument = self._next_suffix = 0
        self._taken: dict[str, None] = {}
        self._name_results(root)
        if for_all_ops and self._unique and not root.results:
            self.ids[root] = self._fresh(None)
        self._name_regions(root.regions)

    def _name_regions(self, regions: Sequence[Region]) -> None:
        counters, taken = (self._next_value, self._next_argument, self._next_suffix), len(self._taken)
        for region in reversed(regions):
            inner: list[Region] = []
            for number, block in enumerate(region.blocks):
                self.blocks[block] = number
                if block.args:
                    self._name_arguments(block, number == 0)
                op = block.first
                while op is not None:
                    if op.results:
                        self._name_results(op)
                    elif self._for_all_ops:
                        self.ids[op] = self._fresh(None)
                    if op.regions:
                        inner += op.regions
                    op = op.next
            if inner:
                self._name_regions(inner)
            while len(self._taken) > taken:
                self._taken.popitem()
            if not self._unique:
                self._next_value, self._next_argument, self._next_suffix = counters

    def _name_arguments(self, block: Block, is_entry: bool) -> None:
        owner = block.parent_op
        hints = owner.argument_names(block) if isinstance(owner, Op) and not self._generic else ()
        values = self.values
        for arg, hint in zip(block.args, hints):
            if hint:
                values[arg] = self._fresh((self._from_locations and _given_name(arg)) or hint)
        for arg in block.args:
            if arg not in values:
                usual = f"arg{self._next_argument}" if is_entry else None
                values[arg] = self._fresh((self._from_locations and _given_name(arg)) or usual)
                self._next_argument += is_entry

    def _name_results(self, op: Operation) -> None:
        hints = op.result_names() if isinstance(op, Op) and op.results and not self._generic else ()
        if self._from_locations and op.results and (name := _given_name(op.results[0])):
            hints = [name, *(hint and name for hint in hints[1:])]
        if len(op.results) == 1:
            self.values[op.results[0]] = self._fresh(hints[0] if hints else None)
        elif op.results:
            starts = {at: self._fresh(hint) for at, hint in enumerate(hints[: len(op.results)]) if hint}
            if 0 not in starts:
                starts = {0: self._fresh(None), **starts}
            groups = []
            for (start, name), end in zip(starts.items(), [*list(starts)[1:], len(op.results)]):
                groups.append(name if end - start == 1 else f"{name}:{end - start}")
                for number, result in enumerate(op.results[start:end]):
                    self.values[result] = name if end - start == 1 else f"{name}#{number}"
            self.groups[op] = ", ".join(groups)

    def _fresh(self, hint: str | None) -> str:
        if not hint:
            self._next_value += 1
            return f"%{self._next_value - 1}"
        name = stem = _sanitize(hint)
        while name in self._taken:
            name = f"{stem}_{self._next_suffix}"
            self._next_suffix += 1
        self._taken[name] = None
        return f"%{name}"
