"""What the loops and conditionals of scf, affine and tosa share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

from pyopt.define import AnyRegion, LoopLike, RecursiveEffects, RegionSuccessor, RepeatsBody, Results, RunsOneRegion
from pyopt.ir import Block, Operation, Region, Type, Value
from pyopt.syntax import Argument, Node, Parser, Printer


def arrow_types(node: Node) -> Sequence[Type]:
    """What the optional rule `arrow_types` matched."""
    return [type for written in node["arrow_types"] for type in written.children]


def assigned_arguments(node: Node, types: Sequence[Type]) -> list[Argument]:
    """The block arguments on the left in the rule `assignments`."""
    names = node["assignments"][::2]
    if len(names) != len(types):
        raise node.error(f"expected a type for each of the {len(names)} loop-carried values, but got {len(types)}")
    return list(map(Argument, names, types))


def assigned_values(node: Node, parser: Parser, types: Sequence[Type]) -> list[Value]:
    """The operands on the right in the rule `assignments`."""
    return parser.values(node["assignments"][1::2], types, node)


def spell_assignments(printer: Printer, args: Sequence[Value], values: Sequence[Value]) -> str:
    return f"({', '.join(f'{printer.value(arg)} = {printer.value(value)}' for arg, value in zip(args, values))})"


def require_types(op: Operation, what: str, found: Sequence[Value], other: str, wanted: Sequence[Value]) -> None:
    """Checks values that flow into others: as many, and of the same types."""
    if len(found) != len(wanted):
        raise op.error(f"mismatch in number of {what}s ({len(found)}) and {other}s ({len(wanted)})")
    for at, (value, target) in enumerate(zip(found, wanted)):
        if value.type is not target.type:
            raise op.error(f"{what} #{at} has type '{value.type}', but {other} #{at} has type '{target.type}'")


class CountedLoop(LoopLike, RepeatsBody, RecursiveEffects):
    """Its body takes the counter and the carried values, and yields the next ones. The last are its results."""

    @property
    def loop_body(self) -> Block:
        return self.regions[0].entry

    @property
    def inits(self) -> Sequence[Value]:
        """The first carried values, which end the operands."""
        return self.operands[len(self.operands) - len(self.results) :]

    @property
    def induction_variable(self) -> Value:
        return self.loop_body.args[0]

    @property
    def iter_args(self) -> list[Value]:
        return self.loop_body.args[1:]

    @property
    def yielded(self) -> list[Value]:
        return self.loop_body.terminator.operands

    def induction_variables(self) -> Sequence[Value]:
        return self.loop_body.args[:1]

    @property
    def bound_operands(self) -> list[Value]:
        """Those that say which trips it has: all but the first values of what it carries."""
        return self.operands[: len(self.operands) - len(self.results)]

    def carry(self, init: Value) -> Value:
        """Adds a carried value, which each trip yields unchanged, and a result for it. Gives the block's argument."""
        fields = self.declaration.operands
        fields.assign(self, len(fields.fields) - 1, [*self.inits, init])
        self.set_results([*self.results, Value(init.type)])
        argument = self.loop_body.add_argument(init.type, self.loc)
        self.loop_body.terminator.set_operands([*self.yielded, argument])
        return argument

    def verify_regions(self) -> None:
        require_types(self, "region iter_arg", self.iter_args, "result", self.results)
        require_types(self, "yielded value", self.yielded, "result", self.results)

    def spell_iter_args(self, printer: Printer) -> str:
        if not self.results:
            return ""
        return (
            f" iter_args{spell_assignments(printer, self.iter_args, self.inits)} -> ({printer.types_of(self.results)})"
        )

    def spell_body(self, printer: Printer) -> str:
        return printer.region(self.loop_body, arguments=False, terminator=bool(self.results))


class WhileLoop(LoopLike, RecursiveEffects):
    """Runs a region that tests and one that works in turn. Its operands are the first arguments of the former."""

    rule = "_while_loop"

    @classmethod
    def region_arguments(cls, node: Node, number: int) -> Sequence[Argument]:
        return () if number else assigned_arguments(node, node.children["assignments" in node].inputs)

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> Self:
        signature = node.children["assignments" in node]
        return cls.create(assigned_values(node, parser, signature.inputs), signature.results, node.attrs, node.regions)

    def print(self, printer: Printer) -> str:
        test, body = (region.entry for region in self.regions)
        inits = f" {spell_assignments(printer, test.args, self.operands)}" if self.operands else ""
        signature = printer.function_type(self.operands, self.results)
        regions = f"{printer.region(test, arguments=False)} do {printer.region(body)}"
        return f"{inits} : {signature} {regions}{printer.dictionary(self, keyword=True)}"


class ParallelLoop(LoopLike, RepeatsBody, RecursiveEffects):
    """Its trips hand nothing to one another. The op itself makes its results from what they give."""

    def successor_inputs(self, target: RegionSuccessor) -> Sequence[Value]:
        return ()


class Conditional(RunsOneRegion, RecursiveEffects):
    """Runs one of two regions, and gives what that yields. Without results, the second may be empty."""

    outputs = Results()
    then_region = AnyRegion(max_blocks=1)
    else_region = AnyRegion(max_blocks=1)

    @property
    def then_block(self) -> Block:
        return self.then_region.entry

    @property
    def else_block(self) -> Block | None:
        return self.else_region.entry if self.else_region.blocks else None

    def is_speculatable(self) -> bool:
        return True

    def verify(self) -> None:
        if not self.then_region.blocks:
            raise self.error("requires region 'then_region' to have exactly one block")
        if self.results and self.else_block is None:
            raise self.error("must have an else block if defining values")
        if any(block.args for region in self.regions for block in region.blocks):
            raise self.error("expects its regions to have no arguments")

    def verify_regions(self) -> None:
        for region in self.regions:
            if region.blocks:
                require_types(self, "yielded value", region.entry.terminator.operands, "result", self.results)

    @classmethod
    def parse_branches(cls, node: Node, operands: Sequence[Value], attrs: dict[str, Any]) -> Self:
        regions = [*map(cls.terminate, node.regions), Region()]
        return cls.create(operands, arrow_types(node), attrs, regions[:2])

    def spell_branches(self, printer: Printer) -> str:
        shown = [region for region in self.regions if region.blocks]
        return " else ".join([printer.region(region, terminator=bool(self.results)) for region in shown])
