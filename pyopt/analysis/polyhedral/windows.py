"""Turns sets back into affine expressions: the window of elements, or of trips, that one run reaches."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

from pyopt.analysis.polyhedral.scope import Access, Scope
from pyopt.analysis.polyhedral.solver import dim_kind, integer_set, number, point, question, relation
from pyopt.analysis.polyhedral.terms import Term
from pyopt.ir import AffineExpr, AffineMap
from pyopt.ir.affine import Const, Dim, Symbol
from pyopt.ir.affine_simplify import simplify_expr

if TYPE_CHECKING:
    from islpy import Aff, Map, Val


class Window(NamedTuple):
    """`size` numbers from `start` on. In that, dimension n is the counter `in`, and symbol n the parameter `pn`."""

    start: AffineExpr
    size: int

    def constraint(self, scope: Scope, variable: str, step: int = 1) -> str:
        """That a variable is among them, or among every `step`-th."""
        start = _spelled(scope, self.start)
        return f"0 <= {variable} - ({start}) < {self.size} and ({variable} - ({start})) mod {step} = 0"


def _spelled(scope: Scope, expr: AffineExpr) -> Term:
    dims, symbols = (max(each, default=-1) + 1 for each in (expr.dims, expr.symbols))
    names = [*(f"i{at}" for at in range(dims)), *(f"p{at}" for at in range(symbols))]
    return scope.terms.apply(AffineMap(dims, symbols, (expr,)), names)[0]


def union(maps: Iterable[Map]) -> Map:
    return reduce(lambda a, b: a.union(b), maps).coalesce()


def keep_inputs(map: Map, count: int) -> Map:
    """What each point of the first `count` inputs reaches, over all values of the others."""
    kind = dim_kind("in_")
    return map.project_out(kind, count, map.dim(kind) - count)


def keep_output(map: Map, at: int) -> Map:
    kind = dim_kind("out")
    return map.project_out(kind, at + 1, map.dim(kind) - at - 1).project_out(kind, 0, at)


def window(scope: Scope, reach: Map, hints: Sequence[AffineExpr] = ()) -> Window | None:
    """The smallest of a constant size that holds the one output, for every input and value of the parameters.

    Where one of `hints`, plus a constant, is as good a start as isl's, it is taken: isl's can be hard to read.
    """
    reach, count = scope.assuming(reach), reach.dim(dim_kind("in_"))
    if reach.is_empty():
        return None

    def from_start(start: AffineExpr) -> Window | None:
        offsets = reach.wrap().apply(relation(f"[{point('i', count)} -> [e]]", f"[e - ({_spelled(scope, start)})]"))
        low, high = number(offsets.dim_min_val(0)), number(offsets.dim_max_val(0))
        if low is None or high is None:
            return None
        return Window(start if low == 0 else simplify_expr(start + low), high - low + 1)

    found = list(filter(None, map(from_start, dict.fromkeys([*hints, Const(0)]))))
    if any(each.size == 1 for each in found):
        return min(found, key=lambda each: each.size)
    if number(reach.reverse().apply_range(reach).deltas().dim_max_val(0)) is not None:
        pieces = reach.lexmin_pw_multi_aff().get_at(0).get_pieces()
        found += filter(None, (from_start(simplify_expr(expression(start.floor()))) for _, start in pieces))
    return min(found, key=lambda each: each.size, default=None)


def expression(aff: Aff, denominator: int = 1) -> AffineExpr:
    """`aff * denominator`, which must have whole coefficients."""

    def scaled(coefficient: Val) -> int:
        return int(coefficient.mul(denominator).to_python())

    total: AffineExpr = Const(scaled(aff.get_constant_val()))
    for name in ("in_", "param", "div"):
        kind = dim_kind(name)
        for at in range(aff.dim(kind)):
            if not (coefficient := scaled(aff.get_coefficient_val(kind, at))):
                continue
            if name == "div":
                divisor = int(aff.get_div(at).get_denominator_val().to_python())
                total += expression(aff.get_div(at), divisor) // divisor * coefficient
            else:
                total += (Dim(at) if name == "in_" else Symbol(int(str(aff.get_dim_name(kind, at))[1:]))) * coefficient
    return total


def box(scope: Scope, accesses: Sequence[Access], depth: int, hints: Sequence[AffineExpr] = ()) -> list[Window | None]:
    """For each subscript, what some accesses to one memref reach in a trip of the `depth` loops around them all.

    MLIR: MemRefRegion.
    """
    with question():
        reach = union(keep_inputs(access.elements(), depth) for access in accesses)
        return [window(scope, keep_output(reach, at), hints[at : at + 1]) for at in range(accesses[0].rank)]


class Limits(NamedTuple):
    """From the greatest of `starts` up to, but without, the least of `ends`."""

    starts: list[AffineExpr]
    ends: list[AffineExpr]

    def constraints(self, scope: Scope, variable: str) -> list[str]:
        return [
            *(f"{variable} >= {_spelled(scope, start)}" for start in self.starts),
            *(f"{variable} < {_spelled(scope, end)}" for end in self.ends),
        ]


def limits(scope: Scope, reach: Map, whole: Window) -> Limits:
    """Those of the window, and any others that are tighter for some values of the parameters."""
    found, output = Limits([whole.start], [simplify_expr(whole.start + whole.size)]), dim_kind("set")
    for constraint in reach.range().remove_divs().simple_hull().get_constraints():
        coefficient = number(constraint.get_coefficient_val(output, 0))
        if coefficient in (1, -1):
            bound = expression(constraint.get_bound(output, 0))
            for side, expr, sign in (found.starts, bound, 1), (found.ends, bound + 1, -1):
                if coefficient == sign or constraint.is_equality():
                    side.append(simplify_expr(expr))
    for side, beats in (found.starts, "<"), (found.ends, ">"):
        for expr in side[::-1]:
            others = [other for other in side if other is not expr]
            decides = [f"{_spelled(scope, other)} {beats} {_spelled(scope, expr)}" for other in others]
            side[:] = others if others and scope.is_empty(integer_set("", *decides)) else list(dict.fromkeys(side))
    return found
