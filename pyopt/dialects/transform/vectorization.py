"""Ops that vectorize, and that hoist what vectorizing made."""

from __future__ import annotations

from pyopt.define import (
    Flag,
    Operands,
    Property,
)
from pyopt.dialects.common.mixed import verify_mixed
from pyopt.dialects.transform.base import DenseBools, Replacing, Rewriting, number_list
from pyopt.dialects.transform.types import SIZES


class VectorizeOp(Rewriting, name="transform.structured.vectorize"):
    """Turns each target into ops on vectors, with masks where the given sizes exceed its own."""

    vector_sizes = Operands(SIZES)
    static_vector_sizes = number_list()
    vectorize_nd_extract = Flag()
    assume_dynamic_dims_match_vec_sizes = Flag()
    create_named_contraction = Flag()
    scalable_sizes = Property(DenseBools(), default=(), stores_default=False)

    format = (
        "$target (`vector_sizes` custom<ScalableIndexList>($vector_sizes, $static_vector_sizes, $scalable_sizes)^)? "
        "attr-dict `:` type($target) (`,` type($vector_sizes)^)?"
    )

    def verify(self) -> None:
        verify_mixed(self, "size", self.static_vector_sizes, self.vector_sizes)
        if len(self.scalable_sizes) != len(self.static_vector_sizes):
            raise self.error("expected same number of vector sizes and scalable sizes")


class VectorizeChildrenAndApplyPatternsOp(Replacing, name="transform.structured.vectorize_children_and_apply_patterns"):
    """Vectorizes the structured ops of static shape inside each target, and tidies the result."""

    fold_type_extensions_into_contract = Flag()
    vectorize_padding = Flag()
    vectorize_nd_extract = Flag()
    flatten_1d_depthwise_conv = Flag()
    disable_multi_reduction_to_contract_patterns = Flag()
    disable_transfer_permutation_map_lowering_patterns = Flag()


class HoistRedundantVectorTransfersOp(Replacing, name="transform.structured.hoist_redundant_vector_transfers"):
    """Moves transfers of the same memory out of loops, which carry the vector instead."""

    verify_non_zero_trip = Flag()


class HoistRedundantVectorBroadcastsOp(Replacing, name="transform.structured.hoist_redundant_vector_broadcasts"):
    """Moves an extract at the start of each trip, and the broadcast that undoes it, out of the loop."""
