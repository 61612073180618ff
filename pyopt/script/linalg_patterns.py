"""The sets of patterns on structured ops."""

from __future__ import annotations

from pyopt.dialects.affine.rewrites import APPLY_PATTERNS, EXTREMUM_PATTERNS
from pyopt.dialects.linalg.rewrites import TILE_PATTERNS
from pyopt.dialects.memref.rewrites import VIEW_PATTERNS
from pyopt.dialects.scf.rewrites import LOOP_PATTERNS
from pyopt.dialects.tensor.rewrites import (
    CAST_PATTERNS,
    EMPTY_PATTERNS,
    EXTRACT_SLICE_PATTERNS,
    INSERT_SLICE_PATTERNS,
    PAD_PATTERNS,
)
from pyopt.script.pattern_sets import provide_pattern_sets
from pyopt.transforms.linalg.operands import drop_needless_inputs
from pyopt.transforms.linalg.unit_dims import Reshapes, Slices, unit_dim_patterns

_TILING_CANONICALIZATIONS = [
    *APPLY_PATTERNS, *EXTREMUM_PATTERNS, *VIEW_PATTERNS, *LOOP_PATTERNS, *CAST_PATTERNS, *EMPTY_PATTERNS,
    *EXTRACT_SLICE_PATTERNS, *INSERT_SLICE_PATTERNS, *PAD_PATTERNS, *TILE_PATTERNS,
]  # fmt: skip

provide_pattern_sets(
    {
        "linalg.erase_unnecessary_inputs": [drop_needless_inputs],
        "linalg.fold_unit_extent_dims_via_reshapes": unit_dim_patterns(Reshapes()),
        "linalg.fold_unit_extent_dims_via_slices": unit_dim_patterns(Slices()),
        "linalg.tiling_canonicalization": _TILING_CANONICALIZATIONS,
    }
)
