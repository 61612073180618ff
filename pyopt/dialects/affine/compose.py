"""Brings a map and its operands to one form, in which no operand is the result of an `affine.apply`."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from pyopt.dialects.affine.applied import Applied
from pyopt.dialects.affine.indexing import (
    AffineApplyOp,
    AffineDelinearizeIndexOp,
    AffineMaxOp,
    AffineMinOp,
    ExtremumOp,
)
from pyopt.dialects.affine.roles import DIMENSION, SYMBOL, Roles
from pyopt.ir import AffineExpr, AffineMap, Builder, Mixed, Value
from pyopt.ir.affine import Const, Dim, Symbol, fits_index, is_binary
from pyopt.ir.affine_simplify import simplify_map, summands

MAX_COMPOSED_SIZE = 400
"""An expression with more nodes is not composed with another. Each link of a chain can double the size."""


def canonical(applied: Applied, roles: Roles | None = None) -> Applied:
    """Makes each operand a symbol if it can be one, folds constants in, and drops unused and repeated operands.

    MLIR: canonicalizeMapAndOperands.
    """
    if not applied.operands:
        return applied
    applied = _with_roles(applied, roles or Roles())
    map = applied.map
    dims: dict[Value, AffineExpr] = {}
    symbols: dict[Value, AffineExpr] = {}
    renamed: dict[AffineExpr, AffineExpr] = {}
    for at, value in enumerate(applied.dims):
        if at not in map.unused_dims:
            renamed[Dim(at)] = dims.setdefault(value, Dim(len(dims)))
    for at, value in enumerate(applied.symbols):
        if at not in map.unused_symbols:
            number = value.constant_int
            renamed[Symbol(at)] = symbols.setdefault(value, Symbol(len(symbols))) if number is None else Const(number)
    return Applied.of(map.substitute(renamed).results, list(dims), list(symbols))


def _with_roles(applied: Applied, roles: Roles) -> Applied:
    """Adds a symbol for each dimension that can be one, and a dimension for each symbol that cannot."""
    dims, symbols = list(applied.dims), list(applied.symbols)
    moved: dict[AffineExpr, AffineExpr] = {}
    for at, value in enumerate(applied.dims):
        if roles(value) == SYMBOL:
            moved[Dim(at)] = Symbol(len(symbols))
            symbols.append(value)
    for at, value in enumerate(applied.symbols):
        if roles(value) == DIMENSION:
            moved[Symbol(at)] = Dim(len(dims))
            dims.append(value)
    return Applied.of(applied.map.substitute(moved).results, dims, symbols) if moved else applied


class _Composer:
    """Substitutes the definitions of operands, the dimensions first. An operand that is done with becomes unused."""

    def __init__(self, applied: Applied, roles: Roles) -> None:
        self.map, self.roles = applied.map, roles
        self.dims, self.symbols = list(applied.dims), list(applied.symbols)

    def run(self) -> Applied:
        next_dim = next_symbol = 0
        while next_dim < len(self.dims) or next_symbol < len(self.symbols):
            if next_dim < len(self.dims):
                self.expand(Dim(next_dim), self.dims[next_dim])
                next_dim += 1
            else:
                self.expand(Symbol(next_symbol), self.symbols[next_symbol])
                next_symbol += 1
            if len(self.dims) + len(self.symbols) > MAX_COMPOSED_SIZE:
                break
        return Applied.of(self.map.results, self.dims, self.symbols)

    def expand(self, variable: AffineExpr, value: Value) -> None:
        op = value.op
        if isinstance(op, AffineDelinearizeIndexOp) and value is op.results[-1] and not op.dynamic_basis:
            self.rejoin_digits(op)
        if not isinstance(op, AffineApplyOp):
            return
        if any(result.size > MAX_COMPOSED_SIZE for result in (*op.map.results, *self.map.results)):
            return
        inner = canonical(op.applied, self.roles)
        expr = inner.map.results[0].shift_dims(len(self.dims)).shift_symbols(len(self.symbols))
        if isinstance(variable, Symbol) and inner.dims:
            # A factor or a divisor must stay symbolic, or the map would not be affine.
            as_symbols = [Symbol(len(self.symbols) + len(inner.symbols) + at) for at in range(len(inner.dims))]
            if not all(result.is_pure_affine for result in self.map.results):
                self.map = self.map.substitute(
                    {variable: expr.replace([*map(Dim, range(len(self.dims))), *as_symbols])}
                )
                self.symbols += inner.symbols + inner.dims
                return
        self.map = self.map.substitute({variable: expr})
        self.dims += inner.dims
        self.symbols += inner.symbols

    def rejoin_digits(self, op: AffineDelinearizeIndexOp) -> None:
        """a * 8 + b -> x, where a, b = delinearize_index x into (8)"""
        variables: dict[Value, AffineExpr] = {value: Dim(at) for at, value in enumerate(self.dims)}
        variables.update((value, Symbol(at)) for at, value in enumerate(self.symbols))
        if not all(digit in variables for digit in op.results):
            return
        sizes = op.static_basis[op.has_outer_bound :]
        terms = [variables[digit] * prod(sizes[at:]) for at, digit in enumerate(op.results)]
        is_dim = all(isinstance(variables[digit], Dim) for digit in op.results)
        whole: AffineExpr = Dim(len(self.dims)) if is_dim else Symbol(len(self.symbols))
        shorter: dict[AffineExpr, AffineExpr] = {}
        for expr in (part for result in self.map.results for part in result.walk() if is_binary(part, "+")):
            rest = summands(expr)
            if all(term in rest for term in terms):
                for term in terms:
                    rest.remove(term)
                shorter[expr] = sum(rest, whole)
        if shorter:
            self.map = self.map.substitute(shorter)
            (self.dims if is_dim else self.symbols).append(op.linear_index)


def composed(applied: Applied, roles: Roles | None = None) -> Applied:
    """An equal, simplified map over the operands of the `affine.apply` ops that feed this one.

    MLIR: fullyComposeAffineMapAndOperands.
    """
    roles = roles or Roles()
    map, operands = canonical(_Composer(applied, roles).run(), roles)
    return Applied(simplify_map(map), operands)


def concatenated(*parts: Applied) -> Applied:
    """One map with the results of all, in order, over the operands of all."""
    dims: list[Value] = []
    symbols: list[Value] = []
    results: list[AffineExpr] = []
    for part in parts:
        results += [expr.shift_dims(len(dims)).shift_symbols(len(symbols)) for expr in part.map.results]
        dims += part.dims
        symbols += part.symbols
    return Applied.of(results, dims, symbols)


def simplest(applied: Applied, roles: Roles | None = None) -> Applied:
    """Composed, and without the operands that simplifying made unused."""
    roles = roles or Roles()
    return canonical(composed(applied, roles), roles)


def _with_numbers(map: AffineMap, operands: Sequence[Mixed]) -> Applied:
    """Writes the operands that are numbers into the map."""
    dims: list[Value] = []
    symbols: list[Value] = []
    inputs: list[AffineExpr] = []
    for at, operand in enumerate(operands):
        values, variable = (dims, Dim) if at < map.num_dims else (symbols, Symbol)
        if isinstance(operand, int):
            inputs.append(Const(operand))
        else:
            inputs.append(variable(len(values)))
            values.append(operand)
    new = map.replace(inputs[: map.num_dims], inputs[map.num_dims :], len(dims), len(symbols))
    return Applied(new, (*dims, *symbols))


def constant_results(applied: Applied) -> list[int | None]:
    """The value of each result that depends only on constants."""
    numbers = [value.constant_int for value in applied.operands]
    dims, symbols = numbers[: applied.map.num_dims], numbers[applied.map.num_dims :]
    values = (result.evaluate(dims, symbols) for result in applied.map.results)
    return [value if value is not None and fits_index(value) else None for value in values]


def composed_apply(builder: Builder, map: AffineMap | AffineExpr, operands: Sequence[Mixed]) -> Mixed:
    """The result of a map: a number or an existing value if it comes to that, and else one `affine.apply`.

    For a bare expression, the operands are its dimensions up to the last that it uses, and then its symbols.
    """
    if isinstance(map, AffineExpr):
        num_dims = max(map.dims, default=-1) + 1 if map.symbols else len(operands)
        map = AffineMap(num_dims, len(operands) - num_dims, (map,))
    applied = composed(_with_numbers(map, operands))
    (expr,) = applied.map.results
    if isinstance(expr, Const):
        return expr.value
    return applied.operand_for(expr) or builder(AffineApplyOp.build(applied))


def _composed_extremum(kind: type[ExtremumOp], builder: Builder, map: AffineMap, operands: Sequence[Mixed]) -> Mixed:
    whole, roles = _with_numbers(map, operands), Roles()
    parts = [simplest(whole.with_results([result]), roles) for result in whole.map.results]
    applied = canonical(concatenated(*parts), roles)
    results = applied.map.results
    numbers = [result.value for result in applied.map.results if isinstance(result, Const)]
    if len(numbers) == len(results):
        return kind.choose(numbers)
    only = applied.operand_for(applied.map.results[0]) if len(results) == 1 else None
    return only or builder(kind.build(applied))


def composed_min(builder: Builder, map: AffineMap, operands: Sequence[Mixed]) -> Mixed:
    """As `composed_apply`, for the least of a map's results."""
    return _composed_extremum(AffineMinOp, builder, map, operands)


def composed_max(builder: Builder, map: AffineMap, operands: Sequence[Mixed]) -> Mixed:
    """As `composed_apply`, for the greatest of a map's results."""
    return _composed_extremum(AffineMaxOp, builder, map, operands)


def distance(first: Value, second: Value) -> int | None:
    """`second - first`, if that is a constant."""
    (expr,) = composed(Applied.of([Dim(1) - Dim(0)], [first, second])).map.results
    return expr.value if isinstance(expr, Const) else None
