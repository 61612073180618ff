"""What earlier releases of torch-mlir wrote."""

from __future__ import annotations

from pyopt.dialects import tm_tensor
from pyopt.ir import ShapedType
from pyopt.older.catalog import repairs
from pyopt.rewrite import Rewriter


@repairs("tm_tensor.scatter")
def leading_dimensions(op: tm_tensor.ScatterOp, rewriter: Rewriter) -> bool:
    """There was no `dimension_map`: the columns of the indices stood for the first dimensions."""
    types = op.operand_types
    if "dimension_map" in op.attrs or len(types) != 3:
        return False
    indices, target = types[1:]
    if not (isinstance(indices, ShapedType) and isinstance(target, ShapedType)):
        return False
    if indices.rank != 2 or not 0 <= indices.shape[1] <= target.rank:
        return False
    op.dimension_map = range(indices.shape[1])
    return True
