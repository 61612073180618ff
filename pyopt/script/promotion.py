"""Runs the steps that give operands buffers of their own."""

from __future__ import annotations

from pyopt.dialects import linalg, tensor
from pyopt.dialects.transform import promotion as ops
from pyopt.ir import Operation, TensorType
from pyopt.passes.base import warn_unused
from pyopt.script.state import Payload, State, interprets
from pyopt.script.targets import structured_ops
from pyopt.transforms.linalg.allocation import AllocationOptions, Allocator
from pyopt.transforms.linalg.promotion import Promotion, PromotionOptions, promote_tensor
from pyopt.transforms.linalg.refusal import Refusal, refuse


def _promotion(op: ops.PromoteOp, target: linalg.StructuredOp) -> Promotion:
    positions = range(len(target.operands))
    is_full = [*op.use_full_tile_buffers, *[op.use_full_tiles_by_default] * len(positions)]
    options = PromotionOptions(
        op.operands_to_promote or positions,
        [at for at in positions if is_full[at]],
        op.use_original_subview_size,
        op.use_alloca,
        op.alignment,
        op.memory_space,
    )
    return Promotion(target, options)


@interprets(ops.PromoteOp)
def promote(op: ops.PromoteOp, state: State) -> list[Payload]:
    if op.mapping is not None:
        raise Refusal("failed to promote: 'mapping' asks for the memory of a GPU, and pyopt has no gpu dialect")
    targets = structured_ops(op.target, state)
    for promotion in [_promotion(op, target) for target in targets]:
        if promotion.doubt:
            warn_unused(f"full tiles are not used for this op: {promotion.doubt}", promotion.op.loc)
        promotion.run(state.rewriter)
    return [targets]


@interprets(ops.PromoteTensorOp)
def promote_tensors(op: ops.PromoteTensorOp, state: State) -> list[Payload]:
    values = state.values(op.tensor)
    for value in values:
        if not isinstance(value.type, TensorType):
            raise Refusal(f"expected a ranked tensor, but got a value of type '{value.type}'")
        if value.op and (owner := value.op.parent_op) and owner.is_sealed:
            raise refuse(value.op, f"expected a tensor that is not defined inside a '{owner.name}'")
        for user in value.uses:
            if isinstance(user, tensor.ParallelInsertSliceOp) and user.dest is value:
                raise refuse(user, "expected a tensor that is not the shared output of a parallel loop")
    return [[promote_tensor(value, op.memory_space, state.rewriter) for value in values]]


def _leaves_its_block(op: Operation) -> bool:
    users = (user for result in op.results for user in result.uses)
    return any((user is op.block.last and user.is_terminator) or not user.ancestor_in(op.block) for user in users)


@interprets(ops.BufferizeToAllocationOp)
def bufferize_to_allocation(op: ops.BufferizeToAllocationOp, state: State) -> list[Payload]:
    on_stack = op.alloc_op == "memref.alloca"
    options = AllocationOptions(op.memory_space, op.memcpy_op, on_stack, op.bufferize_destination_only, op.emit_dealloc)
    allocator, targets = Allocator(options), state.ops(op.target)
    for target in targets:
        allocator.check(target)
    for target in targets if op.emit_dealloc and not on_stack else ():
        if _leaves_its_block(target):
            warn_unused("'emit_dealloc' frees the buffer of a tensor that is still used after its block", target.loc)
    return [[allocator.run(target) for target in targets if state.exists(target)], allocator.new_ops]
