"""Simplifies maps with what the loops around say of their operands: the range of a counter, and its step.

As MLIR's canonicalizations do, it goes only by the constants in affine loops. `analysis/value_bounds.py` knows more.
"""

from __future__ import annotations

from math import gcd

from pyopt.define import Counter
from pyopt.dialects.affine.applied import Applied
from pyopt.dialects.affine.control import AffineForOp
from pyopt.ir import AffineExpr, Value
from pyopt.ir.affine import Binary, Const, calculate, combine, is_binary
from pyopt.ir.affine_simplify import Range, constant_bounds


def _loop_of(counter: Value | None) -> AffineForOp | None:
    owner = counter.block.parent_op if counter and counter.op is None and counter.block else None
    return owner if isinstance(owner, AffineForOp) and counter is owner.induction_variable else None


def _counter_range(value: Value) -> Range:
    loop = _loop_of(value)
    if loop is None:
        return None, None
    low, high = loop.constant_bounds
    return Counter((low, low), (high, high), loop.step).range


class _Facts:
    def __init__(self, applied: Applied) -> None:
        self.applied = applied
        self.ranges = [list(map(_counter_range, values)) for values in (applied.dims, applied.symbols)]

    def range(self, expr: AffineExpr) -> Range:
        return constant_bounds(expr, *self.ranges)

    def divisor(self, expr: AffineExpr) -> int:
        """A number that divides every value of the expression."""
        loop = _loop_of(self.applied.operand_for(expr))
        if loop is None:
            return expr.largest_known_divisor
        return gcd(loop.step, *(start.largest_known_divisor for start in loop.lower_bound_map.results))

    def is_below(self, expr: AffineExpr, limit: int) -> bool:
        """Whether 0 <= expr < limit, for a constant or a counter."""
        low, high = (None, None) if isinstance(expr, Binary) else self.range(expr)
        return low is not None and high is not None and low >= 0 and high < limit

    def simplified(self, expr: AffineExpr) -> AffineExpr:
        new: dict[AffineExpr, AffineExpr] = {}
        for part in expr.walk():
            if isinstance(part, Binary):
                rebuilt = combine(part.kind, new.get(part.lhs, part.lhs), new.get(part.rhs, part.rhs))
                new[part] = self.simpler_division(rebuilt) or rebuilt
        return new.get(expr, expr)

    def simpler_division(self, expr: AffineExpr) -> AffineExpr | None:
        if not isinstance(expr, Binary) or expr.kind in ("+", "*") or not isinstance(expr.rhs, Const):
            return None
        kind, dividend, divisor = expr.kind, expr.lhs, expr.rhs.value
        if divisor <= 0:
            return None
        low, high = self.range(dividend)
        if low is not None and high is not None:
            # x mod c -> x, when 0 <= x < c
            if kind == "mod" and low >= 0 and high < divisor:
                return dividend
            # x / c -> q, when the whole range of x has that quotient
            quotient = calculate(kind, low, divisor)
            if kind != "mod" and quotient is not None and quotient == calculate(kind, high, divisor):
                return Const(quotient)
        if is_binary(dividend, "+"):
            # With x a multiple of d and 0 <= r < d: (x + r) floordiv (d * k) -> x floordiv (d * k), and
            # (x + r) mod (d / k) -> r mod (d / k)
            for multiple, rest in ((dividend.lhs, dividend.rhs), (dividend.rhs, dividend.lhs)):
                step = self.divisor(multiple)
                if self.is_below(rest, step):
                    if kind == "floordiv" and divisor % step == 0:
                        return multiple // divisor
                    return rest % divisor if kind == "mod" and step % divisor == 0 else None
        # x mod c -> 0, when c divides x
        return Const(0) if kind == "mod" and self.divisor(dividend) % divisor == 0 else None


def simplify_divisions(applied: Applied) -> Applied:
    if not any(isinstance(result, Binary) for result in applied.map.results):
        return applied
    return applied.with_results(map(_Facts(applied).simplified, applied.map.results))


def drop_redundant_bounds(applied: Applied, is_min: bool) -> Applied:
    """Without the results that another is sure to beat or equal as the least, or as the greatest."""
    if not applied.operands:
        return applied
    facts, results = _Facts(applied), applied.map.results
    ranges = [facts.range(result if is_min else -result) for result in results]
    kept = list(range(len(results)))
    for at in reversed(range(len(results))):
        low = ranges[at][0]
        highs = (ranges[other][1] for other in kept if other != at)
        if low is not None and any(high is not None and high <= low for high in highs):
            kept.remove(at)
    bounds = ((results[at], *facts.range(results[at])) for at in kept)
    return applied.with_results(Const(low) if low is not None and low == high else expr for expr, low, high in bounds)
