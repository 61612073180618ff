"""Builds affine expressions, maps and sets from what their rules matched."""

from __future__ import annotations

from collections.abc import Callable

from pyopt.ir import AffineExpr, AffineMap, IntegerSet
from pyopt.ir.affine import Const, Dim, Symbol, combine
from pyopt.syntax.lexer import Node, Token
from pyopt.syntax.machine import Machine, reads

MAX_EXPRESSION_DEPTH = 2_000

Variables = Callable[[Token, bool], AffineExpr]
"""Gives the dimension or symbol for a name or a value. The flag says that it was written `symbol(%x)`."""


def read_expr(node: Node | Token, variables: Variables) -> AffineExpr:
    """The expression that the rule `affine_expr` matched."""
    if isinstance(node, Token):
        if not node.text[0].isdigit():
            return variables(node, False)
        if node.integer() >= 2**63:
            raise node.error("constant too large for index")
        return Const(node.integer())
    if node.name == "affine_symbol_use":
        return variables(node.children[0], True)
    result = read_expr(node.children[0], variables)
    if node.name == "affine_negation":
        return -result
    for operator, operand in zip(node.children[1::2], node.children[2::2]):
        kind, right = operator.text, read_expr(operand, variables)
        if operator.name == "affine_multiply" and not (right.is_symbolic or (kind == "*" and result.is_symbolic)):
            which = "one of the operands" if kind == "*" else "the right operand"
            raise operator.error(f"non-affine expression: {which} of {kind} has to be either a constant or symbolic")
        result = result - right if kind == "-" else combine(kind, result, right)
        if result.depth > MAX_EXPRESSION_DEPTH:
            raise operator.error(f"an affine expression may be at most {MAX_EXPRESSION_DEPTH} operations deep")
    return result


def _declared(node: Node) -> tuple[int, int, Variables]:
    dims, symbols = node["affine_dims"], node["affine_symbols"]
    known: dict[str, AffineExpr] = {}
    for make, tokens in ((Dim, dims), (Symbol, symbols)):
        for position, token in enumerate(tokens):
            if token.text in known:
                raise token.error(f"redefinition of identifier '{token.text}'")
            known[token.text] = make(position)

    def variables(token: Token, is_symbol: bool) -> AffineExpr:
        if token.text not in known:
            raise token.error(f"use of undeclared identifier '{token.text}'")
        return known[token.text]

    return len(dims), len(symbols), variables


@reads("affine_map")
def _map(node: Node, parser: Machine) -> AffineMap:
    dims, symbols, variables = _declared(node)
    return AffineMap(dims, symbols, tuple(read_expr(expr, variables) for expr in node.all("affine_expr")))


@reads("affine_set")
def _set(node: Node, parser: Machine) -> IntegerSet:
    dims, symbols, variables = _declared(node)
    constraints, equalities = [], []
    for constraint in node.all("affine_constraint"):
        left, relation, right = constraint.children
        larger, smaller = (right, left) if relation.text == "<" else (left, right)
        constraints.append(read_expr(larger, variables) - read_expr(smaller, variables))
        equalities.append(relation.text == "=")
    if not constraints:
        return IntegerSet(dims, symbols, (Const(0),), (True,))
    return IntegerSet(dims, symbols, tuple(constraints), tuple(equalities))
