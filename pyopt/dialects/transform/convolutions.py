"""Ops that rewrite convolutions, and that change how other named ops see their operands."""

from __future__ import annotations

from pyopt.define import IntEnum, Property, Result
from pyopt.dialects.transform.base import SIGNATURE, Replacing, Rewriting
from pyopt.dialects.transform.types import OPS
from pyopt.ir import i32


class ConvertConv2DToImg2ColOp(Rewriting, name="transform.structured.convert_conv2d_to_img2col"):
    """Turns each 2-D convolution into a copy of its windows and a contraction."""

    img2col_tensor = Result(OPS)
    transformed = Result(OPS)

    format = f"$target {SIGNATURE}"


class TransposeConv2DOp(Replacing, name="transform.structured.transpose_conv2d"):
    """Transposes the filter of each `linalg.conv_2d_nhwc_fhwc`, quantized or not, to `hwcf`."""


class TransposeMatmulOp(Replacing, name="transform.structured.transpose_matmul"):
    """Transposes one input of each matmul, whose map then reads it transposed."""

    input_to_transpose = Property(IntEnum(["lhs", "rhs"], i32), "inputToTranspose", default="lhs")

    format = f"$target (`<` $input_to_transpose^ `>`)? {SIGNATURE}"


class FlattenElementwiseOp(Replacing, name="transform.structured.flatten_elementwise"):
    """Merges all loops of each elementwise op into one, and collapses its operands to match."""
