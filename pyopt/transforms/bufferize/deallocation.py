"""`-buffer-deallocation-pipeline`: frees the buffers of any program on memrefs."""

from __future__ import annotations

from collections.abc import Iterator

from pyopt.analysis.control_flow import exits, yields_results
from pyopt.define import Branch, CallLike, ViewLike
from pyopt.dialects import bufferization, func, memref
from pyopt.ir import FREE, Operation, Value, is_memref
from pyopt.passes.base import InertOption, Pass
from pyopt.transforms.bufferize.buffer_ops import lower_buffer_ops
from pyopt.transforms.bufferize.ownership import free_buffers

_MAKERS = memref.AllocOp, memref.ReallocOp, bufferization.CloneOp, CallLike


def _out_of_sight(op: Operation) -> Iterator[Value]:
    """The buffers that an op frees itself, or that stay in use through something that is not a memref."""
    yield from (value for kind, value in op.effects() or () if kind == FREE and value is not None)
    if isinstance(op, memref.StoreOp):
        yield op.value
    elif isinstance(op, bufferization.DeallocOp):
        yield from op.memrefs
    elif op.dialect == "builtin" or isinstance(op, memref.ExtractAlignedPointerAsIndexOp | bufferization.ToTensorOp):
        yield from op.operands
    elif isinstance(op, memref.ViewOp) and _is_passed_on(op.result):
        yield op.source  # The view has another address, so it could not be told from other buffers.
    elif "bufferization.manual_deallocation" in op.attrs:
        yield from op.results


def _is_passed_on(view: Value) -> bool:
    """Whether a view, or a view of it, goes on under a name that may also stand for other memory."""
    pending = [view]
    while pending:
        for user in pending.pop().uses:
            if isinstance(user, ViewLike):
                pending.append(user.results[0])
            elif user.is_terminator or any(map(is_memref, user.result_types)):
                return True
    return False


def _sources(value: Value) -> list[Value]:
    """The values that a memref may be a view of."""
    op, block = value.op, value.block
    if isinstance(op, _MAKERS) or block is None:
        return []
    if isinstance(op, ViewLike):
        return [op.view_source]
    if op is not None and yields_results(op):
        return [end.operands[value.index] for end in exits(op)]
    if op is None and not block.is_entry:
        branches = (branch for branch in block.uses if isinstance(branch, Branch))
        edges = ((branch, at) for branch in branches for at, to in enumerate(branch.successors) if to is block)
        return [branch.successor_operands(at)[value.index] for branch, at in edges]
    op = op or block.parent_op
    if op is None or op.is_isolated:
        return []
    return [*op.operands, *(operand for end in exits(op) for operand in end.operands)]


def _unfreed_buffers(function: func.FuncOp) -> set[Value]:
    ops = function.walk()
    pending = [value for op in ops for value in _out_of_sight(op)]
    managed_by_hand = set()
    while pending:
        value = pending.pop()
        if is_memref(value.type) and value not in managed_by_hand:
            managed_by_hand.add(value)
            pending += _sources(value)
    return {result for op in ops if isinstance(op, _MAKERS) for result in op.results} - managed_by_hand


class BufferDeallocation(Pass, name="buffer-deallocation-pipeline"):
    """Free each buffer after its last use. A function never frees its arguments, and its caller frees its results."""

    private_function_dynamic_ownership = InertOption(False, "private functions are treated as public ones")

    def run(self, op: Operation) -> None:
        for function in op.find(func.FuncOp):
            results = [at for at, type in enumerate(function.return_types) if is_memref(type)]
            free_buffers(function, _unfreed_buffers(function), results)
        lower_buffer_ops(op, clones=False)
