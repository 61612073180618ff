"""The ops that torch-mlir leaves beside linalg, since no structured op can say them."""

from pyopt.dialects.tm_tensor.base import TMTensorOp, YieldOp
from pyopt.dialects.tm_tensor.ops import AttentionOp, ScanOp, ScatterOp, SortOp, TopkOp

__all__ = ["AttentionOp", "ScanOp", "ScatterOp", "SortOp", "TMTensorOp", "TopkOp", "YieldOp"]
