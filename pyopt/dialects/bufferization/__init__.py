"""The bufferization dialect: the ops that stand between tensors and the buffers that hold them."""

from pyopt.dialects.bufferization.buffers import CloneOp, DeallocOp
from pyopt.dialects.bufferization.tensors import (
    AllocTensorOp,
    DeallocTensorOp,
    MaterializeInDestinationOp,
    ToBufferOp,
    ToTensorOp,
)

__all__ = [
    "AllocTensorOp",
    "CloneOp",
    "DeallocOp",
    "DeallocTensorOp",
    "MaterializeInDestinationOp",
    "ToBufferOp",
    "ToTensorOp",
]
