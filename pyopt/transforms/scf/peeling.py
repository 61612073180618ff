"""Splits a loop in two, so that every trip of the main one has a whole step before the upper bound."""

from __future__ import annotations

from pyopt.analysis.value_bounds import is_natural
from pyopt.dialects import affine, arith, scf
from pyopt.dialects.affine import Applied
from pyopt.dialects.affine.compose import canonical, composed
from pyopt.dialects.affine.indexing import ExtremumOp
from pyopt.dialects.scf.loops import bound_value
from pyopt.ir import UNIT, AffineExpr, Operation, Value, index
from pyopt.ir.affine import Const, Dim, Symbol
from pyopt.ir.affine_simplify import linear_coefficients, simplify_expr
from pyopt.passes.base import Option, Pass
from pyopt.rewrite import Rewriter, apply_greedily, pattern
from pyopt.transforms.loops.nests import guard_loop

# Attributes, because the copies of a loop must inherit them.
_PEELED, _PARTIAL = "__peeled_loop__", "__partial_iteration__"

_LOWER, _UPPER, _STEP = map(Symbol, range(3))


class ForLoopPeeling(Pass, name="scf-for-loop-peeling"):
    """Move the last, partial trip of each scf.for into a loop of its own."""

    peel_front = Option(False, "Move the first trip instead")
    skip_partial = Option(True, "Leave the loops inside another loop's partial trip")

    def run(self, op: Operation) -> None:
        @pattern(scf.ForOp)
        def peel(loop: scf.ForOp, rewriter: Rewriter) -> bool:
            if _PEELED in loop.attrs:
                return False
            if not self.peel_front and self.skip_partial and any(_PARTIAL in each.attrs for each in loop.ancestors()):
                return False
            part = peel_first_trip(loop, rewriter) if self.peel_front else peel_last_trip(loop, rewriter)
            if part is not None:
                loop.attrs[_PEELED] = part.attrs[_PEELED] = part.attrs[_PARTIAL] = UNIT
            return part is not None

        apply_greedily(op, [peel])
        for loop in op.find(scf.ForOp):
            loop.attrs.pop(_PEELED, None)
            loop.attrs.pop(_PARTIAL, None)


def _over_bounds(loop: scf.ForOp, *exprs: AffineExpr) -> Applied:
    return Applied.of(exprs, (), loop.operands[:3])


def _compute(loop: scf.ForOp, expr: AffineExpr, rewriter: Rewriter) -> Value | None:
    """A function of the bounds and the step. None if it needs an `affine.apply`, and they are not signed indices."""
    numbers = [bound_value(value, loop.unsigned_cmp) for value in loop.operands[:3]]
    rewriter.move_to(loop)
    if (number := expr.evaluate((), numbers)) is not None:
        return arith.constant(rewriter, number, loop.step.type)
    if loop.step.type is not index or loop.unsigned_cmp:
        return None
    return rewriter.folded(affine.AffineApplyOp.build(_over_bounds(loop, expr)))


def _bounds_are_ordered(loop: scf.ForOp) -> bool:
    """Whether the upper bound is known not to be below the lower one."""
    if loop.static_trip_count:
        return True
    span = composed(_over_bounds(loop, _UPPER - _LOWER))
    row = linear_coefficients(span.map.results[0], span.map.num_dims, span.map.num_symbols)
    return row is not None and min(row) >= 0 and all(each is loop.step or is_natural(each) for each in span.operands)


def _step_divides_range(loop: scf.ForOp) -> bool:
    rest = (_UPPER - _LOWER) % _STEP
    if any(value.producer(affine.AffineApplyOp) for value in loop.operands[:3]):
        return composed(_over_bounds(loop, rest)).map.results == (Const(0),)
    return rest.evaluate((), [bound_value(value, loop.unsigned_cmp) for value in loop.operands[:3]]) == 0


def peel_last_trip(loop: scf.ForOp, rewriter: Rewriter) -> scf.ForOp | None:
    """Gives the new loop, of at most one trip, after `loop`. None if the step is known to divide the range."""
    step = bound_value(loop.step, loop.unsigned_cmp)
    lower, upper, is_ordered = loop.lower_bound, loop.upper_bound, _bounds_are_ordered(loop)
    if (step is not None and step <= 1) or _step_divides_range(loop):
        return None
    if loop.static_trip_count == 0 and lower is not upper:
        return None
    split = _compute(loop, _UPPER - (_UPPER - _LOWER) % _STEP, rewriter)
    if split is None:
        return None
    # With upper < lower the split lies below both, and from there MLIR runs a trip that the loop did not have.
    start = split if is_ordered else rewriter.folded(arith.MaxSIOp(split, lower))
    last = rewriter.move_after(loop).clone(loop)
    for old, new in zip(loop.results, last.results):
        rewriter.replace_uses(old, new)
    last.lower_bound, last.init_args, loop.upper_bound = start, loop.results, split
    for each in (loop, last):
        for op in each.find(ExtremumOp):
            _decide_extremum(op, each, upper, each is loop, rewriter)
    return last


def peel_first_trip(loop: scf.ForOp, rewriter: Rewriter) -> scf.ForOp | None:
    """Gives the new loop, of one trip, before `loop`. None if `loop` is known to have no more than that."""
    split = None if loop.static_trip_count in (0, 1) else _compute(loop, _LOWER + _STEP, rewriter)
    if split is None:
        return None
    is_sure, lower, upper = bool(loop.static_trip_count), loop.lower_bound, loop.upper_bound
    first = rewriter.clone(loop)
    first.upper_bound, loop.lower_bound, loop.init_args = split, split, first.results
    if not is_sure:  # MLIR runs the first trip even if the loop has none.
        runs = rewriter.move_to(first)(arith.CmpIOp(lower, upper, predicate="ult" if loop.unsigned_cmp else "slt"))
        guard_loop(first, scf.IfOp.build(runs, first.result_types), rewriter)
    return first


def _decide_extremum(op: ExtremumOp, loop: scf.ForOp, upper: Value, is_whole: bool, rewriter: Rewriter) -> None:
    """min(step, upper - i) -> step in a whole trip, and upper - i in the partial one."""
    values = list(dict.fromkeys([loop.induction_variable, upper, loop.step, *op.operands]))
    inputs = {
        value: Dim(at) if value.constant_int is None else Const(value.constant_int) for at, value in enumerate(values)
    }
    dims, symbols = ([inputs[value] for value in each] for each in (op.applied.dims, op.applied.symbols))
    results = [result.replace(dims, symbols) for result in op.map.results]
    room = inputs[upper] - inputs[loop.induction_variable] - inputs[loop.step]
    fact = linear_coefficients(room if is_whole else -room - 1, len(values), 0)

    def follows(claim: AffineExpr) -> bool:
        """Whether claim >= 0, being a natural multiple of the fact plus a natural number."""
        row = linear_coefficients(claim, len(values), 0)
        if row is None or fact is None:
            return False
        factor = row[0] * fact[0]  # The counter's coefficient in the fact is 1 or -1.
        *rest, constant = (a - factor * b for a, b in zip(row, fact))
        return factor >= 0 and constant >= 0 and not any(rest)

    for best in results:
        if all(follows(other - best if op.is_min else best - other) for other in results):
            chosen = canonical(Applied.of([simplify_expr(best)], values))
            rewriter.move_to(op).replace(op, affine.AffineApplyOp.build(chosen))
            return
