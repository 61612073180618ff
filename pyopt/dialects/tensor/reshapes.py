"""Ops that give the same elements, in the same order, another shape."""

from __future__ import annotations

import math
from collections.abc import Sequence

from pyopt.define import (
    INDEX,
    RANKED_TENSOR,
    SIGNLESS_OR_INDEX,
    TENSOR,
    KnowsResultSizes,
    Operand,
    Operands,
    Pure,
    Result,
)
from pyopt.dialects.common.shaped.reshapes import Collapse, Expand, Groups, collapsed_shape
from pyopt.dialects.common.shaped.sizes import Named, computed, verify_same_element, verify_shape_operand
from pyopt.dialects.tensor.casts import size_of
from pyopt.ir import DYNAMIC, AffineExpr, Builder, Mixed, TensorType
from pyopt.ir.affine import Const, Symbol


class ExpandShapeOp(Expand, name="tensor.expand_shape"):
    """Splits dimensions into several."""

    src = Operand(RANKED_TENSOR)
    output_shape = Operands(INDEX)
    result = Result(RANKED_TENSOR)

    result_name = "expanded"

    @classmethod
    def expanded_type(cls, source: TensorType, shape: Sequence[int], groups: Groups) -> TensorType:
        return TensorType(tuple(shape), source.element)


class CollapseShapeOp(Collapse, KnowsResultSizes, name="tensor.collapse_shape"):
    """Merges neighbouring dimensions."""

    src = Operand(RANKED_TENSOR)
    result = Result(RANKED_TENSOR)

    result_name = "collapsed"

    @classmethod
    def collapsed_type(cls, source: TensorType, groups: Groups) -> TensorType:
        return TensorType(collapsed_shape(source.shape, groups), source.element)

    def result_size(self, builder: Builder, result: int, dim: int) -> Mixed:
        if (size := self.result.tensor_type.shape[dim]) != DYNAMIC:
            return size
        sizes = [size_of(builder, self.src, each) for each in self.reassociation[dim]]
        one: AffineExpr = Const(1)
        return computed(builder, math.prod(map(Symbol, range(len(sizes))), start=one), sizes)


class ReshapeOp(Pure, Named, name="tensor.reshape"):
    """A tensor under the sizes that the tensor `shape` lists."""

    source = Operand(TENSOR)
    shape = Operand(RANKED_TENSOR.of(SIGNLESS_OR_INDEX).of_rank(1))
    result = Result(TENSOR)

    format = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)"
    result_name = "reshape"

    def verify_signature(self) -> None:
        verify_same_element(self, self.source, self.result)
        types = (self.source.type, self.result.type)
        if len({type.count for type in types if isinstance(type, TensorType) and type.is_static}) > 1:
            raise self.error("source and destination tensor should have the same number of elements")
        verify_shape_operand(self, self.shape, self.result)
