"""Ops that name sets of patterns on structured ops."""

from __future__ import annotations

from pyopt.define import BOOL_ATTR, Property
from pyopt.dialects.transform.patterns import PatternsOp, declare_pattern_sets

declare_pattern_sets(
    {
        "linalg.decompose_pack_unpack": "Spells out packs and unpacks of one tile with slices and a transpose.",
        "linalg.decompose_pad": "Spells out pads as an insertion into a filled tensor.",
        "linalg.erase_unnecessary_inputs": "Drops the inputs that a generic does not read.",
        "linalg.fold_add_into_dest": "Starts a contraction from what is added to it, instead of from zero.",
        "linalg.fold_unit_extent_dims_via_reshapes": "Drops dimensions of size 1 from generics and pads, by reshapes.",
        "linalg.fold_unit_extent_dims_via_slices": "Drops dimensions of size 1 from generics and pads, by slices.",
        "linalg.pad_vectorization": "Makes transfers and insertions skip the pads that they go through.",
        "linalg.tiling_canonicalization": "The canonicalizations that tidy up after tiling.",
        "tensor.fold_into_pack_and_unpack": "Merges pads, slices and transposes into packs and unpacks.",
    }
)


class ApplyFoldPackUnpackIntoEmptyPatternsOp(
    PatternsOp, name="transform.apply_patterns.linalg.fold_pack_unpack_into_empty"
):
    """Replaces a pack or unpack of an empty tensor by its destination."""

    fold_single_use_only = Property(BOOL_ATTR, default=False)
