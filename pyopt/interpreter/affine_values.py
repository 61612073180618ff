"""Affine expressions at one point, or at an array of points."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pyopt.dialects.arith.scalar import UndefinedBehaviorError
from pyopt.ir import AffineExpr, AffineMap
from pyopt.ir.affine import Binary, Const, Dim, Symbol, fits_index


def evaluate_map(map: AffineMap, inputs: Sequence[Any]) -> list[Any]:
    """Takes the dimensions and then the symbols, as signed numbers or NumPy arrays of them."""
    return [_evaluate(expr, inputs, map.num_dims) for expr in map.results]


def _evaluate(expr: AffineExpr, inputs: Sequence[Any], num_dims: int) -> Any:
    if isinstance(expr, Dim):
        return inputs[expr.position]
    if isinstance(expr, Symbol):
        return inputs[num_dims + expr.position]
    if isinstance(expr, Const):
        return expr.value
    assert isinstance(expr, Binary)
    lhs, rhs = _evaluate(expr.lhs, inputs, num_dims), _evaluate(expr.rhs, inputs, num_dims)
    if expr.kind in ("+", "*"):
        result = lhs + rhs if expr.kind == "+" else lhs * rhs
        if isinstance(result, int) and not fits_index(result):
            raise UndefinedBehaviorError("an affine expression overflows")
        return result
    if rhs <= 0 if isinstance(rhs, int) else np.any(rhs <= 0):
        raise UndefinedBehaviorError(f"the right side of '{expr.kind}' is not positive")
    if expr.kind == "mod":
        return lhs % rhs
    return lhs // rhs if expr.kind == "floordiv" else -(-lhs // rhs)
