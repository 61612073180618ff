"""Tells the matrix products among the generics on tensors, and the ops that can run in their epilogues."""

from __future__ import annotations

from pyopt.dialects import linalg
from pyopt.ir import Operation, Value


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
