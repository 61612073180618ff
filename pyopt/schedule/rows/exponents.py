"""Finds the exponentials that cannot overflow because a maximum was taken off their argument, as in a softmax."""

from __future__ import annotations

from pyopt.dialects import arith, linalg, math
from pyopt.ir import UNIT, Operation, Value
from pyopt.passes.base import TuningPass
from pyopt.schedule.rows.chains import rereads
from pyopt.transforms.loops.reductions import match_reduction

BELOW_MAXIMUM = "schedule.below_maximum"
"""Marks a `math.exp` whose argument is such a difference, so that it is not positive. That takes fewer steps."""


class BoundExponents(TuningPass, name="schedule-bound-exponents"):
    """Mark each exponential of an element less the maximum of its row."""

    def run(self, op: Operation) -> None:
        for power in op.find(math.ExpOp):
            difference = _computed_as(power.operand).producer(arith.SubFOp)
            if difference is not None and _takes_off_maximum(difference):
                power.attrs[BELOW_MAXIMUM] = UNIT


def _source(element: Value) -> tuple[linalg.GenericOp, Value] | None:
    """The generic and the input of which this is an element."""
    op = element.block.parent_op if element.op is None and element.block else None
    if isinstance(op, linalg.GenericOp) and op.results and element.index < len(op.inputs):
        return op, op.inputs[element.index]
    return None


def _computed_as(element: Value) -> Value:
    """Looks into the elementwise op that made an input."""
    _, tensor = _source(element) or (None, element)
    producer = tensor.producer(linalg.GenericOp)
    if producer and producer.is_all_parallel and producer.output_maps[tensor.index].is_permutation:
        return producer.yielded[tensor.index]
    return element


def _takes_off_maximum(difference: arith.SubFOp) -> bool:
    left, right = _source(difference.lhs), _source(difference.rhs)
    if left is None or right is None or left[0] is not right[0]:
        return False
    (op, values), (_, maxima) = left, right
    search = maxima.producer(linalg.GenericOp)
    if search is None:
        return False
    reduction = match_reduction(search.body.args[len(search.inputs) + maxima.index], search.yielded[maxima.index])
    if (
        reduction is None
        or reduction.kind not in ("maximumf", "maxnumf")
        or _source(reduction.term) != (search, values)
    ):
        return False
    # The search must visit each element, and put it into the very maximum that is taken off it here.
    visit = search.indexing_maps[reduction.term.index]
    if rereads(search, reduction.term.index):
        return False
    if any(loop is None and size != 1 for loop, size in zip(visit.dim_positions, linalg.shape_of(values.type))):
        return False
    subscripts = dict(zip(visit.results, op.indexing_maps[difference.lhs.index].results))
    places = zip(search.output_maps[maxima.index].results, op.indexing_maps[difference.rhs.index].results)
    return all(
        size == 1 or subscripts.get(theirs) is ours for (theirs, ours), size in zip(places, maxima.tensor_type.shape)
    )
