"""Finds the buffers that must not be freed for the program: it frees them itself, or uses them out of sight."""

from __future__ import annotations

from collections.abc import Iterator

from pyopt.analysis.alias import handovers
from pyopt.analysis.control_flow import exits
from pyopt.define import CallLike, ReturnLike, ViewLike
from pyopt.dialects import bufferization, memref
from pyopt.ir import ALLOCATE, FREE, WRITE, FloatType, Operation, Value, i1, is_memref
from pyopt.transforms.deallocation.boundaries import Boundaries

MANUAL = "bufferization.manual_deallocation"
"""On an allocation or a free, says that the program sees to the buffer."""

_MOST_DERIVED = 256
"""An address or tensor from which more values are computed is taken to leave its block."""


def freed_by(op: Operation) -> list[Value]:
    if isinstance(op, bufferization.DeallocOp):
        return list(op.memrefs)
    return [value for kind, value in op.effects() or () if kind == FREE and value and is_memref(value.type)]


def new_buffers(op: Operation) -> list[Value]:
    """The results that someone has to free: what the op allocates on the heap, or gets from a callee."""
    buffers = [result for result in op.results if is_memref(result.type)]
    if not buffers or isinstance(op, CallLike):
        return buffers
    effects = () if isinstance(op, memref.AllocaOp) else op.effects() or ()
    return [buffer for buffer in buffers if (ALLOCATE, buffer) in effects]


def managed_by_hand(function: Operation, boundaries: Boundaries) -> set[Value]:
    ops = function.walk()
    sources: dict[Value, list[Value]] = {}
    for op in ops:
        for sender, at, receiver in handovers(op):
            sources.setdefault(receiver, []).append(sender.operands[at])
    found = {memref.underlying(value) for op in ops if MANUAL in op.attrs for value in (*op.results, *freed_by(op))}
    pending = [value for op in ops for value in _out_of_sight(op)]
    for call in filter(boundaries.gets_flags, ops):
        for result in new_buffers(call):
            sources[result] = call.operands
            if boundaries.may_shift_views and (_is_passed_on(result) or call.block.successors):
                pending += call.operands
    seen = set()
    while pending:
        value = pending.pop()
        if is_memref(value.type) and value not in seen:
            seen.add(value)
            pending += sources.get(value) or _possible_sources(value)
    return found | seen


def _possible_sources(value: Value) -> list[Value]:
    """For a memref that no interface explains."""
    op = value.op or (value.block.parent_op if value.block else None)
    if op is None or op.is_isolated or value in new_buffers(op):
        return []
    return [*op.operands, *(operand for end in exits(op) for operand in end.operands)]


def _out_of_sight(op: Operation) -> Iterator[Value]:
    if MANUAL not in op.attrs:
        yield from freed_by(op)
    if isinstance(op, memref.StoreOp):
        yield op.value
    elif op.dialect == "builtin" or isinstance(op, memref.ExtractAlignedPointerAsIndexOp | bufferization.ToTensorOp):
        if any(map(is_memref, op.operand_types)) and _outlives_block(op):
            yield from op.operands
    elif isinstance(op, memref.ViewOp) and _is_passed_on(op.result):
        yield op.source  # The view has another address, so it could not be told from other buffers.


def _outlives_block(op: Operation) -> bool:
    """Whether something computed from the results may be used after the op's block, where a buffer may be freed."""
    derived = list(op.results)
    seen = set(derived)
    for value in derived:
        for user in value.uses:
            around = user.ancestor_in(op.block)
            if around is None or around.is_terminator or len(derived) > _MOST_DERIVED or _may_store(user):
                return True
            makers = [user, *([user.parent_op] if user.is_terminator and user.parent_op else [])]
            results = [result for maker in makers for result in maker.results if result not in seen]
            derived += [
                result for result in results if result.type is not i1 and not isinstance(result.type, FloatType)
            ]
            seen.update(results)
    return False


def _may_store(op: Operation) -> bool:
    """A callee is trusted with an address as it is with a memref."""
    effects = op.effects()
    if effects is None:
        return not isinstance(op, CallLike)
    return any(kind == WRITE and value is not None for kind, value in effects)


def _is_passed_on(view: Value) -> bool:
    """Whether a view, or a view of it, goes on under a name that may also stand for other memory."""
    pending = [view]
    while pending:
        for user in pending.pop().uses:
            if isinstance(user, ViewLike):
                pending.append(user.results[0])
            elif isinstance(user, ReturnLike):
                if sum(map(is_memref, user.operand_types)) > 1:
                    return True
            elif user.is_terminator or any(map(is_memref, user.result_types)):
                return True
    return False
