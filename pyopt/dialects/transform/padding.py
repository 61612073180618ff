"""Ops that pad operands and hoist the padding."""

from __future__ import annotations

from pyopt.define import (
    ANY_ATTR,
    DENSE_I64,
    I64_ARRAY,
    I64_ATTR,
    STRING_ATTR,
    ArrayOf,
    Flag,
    Operand,
    Operands,
    Property,
    Result,
)
from pyopt.dialects.common.mixed import verify_mixed
from pyopt.dialects.transform.base import SIGNATURE, Replacing, Rewriting, TransformOp, number_list, verify_permutation
from pyopt.dialects.transform.types import OPS, SIZES

_TRANSPOSE = "(`,` `transpose` `by` $transpose^)?"


class PadOp(Rewriting, name="transform.structured.pad"):
    """Pads the operands of each target to static sizes, or to multiples, along some loops."""

    padding_values = Property(ArrayOf(ANY_ATTR), default=())
    padding_dimensions = Property(I64_ARRAY, default=())
    pad_to_multiple_of = Operands(SIZES)
    static_pad_to_multiple_of = number_list()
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
            verify_permutation(self, "transpose_paddings", permutation)
        if self.copy_back_op not in ("bufferization.materialize_in_destination", "linalg.copy", "none"):
            raise self.error("invalid copy_back_op")


class PadTilingInterfaceOp(Rewriting, name="transform.structured.pad_tiling_interface"):
    """Pads the operands of each target so that its loops have the given sizes, or multiples of them. 0 is no size."""

    padding_values = Property(ArrayOf(ANY_ATTR), default=())
    padding_sizes = Operands(SIZES)
    static_padding_sizes = number_list()
    pad_to_multiple_of = Flag()
    padded = Result(OPS)
    pad = Result(OPS)

    format = (
        "$target `to` (`padding_sizes` custom<DynamicIndexList>($padding_sizes, $static_padding_sizes)^)? "
        f"(`pad_to_multiple_of` $pad_to_multiple_of^)? {SIGNATURE}"
    )

    def verify(self) -> None:
        verify_mixed(self, "size", self.static_padding_sizes, self.padding_sizes)


class HoistPadOp(Replacing, name="transform.structured.hoist_pad"):
    """Computes each target pad ahead of some of the loops around it, for all their trips. Gives the new pads."""

    num_loops = Property(I64_ATTR)
    transpose = Property(DENSE_I64, default=())

    format = f"$target `by` $num_loops `loops` {_TRANSPOSE} {SIGNATURE}"

    def verify(self) -> None:
        verify_permutation(self, "transpose", self.transpose)


class HoistPadBuildPackingLoopNestOp(TransformOp, name="transform.structured.hoist_pad.build_packing_loop_nest"):
    """Builds what `hoist_pad` would put before `loop`, and leaves the pad. Gives the outermost new op."""

    target = Operand(OPS)
    loop = Operand(OPS)
    transpose = Property(DENSE_I64, default=())
    packing_loop = Result(OPS)

    format = f"$target `above` $loop {_TRANSPOSE} {SIGNATURE}"

    def verify(self) -> None:
        verify_permutation(self, "transpose", self.transpose)
