"""The kinds of reduction and atomic update: the op that each combines values with, and its identity."""

from __future__ import annotations

from pyopt.define import IntEnum
from pyopt.dialects.arith import floats, integers
from pyopt.dialects.arith.constants import constant_attr
from pyopt.dialects.arith.scalar import float_format
from pyopt.ir import Builder, Operation, Type, TypedAttr, Value, bit_width, element_type
from pyopt.ir.attributes import scalar_attr

ATOMIC_RMW_KINDS = (
    "addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu",
    "minimumf", "minnumf", "mins", "minu", "mulf", "muli", "ori", "xori",
)  # fmt: skip
ATOMIC_RMW_KIND = IntEnum(ATOMIC_RMW_KINDS)

COMBINING_OPS: dict[str, type[integers.IntegerBinaryOp | floats.FloatBinaryOp]] = {
    "addf": floats.AddFOp,
    "addi": integers.AddIOp,
    "andi": integers.AndIOp,
    "maximumf": floats.MaximumFOp,
    "maxnumf": floats.MaxNumFOp,
    "maxs": integers.MaxSIOp,
    "maxu": integers.MaxUIOp,
    "minimumf": floats.MinimumFOp,
    "minnumf": floats.MinNumFOp,
    "mins": integers.MinSIOp,
    "minu": integers.MinUIOp,
    "mulf": floats.MulFOp,
    "muli": integers.MulIOp,
    "ori": integers.OrIOp,
    "xori": integers.XOrIOp,
}
"""For every kind but `assign`."""

_KIND_OF = {op.name: kind for kind, op in COMBINING_OPS.items()}


def reduction_kind(op: Operation) -> str | None:
    """The kind that combines values with this op."""
    return _KIND_OF.get(op.name)


def find_combiner(old: Value, new: Value) -> Operation | None:
    """The op that makes `new` of `old` and one more value, if nothing else uses `old` and `new` has one use."""
    op = new.op
    is_binary = op is not None and (len(op.operands), len(op.results)) == (2, 1)
    return op if is_binary and old.has_one_use and new.has_one_use and op in old.uses else None


def combine(builder: Builder, kind: str, lhs: Value, rhs: Value) -> Value:
    """Inserts one step of a reduction. `assign` gives `rhs`."""
    return rhs if kind == "assign" else builder(COMBINING_OPS[kind](lhs, rhs))


def identity_attr(kind: str, type: Type, finite: bool = False) -> TypedAttr:
    """What a reduction starts from: a splat if `type` is shaped. With `finite`, never an infinity or NaN."""
    if kind in ("maximumf", "minimumf", "maxnumf", "minnumf"):
        format, negative = float_format(type), kind.startswith("max")
        if kind in ("maxnumf", "minnumf") and format.has_nan and not finite:
            bits = format.negate(format.nan) if negative else format.nan
        else:
            bits = format.infinity(negative) if format.has_infinity and not finite else format.largest(negative)
        return constant_attr(scalar_attr(bits, element_type(type)), type)
    sign_bit = 1 << bit_width(type) >> 1
    numbers = {"mulf": 1, "muli": 1, "andi": -1, "minu": -1, "maxs": sign_bit, "mins": sign_bit - 1}
    return constant_attr(numbers.get(kind, 0), type)
