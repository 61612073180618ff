"""The quant dialect: types whose integers stand for real numbers, and casts to and from them."""

from pyopt.dialects.quant.ops import DequantizeCastOp, QuantizeCastOp, StorageCastOp
from pyopt.dialects.quant.types import (
    AnyQuantizedType,
    CalibratedQuantizedType,
    QuantizedType,
    UniformQuantizedPerAxisType,
    UniformQuantizedSubChannelType,
    UniformQuantizedType,
)

__all__ = [
    "AnyQuantizedType",
    "CalibratedQuantizedType",
    "DequantizeCastOp",
    "QuantizeCastOp",
    "QuantizedType",
    "StorageCastOp",
    "UniformQuantizedPerAxisType",
    "UniformQuantizedSubChannelType",
    "UniformQuantizedType",
]
