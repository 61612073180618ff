"""Ops whose result refers to memory that is already there."""

from __future__ import annotations

from pyopt.define.op import Op
from pyopt.ir import Value


class ViewLike(Op):
    """Its first result refers to the memory of `view_source`. MLIR: ViewLikeOpInterface."""

    @property
    def view_source(self) -> Value:
        return self.operands[0]


class NamesGlobal(Op):
    """Its result refers to the memory of a symbol, which no other symbol shares."""

    @property
    def global_symbol(self) -> str:
        raise NotImplementedError
