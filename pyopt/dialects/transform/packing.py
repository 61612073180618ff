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
from pyopt.dialects.transform.base import SIGNATURE, Replacing, Rewriting
from pyopt.dialects.transform.types import OPS, handle_to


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
