"""What each op does with the elements of its tensor operands."""

from __future__ import annotations

from pyopt.define import DestinationStyle
from pyopt.dialects import bufferization, linalg, tensor, ub, vector
from pyopt.dialects.tensor.slices import SliceInsertion
from pyopt.ir import DYNAMIC, Operation, Value

RESHAPES = tensor.ExpandShapeOp, tensor.CollapseShapeOp, tensor.ReshapeOp
VIEWS = tensor.ExtractSliceOp, tensor.CastOp, *RESHAPES
"""Their result lies in the memory of their first operand."""
SHAPE_QUERIES = tensor.DimOp, tensor.RankOp


def is_blank(value: Value) -> bool:
    """Whether the tensor is a new one of unspecified elements."""
    op = value.op
    return isinstance(op, tensor.EmptyOp | ub.PoisonOp) or (isinstance(op, bufferization.AllocTensorOp) and not op.copy)


def updated_operands(op: Operation) -> range:
    """The operands of which the op's results, in order, are updated versions."""
    if not op.results:
        return range(0)
    if isinstance(op, DestinationStyle):
        return op.init_span()
    if isinstance(op, vector.ScatterOp):
        return range(1)
    return range(1, 2) if isinstance(op, tensor.ScatterOp) else range(0)


def overwrites(op: Operation, at: int) -> bool:
    """Whether the op replaces every element of an operand, and reads none."""
    if isinstance(op, linalg.StructuredOp):
        return at in op.init_span() and not op.reads(at) and _visits_every_element(op, at)
    if isinstance(op, SliceInsertion):
        return at == 1 and op.covers(op.dest.tensor_type.shape)
    if isinstance(op, vector.TransferWriteOp):
        return at == 1 and _writes_whole_tensor(op)
    return at == 1 and isinstance(op, bufferization.MaterializeInDestinationOp)


def _visits_every_element(op: linalg.StructuredOp, at: int) -> bool:
    map = op.indexing_maps[at]
    others = (trips for loop, trips in enumerate(op.known_loop_ranges) if loop not in map.dim_positions)
    return map.is_projected_permutation and all(trips not in (0, DYNAMIC) for trips in others)


def _writes_whole_tensor(op: vector.TransferWriteOp) -> bool:
    return (
        not op.has_any_mask
        and op.permutation_map.is_identity
        and op.vector_type.shape == op.base.shaped_type.shape
        and all(index.constant_int == 0 for index in op.indices)
    )


def reads_in_step(op: Operation, read: int, written: int) -> bool:
    """Whether the op reads an element of one operand only just before it writes the same element of another."""
    if not isinstance(op, linalg.StructuredOp) or not 0 <= read < len(op.inputs):
        return False
    maps = op.indexing_maps
    return maps[read] is maps[written] and maps[written].is_permutation
