"""Ops that name sets of patterns on structured ops."""

from __future__ import annotations

from pyopt.dialects.transform.patterns import declare_pattern_sets

declare_pattern_sets(
    {
        "linalg.erase_unnecessary_inputs": "Drops the inputs that a generic does not read.",
        "linalg.fold_unit_extent_dims_via_reshapes": "Drops dimensions of size 1 from generics and pads, by reshapes.",
        "linalg.fold_unit_extent_dims_via_slices": "Drops dimensions of size 1 from generics and pads, by slices.",
        "linalg.tiling_canonicalization": "The canonicalizations that tidy up after tiling.",
    }
)
