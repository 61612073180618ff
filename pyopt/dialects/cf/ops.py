"""Branches between the blocks of a region, and `cf.assert`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from pyopt.define import (
    DENSE_I32,
    I1,
    INTEGER,
    STRING_ATTR,
    Attr,
    Branch,
    Op,
    Operand,
    Operands,
    OptionalProperty,
    Property,
    Pure,
    Successor,
    Successors,
)
from pyopt.define.layout import SEGMENTS
from pyopt.ir import (
    WRITE,
    Attribute,
    Block,
    DenseArray,
    DenseElements,
    Effect,
    IntegerType,
    Value,
    VectorType,
    bit_width,
)
from pyopt.ir.attributes import to_unsigned
from pyopt.syntax import Node, Parser, Printer


class Target(NamedTuple):
    """Where a branch goes, and the arguments that it passes."""

    block: Block
    values: Sequence[Value] = ()


class AssertOp(Op, name="cf.assert"):
    """Ends the program with a message unless its operand is true."""

    arg = Operand(I1)
    msg = Property(STRING_ATTR)

    format = "$arg `,` $msg attr-dict"

    def effects(self) -> Sequence[Effect]:
        return [Effect(WRITE)]


class Jump(Branch, Pure):
    """A branch of this dialect."""

    def target(self, at: int) -> Target:
        return Target(self.successors[at], self.successor_operands(at))

    @property
    def targets(self) -> list[Target]:
        return [self.target(at) for at in range(len(self.successors))]


class BranchOp(Jump, name="cf.br"):
    """Goes to a block."""

    dest_operands = Operands()
    dest = Successor()

    format = "$dest (`(` $dest_operands^ `:` type($dest_operands) `)`)? attr-dict"

    @classmethod
    def build(cls, dest: Block, values: Sequence[Value] = ()) -> BranchOp:
        return cls.create(values, successors=[dest])

    def successor_span(self, at: int) -> range:
        return range(len(self.operands))

    def set_successor_operands(self, at: int, values: Sequence[Value]) -> None:
        self.set_operands(values)

    def verify(self) -> None:
        self.verify_edges()


class CondBranchOp(Jump, name="cf.cond_br"):
    """Goes to the first block if the condition is true, and else to the second."""

    condition = Operand(I1)
    true_dest_operands = Operands()
    false_dest_operands = Operands()
    branch_weights = OptionalProperty(DENSE_I32)
    true_dest = Successor()
    false_dest = Successor()

    format = (
        "$condition (`weights` `(` $branch_weights^ `)`)? `,` "
        "$true_dest (`(` $true_dest_operands^ `:` type($true_dest_operands) `)`)? `,` "
        "$false_dest (`(` $false_dest_operands^ `:` type($false_dest_operands) `)`)? attr-dict"
    )

    @classmethod
    def build(cls, condition: Value, if_true: Target, if_false: Target) -> CondBranchOp:
        return cls(condition, if_true.values, if_false.values, true_dest=if_true.block, false_dest=if_false.block)

    def successor_span(self, at: int) -> range:
        return self.declaration.operands.span(self, at + 1)

    def set_successor_operands(self, at: int, values: Sequence[Value]) -> None:
        self.declaration.operands.assign(self, at + 1, list(values))

    def verify(self) -> None:
        self.verify_edges()
        if weights := self.branch_weights:
            if len(weights) != 2:
                raise self.error(f"expects a branch weight for each of its 2 successors, but has {len(weights)}")
            if not any(weights):
                raise self.error("branch weights cannot all be zero")


class SwitchOp(Jump, name="cf.switch"):
    """Goes to the block of the case that equals the flag, or to the default one."""

    flag = Operand(INTEGER)
    default_operands = Operands()
    case_operands = Operands()
    case_values = OptionalProperty(Attr(DenseElements, "integer elements attribute"))
    case_operand_segments = Property(DENSE_I32)
    default_destination = Successor()
    case_destinations = Successors()

    rule = "_cf_switch"

    @classmethod
    def build(cls, flag: Value, default: Target, cases: Sequence[tuple[int, Target]]) -> SwitchOp:
        numbers, targets = [number for number, _ in cases], [target for _, target in cases]
        return cls(
            flag,
            default.values,
            [value for target in targets for value in target.values],
            case_values=DenseElements.of_raw(VectorType((len(cases),), flag.type), numbers) if cases else None,
            case_operand_segments=[len(target.values) for target in targets],
            default_destination=default.block,
            case_destinations=[target.block for target in targets],
        )

    @property
    def cases(self) -> list[tuple[int, Target]]:
        """Each case's number, read as unsigned, and its target."""
        return list(zip(self.case_values.raw() if self.case_values else (), self.targets[1:]))

    def target_for(self, number: int) -> Target:
        number = to_unsigned(number, bit_width(self.flag.type))
        return next((target for case, target in self.cases if case == number), self.target(0))

    def successor_span(self, at: int) -> range:
        default = self.operand_span("default_operands")
        if at == 0:
            return default
        starts = _running_totals(self.attrs["case_operand_segments"])
        return range(default.stop + starts[at - 1], default.stop + starts[at])

    def set_successor_operands(self, at: int, values: Sequence[Value]) -> None:
        if at == 0:
            self.default_operands = values
            return
        sizes, passed = list(self.case_operand_segments), list(self.case_operands)
        start = sum(sizes[: at - 1])
        passed[start : start + sizes[at - 1]] = values
        sizes[at - 1] = len(values)
        self.case_operands, self.case_operand_segments = passed, sizes

    def verify(self) -> None:
        values, sizes, count = self.case_values, self.case_operand_segments, len(self.successors) - 1
        if values and values.type.element is not self.flag.type:
            raise self.error(f"'flag' type ({self.flag.type}) should match case value type ({values.type.element})")
        if (values.type.count if values else 0) != count:
            raise self.error(f"number of case values should match number of case destinations ({count})")
        if len(sizes) != count or min(sizes, default=0) < 0 or sum(sizes) != len(self.case_operands):
            raise self.error("'case_operand_segments' must divide the case operands among the cases")
        self.verify_edges()

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> SwitchOp:
        def target(written: Node) -> Target:
            return Target(parser.block(written.children[0]), parser.typed_values(written.find("typed_values")))

        flag, type, default = node.children[:3]
        if not isinstance(type, IntegerType):
            raise node.error(f"the flag must be an integer, but got '{type}'")
        cases = [(case.children[0], target(case.children[1])) for case in node.all("cf_case")]
        op = cls.build(parser.value(flag, type), target(default), cases)
        op.attrs = node.attrs | op.attrs
        return op

    def print(self, printer: Printer) -> str:
        def spell(label: object, target: Target) -> str:
            values = f"({printer.typed_values(target.values)})" if target.values else ""
            return f"{printer.newline}  {label}: {printer.block(target.block)}{values}"

        cases = self.cases
        lines = ",".join([spell("default", self.target(0)), *(spell(*case) for case in cases)])
        attrs = printer.dictionary(self, (SEGMENTS, "case_values", "case_operand_segments"))
        return f" {printer.typed_values([self.flag])}, [{lines}{printer.newline if cases else ''}]{attrs}"


@lru_cache(maxsize=8)
def _running_totals(sizes: Attribute) -> list[int]:
    """Cached, since callers ask for each of a switch's many successors in turn."""
    assert isinstance(sizes, DenseArray)
    return [0, *accumulate(sizes.values)]
