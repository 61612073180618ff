"""The sets of patterns on vectors."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.transform import vector_patterns as sets
from pyopt.rewrite import Pattern
from pyopt.script.pattern_sets import populates, provide_pattern_sets
from pyopt.transforms.vector import (
    broadcast,
    mask,
    mask_creation,
    outerproduct,
    scan,
    shape_cast,
    sinking,
    slices,
    unit_dims,
    unroll,
)
from pyopt.transforms.vector.contract import lower_contraction
from pyopt.transforms.vector.leading_unit_dims import CAST_AWAY_LEADING_UNIT_DIMS
from pyopt.transforms.vector.multi_reduction import lower_multi_reduction
from pyopt.transforms.vector.narrow_types import REWRITE_NARROW_TYPES
from pyopt.transforms.vector.to_contract import REDUCTION_TO_CONTRACT, contract_of_extensions, product_to_outerproduct
from pyopt.transforms.vector.to_scf import transfer_to_scf
from pyopt.transforms.vector.transfer_permutation import TRANSFER_PERMUTATION_PATTERNS
from pyopt.transforms.vector.transfer_split import split_transfers
from pyopt.transforms.vector.transfer_to_loads import lower_transfer
from pyopt.transforms.vector.transpose import lower_transpose

provide_pattern_sets(
    {
        "vector.cast_away_vector_leading_one_dim": CAST_AWAY_LEADING_UNIT_DIMS,
        "vector.drop_inner_most_unit_dims_from_xfer_ops": [unit_dims.transfer_without_inner_unit_dims],
        "vector.drop_unit_dims_with_shape_cast": unit_dims.DROP_UNIT_DIMS,
        "vector.elementwise_to_vector": [product_to_outerproduct],
        "vector.fold_arith_extension": [contract_of_extensions],
        "vector.interleave_to_shuffle": slices.INTERLEAVE_TO_SHUFFLE,
        "vector.lower_bitcast": unroll.LOWER_BITCAST,
        "vector.lower_broadcast": broadcast.LOWER_BROADCAST,
        "vector.lower_create_mask": mask_creation.LOWER_CREATE_MASK,
        "vector.lower_gather": unroll.LOWER_GATHER,
        "vector.lower_interleave": unroll.LOWER_INTERLEAVE,
        "vector.lower_masked_transfers": mask.LOWER_MASKED_TRANSFERS,
        "vector.lower_masks": mask_creation.LOWER_MASKS,
        "vector.lower_outerproduct": outerproduct.LOWER_OUTERPRODUCT,
        "vector.lower_scan": scan.LOWER_SCAN,
        "vector.lower_shape_cast": shape_cast.LOWER_SHAPE_CAST,
        "vector.materialize_masks": mask_creation.MATERIALIZE_MASKS,
        "vector.rank_reducing_subview_patterns": [unit_dims.transfer_on_squeezed_memref],
        "vector.reduction_to_contract": REDUCTION_TO_CONTRACT,
        "vector.rewrite_narrow_types": REWRITE_NARROW_TYPES,
        "vector.sink_mem_ops": sinking.SINK_MEMORY_OPS,
        "vector.sink_ops": sinking.SINK_OPS,
        "vector.transfer_permutation_patterns": TRANSFER_PERMUTATION_PATTERNS,
        "vector.unroll_from_elements": unroll.UNROLL_FROM_ELEMENTS,
        "vector.unroll_to_elements": unroll.UNROLL_TO_ELEMENTS,
    }
)


@populates(sets.ApplyLowerContractionPatternsOp)
def contraction_patterns(op: sets.ApplyLowerContractionPatternsOp) -> Sequence[Pattern]:
    return lower_contraction(op.lowering_strategy, match_upstream=True)


@populates(sets.ApplyLowerMultiReductionPatternsOp)
def multi_reduction_patterns(op: sets.ApplyLowerMultiReductionPatternsOp) -> Sequence[Pattern]:
    return lower_multi_reduction(op.lowering_strategy.replace("inner", "inner-"))


@populates(sets.ApplyLowerTransposePatternsOp)
def transpose_patterns(op: sets.ApplyLowerTransposePatternsOp) -> Sequence[Pattern]:
    return lower_transpose(op.lowering_strategy)


@populates(sets.ApplyLowerTransferPatternsOp)
def transfer_patterns(op: sets.ApplyLowerTransferPatternsOp) -> Sequence[Pattern]:
    return lower_transfer(op.max_transfer_rank)


@populates(sets.ApplyTransferToScfPatternsOp)
def transfer_to_scf_patterns(op: sets.ApplyTransferToScfPatternsOp) -> Sequence[Pattern]:
    return transfer_to_scf(max(op.max_transfer_rank, 1), op.full_unroll)


@populates(sets.ApplySplitTransferFullPartialPatternsOp)
def split_transfer_patterns(op: sets.ApplySplitTransferFullPartialPatternsOp) -> Sequence[Pattern]:
    return split_transfers(op.split_transfer_strategy)
