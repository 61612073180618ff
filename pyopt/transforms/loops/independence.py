"""Bounds an index that changes in a loop by an expression of values that do not."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.analysis.value_bounds import ValueBounds, stated_size
from pyopt.define import HasCounters
from pyopt.dialects import affine, arith, scf
from pyopt.dialects.affine.compose import composed
from pyopt.dialects.affine.indexing import ExtremumOp
from pyopt.dialects.common.mixed import known
from pyopt.dialects.common.shaped.sizes import Dim as DimOp
from pyopt.ir import AffineExpr, AffineMap, Builder, Mixed, Operation, Value
from pyopt.ir.affine import Binary, Const, Symbol, combine
from pyopt.ir.affine_simplify import simplify_expr
from pyopt.transforms.loops.base import Obstacle

_MOST_STEPS = 200
"""How many definitions may lie between an index and its bound."""


def for_loops_around(op: Operation, count: int) -> list[scf.ForOp]:
    """The nearest ones, innermost first."""
    loops = [each for each in op.ancestors() if isinstance(each, scf.ForOp)]
    if not 0 <= count <= len(loops):
        raise Obstacle(f"expected {count} scf.for loops around it, and there are {len(loops)}")
    return loops[:count]


def counter_dependents(loops: Sequence[scf.ForOp]) -> set[Value]:
    """The counters of the loops, and all that is computed from them."""
    found = {loop.induction_variable for loop in loops}
    pending, seen = list(found), set[Operation](loops)
    while pending:
        for user in pending.pop().uses:
            # What a region yields comes out as the results of its op.
            op = user.parent_op if user.is_terminator and user.parent_op else user
            if op not in seen:
                seen.add(op)
                values = [*op.results, *(arg for region in op.regions for block in region.blocks for arg in block.args)]
                found.update(values)
                pending += values
    return found


class IndependentBounds:
    """Finds bounds first and builds them afterwards. MLIR: ValueBoundsConstraintSet::computeIndependentBound."""

    def __init__(self, varies: Callable[[Value], bool]) -> None:
        self.varies = varies
        self.symbols: dict[Value, AffineExpr] = {}
        self.found: dict[tuple[Value, bool], AffineExpr | None] = {}

    def upper(self, item: Mixed) -> AffineExpr:
        """An expression for `build` that the index never exceeds."""
        bound = self._of(item, True, 0)
        if bound is None:
            assert isinstance(item, Value)
            raise Obstacle("no bound of a size is known that holds for all trips", item.op)
        return bound

    def build(self, builder: Builder, bound: AffineExpr) -> Mixed:
        return affine.composed_apply(builder, AffineMap(0, len(self.symbols), (bound,)), list(self.symbols))

    def _of(self, item: Mixed, is_upper: bool, depth: int) -> AffineExpr | None:
        if (number := known(item)) is not None:
            return Const(number)
        assert isinstance(item, Value)
        if not self.varies(item):
            return self.symbols.setdefault(item, Symbol(len(self.symbols)))
        if (item, is_upper) not in self.found:
            definition = _definition(item, is_upper) if depth < _MOST_STEPS else None
            bound = self._of_choices(*definition, is_upper, depth + 1) if definition else None
            if bound is None and (number := ValueBounds().of(item)[is_upper]) is not None:
                bound = Const(number)
            self.found[item, is_upper] = bound
        return self.found[item, is_upper]

    def _of_choices(
        self, choices: Sequence[AffineExpr], operands: Sequence[Mixed], is_upper: bool, depth: int
    ) -> AffineExpr | None:
        """Any of the choices is a bound. A constant is the most useful, since it gives a static shape."""

        def of_expr(expr: AffineExpr, is_upper: bool) -> AffineExpr | None:
            if isinstance(expr, Symbol):
                return self._of(operands[expr.position], is_upper, depth)
            if not isinstance(expr, Binary):
                return expr
            if expr.kind == "+":
                left, right = of_expr(expr.lhs, is_upper), of_expr(expr.rhs, is_upper)
                return None if left is None or right is None else left + right
            if not isinstance(expr.rhs, Const) or (expr.kind != "*" and expr.rhs.value <= 0):
                return None
            if expr.kind == "mod":
                return expr.rhs - 1 if is_upper else Const(0)
            left = of_expr(expr.lhs, is_upper == (expr.rhs.value >= 0))
            return None if left is None else combine(expr.kind, left, expr.rhs)

        for operand in operands:  # The nearer a value is, the earlier its symbol, as in MLIR.
            if isinstance(operand, Value) and not self.varies(operand):
                self._of(operand, is_upper, depth)
        found = [simplify_expr(bound) for choice in choices if (bound := of_expr(choice, is_upper)) is not None]
        numbers = [bound.value for bound in found if isinstance(bound, Const)]
        return Const((min if is_upper else max)(numbers)) if numbers else next(iter(found), None)


def _definition(value: Value, is_upper: bool) -> tuple[Sequence[AffineExpr], Sequence[Mixed]] | None:
    """Expressions that each bound a value, and the operand for each of their symbols."""
    op, first, second = value.op, Symbol(0), Symbol(1)
    owner = op or (value.block.parent_op if value.block else None)
    if isinstance(owner, HasCounters) and (limits := owner.counter_operands(value)):
        return [second - 1 if is_upper else first], limits
    if isinstance(op, affine.AffineApplyOp) or (isinstance(op, ExtremumOp) and op.is_min == is_upper):
        map, operands = composed(op.applied)
        symbols = [Symbol(at) for at in range(map.num_inputs)]
        return [expr.replace(symbols[: map.num_dims], symbols[map.num_dims :]) for expr in map.results], operands
    if isinstance(op, arith.AddIOp | arith.SubIOp):
        return [first + second if isinstance(op, arith.AddIOp) else first - second], op.operands
    if isinstance(op, arith.MulIOp) and (factor := op.rhs.constant_int) is not None:
        return [first * factor], op.operands
    if isinstance(op, arith.MinSIOp if is_upper else arith.MaxSIOp):
        return [first, second], op.operands
    if isinstance(op, DimOp) and op.known_dim is not None:
        size = stated_size(op.source, op.known_dim)
        return None if size is None else ([first], [size])
    return None


def independent_sizes(op: Operation, sizes: Sequence[Mixed], num_loops: int, builder: Builder) -> list[Mixed]:
    """For each size, itself if it is the same on all trips of the nearest loops around `op`, and else a bound."""
    varying = counter_dependents(for_loops_around(op, num_loops))
    bounds = IndependentBounds(varying.__contains__)
    exprs = {size: bounds.upper(size) for size in sizes if size in varying}
    # A loop without trips can give a number that is no size, and not even an empty slice fits in a size of 0.
    exprs |= {size: Const(1) for size, expr in exprs.items() if isinstance(expr, Const) and expr.value < 1}
    return [bounds.build(builder, exprs[size]) if size in exprs else size for size in sizes]
