"""The vector dialect's folds and canonicalizations, by the op that each starts from."""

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
