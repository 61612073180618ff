"""The last step of `-lower-tosa`: quantized values become the integers that hold them."""

from __future__ import annotations

from collections.abc import Callable
from math import inf

from pyopt.conversion.tosa_common.elements import Scalars
from pyopt.conversion.tosa_common.lowering import Checks, Lowerings, TosaBuilder, refuse
from pyopt.dialects import arith, math, quant
from pyopt.dialects.builtin import UnrealizedConversionCastOp
from pyopt.dialects.quant.ops import QuantizedCast
from pyopt.ir import DenseElements, FloatAttr, Operation, TensorType, Type, Value, element_type, f64, i64, index
from pyopt.rewrite import apply_once
from pyopt.rewrite.conversion import ConversionRewriter
from pyopt.rewrite.retyping import convert_types
from pyopt.rewrite.type_converter import lowered_types
from pyopt.transforms.bufferize.preparation import sign_cast_to_bitcast

LOWERINGS = Lowerings()


def lower_quant(root: Operation, checks: Checks | None) -> None:
    """In signatures too. The types of tosa go with them."""
    TosaBuilder([LOWERINGS], is_tuned=True, checks=checks).convert(root)
    types = lowered_types(lambda type: type.type_name.startswith(("quant.", "tosa.")))
    convert_types(root, ConversionRewriter(types, UnrealizedConversionCastOp))
    apply_once(root, [sign_cast_to_bitcast])


@LOWERINGS.register(quant.StorageCastOp)
def storage_cast(op: quant.StorageCastOp, b: TosaBuilder, input: Value) -> Value:
    return input


@LOWERINGS.register(quant.DequantizeCastOp)
def dequantize(op: quant.DequantizeCastOp, b: TosaBuilder, input: Value) -> Value:
    """(stored - zero_point) * scale"""
    quantized = _quantized(op)

    def body(f: Scalars, x: Value, scale: Value, zero_point: Value) -> Value:
        steps = f.subtract(f.convert(x, i64, not quantized.storage.is_signed), zero_point)
        return f.multiply(f.convert(steps, scale.type), scale)

    return _each_element(op, b, input, body)


@LOWERINGS.register(quant.QuantizeCastOp)
def quantize(op: quant.QuantizeCastOp, b: TosaBuilder, input: Value) -> Value:
    """clamp(round(x / scale) + zero_point), with ties to even. A NaN gives the least value."""
    quantized = _quantized(op)

    def body(f: Scalars, x: Value, scale: Value, zero_point: Value) -> Value:
        steps = f.add(f.convert(f(math.RoundEvenOp, f(arith.DivFOp, x, scale)), f64), f.convert(zero_point, f64))
        steps = f.clamp(f.select(f.is_nan(steps), -inf, steps), quantized.storage.least, quantized.storage.greatest)
        return f.convert(steps, quantized.storage_type, not quantized.storage.is_signed)

    return _each_element(op, b, input, body)


def _quantized(op: QuantizedCast) -> quant.QuantizedType:
    quantized = element_type(op.sides[0])
    assert isinstance(quantized, quant.QuantizedType)
    return quantized


def _each_element(op: QuantizedCast, b: TosaBuilder, input: Value, body: Callable[..., Value]) -> Value:
    """`body` takes an element, its scale and its zero point."""
    quantized, expressed = _quantized(op), element_type(op.sides[1])
    if (found := quantized.scaling_grid()) is None:
        raise refuse(op, f"'{quantized}' has no scale")
    scalings, blocks = found

    def table(bits: list[int], element: Type) -> Value:
        return arith.constant(b, DenseElements.of_raw(TensorType((len(bits),), element), bits))

    if len(scalings) > 1:
        scales = table([FloatAttr.of(each.scale, expressed).bits for each in scalings], expressed)
        zero_points = table([each.zero_point for each in scalings], i64)

    def compute(f: Scalars, x: Value) -> Value:
        if len(scalings) == 1:
            return body(f, x, f.constant(scalings[0].scale, expressed), f.constant(scalings[0].zero_point, i64))
        at = f.constant(0, index)
        for dim, size, count in blocks:
            at = f.add(f.multiply(at, count), f(arith.DivUIOp, f.position(dim), size))
        return body(f, x, f.extract(scales, [at]), f.extract(zero_points, [at]))

    if not isinstance(input.type, TensorType):
        return compute(Scalars(b), input)
    return b.map([input], b.empty_like(input, b.type_of(op.result).element), compute)
