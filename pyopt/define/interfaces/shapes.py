"""Ops that know or ask for sizes."""

from __future__ import annotations

from pyopt.define.op import Op
from pyopt.ir import Builder, Mixed


class KnowsResultSizes(Op):
    """Can compute the sizes of a shaped result from its operands alone. MLIR: ReifyRankedShapedTypeOpInterface."""

    def result_size(self, builder: Builder, result: int, dim: int) -> Mixed:
        raise NotImplementedError


class AsksShape(Op):
    """Looks at the shape of its operands, and neither at their elements nor at where those are."""
