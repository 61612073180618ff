"""Older parallel loops."""

from __future__ import annotations

from pyopt.define import AnyRegion, Op, Operand
from pyopt.ir import Builder, Operation, Type
from pyopt.older.catalog import OlderOp, has_sound_fields, repairs, todays_op
from pyopt.rewrite import Rewriter
from pyopt.syntax import Node, Parser


class Reduce(OlderOp, names="scf.reduce"):
    """One reduction, which could stand anywhere in the loop's body."""

    value = Operand()
    combiner = AnyRegion()

    rule = "_older_reduce"

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> Reduce:
        type = next(child for child in node.children if isinstance(child, Type))
        return cls(parser.value(node.tokens[0], type), combiner=node.regions[0])

    def upgrade(self, builder: Builder) -> Operation:
        return todays_op("scf.reduce").create([self.value], regions=[self.combiner.take()])


@repairs("scf.parallel")
def scattered_reductions(op: Op, rewriter: Rewriter) -> bool:
    """reduce(a); reduce(b); yield -> reduce(a, b)"""
    if not has_sound_fields(op) or (last := (body := op.regions[0].entry).last) is None:
        return False
    parts = [each for each in body if each.name == "scf.reduce"]
    ends_with_yield = last.name == "scf.yield" and not last.operands
    if not ends_with_yield and (len(parts) < 2 or last is not parts[-1]):
        return False
    values = [value for part in parts for value in part.operands]
    regions = [region.take() for part in parts for region in part.regions]
    for each in [*parts, last] if ends_with_yield else parts:
        each.erase()
    body.insert(todays_op("scf.reduce").create(values, regions=regions, loc=last.loc))
    return True
