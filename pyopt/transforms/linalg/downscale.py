"""Turns a 2-D convolution or pooling that has one row or one column into the 1-D op."""

from __future__ import annotations

from pyopt.dialects import linalg, tensor
from pyopt.dialects.common.mixed import static_part
from pyopt.dialects.linalg.table import TableOp, declare_op
from pyopt.ir import Attribute, Builder, DenseElements, Mixed, TensorType, Value, VectorType, i64
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.refusal import refuse

_POOLINGS = {"nhwc": "sum max min max_unsigned min_unsigned", "nchw": "sum max"}
_ONE_DIMENSIONAL = {
    "conv_2d": "conv_1d",
    "conv_2d_nhwc_hwcf": "conv_1d_nwc_wcf",
    "conv_2d_nchw_fchw": "conv_1d_ncw_fcw",
    "depthwise_conv_2d_nhwc_hwc": "depthwise_conv_1d_nwc_wc",
    **{
        f"pooling_{layout}_{kind}": f"pooling_{layout.replace('h', '')}_{kind}"
        for layout, kinds in _POOLINGS.items()
        for kind in kinds.split()
    },
}


def _directions(op: TableOp) -> list[list[int]]:
    """For each direction in which the window slides, its dimension in each operand."""
    maps = op.row.subscripts.maps()
    return [
        [next(dim for dim, other in enumerate(map.results) if other.dims & expr.dims) for map in maps]
        for expr in maps[0].results
        if len(expr.dims) > 1
    ]


def _first_layer(builder: Builder, value: Value, dim: int) -> tuple[list[Mixed], list[Mixed], list[Mixed]]:
    rank = value.tensor_type.rank
    return [0] * rank, [1 if each == dim else tensor.size_of(builder, value, each) for each in range(rank)], [1] * rank


def _without(builder: Builder, value: Value, dim: int) -> Value:
    offsets, sizes, strides = _first_layer(builder, value, dim)
    whole = value.tensor_type
    type = TensorType(static_part(sizes[:dim] + sizes[dim + 1 :]), whole.element, whole.encoding)
    return builder(tensor.ExtractSliceOp.build(value, offsets, sizes, strides, type))


def downscale(op: linalg.StructuredOp, rewriter: Rewriter) -> linalg.StructuredOp:
    """Drops the first direction in which both the window and the output have size 1."""
    name = _ONE_DIMENSIONAL.get(op.name.removeprefix("linalg."))
    kind = declare_op(f"linalg.{name}") if name else None
    if kind is None or not isinstance(op, TableOp) or not op.results:
        raise refuse(op, "expected a 2-D convolution or pooling on tensors that has a 1-D form")
    directions, (_, window, output) = _directions(op), op.operand_shapes
    dropped = next((at for at, dims in enumerate(directions) if window[dims[1]] == output[dims[2]] == 1), None)
    if dropped is None:
        raise refuse(op, "expected the window and the output to have size 1 in one direction")
    attrs: dict[str, Attribute] = {}
    for key, steps in (("strides", op.strides), ("dilations", op.dilations)) if op.row.has_strides else ():
        attrs[key] = DenseElements.of_raw(VectorType((1,), i64), [steps[1 - dropped] if steps else 1])
    rewriter.move_to(op)
    *inputs, init = (_without(rewriter, value, dim) for value, dim in zip(op.operands, directions[dropped]))
    flat = rewriter.insert(kind(inputs, init, attrs=attrs))
    box = _first_layer(rewriter, op.outputs[0], directions[dropped][2])
    rewriter.replace(op, tensor.InsertSliceOp.build(flat.result, op.outputs[0], *box))
    return flat
