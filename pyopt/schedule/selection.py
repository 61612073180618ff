"""Picks the linalg ops on buffers that are worth tuning and safe to reorder, and what each absorbs."""

from __future__ import annotations

import math
from collections.abc import Iterable

from pyopt.dialects import linalg, memref
from pyopt.ir import DYNAMIC, UNIT, FloatType, MemRefType, Operation, Type, Value, bit_width
from pyopt.ir.affine import Const, Dim
from pyopt.ir.affine_simplify import linear_coefficients
from pyopt.passes import Pass
from pyopt.passes.linalg.generalize import generalize
from pyopt.passes.linalg.operands import erase_inputs
from pyopt.passes.linalg.vectorization import can_vectorize_body, is_lane_type
from pyopt.rewrite import Rewriter
from pyopt.schedule.kernels import EPILOGUE, MAIN, PROLOGUE

_LEAST_POINTS = 8
"""A smaller nest is left to LLVM, which unrolls it."""


class SelectKernels(Pass, name="schedule-select-kernels"):
    """Mark the linalg ops to tune, and the fill and the in-place update that each contraction absorbs."""

    def run(self, op: Operation) -> None:
        chosen = [_as_generic(each) for each in op.find(linalg.StructuredOp) if _is_tunable(each)]
        for each in chosen:
            each.attrs[MAIN] = UNIT
            _read_through_output(each)
        for each in chosen:
            if each.reduction_loops and len(each.outputs) == 1 and linalg.match_product(each.body):
                _absorb_fill(each)
                _absorb_update(each)


def _as_generic(op: linalg.StructuredOp) -> linalg.GenericOp:
    return op if isinstance(op, linalg.GenericOp) else generalize(op, Rewriter(op))


def _read_through_output(op: linalg.GenericOp) -> None:
    """ins(x) outs(x) -> outs(x), so that an update in place has one form."""
    accesses = list(zip(op.operands, op.indexing_maps))
    repeats = [at for at in range(len(op.inputs)) if accesses[at] == accesses[-1]]
    for at in repeats:
        op.body.args[at].replace_uses(op.body.args[-1])
    erase_inputs(op, Rewriter(op), repeats)


def _is_machine_element(type: Type) -> bool:
    if isinstance(type, FloatType):
        return type.name in ("f16", "bf16", "f32", "f64")
    return is_lane_type(type) and bit_width(type) in (8, 16, 32, 64)


def _is_tunable(op: linalg.StructuredOp) -> bool:
    ranges = op.known_loop_ranges
    if op.results or not op.outputs or 0 in ranges or (DYNAMIC not in ranges and math.prod(ranges) < _LEAST_POINTS):
        return False
    for operand in op.operands:
        if linalg.container(operand.type) and not (
            isinstance(operand.type, MemRefType)
            and memref.is_strided(operand.type)
            and _is_machine_element(operand.type.element)
        ):
            return False
    if any(linear_coefficients(expr, op.num_loops, 0) is None for map in op.indexing_maps for expr in map.results):
        return False
    return (
        can_vectorize_body(op)
        and all(each.is_speculatable() for each in op.body)
        and _writes_each_element_once(op)
        and not _may_overlap_itself(op)
    )


def _writes_each_element_once(op: linalg.StructuredOp) -> bool:
    """Whether the outputs are indexed by just the parallel loops, as the iterator types promise."""
    wanted = {loop for loop in op.parallel_loops if op.known_loop_ranges[loop] != 1}
    for output, map in zip(op.outputs, op.output_maps):
        if not all(isinstance(expr, Dim | Const) for expr in map.results):
            return False
        if {loop for loop in map.dim_positions if loop is not None and op.known_loop_ranges[loop] != 1} != wanted:
            return False
        if not _is_injective(output.memref_type):
            return False
    return True


def _is_injective(type: MemRefType) -> bool:
    """False for a static layout in which two subscripts may name one element."""
    dims = [(stride, size) for stride, size in zip(memref.strides_and_offset(type).strides, type.shape) if size != 1]
    reach = 0
    for stride, size in sorted((abs(stride), size) for stride, size in dims if stride != DYNAMIC):
        if stride <= reach:
            return False
        reach += stride * (size - 1 if size != DYNAMIC else 1)
    return True


def _identity(value: Value) -> object:
    root = memref.underlying(value)
    return root.op.global_name if isinstance(root.op, memref.GetGlobalOp) else root


def _may_overlap_itself(op: linalg.StructuredOp) -> bool:
    """Whether one point of the loops may use an element that another writes, so that their order shows."""
    accesses = list(zip(op.operands, op.indexing_maps))
    for at in op.init_span():
        for other, access in enumerate(accesses):
            is_same_buffer = other != at and _identity(access[0]) == _identity(accesses[at][0])
            if is_same_buffer and (access != accesses[at] or op.reduction_loops):
                return True
    return False


def _is_apart_from(output: Value, others: Iterable[Value]) -> bool:
    """Whether no other memref can overlap `output`. Two arguments of a function might."""

    def is_own(value: Value) -> bool:
        return isinstance(memref.underlying(value).op, memref.Allocation)

    def is_foreign(value: Value) -> bool:
        root = memref.underlying(value)
        is_argument = (
            root.op is None
            and root.block
            and root.block.is_entry
            and root.block.parent_op
            and root.block.parent_op.is_isolated
        )
        return bool(is_argument) or isinstance(root.op, memref.GetGlobalOp)

    return all(
        memref.underlying(other) is not memref.underlying(output)
        and ((is_own(output) and (is_own(other) or is_foreign(other))) or (is_foreign(output) and is_own(other)))
        for other in others
        if isinstance(other.type, MemRefType)
    )


def _updates_whole(op: Operation | None, buffer: Value) -> bool:
    return (
        isinstance(op, linalg.GenericOp)
        and MAIN in op.attrs
        and op.is_all_parallel
        and list(op.outputs) == [buffer]
        and op.output_maps[0].is_permutation
        and not op.index_ops
    )


def _absorb_fill(main: linalg.GenericOp) -> None:
    (output,) = main.outputs
    fill = main.prev
    while fill is not None and (fill.is_pure or isinstance(fill, memref.Allocation)):
        fill = fill.prev
    if not (_updates_whole(fill, output) and main.output_maps[0].is_projected_permutation):
        return
    assert isinstance(fill, linalg.GenericOp)
    is_uniform = not any(
        isinstance(value.type, MemRefType) and fill.reads(at) for at, value in enumerate(fill.operands)
    )
    if is_uniform and _is_apart_from(output, main.inputs):
        fill.move_before(main)
        fill.attrs[PROLOGUE] = fill.attrs.pop(MAIN)


def _absorb_update(main: linalg.GenericOp) -> None:
    (output,) = main.outputs
    between, update = [], main.next
    while update is not None and (update.is_pure or isinstance(update, memref.DeallocOp)) and not update.is_terminator:
        between.append(update)
        update = update.next
    if not (_updates_whole(update, output) and main.output_maps[0].is_projected_permutation):
        return
    assert isinstance(update, linalg.GenericOp)
    if _is_apart_from(output, [*main.inputs, *update.inputs]):
        for op in reversed(between):
            if isinstance(op, memref.DeallocOp):
                op.move_after(update)
        update.attrs[EPILOGUE] = update.attrs.pop(MAIN)
