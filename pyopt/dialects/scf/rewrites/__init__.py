"""The folds and canonicalizations of scf."""

from pyopt.dialects import scf
from pyopt.dialects.scf.rewrites import conditionals, forwarding, loops, parallel, regions
from pyopt.rewrite import patterns

__all__ = ["conditionals", "forwarding", "loops", "parallel", "regions"]

# For passes that clean up after themselves with some of these.
LOOP_PATTERNS = [
    *patterns(scf.ForOp, loops.trivial_loop, loops.for_of_cast, forwarding.forward_unchanging_values),
    *patterns(scf.ForOp, forwarding.merge_duplicate_values, forwarding.drop_unused_values),
    *patterns(scf.ParallelOp, parallel.dimensions_of_no_or_one_trip, parallel.merge_nested_parallel),
]
