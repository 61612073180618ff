"""Reductions along one axis, and `tosa.argmax`."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from pyopt.conversion.tosa_common.elements import Scalars, is_float, is_unsigned, limits
from pyopt.conversion.tosa_common.lowering import TosaBuilder, refuse
from pyopt.conversion.tosa_to_linalg.elementwise import ignores_nans
from pyopt.conversion.tosa_to_linalg.tables import lowers
from pyopt.dialects import arith, linalg, tensor, tosa
from pyopt.dialects.common.shaped.reshapes import groups_of_lengths
from pyopt.ir import DYNAMIC, AffineMap, Builder, FloatType, Operation, TensorType, Type, Value, bf16, f32, i1

Combine = Callable[[Scalars, Value, Value], Value]


def _rule(op: Operation, element: Type) -> tuple[float, Combine]:
    """Where a reduction starts, and how it takes in an element."""
    unsigned = is_unsigned(op.operands[0])
    least, greatest = limits(element, unsigned)
    if isinstance(op, tosa.ReduceAllOp | tosa.ReduceAnyOp) and element is not i1:
        raise refuse(op, "TOSA defines it only for booleans")
    rules: dict[type, tuple[float, Combine]] = {
        tosa.ReduceSumOp: (0, Scalars.add),
        tosa.ReduceProductOp: (1, Scalars.multiply),
        tosa.ReduceMaxOp: (least, lambda f, x, y: f.maximum(x, y, unsigned)),
        tosa.ReduceMinOp: (greatest, lambda f, x, y: f.minimum(x, y, unsigned)),
        tosa.ReduceAllOp: (1, lambda f, x, y: f(arith.AndIOp, x, y)),
        tosa.ReduceAnyOp: (0, lambda f, x, y: f(arith.OrIOp, x, y)),
    }
    return rules[type(op)]


def _without_axis(b: TosaBuilder, input: Value, axis: int) -> tuple[TensorType, list[Value]]:
    """The type that is left, and its open sizes."""
    type = input.tensor_type
    sizes = [b.dim(input, dim) for dim in type.dynamic_dims if dim != axis]
    return TensorType(type.shape[:axis] + type.shape[axis + 1 :], type.element), sizes


@lowers(tosa.ReduceSumOp, tosa.ReduceProductOp, tosa.ReduceMaxOp, tosa.ReduceMinOp, tosa.ReduceAllOp, tosa.ReduceAnyOp)
def reduce(op: Any, b: TosaBuilder, input: Value) -> Value:
    type, sizes = _without_axis(b, input, op.axis)
    start, combine = _rule(op, type.element)
    running = f32 if isinstance(op, tosa.ReduceSumOp) and type.element is bf16 else type.element
    init = b.fill(start, b.empty(type.with_element(running), sizes))
    if ignores_nans(op):
        return _with_axis(b, _reduce_numbers(b, input, init, op.axis, combine, sizes), op.axis)

    def body(builder: Builder, args: Sequence[Value]) -> Value:
        return combine(Scalars(builder), arith.convert(builder, args[0], running), args[1])

    result = b(linalg.ReduceOp.build([input], [init], [op.axis], body))
    if running is not type.element:
        result = b.map([result], b.empty(type, sizes), lambda f, x: f.convert(x, type.element))
    return _with_axis(b, result, op.axis)


def _reduce_numbers(
    b: TosaBuilder, input: Value, init: Value, axis: int, combine: Combine, sizes: list[Value]
) -> Value:
    """Skips NaNs, but gives one if there is nothing else."""

    def body(builder: Builder, args: Sequence[Value]) -> list[Value]:
        f, (x, _, best, has_only_nans) = Scalars(builder), args
        combined, is_nan = combine(f, x, best), f.is_nan(x)
        return [f.select(is_nan, best, combined), f(arith.AndIOp, has_only_nans, is_nan)]

    type = init.tensor_type
    flags = b.fill(b.constant(1, i1), b.empty(type.with_element(i1), sizes))
    best, has_only_nans = b.insert(linalg.ReduceOp.build([input, input], [init, flags], [axis], body)).results
    nans = b.fill(b.constant(math.nan, type.element), b.empty(type, sizes))
    return b(linalg.SelectOp([has_only_nans, nans, best], b.empty(type, sizes)))


def _with_axis(b: TosaBuilder, reduced: Value, axis: int) -> Value:
    shape = reduced.tensor_type.shape
    sizes = [b.dim(reduced, dim) if size == DYNAMIC else size for dim, size in enumerate(shape)]
    for _ in reduced.tensor_type.dynamic_dims:
        b.index(1)  # MLIR's output has this dead constant, and users' CHECK lines match it.
    groups = groups_of_lengths(2 if dim == min(axis, len(shape) - 1) else 1 for dim in range(len(shape)))
    return b(tensor.ExpandShapeOp.build(reduced, groups, [*sizes[:axis], 1, *sizes[axis:]]))


@lowers(tosa.ArgMaxOp)
def argmax(op: tosa.ArgMaxOp, b: TosaBuilder, input: Value) -> Value:
    """The first of equal elements wins. A NaN is greater than any number, unless NaNs are ignored."""
    (type, sizes), position = _without_axis(b, input, op.axis), b.type_of(op.result).element
    unsigned, element = is_unsigned(op.input), type.element
    skips_nans = ignores_nans(op) and isinstance(element, FloatType) and element.format.has_nan

    def body(f: Scalars, x: Value, best_at: Value, best: Value) -> list[Value]:
        at = f.convert(f.position(op.axis), position)
        if not is_float(x):
            wins = f.compare(x, "ugt" if unsigned else "sgt", best)
        elif skips_nans:
            is_first_number = f(arith.AndIOp, f.is_nan(best), f.compare(x, "ord", x))
            wins = f(arith.OrIOp, f.compare(x, "ogt", best), is_first_number)
        else:
            wins = f(arith.AndIOp, f.compare(x, "ugt", best), f.compare(best, "ord", best))
        best = f.select(wins, x, best)
        return [f.select(wins, at, best_at), best]

    positions = b.fill(0, b.empty(type.with_element(position), sizes))
    bests = b.fill(math.nan if skips_nans else limits(element, unsigned)[0], b.empty(type, sizes))
    all_loops = AffineMap.identity(type.rank + 1)
    return b.structured([input], [positions, bests], [all_loops, *[all_loops.drop_results([op.axis])] * 2], body)[0]
