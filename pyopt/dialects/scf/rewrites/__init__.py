"""The folds and canonicalizations of scf."""

from pyopt.dialects.scf.rewrites import conditionals, forwarding, loops, parallel, regions

__all__ = ["conditionals", "forwarding", "loops", "parallel", "regions"]
