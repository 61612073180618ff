"""Spares the sweep with which a masked softmax asks whether all of a row is masked: the row's maximum tells."""

from __future__ import annotations

import math

from pyopt.dialects import arith, linalg
from pyopt.ir import AffineMap, FloatAttr, Operation, Value
from pyopt.ir.affine import Const, Dim
from pyopt.passes.base import TuningPass
from pyopt.rewrite import Rewriter
from pyopt.schedule.graph.destinations import fill_value
from pyopt.schedule.graph.products import has_direct_maps
from pyopt.transforms.loops.reductions import match_reduction


class ReuseMaxima(TuningPass, name="schedule-reuse-maxima"):
    """Replace a test that all elements of a row are minus infinity with that of the row's maximum, if it is at hand."""

    def run(self, op: Operation) -> None:
        for test in op.find(linalg.GenericOp):
            if _tests_all_lowest(test):
                for other in test.inputs[0].users:
                    if isinstance(other, linalg.GenericOp) and _is_maximum_for(other, test):
                        _test_maximum(test, other)
                        break


def _combined(op: linalg.GenericOp, kind: type[Operation]) -> Value | None:
    """The x of a reduction of one input whose step is `kind(x, accumulator)`."""
    if op.is_all_parallel or len(op.inputs) != 1 or not has_direct_maps(op):
        return None
    reduction = match_reduction(op.body.args[1], op.yielded[0])
    return reduction.term if reduction and isinstance(reduction.combiner, kind) else None


def _is_lowest(value: Value) -> bool:
    return isinstance(constant := value.constant, FloatAttr) and constant.number == -math.inf


def _tests_all_lowest(op: linalg.GenericOp) -> bool:
    test = condition.producer(arith.CmpFOp) if (condition := _combined(op, arith.AndIOp)) else None
    if test is None or test.predicate != "oeq" or not _is_lowest(test.rhs):
        return False
    element = widening.operands[0] if (widening := test.lhs.producer(arith.ExtFOp)) else test.lhs
    return element is op.body.args[0] and len(op.body.ops) == 3 + bool(widening)


def _reduced_dims(op: linalg.GenericOp) -> list[bool] | None:
    """For each dimension of the input, if its loops are those of the op, and the result has just the others."""
    loops, shape = op.input_maps[0].dim_positions, op.operand_shapes[0]
    if any(loop is None and size != 1 for loop, size in zip(loops, shape)):
        return None
    kept = set(op.output_maps[0].dim_positions)
    if not kept.isdisjoint(op.reduction_loops) or not kept.issuperset(op.parallel_loops):
        return None
    if any(op.known_loop_ranges[loop] != 1 for loop in op.input_maps[0].unused_dims):
        return None
    return [loop in op.reduction_loops for loop, size in zip(loops, shape) if size != 1]


def _is_maximum_for(op: linalg.GenericOp, test: linalg.GenericOp) -> bool:
    """It must be `maximumf`, which gives NaN for a row that has one."""
    if op.parent is not test.parent or not op.is_before(test) or _combined(op, arith.MaximumFOp) is not op.body.args[0]:
        return False
    start = fill_value(op.outputs[0])
    if start is None or op.inputs[0] is not test.inputs[0]:
        return False
    return _is_lowest(start) and (dims := _reduced_dims(op)) is not None and dims == _reduced_dims(test)


def _test_maximum(test: linalg.GenericOp, maximum: linalg.GenericOp) -> None:
    """all(x == -inf) -> max(x) == -inf"""
    to_own = dict(zip(maximum.input_maps[0].dim_positions, test.input_maps[0].dim_positions))
    loops = [None if loop is None else to_own.get(loop) for loop in maximum.output_maps[0].dim_positions]
    reads = AffineMap(test.num_loops, 0, tuple(Const(0) if loop is None else Dim(loop) for loop in loops))
    maps = [map.project_dims(test.reduction_loops) for map in (reads, test.output_maps[0])]
    iterators = [linalg.PARALLEL] * len(test.parallel_loops)
    Rewriter(test).replace(
        test, linalg.GenericOp.build(maximum.results, test.outputs, maps, iterators, test.regions[0].take())
    )
