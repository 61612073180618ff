"""Ops that choose packed layouts."""

from __future__ import annotations

from pyopt.define import (
    BOOL_ATTR,
    DENSE_I64,
    Operand,
    Operands,
    Property,
    Result,
)
from pyopt.dialects.common.mixed import verify_mixed
from pyopt.dialects.transform.base import SIGNATURE, Replacing, Rewriting, TransformOp, number_list, verify_permutation
from pyopt.dialects.transform.types import OPS, handle_to


class PackOp(Replacing, name="transform.structured.pack"):
    """Cuts loops of the one target into tiles, and lays out its operands tile by tile."""

    packed_sizes = Operands(OPS)
    static_packed_sizes = Property(DENSE_I64, default=())

    format = f"$target `packed_sizes` `=` custom<DynamicIndexList>($packed_sizes, $static_packed_sizes) {SIGNATURE}"

    def verify(self) -> None:
        verify_mixed(self, "size", self.static_packed_sizes, self.packed_sizes)


class PackGreedilyOp(Replacing, name="transform.structured.pack_greedily"):
    """Packs the loops m, n and k of a matrix product inside each target. A target without one stays as it is."""

    matmul_packed_sizes = Operands(OPS)
    static_matmul_packed_sizes = Property(DENSE_I64, default=())
    matmul_padded_sizes_next_multiple_of = number_list()
    matmul_inner_dims_order = Property(DENSE_I64, default=())

    format = (
        "$target `matmul_packed_sizes` `=` custom<DynamicIndexList>($matmul_packed_sizes, $static_matmul_packed_sizes) "
        "(`matmul_padded_sizes_next_multiple_of` `=` $matmul_padded_sizes_next_multiple_of^)? "
        f"`matmul_inner_dims_order` `=` $matmul_inner_dims_order {SIGNATURE}"
    )

    def verify(self) -> None:
        sizes, multiples = self.static_matmul_packed_sizes, self.matmul_padded_sizes_next_multiple_of
        verify_mixed(self, "size", sizes, self.matmul_packed_sizes)
        if len(sizes) != 3 or len(self.matmul_inner_dims_order) != 3 or len(multiples) not in (0, 3):
            raise self.error("expects each list to have three entries, for m, n and k")
        verify_permutation(self, "matmul_inner_dims_order", self.matmul_inner_dims_order)
        if any(multiple < 0 for multiple in multiples):
            raise self.error("expects the multiples not to be negative")
        if any(size and multiple for size, multiple in zip(sizes, multiples)):
            raise self.error("expects a loop to have a size or a multiple, but not both")


class PackTransposeOp(TransformOp, name="transform.structured.pack_transpose"):
    """Permutes the packed dimensions of one pack or unpack, and makes the op that computes on it follow."""

    target_pack_or_un_pack_op = Operand(OPS)
    target_linalg_op = Operand(OPS)
    outer_perm = number_list()
    inner_perm = number_list()
    packed_op = Result(OPS)
    pack_op = Result(OPS)
    un_pack_op = Result(OPS)

    format = (
        "$target_pack_or_un_pack_op `with_compute_op` `(` $target_linalg_op `)` "
        f"(`outer_perm` `=` $outer_perm^)? (`inner_perm` `=` $inner_perm^)? {SIGNATURE}"
    )
    consumes = ("target_pack_or_un_pack_op", "target_linalg_op")

    def verify(self) -> None:
        verify_permutation(self, "outer_perm", self.outer_perm)
        verify_permutation(self, "inner_perm", self.inner_perm)
        if not (self.outer_perm or self.inner_perm):
            raise self.error("expects an outer_perm, an inner_perm, or both")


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
