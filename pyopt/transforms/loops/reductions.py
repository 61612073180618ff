"""Recognizes the carried values that only gather a sum, a product or the like."""

from __future__ import annotations

from typing import NamedTuple

from pyopt.dialects import arith
from pyopt.dialects.common.structured import CountedLoop
from pyopt.ir import Builder, Operation, Value
from pyopt.transforms.loops.base import Obstacle

_IDEMPOTENT = ("andi", "ori", "maxs", "maxu", "mins", "minu", "maximumf", "minimumf", "maxnumf", "minnumf")


class Reduction(NamedTuple):
    """`combiner` makes the next value of the last one and `term`. MLIR: LoopReduction."""

    kind: str
    combiner: Operation
    term: Value

    def identity(self, builder: Builder) -> Value:
        type = self.term.type
        return arith.constant(builder, arith.identity_attr(self.kind, type), type)

    def may_repeat(self, init: Value) -> bool:
        """Whether it changes nothing to take in the first value more than once."""
        return self.kind in _IDEMPOTENT or init.constant is arith.identity_attr(self.kind, init.type)

    def forget_overflow(self) -> None:
        """What cannot overflow in one order may in another."""
        if isinstance(self.combiner, arith.AddIOp | arith.MulIOp):
            self.combiner.overflow_flags = frozenset()


def reductions_of(loop: CountedLoop, exact_floats: bool = False) -> list[Reduction]:
    """One for each carried value, which may then be gathered in any order. MLIR: getSupportedReductions."""
    found = []
    for at, (old, new) in enumerate(zip(loop.iter_args, loop.yielded)):
        combiner = new.op
        kind = arith.reduction_kind(combiner) if combiner else None
        if not (combiner and kind and old.has_one_use and new.has_one_use and old in combiner.operands):
            raise Obstacle(f"its carried value #{at} is no plain reduction, so each trip needs the one before")
        if exact_floats and kind in ("addf", "mulf"):
            raise Obstacle(f"its carried value #{at} would be rounded differently, which --exact-floats forbids")
        found.append(Reduction(kind, combiner, combiner.operands[combiner.operands[0] is old]))
    return found
