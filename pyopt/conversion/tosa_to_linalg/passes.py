"""`-tosa-to-linalg` and `-tosa-to-linalg-named`."""

from __future__ import annotations

from pyopt.conversion.tosa_common.lowering import TosaBuilder, TosaConversion
from pyopt.conversion.tosa_to_linalg import (  # noqa: F401 (they register)
    block_scaled,
    casts,
    convolutions,
    elementwise,
    fourier,
    lookups,
    pooling,
    reductions,
    rescale,
    resize,
)
from pyopt.conversion.tosa_to_linalg.tables import GENERIC, NAMED
from pyopt.passes.base import InertOption, Option


class TosaToLinalg(TosaConversion, name="tosa-to-linalg"):
    """Lower tosa's elementwise ops, reductions, lookups, resize and transforms to linalg."""

    disable_tosa_decompositions = InertOption(False, "this pass decomposes nothing", harmless=(False, True))
    aggressive_reduce_constant = InertOption(False, "-tosa-layerwise-constant-fold is what folds reductions")

    lowerings = GENERIC


class TosaToLinalgNamed(TosaConversion, name="tosa-to-linalg-named"):
    """Lower tosa's convolutions, pooling, matmul and transpose to linalg's named ops."""

    prefer_conv2d_kernel_layout_hwcf = Option(False, "Transpose the weights, for `linalg.conv_2d_nhwc_hwcf`")

    lowerings = NAMED

    def builder(self) -> TosaBuilder:
        return TosaBuilder([NAMED], prefers_hwcf=self.prefer_conv2d_kernel_layout_hwcf)


TABLES = (GENERIC, NAMED)
