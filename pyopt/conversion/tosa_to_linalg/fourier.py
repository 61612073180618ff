"""`tosa.fft2d` and `tosa.rfft2d`, as sums over the image."""

from __future__ import annotations

from collections.abc import Sequence
from math import tau
from typing import Any

from pyopt.conversion.tosa_common.elements import Scalars, is_float
from pyopt.conversion.tosa_common.lowering import TosaBuilder, refuse
from pyopt.conversion.tosa_to_linalg.tables import lowers
from pyopt.dialects import arith, index, math, tensor, tosa
from pyopt.dialects.common.mixed import simplified
from pyopt.ir import AffineMap, Mixed, Type, Value, bit_width, f32, f64, i32, i64

Parts = Sequence[Value]
"""The real part, and the imaginary one unless that is zero."""


@lowers(tosa.FFT2dOp, tosa.RFFT2dOp)
def fourier(op: Any, b: TosaBuilder, *parts: Value) -> Parts:
    element = parts[0].tensor_type.element
    if not is_float(parts[0]) or any(b.type_of(each).element is not element for each in (*op.operands, *op.results)):
        raise refuse(op, "TOSA defines it only for floats of one type")
    sizes = tensor.sizes_of(b, parts[0])
    if isinstance(op, tosa.RFFT2dOp):  # The other half is the mirror image.
        sizes[2] = _half(b, sizes[2])
    transform = _axis_by_axis if b.is_tuned else _at_once
    return transform(b, parts, sizes, getattr(op, "inverse", False))


def _half(b: TosaBuilder, width: Mixed) -> Mixed:
    one, two = b.index(1), b.index(2)
    return simplified(b.folded(arith.AddIOp(b.folded(arith.DivUIOp(b.index(width), two)), one)))


def _zeros(b: TosaBuilder, sizes: Sequence[Mixed], element: Type) -> Value:
    return b.fill(0, b(tensor.EmptyOp.build(sizes, element)))


def _as_float(f: Scalars, size: Value, element: Type) -> Value:
    return f.convert(f.convert(size, i64 if bit_width(element) > 32 else i32, unsigned=True), element, unsigned=True)


def _at_once(b: TosaBuilder, parts: Parts, sizes: Sequence[Mixed], is_inverse: bool) -> Parts:
    """MLIR's way: each output is one sum over the whole image."""
    element = parts[0].tensor_type.element
    outputs = [_zeros(b, sizes, element) for _ in range(2)]
    extents = [b.folded(tensor.DimOp.build(b, parts[0], dim)) for dim in (1, 2)]
    turn, periods = b.constant(tau, element), [_as_float(Scalars(b), extent, element) for extent in extents]

    def body(f: Scalars, *args: Value) -> list[Value]:
        (*inputs, real_sum, imaginary_sum), loops = args, [f.position(loop) for loop in range(1, 5)]
        products = [f(index.MulOp, place, frequency) for frequency, place in zip(loops, loops[2:])]
        steps = [_as_float(f, each, element) for each in [f(index.RemUOp, *pair) for pair in zip(products, extents)]]
        angle = f.multiply(turn, f.add(*[f(arith.DivFOp, *pair) for pair in zip(steps, periods)]))
        angle = f.multiply(angle, -1.0) if is_inverse else angle
        cos, sin = f(math.CosOp, angle), f(math.SinOp, angle)
        if len(inputs) == 1:
            real, imaginary = f.multiply(inputs[0], cos), f.multiply(inputs[0], sin)
            return [f.add(real_sum, real), f.subtract(imaginary_sum, imaginary)]
        real = f.add(f.multiply(inputs[0], cos), f.multiply(inputs[1], sin))
        imaginary = f.subtract(f.multiply(inputs[1], cos), f.multiply(inputs[0], sin))
        return [f.add(real_sum, real), f.add(imaginary_sum, imaginary)]

    maps = [AffineMap.of_dims(5, (0, 3, 4))] * len(parts) + [AffineMap.of_dims(5, (0, 1, 2))] * 2
    return b.structured(parts, outputs, maps, body)


def _axis_by_axis(b: TosaBuilder, parts: Parts, sizes: Sequence[Mixed], is_inverse: bool) -> Parts:
    """Matrix products along the rows and then the columns: height + width steps for each output, not their product."""
    element = parts[0].tensor_type.element
    parts = [b.cast_elements(part, max(element, f32, key=bit_width)) for part in parts]
    for axis in (2, 1):
        parts = _along(b, parts, axis, sizes, -tau if is_inverse else tau)
    return [b.cast_elements(part, element) for part in parts]


def _along(b: TosaBuilder, parts: Parts, axis: int, sizes: Sequence[Mixed], turn: float) -> Parts:
    element, length = parts[0].tensor_type.element, tensor.size_of(b, parts[0], axis)

    def waves(f: Scalars, *outputs: Value) -> list[Value]:
        period = arith.as_value(f.builder, length)
        step = f(arith.RemUIOp, f.multiply(f.position(0), f.position(1)), period)
        angle = f.multiply(turn, f(arith.DivFOp, f.convert(step, f64), f.convert(period, f64)))
        cos, sin = (f.convert(f(kind, angle), element) for kind in (math.CosOp, math.SinOp))
        return [cos, sin, f(arith.NegFOp, sin)]

    tables = [b(tensor.EmptyOp.build([length, sizes[axis]], element)) for _ in range(3)]
    cos, sin, minus_sin = b.structured([], tables, [AffineMap.identity(2)] * 3, waves)
    maps = [
        AffineMap.of_dims(4, loops) for loops in ([3 if dim == axis else dim for dim in range(3)], (3, axis), range(3))
    ]
    results = []
    for factors in (cos, sin), (minus_sin, cos):
        total = _zeros(b, sizes, element)
        for pair in zip(parts, factors):
            (total,) = b.structured(pair, [total], maps, lambda f, x, y, so_far: f.add(so_far, f.multiply(x, y)))
        results.append(total)
    return results
