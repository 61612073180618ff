"""The folds and canonicalizations of affine."""

from pyopt.dialects import affine
from pyopt.dialects.affine.rewrites import control, digits, maps
from pyopt.rewrite import patterns

__all__ = ["control", "digits", "maps"]

# For passes that clean up after themselves with some of these.
APPLY_PATTERNS = patterns(affine.AffineApplyOp, maps.compose_map)
EXTREMUM_PATTERNS = patterns(
    (affine.AffineMinOp, affine.AffineMaxOp),
    maps.extremum_of_one, maps.repeated_results, maps.nested_extremum, maps.compose_map, maps.sort_results,
)  # fmt: skip
CONDITIONAL_PATTERNS = patterns(affine.AffineIfOp, control.empty_else, control.trivial_condition)
