"""The sets of patterns on tensors."""

from __future__ import annotations

from pyopt.dialects.transform import tensor_patterns as ops
from pyopt.rewrite import Pattern
from pyopt.script.pattern_sets import populates, provide_pattern_sets
from pyopt.transforms.tensor.bubbling import BUBBLE_UP_SLICES
from pyopt.transforms.tensor.concat import decompose_concat
from pyopt.transforms.tensor.constants import generated_constant, padded_constant, padded_unshared_constant
from pyopt.transforms.tensor.empties import rearranged_empty, rearranged_unshared_empty
from pyopt.transforms.tensor.rank_changes import REDUNDANT_RANK_EXPANSIONS, RESHAPES_INTO_SLICES
from pyopt.transforms.tensor.subsets import CONSECUTIVE_SLICES, SLICES_INTO_TRANSFERS, SUBSET_FOLDS

provide_pattern_sets(
    {
        "tensor.bubble_up_extract_slice": BUBBLE_UP_SLICES,
        "tensor.decompose_concat": [decompose_concat],
        "tensor.drop_redundant_insert_slice_rank_expansion": REDUNDANT_RANK_EXPANSIONS,
        "tensor.fold_tensor_subset_ops": SUBSET_FOLDS,
        "tensor.fold_tensor_subset_ops_into_vector_transfers": SLICES_INTO_TRANSFERS,
        "tensor.merge_consecutive_insert_extract_slice": CONSECUTIVE_SLICES,
        "tensor.reassociative_reshape_folding": RESHAPES_INTO_SLICES,
    }
)


@populates(ops.ApplyFoldTensorEmptyPatternsOp)
def fold_tensor_empty(op: ops.ApplyFoldTensorEmptyPatternsOp) -> list[Pattern]:
    return [rearranged_unshared_empty if op.fold_single_use_only else rearranged_empty]


@populates(ops.ApplyRewriteTensorOpsAsConstantPatternsOp)
def rewrite_as_constant(op: ops.ApplyRewriteTensorOpsAsConstantPatternsOp) -> list[Pattern]:
    return [generated_constant, padded_constant if op.aggressive else padded_unshared_constant]
