"""Ops that bring in Winograd's convolution, and spell out its transforms."""

from __future__ import annotations

from pyopt.define import IntEnum, Property
from pyopt.dialects.transform.base import Replacing
from pyopt.ir import i32


class WinogradConv2DOp(Replacing, name="transform.structured.winograd_conv2d"):
    """Turns each `linalg.conv_2d_nhwc_fhwc` into Winograd's transforms around a `linalg.batch_matmul`."""

    fmr = Property(IntEnum(["F_2_3", "F_4_3", "F_2_5"], i32))


class DecomposeWinogradOp(Replacing, name="transform.structured.decompose_winograd_op"):
    """Turns each Winograd transform into loops over small matrix products, and gives the outermost."""
