"""The casts of quant. MLIR leaves their rounding open: here it is to the nearest, with ties to even."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyopt.dialects import quant
from pyopt.dialects.quant.ops import QuantizedCast
from pyopt.interpreter.data import Array, Datum, as_array, require
from pyopt.interpreter.machine import Machine, interprets
from pyopt.interpreter.ops.tosa.numbers import defines, rounded
from pyopt.ir import element_type


@interprets(quant.StorageCastOp)
def storage_cast(op: quant.StorageCastOp, machine: Machine) -> Datum:
    return machine[op.input]


def _scalings(op: QuantizedCast, machine: Machine, x: Array) -> tuple[Array, Array]:
    """The scale and the zero point of each element."""
    quantized = element_type(op.sides[0])
    if not isinstance(quantized, quant.QuantizedType) or (found := quantized.scaling_grid()) is None:
        raise machine.cannot("has a type without a scale")
    (scalings, blocks), places = found, np.zeros(x.shape, int)
    for dim, size, count in blocks:
        require(x.shape[dim : dim + 1] == (size * count,), f"dimension {dim} does not have size {size * count}")
        places = places * count + np.indices(x.shape)[dim] // size
    scales, zero_points = zip(*scalings)
    return rounded(np.array(scales)[places], element_type(op.sides[1])), as_array(as_array(zero_points)[places])


@defines(quant.DequantizeCastOp)
def dequantize(op: quant.DequantizeCastOp, machine: Machine, x: Array) -> Any:
    scales, zero_points = _scalings(op, machine, x)
    return rounded(as_array(x - zero_points), element_type(op.result.type)) * scales


@defines(quant.QuantizeCastOp)
def quantize(op: quant.QuantizeCastOp, machine: Machine, x: Array) -> Any:
    (scales, zero_points), quantized = _scalings(op, machine, x), element_type(op.result.type)
    assert isinstance(quantized, quant.QuantizedType)
    steps = np.rint(rounded(x / scales, element_type(op.input.type))) + zero_points.astype(float)
    return np.fmin(np.fmax(steps, quantized.storage.least), quantized.storage.greatest)
