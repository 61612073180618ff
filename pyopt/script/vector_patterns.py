"""The sets of patterns on vectors."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.transform import vector_patterns as sets
from pyopt.rewrite import Pattern
from pyopt.script.pattern_sets import populates, provide_pattern_sets
from pyopt.transforms.vector import broadcast, mask, mask_creation, outerproduct, scan, shape_cast, slices, unroll
from pyopt.transforms.vector.contract import lower_contraction
from pyopt.transforms.vector.multi_reduction import lower_multi_reduction
from pyopt.transforms.vector.to_contract import REDUCTION_TO_CONTRACT, contract_of_extensions, sink_rearrangement
from pyopt.transforms.vector.to_scf import transfer_to_scf
from pyopt.transforms.vector.transfer_permutation import TRANSFER_PERMUTATION_PATTERNS
from pyopt.transforms.vector.transfer_to_loads import lower_transfer
from pyopt.transforms.vector.transpose import lower_transpose

provide_pattern_sets(
    {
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
        "vector.reduction_to_contract": REDUCTION_TO_CONTRACT,
        "vector.sink_ops": [sink_rearrangement],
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
