"""Giving tensors other static types, which rewrites of several ops need."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import tensor
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.dialects.linalg.structured import StructuredOp, tensor_types
from pyopt.ir import Operation, Value
from pyopt.rewrite import Rewriter


def before_cast(value: Value) -> Value:
    """The source of a cast that only forgets sizes, and any other value as it is."""
    return value.op.operands[0] if value.op and tensor.cast_can_fold_into_consumer(value.op) else value


def replace_with_casts(rewriter: Rewriter, op: Operation, values: Sequence[Value]) -> bool:
    """Replaces an op by tensors whose types may be more or less static than those of its results."""
    return rewriter.replace(op, [cast_to(rewriter, value, type) for value, type in zip(values, op.result_types)])


def with_operands(op: StructuredOp, operands: Sequence[Value]) -> StructuredOp:
    """A new op that takes over the body, on operands of the same ranks. The old one must then be erased."""
    types = tensor_types(operands[len(op.inputs) :])
    return op.create(operands, types, dict(op.attrs), [op.regions[0].take()], loc=op.loc)
