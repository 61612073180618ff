"""Passes about `tensor.empty`, whose elements are unspecified and so may be those of any tensor."""

from __future__ import annotations

from itertools import islice

from pyopt.define import DestinationStyle
from pyopt.dialects import bufferization, linalg, tensor
from pyopt.dialects.tensor.slices import SliceInsertion
from pyopt.ir import Builder, Operation, Value, index
from pyopt.ir.dominance import Dominance
from pyopt.passes.base import Pass
from pyopt.rewrite import Rewriter
from pyopt.transforms.bufferize.in_place.elimination import Insertion, eliminate_empty_tensors


def _has_one_reader(value: Value) -> bool:
    readers = (user for user in value.uses if not isinstance(user, tensor.DimOp))
    return len(list(islice(readers, 2))) == 1


def _first_update(value: Value) -> tuple[Operation, int] | None:
    """The op and operand where a chain of updates that serves only `value` starts from an empty tensor."""
    while (
        isinstance(op := value.op, DestinationStyle) and not isinstance(op, SliceInsertion) and _has_one_reader(value)
    ):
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
    is_slice = isinstance(op, SliceInsertion)
    if first.parent is not user.parent or not (is_slice or op.dest.type is op.source.type):
        return
    needed = (op.dest, *op.offsets, *op.strides) if isinstance(op, SliceInsertion) else (op.dest,)
    if not all(_hoist(value, first, dominance) for value in needed):
        return
    builder = Builder(first)
    if isinstance(op.dest.op, tensor.EmptyOp) and not op.dest.has_one_use:
        op.set_operand(1, builder(op.dest.op.clone()))  # Its other users would be in the way.
    part = op.dest
    if isinstance(op, SliceInsertion):
        # The sizes of the empty tensor are those of the box, and are known earlier.
        op.sizes = empty.dynamic_sizes
        part = builder(tensor.ExtractSliceOp.build(op.dest, *op.box, op.source.type))
    first.set_operand(at, part)
    if empty.is_unused:
        empty.erase()


def _hoist(value: Value, point: Operation, dominance: Dominance) -> bool:
    """Makes a value available at `point`, if it is, or is an index or empty tensor made of those that are."""
    if dominance.is_available(value, point):
        return True
    op = value.op
    if op is None or op.parent is not point.parent or op.regions or not (op.is_pure and op.is_speculatable()):
        return False
    if value.type is not index and not isinstance(op, tensor.EmptyOp):
        return False
    if not all(dominance.is_available(operand, point) for operand in op.operands):
        return False
    op.move_before(point)
    return True


def eliminate_private_empty_tensors(root: Operation) -> None:
    """For `-bufferize-program`: only where nothing else reads the tensor, so that no copy is added."""
    dominance = Dominance()
    for op in root.walk():
        if isinstance(op, SliceInsertion | bufferization.MaterializeInDestinationOp):
            _compute_in_destination(op, dominance)


def _updated_empty(value: Value) -> tensor.EmptyOp | None:
    """The empty tensor from which a chain of updates leads to `value`."""
    while isinstance(op := value.op, DestinationStyle):
        value = op.operands[op.init_span()[value.index]]
    return value.producer(tensor.EmptyOp)


def _compute_input_in_output(op: linalg.StructuredOp, at: int, dominance: Dominance) -> None:
    """op ins(f(empty)) outs(t) -> op ins(empty) outs(f(t)), which reads from its output what it read from its input"""
    source, maps = op.operands[at], op.indexing_maps
    unread = (out for out in op.init_span() if not op.reads(out) and op.operands[out].type is source.type)
    out = next((out for out in unread if maps[out] is maps[at] and maps[at].is_permutation), None)
    if out is None or (empty := _updated_empty(source)) is None or empty.result.type is not source.type:
        return
    dest = op.operands[out]
    if dest is empty.result or not dominance.is_available(dest, empty):
        return
    if empty.dynamic_sizes and empty.parent is not op.parent:
        return  # Only an op that runs shows that the sizes agree.
    empty.result.replace_uses(dest)
    op.set_operand(out, op.operands[at])
    if isinstance(op, linalg.GenericOp):  # The body of a named op is fixed.
        op.set_operand(at, empty.result)
        op.body.args[at].replace_uses(op.body.args[out])


def compute_inputs_in_outputs(root: Operation) -> None:
    dominance = Dominance()
    for op in root.find(linalg.StructuredOp):
        for at in range(len(op.inputs)) if op.results and op.is_all_parallel else ():
            _compute_input_in_output(op, at, dominance)


def to_alloc_tensor(empty: tensor.EmptyOp) -> Operation:
    allocation = bufferization.AllocTensorOp(empty.dynamic_sizes, type=empty.result.type)
    Rewriter(empty).replace(empty, allocation)
    return allocation


class EliminateEmptyTensors(Pass, name="eliminate-empty-tensors"):
    """Compute a tensor that is only inserted into another right where it goes, instead of in an empty tensor."""

    def run(self, op: Operation) -> None:
        eliminate_empty_tensors(op)


class EmptyTensorToAllocTensor(Pass, name="empty-tensor-to-alloc-tensor"):
    """Replace each tensor.empty by a bufferization.alloc_tensor."""

    def run(self, op: Operation) -> None:
        for empty in op.find(tensor.EmptyOp):
            to_alloc_tensor(empty)
