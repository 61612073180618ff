"""Real IR repeats itself: a statement often differs from an earlier one only in the names of its values.

What the grammar made of such a text is kept as a `Template`, and the later ones are built from that. A template
reports no errors: where it does not fit, the grammar reads the statement as if there were none.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate, count
from typing import Any

from pyopt.ir import Attribute, Block, Operation, Origin, Region, Type, Value
from pyopt.ir.locations import Source, SourceOffset
from pyopt.ir.values import BlockArgument
from pyopt.syntax.lexer import PATTERNS

LONGEST_STATEMENT = 8_000

# A guess at a statement's extent: a line, and if that opens a region, all up to the `}` that is indented alike.
# The last group is as much of the next token as can decide whether the statement goes on.
guess_statement = re.compile(
    r"([ \t]*+)([^\n]++(?:(?<=\{)(?:\n(?!\1\})[^\n]*+)*+\n[^\n]++)*+)\n"
    r'(?:[ \t]*+(?://[^\r\n]*+)?\n)*+(?=[ \t]*+([%^}"]|[\w$.]++(?!\Z)))'
).match

# A result number, as in `%x#1`, is left in the text between the names.
_split_at_names = re.compile(f"({PATTERNS['VALUE'].removesuffix('(?:#[0-9]+)?')})").split
_result_number = re.compile(r"(?:#[0-9]+)?").match

Key = tuple[object, ...]
Place = Origin | tuple[int, int]
"""A location that the text spells out, or else a part of the statement and a distance into it."""


def dissect(statement: str, follower: str, default_dialect: str) -> tuple[Key, list[str], list[str]]:
    """All that the grammar goes by, the text in parts (of which every second is a name), and the names."""
    parts = _split_at_names(statement)
    names = parts[1::2]
    first_seen: dict[str, int] = {}
    return (default_dialect, follower, *parts[::2], *map(first_seen.setdefault, names, count())), parts, names


# Values are numbered: first those from outside, and then those of the statement in the order that they are made.
_BlockPlan = tuple[list[tuple[Type, Place]], list["_OpPlan"]]
_OpPlan = tuple[type[Operation], list[int], list[Type], dict[str, Attribute], Place, list[list[_BlockPlan]]]


class Unrepeatable(Exception):
    """The op has a successor, or uses a value before its definition or under two names."""


class Template:
    """How to build `op` again. It was read from `parts`, at `start`, where the names in `known` were defined."""

    def __init__(
        self, op: Operation, source: Source, start: int, parts: list[str], known: Mapping[str, Value], own: list[str]
    ) -> None:
        """`own` are the names of the op's results. They are in `known` too."""
        self.source = source
        self.depth = self.expansion = self.trailing = 0
        """How deep its regions nest, the text that its aliases stand for, and the space after its last token."""
        self._starts = list(accumulate(map(len, parts), initial=start))
        self._numbers: dict[Value, int] = {}

        names = parts[1::2]
        positions = {name: at for at, name in enumerate(names)}
        self._used: list[tuple[int, str, Type]] = []
        used: set[str] = set()
        for at, name in enumerate(names):
            number: Any = _result_number(parts[2 * at + 2])
            suffix = number[0].removesuffix("#0")
            value = known.get(name + suffix)
            if value is not None and value.op is not op and name + suffix not in used:
                used.add(name + suffix)
                self._numbers[value] = len(self._used)
                self._used.append((at, suffix, value.type))
        if len(self._numbers) < len(used):
            raise Unrepeatable
        self._defined = [at for name, at in positions.items() if name not in known or known[name].op is op]
        self._results = [(positions[name], mark + number) for name, mark, number in (n.partition("#") for n in own)]
        self._plans = [self._plan(op, 0)]
        del self._numbers, self._starts

    def _plan(self, op: Operation, depth: int) -> _OpPlan:
        self.depth = max(self.depth, depth)
        numbers = self._numbers
        if op.successors or not all(value in numbers for value in op.operands):
            raise Unrepeatable
        operands = [numbers[value] for value in op.operands]
        regions = [[self._plan_block(block, depth + 1) for block in region.blocks] for region in op.regions]
        numbers.update(zip(op.results, count(len(numbers))))
        return type(op), operands, op.result_types, dict(op.attrs), self._place(op.loc), regions

    def _plan_block(self, block: Block, depth: int) -> _BlockPlan:
        self._numbers.update(zip(block.args, count(len(self._numbers))))
        return [(arg.type, self._place(arg.loc)) for arg in block.args], [self._plan(op, depth) for op in block]

    def _place(self, loc: Origin) -> Place:
        if not isinstance(loc, SourceOffset):
            return loc
        part = bisect_right(self._starts, loc.offset) - 1
        if not 0 <= part < len(self._starts) - 1:
            raise Unrepeatable
        return part, loc.offset - self._starts[part]

    def build(
        self, start: int, parts: list[str], names: list[str], block: Block, known: dict[str, Value], own: list[str]
    ) -> bool:
        """Adds the op to `block`, and its results' names to `known` and `own`, unless a name is not as it was."""
        values: list[Value] = []
        for at, suffix, type in self._used:
            value = known.get(names[at] + suffix)
            if value is None or value.type is not type:
                return False
            values.append(value)
        for at in self._defined:
            if names[at] in known:
                return False
        _build(self._plans, block, values, self.source, list(accumulate(map(len, parts), initial=start)))
        result = -len(self._results)
        for at, suffix in self._results:
            name = names[at] + suffix
            known[name] = values[result]
            own.append(name)
            result += 1
        return True


def _build(plans: Sequence[_OpPlan], block: Block, values: list[Value], source: Source, starts: list[int]) -> None:
    for kind, numbers, types, attrs, place, region_plans in plans:
        regions = []
        for block_plans in region_plans:
            blocks = []
            for arguments, inner_plans in block_plans:
                blocks.append(inner := Block())
                for type, at in arguments:
                    loc = SourceOffset(source, starts[at[0]] + at[1]) if isinstance(at, tuple) else at
                    inner.args.append(BlockArgument(type, inner, len(inner.args), loc))
                values += inner.args
                _build(inner_plans, inner, values, source, starts)
            regions.append(Region(*blocks))
        operands = []
        for number in numbers:
            operands.append(values[number])
        loc = SourceOffset(source, starts[place[0]] + place[1]) if isinstance(place, tuple) else place
        op = kind.create(operands, types, attrs.copy(), regions, (), loc)
        block.insert(op)
        values += op.results
