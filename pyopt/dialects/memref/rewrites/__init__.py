"""The folds and canonicalizations of the memref dialect."""

from pyopt.dialects.memref.rewrites import allocation, casts, metadata, views

__all__ = ["allocation", "casts", "metadata", "views"]
