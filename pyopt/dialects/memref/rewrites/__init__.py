"""The folds and canonicalizations of the memref dialect."""

from pyopt.dialects import memref
from pyopt.dialects.memref.rewrites import allocation, casts, metadata, views
from pyopt.rewrite import patterns

__all__ = ["allocation", "casts", "metadata", "views"]

# For passes that clean up after themselves with some of these.
MEMREF_DIM_PATTERNS = patterns(memref.DimOp, metadata.dim_of_reshape)
VIEW_PATTERNS = [
    *patterns(memref.SubViewOp, views.subview_with_constants, views.subview_of_cast, views.subview_of_everything),
    *patterns(memref.ViewOp, views.view_with_constants, views.view_of_cast),
]
