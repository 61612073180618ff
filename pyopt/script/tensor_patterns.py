"""The sets of patterns on tensors."""

from __future__ import annotations

from pyopt.script.pattern_sets import provide_pattern_sets
from pyopt.transforms.linalg.slices import BUBBLE_UP_SLICES, SLICES_INTO_TRANSFERS, slice_of_slice

provide_pattern_sets(
    {
        "tensor.bubble_up_extract_slice": BUBBLE_UP_SLICES,
        "tensor.fold_tensor_subset_ops_into_vector_transfers": SLICES_INTO_TRANSFERS,
        "tensor.merge_consecutive_insert_extract_slice": [slice_of_slice],
    }
)
