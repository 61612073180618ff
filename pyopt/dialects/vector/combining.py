"""Combining kinds as arithmetic."""

from __future__ import annotations

from pyopt.dialects import arith
from pyopt.ir import Attribute, Builder, FloatType, Type, Value, element_type

_INTEGER_KINDS = {
    "add": "addi",
    "mul": "muli",
    "minui": "minu",
    "minsi": "mins",
    "maxui": "maxu",
    "maxsi": "maxs",
    "and": "andi",
    "or": "ori",
    "xor": "xori",
}
_FLOAT_KINDS = {"add": "addf", "mul": "mulf"}


def arith_kind(kind: str, type: Type) -> str:
    """The arith dialect's name for a combining kind, which tells integers from floats."""
    return _FLOAT_KINDS.get(kind, kind) if isinstance(element_type(type), FloatType) else _INTEGER_KINDS[kind]


def vector_kind(kind: str) -> str:
    """The inverse of `arith_kind`."""
    return next((ours for ours, theirs in (*_INTEGER_KINDS.items(), *_FLOAT_KINDS.items()) if theirs == kind), kind)


def combine(
    builder: Builder, kind: str, a: Value, b: Value, mask: Value | None = None, fastmath: frozenset[str] | None = None
) -> Value:
    """`a <kind> b`. `b` is the accumulator: lanes that `mask` switches off keep it."""
    op = arith.COMBINING_OPS[arith_kind(kind, a.type)](a, b)
    if fastmath and isinstance(op, arith.HasFastMath):
        op.fastmath = fastmath
    result = builder(op)
    return result if mask is None else builder(arith.SelectOp(mask, result, b))


def neutral_element(kind: str, type: Type) -> Attribute:
    """The scalar `n` with `x <kind> n == x`, for a scalar type or the elements of a vector."""
    element = element_type(type)
    if kind == "add" and isinstance(element, FloatType):
        return arith.constant_attr(-0.0, element)  # Adding 0.0 would turn -0.0 into 0.0.
    return arith.identity_attr(arith_kind(kind, element), element)
