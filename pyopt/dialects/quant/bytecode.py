"""Decodes the quantized types, which have an encoding of their own."""

from __future__ import annotations

from pyopt.bytecode import Entry
from pyopt.dialects.quant.types import (
    MAX_STORAGE_BITS,
    AnyQuantizedType,
    CalibratedQuantizedType,
    Scaling,
    Storage,
    UniformQuantizedPerAxisType,
    UniformQuantizedSubChannelType,
    UniformQuantizedType,
)
from pyopt.ir import DenseElements, FloatType, IntegerType, Type, f64
from pyopt.ir.attributes import to_signed
from pyopt.ir.interned import Spelled

_ANY, _ANY_EXPRESSED, _CALIBRATED, _UNIFORM, _PER_AXIS, _SUB_CHANNEL = range(1, 7)


def read_type(entry: Entry) -> Spelled:
    return entry.decoder.parse_text(str(_unchecked_type(entry)), is_type=True)  # The parser has the checks.


def _unchecked_type(entry: Entry) -> Type:
    def real() -> float:
        return f64.format.decode(entry.bits(f64.width))

    code = entry.number()
    if not _ANY <= code <= _SUB_CHANNEL:
        raise entry.unknown(code, "quant")
    if code == _CALIBRATED:
        return CalibratedQuantizedType(Storage(0, False, 0, 0), entry.type(FloatType), real(), real())
    is_signed, width = bool(entry.number() & 1), entry.type(IntegerType).width
    if not 0 < width <= MAX_STORAGE_BITS:
        raise entry.error(f"a quantized type cannot be stored in {width} bits")
    expressed = None if code == _ANY else entry.type(FloatType)
    scaling = Scaling(real(), entry.signed()) if code == _UNIFORM else None
    axis = entry.number() if code == _PER_AXIS else 0
    storage = Storage(width, is_signed, entry.signed(), entry.signed())
    if scaling:
        return UniformQuantizedType(storage, expressed, scaling)
    if code == _PER_AXIS:
        scales, zero_points = entry.list_of(real), entry.list_of(entry.signed)
        if len(scales) != len(zero_points):
            raise entry.error("a quantized type needs a zero point for each scale")
        return UniformQuantizedPerAxisType(storage, expressed, axis, tuple(map(Scaling, scales, zero_points)))
    if code == _SUB_CHANNEL:
        return _sub_channel(entry, storage, expressed)
    return AnyQuantizedType(storage, expressed)


def _sub_channel(entry: Entry, storage: Storage, expressed: FloatType | None) -> Type:
    dims, sizes = entry.list_of(entry.signed), entry.list_of(entry.signed)
    scales, zero_points = entry.attribute(DenseElements), entry.attribute(DenseElements)
    grid, scale_type, point_type = scales.type, scales.type.element, zero_points.type.element
    are_numbers = isinstance(scale_type, FloatType) and isinstance(point_type, IntegerType)
    if not (are_numbers and grid.shape == zero_points.type.shape and grid.count and len(dims) == len(sizes)):
        raise entry.error("the blocks, scales and zero points of a quantized type do not fit together")
    entry.decoder.file.expand(256 * grid.count * grid.rank)  # A splat is written out, and parsed.
    points = [to_signed(bits, point_type.width) if storage.is_signed else bits for bits in zero_points.raw()]
    scalings = tuple(map(Scaling, map(scale_type.format.decode, scales.raw()), points))
    return UniformQuantizedSubChannelType(storage, expressed, tuple(zip(dims, sizes)), grid.shape, scalings)
