"""Transposes an input of a named op, and makes the op read it that way."""

from __future__ import annotations

from pyopt.dialects import linalg, memref
from pyopt.dialects.linalg.table import TableOp, variant_of
from pyopt.ir import Operation
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.rearranging import transposed
from pyopt.transforms.linalg.refusal import refuse

_WITH_FILTERS_LAST = {
    "linalg.conv_2d_nhwc_fhwc": "linalg.conv_2d_nhwc_hwcf",
    "linalg.conv_2d_nhwc_fhwc_q": "linalg.conv_2d_nhwc_hwcf_q",
}


def transpose_filter(op: Operation, rewriter: Rewriter) -> linalg.NamedOp:
    """conv_fhwc(x, f) -> conv_hwcf(x, transpose(f))"""
    if not isinstance(op, TableOp) or op.name not in _WITH_FILTERS_LAST:
        raise refuse(op, f"expected {' or '.join(_WITH_FILTERS_LAST)}")
    image, filter, *zero_points = op.inputs
    filter = transposed(rewriter.move_to(op), filter, (1, 2, 3, 0))
    new = variant_of(op, _WITH_FILTERS_LAST[op.name], [image, filter, *zero_points], op.outputs[0])
    rewriter.replace(op, new)
    if new.has_buffer_semantics:
        rewriter.move_after(new).insert(memref.DeallocOp(filter))
    return new


def transpose_matmul_input(op: Operation, at: int, rewriter: Rewriter) -> linalg.NamedOp:
    """matmul(a, b) -> matmul(transpose(a), b) through a transposed map, or likewise for `b` if `at` is 1."""
    if not isinstance(op, linalg.MatmulOp | linalg.BatchMatmulOp):
        raise refuse(op, "expected linalg.matmul or linalg.batch_matmul")
    if not op.has_tensor_semantics or op.indexing_maps != op.default_maps:
        raise refuse(op, "expected tensors, and the op's default maps")
    inputs, maps = list(op.inputs), list(op.indexing_maps)
    *batch, row, column = range(len(maps[at].results))
    permutation = [*batch, column, row]
    inputs[at] = transposed(rewriter.move_to(op), inputs[at], permutation)
    maps[at] = maps[at].with_results(maps[at].results[dim] for dim in permutation)
    op.inputs, op.indexing_maps = inputs, maps
    rewriter.modified(op)
    return op
