"""The folds and canonicalizations of the tosa dialect."""

from pyopt.dialects.tosa.rewrites import arithmetic, choices, layout, slices, windows

__all__ = ["arithmetic", "choices", "layout", "slices", "windows"]
