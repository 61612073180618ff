"""The passes that simplify maps, sets, minima and maxima."""

from __future__ import annotations

from math import gcd

from pyopt.analysis.polyhedral.solver import UndecidedError, integer_set, point, question
from pyopt.analysis.polyhedral.terms import Terms
from pyopt.dialects.affine import AffineApplyOp, AffineForOp, AffineIfOp
from pyopt.dialects.affine.rewrites import APPLY_PATTERNS, CONDITIONAL_PATTERNS, EXTREMUM_PATTERNS
from pyopt.ir import AffineExpr, AffineMap, Block, IntegerSet, Operation
from pyopt.ir.affine import Const, split_constant
from pyopt.ir.affine_simplify import simplify_expr, simplify_map, summands
from pyopt.passes.base import Pass
from pyopt.passes.greedy import GreedyPass
from pyopt.rewrite import apply_to_ops
from pyopt.transforms.loops.extrema import needless_results


class SimplifyStructures(Pass, name="affine-simplify-structures"):
    """Simplify every affine map and integer set, and the affine ops that apply them."""

    def run(self, op: Operation) -> None:
        ops = op.walk(children_first=True)[:-1]
        simpler: dict[IntegerSet, IntegerSet] = {}
        for each in ops:
            for key, attr in each.attrs.items():
                if isinstance(attr, AffineMap):
                    each.attrs[key] = simplify_map(attr)
                elif isinstance(attr, IntegerSet):
                    each.attrs[key] = simpler.get(attr) or simpler.setdefault(attr, simplify_set(attr))
        chosen = (each for each in ops if isinstance(each, AffineForOp | AffineIfOp | AffineApplyOp))
        apply_to_ops(op, chosen, [*APPLY_PATTERNS, *CONDITIONAL_PATTERNS])


class SimplifyMinMax(GreedyPass, name="affine-simplify-min-max"):
    """Drop the results of each affine.min and affine.max that can never decide it."""

    def run(self, op: Operation) -> None:
        self.rewrite(op, MIN_MAX_PATTERNS)


MIN_MAX_PATTERNS = [*EXTREMUM_PATTERNS, *APPLY_PATTERNS, needless_results]


def _is_empty(points: IntegerSet) -> bool:
    terms = Terms(Block()).apply(points.as_map(), [f"i{at}" for at in range(points.num_inputs)])
    constraints = (f"{term} {'=' if is_equality else '>='} 0" for term, is_equality in zip(terms, points.equalities))
    try:
        with question():
            return integer_set(point("i", points.num_inputs), *constraints).is_empty()
    except UndecidedError:
        return False


def _reduced(expr: AffineExpr) -> tuple[AffineExpr, int]:
    """`x + c` for a constraint, divided by what divides all terms of x. Rounding c down keeps the same integers."""
    terms = summands(simplify_expr(expr))
    constant = sum(term.value for term in terms if isinstance(term, Const))
    products = [split_constant(term, "*") for term in terms if not isinstance(term, Const)]
    divisor = gcd(*(factor or 1 for _, factor in products)) or 1
    return sum((base * ((factor or 1) // divisor) for base, factor in products), Const(0)), constant // divisor


def simplify_set(points: IntegerSet) -> IntegerSet:
    """Without the inequalities that always hold, or that another with the same terms implies."""
    inputs = points.num_dims, points.num_symbols
    if _is_empty(points):
        return IntegerSet(*inputs, (Const(1),), (True,))
    equalities: list[AffineExpr] = []
    tightest: dict[AffineExpr, int] = {}
    for expr, is_equality in zip(points.constraints, points.equalities):
        terms, constant = _reduced(expr)
        if is_equality:
            equalities.append(terms + constant if expr.is_pure_affine else simplify_expr(expr))
        elif terms is not Const(0) and constant < tightest.get(terms, constant + 1):
            tightest.pop(terms, None)
            tightest[terms] = constant
    constraints = (*equalities, *(terms + constant for terms, constant in tightest.items())) or (Const(0),)
    return IntegerSet(
        *inputs, constraints, tuple(at < len(equalities) or not tightest for at in range(len(constraints)))
    )
