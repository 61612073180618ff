"""Turns `memref.load` and `memref.store` into affine ones, where the subscripts allow."""

from __future__ import annotations

from pyopt.dialects import affine, arith, memref
from pyopt.dialects.affine import Applied
from pyopt.dialects.affine.roles import DIMENSION, SYMBOL, Roles
from pyopt.ir import AffineExpr, Operation, Value
from pyopt.ir.affine import Const, Dim, Symbol
from pyopt.passes.base import Pass
from pyopt.rewrite import Rewriter

_MOST_OPS = 200
"""Behind the subscripts of one access."""


class RaiseFromMemRef(Pass, name="affine-raise-from-memref"):
    """Make each memref.load and memref.store affine whose subscripts are sums and products that allow it."""

    def run(self, op: Operation) -> None:
        roles = Roles()
        for access in op.walk():
            if not isinstance(access, memref.LoadOp | memref.StoreOp):
                continue
            if subscripts := _Reader(roles).read(list(access.indices)):
                kind = affine.AffineLoadOp if isinstance(access, memref.LoadOp) else affine.AffineStoreOp
                operands = [*access.operands[: access.operand_span("memref").stop], *subscripts.operands]
                Rewriter(access).replace(access, kind.create(operands, access.result_types, {"map": subscripts.map}))


class _Reader:
    def __init__(self, roles: Roles) -> None:
        self.roles, self.steps = roles, 0
        self.dims: dict[Value, AffineExpr] = {}
        self.symbols: dict[Value, AffineExpr] = {}

    def read(self, indices: list[Value]) -> Applied | None:
        results = list(map(self._expression, indices))
        if None in results:
            return None
        return Applied.of(filter(None, results), list(self.dims), list(self.symbols))

    def _expression(self, value: Value) -> AffineExpr | None:
        self.steps += 1
        if (number := value.constant_int) is not None:
            return Const(number)
        if isinstance(op := value.op, arith.AddIOp | arith.MulIOp) and self.steps < _MOST_OPS:
            lhs, rhs = map(self._expression, op.operands)
            if lhs and rhs and isinstance(op, arith.AddIOp):
                return lhs + rhs
            return lhs * rhs if lhs and rhs and (lhs.is_symbolic or rhs.is_symbolic) else None
        role = self.roles(value)
        if role == SYMBOL:
            return self.symbols.setdefault(value, Symbol(len(self.symbols)))
        return self.dims.setdefault(value, Dim(len(self.dims))) if role == DIMENSION else None
