"""Ops that run one of their regions once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from pyopt.define import (
    DENSE_I64,
    I1,
    INDEX,
    AnyRegion,
    Body,
    Flag,
    HasParent,
    InliningHost,
    KnownInteger,
    Operand,
    Operands,
    Property,
    Pure,
    RecursiveEffects,
    Regions,
    RegionSuccessor,
    Results,
    RunsOneRegion,
    Terminator,
)
from pyopt.dialects.common.structured import Conditional, arrow_types, require_types
from pyopt.ir import Block, Operation, Type, Value, i1, index
from pyopt.ir.affine import fits_index
from pyopt.syntax import Node, Parser, Printer


class YieldOp(Terminator, HasParent, Pure, name="scf.yield"):
    """Ends a region, and hands values to the op around it."""

    values = Operands()

    format = "attr-dict ($values^ `:` type($values))?"
    parents = ("scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while")


class IfOp(Conditional, InliningHost, name="scf.if"):
    """Runs the first region if the condition is true, and else the second."""

    condition = Operand(I1)

    rule = 'VALUE arrow_types? region ("else" region)? dictionary?'
    implicit_terminator = YieldOp

    @classmethod
    def build(cls, condition: Value, types: Sequence[Type] = (), with_else: bool = False) -> IfOp:
        """With empty blocks, which the caller fills and ends with a `YieldOp`."""
        return cls(condition, types=types, then_region=Block(), else_region=Block() if with_else or types else None)

    def feasible_successors(self, sender: Operation, known: KnownInteger) -> Sequence[RegionSuccessor]:
        successors = self.region_successors(sender)
        condition = known(self.condition) if sender is self else None
        return successors if condition is None else [successors[0 if condition else 1]]

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> IfOp:
        return cls.parse_branches(node, [parser.value(node.children[0], i1)], node.attrs)

    def print(self, printer: Printer) -> str:
        types = f" -> ({printer.types_of(self.results)})" if self.results else ""
        return f" {printer.value(self.condition)}{types} {self.spell_branches(printer)}{printer.dictionary(self)}"


class ExecuteRegionOp(RunsOneRegion, RecursiveEffects, InliningHost, name="scf.execute_region"):
    """Runs its region once. That may have many blocks, even where the region around may not."""

    no_inline = Flag()
    outputs = Results()
    region = AnyRegion()

    rule = "_scf_execute_region"
    takes_several_blocks = True

    @property
    def yields(self) -> list[YieldOp]:
        return [block.last for block in self.region.blocks if isinstance(block.last, YieldOp)]

    def verify(self) -> None:
        if not self.region.blocks:
            raise self.error("region needs to have at least one block")
        if self.region.entry.args:
            raise self.error("region cannot have any arguments")

    def verify_regions(self) -> None:
        for end in self.yields:
            require_types(self, "yielded value", end.operands, "result", self.results)

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> ExecuteRegionOp:
        no_inline = "scf_no_inline" in node or None
        return cls(region=node.regions[0], no_inline=no_inline, types=arrow_types(node), attrs=node.attrs)

    def print(self, printer: Printer) -> str:
        head = printer.arrow(self.result_types) + " no_inline" * self.no_inline
        return f"{head} {printer.region(self.region)}{printer.dictionary(self, ('no_inline',))}"


class IndexSwitchOp(RunsOneRegion, RecursiveEffects, InliningHost, name="scf.index_switch"):
    """Runs the region of the case that equals its operand, or the default one."""

    arg = Operand(INDEX)
    cases = Property(DENSE_I64)
    outputs = Results()
    default_block = Body()
    case_regions = Regions()

    rule = "_scf_index_switch"
    implicit_terminator = YieldOp

    def block_for(self, number: int) -> Block:
        return self.regions[self.cases.index(number) + 1 if number in self.cases else 0].entry

    def feasible_successors(self, sender: Operation, known: KnownInteger) -> Sequence[RegionSuccessor]:
        number = known(self.arg) if sender is self else None
        return self.region_successors(sender) if number is None else [self.block_for(number).parent]

    def verify(self) -> None:
        if len(self.cases) != len(self.case_regions):
            raise self.error(f"has {len(self.case_regions)} case regions but {len(self.cases)} case values")
        for number, count in Counter(self.cases).items():
            if count > 1:
                raise self.error(f"has duplicate case value: {number}")
        if any(len(region.blocks) != 1 or region.entry.args for region in self.regions):
            raise self.error("expects each region to have one block, without arguments")

    def verify_regions(self) -> None:
        for region in self.regions:
            require_types(self, "yielded value", region.entry.terminator.operands, "result", self.results)

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> IndexSwitchOp:
        numbers, regions = node["scf_case"][::2], node["scf_case"][1::2]
        if not all(map(fits_index, numbers)):
            raise node.error("case value too large for index")
        return cls(
            parser.value(node.children[0], index),
            cases=numbers,
            default_block=cls.terminate(node.regions[0]),
            case_regions=regions,
            types=node["scf_switch_types"],
            attrs=node.attrs,
        )

    def print(self, printer: Printer) -> str:
        types = f" -> {printer.types_of(self.results)}" if self.results else ""
        head = f" {printer.value(self.arg)}{printer.dictionary(self, ('cases',))}{types} "
        lines = [f"case {number} {printer.region(region)}" for number, region in zip(self.cases, self.case_regions)]
        end = self.default_block.terminator
        default = printer.region(self.default_block, terminator=bool(end.operands or end.attrs))
        return printer.newline.join([head, *lines, f"default {default}"])
