"""Branches between the blocks of a region, and `cf.assert`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.define import (
    DENSE_I32,
    I1,
    STRING_ATTR,
    Branch,
    KnownInteger,
    Op,
    Operand,
    Operands,
    OptionalProperty,
    Property,
    Pure,
    Successor,
)
from pyopt.dialects.common.switches import Switch
from pyopt.ir import (
    WRITE,
    Block,
    Effect,
    Value,
    bit_width,
)
from pyopt.ir.attributes import to_unsigned
from pyopt.syntax import Printer

ROLLED = "schedule.rolled"
"""Marks a loop that LLVM must not unroll, and then the branch that closes it."""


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

    def verify(self) -> None:
        self.verify_edges()
        if weights := self.branch_weights:
            if len(weights) != 2:
                raise self.error(f"expects a branch weight for each of its 2 successors, but has {len(weights)}")
            if not any(weights):
                raise self.error("branch weights cannot all be zero")

    def feasible_edges(self, known: KnownInteger) -> Sequence[int]:
        condition = known(self.condition)
        return (0, 1) if condition is None else [0 if condition else 1]


class SwitchOp(Jump, Switch, name="cf.switch"):
    """Goes to the block of the case that equals the flag, or to the default one."""

    rule = "_cf_switch"

    @property
    def cases(self) -> list[tuple[int, Target]]:
        """Each case's number, read as unsigned, and its target."""
        return list(zip(self.case_values.raw() if self.case_values else (), self.targets[1:]))

    def edge_for(self, number: int) -> int:
        number = to_unsigned(number, bit_width(self.flag.type))
        cases = self.case_values.raw() if self.case_values else ()
        return next((at for at, case in enumerate(cases, 1) if case == number), 0)

    def target_for(self, number: int) -> Target:
        return self.target(self.edge_for(number))

    def feasible_edges(self, known: KnownInteger) -> Sequence[int]:
        number = known(self.flag)
        return range(len(self.successors)) if number is None else [self.edge_for(number)]

    def print(self, printer: Printer) -> str:
        labels = ["default", *(number for number, _ in self.cases)]
        lines = [f"{printer.newline}  {label}: {self.spell_edge(printer, at)}" for at, label in enumerate(labels)]
        end = printer.newline if self.case_destinations else ""
        return f" {printer.typed_values([self.flag])}, [{','.join(lines)}{end}]{self.spell_dictionary(printer)}"
