"""Passes about `tensor.empty`, whose elements are unspecified and so may be those of any tensor."""

from __future__ import annotations

from pyopt.define import DestinationStyle
from pyopt.dialects import bufferization, tensor
from pyopt.dialects.tensor.slices import SliceInsertion
from pyopt.ir import Builder, Operation, Value, is_memref
from pyopt.ir.dominance import Dominance
from pyopt.passes.base import Pass
from pyopt.rewrite import Rewriter

Insertion = SliceInsertion | bufferization.MaterializeInDestinationOp


def _first_update(value: Value) -> tuple[Operation, int] | None:
    """The op and operand where a chain of updates that serves only `value` starts from an empty tensor."""
    while value.has_one_use and isinstance(op := value.op, DestinationStyle) and not isinstance(op, SliceInsertion):
        at = op.init_span()[value.index]
        value = op.operands[at]
        if isinstance(value.op, tensor.EmptyOp):
            return op, at
    return None


def _compute_in_destination(op: Insertion, dominance: Dominance) -> None:
    """insert_slice(f(empty), t, box) -> insert_slice(f(extract_slice(t, box)), t, box)"""
    if (found := _first_update(op.source)) is None:
        return
    first, at = found
    user = op.parent_op if isinstance(op, tensor.ParallelInsertSliceOp) else op
    empty = first.operands[at].op
    assert user is not None and isinstance(empty, tensor.EmptyOp)
    if first.parent is not user.parent or not dominance.is_available(op.dest, first):
        return
    if isinstance(op, SliceInsertion):
        # The sizes of the empty tensor are those of the box, and are known earlier.
        known = iter(empty.mixed_sizes)
        sizes = [1 if dim in op.dropped_dims else next(known) for dim in range(len(op.static_sizes))]
        if not all(_hoist(value, first, dominance) for value in (*op.offsets, *op.strides)):
            return
        box = op.mixed_offsets, sizes, op.mixed_strides
        part = Builder(first)(tensor.ExtractSliceOp.build(op.dest, *box, op.source.type))
        span = op.operand_span("sizes")
        for position, size in zip(span, empty.dynamic_sizes):
            op.set_operand(position, size)
    elif not is_memref(op.dest.type) and op.dest.type is op.source.type:
        part = op.dest
    else:
        return
    first.set_operand(at, part)
    if empty.is_unused:
        empty.erase()


def _hoist(value: Value, point: Operation, dominance: Dominance) -> bool:
    """Makes an index available at `point`, if it is, or is a simple function of those that are."""
    if dominance.is_available(value, point):
        return True
    op = value.op
    if op is None or op.parent is not point.parent or op.regions or not (op.is_pure and op.is_speculatable()):
        return False
    if not all(dominance.is_available(operand, point) for operand in op.operands):
        return False
    op.move_before(point)
    return True


def eliminate_empty_tensors(root: Operation) -> None:
    dominance = Dominance()
    for op in root.walk():
        if isinstance(op, SliceInsertion | bufferization.MaterializeInDestinationOp):
            _compute_in_destination(op, dominance)


class EliminateEmptyTensors(Pass, name="eliminate-empty-tensors"):
    """Compute a tensor that is only inserted into another right where it goes, instead of in an empty tensor."""

    def run(self, op: Operation) -> None:
        eliminate_empty_tensors(op)


class EmptyTensorToAllocTensor(Pass, name="empty-tensor-to-alloc-tensor"):
    """Replace each tensor.empty by a bufferization.alloc_tensor."""

    def run(self, op: Operation) -> None:
        for empty in op.find(tensor.EmptyOp):
            Rewriter(empty).replace(empty, bufferization.AllocTensorOp(empty.dynamic_sizes, type=empty.result.type))
