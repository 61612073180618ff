"""An affine map together with the values that it is applied to, and the two ways to write one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pyopt.define import Bounds, DependsOnScope, Range
from pyopt.dialects.affine.roles import require_roles, roles_for
from pyopt.ir import AffineExpr, AffineMap, IntegerSet, Operation, Symbols, Value, index
from pyopt.ir.affine import Dim, Symbol
from pyopt.ir.affine_simplify import constant_bounds
from pyopt.syntax import Node, Parser, Printer, Token
from pyopt.syntax.read_affine import read_expr


class Applied(NamedTuple):
    """MLIR: AffineValueMap."""

    map: AffineMap
    operands: tuple[Value, ...] = ()
    """One for each dimension, then one for each symbol."""

    @classmethod
    def of(cls, results: Iterable[AffineExpr], dims: Sequence[Value], symbols: Sequence[Value] = ()) -> Applied:
        return cls(AffineMap(len(dims), len(symbols), tuple(results)), (*dims, *symbols))

    @property
    def dims(self) -> tuple[Value, ...]:
        return self.operands[: self.map.num_dims]

    @property
    def symbols(self) -> tuple[Value, ...]:
        return self.operands[self.map.num_dims :]

    def with_results(self, results: Iterable[AffineExpr]) -> Applied:
        return Applied(self.map.with_results(results), self.operands)

    def operand_for(self, expr: AffineExpr) -> Value | None:
        """The value, if the expression is just a dimension or a symbol."""
        if isinstance(expr, Dim | Symbol):
            return self.operands[expr.position + (self.map.num_dims if isinstance(expr, Symbol) else 0)]
        return None

    def require_operands(self, op: Operation) -> None:
        if len(self.operands) != self.map.num_inputs:
            raise op.error(
                f"expects {self.map.num_inputs} operands for the inputs of a map, but has {len(self.operands)}"
            )
        if any(value.type is not index for value in self.operands):
            raise op.error("expects the operands of a map to have 'index' type")

    def spell_operands(self, printer: Printer) -> str:
        """`(%i, %j)[%n]`"""
        return f"({printer.values(self.dims)})" + (f"[{printer.values(self.symbols)}]" if self.symbols else "")

    def spell_results(self, printer: Printer) -> str:
        """`%i + 1, symbol(%n)`"""
        dims, symbols = list(map(printer.value, self.dims)), [f"symbol({printer.value(s)})" for s in self.symbols]
        return ", ".join([result.spell(dims.__getitem__, symbols.__getitem__) for result in self.map.results])

    def ranges(self, bounds: Bounds) -> list[Range]:
        """Of each result."""
        dims, symbols = list(map(bounds.of, self.dims)), list(map(bounds.of, self.symbols))
        return [constant_bounds(expr, dims, symbols) for expr in self.map.results]

    def extremum_range(self, is_min: bool, bounds: Bounds) -> Range:
        """Of the least result, or the greatest."""

        def limit(limits: Sequence[int | None], needs_all: bool) -> int | None:
            numbers = [number for number in limits if number is not None]
            return None if needs_all and None in limits else (min if is_min else max)(numbers, default=None)

        lows, highs = zip(*self.ranges(bounds))
        return limit(lows, is_min), limit(highs, not is_min)


def read_applied(node: Node, parser: Parser, kind: type[AffineMap | IntegerSet] = AffineMap) -> Applied:
    """What the rule `affine_applied` matched. A set is given as the map of its constraints."""
    attr, dims, symbols = node.children[0], node["affine_dim_operands"], node["affine_symbol_operands"]
    if not isinstance(attr, kind):
        raise node.error(f"expected {'an affine map' if kind is AffineMap else 'an integer set'}")
    if (len(dims), len(symbols)) != (attr.num_dims, attr.num_symbols):
        raise node.error(f"expected {attr.num_dims} dimension and {attr.num_symbols} symbol operands")
    map = attr.as_map() if isinstance(attr, IntegerSet) else attr
    return Applied(map, tuple(parser.values(dims + symbols, index, node)))


def read_results(exprs: Sequence[Node], parser: Parser) -> Applied:
    """Expressions over values. A value is a dimension or a symbol, as its first use says."""
    variables: dict[Value, AffineExpr] = {}
    dims: list[Value] = []
    symbols: list[Value] = []

    def variable(token: Token, is_symbol: bool) -> AffineExpr:
        if not token.text.startswith("%"):
            raise token.error(f"use of undeclared identifier '{token.text}'")
        value = parser.value(token, index)
        if value not in variables:
            variables[value] = Symbol(len(symbols)) if is_symbol else Dim(len(dims))
            (symbols if is_symbol else dims).append(value)
        return variables[value]

    return Applied.of([read_expr(expr, variable) for expr in exprs], dims, symbols)


class AffineOp(DependsOnScope):
    """What may be a symbol depends on where it is defined, and only the top of a function allows any value."""

    def can_inline_into(self, host: Operation) -> bool:
        return host.is_isolated or isinstance(host, AffineOp)

    def settle_in(self, symbols: Symbols) -> None:
        self.verify_symbols(symbols)  # Which is also where these ops check their operands.


class HasAffineOperands(AffineOp):
    """Applies maps to values that must be valid dimensions and symbols."""

    def applied_maps(self) -> Sequence[Applied]:
        raise NotImplementedError

    def verify_symbols(self, symbols: Symbols) -> None:
        # This late, the ops that define the operands are known to be well formed.
        for applied in self.applied_maps():
            require_roles(self, applied.dims, applied.symbols, roles_for(symbols))
