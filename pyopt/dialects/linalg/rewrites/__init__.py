"""Folds and canonicalizations of linalg ops."""

from pyopt.dialects.linalg.rewrites import casts, copies, fills, packing, slices, unit_loops

__all__ = ["casts", "copies", "fills", "packing", "slices", "unit_loops"]
