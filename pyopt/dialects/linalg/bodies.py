"""The scalar bodies of the named ops that accumulate. Each takes an element of every operand, the output's last."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects.linalg.scalars import ScalarBuilder
from pyopt.ir import IntegerAttr, Type, Value, f64, i32, i64, index

ScalarBody = Callable[[ScalarBuilder, Sequence[Value]], Value]


def multiply_add(scalars: ScalarBuilder, args: Sequence[Value]) -> Value:
    """out + a * b"""
    a, b, out = args
    return scalars.binary("add", out, scalars.binary("mul", scalars.cast(a, out.type), scalars.cast(b, out.type)))


def quantized_multiply_add(scalars: ScalarBuilder, args: Sequence[Value]) -> Value:
    """out + (a - a_zero) * (b - b_zero)"""
    a, b, a_zero, b_zero, out = args
    factors = [
        scalars.binary("sub", scalars.cast(value, out.type), scalars.cast(zero, out.type))
        for value, zero in ((a, a_zero), (b, b_zero))
    ]
    return scalars.binary("add", out, scalars.binary("mul", *factors))


def pooling(function: str) -> ScalarBody:
    """function(out, a). The second input only gives the window its shape."""

    def combine(scalars: ScalarBuilder, args: Sequence[Value]) -> Value:
        a, _, out = args
        scalars.unsigned = function.endswith("_unsigned")
        return scalars.binary(function, out, scalars.cast(a, out.type))

    return combine


def random_between(scalars: ScalarBuilder, args: Sequence[Value]) -> Value:
    """Steps a linear congruential generator once for each subscript, and scales its state to [low, high]."""
    low, high, state, out = args

    def integer(number: int, type: Type) -> Value:
        return scalars.cast(scalars.constant(number, i64), type)

    offset = integer(2**31 - 1, f64)
    subscripts = [scalars.cast(scalars.emit("linalg.index", index, dim=IntegerAttr(dim)), i32) for dim in (1, 0)]
    for subscript in reversed(subscripts):
        product = scalars.binary("mul", scalars.binary("add", subscript, state), integer(1103515245, i32))
        state = scalars.binary("add", product, integer(12345, i32))
    positive = scalars.binary("add", offset, scalars.cast(state, f64))
    scale = scalars.binary("mul", scalars.binary("sub", high, low), scalars.constant(2.3283064e-10, f64))
    return scalars.cast(scalars.binary("add", scalars.binary("mul", positive, scale), low), out.type)
