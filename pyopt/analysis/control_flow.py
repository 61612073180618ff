"""Simple questions about how control moves."""

from __future__ import annotations

from pyopt.define import NeverReturns, RunsOneRegion
from pyopt.ir import Block, Operation


def runs_one_region(op: Operation) -> bool:
    """Whether at most one of the op's regions runs, and only once."""
    return isinstance(op, RunsOneRegion) or op.is_sealed


def exits(op: Operation) -> list[Operation]:
    """The terminators that leave the op's regions."""
    ends = (block.last for region in op.regions for block in region.blocks)
    return [end for end in ends if end and end.is_terminator and not (end.successors or isinstance(end, NeverReturns))]


def yields_results(op: Operation) -> bool:
    """Whether it runs one region, and has a result for each operand of the terminator that ends that."""
    return runs_one_region(op) and all(len(end.operands) == len(op.results) for end in exits(op))


def is_join(block: Block) -> bool:
    return sum(block.uses.values()) > 1
