"""Convolutions, pooling and resizing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pyopt.dialects import tosa
from pyopt.interpreter.data import Array, require
from pyopt.interpreter.machine import Machine
from pyopt.interpreter.ops.tosa.elementwise import extremum, scaled
from pyopt.interpreter.ops.tosa.numbers import clipped, defines, each, element_of, range_of, rounded, wrapped
from pyopt.interpreter.ops.tosa.products import centered, product
from pyopt.ir import DYNAMIC, FloatType


def _taps(op: Any, machine: Machine, image: Array, window: Sequence[int], border: Any) -> Iterator[tuple[Any, Array]]:
    """Each place in the window, with the elements that it meets."""
    require(image.ndim == op.rank == len(window) + 2, "an operand has the wrong rank")
    pads, dilations = list(zip(op.pad[::2], op.pad[1::2])), getattr(op, "dilation", (1, 1))
    inner = [slice(before, before + size) for (before, _), size in zip(pads, image.shape[1:])]
    sizes = [size + sum(pad) for size, pad in zip(image.shape[1:], pads)]
    padded = np.full(machine.reserve([len(image), *sizes, image.shape[-1]]), border, image.dtype)
    padded[(slice(None), *inner)] = image
    travels = [size - 1 - (taps - 1) * dilation for size, taps, dilation in zip(sizes, window, dilations)]
    require(min(travels) >= 0, "the window is larger than the padded image")
    if any(travel % stride for travel, stride in zip(travels, op.stride)):
        machine.tolerate("a window that does not cross the image in whole strides")
    for tap in np.ndindex(*window):
        starts = [at * dilation for at, dilation in zip(tap, dilations)]
        met = padded[(slice(None), *(slice(at, at + far + 1, by) for at, far, by in zip(starts, travels, op.stride)))]
        machine.spend(met.size // 4)
        yield tap, met


def _with_bias(op: tosa.ConvolutionOp, sums: Any, bias: Array) -> Any:
    require(bias.shape in ((1,), sums.shape[-1:]), f"there are {bias.size} biases for {sums.shape[-1]} channels")
    return _accumulated(op, sums + bias)


def _accumulated(op: Any, sums: Any) -> Array:
    require((sums.dtype == object) != isinstance(op.acc_type, FloatType), f"it cannot sum in '{op.acc_type}'")
    return wrapped(sums, op.acc_type) if sums.dtype == object else sums


@defines(tosa.Conv2DOp, tosa.Conv3DOp, is_exact=False)
def convolution(op: tosa.ConvolutionOp, machine: Machine, x: Array, weight: Array, bias: Array, *zeros: Array) -> Any:
    x, weight = centered(x, zeros[0], op.input), np.moveaxis(centered(weight, zeros[1], op.weight), 0, -1)
    taps = _taps(op, machine, x, weight.shape[:-2], 0)
    return _with_bias(op, sum(product(machine, met, weight[tap]) for tap, met in taps), bias)


@defines(tosa.DepthwiseConv2DOp, is_exact=False)
def depthwise(op: tosa.ConvolutionOp, machine: Machine, x: Array, weight: Array, bias: Array, *zeros: Array) -> Any:
    x, weight = centered(x, zeros[0], op.input), centered(weight, zeros[1], op.weight)
    require(weight.shape[2:-1] == x.shape[3:], "the weights are for other channels")
    sums: Any = sum(met[..., None] * weight[tap] for tap, met in _taps(op, machine, x, weight.shape[:2], 0))
    return _with_bias(op, sums.reshape(*sums.shape[:3], -1), bias)


@defines(tosa.TransposeConv2DOp, is_exact=False)
def transposed(
    op: tosa.TransposeConv2DOp, machine: Machine, x: Array, weight: Array, bias: Array, *zeros: Array
) -> Any:
    require(x.ndim == weight.ndim == 4, "an operand has the wrong rank")
    x, weight = centered(x, zeros[0], op.input), np.moveaxis(centered(weight, zeros[1], op.weight), 0, -1)
    sizes = [op.output_size(dim, x.shape[dim + 1], weight.shape[dim]) for dim in range(2)]
    sums = np.zeros(machine.reserve([len(x), *sizes, weight.shape[-1]]), x.dtype)
    for tap in np.ndindex(*weight.shape[:2]):
        rows, columns = (
            np.arange(x.shape[dim + 1]) * op.stride[dim] + op.out_pad[2 * dim] + tap[dim] for dim in range(2)
        )
        has_row, has_column = (rows >= 0) & (rows < sizes[0]), (columns >= 0) & (columns < sizes[1])
        terms = product(machine, x, weight[tap])[:, has_row][:, :, has_column]
        sums[:, rows[has_row, None], columns[has_column]] += terms
    return _with_bias(op, sums, bias)


def _windows(op: tosa.PoolOp, machine: Machine, x: Array) -> Iterator[tuple[Array, Array]]:
    """For each place in the window, the elements that it meets, and which of those are in the image."""
    inside = _taps(op, machine, np.ones(x.shape, bool), op.kernel, False)
    return ((met, is_inside) for (_, met), (_, is_inside) in zip(_taps(op, machine, x, op.kernel, 0), inside))


@defines(tosa.MaxPool2dOp)
def max_pool(op: tosa.MaxPool2dOp, machine: Machine, x: Array) -> Array:
    (best, has_any), *others = _windows(op, machine, x)
    for met, is_inside in others:
        best = np.where(is_inside, np.where(has_any, extremum(op, best, met, True), met), best)
        has_any = has_any | is_inside
    return best


@defines(tosa.AvgPool2dOp, is_exact=False)
def average_pool(op: tosa.AvgPool2dOp, machine: Machine, x: Array, input_zero: Array, output_zero: Array) -> Any:
    sums, counts = (sum(parts) for parts in zip(*_windows(op, machine, centered(x, input_zero, op.input))))
    if x.dtype != object:
        return sums / counts
    element, bits = element_of(op.result), each(lambda count: (count - 1).bit_length(), counts)
    multipliers = each(lambda count, k: ((1 << 30) + 1 << k) // count, counts, bits)
    means = scaled(_accumulated(op, sums), multipliers, bits + 30).numbers
    return clipped(means + wrapped(output_zero, element).item(), *range_of(element))


@defines(tosa.ResizeOp, is_exact=False)
def resize(op: tosa.ResizeOp, machine: Machine, x: Array, scale: Any, offset: Any, border: Any) -> Array:
    """One axis after the other. Integers are weighed with the rest and not the fraction, so their result is scaled."""
    require(x.ndim == 4 and min(scale) > 0, "the image must have rank 4, and the scale be positive")
    element = element_of(op.input)
    for axis in (2, 1):
        size, (unit, step), start = x.shape[axis], scale[2 * axis - 2 : 2 * axis], offset[axis - 1]
        count, excess = divmod((size - 1) * unit - start + border[axis - 1] + step, step)
        if (
            tosa.sizes_of(op.input, 4)[axis] == 1 and (stated := tosa.sizes_of(op.result, 4)[axis]) != DYNAMIC
        ):  # As in MLIR, it is broadcast.
            count, excess = stated, 0
        require(count > 0 and not excess, "the samples do not cross the image in whole steps")
        machine.reserve([x.size // size, count])
        places, rests = np.divmod(np.arange(count) * step + start, unit)
        before, after = (np.take(x, np.clip(places + later, 0, size - 1), axis) for later in (0, 1))
        rests, whole = rests.reshape(-1, *[1] * (3 - axis)).astype(object), unit
        if isinstance(element, FloatType) and (op.mode == "BILINEAR" or element.width >= 16):
            rests, whole = rounded(rounded(rests, element) / rounded(float(unit), element), element), 1
        if op.mode == "NEAREST_NEIGHBOR":
            x = np.where(2 * rests >= whole, after, before)
        else:
            x = before * whole if size == 1 else before * (whole - rests) + after * rests
    return x
