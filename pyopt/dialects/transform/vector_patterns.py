"""Ops that name sets of patterns on vectors."""

from __future__ import annotations

from pyopt.define import BOOL_ATTR, I64_ATTR, IntEnum, Property
from pyopt.dialects.transform.patterns import PatternsOp, declare_pattern_sets
from pyopt.ir import i32

_STRATEGY = "(`lowering_strategy` `=` $lowering_strategy^)?"
_RANK = "(`max_transfer_rank` `=` $max_transfer_rank^)?"


class ApplyLowerContractionPatternsOp(PatternsOp, name="transform.apply_patterns.vector.lower_contraction"):
    """Lowers `vector.contract`."""

    lowering_strategy = Property(
        IntEnum(["dot", "llvmintr", "outerproduct", "parallelarith"], i32), default="outerproduct"
    )

    format = f"{_STRATEGY} attr-dict"


class ApplyLowerMultiReductionPatternsOp(PatternsOp, name="transform.apply_patterns.vector.lower_multi_reduction"):
    """Lowers `vector.multi_reduction`."""

    lowering_strategy = Property(IntEnum(["innerparallel", "innerreduction"], i32), default="innerparallel")

    format = f"{_STRATEGY} attr-dict"


class ApplyLowerTransposePatternsOp(PatternsOp, name="transform.apply_patterns.vector.lower_transpose"):
    """Lowers `vector.transpose`."""

    lowering_strategy = Property(
        IntEnum(["eltwise", "llvmintr", "shuffle_1d", "shuffle_16x16"], i32), default="eltwise"
    )
    avx2_lowering_strategy = Property(BOOL_ATTR, default=False)

    format = f"{_STRATEGY} (`avx2_lowering_strategy` `=` $avx2_lowering_strategy^)? attr-dict"


class ApplyLowerTransferPatternsOp(PatternsOp, name="transform.apply_patterns.vector.lower_transfer"):
    """Turns transfers of low rank into loads and stores."""

    max_transfer_rank = Property(I64_ATTR, default=1)

    format = f"{_RANK} attr-dict"


class ApplyTransferToScfPatternsOp(PatternsOp, name="transform.apply_patterns.vector.transfer_to_scf"):
    """Turns transfers of high rank into loops over smaller ones."""

    max_transfer_rank = Property(I64_ATTR, default=1)
    full_unroll = Property(BOOL_ATTR, default=False)

    format = f"{_RANK} (`full_unroll` `=` $full_unroll^)? attr-dict"


class ApplySplitTransferFullPartialPatternsOp(
    PatternsOp, name="transform.apply_patterns.vector.split_transfer_full_partial"
):
    """Gives a transfer that may be out of bounds a fast path for when it is not."""

    split_transfer_strategy = Property(
        IntEnum(["none", "vector-transfer", "linalg-copy", "force-in-bounds"], i32), default="linalg-copy"
    )

    format = "(`split_transfer_strategy` `=` $split_transfer_strategy^)? attr-dict"


declare_pattern_sets(
    {
        "vector.cast_away_vector_leading_one_dim": "Drops the leading dimensions of size 1 from the vectors of ops.",
        "vector.drop_inner_most_unit_dims_from_xfer_ops": "Drops the last dimensions of size 1 from transfers.",
        "vector.drop_unit_dims_with_shape_cast": "Drops dimensions of size 1 from arithmetic, transposes and loops.",
        "vector.elementwise_to_vector": "Makes `vector.outerproduct` of a product of broadcasts.",
        "vector.fold_arith_extension": "Lets `vector.contract` widen its factors itself.",
        "vector.interleave_to_shuffle": "Turns `vector.interleave` into `vector.shuffle`.",
        "vector.lower_bitcast": "Unrolls `vector.bitcast` to rows.",
        "vector.lower_broadcast": "Lowers `vector.broadcast`.",
        "vector.lower_create_mask": "Unrolls the making of masks to rows.",
        "vector.lower_gather": "Lowers `vector.gather`.",
        "vector.lower_interleave": "Unrolls `vector.interleave` and `vector.deinterleave` to rows.",
        "vector.lower_masked_transfers": "Makes the `vector.mask` around a transfer an operand of it.",
        "vector.lower_masks": "Unrolls the making of masks to rows.",
        "vector.lower_outerproduct": "Lowers `vector.outerproduct`.",
        "vector.lower_scan": "Lowers `vector.scan`.",
        "vector.lower_shape_cast": "Lowers `vector.shape_cast`.",
        "vector.materialize_masks": "Turns the masks and the bounds of rows into comparisons.",
        "vector.rank_reducing_subview_patterns": "Has a transfer use a subview without dimensions of size 1.",
        "vector.reduction_to_contract": "Makes `vector.contract` of a sum of products.",
        "vector.rewrite_narrow_types": "Turns casts of narrow integers into shuffles and shifts of wider ones.",
        "vector.sink_mem_ops": "Loads only what is extracted, and stores one element without its broadcast.",
        "vector.sink_ops": "Moves broadcasts and transposes after elementwise ops, and extracts before them.",
        "vector.transfer_permutation_patterns": "Takes transposes and broadcasts out of the maps of transfers.",
        "vector.unroll_from_elements": "Unrolls `vector.from_elements` to rows.",
        "vector.unroll_to_elements": "Unrolls `vector.to_elements` to rows.",
    }
)
