"""Branches between blocks, loops, and choices between values."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.define.fields import AnyRegion
from pyopt.define.op import Op
from pyopt.define.traits import Terminator
from pyopt.ir import Block, Value

KnownInteger = Callable[[Value], int | None]
"""Gives the number that a value is known to be, as `Value.constant_int` would."""


def holds_branches(op: Op) -> bool:
    """Whether its regions may have many blocks."""
    is_open = all(isinstance(field, AnyRegion) and not field.max_blocks for field in op.declaration.regions.fields)
    return is_open and not op.implicit_terminator and not op.has_graph_regions


class Branch(Terminator):
    """Goes to one of its successors, and passes it operands as block arguments. MLIR: BranchOpInterface."""

    def successor_span(self, at: int) -> range:
        """The positions in `operands` of what successor number `at` gets.

        By default the op's fields of operands end with one list for each successor.
        """
        fields = self.declaration.operands
        return fields.span(self, len(fields.fields) - len(self.successors) + at) if fields.fields else range(0)

    def set_successor_operands(self, at: int, values: Sequence[Value]) -> None:
        fields = self.declaration.operands
        fields.assign(self, len(fields.fields) - len(self.successors) + at, list(values))

    def feasible_edges(self, known: KnownInteger) -> Sequence[int]:
        """The numbers of the successors that it may go to, given what is known about its operands."""
        return range(len(self.successors))

    def successor_operands(self, at: int) -> list[Value]:
        span = self.successor_span(at)
        return self.operands[span.start : span.stop]

    def verify_edges(self) -> None:
        """For `verify` to call once it knows that `successor_span` can be trusted."""
        for at, block in enumerate(self.successors):
            passed = self.successor_operands(at)
            if len(passed) != len(block.args):
                raise self.error(
                    f"branch has {len(passed)} operands for successor #{at}, but target block has {len(block.args)}"
                )
            for value, arg in zip(passed, block.args):
                if value.type is not arg.type:
                    raise self.error(f"type mismatch for bb argument #{arg.index} of successor #{at}")


class LoopLike(Op):
    """Runs its regions any number of times. What does not depend on them may be moved in front of it.

    MLIR: LoopLikeOpInterface.
    """

    def induction_variables(self) -> Sequence[Value]:
        return ()

    def loop_blocks(self) -> list[Block]:
        return [block for region in self.regions for block in region.blocks]


class SelectLike(Op):
    """Its result is one of several operands. MLIR: SelectLikeOpInterface."""

    def choice_span(self) -> range:
        """The positions of those in `operands`: by default all after the condition."""
        return range(1, len(self.operands))
