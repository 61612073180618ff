"""Recognizes the carried values that only gather a sum, a product or the like."""

from __future__ import annotations

from typing import NamedTuple

from pyopt.dialects import arith
from pyopt.dialects.arith.reductions import find_combiner
from pyopt.dialects.common.structured import CountedLoop
from pyopt.ir import Builder, Operation, Value
from pyopt.transforms.loops.base import Obstacle

_IDEMPOTENT = ("andi", "ori", "maxs", "maxu", "mins", "minu", "maximumf", "minimumf", "maxnumf", "minnumf")
_WITHOUT_NAN = {"maxnumf": "maximumf", "minnumf": "minimumf"}


class Reduction(NamedTuple):
    """`combiner` makes the next value of the last one and `term`. MLIR: LoopReduction."""

    kind: str
    combiner: Operation
    term: Value

    def identity(self, builder: Builder) -> Value:
        type = self.term.type
        flags = self.combiner.fastmath if isinstance(self.combiner, arith.FloatBinaryOp) else frozenset()
        # A NaN or an infinity is poison to a combiner that promises to meet none.
        kind = _WITHOUT_NAN.get(self.kind, self.kind) if "nnan" in flags else self.kind
        finite = "ninf" in flags and kind not in _WITHOUT_NAN
        return arith.constant(builder, arith.identity_attr(kind, type, finite), type)

    def may_repeat(self, init: Value) -> bool:
        """Whether it changes nothing to take in the first value more than once."""
        return self.kind in _IDEMPOTENT or init.constant is arith.identity_attr(self.kind, init.type)

    def forget_overflow(self) -> None:
        """What cannot overflow in one order may in another."""
        if isinstance(self.combiner, arith.AddIOp | arith.MulIOp):
            self.combiner.overflow_flags = frozenset()


def match_reduction(old: Value, new: Value) -> Reduction | None:
    """If all that happens to `old` is that one op combines it with a term, into `new`. MLIR: matchReduction."""
    combiner = find_combiner(old, new)
    kind = arith.reduction_kind(combiner) if combiner else None
    if not (combiner and kind):
        return None
    return Reduction(kind, combiner, combiner.operands[combiner.operands[0] is old])


def reductions_of(loop: CountedLoop, exact_floats: bool = False) -> list[Reduction]:
    """One for each carried value, which may then be gathered in any order. MLIR: getSupportedReductions."""
    found = []
    for at, (old, new) in enumerate(zip(loop.iter_args, loop.yielded)):
        reduction = match_reduction(old, new)
        if reduction is None:
            raise Obstacle(f"its carried value #{at} is no plain reduction, so each trip needs the one before")
        if exact_floats and reduction.kind in ("addf", "mulf"):
            raise Obstacle(f"its carried value #{at} would be rounded differently, which --exact-floats forbids")
        found.append(reduction)
    return found
