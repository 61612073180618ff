"""Reductions, matrix products, Fourier transforms and block-scaled data."""

from __future__ import annotations

import math
from functools import reduce
from typing import Any

import numpy as np

from pyopt.dialects import tosa
from pyopt.interpreter.data import Array, as_array, require
from pyopt.interpreter.machine import Machine
from pyopt.interpreter.ops.tosa.elementwise import extremum
from pyopt.interpreter.ops.tosa.numbers import clipped, defines, each, element_of, require_shape, wrapped
from pyopt.ir import FloatType, Type, Value

_PRODUCTS_PER_ELEMENT = 16
"""NumPy computes about so many in the time that the interpreter takes to handle an element."""
_MXINT8_UNIT = 64


def _along_axis(op: Any, x: Array) -> Array:
    require(0 <= op.axis < x.ndim, f"the tensor has no axis {op.axis}")
    return np.moveaxis(np.expand_dims(x, op.axis), op.axis + 1, 0)


@defines(tosa.ReduceSumOp, tosa.ReduceProductOp, is_exact=False)
@defines(tosa.ReduceAllOp, tosa.ReduceAnyOp, floats=False)
@defines(tosa.ReduceMaxOp, tosa.ReduceMinOp)
def reduction(op: tosa.ReduceOp, machine: Machine, x: Array) -> Any:
    def combine(a: Array, b: Array) -> Any:
        if isinstance(op, tosa.ReduceSumOp | tosa.ReduceAnyOp):
            return a + b if isinstance(op, tosa.ReduceSumOp) else a | b
        if isinstance(op, tosa.ReduceProductOp | tosa.ReduceAllOp):
            return wrapped(a * b, element_of(op.result)) if a.dtype == object else a * b
        return extremum(op, a, b, isinstance(op, tosa.ReduceMaxOp))

    return reduce(combine, _along_axis(op, x))


@defines(tosa.ArgMaxOp)
def argmax(op: tosa.ArgMaxOp, machine: Machine, x: Array) -> Any:
    """The first place that holds the maximum."""
    layers = _along_axis(op, x)
    best = reduce(lambda a, b: extremum(op, a, b, True), layers)
    return np.argmax((layers == best) | ((layers != layers) & (best != best)), 0).squeeze(op.axis)


def centered(x: Array, zero_point: Array, original: Value) -> Array:
    """Less the zero point, which for floats is always 0."""
    return as_array(x - wrapped(zero_point, element_of(original)).item()) if x.dtype == object else x


def product(machine: Machine, a: Array, b: Array) -> Any:
    """As `a @ b`."""
    require(a.shape[-1] == b.shape[-2], f"rows of {a.shape[-1]} elements meet columns of {b.shape[-2]}")
    require(a.dtype == b.dtype, "floats meet integers")
    machine.reserve([*a.shape[:-1], b.shape[-1]])
    machine.spend(a.size * b.shape[-1] // _PRODUCTS_PER_ELEMENT)
    if a.dtype == object and (np.abs(a).max() + 1) * (np.abs(b).max() + 1) * a.shape[-1] < 2**63:
        return (a.astype(np.int64) @ b.astype(np.int64)).astype(object)
    return a @ b


@defines(tosa.MatMulOp, is_exact=False)
def matmul(op: tosa.MatMulOp, machine: Machine, a: Array, b: Array, a_zero: Array, b_zero: Array) -> Any:
    require(a.ndim == b.ndim == 3 and len(a) == len(b), "the operands are not two batches of as many matrices")
    return product(machine, centered(a, a_zero, op.a), centered(b, b_zero, op.b))


@defines(tosa.FFT2dOp, floats=True, is_exact=False)
def fourier(op: tosa.FFT2dOp, machine: Machine, real: Array, imaginary: Array) -> list[Array]:
    """Neither direction divides by the number of elements."""
    require_shape(imaginary, real.shape)
    image = real + 1j * imaginary
    result = np.fft.ifft2(image, norm="forward") if op.inverse else np.fft.fft2(image)
    return [result.real, result.imag]


@defines(tosa.RFFT2dOp, floats=True, is_exact=False)
def real_fourier(op: tosa.RFFT2dOp, machine: Machine, real: Array) -> list[Array]:
    result = np.fft.rfft2(real)
    return [result.real, result.imag]


def _blocks(op: tosa.BlockScaledOp, data: Array) -> Array:
    require(data.ndim and data.shape[-1] % op.block_length == 0, "the last dimension is not whole blocks")
    return data.reshape(*data.shape[:-1], -1, op.block_length)


@defines(tosa.CastFromBlockScaledOp)
def unscaled(op: tosa.BlockScaledOp, machine: Machine, data: Array, scales: Array) -> Any:
    blocks = _blocks(op, data.astype(float) / _MXINT8_UNIT if data.dtype == object else data)
    require_shape(scales, blocks.shape[:-1])
    return (blocks * scales[..., None]).reshape(data.shape)


@defines(tosa.CastToBlockScaledOp, floats=True)
def to_blocks(op: tosa.CastToBlockScaledOp, machine: Machine, x: Array) -> list[Array]:
    blocks, element = _blocks(op, x), element_of(op.output_data)
    scales = each(lambda size: _scale(size, element), np.abs(blocks).max(-1)).astype(float)
    data = (blocks / scales[..., None]).reshape(x.shape)
    if isinstance(element, FloatType):
        return [data, scales]
    if np.isnan(scales).any():
        machine.unspecified = "the integers in a block whose scale is NaN"
    return [clipped(np.rint(np.nan_to_num(data) * _MXINT8_UNIT), -128, 127), scales]


def _scale(largest: float, element: Type) -> float:
    if not math.isfinite(largest):
        return math.nan
    greatest = element.format.decode(element.format.largest()) if isinstance(element, FloatType) else 127 / _MXINT8_UNIT
    fraction, exponent = math.frexp(largest / greatest) if largest else (0, -127)
    return math.ldexp(1, min(max(exponent - (fraction == 0.5 and element is FloatType("f8E4M3FN")), -127), 127))


@defines(tosa.MatmulTBlockScaledOp)
def scaled_matmul(op: tosa.MatmulTBlockScaledOp, machine: Machine, *operands: Array) -> Any:
    a, b = unscaled(op, machine, *operands[:2]), unscaled(op, machine, *operands[2:])
    require(a.ndim == b.ndim == 3 and len(b) in (1, len(a)), "the operands are not two batches of as many matrices")
    machine.may_round_differently = True
    return product(machine, a, b.swapaxes(1, 2))
