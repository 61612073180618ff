"""For rewrites that find a more static type: a cast keeps the old one for the users."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define.registry import find_op
from pyopt.dialects.common.mixed import join_mixed, static_part
from pyopt.dialects.common.shaped.slices import natural_constants
from pyopt.ir import Builder, Mixed, Operation, Type, Value, is_tensor
from pyopt.rewrite import Rewriter


def cast_to(builder: Builder, value: Value, type: Type) -> Value:
    """A tensor or memref under `type`, with a cast if it needs one."""
    if value.type is type:
        return value
    cast = find_op("tensor.cast" if is_tensor(type) else "memref.cast")
    assert cast is not None
    return builder(cast(value, type=type))


def replace_with_cast(rewriter: Rewriter, op: Operation, new: Operation | Value) -> bool:
    """As `Rewriter.replace`, for one result whose type may differ."""
    value = new if isinstance(new, Value) else rewriter(new)
    return rewriter.replace(op, cast_to(rewriter, value, op.result.type))


def more_static_sizes(shape: Sequence[int], operands: Sequence[Value]) -> list[Mixed] | None:
    """The sizes, with a number for each operand that is a valid constant. None if there is no such operand."""
    sizes = natural_constants(join_mixed(shape, operands))
    return None if static_part(sizes) == tuple(shape) else sizes
