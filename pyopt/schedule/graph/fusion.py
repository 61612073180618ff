"""Fuses elementwise producers into the ops that use them, wherever that computes nothing twice."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, linalg
from pyopt.ir import AffineMap, Operation
from pyopt.ir.affine import Const, Dim
from pyopt.passes.base import TuningPass
from pyopt.rewrite import Rewriter
from pyopt.schedule.graph.destinations import is_fill
from pyopt.schedule.graph.products import is_product, scatters
from pyopt.schedule.rows.chains import rereads
from pyopt.transforms.linalg.fusion import can_fuse_elementwise, fuse_elementwise
from pyopt.transforms.linalg.operands import drop_needless_inputs, inline_constants

_MOST_OPS = 128
_MOST_OPERANDS = 12
_WIDENING = (arith.ExtFOp, arith.ExtSIOp, arith.ExtUIOp, arith.SIToFPOp, arith.UIToFPOp)


class FuseProducers(TuningPass, name="schedule-fuse-producers"):
    """Fuse elementwise producers into their consumers, and transposes and widening into contractions."""

    def run(self, op: Operation) -> None:
        fuse_producers([each for each in op.find(linalg.GenericOp) if each.results])


def fuse_producers(consumers: Sequence[linalg.GenericOp]) -> None:
    """For ops on tensors, in the order of the program."""
    for each in consumers:
        _name_unit_loops(each)
    # From the end of a chain, because fusing costs as much as the producer is large.
    for consumer in reversed(consumers):
        if consumer.parent is not None:
            _fuse_into(consumer)


def _name_unit_loops(op: linalg.GenericOp) -> None:
    """Gives back the loops of one trip that `-canonicalize` drops, so that an elementwise op's map is a permutation."""
    (map, *others), shape = op.output_maps, op.outputs[0].tensor_type.shape
    units = [dim for dim, expr in enumerate(map.results) if expr is Const(0) and shape[dim] == 1]
    if units and not others:
        loops = op.num_loops + len(units)
        results = [
            Dim(op.num_loops + units.index(dim)) if dim in units else expr for dim, expr in enumerate(map.results)
        ]
        op.indexing_maps = [
            AffineMap(loops, 0, tuple(results) if old is map and sizes == shape else old.results)
            for old, sizes in zip(op.indexing_maps, op.operand_shapes)
        ]
        op.iterator_types = [*op.iterator_types, *[linalg.PARALLEL] * len(units)]


def _fuse_into(consumer: linalg.GenericOp) -> None:
    while (at := next((at for at in range(len(consumer.inputs)) if _pays(consumer, at)), None)) is not None:
        consumer = fuse_elementwise(consumer, at, Rewriter(consumer))
        if not consumer.reduction_loops or not linalg.match_product(consumer.body):
            drop_needless_inputs.function(consumer, Rewriter(consumer))
    sums_products = consumer.reduction_loops and linalg.match_product(consumer.body)
    while not sums_products and not is_fill(consumer) and inline_constants.function(consumer, Rewriter(consumer)):
        pass


def _pays(consumer: linalg.GenericOp, at: int) -> bool:
    value = consumer.inputs[at]
    producer = value.producer(linalg.GenericOp)
    if producer is None or len(producer.results) != 1 or not can_fuse_elementwise(consumer, at):
        return False
    *work, _ = producer.body
    if (
        len(work) + len(consumer.body.ops) > _MOST_OPS
        or len(producer.operands) + len(consumer.operands) > _MOST_OPERANDS
    ):
        return False
    is_only_use = len(value.uses) == 1 and producer.parent is consumer.parent
    if rereads(consumer, at) and consumer.reduction_loops:
        # The consumer must stay a contraction. Packing then does the producer's work on the way.
        is_view = (
            len(producer.inputs) == 1
            and linalg.container(producer.inputs[0].type)
            and producer.reads(0)
            and not producer.reads(1)
        )
        if not is_view or (is_product(consumer) and _scatters(consumer, consumer.indexing_maps[at], producer)):
            return False
        return all(isinstance(op, _WIDENING) for op in work) and (is_only_use or not work)
    return not work or (is_only_use and not rereads(consumer, at))


def _scatters(product: linalg.GenericOp, map: AffineMap, view: linalg.GenericOp) -> bool:
    to_loops = view.output_maps[0].inverse_permutation()
    assert to_loops is not None
    return scatters(product, map, view.input_maps[0].compose(to_loops.compose(map)))
