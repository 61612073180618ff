"""Lowers structured ops on buffers to nests of loops around loads, the body, and stores."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from pyopt.dialects import affine, arith, memref, scf
from pyopt.dialects.affine import Applied
from pyopt.dialects.affine.rewrites import APPLY_PATTERNS
from pyopt.dialects.affine.roles import SYMBOL, Roles
from pyopt.dialects.arith import index_math
from pyopt.dialects.linalg import MemRefLike, StructuredOp, is_buffer
from pyopt.dialects.memref.rewrites import MEMREF_DIM_PATTERNS
from pyopt.dialects.scf.building import enter_loops
from pyopt.dialects.tensor.rewrites import TENSOR_DIM_PATTERNS
from pyopt.ir import AffineMap, Builder, Operation, Value
from pyopt.ir.affine import Symbol
from pyopt.passes.greedy import GreedyPass
from pyopt.rewrite import Rewriter, pattern


def _subscripts(builder: Builder, map: AffineMap, point: Sequence[Value]) -> list[Value]:
    return [
        arith.as_value(builder, affine.composed_apply(builder, map.with_results([expr]), point))
        if loop is None
        else point[loop]
        for expr, loop in zip(map.results, map.dim_positions)
    ]


def _load(builder: Builder, buffer: Value, subscripts: Sequence[Value], is_affine: bool) -> Value:
    if isinstance(buffer.type, MemRefLike):
        return buffer.type.load(builder, buffer, subscripts)
    if is_affine:
        return builder(affine.AffineLoadOp(buffer, subscripts, map=AffineMap.identity(len(subscripts))))
    return builder(memref.LoadOp(buffer, subscripts))


def _store(builder: Builder, value: Value, buffer: Value, subscripts: Sequence[Value], is_affine: bool) -> None:
    if isinstance(buffer.type, MemRefLike):
        buffer.type.store(builder, value, buffer, subscripts)
    elif is_affine:
        builder.insert(affine.AffineStoreOp(value, buffer, subscripts, map=AffineMap.identity(len(subscripts))))
    else:
        builder.insert(memref.StoreOp(value, buffer, subscripts))


def _move_point(op: StructuredOp, rewriter: Rewriter, point: Sequence[Value], is_affine: bool = False) -> None:
    """Inserts what the op does at one point of its loops, and erases it."""
    elements = [
        _load(rewriter, operand, _subscripts(rewriter, map, point), is_affine)
        if is_buffer(operand.type) and op.reads(at)
        else operand
        for at, (operand, map) in enumerate(zip(op.operands, op.indexing_maps))
    ]
    targets = [_subscripts(rewriter, map, point) for map in op.output_maps]
    for index in op.index_ops:
        rewriter.replace(index, point[index.dim])
    for value, buffer, subscripts in zip(rewriter.move_body(op.body, elements), op.outputs, targets):
        _store(rewriter, value, buffer, subscripts, is_affine)
    rewriter.move_to(op).erase(op)


def lower_to_loops(op: StructuredOp, rewriter: Rewriter) -> list[scf.ForOp]:
    """Replaces an op on buffers by a loop nest. Gives the loops, outermost first."""
    loops = enter_loops(rewriter.move_to(op), op.loop_ranges(rewriter))
    _move_point(op, rewriter, [loop.induction_variable for loop in loops])
    return loops


@pattern(StructuredOp)
def structured_to_loops(op: StructuredOp, rewriter: Rewriter) -> bool:
    if not op.has_buffer_semantics:
        return False
    lower_to_loops(op, rewriter)
    return True


@pattern(StructuredOp)
def structured_to_affine_loops(op: StructuredOp, rewriter: Rewriter) -> bool:
    """A size that may not bound an affine loop gives `scf.for` loops, where MLIR gives invalid IR."""
    if not op.has_buffer_semantics:
        return False
    extents, roles, point = op.loop_ranges(rewriter), Roles(), []
    if any(isinstance(extent, Value) and roles(extent) != SYMBOL for extent in extents):
        _move_point(op, rewriter, [loop.induction_variable for loop in enter_loops(rewriter, extents)])
        return True
    for extent in extents:
        end = Applied(AffineMap.constant(extent)) if isinstance(extent, int) else Applied.of([Symbol(0)], [], [extent])
        loop = rewriter.insert(affine.AffineForOp.build(Applied(AffineMap.constant(0)), end))
        rewriter.move_to(rewriter.move_to(loop.body).insert(affine.AffineYieldOp()))
        point.append(loop.induction_variable)
    _move_point(op, rewriter, point, is_affine=True)
    return True


@pattern(StructuredOp)
def structured_to_parallel_loops(op: StructuredOp, rewriter: Rewriter) -> bool:
    """Each run of parallel loops becomes one `scf.parallel`."""
    if not op.has_buffer_semantics:
        return False
    extents, point = index_math.values(rewriter, op.loop_ranges(rewriter)), list[Value]()
    zero, one = arith.constant(rewriter, 0), arith.constant(rewriter, 1)
    for is_parallel, run in groupby(zip(op.iterator_types, extents), lambda loop: loop[0] == "parallel"):
        ends = [extent for _, extent in run]
        if is_parallel:
            loop = rewriter.insert(scf.ParallelOp.build([zero] * len(ends), ends, [one] * len(ends)))
            rewriter.move_to(rewriter.move_to(loop.body).insert(scf.ReduceOp()))
            point += loop.induction_variables()
        else:
            point += [each.induction_variable for each in enter_loops(rewriter, ends)]
    _move_point(op, rewriter, point)
    return True


_TIDYING = [*MEMREF_DIM_PATTERNS, *TENSOR_DIM_PATTERNS, *APPLY_PATTERNS]


class ConvertLinalgToLoops(GreedyPass, name="convert-linalg-to-loops"):
    """Lower linalg ops on buffers to scf.for loops."""

    def run(self, op: Operation) -> None:
        self.rewrite(op, [structured_to_loops, *_TIDYING])


class ConvertLinalgToAffineLoops(GreedyPass, name="convert-linalg-to-affine-loops"):
    """Lower linalg ops on buffers to affine.for loops."""

    def run(self, op: Operation) -> None:
        self.rewrite(op, [structured_to_affine_loops, *_TIDYING])


class ConvertLinalgToParallelLoops(GreedyPass, name="convert-linalg-to-parallel-loops"):
    """Lower linalg ops on buffers to scf.parallel loops, and their reductions to scf.for."""

    def run(self, op: Operation) -> None:
        self.rewrite(op, [structured_to_parallel_loops, *_TIDYING])
