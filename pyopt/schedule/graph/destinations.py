"""Chooses where each result on tensors goes, so that bufferization needs no copies and few buffers."""

from __future__ import annotations

from pyopt.dialects import arith, linalg, tensor
from pyopt.ir import AffineMap, Builder, FloatAttr, IntegerAttr, Operation, TensorType, Value
from pyopt.ir.effects import erase_dead_ops, has_no_effects
from pyopt.passes.base import TuningPass
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.operands import empty_like, erase_inputs

_MOST_UPDATES = 8
"""How far back along updates in place a tensor is followed."""


def is_fill(op: Operation | None) -> bool:
    """Whether an op sets a whole tensor to one value."""
    if not isinstance(op, linalg.GenericOp) or len(op.results) != 1 or op.body.first is not op.body.last:
        return False
    is_uniform = not any(linalg.container(operand.type) and op.reads(at) for at, operand in enumerate(op.operands))
    return is_uniform and op.output_maps[0].is_permutation


def fill_value(value: Value) -> Value | None:
    """The one scalar that a tensor holds, if it is the result of a fill."""
    fill = value.producer(linalg.GenericOp)
    if fill is None or not is_fill(fill):
        return None
    (scalar,) = fill.yielded
    return fill.operands[scalar.index] if scalar in fill.body.args else scalar


def starts_from_zero(op: linalg.GenericOp) -> bool:
    value = fill_value(op.outputs[0])
    return value is not None and isinstance(value.constant, FloatAttr) and value.constant.number == 0


def filled(builder: Builder, init: Value, value: Value) -> Value:
    """A fill as a generic, which is what the schedule's passes on tensors look at."""
    rank = init.tensor_type.rank
    maps, iterators = [AffineMap.identity(rank)], [linalg.PARALLEL] * rank
    return builder(linalg.GenericOp.build([], [init], maps, iterators, lambda b, x: value))


def first_init(value: Value) -> Value:
    """The tensor that generics update into `value`. Ask it for sizes: asking a generic would keep that alive."""
    while isinstance(value.op, linalg.GenericOp):
        value = value.op.tied_init(value)
    return value


def new_init(builder: Builder, like: Value) -> Value:
    """An empty tensor of that shape."""
    like = first_init(like)
    return builder(like.op.clone()) if isinstance(like.op, tensor.EmptyOp) else empty_like(builder, like)


class OwnInits(TuningPass, name="schedule-own-inits"):
    """Give each linalg op its own copy of an init that is empty or just filled, made right before it."""

    def run(self, op: Operation) -> None:
        for user in op.find(linalg.GenericOp):
            for at in user.init_span():
                init, builder = user.operands[at], Builder(user)
                user.set_operand(
                    at, _as_fill(init, builder) if user.reads(at) and _is_splat(init) else _remade(init, builder)
                )
        erase_dead_ops(op)


def _is_splat(init: Value) -> bool:
    return isinstance(arith.uniform_constant(init), IntegerAttr | FloatAttr) and isinstance(init.type, TensorType)


def _as_fill(splat: Value, builder: Builder) -> Value:
    """A constant would be copied, but a contraction can absorb a fill."""
    element = arith.uniform_constant(splat)
    assert element is not None
    return filled(builder, empty_like(builder, splat), arith.constant(builder, element, splat.tensor_type.element))


def _remade(init: Value, builder: Builder) -> Value:
    """Making it again costs no more than the copy that sharing it would."""
    maker = init.op
    if isinstance(maker, tensor.EmptyOp):
        return builder(maker.clone())
    if isinstance(maker, linalg.GenericOp) and is_fill(maker) and isinstance(maker.outputs[0].op, tensor.EmptyOp):
        return builder(maker.clone({maker.outputs[0]: _remade(maker.outputs[0], builder)}))
    return init


class UpdateInPlace(TuningPass, name="schedule-update-in-place"):
    """Make an elementwise op overwrite an input that nothing else needs, so that a contraction can absorb it."""

    def run(self, op: Operation) -> None:
        for each in op.find(linalg.GenericOp):
            if len(each.results) == 1 and each.is_all_parallel and each.output_maps[0].is_permutation:
                spare = [at for at in range(len(each.inputs)) if _is_spare(each, at)]
                if spare and isinstance(each.outputs[0].op, tensor.EmptyOp) and not each.reads(len(each.inputs)):
                    _overwrite(each, max(spare, key=lambda at: _rank(each.inputs[at])))
        erase_dead_ops(op)


def _is_spare(op: linalg.GenericOp, at: int) -> bool:
    value = op.inputs[at]
    is_alike = value.type is op.results[0].type and op.indexing_maps[at] is op.output_maps[0]
    producer = value.producer(linalg.GenericOp)
    return is_alike and value.has_one_use and producer is not None and producer.parent is op.parent and _is_fresh(value)


def _is_fresh(value: Value) -> bool:
    """Whether the tensor's buffer is surely one that may be written: that of a `tensor.empty`."""
    for _ in range(_MOST_UPDATES):
        if not isinstance(value.op, linalg.GenericOp):
            break
        value = value.op.tied_init(value)
    return isinstance(value.op, tensor.EmptyOp)


def _rank(value: Value) -> tuple[bool, int]:
    """Best is the latest reduction, which can absorb the op."""
    assert isinstance(value.op, linalg.GenericOp)
    return not value.op.is_all_parallel, value.op.block.order_of(value.op)


def _overwrite(op: linalg.GenericOp, at: int) -> None:
    value, body = op.inputs[at], op.body
    body.args[at].replace_uses(body.args[-1])
    erase_inputs(op, Rewriter(op), [at])
    op.outputs = [value]
    producer = value.producer(linalg.GenericOp)
    if producer and producer.reduction_loops and len(producer.results) == 1 and has_no_effects(producer):
        # A kernel absorbs only its neighbours.
        fill = producer.outputs[0].op
        for neighbour in (fill, producer) if is_fill(fill) and producer.outputs[0].has_one_use else (producer,):
            assert neighbour is not None
            neighbour.move_before(op)
