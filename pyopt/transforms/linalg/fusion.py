"""Computes the elements of an elementwise producer inside the `linalg.generic` that reads them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import affine, arith
from pyopt.dialects.linalg import GenericOp, IndexOp, element_of
from pyopt.dialects.linalg.structured import shapes_fit
from pyopt.ir import AffineMap, Value
from pyopt.ir.effects import has_no_effects
from pyopt.rewrite import Pattern, Rewriter, pattern
from pyopt.transforms.linalg.operands import erase_inputs, insert_inputs, with_outputs

Control = Callable[[GenericOp, int], bool]
"""Decides whether fusing the producer of a consumer's operand, which is known to be legal, is worth it."""


class _Plan:
    """The producer's operands as the consumer's loops index them, and which of its outputs the consumer takes over."""

    def __init__(self, producer: GenericOp, consumer: GenericOp, at: int) -> None:
        self.producer, self.consumer, self.at = producer, consumer, at
        to_loops = producer.output_maps[consumer.operands[at].index].inverse_permutation()
        assert to_loops is not None
        self.loops = to_loops.compose(consumer.indexing_maps[at])
        """From a point of the consumer to the point of the producer that computes the element it reads."""
        self.maps = [map.compose(self.loops) for map in producer.indexing_maps]
        self.outputs = list(producer.init_span())
        for output in producer.init_span():
            fewer = [each for each in self.outputs if each != output]
            if not producer.reads(output) and self.fits(fewer):
                self.outputs = fewer

    def fits(self, outputs: Sequence[int]) -> bool:
        producer, consumer, at = self.producer, self.consumer, self.at
        taken = [*range(len(producer.inputs)), *outputs]
        maps, types = list(consumer.indexing_maps), consumer.operand_types
        maps[at : at + 1] = [self.maps[each] for each in taken]
        types[at : at + 1] = [producer.operands[each].type for each in taken]
        return bool(maps) and shapes_fit(maps, types)

    @property
    def is_sound(self) -> bool:
        # An output that is read would be updated again each time that its point is computed.
        if any(self.producer.reads(at) for at in self.outputs) and not self.loops.is_permutation:
            return False
        # A subscript `i + j` that became a plain `j` would pass its size off as the trip count of `j`.
        pairs = (zip(old.dim_positions, new.dim_positions) for old, new in zip(self.producer.indexing_maps, self.maps))
        return not any(old is None and new is not None for pair in pairs for old, new in pair) and self.fits(
            self.outputs
        )


def _plan(consumer: GenericOp, at: int) -> _Plan | None:
    operand = consumer.operands[at]
    producer = operand.producer(GenericOp)
    if producer is None or at >= len(consumer.inputs) or not producer.is_all_parallel:
        return None
    if not producer.output_maps[operand.index].is_permutation or not has_no_effects(producer):
        return None
    plan = _Plan(producer, consumer, at)
    # MLIR wants the inputs alone to tell the trip counts of a reduction.
    return plan if plan.is_sound and (consumer.is_all_parallel or plan.fits([])) else None


def can_fuse_elementwise(consumer: GenericOp, at: int) -> bool:
    """Whether input number `at` comes from a generic that `fuse_elementwise` can compute inside the consumer."""
    return _plan(consumer, at) is not None


def fuse_elementwise(consumer: GenericOp, at: int, rewriter: Rewriter) -> GenericOp:
    """Replaces input number `at` by the inputs of its producer, and gives the op that then stands for the consumer.

    The cost is that of the producer, so fuse a chain from its end. The producer is erased unless it has other users.
    """
    plan = _plan(consumer, at)
    assert plan is not None
    producer, number, body = plan.producer, consumer.operands[at].index, consumer.body
    count, element = len(producer.inputs), body.args[at]
    args = insert_inputs(consumer, at + 1, producer.inputs, plan.maps[:count])
    mapping = dict(zip(producer.body.args, args))
    for place, output in enumerate(plan.outputs, len(consumer.inputs)):
        mapping[producer.body.args[output]] = body.add_argument(
            element_of(producer.operands[output].type), consumer.loc, place
        )
    with rewriter.at():
        _copy_body(producer, rewriter.move_to_start(body), plan.loops, mapping)
    yielded = [mapping.get(value, value) for value in producer.yielded]
    rewriter.replace_uses(element, yielded[number])
    erase_inputs(consumer, rewriter, [at])
    if plan.outputs:
        body.terminator.set_operands([*(yielded[output - count] for output in plan.outputs), *consumer.yielded])
        outputs = [*(producer.operands[output] for output in plan.outputs), *consumer.outputs]
        maps = [*(plan.maps[output] for output in plan.outputs), *consumer.output_maps]
        fused = rewriter.move_to(consumer).insert(with_outputs(consumer, outputs, maps))
        rewriter.replace(consumer, fused.results[len(plan.outputs) :])
        consumer = fused
    consumer.doc = consumer.library_call = None
    rewriter.modified(consumer)
    if producer.is_unused:
        rewriter.erase(producer)
    return consumer


def _copy_body(producer: GenericOp, rewriter: Rewriter, loops: AffineMap, mapping: dict[Value, Value]) -> None:
    if positions := producer.index_ops:
        point = [rewriter(IndexOp(dim=loop)) for loop in range(loops.num_dims)]
        for position in positions:
            subscript = affine.composed_apply(rewriter, loops.with_results([loops.results[position.dim]]), point)
            mapping[position.result] = arith.as_value(rewriter, subscript)
    for op in producer.body.ops[:-1]:
        if not isinstance(op, IndexOp):
            rewriter.clone(op, mapping)


def is_only_use(consumer: GenericOp, at: int) -> bool:
    """The rule that never computes an element twice over, except under a broadcast."""
    operand = consumer.operands[at]
    return operand.has_one_use and operand.op is not None and sum(bool(each.uses) for each in operand.op.results) == 1


def elementwise_fusion(control: Control = is_only_use) -> Pattern:
    @pattern(GenericOp)
    def fuse_producer(op: GenericOp, rewriter: Rewriter) -> bool:
        for at, value in enumerate(op.inputs):
            if isinstance(value.op, GenericOp) and can_fuse_elementwise(op, at) and control(op, at):
                fuse_elementwise(op, at, rewriter)
                return True
        return False

    return fuse_producer
