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
from pyopt.dialects.transform.linalg_patterns import ApplyFoldPackUnpackIntoEmptyPatternsOp
from pyopt.rewrite import Pattern
from pyopt.script.pattern_sets import populates, provide_pattern_sets
from pyopt.transforms.linalg.decompose_tiles import ONE_TILE_DECOMPOSITIONS, decompose_pad
from pyopt.transforms.linalg.fold_add import add_into_dest
from pyopt.transforms.linalg.operands import drop_needless_inputs
from pyopt.transforms.linalg.pack_folding import INTO_PACK_AND_UNPACK, empty_relayout_patterns
from pyopt.transforms.linalg.pad_users import insert_of_pad, write_into_pad
from pyopt.transforms.linalg.unit_dims import Reshapes, Slices, unit_dim_patterns
from pyopt.transforms.linalg.vectorize import read_of_pad

_TILING_CANONICALIZATIONS = [
    *APPLY_PATTERNS, *EXTREMUM_PATTERNS, *VIEW_PATTERNS, *LOOP_PATTERNS, *CAST_PATTERNS, *EMPTY_PATTERNS,
    *EXTRACT_SLICE_PATTERNS, *INSERT_SLICE_PATTERNS, *PAD_PATTERNS, *TILE_PATTERNS,
]  # fmt: skip

provide_pattern_sets(
    {
        "linalg.decompose_pack_unpack": ONE_TILE_DECOMPOSITIONS,
        "linalg.decompose_pad": [decompose_pad],
        "linalg.erase_unnecessary_inputs": [drop_needless_inputs],
        "linalg.fold_add_into_dest": [add_into_dest],
        "linalg.fold_unit_extent_dims_via_reshapes": unit_dim_patterns(Reshapes()),
        "linalg.fold_unit_extent_dims_via_slices": unit_dim_patterns(Slices()),
        "linalg.pad_vectorization": [read_of_pad, write_into_pad, insert_of_pad],
        "linalg.tiling_canonicalization": _TILING_CANONICALIZATIONS,
        "tensor.fold_into_pack_and_unpack": INTO_PACK_AND_UNPACK,
    }
)


@populates(ApplyFoldPackUnpackIntoEmptyPatternsOp)
def fold_into_empty(op: ApplyFoldPackUnpackIntoEmptyPatternsOp) -> list[Pattern]:
    return empty_relayout_patterns(op.fold_single_use_only)
