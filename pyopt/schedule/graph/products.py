"""Tells the matrix products among the generics on tensors, and the ops that can run in their epilogues."""

from __future__ import annotations

from itertools import pairwise

from pyopt.dialects import linalg
from pyopt.ir import DYNAMIC, AffineMap, Operation, Value

_LEAST_RUN = 32
"""A rule of thumb: a loop shorter than this leaves register tiles part empty, or spends long on starting them."""


def has_direct_maps(op: Operation | None) -> bool:
    """Whether it is a generic of one result whose maps are direct. One with windows is not."""
    return isinstance(op, linalg.GenericOp) and len(op.results) == 1 and all(map.is_direct for map in op.indexing_maps)


def is_product(op: Operation | None) -> bool:
    """Whether it is a plain op that sums products, and uses each element of both inputs again as a matmul does."""
    if not isinstance(op, linalg.GenericOp) or op.is_all_parallel or len(op.inputs) != 2 or not has_direct_maps(op):
        return False
    left, right = (map.unused_dims.intersection(op.parallel_loops) for map in op.input_maps)
    return bool(left - right and right - left and linalg.match_product(op.body))


def is_from_product(value: Value) -> bool:
    """Whether a tensor is the result of a product, or of an elementwise op on one."""
    op = value.producer(linalg.GenericOp)
    return op is not None and (
        is_product(op) or (op.is_all_parallel and any(is_product(each.op) for each in op.inputs))
    )


def is_lone(op: linalg.GenericOp) -> bool:
    """Whether it is an elementwise op, such as a fill, that no other generic gives an operand."""
    return op.is_all_parallel and not any(isinstance(value.op, linalg.GenericOp) for value in op.operands)


def moving_loops(op: linalg.GenericOp, map: AffineMap) -> list[int]:
    """The loops of a map in its order, without those of one trip."""
    return [loop for loop in map.dim_positions if loop is not None and op.known_loop_ranges[loop] != 1]


def scatters(product: linalg.GenericOp, old: AffineMap, new: AffineMap) -> bool:
    """Whether a new layout of an operand parts loops that merged into one, and leaves a short one."""

    def role(loop: int) -> list[bool]:
        return [loop in map.unused_dims for map in product.indexing_maps]

    before, after = moving_loops(product, old), moving_loops(product, new)
    neighbours, runs = set(pairwise(after)), dict[int, int]()
    for outer, inner in reversed(list(pairwise(before))):
        run = runs.get(inner, 1) * product.known_loop_ranges[inner]
        is_batch = not any(role(inner))
        if role(outer) != role(inner) or is_batch or product.known_loop_ranges[inner] == DYNAMIC:
            continue
        if (outer, inner) in neighbours:
            runs[outer] = run
        elif run < _LEAST_RUN and outer in after and inner in after:
            return True
    return False
