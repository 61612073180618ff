"""Picks the linalg ops on buffers that are worth tuning and safe to reorder, and what each absorbs."""

from __future__ import annotations

import math
from collections.abc import Iterable

from pyopt.analysis.alias import AliasAnalysis
from pyopt.dialects import linalg, memref
from pyopt.ir import DYNAMIC, UNIT, FloatType, MemRefType, Operation, Type, Value, bit_width, i1
from pyopt.ir.affine import Const, Dim
from pyopt.ir.affine_simplify import linear_coefficients
from pyopt.passes.base import TuningPass
from pyopt.rewrite import Rewriter
from pyopt.schedule.convolutions.windows import has_window
from pyopt.schedule.kernels import EPILOGUE, MAIN, PROLOGUE
from pyopt.schedule.lookups import LOOKUPS, tables_of
from pyopt.schedule.overlap import FROM_TENSORS, doubts_about, guard
from pyopt.transforms.linalg.generalize import generalize
from pyopt.transforms.linalg.operands import erase_inputs
from pyopt.transforms.linalg.vectorization import can_vectorize_body, is_lane_type

_LEAST_POINTS = 8
"""A smaller nest is left to LLVM, which unrolls it."""


class SelectKernels(TuningPass, name="schedule-select-kernels"):
    """Mark the linalg ops to tune, and the fill and the in-place update that each contraction absorbs."""

    def run(self, op: Operation) -> None:
        aliases = AliasAnalysis(op)
        chosen = [kernel for each in op.find(linalg.StructuredOp) if (kernel := _select(each, aliases))]
        for each in chosen:
            if (
                each.reduction_loops
                and len(each.outputs) == 1
                and (linalg.match_product(each.body) or has_window(each))
            ):
                _absorb_fill(each, aliases)
                _absorb_update(each, aliases)


def _select(op: linalg.StructuredOp, aliases: AliasAnalysis) -> linalg.GenericOp | None:
    """Where operands may overlap, a test at run time picks the kernel or a copy that keeps its plain loops."""
    doubts = doubts_about(op, aliases) if _is_tunable(op) else None
    op.attrs.pop(FROM_TENSORS, None)
    if doubts is None:
        return None
    kernel = generalize(op, Rewriter(op))
    was_selected = not kernel.attrs.keys().isdisjoint((MAIN, PROLOGUE, EPILOGUE))
    if (doubts.layouts or doubts.pairs) and not was_selected:
        guard(kernel, doubts)
    kernel.attrs[MAIN] = UNIT
    _read_through_output(kernel)
    return kernel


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
    return is_lane_type(type) and bit_width(type) in (1, 8, 16, 32, 64)


def _is_tunable(op: linalg.StructuredOp) -> bool:
    ranges = op.known_loop_ranges
    if op.results or not op.outputs or 0 in ranges or (DYNAMIC not in ranges and math.prod(ranges) < _LEAST_POINTS):
        return False
    for operand in (*op.operands, *tables_of(op)):
        if linalg.container(operand.type) and not (
            isinstance(operand.type, MemRefType)
            and memref.is_strided(operand.type)
            and _is_machine_element(operand.type.element)
        ):
            return False
    if any(linear_coefficients(expr, op.num_loops, 0) is None for map in op.indexing_maps for expr in map.results):
        return False
    return _has_tunable_body(op) and _writes_each_element_once(op)


def _has_tunable_body(op: linalg.StructuredOp) -> bool:
    if linalg.match_product(op.body) and any(arg.type is i1 for arg in op.body.args):
        return False  # Contractions are planned and packed in whole bytes.
    return can_vectorize_body(op, LOOKUPS) and all(
        isinstance(each, LOOKUPS) or each.is_speculatable() for each in op.body
    )


def _writes_each_element_once(op: linalg.StructuredOp) -> bool:
    """Whether the outputs are indexed by just the parallel loops, as the iterator types promise."""
    wanted = {loop for loop in op.parallel_loops if op.known_loop_ranges[loop] != 1}
    for map in op.output_maps:
        if not all(isinstance(expr, Dim | Const) for expr in map.results):
            return False
        if {loop for loop in map.dim_positions if loop is not None and op.known_loop_ranges[loop] != 1} != wanted:
            return False
    return True


def _is_apart_from(output: Value, others: Iterable[Value], aliases: AliasAnalysis) -> bool:
    return not any(aliases.may_overlap(output, other) for other in others if isinstance(other.type, MemRefType))


def _updates_whole(op: Operation | None, buffer: Value) -> bool:
    return (
        isinstance(op, linalg.GenericOp)
        and MAIN in op.attrs
        and op.is_all_parallel
        and list(op.outputs) == [buffer]
        and op.output_maps[0].is_permutation
        and not op.index_ops
        and not any(isinstance(each, LOOKUPS) for each in op.body)
    )


def _absorb_fill(main: linalg.GenericOp, aliases: AliasAnalysis) -> None:
    (output,) = main.outputs
    fill = main.prev
    while fill is not None and (fill.is_pure or isinstance(fill, memref.Allocation)):
        fill = fill.prev
    if not (_updates_whole(fill, output) and main.output_maps[0].is_projected_permutation):
        return
    assert isinstance(fill, linalg.GenericOp)
    # A constant, a bias or a copy, but no transpose, which a register tile would have to gather.
    inner = fill.output_maps[0].dim_positions[-1:]
    is_in_order = not any(loop in inner for map in fill.input_maps for loop in map.dim_positions[:-1])
    is_plain = fill.body.first is fill.body.last or not any(linalg.container(value.type) for value in fill.inputs)
    if (
        is_in_order
        and is_plain
        and not fill.reads(len(fill.inputs))
        and _is_apart_from(output, [*main.inputs, *fill.inputs], aliases)
    ):
        fill.move_before(main)
        fill.attrs[PROLOGUE] = fill.attrs.pop(MAIN)


def _absorb_update(main: linalg.GenericOp, aliases: AliasAnalysis) -> None:
    (output,) = main.outputs
    between, update = [], main.next
    while update is not None and (update.is_pure or isinstance(update, memref.DeallocOp)) and not update.is_terminator:
        between.append(update)
        update = update.next
    if not (_updates_whole(update, output) and main.output_maps[0].is_projected_permutation):
        return
    assert isinstance(update, linalg.GenericOp)
    if _is_apart_from(output, [*main.inputs, *update.inputs], aliases):
        for op in reversed(between):
            if isinstance(op, memref.DeallocOp):
                op.move_after(update)
        update.attrs[EPILOGUE] = update.attrs.pop(MAIN)
