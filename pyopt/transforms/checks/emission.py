"""Builds the ops that test a requirement."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

from pyopt.dialects import arith, runtime
from pyopt.dialects.affine.expand import expand_expr
from pyopt.ir import AffineExpr, Builder, Value, index
from pyopt.ir.affine import Binary, Dim, Symbol
from pyopt.ir.locations import Origin
from pyopt.transforms.checks.quantities import Quantities, Unknown
from pyopt.transforms.checks.requirements import Comparison, Requirement


class Emitter:
    """Works at one point. A value that `is_there` denies is defined later, and is computed again."""

    def __init__(self, builder: Builder, known: Quantities, is_there: Callable[[Value], bool]) -> None:
        self.builder, self.known, self.is_there = builder, known, is_there
        self._exprs: dict[AffineExpr, Value] = {}
        self._copies: dict[Value, Value] = {}

    def check(self, requirement: Requirement, loc: Origin) -> None:
        self.builder.loc = loc
        holds = self.holds(requirement)
        numbers = list(map(self._expr, requirement.numbers))
        self.builder.insert(runtime.CheckOp(holds, numbers, message=requirement.message))

    def holds(self, requirement: Requirement) -> Value:
        holds = reduce(lambda a, b: self.builder(arith.AndIOp(a, b)), map(self._compare, requirement.conditions))
        for excuse in requirement.excuses:
            holds = self.builder(arith.OrIOp(holds, self._compare(excuse)))
        return holds

    def _compare(self, comparison: Comparison) -> Value:
        left, predicate, right = comparison
        return self.builder(arith.CmpIOp(self._expr(left), self._expr(right), predicate=predicate))

    def _expr(self, expr: AffineExpr) -> Value:
        if expr not in self._exprs:
            self._exprs[expr] = self._computed(expr)
        return self._exprs[expr]

    def _computed(self, expr: AffineExpr) -> Value:
        if isinstance(expr, Symbol):
            return self._unknown(self.known.unknowns[expr.position])
        if not isinstance(expr, Binary):
            return expand_expr(self.builder, expr, ())
        left = self._expr(expr.lhs)
        if expr.kind in ("+", "*"):  # These must wrap: the sizes are not yet known to be sensible.
            return self.builder((arith.AddIOp if expr.kind == "+" else arith.MulIOp)(left, self._expr(expr.rhs)))
        return expand_expr(self.builder, Binary(expr.kind, Dim(0), expr.rhs), [left])

    def _unknown(self, unknown: Unknown) -> Value:
        inputs = list(map(self._value, unknown.inputs))
        return unknown.compute(self.builder, *inputs) if unknown.compute else inputs[0]

    def _value(self, value: Value) -> Value:
        if self.is_there(value):
            return value
        if value.type is index and (expr := self.known.definition(value)):
            return self._expr(expr)
        if value not in self._copies:
            assert value.op is not None
            copy = self.builder.clone(value.op, {operand: self._value(operand) for operand in value.op.operands})
            self._copies[value] = copy.results[value.index]
        return self._copies[value]
