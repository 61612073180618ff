"""The folds and canonicalizations of the tensor dialect."""

from pyopt.dialects.tensor.rewrites import casts, creation, elements, padding, reshapes, sizes, slices

__all__ = ["casts", "creation", "elements", "padding", "reshapes", "sizes", "slices"]
