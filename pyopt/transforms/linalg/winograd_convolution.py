"""Rewrites a convolution as Winograd's three transforms around one batch of matrix products."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from pyopt.dialects import arith, linalg, tensor
from pyopt.dialects.linalg.table import TableOp
from pyopt.ir import Builder, FloatType, Operation, TensorType, Type, Value
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.refusal import refuse
from pyopt.transforms.linalg.tiling import slice_of

_TILE, _POSITION, _CHANNEL = [0, 1], [2, 3, 4], [5]
"""The groups of dimensions in transformed images."""


def _checked(op: Operation, r: int) -> Sequence[TensorType]:
    """The types of the images, the filters and the output."""
    if op.name != "linalg.conv_2d_nhwc_fhwc" or not isinstance(op, TableOp):
        raise refuse(op, "expected a linalg.conv_2d_nhwc_fhwc")
    types = [type for type in op.operand_types if isinstance(type, TensorType) and type.is_static and all(type.shape)]
    if len(types) != 3 or not all(isinstance(type.element, FloatType) for type in types):
        raise refuse(op, "expected tensors of floats, of static sizes other than 0")
    if {*(op.strides or ()), *(op.dilations or ())} - {1}:
        raise refuse(op, "expected strides and dilations of 1")
    if types[1].shape[1:3] not in ((r, r), (r, 1), (1, r)):
        raise refuse(op, f"expected a filter of {r}x{r}, {r}x1 or 1x{r}")
    return types


def _resized(builder: Builder, images: Value, sizes: Sequence[int]) -> Value:
    """Cut off or padded with zeros, at the end of each direction."""
    batch, *old, channels = images.tensor_type.shape
    kept = list(map(min, old, sizes))
    if kept != old:
        images = slice_of(builder, images, [0] * 4, [batch, *kept, channels])
    if kept == list(sizes):
        return images
    zero = arith.constant(builder, 0.0, images.tensor_type.element)
    return builder(tensor.PadOp.build(images, [0] * 4, [0, *(new - size for new, size in zip(sizes, kept)), 0], zero))


def _transformed(
    builder: Builder, kind: type[linalg.WinogradOp], fmr: str, source: Value, shape: Sequence[int]
) -> Value:
    empty = builder(tensor.EmptyOp.build(shape, source.tensor_type.element))
    return builder(kind(source, empty, fmr=fmr, type=empty.type))


def _products(builder: Builder, images: Value, filters: Value, element: Type) -> Value:
    """For each element of a tile, the product of (position, C) and (C, F)."""
    shape = [*images.tensor_type.shape[:-1], filters.tensor_type.shape[-1]]
    groups = [_TILE, _POSITION, _CHANNEL]
    right = builder(tensor.CollapseShapeOp.build(filters, [_TILE, [2], [3]]))
    left = builder(tensor.CollapseShapeOp.build(images, groups))
    empty = builder(tensor.EmptyOp.build([prod(shape[dim] for dim in group) for group in groups], element))
    sums = builder(linalg.FillOp(arith.constant(builder, 0.0, element), empty))
    return builder(tensor.ExpandShapeOp.build(builder(linalg.BatchMatmulOp([left, right], sums)), groups, shape))


def winograd_convolution(op: Operation, fmr: str, rewriter: Rewriter) -> Value:
    """Gives the new result. `fmr` is such as `F_4_3`. The output is padded to whole tiles, and cut back at the end."""
    m, r = linalg.WinogradOp.sizes_of(fmr)
    _, filter_type, output_type = _checked(op, r)
    (images, filters, output), (count, *window, channels) = op.operands, filter_type.shape
    batch, *sizes, _ = output_type.shape
    steps = [1 if size == 1 else m for size in window]
    tile = [step + size - 1 for step, size in zip(steps, window)]
    counts = [-(-size // step) for size, step in zip(sizes, steps)]
    padded = [tiles * step for tiles, step in zip(counts, steps)]

    rewriter.move_to(op)
    filters = _transformed(rewriter, linalg.WinogradFilterTransformOp, fmr, filters, [*tile, channels, count])
    images = _resized(rewriter, images, [size + overlap - 1 for size, overlap in zip(padded, window)])
    images = _transformed(rewriter, linalg.WinogradInputTransformOp, fmr, images, [*tile, *counts, batch, channels])
    products = _products(rewriter, images, filters, output_type.element)
    output = _resized(rewriter, output, padded)
    result = rewriter(linalg.WinogradOutputTransformOp(products, output, fmr=fmr, type=output.type))
    result = _resized(rewriter, result, sizes)
    rewriter.replace(op, result)
    return result
