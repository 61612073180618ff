"""Rebuilds a `vector.from_elements` of other vectors' elements as a balanced tree of shuffles."""

from __future__ import annotations

from typing import NamedTuple

from pyopt.dialects import vector
from pyopt.ir import Builder, Operation, Value
from pyopt.passes.base import Pass
from pyopt.rewrite import Rewriter, apply_greedily, pattern
from pyopt.transforms.vector.building import shuffle


class _Node(NamedTuple):
    value: Value
    lanes: dict[int, int]
    """For some positions of the final vector, the lane of `value` that goes there."""


def _leaves(op: vector.FromElementsOp) -> list[_Node] | None:
    """The vectors that the elements come from, in the order of their first use."""
    leaves: dict[Operation, _Node] = {}
    for position, element in enumerate(op.elements):
        split = element.producer(vector.ToElementsOp)
        if split is None or split.source.vector_type.rank != 1 or split.source.vector_type.is_scalable:
            return None
        leaves.setdefault(split, _Node(split.source, {})).lanes[position] = element.index
    return list(leaves.values())


def _merge_pairs(builder: Builder, nodes: list[_Node]) -> list[_Node]:
    """One level of the tree. Each shuffle gives a run of the final vector, with poison where others have the lanes."""
    pairs = list(zip(nodes[::2], [*nodes[1::2], nodes[-1]]))
    picks = [
        {at: left.value.vector_type.count + lane for at, lane in right.lanes.items()} | left.lanes
        for left, right in pairs
    ]
    width = max(max(pick) - min(pick) + 1 for pick in picks)
    merged = []
    for (left, right), pick in zip(pairs, picks):
        start = min(pick)
        mask = (pick.get(at, vector.POISON_INDEX) for at in range(start, start + width))
        merged.append(_Node(shuffle(builder, left.value, right.value, mask), {at: at - start for at in pick}))
    return merged


@pattern(vector.FromElementsOp)
def elements_to_shuffle_tree(op: vector.FromElementsOp, rewriter: Rewriter) -> bool:
    """from_elements(to_elements(a), ..., to_elements(d)) -> shuffle(shuffle(a, b), shuffle(c, d))"""
    nodes = _leaves(op) if op.dest.vector_type.rank == 1 else None
    if nodes is None:
        return False
    while len(nodes := _merge_pairs(rewriter, nodes)) > 1:
        pass
    return rewriter.replace(op, nodes[0].value)


class LowerToShuffleTree(Pass, name="lower-vector-to-from-elements-to-shuffle-tree"):
    """Turn a vector.from_elements of the results of vector.to_elements into a tree of shuffles."""

    def run(self, op: Operation) -> None:
        apply_greedily(op, [elements_to_shuffle_tree])
