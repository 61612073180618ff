"""Ops that name sets of patterns on structured ops."""

from __future__ import annotations

from pyopt.dialects.transform.patterns import declare_pattern_sets

declare_pattern_sets(
    {
        "linalg.erase_unnecessary_inputs": "Drops the inputs that a generic does not read.",
        "linalg.tiling_canonicalization": "The canonicalizations that tidy up after tiling.",
    }
)
