"""Ops that name sets of patterns on tensors."""

from __future__ import annotations

from pyopt.define import BOOL_ATTR, Flag, Property
from pyopt.dialects.transform.patterns import PatternsOp, declare_pattern_sets

declare_pattern_sets(
    {
        "tensor.bubble_up_extract_slice": "Moves slices in front of reshapes.",
        "tensor.decompose_concat": "Spells concatenations with insertions into an empty tensor.",
        "tensor.drop_redundant_insert_slice_rank_expansion": "Drops insertions that only add dimensions of size 1.",
        "tensor.fold_tensor_subset_ops": "The patterns of `-fold-tensor-subset-ops`.",
        "tensor.fold_tensor_subset_ops_into_vector_transfers": "Makes transfers skip the slices that they go through.",
        "tensor.merge_consecutive_insert_extract_slice": "Makes one slice of a slice of a slice.",
        "tensor.reassociative_reshape_folding": "Lets slices do the work of reshapes on dimensions of size 1.",
    }
)


class ApplyFoldTensorEmptyPatternsOp(PatternsOp, name="transform.apply_patterns.tensor.fold_tensor_empty"):
    """Replaces slices, reshapes and concatenations of empty tensors by empty tensors."""

    fold_single_use_only = Property(BOOL_ATTR, default=False)


class ApplyRewriteTensorOpsAsConstantPatternsOp(PatternsOp, name="transform.apply_patterns.tensor.rewrite_as_constant"):
    """Computes pads and generated tensors from constants. With `aggressive`, also where the source has other uses."""

    aggressive = Flag()

    format = "(`aggressive` $aggressive^)? attr-dict"
