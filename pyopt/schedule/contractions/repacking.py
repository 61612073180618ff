"""Packs the operand that all blocks of a chain share, such as the keys of a head, once for all of them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from itertools import takewhile

from pyopt.define import ViewLike
from pyopt.dialects import memref, scf
from pyopt.dialects.arith import index_math
from pyopt.dialects.scf import building
from pyopt.ir import READ, Builder, Mixed, Operation, Value, bit_width, i8
from pyopt.ir.effects import all_effects, erase_dead_ops
from pyopt.passes.base import TuningPass
from pyopt.passes.target import LINE_BYTES
from pyopt.rewrite import Rewriter
from pyopt.schedule.rows.blocks import BLOCKS


class HoistPacking(TuningPass, name="schedule-hoist-packing"):
    """Fill before a loop over blocks of rows each scratch buffer that all its iterations would fill alike."""

    def run(self, op: Operation) -> None:
        loops = [loop for loop in op.find(scf.ForOp) if BLOCKS in loop.attrs]
        for scratch in dict.fromkeys(each for loop in loops for each in loop.find(memref.AllocOp)):
            if writers := _writers(scratch):
                around = takewhile(lambda outer: isinstance(outer, scf.ForOp | scf.IfOp), scratch.ancestors())
                nest = [outer for outer in around if isinstance(outer, scf.ForOp)][::-1]
                inner = [loop for loop in nest if BLOCKS not in loop.attrs]
                for depth, loop in enumerate(nest):
                    between = [each for each in nest[depth:] if each in inner]
                    if BLOCKS in loop.attrs and _is_alike_in(loop, between, scratch, writers):
                        _hoist(loop, between, scratch, writers)
                        break
        for loop in loops:
            del loop.attrs[BLOCKS]
        if loops:
            erase_dead_ops(op)


def _is_view_of(value: Value | None, buffer: Value) -> bool:
    while value is not None and isinstance(value.op, ViewLike):
        value = value.op.view_source
    return value is buffer


def _writers(scratch: memref.AllocOp) -> list[Operation]:
    """The ops that fill a static buffer and change nothing else, if they come first, and the rest only read it."""
    buffer = scratch.result
    frees = [user for user in buffer.users if isinstance(user, memref.DeallocOp)]
    if scratch.operands or buffer.memref_type.layout or len(frees) != 1 or frees[0].parent is not scratch.parent:
        return []
    writers, is_read, op = [], False, scratch.next
    while op is not None and op is not frees[0]:
        effects = all_effects(op)
        if effects is None:
            return []
        changed = [_is_view_of(value, buffer) for kind, value in effects if kind != READ]
        if any(changed):
            if is_read or not all(changed):
                return []
            writers.append(op)
        elif any(_is_view_of(value, buffer) for _, value in effects):
            is_read = True
        op = op.next
    return writers


def _needs(op: Operation) -> list[Value]:
    return [*op.operands, *(value for region in op.regions for value in region.captures())]


def _is_alike_in(
    loop: scf.ForOp, between: Sequence[scf.ForOp], scratch: Operation, writers: Sequence[Operation]
) -> bool:
    """Whether what the buffer gets depends on nothing in the loop but the counters of the loops `between`."""

    def follows(values: Sequence[Value], known: set[Value]) -> bool:
        pending = list(values)
        while pending:
            value = pending.pop()
            if value not in known and loop.defines(value):
                if value.op is None or value.op.regions or not value.op.is_pure:
                    return False
                known.add(value)
                pending += value.op.operands
        return True

    bounds = [bound for each in between for bound in each.operands]
    counters = {scratch.result, *(each.induction_variable for each in between)}
    return follows(bounds, set()) and follows([value for op in writers for value in _needs(op)], counters)


def _hoist(
    loop: scf.ForOp, between: Sequence[scf.ForOp], scratch: memref.AllocOp, writers: Sequence[Operation]
) -> None:
    """One buffer before the loop has a slot for each iteration of the loops `between`."""
    builder, type = Builder(loop), scratch.result.memref_type
    copies: dict[Value, Value] = {}

    def copied(value: Value) -> Value:
        if value not in copies and loop.defines(value):
            assert value.op is not None
            for operand in value.op.operands:
                copied(operand)
            builder.clone(value.op, copies)
        return copies.get(value, value)

    bounds = [[copied(each) for each in (inner.lower_bound, inner.upper_bound, inner.step)] for inner in between]
    strides: list[Mixed] = [-(-type.count * -(-bit_width(type) // 8) // LINE_BYTES) * LINE_BYTES]
    for lower, upper, step in reversed(bounds):
        strides.insert(0, index_math.multiply(builder, strides[0], index_math.count_trips(builder, lower, upper, step)))
    store = builder(memref.AllocOp.build([strides[0]], i8, alignment=LINE_BYTES))
    Builder().move_after(loop).insert(memref.DeallocOp(store))

    def slot(builder: Builder, counters: Sequence[Mixed]) -> Value:
        shift: Mixed = 0
        for counter, (lower, _, step), stride in zip(counters, bounds, strides[1:]):
            shift = index_math.add(
                builder,
                shift,
                index_math.multiply(builder, index_math.count_trips(builder, lower, counter, step), stride),
            )
        return builder(memref.ViewOp(store, *index_math.values(builder, [shift]), [], type=type))

    with ExitStack() as nest:
        counters = index_math.values(builder, [nest.enter_context(building.loop(builder, *each)) for each in bounds])
        copies.update(zip((inner.induction_variable for inner in between), counters))
        copies[scratch.result] = slot(builder, counters)
        for op in writers:
            for value in _needs(op):
                copied(value)
            builder.clone(op, copies)
    for op in [*writers, *(user for user in scratch.result.users if isinstance(user, memref.DeallocOp))]:
        op.erase()
    rewriter = Rewriter(scratch)
    rewriter.replace(scratch, slot(rewriter, [inner.induction_variable for inner in between]))
