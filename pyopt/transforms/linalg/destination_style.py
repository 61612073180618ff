"""Rewrites ops that make a tensor out of nothing as ops that fill a destination, which bufferization can choose."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import product

from pyopt.dialects import arith, bufferization, linalg, memref, tensor
from pyopt.dialects.affine.index_math import IndexMath
from pyopt.dialects.common.mixed import known
from pyopt.dialects.scf.building import choose
from pyopt.ir import AffineMap, Block, Builder, MemRefType, Mixed, Operation, Value, i1
from pyopt.ir.effects import can_run_anywhere
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.refusal import refuse

Creation = tensor.FromElementsOp | tensor.GenerateOp | tensor.PadOp


def _generic_into(dest: Value, rewriter: Rewriter) -> tuple[linalg.GenericOp, list[Value]]:
    """A generic over the elements of `dest`, and their indices. Leaves the rewriter in its body, which has no end."""
    rank = dest.shaped_type.rank
    generic = rewriter.insert(linalg.GenericOp.build([], [dest], [AffineMap.identity(rank)], [linalg.PARALLEL] * rank))
    rewriter.move_to(generic.body)
    return generic, [rewriter(linalg.IndexOp(dim=dim)) for dim in range(rank)]


def _computed_into(body: Block, dest: Value, rewriter: Rewriter) -> Operation:
    with rewriter.at():
        generic, indices = _generic_into(dest, rewriter)
        rewriter.insert(linalg.YieldOp.create(rewriter.move_body(body, indices)))
    return generic


def _is_outside(builder: Builder, indices: Sequence[Value], starts: Sequence[Mixed], ends: Sequence[Mixed]) -> Value:
    tests = [
        builder(arith.CmpIOp(index, arith.as_value(builder, bound), predicate=predicate))
        for index, start, end in zip(indices, starts, ends)
        for predicate, bound in (("slt", start), ("sge", end))
    ]
    return reduce(lambda first, second: builder(arith.OrIOp(first, second)), tests, arith.constant(builder, 0, i1))


def has_no_border(op: tensor.PadOp) -> bool:
    return all(known(amount) == 0 for amount in (*op.mixed_low, *op.mixed_high))


def fill_border(op: tensor.PadOp, dest: Value, rewriter: Rewriter) -> Operation:
    """Writes a pad's border to a tensor or buffer, and perhaps more. The pad may lose its body."""
    if op.constant_padding is not None and not linalg.container(op.constant_padding.type):
        return rewriter.insert(linalg.FillOp(op.padding_outside(rewriter), dest))
    if all(map(can_run_anywhere, op.body)):
        return _computed_into(op.body, dest, rewriter)
    # MLIR runs the body for the inner elements too, where it may be undefined.
    ends = list(map(IndexMath(rewriter).add, op.mixed_low, tensor.sizes_of(rewriter, op.source)))
    with rewriter.at():
        generic, indices = _generic_into(dest, rewriter)
        is_border = _is_outside(rewriter, indices, op.mixed_low, ends)
        element = choose(rewriter, is_border, lambda: rewriter.move_body(op.body, indices), lambda: generic.body.args)
        rewriter.insert(linalg.YieldOp.create(element))
    return generic


def require_no_cropping(op: tensor.PadOp) -> None:
    if any((known(amount) or 0) < 0 for amount in (*op.mixed_low, *op.mixed_high)):
        raise refuse(op, "expected a pad whose amounts are not negative")


def _inserted_elements(op: tensor.FromElementsOp, rewriter: Rewriter) -> Operation:
    shape = op.result.tensor_type.shape
    last: Operation = rewriter.insert(tensor.EmptyOp([], type=op.result.type))
    if op.elements:
        numbers = [arith.constant(rewriter, number) for number in range(max(shape, default=0))]
        for element, indices in zip(op.elements, product(*(numbers[:size] for size in shape))):
            last = rewriter.insert(tensor.InsertOp(element, last.result, indices))
    return last


def _inserted_source(op: tensor.PadOp, rewriter: Rewriter) -> Operation:
    require_no_cropping(op)
    type = op.result.tensor_type
    sizes = [arith.as_value(rewriter, op.result_size(rewriter, 0, dim)) for dim in type.dynamic_dims]
    if op.nofold and has_no_border(op):  # All that such a pad asks for is a copy.
        new = rewriter(bufferization.AllocTensorOp(sizes, type=type))
        return rewriter.insert(linalg.CopyOp(op.source, new))
    border = fill_border(op, rewriter(tensor.EmptyOp(sizes, type=type)), rewriter)
    if 0 in op.source.tensor_type.shape:
        return border
    box = op.mixed_low, tensor.sizes_of(rewriter, op.source), [1] * type.rank
    return rewriter.insert(tensor.InsertSliceOp.build(op.source, border.result, *box))


def to_destination_style(op: Creation, rewriter: Rewriter) -> Operation:
    """Gives the last of the new ops. MLIR: rewriteInDestinationPassingStyle."""
    rewriter.move_to(op)
    if isinstance(op, tensor.FromElementsOp):
        new = _inserted_elements(op, rewriter)
    elif isinstance(op, tensor.GenerateOp):
        new = _computed_into(op.body, rewriter(tensor.EmptyOp(op.dynamic_extents, type=op.result.type)), rewriter)
    else:
        new = _inserted_source(op, rewriter)
    rewriter.replace(op, new)
    return new


def insertion_to_copy(op: tensor.SliceInsertion, rewriter: Rewriter) -> linalg.CopyOp:
    """insert_slice(t, d) -> insert_slice(copy(t, extract_slice(d)), d), unless t is a copy already."""
    if (copy := op.source.producer(linalg.CopyOp)) is None:
        # The region around a parallel insertion holds nothing else.
        rewriter.move_to(op.parent_op if op.parent_op and not op.results else op)
        part = rewriter(tensor.ExtractSliceOp.build(op.dest, *op.box, op.source.type))
        copy = rewriter.insert(linalg.CopyOp(op.source, part))
        op.source = copy.result
    return copy


def copy_to_memref(op: linalg.CopyOp, rewriter: Rewriter) -> memref.CopyOp:
    source, target = op.operands
    if not isinstance(source.type, MemRefType) or not isinstance(target.type, MemRefType):
        raise refuse(op, "expected a copy from one memref to another")
    if source.type.element is not target.type.element:
        raise refuse(op, "this copy converts its elements, which a memref.copy cannot do")
    new = memref.CopyOp(source, target)
    rewriter.move_to(op).replace(op, new)
    return new
