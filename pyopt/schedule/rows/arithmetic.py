"""Makes the arithmetic around a reduction cheaper: what is quicker to compute again than to store, and divisions."""

from __future__ import annotations

from pyopt.dialects import arith, linalg, math
from pyopt.dialects.arith.scalar import float_format
from pyopt.ir import Operation, Value, bit_width, f32, f64
from pyopt.passes.base import TuningPass
from pyopt.rewrite import Rewriter
from pyopt.schedule.rows.chains import is_contraction, rereads
from pyopt.transforms.linalg.fusion import can_fuse_elementwise, fuse_elementwise
from pyopt.transforms.linalg.operands import drop_needless_inputs
from pyopt.transforms.linalg.vectorization import is_lane_type, reduction_kind
from pyopt.transforms.math.building import TypedFormula

_CHEAP = (arith.SubFOp, arith.MulFOp, arith.ExtFOp)
"""No sum: it might be fused with a product in only some of its copies, which would then differ."""
_MOST_CHEAP_OPS = 2
"""A rule of thumb: a store and a load cost about as much."""


class Recompute(TuningPass, name="schedule-recompute"):
    """Compute a cheap input of a reduction again in each op that uses it, so that it is never stored."""

    def run(self, op: Operation) -> None:
        for producer in reversed(list(op.find(linalg.GenericOp))):
            if producer.parent is not None and _is_cheap(producer) and _all_users_can_fuse(producer):
                result = producer.result
                while result.uses:
                    user = result.users[0]
                    assert isinstance(user, linalg.GenericOp)
                    user = fuse_elementwise(user, list(user.inputs).index(result), Rewriter(user))
                    drop_needless_inputs.function(user, Rewriter(user))


def _is_cheap(op: linalg.GenericOp) -> bool:
    """It must also read no more memory than its result would take."""
    *work, _ = op.body
    if len(op.results) != 1 or not op.is_all_parallel or op.reads(len(op.inputs)):
        return False
    whole = [at for at in range(len(op.inputs)) if not rereads(op, at)]
    return (
        0 < len(work) <= _MOST_CHEAP_OPS
        and all(isinstance(each, _CHEAP) for each in work)
        and all(op.indexing_maps[at] is op.output_maps[0] for at in whole)
        and all(is_lane_type(arg.type) for arg in op.body.args)
        and sum(bit_width(op.body.args[at].type) for at in whole) <= bit_width(op.result.type)
        and not any(_may_absorb(op.inputs[at]) for at in whole)
    )


def _may_absorb(value: Value) -> bool:
    producer = value.producer(linalg.GenericOp)
    return producer is not None and value.has_one_use and not producer.is_all_parallel


def _all_users_can_fuse(producer: linalg.GenericOp) -> bool:
    users = [user for user in producer.result.users if isinstance(user, linalg.GenericOp)]
    if len(users) < len(producer.result.users) or all(user.is_all_parallel for user in users):
        return False
    return all(
        user.parent is producer.parent
        and not rereads(user, at)
        and not is_contraction(user)
        and can_fuse_elementwise(user, at)
        for user in users
        for at, operand in enumerate(user.operands)
        if operand is producer.result
    )


class InvertSums(TuningPass, name="schedule-invert-sums"):
    """Multiply a row by the reciprocal of a sum instead of dividing each element by it."""

    def run(self, op: Operation) -> None:
        if self.settings.exact_floats:
            return
        for division in op.find(arith.DivFOp):
            user = division.parent_op
            if isinstance(user, linalg.GenericOp) and user.results and _divides_row_by_sum(user, division):
                _multiply_instead(division)


def _divides_row_by_sum(op: linalg.GenericOp, division: arith.DivFOp) -> bool:
    """A sum's last bits depend on its order, so nothing can count on those of the quotient. Other divisions stay."""
    divisor = division.rhs
    if not op.is_all_parallel or divisor.type not in (f32, f64) or divisor not in op.body.args[: len(op.inputs)]:
        return False
    sums = op.inputs[divisor.index]
    producer = sums.producer(linalg.GenericOp)
    loops = [loop for loop in op.output_maps[0].dim_positions if loop is not None and op.known_loop_ranges[loop] != 1]
    return (
        producer is not None
        and not producer.is_all_parallel
        and reduction_kind(producer, sums.index) == "add"
        and bool(loops)
        and loops[-1] in op.indexing_maps[divisor.index].unused_dims
    )


def _multiply_instead(division: arith.DivFOp) -> None:
    """x / d -> (x s) (1 / (d s)), where the power of two s keeps the reciprocal a normal number."""
    rewriter, format = Rewriter(division), float_format(division.result.type)
    f, least_normal = TypedFormula(rewriter, division.result.type), 2.0**format.min_exponent
    size = f(math.AbsFOp, division.rhs)
    s = f.select(f.compare(size, "ogt", 1 / least_normal), 0.25, 1.0)
    s = f.select(f.compare(size, "olt", least_normal), 2.0**format.precision, s)
    reciprocal = f(arith.DivFOp, 1.0, f(arith.MulFOp, division.rhs, s))
    rewriter.replace(division, f(arith.MulFOp, f(arith.MulFOp, division.lhs, s), reciprocal))
