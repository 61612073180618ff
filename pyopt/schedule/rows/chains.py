"""Finds the chains of generics on tensors that work row by row, such as a softmax or a norm along any dimensions.

A row is what is left of a tensor once a position along each of the chain's axes is fixed. No row depends on another.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple, TypeGuard

from pyopt.dialects import linalg
from pyopt.ir import Operation, Value
from pyopt.ir.effects import has_no_effects
from pyopt.transforms.linalg.vectorization import is_lane_type

_MOST_OPS = 32
_MOST_AXES = 5
"""Each subset of the axes is tried."""


class Chain(NamedTuple):
    axes: tuple[int, ...]
    """Dimensions of the last op's result."""
    loops: dict[linalg.GenericOp, list[int]]
    """The ops, each after those that it uses, and the loop of each that runs along each axis."""

    @property
    def last(self) -> linalg.GenericOp:
        return next(reversed(self.loops))

    @property
    def sweeps(self) -> list[linalg.GenericOp]:
        """The ops that read whole rows, unlike fills and those that work on one number for each row."""
        deepest = max(map(depth_of, self.loops))
        return [
            op
            for op in self.loops
            if depth_of(op) == deepest and any(map(linalg.container, op.operand_types[: len(op.inputs)]))
        ]


def chain_ending_in(last: linalg.GenericOp) -> Chain | None:
    """The one that sweeps most often over the shortest rows, if it sweeps more than once."""
    if not _is_link(last) or not any(_is_link(value.op) for value in last.inputs):
        return None
    dims = [dim for dim, size in enumerate(last.result.tensor_type.shape) if size != 1][:_MOST_AXES]
    chains = (_grow(last, axes) for count in range(len(dims), 0, -1) for axes in combinations(dims, count))
    best = max(chains, key=lambda chain: len(chain.sweeps), default=None)
    return best if best and len(best.sweeps) > 1 else None


def depth_of(op: linalg.GenericOp) -> int:
    """The number of loops that may have several trips."""
    return sum(size != 1 for size in op.known_loop_ranges)


def _is_link(op: Operation | None) -> TypeGuard[linalg.GenericOp]:
    return (
        isinstance(op, linalg.GenericOp)
        and len(op.results) == 1
        and all(map.is_direct for map in op.indexing_maps)
        and op.output_maps[0].is_projected_permutation
        and set(op.parallel_loops) == set(op.output_maps[0].dim_positions)
        and 0 not in op.known_loop_ranges
        and (op.is_all_parallel or op.reads(len(op.inputs)))  # Or an empty reduction would lose its init.
        and all(is_lane_type(arg.type) for arg in op.body.args)
        and has_no_effects(op)
        and not is_contraction(op)
    )


def rereads(op: linalg.GenericOp, at: int) -> bool:
    """Whether several points may read one element of an operand."""
    map = op.indexing_maps[at]
    is_broadcast = any(op.known_loop_ranges[loop] != 1 for loop in map.unused_dims)
    return is_broadcast or not map.is_direct


def is_contraction(op: Operation | None) -> bool:
    """A sum of products that uses an input many times, unlike a row's sum of squares."""
    if not isinstance(op, linalg.GenericOp) or op.is_all_parallel or not linalg.match_product(op.body):
        return False
    return any(rereads(op, at) for at in range(len(op.inputs)))


def _is_epilogue(op: linalg.GenericOp) -> bool:
    """Whether a contraction can absorb the op, which then costs no sweep at all."""
    return op.is_all_parallel and any(
        is_contraction(value.op) and value.has_one_use and value.type is op.result.type and map is op.output_maps[0]
        for value, map in zip(op.inputs, op.indexing_maps)
    )


def _grow(last: linalg.GenericOp, axes: tuple[int, ...]) -> Chain:
    """Adds each producer of which only the chain uses only the same row. The latest comes first, after its users."""
    loops = {last: _loops_along(last, axes)}
    pending = [] if _is_epilogue(last) else list(_producers(last))
    heapq.heapify(pending)
    while pending and len(loops) < _MOST_OPS:
        _, producer = heapq.heappop(pending)
        if producer not in loops and (dims := _dims_along_axes(producer.result, loops)) is not None:
            loops[producer] = _loops_along(producer, dims)
            for each in _producers(producer):
                heapq.heappush(pending, each)
    return Chain(axes, dict(reversed(loops.items())))


def _producers(op: linalg.GenericOp) -> Iterator[tuple[int, linalg.GenericOp]]:
    for value in op.operands:
        if _is_link(producer := value.op) and producer.parent is op.parent and not _is_epilogue(producer):
            yield -op.block.order_of(producer), producer


def _loops_along(op: linalg.GenericOp, dims: Sequence[int]) -> list[int]:
    loops = [loop for loop in op.output_maps[0].dim_positions if loop is not None]
    return [loops[dim] for dim in dims]


def _dims_along_axes(value: Value, loops: dict[linalg.GenericOp, list[int]]) -> tuple[int, ...] | None:
    """The dimension of `value` for each axis, if all its users are in the chain and agree on that."""
    found = set()
    for user in value.uses:
        if not isinstance(user, linalg.GenericOp) or user not in loops:
            return None
        for operand, map in zip(user.operands, user.indexing_maps):
            if operand is value:
                if not set(loops[user]) <= set(map.dim_positions):
                    return None
                found.add(tuple(map.dim_positions.index(loop) for loop in loops[user]))
    return found.pop() if len(found) == 1 else None
