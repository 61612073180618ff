"""Takes the zero points out of a quantized product, so that dot products can compute the rest.

    sum (a - p) (b - q)  =  sum a b  -  q sum a  -  p sum (b - q)

This holds in integers that wrap around. Each of the last two sums needs the loops of only one input.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from pyopt.dialects import arith, linalg, tensor
from pyopt.ir import AffineMap, Builder, IntegerAttr, Operation, TensorType, Value, i32
from pyopt.ir.affine import Const, Dim
from pyopt.ir.effects import has_no_effects
from pyopt.passes.base import TuningPass
from pyopt.rewrite import Rewriter
from pyopt.schedule.contractions.dot_products import S8, S16, U8, Factor
from pyopt.schedule.graph.arrays import array_of, constant_of, is_constant, over_loops
from pyopt.schedule.graph.destinations import filled, new_init
from pyopt.schedule.kernels import extents_of


class _Side(NamedTuple):
    """A factor of the product: the widened element of a tensor, less a scalar from outside the op."""

    tensor: Value
    map: AffineMap
    factor: Factor
    zero_point: Value | None


class SplitZeroPoints(TuningPass, name="schedule-split-zero-points"):
    """Turn a product of integers less their zero points into a plain contraction, and sums that correct it."""

    def run(self, op: Operation) -> None:
        for each in op.find(linalg.GenericOp):
            if (sides := _match(each)) and _pays(each, *sides):
                _split(each, *sides)


def _match(op: linalg.GenericOp) -> tuple[_Side, _Side] | None:
    if len(op.results) != 1 or not op.reduction_loops or not all(map(has_no_effects, op.body.ops[:-1])):
        return None
    if not op.output_maps[0].is_projected_permutation_with_zeros() or list(op.output_maps[0].unused_dims) != list(
        op.reduction_loops
    ):
        return None
    add, total = op.yielded[0].producer(arith.AddIOp), op.body.args[-1]
    if add is None or total not in add.operands:
        return None
    multiply = add.operands[1 - add.operands.index(total)].producer(arith.MulIOp)
    if multiply is None:
        return None
    first, second = (_side(op, value) for value in multiply.operands)
    return (first, second) if first and second else None


def _side(op: linalg.GenericOp, value: Value) -> _Side | None:
    operand_of = dict(zip(op.body.args, op.inputs))
    zero_point = None
    if difference := value.producer(arith.SubIOp):
        value, zero_point = difference.lhs, operand_of.get(difference.rhs, difference.rhs)
        if zero_point.block is op.body or zero_point.type is not i32:
            return None
        if isinstance(zero_point.constant, IntegerAttr) and zero_point.constant.value == 0:
            zero_point = None
    factor = Factor.widened_by(value.op)
    if value.op is None or factor is None or factor not in (S8, U8, S16):
        return None
    (element,) = value.op.operands
    if element not in operand_of or not isinstance(operand_of[element].type, TensorType):
        return None
    return _Side(operand_of[element], op.input_maps[element.index], factor, zero_point)


def _pays(op: linalg.GenericOp, a: _Side, b: _Side) -> bool:
    """Whether each sum is much less work than the product, and the product still knows its loops' sizes."""
    summed = [side for side, other in ((a, b), (b, a)) if other.zero_point]
    indexed = {loop for map in (a.map, b.map, *op.output_maps) for loop in map.dim_positions}
    is_reused = [any(op.known_loop_ranges[loop] != 1 for loop in side.map.unused_dims) for side in summed]
    is_cheap = all(reused or is_constant(side.tensor) for side, reused in zip(summed, is_reused))
    return bool(summed) and is_cheap and indexed >= set(range(op.num_loops))


def _split(op: linalg.GenericOp, a: _Side, b: _Side) -> None:
    rewriter = Rewriter(op)
    terms = [
        (other.zero_point, *_sum(rewriter, op, side))
        for side, other in ((a._replace(zero_point=None), b), (b, a))
        if other.zero_point
    ]

    def multiply_add(inside: Builder, args: Sequence[Value]) -> Value:
        product = inside(arith.MulIOp(a.factor.widen(inside, args[0]), b.factor.widen(inside, args[1])))
        return inside(arith.AddIOp(args[2], product))

    def correct(inside: Builder, args: Sequence[Value]) -> Value:
        total, *sums, _ = args
        for (zero_point, _, _), sum in zip(terms, sums):
            total = inside(arith.SubIOp(total, inside(arith.MulIOp(zero_point, sum))))
        return total

    (output,), parallel = op.output_maps, op.parallel_loops
    product = rewriter(
        linalg.GenericOp.build(
            [a.tensor, b.tensor], op.outputs, [a.map, b.map, output], op.iterator_types, multiply_add
        )
    )
    maps = [_on_loops(map, parallel) for map in (output, *(map for _, _, map in terms), output)]
    inputs, init = [product, *(sums for _, sums, _ in terms)], new_init(rewriter, product)
    rewriter.replace(op, linalg.GenericOp.build(inputs, [init], maps, [linalg.PARALLEL] * len(parallel), correct))


def _sum(builder: Builder, op: linalg.GenericOp, side: _Side) -> tuple[Value, AffineMap]:
    """One side summed over the reduction, and the map by which the op's loops index that."""
    kept = [loop for loop in op.parallel_loops if loop not in side.map.unused_dims]
    result_map, reductions = AffineMap.of_dims(op.num_loops, kept), op.reduction_loops
    is_whole = side.map.is_projected_permutation_with_zeros() and set(side.map.dim_positions) >= set(reductions)
    offset = side.zero_point.constant if side.zero_point else IntegerAttr(0, i32)
    if is_whole and isinstance(offset, IntegerAttr) and (array := array_of(side.tensor)) is not None:
        numbers = over_loops(array.view("u1") if side.factor == U8 else array, side.map)
        count = prod(numbers.shape[loop] for loop in reductions)
        sums = numbers.sum(tuple(reductions), "i8", keepdims=True) - count * offset.value
        return constant_of(builder, sums.reshape([sums.shape[loop] for loop in kept]).astype("i4"), i32), result_map

    def add(inside: Builder, args: Sequence[Value]) -> Value:
        value = side.factor.widen(inside, args[0])
        return inside(
            arith.AddIOp(args[-1], inside(arith.SubIOp(value, side.zero_point)) if side.zero_point else value)
        )

    extents, inputs, maps = extents_of(builder, op), [side.tensor], [side.map]
    if not is_whole:  # As in a pooling, an operand that is never read gives the size of the window.
        inputs.append(builder(tensor.EmptyOp.build([extents[loop] for loop in reductions], i32)))
        maps.append(AffineMap.of_dims(op.num_loops, reductions))
    empty = builder(tensor.EmptyOp.build([extents[loop] for loop in kept], i32))
    zeros, loops = filled(builder, empty, arith.constant(builder, 0, i32)), [*kept, *reductions]
    maps, iterators = (
        [_on_loops(map, loops) for map in (*maps, result_map)],
        [op.iterator_types[loop] for loop in loops],
    )
    return builder(linalg.GenericOp.build(inputs, [zeros], maps, iterators, add)), result_map


def _on_loops(map: AffineMap, loops: Sequence[int]) -> AffineMap:
    """For an op that has only those loops."""
    old = tuple(Dim(loops.index(loop)) if loop in loops else Const(0) for loop in range(map.num_dims))
    return map.compose(AffineMap(len(loops), 0, old))
