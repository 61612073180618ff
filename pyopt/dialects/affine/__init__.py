"""The affine dialect: index arithmetic, loops and memory accesses that affine maps describe."""

from pyopt.dialects.affine.applied import Applied
from pyopt.dialects.affine.compose import composed_apply, composed_max, composed_min
from pyopt.dialects.affine.control import AffineForOp, AffineIfOp, AffineParallelOp, AffineYieldOp
from pyopt.dialects.affine.expand import expand_expr, expand_map
from pyopt.dialects.affine.indexing import (
    AffineApplyOp,
    AffineDelinearizeIndexOp,
    AffineLinearizeIndexOp,
    AffineMaxOp,
    AffineMinOp,
)
from pyopt.dialects.affine.memory import (
    AffineDmaStartOp,
    AffineDmaWaitOp,
    AffineLoadOp,
    AffinePrefetchOp,
    AffineStoreOp,
    AffineVectorLoadOp,
    AffineVectorStoreOp,
)

__all__ = [
    "AffineApplyOp",
    "AffineDelinearizeIndexOp",
    "AffineDmaStartOp",
    "AffineDmaWaitOp",
    "AffineForOp",
    "AffineIfOp",
    "AffineLinearizeIndexOp",
    "AffineLoadOp",
    "AffineMaxOp",
    "AffineMinOp",
    "AffineParallelOp",
    "AffinePrefetchOp",
    "AffineStoreOp",
    "AffineVectorLoadOp",
    "AffineVectorStoreOp",
    "AffineYieldOp",
    "Applied",
    "composed_apply",
    "composed_max",
    "composed_min",
    "expand_expr",
    "expand_map",
]
