"""Fuses elementwise producers into the ops that use them, wherever that computes nothing twice."""

from __future__ import annotations

from pyopt.dialects import arith, linalg
from pyopt.ir import Operation
from pyopt.passes import Pass
from pyopt.passes.linalg.fuse_elementwise import can_fuse_elementwise, fuse_elementwise
from pyopt.rewrite import Rewriter

_MOST_OPS = 128
_MOST_OPERANDS = 12
_WIDENING = (arith.ExtFOp, arith.ExtSIOp, arith.ExtUIOp, arith.SIToFPOp, arith.UIToFPOp)


class FuseProducers(Pass, name="schedule-fuse-producers"):
    """Fuse elementwise producers into their consumers, and transposes and widening into contractions."""

    def run(self, op: Operation) -> None:
        for consumer in op.find(linalg.GenericOp):
            while (at := next((at for at in range(len(consumer.inputs)) if _pays(consumer, at)), None)) is not None:
                producer = consumer.inputs[at].op
                consumer = fuse_elementwise(consumer, at, Rewriter(consumer))
                if producer is not None and producer.parent is not None and producer.is_unused:
                    producer.erase()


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
    map = consumer.indexing_maps[at]
    rereads = (
        any(consumer.known_loop_ranges[loop] != 1 for loop in map.unused_dims)
        or not map.is_projected_permutation_with_zeros()
    )
    if rereads and consumer.reduction_loops:
        # The consumer must stay a contraction. Packing then does the producer's work on the way.
        is_view = (
            len(producer.inputs) == 1
            and linalg.container(producer.inputs[0].type)
            and producer.reads(0)
            and not producer.reads(1)
        )
        return bool(is_view) and all(isinstance(op, _WIDENING) for op in work) and (is_only_use or not work)
    return not work or (is_only_use and not rereads)
