"""`-tm-tensor-to-loops`, with its patterns for scan and scatter."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversion.tm_tensor.attention import decompose_attention
from pyopt.conversion.tm_tensor.sorting import sort_to_loops, topk_to_loops
from pyopt.dialects import arith, memref, runtime
from pyopt.dialects.arith import index_math
from pyopt.dialects.scf.building import Carried, enter_loops, for_loop, when
from pyopt.dialects.tm_tensor import ScanOp, ScatterOp
from pyopt.ir import Builder, Mixed, Operation, Value
from pyopt.passes.base import Pass
from pyopt.rewrite import Rewriter, apply_once, pattern
from pyopt.rewrite.rules import Pattern


def _enter(b: Builder, sizes: Sequence[Mixed]) -> list[Value]:
    return [loop.induction_variable for loop in enter_loops(b, sizes)]


@pattern(ScanOp)
def scan_to_loops(op: ScanOp, b: Rewriter) -> bool:
    """The loops keep the order of the dimensions, so each step along the scanned one is a whole row of totals."""
    if op.results:
        return False
    (source, totals, accumulator), sizes = op.operands, memref.sizes_of(b, op.inputs[0])
    length, row = sizes[op.dimension], sizes[op.dimension + 1 :]
    zero, one = arith.constant(b, 0), arith.constant(b, 1)

    def step(at: Value, _: Carried) -> Carried:
        previous = b(arith.SubIOp(at, one))
        with b.at():
            inner = _enter(b, row)
            total = b(memref.LoadOp(totals, [*outer, previous, *inner]))
            element = b(memref.LoadOp(source, [*outer, at if op.inclusive else previous, *inner]))
            b.insert(memref.StoreOp(b.clone_body(op.body, [total, element])[0], totals, [*outer, at, *inner]))
        return ()

    with when(b, index_math.compare(b, "sgt", length, 0)):
        last = arith.as_value(b, index_math.subtract(b, length, 1))
        with b.at():
            outer = _enter(b, sizes[: op.dimension])
            with b.at():
                first = [*outer, zero, *_enter(b, row)]
                start = memref.LoadOp(source, first) if op.inclusive else memref.LoadOp(accumulator, op.across(first))
                b.insert(memref.StoreOp(b(start), totals, first))
            for_loop(b, 1, length, 1, (), step)
            end = [*outer, last, *_enter(b, row)]
            b.insert(memref.StoreOp(b(memref.LoadOp(totals, end)), accumulator, op.across(end)))
    return b.erase(op)


def _check_slice(b: Builder, op: ScatterOp, offsets: Sequence[Mixed], extents: Sequence[Mixed]) -> None:
    for dim, (offset, extent, size) in enumerate(zip(offsets, extents, memref.sizes_of(b, op.outputs[0]))):
        room = index_math.subtract(b, size, extent)
        fits = b(arith.AndIOp(index_math.compare(b, "sle", 0, offset), index_math.compare(b, "sle", offset, room)))
        message = f"'{op.name}' writes a slice of {{}} at index {{}} of dimension {dim}, whose size is {{}}"
        b.insert(runtime.CheckOp(fits, index_math.values(b, [extent, offset, size]), message=message))


def lowerings(checks_indices: bool) -> list[Pattern]:
    @pattern(ScatterOp)
    def scatter_to_loops(op: ScatterOp, b: Rewriter) -> bool:
        if op.results:
            return False
        (updates, indices, target), sizes = op.operands, memref.sizes_of(b, op.inputs[0])
        with b.at():
            (slice,) = _enter(b, sizes[:1])
            offsets: list[Mixed] = [0] * target.shaped_type.rank
            for column, dim in enumerate(op.dimension_map):
                offsets[dim] = index_math.as_index(b, b(memref.LoadOp(indices, [slice, arith.constant(b, column)])))
            if checks_indices:
                _check_slice(b, op, offsets, op.padded(sizes, 1))
            point = [slice, *_enter(b, sizes[1:])]
            within: list[Mixed] = op.padded(point, 0)
            place = index_math.values(b, [index_math.add(b, *pair) for pair in zip(offsets, within)])
            (combined,) = b.clone_body(op.body, [b(memref.LoadOp(updates, point)), b(memref.LoadOp(target, place))])
            b.insert(memref.StoreOp(combined, target, place))
        return b.erase(op)

    return [scan_to_loops, scatter_to_loops, sort_to_loops, topk_to_loops, decompose_attention]


class TMTensorToLoops(Pass, name="tm-tensor-to-loops"):
    """Lower tm_tensor ops on memrefs to scf loops, and attention to structured ops."""

    rounds_differently = True

    def run(self, op: Operation) -> None:
        apply_once(op, lowerings(self.settings.runtime_checks))
