"""Ops that rewrite structured ops."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import (
    ANY_ATTR,
    BOOL_ATTR,
    DENSE_I64,
    I64_ARRAY,
    STRING_ATTR,
    ArrayOf,
    Flag,
    Operand,
    Operands,
    OptionalOperand,
    OptionalProperty,
    Property,
    Result,
    Results,
)
from pyopt.dialects.common.mixed import verify_mixed
from pyopt.dialects.transform.base import SIGNATURE, DenseBools, Replacing, Rewriting, TransformOp
from pyopt.dialects.transform.types import OPS, SIZES, handle_to
from pyopt.ir import DYNAMIC, Operation


def _numbers() -> Property[Sequence[int]]:
    return Property(DENSE_I64, default=(), stores_default=False)


def _verify_permutation(op: Operation, what: str, numbers: Sequence[int]) -> None:
    if sorted(numbers) != list(range(len(numbers))):
        raise op.error(f"expects {what} to be a permutation, found {list(numbers)}")


def _verify_loop_count(op: Operation, sizes: Sequence[int], loops: int) -> None:
    if (wanted := len(sizes) - sizes.count(0)) != loops:
        raise op.error(f"expected number of loops to tile ({wanted}) to match number of `loops` results ({loops})")


class GeneralizeOp(Replacing, name="transform.structured.generalize"):
    """Turns each named op into a `linalg.generic`."""


class SpecializeOp(Replacing, name="transform.structured.specialize"):
    """Turns each `linalg.generic` into the named op that computes the same."""


class InterchangeOp(Replacing, name="transform.structured.interchange"):
    """Reorders the loops of each `linalg.generic`."""

    iterator_interchange = _numbers()

    format = f"$target (`iterator_interchange` `=` $iterator_interchange^)? {SIGNATURE}"

    def verify(self) -> None:
        _verify_permutation(self, "iterator_interchange", self.iterator_interchange)


class ConvertToLoopsOp(Replacing, name="transform.structured.convert_to_loops"):
    """Turns each structured op on buffers into loops, and gives those."""


class TileUsingForOp(Rewriting, name="transform.structured.tile_using_for"):
    """Puts each target in `scf.for` loops over its tiles. A size of 0 leaves a loop whole."""

    dynamic_sizes = Operands(SIZES)
    static_sizes = _numbers()
    interchange = _numbers()
    scalable_sizes = Property(DenseBools(), default=(), stores_default=False)
    tiled_linalg_op = Result(OPS)
    loops = Results(OPS)

    format = (
        "$target `tile_sizes` custom<ScalableIndexList>($dynamic_sizes, $static_sizes, $scalable_sizes) "
        f"(`interchange` `=` $interchange^)? {SIGNATURE}"
    )

    def verify(self) -> None:
        verify_mixed(self, "size", self.static_sizes, self.dynamic_sizes)
        if len(self.scalable_sizes) != len(self.static_sizes):
            raise self.error("expected same number of sizes and scalable sizes")
        _verify_loop_count(self, self.static_sizes, len(self.loops))


class TileUsingForallOp(Rewriting, name="transform.structured.tile_using_forall"):
    """Puts each target in an `scf.forall` over its tiles, given by their size or their number."""

    num_threads = Operands(SIZES)
    tile_sizes = Operands(SIZES)
    packed_num_threads = OptionalOperand(SIZES)
    packed_tile_sizes = OptionalOperand(SIZES)
    static_num_threads = _numbers()
    static_tile_sizes = _numbers()
    mapping = OptionalProperty(ArrayOf(ANY_ATTR))
    tiled_op = Result(OPS)
    forall_op = Result(OPS)

    format = (
        "$target "
        "(`num_threads` custom<PackedOrDynamicIndexList>($packed_num_threads, $num_threads, $static_num_threads)^)? "
        "(`tile_sizes` custom<PackedOrDynamicIndexList>($packed_tile_sizes, $tile_sizes, $static_tile_sizes)^)? "
        f"(`(` `mapping` `=` $mapping^ `)`)? {SIGNATURE}"
    )

    def verify(self) -> None:
        verify_mixed(self, "num_threads", self.static_num_threads, self.num_threads)
        verify_mixed(self, "size", self.static_tile_sizes, self.tile_sizes)
        ways = (self.static_num_threads, self.packed_num_threads, self.static_tile_sizes, self.packed_tile_sizes)
        if sum(map(bool, ways)) != 1:
            raise self.error("expects exactly one of (packed_)num_threads and (packed_)tile_sizes")


class FuseOp(Rewriting, name="transform.structured.fuse"):
    """Tiles each target, and computes the tiles of its producers in the same loops."""

    tile_sizes = Operands(SIZES)
    tile_interchange = Operands(SIZES)
    static_tile_sizes = _numbers()
    static_tile_interchange = _numbers()
    apply_cleanup = Flag()
    use_forall = Flag()
    transformed = Result(OPS)
    loops = Results(OPS)

    format = (
        "$target (`tile_sizes` custom<DynamicIndexList>($tile_sizes, $static_tile_sizes)^)? "
        f"(`interchange` custom<DynamicIndexList>($tile_interchange, $static_tile_interchange)^)? {SIGNATURE}"
    )

    def verify(self) -> None:
        verify_mixed(self, "size", self.static_tile_sizes, self.tile_sizes)
        verify_mixed(self, "interchange", self.static_tile_interchange, self.tile_interchange)
        order = [loop for loop in self.static_tile_interchange if loop != DYNAMIC]
        if len(set(order)) != len(order) or not all(0 <= loop < len(self.static_tile_sizes) for loop in order):
            raise self.error(f"expects interchange values to be distinct and below {len(self.static_tile_sizes)}")
        _verify_loop_count(self, [1] if self.use_forall else self.static_tile_sizes, len(self.loops))


class FuseIntoContainingOp(TransformOp, name="transform.structured.fuse_into_containing_op"):
    """Computes, inside a loop, just the slices of the producers that the loop uses."""

    producer_op = Operand(OPS)
    containing_op = Operand(OPS)
    fused_op = Result(OPS)
    new_containing_op = Result(OPS)

    format = f"$producer_op `into` $containing_op {SIGNATURE}"
    consumes = ("producer_op",)


class PadOp(Rewriting, name="transform.structured.pad"):
    """Pads the operands of each target to static sizes, or to multiples, along some loops."""

    padding_values = Property(ArrayOf(ANY_ATTR), default=())
    padding_dimensions = Property(I64_ARRAY, default=())
    pad_to_multiple_of = Operands(SIZES)
    static_pad_to_multiple_of = _numbers()
    nofold_flags = Property(I64_ARRAY, default=())
    transpose_paddings = Property(ArrayOf(I64_ARRAY), default=())
    copy_back_op = Property(STRING_ATTR, default="bufferization.materialize_in_destination")
    use_prescribed_tensor_shapes = Flag()
    padded = Result(OPS)
    pad = Result(OPS)
    copy = Result(OPS)

    format = (
        "$target (`pad_to_multiple_of` custom<DynamicIndexList>($pad_to_multiple_of, $static_pad_to_multiple_of)^)? "
        f"(`use_prescribed_tensor_shapes` $use_prescribed_tensor_shapes^)? {SIGNATURE}"
    )

    def verify(self) -> None:
        verify_mixed(self, "multiple", self.static_pad_to_multiple_of, self.pad_to_multiple_of)
        if not set(self.nofold_flags) <= {0, 1}:
            raise self.error("expects nofold_flags to contain booleans (0/1)")
        if any(loop < 0 for loop in self.padding_dimensions):
            raise self.error("expects padding_dimensions to contain positive integers")
        if len(self.static_pad_to_multiple_of) not in (0, len(self.padding_dimensions)):
            raise self.error("expects as many multiples as padding_dimensions")
        for permutation in self.transpose_paddings:
            _verify_permutation(self, "transpose_paddings", permutation)
        if self.copy_back_op not in ("bufferization.materialize_in_destination", "linalg.copy", "none"):
            raise self.error("invalid copy_back_op")


class PackOp(Replacing, name="transform.structured.pack"):
    """Cuts loops of the one target into tiles, and lays out its operands tile by tile."""

    packed_sizes = Operands(OPS)
    static_packed_sizes = Property(DENSE_I64, default=())

    format = f"$target `packed_sizes` `=` custom<DynamicIndexList>($packed_sizes, $static_packed_sizes) {SIGNATURE}"

    def verify(self) -> None:
        verify_mixed(self, "size", self.static_packed_sizes, self.packed_sizes)


class LowerPackOp(Rewriting, name="transform.structured.lower_pack"):
    """Spells out `linalg.pack` as a pad, a reshape and a transpose."""

    target = Operand(handle_to("linalg.pack"))
    with_insert_slice = Property(BOOL_ATTR, "lowerPadLikeWithInsertSlice", default=True)
    pad_op = Result(handle_to("tensor.pad"))
    expand_shape_op = Result(handle_to("tensor.expand_shape"))
    transpose_op = Result(handle_to("linalg.transpose"))

    format = f"$target {SIGNATURE}"


class LowerUnPackOp(Rewriting, name="transform.structured.lower_unpack"):
    """Spells out `linalg.unpack` as a transpose, a reshape and a slice."""

    target = Operand(handle_to("linalg.unpack"))
    with_extract_slice = Property(BOOL_ATTR, "lowerUnpadLikeWithExtractSlice", default=True)
    empty_op = Result(handle_to("tensor.empty"))
    transpose_op = Result(handle_to("linalg.transpose"))
    collapse_shape_op = Result(handle_to("tensor.collapse_shape"))
    extract_slice_op = Result(handle_to("tensor.extract_slice"))

    format = f"$target {SIGNATURE}"


class VectorizeOp(Rewriting, name="transform.structured.vectorize"):
    """Turns each target into ops on vectors, with masks where the given sizes exceed its own."""

    vector_sizes = Operands(SIZES)
    static_vector_sizes = _numbers()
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
