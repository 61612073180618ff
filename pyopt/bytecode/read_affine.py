"""Decodes affine maps and sets, which releases after MLIR 22 no longer store as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyopt.ir import AffineExpr, AffineMap, IntegerSet
from pyopt.ir.affine import Const, Dim, Symbol, combine
from pyopt.syntax.read_affine import MAX_EXPRESSION_DEPTH

if TYPE_CHECKING:
    from pyopt.bytecode.decoder import Entry

_IDENTITY, _PERMUTATION, _PROJECTION, _GENERAL = range(4)
"""By the two low bits of a map's first number. The rest counts its dimensions."""
_DIM, _SYMBOL, _CONSTANT = range(3)
_OPERATORS = {3: "+", 4: "*", 5: "mod", 6: "floordiv", 7: "ceildiv"}
_MOST_INPUTS = 1 << 16


def read_map(entry: Entry) -> AffineMap:
    dims, form = divmod(entry.number(), 4)
    symbols = entry.number() if form == _GENERAL else 0
    _account_for(entry, dims + symbols)
    if form == _IDENTITY:
        return AffineMap.identity(dims)
    if form == _GENERAL:
        return AffineMap(dims, symbols, entry.list_of(lambda: _expression(entry, dims, symbols)))
    results = dims if form == _PERMUTATION else entry.count()
    return AffineMap.of_dims(dims, [entry.index(dims, "dimension") for _ in range(results)])


def read_set(entry: Entry) -> IntegerSet:
    dims, symbols = entry.number(), entry.number()
    _account_for(entry, dims + symbols)
    constraints = entry.list_of(lambda: _expression(entry, dims, symbols))
    return IntegerSet(dims, symbols, constraints, tuple(map(bool, entry.take(len(constraints)))))


def _account_for(entry: Entry, inputs: int) -> None:
    """They take no room in the file, but each costs as much as many characters."""
    if inputs > _MOST_INPUTS:
        raise entry.error(f"an affine map or set claims {inputs} inputs")
    entry.grow(8 * inputs)
    entry.decoder.file.expand(32 * inputs)


def _expression(entry: Entry, dims: int, symbols: int, depth: int = 0) -> AffineExpr:
    code = entry.number()
    if code == _DIM:
        return Dim(entry.index(dims, "dimension"))
    if code == _SYMBOL:
        return Symbol(entry.index(symbols, "symbol"))
    if code == _CONSTANT:
        return Const(entry.signed())
    if code not in _OPERATORS:
        raise entry.error(f"#{code} is no kind of affine expression")
    if depth >= MAX_EXPRESSION_DEPTH:
        raise entry.source.error(f"an affine expression may be at most {MAX_EXPRESSION_DEPTH} operations deep")
    kind, lhs = _OPERATORS[code], _expression(entry, dims, symbols, depth + 1)
    rhs = _expression(entry, dims, symbols, depth + 1)
    if kind != "+" and not (rhs.is_symbolic or (kind == "*" and lhs.is_symbolic)):
        raise entry.error(f"this '{kind}' is not affine")
    return combine(kind, lhs, rhs)
