"""Gives a contraction's bias and scale one form: a sum that starts from zero, and one addition after it.

    ((bias + x * w) - mean) * scale  ->  x * (w * scale) + (bias - mean) * scale

That is how a batch norm disappears. Both steps round differently, so `--exact-floats` turns them off for floats.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pyopt.dialects import arith, linalg, tensor
from pyopt.ir import AffineMap, Builder, FloatAttr, Operation, TensorType, Value, f32, f64
from pyopt.ir.effects import erase_dead_ops, has_no_effects
from pyopt.passes.base import TuningPass
from pyopt.rewrite import Rewriter
from pyopt.schedule.graph import arrays
from pyopt.schedule.graph.arrays import Array, array_of, compact, constant_of, over_dims, over_loops
from pyopt.schedule.graph.destinations import filled, new_init, starts_from_zero
from pyopt.transforms.linalg.operands import drop_needless_inputs, overwrites


def _sums_of_products(root: Operation) -> Iterator[tuple[linalg.GenericOp, linalg.Product]]:
    """Matmuls and convolutions of any kind."""
    for op in root.find(linalg.GenericOp):
        product = linalg.match_product(op.body) if len(op.results) == 1 and op.reduction_loops else None
        if product and isinstance(product.add, arith.AddFOp | arith.AddIOp) and op.result.tensor_type.encoding is None:
            output = op.output_maps[0]
            if overwrites(op, 2) and output.unused_dims == set(op.reduction_loops):
                yield op, product


def _add_after(op: linalg.GenericOp, add: type[Operation], addend: Value, map: AffineMap) -> None:
    """`map` is from the dimensions of the op's result to those of `addend`."""
    builder, users, whole = Builder(op).move_after(op), set(op.result.uses), AffineMap.identity(map.num_dims)
    total = linalg.GenericOp.build(
        [op.result, addend],
        [new_init(builder, op.outputs[0])],
        [whole, map, whole],
        [linalg.PARALLEL] * map.num_dims,
        lambda b, x: b(add.create(x[:2], [x[0].type])),
    )
    op.result.replace_uses(builder(total), users.__contains__)


class MoveBiases(TuningPass, name="schedule-move-biases"):
    """Start from zero a contraction whose init is a broadcast, and add that afterwards, where it can be absorbed."""

    def run(self, op: Operation) -> None:
        for each, product in _sums_of_products(op):
            wraps = isinstance(product.add, arith.AddIOp) and not product.add.overflow_flags
            if wraps or (isinstance(product.add, arith.AddFOp) and not self.settings.exact_floats):
                _move_bias(each, type(product.add))
        erase_dead_ops(op)


def _move_bias(op: linalg.GenericOp, add: type[Operation]) -> None:
    """contract(a, b, broadcast(bias)) -> contract(a, b, fill(0)) + broadcast(bias)"""
    spread = op.outputs[0].producer(linalg.GenericOp)
    if spread is None or len(spread.operands) != 2 or len(spread.results) != 1 or len(spread.body.ops) != 1:
        return
    bias, source, target = spread.operands[0], *spread.indexing_maps
    if spread.yielded != [spread.body.args[0]] or not isinstance(bias.type, TensorType) or not overwrites(spread, 1):
        return
    is_broadcast = source.unused_dims or len(source.results) < len(target.results)
    if target.unused_dims or not is_broadcast or not source.is_direct:
        return
    builder, rank = Builder(op), len(target.results)
    op.outputs = [filled(builder, new_init(builder, spread.result), arith.constant(builder, 0, bias.type.element))]
    loops = AffineMap.of_dims(rank, map(target.dim_positions.index, range(spread.num_loops)))
    _add_after(op, add, bias, source.compose(loops))


class FoldScales(TuningPass, name="schedule-fold-scales"):
    """Fold the constant scales and shifts of each channel that follow a contraction into its weights and one bias."""

    def run(self, op: Operation) -> None:
        for each, product in () if self.settings.exact_floats else _sums_of_products(op):
            is_simple = product.add.result.type in (f32, f64) and not product.lhs_casts and not product.rhs_casts
            weights = [at for at, value in enumerate(each.inputs) if arrays.is_constant(value)]
            if is_simple and weights and starts_from_zero(each):
                _fold_scales(each, weights[-1])
        erase_dead_ops(op)


class _Step(NamedTuple):
    """A scalar op, whose result is `x * scale + shift` of its operand `x`. The arrays broadcast over the sums."""

    op: Operation
    x: Value
    scale: Array
    shift: Array


def _fold_scales(op: linalg.GenericOp, at: int) -> None:
    map, output = op.input_maps[at], op.output_maps[0]
    if not map.is_projected_permutation or not arrays.is_sole_use(op.inputs[at]):
        return
    sizes = dict(zip(map.dim_positions, op.operand_shapes[at]))
    channels = tuple(sizes.get(loop, 1) for loop in output.dim_positions)
    steps = list(_steps_after(op.result, channels))
    weights = None if all((step.scale == 1).all() for step in steps) else array_of(op.inputs[at])
    if weights is None or not weights.size:
        return
    scale, shift = np.ones([1] * len(channels)), np.zeros([1] * len(channels))
    try:
        with np.errstate(all="raise"):  # A number that leaves the range of its type could change a result entirely.
            for step in steps:
                scale, shift = scale * step.scale, shift * step.scale + step.shift
            scale, shift = scale.astype(weights.dtype), shift.astype(weights.dtype)
            scaled = compact(weights) * over_dims(over_loops(scale, output), map)
    except FloatingPointError:
        return
    if scaled.size > 1 and weights.nbytes > arrays.room_of(weights):
        return
    builder, element = Builder(op), op.result.tensor_type.element
    op.set_operand(at, constant_of(builder, np.broadcast_to(scaled, weights.shape), element))
    _skip(steps)
    if shift.any():
        dims = [dim for dim, size in enumerate(shift.shape) if size != 1]
        _add_after(
            op, arith.AddFOp, constant_of(builder, shift.squeeze(), element), AffineMap.of_dims(shift.ndim, dims)
        )


def _steps_after(value: Value, channels: tuple[int, ...]) -> Iterator[_Step]:
    """Follows a tensor through elementwise ops, for as long as each scalar has one use and that is a step."""
    while len(users := [user for user in value.uses if not isinstance(user, tensor.DimOp)]) == 1:
        (user,) = users
        if not isinstance(user, linalg.GenericOp) or user.operands.count(value) != 1 or value in user.outputs:
            return
        at = user.operands.index(value)
        map, x = user.indexing_maps[at], user.body.args[at]
        if not map.is_direct or not has_no_effects(user):
            return
        while x.has_one_use and (step := _step(user, x, map, channels)):
            yield step
            x = step.op.result
        if user.yielded != [x] or not x.has_one_use or list(user.output_maps) != [map] or map.unused_dims:
            return
        if user.result.type is not value.type or not overwrites(user, len(user.inputs)):
            return
        value = user.result


def _step(generic: linalg.GenericOp, x: Value, map: AffineMap, channels: tuple[int, ...]) -> _Step | None:
    (op,) = x.uses
    if op.parent is not generic.body or not isinstance(op, arith.AddFOp | arith.SubFOp | arith.MulFOp | arith.DivFOp):
        return None
    is_first = op.operands[0] is x
    other = _numbers(generic, op.operands[is_first])
    if other is None or any(other.shape[loop] != 1 for loop in map.unused_dims) or not np.isfinite(other).all():
        return None
    other, one = over_dims(other, map).astype(np.float64), np.ones(())
    if any(size not in (1, count) for size, count in zip(other.shape, channels)):
        return None
    if isinstance(op, arith.AddFOp):
        return _Step(op, x, one, other)
    if isinstance(op, arith.SubFOp):
        return _Step(op, x, one, -other) if is_first else _Step(op, x, -one, other)
    if isinstance(op, arith.MulFOp):
        return _Step(op, x, other, 0 * one)
    is_invertible = (np.abs(other) >= np.finfo(np.float64).tiny).all()
    return _Step(op, x, 1 / other, 0 * one) if is_first and is_invertible else None


def _numbers(generic: linalg.GenericOp, scalar: Value) -> Array | None:
    """The values that a scalar of the body takes over the loops, if they are constant."""
    if scalar in generic.body.args[: len(generic.inputs)]:
        operand, map = generic.operands[scalar.index], generic.indexing_maps[scalar.index]
        if isinstance(operand.type, TensorType):
            array = array_of(operand) if map.is_direct else None
            return None if array is None or not array.size else over_loops(compact(array), map)
        scalar = operand
    return np.full([1] * generic.num_loops, scalar.constant.number) if isinstance(scalar.constant, FloatAttr) else None


def _skip(steps: list[_Step]) -> None:
    generics = dict.fromkeys(step.op.parent_op for step in steps)
    for step in reversed(steps):
        Rewriter(step.op).replace(step.op, step.x)
    for generic in generics:
        assert isinstance(generic, linalg.GenericOp)
        drop_needless_inputs.function(generic, Rewriter(generic))
        is_copy = arrays.is_transpose(generic) and generic.indexing_maps[0] is generic.indexing_maps[1]
        if is_copy and generic.inputs[0].type is generic.result.type:
            Rewriter(generic).replace(generic, generic.inputs[0])
