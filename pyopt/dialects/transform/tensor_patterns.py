"""Ops that name sets of patterns on tensors."""

from __future__ import annotations

from pyopt.dialects.transform.patterns import declare_pattern_sets

declare_pattern_sets(
    {
        "tensor.bubble_up_extract_slice": "Moves slices in front of reshapes.",
        "tensor.fold_tensor_subset_ops_into_vector_transfers": "Makes transfers skip the slices that they go through.",
        "tensor.merge_consecutive_insert_extract_slice": "Makes one slice of a slice of a slice.",
    }
)
