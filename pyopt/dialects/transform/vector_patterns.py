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


declare_pattern_sets(
    {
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
        "vector.reduction_to_contract": "Makes `vector.contract` of a sum of products.",
        "vector.sink_ops": "Moves broadcasts and transposes after elementwise ops.",
        "vector.transfer_permutation_patterns": "Takes transposes and broadcasts out of the maps of transfers.",
        "vector.unroll_from_elements": "Unrolls `vector.from_elements` to rows.",
        "vector.unroll_to_elements": "Unrolls `vector.to_elements` to rows.",
    }
)
