"""Data in a narrow format, with a power of two that scales each block of its last dimension."""

from __future__ import annotations

from pyopt.conversion.tosa_common.elements import Scalars, is_float, limits
from pyopt.conversion.tosa_common.lowering import TosaBuilder, refuse
from pyopt.conversion.tosa_to_linalg.broadcasting import broadcast_map, stretch
from pyopt.conversion.tosa_to_linalg.casts import nearest_integer
from pyopt.conversion.tosa_to_linalg.tables import lowers
from pyopt.dialects import arith, math, tensor, tosa
from pyopt.dialects.arith import index_math
from pyopt.dialects.common.shaped.reshapes import groups_of_lengths
from pyopt.ir import DYNAMIC, AffineMap, FloatType, Type, Value, f32, f64, i8, i64

BLOCK = 32
"""The only size that TOSA has."""
_MXINT8_UNIT = 64
_F64_FRACTION_BITS, _F64_BIAS, _SCALE_BIAS, _SCALE_NAN = 52, 1023, 127, 255


def _groups(rank: int) -> list[list[int]]:
    return groups_of_lengths([1] * (rank - 1) + [2])


def _in_blocks(b: TosaBuilder, data: Value) -> tuple[Value, list[AffineMap]]:
    """With one more dimension, for the place in a block. Also gives the maps of that, and of the scales."""
    *outer, length = tensor.sizes_of(b, data)
    blocks = b(
        tensor.ExpandShapeOp.build(data, _groups(len(outer) + 1), [*outer, index_math.divide(b, length, BLOCK), BLOCK])
    )
    rank = blocks.tensor_type.rank
    return blocks, [AffineMap.identity(rank), AffineMap.of_dims(rank, range(rank - 1))]


def _scaled(b: TosaBuilder, data: Value, scales: Value, element: Type) -> Value:
    def body(f: Scalars, x: Value, scale: Value) -> Value:
        number = f.convert(x, f64) if is_float(x) else f.multiply(f.convert(x, f64), 1 / _MXINT8_UNIT)
        return f.convert(f.multiply(number, f.convert(scale, f64)), element)

    blocks, maps = _in_blocks(b, data)
    result = b.map([blocks, scales], b.empty_like(blocks, element), body, maps)
    return b(tensor.CollapseShapeOp.build(result, _groups(data.tensor_type.rank)))


@lowers(tosa.CastFromBlockScaledOp)
def cast_from(op: tosa.CastFromBlockScaledOp, b: TosaBuilder, data: Value, scales: Value) -> Value:
    if not is_float(op.result):
        raise refuse(op, "TOSA defines it only for results that are floats")
    return _scaled(b, data, scales, b.type_of(op.result).element)


@lowers(tosa.CastToBlockScaledOp)
def cast_to(op: tosa.CastToBlockScaledOp, b: TosaBuilder, input: Value) -> list[Value]:
    if not is_float(input):
        raise refuse(op, "TOSA defines it only for floats")
    element, (blocks, maps) = b.type_of(op.results[0]).element, _in_blocks(b, input)

    def take_in(f: Scalars, x: Value, largest: Value) -> Value:
        return f.maximum(f(math.AbsFOp, f.convert(x, f64)), largest)

    def narrow(f: Scalars, x: Value, scale: Value) -> Value:
        number = f(arith.DivFOp, f.convert(x, f64), f.convert(scale, f64))
        if isinstance(element, FloatType):
            return f.convert(number, element)
        return nearest_integer(f, f.multiply(number, _MXINT8_UNIT), element, unsigned=False)

    zeros = b.fill(0, b(tensor.EmptyOp.build(tensor.sizes_of(b, blocks)[:-1], f64)))
    (largest,) = b.structured([blocks], [zeros], maps, take_in)
    scales = b.map([largest], b.empty_like(largest, arith.E8M0), lambda f, size: _scale_for(f, size, element))
    data = b.map([blocks, scales], b.empty_like(blocks, element), narrow, maps)
    return [b(tensor.CollapseShapeOp.build(data, _groups(input.tensor_type.rank))), scales]


def _scale_for(f: Scalars, largest: Value, element: Type) -> Value:
    """The least power of two that brings `largest` below the format's greatest number. f8E4M3FN may also reach it."""
    if isinstance(element, FloatType):
        greatest = element.format.decode(element.format.largest())
    else:
        greatest = limits(element, False)[1] / _MXINT8_UNIT
    bits = f.builder(arith.BitcastOp(f(arith.DivFOp, largest, greatest), type=i64))
    bits = f.subtract(bits, 1) if element is FloatType("f8E4M3FN") else bits
    exponent = f.add(f(arith.ShRSIOp, bits, _F64_FRACTION_BITS), 1 - _F64_BIAS + _SCALE_BIAS)
    code = f.select(f.compare(largest, "olt", float("inf")), f.clamp(exponent, 0, _SCALE_NAN - 1), _SCALE_NAN)
    return f.builder(arith.BitcastOp(f.convert(code, i8), type=arith.E8M0))


@lowers(tosa.MatmulTBlockScaledOp)
def matmul(op: tosa.MatmulTBlockScaledOp, b: TosaBuilder, *operands: Value) -> Value:
    """The second factor is transposed, and one of it may serve the whole batch."""
    if not is_float(op.result):
        raise refuse(op, "TOSA defines it only for results that are floats")
    lhs, rhs = _scaled(b, operands[0], operands[1], f32), _scaled(b, operands[2], operands[3], f32)
    sizes = [*tensor.sizes_of(b, lhs)[:2], tensor.size_of(b, rhs, 1)]
    if rhs.tensor_type.shape[0] == DYNAMIC:
        rhs = stretch(b, rhs, 0, sizes[0], b.index)
    (batch,) = broadcast_map(rhs.tensor_type.shape[:1], lhs.tensor_type.shape).results
    rows, output = AffineMap.of_dims(4, (0, 1, 3)), AffineMap.of_dims(4, (0, 1, 2))
    columns = rows.with_results([batch, output.results[2], rows.results[2]])
    zeros = b.fill(0, b(tensor.EmptyOp.build(sizes, f32)))
    (product,) = b.structured(
        [lhs, rhs], [zeros], [rows, columns, output], lambda f, x, y, z: f.add(z, f.multiply(x, y))
    )
    return b.cast_elements(product, b.type_of(op.result).element)
