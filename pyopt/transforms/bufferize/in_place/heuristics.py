"""The orders in which ops may be decided. Of two writes that conflict, the one that is decided later gets the copy."""

from __future__ import annotations

from random import Random

from pyopt.ir import Operation
from pyopt.transforms.bufferize.in_place.graph import TensorGraph
from pyopt.transforms.bufferize.options import BOTTOM_UP, FUZZER, TOP_DOWN, Options
from pyopt.transforms.bufferize.sharing import tensor_uses


def ordered_ops(graph: TensorGraph, options: Options) -> list[Operation]:
    if options.heuristic == BOTTOM_UP:
        return graph.ops[::-1]
    if options.heuristic == TOP_DOWN:
        return graph.ops
    if options.heuristic == FUZZER:
        return _shuffled(graph.ops, options.seed)
    return _from_terminators(graph)


def _from_terminators(graph: TensorGraph) -> list[Operation]:
    """First the ops that lead to what a region yields, so that a loop's own updates stay in place."""
    taken: dict[Operation, None] = {}
    for end in graph.ops:
        region = end.block.parent if end.is_terminator and not end.successors else None
        if region is None:
            continue
        taken[end] = None
        pending = [use.value for use in tensor_uses(end)]
        while pending:
            value = pending.pop()
            if value.op in graph.sharing and value.op not in taken:
                taken[value.op] = None
                if region.defines(value):
                    pending += [alias.operand.value for alias in graph.aliases_to.get(value, ())]
    rest = sorted(graph.ops, key=graph.timeline.start.__getitem__, reverse=True)
    return list(taken | dict.fromkeys(rest))


def _shuffled(ops: list[Operation], seed: int) -> list[Operation]:
    """With the numbers of C++'s `std::mt19937`, so that a seed means what it does to MLIR."""
    words = [seed & 0xFFFFFFFF]
    for at in range(1, 624):
        words.append((1812433253 * (words[-1] ^ words[-1] >> 30) + at) & 0xFFFFFFFF)
    twister, ops = Random(), list(ops)
    twister.setstate((3, (*words, len(words)), None))
    for at in range(len(ops) - 1):
        other = at + twister.getrandbits(32) % (len(ops) - at)
        ops[at], ops[other] = ops[other], ops[at]
    return ops
