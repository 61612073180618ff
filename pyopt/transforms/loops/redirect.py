"""Makes accesses go to another memref, at other subscripts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from pyopt.analysis.polyhedral.scope import Scope
from pyopt.dialects import affine
from pyopt.dialects.affine import Applied
from pyopt.dialects.affine.compose import concatenated, simplest
from pyopt.dialects.affine.memory import Access, AccessOp, DmaOp
from pyopt.dialects.affine.roles import DIMENSION, SYMBOL, Roles
from pyopt.ir import AffineExpr, AffineMap, Builder, Operation, Value
from pyopt.ir.affine import Const, Dim, Symbol
from pyopt.ir.dominance import Dominance

Redirectable = AccessOp | DmaOp


def over_values(scope: Scope, exprs: Sequence[AffineExpr], counters: Sequence[object], at: Operation) -> Applied | None:
    """The starts of some windows as a map, if an affine op in the place of `at` can use all that they depend on."""
    roles, dims, symbols = Roles(), [each for each in counters if isinstance(each, Value)], list[Value]()
    renamed: dict[AffineExpr, AffineExpr] = {}
    for number in sorted({number for expr in exprs for number in expr.symbols}):
        value = scope.terms.values.get(f"p{number}")
        if value is None or not Dominance().is_available(value, at):
            return None
        kind, values = (Symbol, symbols) if roles(value) == SYMBOL else (Dim, dims)
        renamed[Symbol(number)] = kind(len(values))
        values.append(value)
    if len(dims) < len(counters) or any(roles(value) < DIMENSION for value in dims):
        return None
    return Applied.of([expr.substitute(renamed) for expr in exprs], dims, symbols)


def outer_parts(scope: Scope, op: Operation, depth: int) -> list[AffineExpr]:
    """Hints for windows: the subscripts of an affine op in the first trip of all loops but the outer `depth`."""

    def spell(applied: Applied) -> list[AffineExpr]:
        applied = simplest(applied)
        dims, symbols = list(map(variable, applied.dims)), list(map(variable, applied.symbols))
        return [expr.replace(dims, symbols) if expr.is_pure_affine else Const(0) for expr in applied.map.results]

    @cache
    def variable(value: Value) -> AffineExpr:
        name, loop = str(scope.terms.of(value)), value.block.parent_op if value.block else None
        if name[0] == "p" or (name[0] == "i" and int(name[1:]) < depth):
            return (Symbol if name[0] == "p" else Dim)(int(name[1:]))
        return spell(loop.lower_bound)[0] if name[0] == "i" and isinstance(loop, affine.AffineForOp) else Const(0)

    return spell(op.access.subscripts) if isinstance(op, AccessOp) else []


def shifted_by(origin: Applied, shape: Sequence[int]) -> Applied:
    """For `redirect`: each subscript less that of the origin, in a buffer of some shape."""
    count = len(origin.dims)
    results = (Const(0) if shape[at] == 1 else Dim(count + at) - start for at, start in enumerate(origin.map.results))
    return Applied(AffineMap(count + len(origin.map.results), len(origin.symbols), tuple(results)), origin.operands)


def redirect(op: Redirectable, old: Value, new: Value, remap: Applied) -> None:
    """The last dimensions of `remap` are the old subscripts, and have no operands. MLIR: replaceAllMemRefUsesWith."""
    if isinstance(op, AccessOp):
        op.set_subscripts(_remapped(op.access.subscripts, remap))
        op.set_operand(op.operand_span("memref").start, new)
        return
    accesses = [Access(new, _remapped(each.subscripts, remap)) if each.memref is old else each for each in op.accesses]
    op.set_operands([*(value for each in accesses for value in (each.memref, *each.subscripts.operands)), *op.sizes])
    op.attrs.update(zip(op.map_keys, (each.subscripts.map for each in accesses)))


def _remapped(subscripts: Applied, remap: Applied) -> Applied:
    count = remap.map.num_dims - len(subscripts.map.results)
    outer = Applied.of((), remap.operands[:count], remap.operands[count:])
    both = concatenated(outer, subscripts)
    dims = [*map(Dim, range(count)), *both.map.results]
    return simplest(both.with_results(expr.replace(dims) for expr in remap.map.results))


def leave_old_subscripts(op: AccessOp) -> None:
    """MLIR leaves them behind as unused ops when it redirects an access, and tests written for it look for them."""
    subscripts = op.access.subscripts
    for expr in () if subscripts.map.is_identity else subscripts.map.results:
        Builder(op).insert(affine.AffineApplyOp.build(subscripts.with_results([expr])))
