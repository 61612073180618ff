"""How to build a statement's op again for other holes. `repeats.py` says what those are, and finds the statements."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, count
from typing import TYPE_CHECKING, Any

from pyopt.define import Op
from pyopt.ir import Attribute, Block, Operation, Origin, Region, Type, Value
from pyopt.ir.locations import SourceOffset
from pyopt.ir.values import BlockArgument
from pyopt.syntax.lexer import Token
from pyopt.syntax.read_locations import WrittenLocation, plain_location

if TYPE_CHECKING:
    from pyopt.syntax.parser import Parser

_result_number = re.compile(r"(?:#[0-9]+)?").match

Place = Origin | int | tuple[int, int]
"""A location that every such statement has, or the part that is one, or else a part and a distance into it."""


def name_count(parts: list[str]) -> int:
    """For a statement in parts, of which every second is a hole: how many of those are not a `loc(...)`."""
    return sum(hole[0] != "l" for hole in parts[1::2])


# Values are numbered: first those from outside, and then those of the statement in the order that they are made.
_BlockPlan = tuple[list[tuple[Type, Place]], list["_OpPlan"]]
_OpPlan = tuple[type[Operation], list[int], list[Type], dict[str, Attribute], Place, list[list[_BlockPlan]]]


class Unrepeatable(Exception):
    """The op branches inside itself, uses a value before its definition or under two names, or has a false hole.

    Or its result types may depend on more than the text.
    """


class Template:
    """How to build `op` again. The parser has just read it from `parts`, at `start`."""

    def __init__(self, op: Operation, parser: Parser, start: int, parts: list[str], own: list[str]) -> None:
        """`own` are the names of the op's results."""
        self.parser = parser
        self.depth = self.expansion = self.trailing = 0
        """How deep its regions nest, the text that its aliases stand for, and the space after its last token."""
        self._starts = list(accumulate(map(len, parts), initial=start))
        self._numbers: dict[Value, int] = {}

        holes, known = parts[1::2], parser.named_values
        positions = {hole: at for at, hole in enumerate(holes)}
        self._used = self._number_captures(op, parts)
        self._defined = [
            at for name, at in positions.items() if name[0] == "%" and (name not in known or known[name].op is op)
        ]
        self._results = [(positions[name], mark + number) for name, mark, number in (n.partition("#") for n in own)]
        self._others = [(at, hole[0]) for hole, at in positions.items() if hole[0] != "%"]
        self.name_count = name_count(parts)

        self._unplaced = {2 * at + 1 for at, hole in enumerate(holes) if hole[0] == "l"}
        self._plans = [self._plan(op, 0)]
        if self._unplaced or (op.successors and op.regions):
            raise Unrepeatable
        blocks = parser.scope.blocks
        targets = {blocks[name][0]: at for name, at in positions.items() if name in blocks}
        self._successors = [targets[block] for block in op.successors]
        del self._numbers, self._starts

    def _number_captures(self, op: Operation, parts: list[str]) -> list[tuple[int, str, Type]]:
        """The hole, result number and type of each value from outside."""
        captures: dict[str, tuple[int, str, Type]] = {}
        for at, name in enumerate(parts[1::2]):
            number: Any = _result_number(parts[2 * at + 2])
            suffix = number[0].removesuffix("#0")
            value = self.parser.named_values.get(name + suffix)
            if value is not None and value.op is not op and name + suffix not in captures:
                self._numbers[value] = len(captures)
                captures[name + suffix] = at, suffix, value.type
        if len(self._numbers) < len(captures):
            raise Unrepeatable
        return list(captures.values())

    def _plan(self, op: Operation, depth: int) -> _OpPlan:
        self.depth = max(self.depth, depth)
        numbers = self._numbers
        if (depth and op.successors) or not all(value in numbers for value in op.operands):
            raise Unrepeatable
        if not op.goes_by_signature and isinstance(op, Op) and op.infers_types():
            raise Unrepeatable
        operands = [numbers[value] for value in op.operands]
        regions = [[self._plan_block(block, depth + 1) for block in region.blocks] for region in op.regions]
        numbers.update(zip(op.results, count(len(numbers))))
        return type(op), operands, op.result_types, dict(op.attrs), self._place(op.loc), regions

    def _plan_block(self, block: Block, depth: int) -> _BlockPlan:
        self._numbers.update(zip(block.args, count(len(self._numbers))))
        return [(arg.type, self._place(arg.loc)) for arg in block.args], [self._plan(op, depth) for op in block]

    def _place(self, loc: Origin) -> Place:
        if not isinstance(loc, SourceOffset | WrittenLocation):
            return loc
        part = bisect_right(self._starts, loc.offset) - 1
        if not 0 <= part < len(self._starts) - 1:
            raise Unrepeatable
        distance = loc.offset - self._starts[part]
        if isinstance(loc, SourceOffset):
            return part, distance
        if part % 2 == 0:
            return loc.meaning
        if distance:
            raise Unrepeatable
        self._unplaced.discard(part)
        return part

    def build(self, start: int, parts: list[str], holes: list[str], block: Block) -> bool:
        """Adds the op to `block`, and tells the parser its results' names, unless a hole is not as it was."""
        parser = self.parser
        known = parser.named_values
        values: list[Value] = []
        for at, suffix, type in self._used:
            value = known.get(holes[at] + suffix)
            if value is None or value.type is not type:
                return False
            values.append(value)
        for at in self._defined:
            if holes[at] in known or holes[at][0] != "%":
                return False
        for at, first in self._others:
            if holes[at][0] != first:
                return False
        starts = list(accumulate(map(len, parts), initial=start))
        self._build(self._plans, block, values, parts, starts)
        if self._successors:
            labels = [Token(parser.source, starts[2 * at + 1], holes[at]) for at in self._successors]
            block.terminator.set_successors(map(parser.block, labels))
        result = -len(self._results)
        for at, suffix in self._results:
            name = holes[at] + suffix
            known[name] = values[result]
            parser.scope.names.append(name)
            result += 1
        return True

    def _build(
        self, plans: Sequence[_OpPlan], block: Block, values: list[Value], parts: list[str], starts: list[int]
    ) -> None:
        for kind, numbers, types, attrs, place, region_plans in plans:
            regions = []
            for block_plans in region_plans:
                blocks = []
                for arguments, inner_plans in block_plans:
                    blocks.append(inner := Block())
                    for type, at in arguments:
                        inner.args.append(BlockArgument(type, inner, len(inner.args), self._locate(at, parts, starts)))
                    values += inner.args
                    self._build(inner_plans, inner, values, parts, starts)
                regions.append(Region(*blocks))
            operands = []
            for number in numbers:
                operands.append(values[number])
            op = kind.create(operands, types, attrs.copy(), regions, (), self._locate(place, parts, starts))
            block.insert(op)
            values += op.results

    def _locate(self, place: Place, parts: list[str], starts: list[int]) -> Origin:
        if isinstance(place, tuple):
            return SourceOffset(self.parser.source, starts[place[0]] + place[1])
        return plain_location(parts[place], starts[place], self.parser) if isinstance(place, int) else place
