"""Older affine loops and indices."""

from __future__ import annotations

from pyopt.define import Op
from pyopt.define.layout import SEGMENTS
from pyopt.ir import DYNAMIC, AffineMap, DenseArray, i32, i64
from pyopt.older.catalog import repairs, respells
from pyopt.older.names import FLOAT_EXTREMA
from pyopt.rewrite import Rewriter
from pyopt.syntax import Node


@respells("affine.parallel")
def float_extrema(node: Node) -> bool:
    """reduce ("maxf") -> reduce ("maximumf")"""
    reductions = node.find("affine_reductions")
    if reductions is None or FLOAT_EXTREMA.keys().isdisjoint(reductions.children):
        return False
    reductions.children = [FLOAT_EXTREMA.get(kind, kind) for kind in reductions.children]
    return True


@repairs("affine.for", doubtful=True)
def bounds_without_segments(op: Op, rewriter: Rewriter) -> bool:
    """The two maps used to tell which operands are whose."""
    lower, upper = op.attrs.get("lowerBoundMap"), op.attrs.get("upperBoundMap")
    if SEGMENTS in op.attrs or not (isinstance(lower, AffineMap) and isinstance(upper, AffineMap)):
        return False
    op.attrs[SEGMENTS] = DenseArray(i32, (lower.num_inputs, upper.num_inputs, len(op.results)))
    return True


@repairs("affine.delinearize_index")
def basis_of_operands(op: Op, rewriter: Rewriter) -> bool:
    """The whole basis was operands."""
    if "static_basis" in op.attrs:
        return False
    op.attrs["static_basis"] = DenseArray(i64, (DYNAMIC,) * (len(op.operands) - 1))
    return True
