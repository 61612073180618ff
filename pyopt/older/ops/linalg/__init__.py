"""The older spellings of linalg."""

from pyopt.older.ops.linalg import generic, named, tensors

__all__ = ["generic", "named", "tensors"]
