"""Lets an expansion read as the formula that it builds."""

from __future__ import annotations

from collections.abc import Callable

from pyopt.dialects import arith
from pyopt.ir import Builder, FloatType, Operation, Value, element_type

Term = Value | float


class Formula:
    """Builds elementwise ops on values of any one shape. A number stands for a constant like the value beside it."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder

    def values(self, *terms: Term) -> list[Value]:
        type = next(term.type for term in terms if isinstance(term, Value))
        return [term if isinstance(term, Value) else arith.constant(self.builder, term, type) for term in terms]

    def apply(self, kind: Callable[..., Operation], *terms: Term) -> Value:
        return self.builder(kind(*self.values(*terms)))

    def compare(self, a: Value, predicate: str, b: Term) -> Value:
        kind = arith.CmpFOp if isinstance(element_type(a.type), FloatType) else arith.CmpIOp
        return self.builder(kind(*self.values(a, b), predicate=predicate))

    def select(self, condition: Value, if_true: Term, if_false: Term) -> Value:
        return self.builder(arith.SelectOp(condition, *self.values(if_true, if_false)))
