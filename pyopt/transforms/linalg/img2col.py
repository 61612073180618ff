"""Turns a convolution into a copy of every window of its image, and one contraction of those with the filter."""

from __future__ import annotations

import math
from collections.abc import Sequence

from pyopt.dialects import linalg, tensor
from pyopt.dialects.common.shaped.reshapes import collapsed_shape
from pyopt.dialects.linalg.primitives import inverse
from pyopt.dialects.linalg.scalars import ScalarBuilder
from pyopt.dialects.linalg.subscripts import Subscripts
from pyopt.ir import AffineExpr, AffineMap, Attribute, Builder, Operation, Value
from pyopt.ir.affine import Dim
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.rearranging import collapsed
from pyopt.transforms.linalg.refusal import refuse

_DEPTHWISE = "linalg.depthwise_conv_2d_nhwc_hwc"
_PRODUCTS = {
    "linalg.conv_2d_nhwc_hwcf": (((0, 1, 2), (3,)), "bmk,kn->bmn"),
    "linalg.conv_2d_nhwc_fhwc": (((0,), (1, 2, 3)), "bmk,nk->bmn"),
    "linalg.conv_2d_nchw_fchw": (((0,), (1, 2, 3)), "mk,bkn->bmn"),
}
"""How the filter becomes a matrix, and the contraction that it then takes part in."""


def _gather(
    builder: Builder, source: Value, shape: Sequence[int], map: AffineMap, encoding: Attribute | None = None
) -> Value:
    """A new tensor whose element at each point is the one of `source` that `map` gives."""
    init, rank = builder(tensor.EmptyOp.build(shape, source.tensor_type.element, encoding)), len(shape)
    maps = [map, AffineMap.identity(rank)]
    return builder(linalg.GenericOp.build([source], [init], maps, [linalg.PARALLEL] * rank, lambda _, args: args[0]))


def _transpose(builder: Builder, source: Value, permutation: Sequence[int], encoding: Attribute | None = None) -> Value:
    shape = [source.tensor_type.shape[dim] for dim in permutation]
    return _gather(builder, source, shape, AffineMap.of_dims(len(shape), inverse(permutation)), encoding)


def _contract(builder: Builder, subscripts: Subscripts, lhs: Value, rhs: Value, init: Value) -> Value:
    def multiply_add(inside: Builder, args: Sequence[Value]) -> Value:
        assert inside.block is not None
        scalars, total = ScalarBuilder(inside.block, builder.loc), args[2]
        factors = [scalars.cast(arg, total.type) for arg in args[:2]]
        return scalars.binary("add", scalars.binary("mul", *factors), total)

    return builder(linalg.GenericOp.build([lhs, rhs], [init], subscripts.maps(), subscripts.iterators(), multiply_add))


def _delinearize(position: AffineExpr, loops: Sequence[int], ranges: Sequence[int]) -> dict[int, AffineExpr]:
    """Where each of some loops is at one position of them all."""
    parts = {}
    for at, loop in enumerate(loops):
        stride = math.prod(ranges[inner] for inner in loops[at + 1 :])
        parts[loop], position = position // stride, position % stride
    return parts


def _dense(op: linalg.StructuredOp, rewriter: Rewriter) -> tuple[Value, Value]:
    (image, filter, output), (image_map, filter_map, output_map) = op.operands, op.indexing_maps
    filter_groups, product = _PRODUCTS[op.name]
    ranges, loops = op.static_loop_ranges, range(op.num_loops)
    window = [loop for loop in filter_map.apply(loops) if loop in op.reduction_loops]
    batch, *pixel = (loop for loop in output_map.apply(loops) if loop in filter_map.unused_dims)
    is_filter_first = output_map.dim_positions[-1] in pixel
    output_groups = ((0,), (1,), (2, 3)) if is_filter_first else ((0,), (1, 2), (3,))
    matrix, init = collapsed(rewriter, filter, filter_groups), collapsed(rewriter, output, output_groups)

    merged = [[batch], window, pixel] if is_filter_first else [[batch], pixel, window]
    positions: dict[AffineExpr, AffineExpr] = {
        Dim(loop): part
        for at, group in enumerate(merged)
        for loop, part in _delinearize(Dim(at), group, ranges).items()
    }
    map = AffineMap(3, 0, image_map.substitute(positions).results)
    columns = _gather(rewriter, image, collapsed_shape(ranges, merged), map)
    lhs, rhs = (matrix, columns) if is_filter_first else (columns, matrix)
    result = _contract(rewriter, Subscripts("bmnk", product), lhs, rhs, init)
    return columns, rewriter(tensor.ExpandShapeOp.build(result, output_groups, type=output.type))


def _depthwise(op: linalg.StructuredOp, rewriter: Rewriter) -> tuple[Value, Value]:
    """With the channels in front, each is a product of a matrix of windows and a vector."""
    permutations, encoding = ((0, 3, 1, 2), (2, 0, 1), (0, 3, 1, 2)), op.result.tensor_type.encoding
    image, filter, output = (_transpose(rewriter, *each) for each in zip(op.operands, permutations))
    # The op's loops are (n, h, w, c, kh, kw), and those of the copy (n, c, h, w, kh, kw).
    n, h, w, c = op.indexing_maps[0].compose(AffineMap.of_dims(6, (0, 2, 3, 1, 4, 5))).results
    shape = (*output.tensor_type.shape, *filter.tensor_type.shape[1:])
    columns = _gather(rewriter, image, shape, AffineMap(6, 0, (n, c, h, w)))
    is_one_image = shape[0] == 1
    groups = [(0, 1), (2, 3)] if is_one_image else [(0,), (1,), (2, 3)]
    matrices = collapsed(rewriter, columns, [*groups, (4, 5)])
    vectors, init = collapsed(rewriter, filter, ((0,), (1, 2))), collapsed(rewriter, output, groups)
    if is_one_image:
        result = rewriter(linalg.BatchMatvecOp([matrices, vectors], init))
    else:
        result = _contract(rewriter, Subscripts("ncpk", "ncpk,ck->ncp"), matrices, vectors, init)
    expanded = rewriter(tensor.ExpandShapeOp.build(result, groups, type=output.type))
    return columns, _transpose(rewriter, expanded, (0, 2, 3, 1), encoding)


def convert_to_img2col(op: Operation, rewriter: Rewriter) -> list[Operation | None]:
    """Gives the op that copies the windows, and the one that replaces the convolution."""
    if not isinstance(op, linalg.StructuredOp) or op.name not in (*_PRODUCTS, _DEPTHWISE):
        raise refuse(op, f"expected one of {', '.join((*_PRODUCTS, _DEPTHWISE))}")
    if not op.has_tensor_semantics or not all(size > 0 for shape in op.operand_shapes for size in shape):
        raise refuse(op, "expected tensors of static shapes that have elements")
    columns, result = (_depthwise if op.name == _DEPTHWISE else _dense)(op, rewriter.move_to(op))
    rewriter.replace(op, result)
    return [columns.op, result.op]
