"""Simplifies the ops that apply one map: `apply`, `min`, `max` and the memory accesses."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import SymbolTable
from pyopt.dialects import ub
from pyopt.dialects.affine import AffineApplyOp, AffineLoadOp, AffinePrefetchOp, AffineStoreOp, Applied
from pyopt.dialects.affine.compose import MAX_COMPOSED_SIZE, constant_results, simplest
from pyopt.dialects.affine.indexing import ExtremumOp, MapOp
from pyopt.dialects.affine.memory import AccessOp, DmaOp
from pyopt.dialects.affine.ranges import simplify_divisions
from pyopt.ir import AffineExpr, DenseElements, IntegerAttr, MemRefType, Operation, SymbolRef, index
from pyopt.ir.affine import Binary, Const, Symbol
from pyopt.ir.affine_simplify import linear_coefficients, simplify_expr
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


def _divides_by_zero(applied: Applied) -> bool:
    """Whether a divisor is 0 or a modulus is not positive, in a map whose operands are all constant."""
    if any(value.constant_int is None for value in applied.operands):
        return False
    parts = [part for part in applied.map.results[0].walk() if isinstance(part, Binary) and part.kind not in "+*"]
    divisors = constant_results(applied.with_results(part.rhs for part in parts))
    return any(d is not None and (d <= 0 if part.kind == "mod" else d == 0) for part, d in zip(parts, divisors))


@folds(AffineApplyOp)
def trivial_apply(op: AffineApplyOp) -> Folded:
    """apply (d0) -> (d0) is its operand, and a map of constants is a constant."""
    applied = op.applied
    if operand := applied.operand_for(applied.map.results[0]):
        return operand
    (number,) = constant_results(applied)
    if number is not None:
        return IntegerAttr(number, index)
    return ub.POISON_ATTR if _divides_by_zero(applied) else None


@folds(ExtremumOp)
def constant_extremum(op: ExtremumOp) -> Folded:
    """The results that depend only on constants are numbers. If all do, so is the op."""
    numbers = constant_results(op.applied)
    if None not in numbers:
        return IntegerAttr(op.choose([number for number in numbers if number is not None]), index)
    map = op.map.with_results(
        expr if number is None else Const(number) for expr, number in zip(op.map.results, numbers)
    )
    if map.results == (Symbol(0),) and len(op.operands) == 1:
        return op.operands[0]
    changed, op.map = map is not op.map, map
    return changed


@canonicalizes(ExtremumOp)
def extremum_of_one(op: ExtremumOp, rewriter: Rewriter) -> bool:
    """min(x) -> apply(x)"""
    return len(op.map.results) == 1 and rewriter.replace(op, AffineApplyOp.build(op.applied))


def _reapply(op: MapOp, rewriter: Rewriter, new: Applied) -> bool:
    return new != op.applied and rewriter.replace(op, op.build(new))


@canonicalizes(ExtremumOp)
def repeated_results(op: ExtremumOp, rewriter: Rewriter) -> bool:
    """min(x, y, x) -> min(x, y)"""
    return _reapply(op, rewriter, op.applied.with_results(dict.fromkeys(op.map.results)))


@canonicalizes(ExtremumOp)
def nested_extremum(op: ExtremumOp, rewriter: Rewriter) -> bool:
    """min(x, min(y, z)) -> min(x, y, z)"""
    applied = op.applied
    dims, symbols = list(applied.dims), list(applied.symbols)
    own: list[AffineExpr] = []
    merged: list[AffineExpr] = []
    for expr in applied.map.results:
        operand = applied.operand_for(expr)
        inner = operand.producer(type(op)) if operand else None
        if inner is None or len(inner.map.results) > MAX_COMPOSED_SIZE // 10:
            own.append(expr)
            continue
        merged += inner.map.shift_dims(len(dims)).shift_symbols(len(symbols)).results
        dims += inner.applied.dims
        symbols += inner.applied.symbols
    return _reapply(op, rewriter, Applied.of(own + merged, dims, symbols))


def _simplest(applied: Applied) -> Applied:
    return simplify_divisions(simplest(applied))


@canonicalizes(MapOp)
def compose_map(op: MapOp, rewriter: Rewriter) -> bool:
    """f(apply g (x)) -> (f . g)(x), simplified"""
    return _reapply(op, rewriter, _simplest(op.applied))


@canonicalizes(ExtremumOp)
def sort_results(op: ExtremumOp, rewriter: Rewriter) -> bool:
    """Linear results go in the order of their coefficients, so that equal ops look equal."""
    map = op.map
    rows = [linear_coefficients(expr, map.num_dims, map.num_symbols) for expr in map.results]
    keys = [row for row in rows if row is not None]
    if len(keys) < len(rows) or keys == sorted(keys):
        return False
    ordered = sorted(zip(keys, map.results), key=lambda pair: pair[0])
    return _reapply(op, rewriter, op.applied.with_results(simplify_expr(expr) for _, expr in ordered))


@canonicalizes(AccessOp)
def compose_subscripts(op: AccessOp, rewriter: Rewriter) -> bool:
    """m[f(apply g (x))] -> m[(f . g)(x)], simplified"""
    old = op.access.subscripts
    new = _simplest(old)
    if new == old:
        return False
    op.set_subscripts(new)
    revisit_producers(rewriter, old)
    return True


def revisit_producers(rewriter: Rewriter, applied: Applied) -> None:
    """They may have lost their last use."""
    for value in applied.operands:
        if value.op is not None and not value.uses:
            rewriter.modified(value.op)


@folds(AffineLoadOp, AffineStoreOp, AffinePrefetchOp, DmaOp)
def access_through_cast(op: Operation) -> Folded:
    """cast(m)[i] -> m[i], when m is ranked"""
    changed = False
    for at, value in enumerate(op.operands):
        is_cast = value.op is not None and value.op.name == "memref.cast"
        if is_cast and not (at == 0 and isinstance(op, AffineStoreOp)):
            assert value.op is not None
            if isinstance(value.op.operands[0].type, MemRefType):
                op.set_operand(at, value.op.operands[0])
                changed = True
    return changed


def _position(subscripts: Sequence[AffineExpr], shape: Sequence[int]) -> int | None:
    """Where constant subscripts that are in range lie in row-major order."""
    position = 0
    for subscript, size in zip(subscripts, shape):
        if not isinstance(subscript, Const) or not 0 <= subscript.value < size:
            return None
        position = position * size + subscript.value
    return position


@folds(AffineLoadOp)
def load_of_constant_global(op: AffineLoadOp) -> Folded:
    """A load from a constant global is its element, if that is a splat or the subscripts are constants."""
    source = op.memref.op
    if source is None or source.name != "memref.get_global":
        return None
    name = source.attrs["name"]
    assert isinstance(name, SymbolRef)
    table = source.enclosing(SymbolTable)
    variable = table.find_symbol(name.root) if table else None
    data = variable.attrs.get("initial_value") if variable and "constant" in variable.attrs else None
    if not isinstance(data, DenseElements) or data.type.element is not op.result.type:
        return None
    position = 0 if data.is_splat else _position(op.map.results, data.type.shape)
    return None if position is None else data.at(position)
