"""`tosa.max_pool2d` and `tosa.avg_pool2d`. In both, the padding is no part of a window."""

from __future__ import annotations

from math import nan
from typing import Any

from pyopt.conversion.tosa_common.elements import Scalars, is_float, is_unsigned, limits
from pyopt.conversion.tosa_common.lowering import TosaBuilder
from pyopt.conversion.tosa_to_linalg.elementwise import ignores_nans
from pyopt.conversion.tosa_to_linalg.tables import lowers_to_named
from pyopt.conversion.tosa_to_linalg.windows import (
    Signed,
    as_scalar,
    flip_sign,
    pad_image,
    require_summable,
    window_count,
    zero_of,
)
from pyopt.dialects import arith, linalg, math, tosa
from pyopt.ir import Attribute, DenseElements, FloatType, TensorType, Value, VectorType, i1, i8, i32, i64, index


def _open_sizes(op: Any, b: TosaBuilder, image: Value) -> list[Value]:
    def size(dim: int) -> Value:
        extent, at = b.dim(image, dim), dim - 1
        if dim not in (1, 2):
            return extent
        return window_count(b, extent, op.pad[2 * at : 2 * at + 2], b.index(op.kernel[at]), op.stride[at], 1)

    return b.open_sizes(op.result.tensor_type, size)


def _window(op: Any, b: TosaBuilder, init: Value) -> Value:
    """Linalg takes the size of the window from the shape of an operand."""
    return b.empty(TensorType(tuple(op.kernel), init.tensor_type.element))


def _steps(op: Any) -> dict[str, Attribute]:
    pair = VectorType((2,), i64)
    return {"strides": DenseElements.of_raw(pair, op.stride), "dilations": DenseElements.of_raw(pair, (1, 1))}


@lowers_to_named(tosa.MaxPool2dOp)
def max_pool(op: tosa.MaxPool2dOp, b: TosaBuilder, image: Value) -> Value:
    type, unsigned, sizes = b.type_of(op.result), is_unsigned(op.input), _open_sizes(op, b, image)
    skips_nans = ignores_nans(op) and isinstance(type.element, FloatType) and type.element.format.has_nan
    nothing = nan if skips_nans else limits(type.element, unsigned)[0]
    padded = pad_image(b, image, op.pad, nothing)
    init = b.fill(b.constant(nothing, type.element), b.empty(type, sizes))
    kind, inputs = (
        linalg.PoolingNhwcMaxUnsignedOp if unsigned else linalg.PoolingNhwcMaxOp,
        [padded, _window(op, b, init)],
    )
    if not skips_nans and type.element is not i1:
        return b(kind(inputs, init, attrs=_steps(op)))

    def body(f: Scalars, x: Value, tap: Value, best: Value) -> Value:
        larger = f.maximum(best, x, unsigned)
        if not skips_nans:  # Linalg has no maximum of booleans.
            return larger
        larger = f.select(f.is_nan(best), x, larger)
        return f.select(f.is_nan(x), best, larger)

    row: Any = kind
    return b.structured(inputs, [init], row.row.subscripts.maps(tuple(op.stride)), body)[0]


@lowers_to_named(tosa.AvgPool2dOp)
def average_pool(op: tosa.AvgPool2dOp, b: TosaBuilder, *operands: Value) -> Value:
    require_summable(op, op.input)
    type, unsigned = b.type_of(op.result), is_unsigned(op.result)
    (image, input_zero), output_zero = Signed.of(b, op.input, op.input_zp), zero_of(b, op.output_zp, unsigned)
    sizes, padded = _open_sizes(op, b, image), pad_image(b, image, op.pad, 0)
    init = b.fill(b.constant(0, op.acc_type), b.empty(type.with_element(op.acc_type), sizes))
    sums = b(linalg.PoolingNhwcSumOp([padded, _window(op, b, init)], init, attrs=_steps(op)))
    extents, one = [b.dim(sums, dim) for dim in (1, 2)], b.index(1)
    lasts = [b(arith.SubIOp(extent, one)) for extent in extents]

    def covered(f: Scalars, at: int, zero: Value) -> Value:
        """How many of a window's rows or columns are in the image."""
        stride, count = f.constants((op.stride[at], op.kernel[at]), index)
        position = f.position(at + 1)
        distances = [f.multiply(windows, stride) for windows in (position, f.subtract(lasts[at], position))]
        for distance, pad in zip(distances, op.pad[2 * at : 2 * at + 2]):
            count = f.add(count, f.minimum(f.subtract(distance, pad), zero)) if pad else count
        return f.maximum(one, count)

    def body(f: Scalars, sum: Value) -> Value:
        zero = f.constant(0, index)
        count = f.convert(f.multiply(covered(f, 0, zero), covered(f, 1, zero)), i32)
        if is_float(sum):
            return f.convert(f(arith.DivFOp, sum, f.convert(count, sum.type)), type.element)
        if input_zero != 0:
            sum = f.subtract(sum, f.multiply(f.convert(count, sum.type), as_scalar(f, input_zero, sum.type)))
        mean = _divide(f, sum, count)
        mean = f.saturate(mean if output_zero == 0 else f.add(mean, as_scalar(f, output_zero, i32)), type.element)
        return flip_sign(f, mean) if unsigned else mean

    return b.map([sums], b.empty(type, sizes), body)


def _divide(f: Scalars, sum: Value, count: Value) -> Value:
    """As TOSA prescribes: by a multiplier just over 2^(30 + k) / count, where 2^k is the next power of two."""
    one, width = f.constants((1, 32), i32)
    k = f.subtract(width, f(math.CountLeadingZerosOp, f.subtract(count, one)))
    numerator = f(arith.ShLIOp, (1 << 30) + 1, f.convert(k, i64, unsigned=True))
    multiplier = f.convert(f(arith.DivUIOp, numerator, f.convert(count, i64, unsigned=True)), i32)
    return f.scale(sum, multiplier, f.add(f.convert(k, i8), 30), "SINGLE_ROUND")
