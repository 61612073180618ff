"""The vector dialect's folds and canonicalizations, by the op that each starts from."""

from pyopt.dialects import vector
from pyopt.dialects.vector.rewrites import (
    chains,
    elements,
    extract,
    insert,
    masks,
    memory,
    rearrange,
    reductions,
    slices,
    transfers,
)
from pyopt.rewrite import patterns

__all__ = [
    "chains",
    "elements",
    "extract",
    "insert",
    "masks",
    "memory",
    "rearrange",
    "reductions",
    "slices",
    "transfers",
]

# For passes that clean up after themselves with some of these.
TRANSFER_PATTERNS = [
    *patterns(vector.TransferReadOp, transfers.rearranging_read_after_write),
    *patterns(vector.TransferWriteOp, transfers.write_after_write),
]
