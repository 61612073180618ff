"""Ops that reduce one dimension."""

from __future__ import annotations

from pyopt.define import I32_ATTR, Operand, Property, Pure, Result
from pyopt.dialects.tosa.attributes import nan_mode
from pyopt.dialects.tosa.base import Inferred, TosaOp, shape_of
from pyopt.dialects.tosa.syntax import WithEnum
from pyopt.dialects.tosa.types import AT_LEAST_1D, INT, tensor_of
from pyopt.ir import DYNAMIC


class ReduceOp(TosaOp, Pure):
    """The dimension stays, with size 1."""

    input = Operand(AT_LEAST_1D)
    axis = Property(I32_ATTR)
    output = Result(AT_LEAST_1D)

    def infer_shapes(self) -> Inferred:
        shape = shape_of(self.input)
        return [shape and (*shape[: self.axis], 1, *shape[self.axis + 1 :])]

    def verify_signature(self) -> None:
        self.require_same_elements(self.input, self.output)
        self.require_axis(self.axis, self.require_same_rank(self.input, self.output))
        if (shape := shape_of(self.output)) and shape[self.axis] not in (DYNAMIC, 1):
            raise self.error(f"leaves size 1 in the dimension that it reduces, not {shape[self.axis]}")
        self.require_inferred_shapes()


class ReduceAllOp(ReduceOp, name="tosa.reduce_all"):
    """Whether all are true."""


class ReduceAnyOp(ReduceOp, name="tosa.reduce_any"):
    """Whether any is true."""


class ReduceMaxOp(ReduceOp, WithEnum, name="tosa.reduce_max"):
    """The greatest."""

    nan_mode = nan_mode()


class ReduceMinOp(ReduceOp, WithEnum, name="tosa.reduce_min"):
    """The least."""

    nan_mode = nan_mode()


class ReduceProductOp(ReduceOp, name="tosa.reduce_product"):
    """The product."""


class ReduceSumOp(ReduceOp, name="tosa.reduce_sum"):
    """The sum."""


class ArgMaxOp(WithEnum, Pure, name="tosa.argmax"):
    """The position of the first greatest element along a dimension, which the result lacks."""

    input = Operand(AT_LEAST_1D)
    axis = Property(I32_ATTR)
    nan_mode = nan_mode()
    output = Result(tensor_of(INT))

    def infer_shapes(self) -> Inferred:
        shape = shape_of(self.input)
        return [shape and shape[: self.axis] + shape[self.axis + 1 :]]

    def verify_signature(self) -> None:
        if shape := shape_of(self.input):
            self.require_axis(self.axis, len(shape))
        self.require_inferred_shapes()
