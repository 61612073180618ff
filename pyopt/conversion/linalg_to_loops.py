"""Lowers structured ops on buffers to `scf.for` nests around loads, the body, and stores."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import affine, arith, memref, scf
from pyopt.dialects.affine.rewrites import APPLY_PATTERNS
from pyopt.dialects.linalg import MemRefLike, StructuredOp, is_buffer
from pyopt.dialects.memref.rewrites import MEMREF_DIM_PATTERNS
from pyopt.dialects.scf.building import enter_loops
from pyopt.dialects.tensor.rewrites import TENSOR_DIM_PATTERNS
from pyopt.ir import AffineMap, Builder, Operation, Value
from pyopt.passes.greedy import GreedyPass
from pyopt.rewrite import Rewriter, pattern


def _subscripts(builder: Builder, map: AffineMap, point: Sequence[Value]) -> list[Value]:
    return [
        arith.as_value(builder, affine.composed_apply(builder, map.with_results([expr]), point))
        if loop is None
        else point[loop]
        for expr, loop in zip(map.results, map.dim_positions)
    ]


def _load(builder: Builder, buffer: Value, subscripts: Sequence[Value]) -> Value:
    if isinstance(buffer.type, MemRefLike):
        return buffer.type.load(builder, buffer, subscripts)
    return builder(memref.LoadOp(buffer, subscripts))


def _store(builder: Builder, value: Value, buffer: Value, subscripts: Sequence[Value]) -> None:
    if isinstance(buffer.type, MemRefLike):
        buffer.type.store(builder, value, buffer, subscripts)
    else:
        builder.insert(memref.StoreOp(value, buffer, subscripts))


def _move_point(op: StructuredOp, rewriter: Rewriter, point: Sequence[Value]) -> None:
    """Inserts what the op does at one point of its loops. This uses up its body."""
    elements = [
        _load(rewriter, operand, _subscripts(rewriter, map, point))
        if is_buffer(operand.type) and op.reads(at)
        else operand
        for at, (operand, map) in enumerate(zip(op.operands, op.indexing_maps))
    ]
    targets = [_subscripts(rewriter, map, point) for map in op.output_maps]
    for index in op.index_ops:
        rewriter.replace(index, point[index.dim])
    for value, buffer, subscripts in zip(rewriter.move_body(op.body, elements), op.outputs, targets):
        _store(rewriter, value, buffer, subscripts)


def lower_to_loops(op: StructuredOp, rewriter: Rewriter) -> list[scf.ForOp]:
    """Replaces an op on buffers by a loop nest. Gives the loops, outermost first."""
    loops = enter_loops(rewriter.move_to(op), op.loop_ranges(rewriter))
    _move_point(op, rewriter, [loop.induction_variable for loop in loops])
    rewriter.move_to(op).erase(op)
    return loops


@pattern(StructuredOp)
def structured_to_loops(op: StructuredOp, rewriter: Rewriter) -> bool:
    if not op.has_buffer_semantics:
        return False
    lower_to_loops(op, rewriter)
    return True


class ConvertLinalgToLoops(GreedyPass, name="convert-linalg-to-loops"):
    """Lower linalg ops on buffers to scf.for loops."""

    def run(self, op: Operation) -> None:
        self.rewrite(op, [structured_to_loops, *MEMREF_DIM_PATTERNS, *TENSOR_DIM_PATTERNS, *APPLY_PATTERNS])
