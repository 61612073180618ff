"""Spells out softmax, pack, unpack and the Winograd transforms with structured and tensor ops."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import affine, arith, math, memref, tensor
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.dialects.common.shaped.reshapes import collapsed_shape, groups_of_lengths
from pyopt.dialects.linalg import (
    PARALLEL,
    REDUCTION,
    BodyBuilder,
    FillOp,
    GenericOp,
    PackOp,
    Relayout,
    SoftmaxOp,
    StructuredOp,
    TransposeOp,
    UnPackOp,
    is_buffer,
    size_of,
)
from pyopt.dialects.linalg.casting import replace_with_casts
from pyopt.dialects.linalg.primitives import inverse
from pyopt.ir import AffineMap, Builder, FloatType, Mixed, Operation, TensorType, Value
from pyopt.ir.affine import Symbol
from pyopt.passes.base import Pass
from pyopt.rewrite import Rewriter, apply_once, pattern
from pyopt.transforms.linalg.winograd import WINOGRAD_DECOMPOSITIONS


@pattern(SoftmaxOp)
def decompose_softmax(op: SoftmaxOp, rewriter: Rewriter) -> bool:
    """softmax(x) -> e / sum(e), where e = exp(x - max(x))"""
    return spell_softmax(op, rewriter, "maximumf") is not None


def spell_softmax(op: SoftmaxOp, rewriter: Rewriter, maximum: str = "maxnumf") -> Operation | None:
    """Gives the last of the new ops. The maximum starts as the identity of that kind: -inf, or as in MLIR a NaN."""
    element, rank = op.input.shaped_type.element, op.input.shaped_type.rank
    on_buffers = is_buffer(op.output.type)
    if not isinstance(element, FloatType) or is_buffer(op.input.type) != on_buffers:
        return None
    whole = AffineMap.identity(rank)
    row = whole.drop_results([op.dimension])
    sizes = [size_of(rewriter, op.input, dim) for dim in row.apply(range(rank))]
    scratch = rewriter((memref.AllocOp if on_buffers else tensor.EmptyOp).build(sizes, element))

    def insert(step: StructuredOp) -> Value:
        rewriter.insert(step)
        return step.outputs[0] if on_buffers else step.result

    def reduce_rows(values: Value, kind: str, combine: type[arith.AddFOp | arith.MaxNumFOp]) -> Value:
        init = insert(FillOp(arith.constant(rewriter, arith.identity_attr(kind, element), element), scratch))
        iterators = [REDUCTION if dim == op.dimension else PARALLEL for dim in range(rank)]
        return insert(GenericOp.build([values], [init], [whole, row], iterators, lambda b, x: b(combine(*x))))

    def with_rows(values: Value, rows: Value, body: BodyBuilder) -> GenericOp:
        return GenericOp.build([values, rows], [op.output], [whole, row, whole], [PARALLEL] * rank, body)

    largest = reduce_rows(op.input, maximum, arith.MaxNumFOp)
    powers = insert(with_rows(op.input, largest, lambda b, x: b(math.ExpOp(b(arith.SubFOp(x[0], x[1]))))))
    sums = reduce_rows(powers, "addf", arith.AddFOp)
    last = rewriter.insert(with_rows(powers, sums, lambda b, x: b(arith.DivFOp(x[0], x[1]))))
    if on_buffers:
        rewriter.insert(memref.DeallocOp(scratch))
    rewriter.replace(op, last.results)
    return last


def strip_mined_order(op: Relayout) -> tuple[list[int], list[list[int]]]:
    """The packed dimensions in the order that puts each tile right after its count, and their groups in that order."""
    rank = op.plain.tensor_type.rank
    tile_dims = {dim: [rank + at] for at, dim in enumerate(op.inner_dims_pos)}
    groups = [[outer, *tile_dims.get(dim, [])] for dim, outer in enumerate(inverse(op.outer_order))]
    return [dim for group in groups for dim in group], groups_of_lengths(map(len, groups))


def _packed_sizes(op: Relayout, builder: Builder, order: Sequence[int]) -> list[Mixed]:
    """Numbers just where the packed type has them."""
    return [tensor.size_of(builder, op.packed, dim) for dim in order]


@pattern(PackOp)
def decompose_pack(op: PackOp, rewriter: Rewriter) -> bool:
    """pack(x) -> transpose(expand_shape(pad(x)))"""
    dest = op.dest.tensor_type
    if not op.keeps_element_type:
        return False
    if 0 in dest.shape:
        return rewriter.replace(op, op.dest)
    order, groups = strip_mined_order(op)
    sizes, source = _packed_sizes(op, rewriter, order), op.source
    if op.padding_value is not None:
        high: list[Mixed] = [0] * len(groups)
        for dim in op.inner_dims_pos:
            operands = [*(sizes[at] for at in groups[dim]), tensor.size_of(rewriter, source, dim)]
            high[dim] = affine.composed_apply(rewriter, Symbol(0) * Symbol(1) - Symbol(2), operands)
        if any(amount != 0 for amount in high):
            source = rewriter(tensor.PadOp.build(source, [0] * len(high), high, op.padding_value))
    shape = collapsed_shape([dest.shape[dim] for dim in order], groups)
    source = cast_to(rewriter, source, TensorType(shape, dest.element))
    if op.inner_dims_pos:
        source = rewriter(tensor.ExpandShapeOp.build(source, groups, sizes))
    return rewriter.replace(op, TransposeOp.build(source, op.dest, inverse(order)))


@pattern(UnPackOp)
def decompose_unpack(op: UnPackOp, rewriter: Rewriter) -> bool:
    """unpack(x) -> extract_slice(collapse_shape(transpose(x)))"""
    dest = op.dest.tensor_type
    if not op.keeps_element_type:
        return False
    if 0 in dest.shape:
        return rewriter.replace(op, op.dest)
    order, groups = strip_mined_order(op)
    empty = rewriter(tensor.EmptyOp.build(_packed_sizes(op, rewriter, order), dest.element))
    whole = rewriter(TransposeOp.build(op.source, empty, order))
    if op.inner_dims_pos:
        whole = rewriter(tensor.CollapseShapeOp.build(whole, groups))
    if not (dest.is_static and whole.tensor_type.shape == dest.shape):
        sizes = tensor.sizes_of(rewriter, op.dest)
        whole = rewriter(tensor.ExtractSliceOp.build(whole, [0] * dest.rank, sizes, [1] * dest.rank))
    return replace_with_casts(rewriter, op, [whole])


DECOMPOSITIONS = [decompose_softmax, decompose_pack, decompose_unpack, *WINOGRAD_DECOMPOSITIONS]


class Decompose(Pass, name="linalg-decompose"):
    """Rewrite softmax, pack, unpack and the Winograd transforms as structured and tensor ops."""

    def run(self, op: Operation) -> None:
        apply_once(op, DECOMPOSITIONS)
