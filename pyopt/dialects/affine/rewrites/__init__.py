"""The folds and canonicalizations of affine."""

from pyopt.dialects.affine.rewrites import control, digits, maps

__all__ = ["control", "digits", "maps"]
