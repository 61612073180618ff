"""How control and values move into, between and out of the regions of an op."""

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.define.interfaces.control_flow import KnownInteger
from pyopt.define.op import Op
from pyopt.define.traits import NeverReturns
from pyopt.ir import Operation, Region, Value

RegionSuccessor = Region | None
"""Where control goes: to the entry of one of the op's regions or, for None, past the op."""


class RegionEdge(NamedTuple):
    """One way for control to go. The operands of `sender` in `span` become the `inputs` of `target`, in order."""

    sender: Operation
    span: range
    target: RegionSuccessor
    inputs: Sequence[Value]

    @property
    def sent(self) -> list[Value]:
        return self.sender.operands[self.span.start : self.span.stop]


class RegionBranch(Op):
    """Decides which of its regions runs next, and hands values on unchanged. MLIR: RegionBranchOpInterface.

    Control leaves a *sender*: the op itself when it starts, or an *exit*, which is a terminator that ends one of its
    regions. It arrives at a *successor*: a region, or the point past the op. An op that implements this promises:

    - Its regions run at no other time than `region_successors` says. Listing a way that is never taken is harmless.
    - On every way to a successor, each of the `successor_inputs` becomes the very value that `forwarded_span` pairs it
      with. So an input is always one of the values sent to it, and has their type.
    - Any other entry argument or result, such as a counter or the result of a reduction, is made by the op itself.
      Any other operand of a sender, such as a bound or a condition, is used by the op in some way of its own.

    Only `region_successors` has no default. The methods may take the op to be verified.
    """

    def region_successors(self, sender: Operation) -> Sequence[RegionSuccessor]:
        """Where control may go from the op itself, or from one of its exits."""
        raise NotImplementedError

    def feasible_successors(self, sender: Operation, known: KnownInteger) -> Sequence[RegionSuccessor]:
        """Those of `region_successors` that remain, given what is known about the sender's operands."""
        return self.region_successors(sender)

    def region_exits(self, region: Region) -> list[Operation]:
        """The terminators that hand control back to the op."""
        ends = (block.terminator for block in region.blocks)
        return [end for end in ends if not end.successors and not isinstance(end, NeverReturns)]

    def successor_inputs(self, target: RegionSuccessor) -> Sequence[Value]:
        """The entry arguments of a region, or the op's results, that are given a value on the way there."""
        return self.results if target is None else target.entry.args

    def forwarded_span(self, sender: Operation, target: RegionSuccessor) -> range:
        """The positions in the sender's `operands` of what the inputs of `target` get: by default the last ones."""
        count = len(sender.operands)
        return range(count - len(self.successor_inputs(target)), count)

    def region_edges(self) -> list[RegionEdge]:
        senders = [self, *(end for region in self.regions for end in self.region_exits(region))]
        return [
            RegionEdge(sender, self.forwarded_span(sender, target), target, self.successor_inputs(target))
            for sender in senders
            for target in self.region_successors(sender)
        ]


class RunsOneRegion(RegionBranch):
    """Runs one of its regions once, and gives what that yields. A region without a block stands for doing nothing."""

    def region_successors(self, sender: Operation) -> Sequence[RegionSuccessor]:
        return [region if region.blocks else None for region in self.regions] if sender is self else [None]


class RepeatsBody(RegionBranch):
    """Runs its one region any number of times, which may be none.

    By default it carries a value for each of its results: from its last operands, through the last arguments of its
    body, to the operands of the body's terminator.
    """

    def successor_inputs(self, target: RegionSuccessor) -> Sequence[Value]:
        if target is None:
            return self.results
        return target.entry.args[len(target.entry.args) - len(self.results) :]

    def region_successors(self, sender: Operation) -> Sequence[RegionSuccessor]:
        return [self.regions[0], None]
