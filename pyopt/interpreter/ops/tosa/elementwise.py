"""The ops that compute each element from those at the same place."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from pyopt.dialects import tosa
from pyopt.interpreter.data import Array, Undefined, as_array, require
from pyopt.interpreter.machine import Machine, interprets
from pyopt.interpreter.ops.tosa.numbers import (
    Partial,
    broadcast,
    clipped,
    defines,
    each,
    element_of,
    is_unsigned,
    operands_of,
    range_of,
    require_shape,
    wrapped,
)
from pyopt.ir import FloatType, Operation, bit_width, i1, i32

Functions = dict[type, Callable[..., Any]]

_OF_ANY: Functions = {
    tosa.AbsOp: np.abs,
    tosa.AddOp: np.add,
    tosa.SubOp: np.subtract,
    tosa.EqualOp: np.equal,
    tosa.GreaterOp: np.greater,
    tosa.GreaterEqualOp: np.greater_equal,
}
_OF_INTEGERS: Functions = {
    tosa.BitwiseAndOp: np.bitwise_and,
    tosa.BitwiseOrOp: np.bitwise_or,
    tosa.BitwiseXorOp: np.bitwise_xor,
    tosa.BitwiseNotOp: np.invert,
    tosa.LogicalAndOp: np.bitwise_and,
    tosa.LogicalOrOp: np.bitwise_or,
    tosa.LogicalXorOp: np.bitwise_xor,
    tosa.LogicalNotOp: np.invert,
}
_EXACT: Functions = {tosa.CeilOp: np.ceil, tosa.FloorOp: np.floor, tosa.ReciprocalOp: np.reciprocal}
_APPROXIMATE: Functions = {
    tosa.CosOp: np.cos,
    tosa.ErfOp: np.vectorize(math.erf, otypes=[float]),
    tosa.ExpOp: np.exp,
    tosa.LogOp: np.log,
    tosa.PowOp: np.power,
    tosa.RsqrtOp: lambda x: 1 / np.sqrt(x),
    tosa.SigmoidOp: lambda x: 1 / (1 + np.exp(-x)),
    tosa.SinOp: np.sin,
    tosa.TanhOp: np.tanh,
}
_FUNCTIONS = _OF_ANY | _OF_INTEGERS | _EXACT | _APPROXIMATE


@defines(*_OF_ANY)
@defines(*_OF_INTEGERS, floats=False)
@defines(*_EXACT, floats=True)
@defines(*_APPROXIMATE, floats=True, is_exact=False)
def function(op: Operation, machine: Machine, *operands: Array) -> Any:
    result = _FUNCTIONS[type(op)](*operands)
    return as_array(result) if operands[0].dtype == object else result


@interprets(tosa.IdentityOp)
def identity(op: tosa.IdentityOp, machine: Machine) -> Array:
    return machine.array(op.input1)


@interprets(tosa.SelectOp)
def select(op: tosa.SelectOp, machine: Machine) -> Array:
    choices = broadcast(operands_of(op, machine))
    machine.reserve(choices[0].shape)
    return each(lambda which, x, y: which if isinstance(which, Undefined) else x if which else y, *choices)


def extremum(op: Any, x: Array, y: Array, is_maximum: bool) -> Array:
    """Of two zeros, the positive one is the greater."""
    if x.dtype == object:
        return each(max if is_maximum else min, x, y)
    first_wins = np.where(x == y, np.signbit(x) != is_maximum, x > y if is_maximum else x < y)
    return np.where(first_wins | np.isnan(y if op.nan_mode == "IGNORE" else x), x, y)


@defines(tosa.MaximumOp, tosa.MinimumOp)
def maximum_or_minimum(op: Operation, machine: Machine, x: Array, y: Array) -> Array:
    return extremum(op, x, y, isinstance(op, tosa.MaximumOp))


@defines(tosa.ClampOp)
def clamp(op: tosa.ClampOp, machine: Machine, x: Array) -> Array:
    least, greatest = (np.asarray(limit, x.dtype) for limit in op.limits)
    return extremum(op, extremum(op, x, least, True), greatest, False)


@defines(tosa.IntDivOp)
def divide(op: tosa.IntDivOp, machine: Machine, x: Array, y: Array) -> Array:
    require(np.all(y != 0), "division by zero")
    quotients = each(lambda a, b: abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1), x, y)
    require(np.all(quotients <= range_of(element_of(op.result))[1]), "the quotient overflows")
    return quotients


@defines(tosa.ClzOp, floats=False)
def count_leading_zeros(op: tosa.ClzOp, machine: Machine, x: Array) -> Array:
    element = element_of(op.input1)
    return each(lambda bits: bit_width(element) - bits.bit_length(), wrapped(x, element, unsigned=True))


@defines(tosa.LogicalLeftShiftOp, tosa.LogicalRightShiftOp, tosa.ArithmeticRightShiftOp, floats=False)
def shift(op: Operation, machine: Machine, x: Array, amounts: Array) -> Partial:
    width = bit_width(element := element_of(op.result))

    def shifted(bits: int, amount: int) -> int:
        if not isinstance(op, tosa.ArithmeticRightShiftOp):
            return bits << amount if isinstance(op, tosa.LogicalLeftShiftOp) else bits >> amount
        signed = bits - (bits >> width - 1 << width)
        return (signed + (op.round << amount >> 1)) >> amount

    results = each(shifted, wrapped(x, element, unsigned=True), clipped(amounts, 0, width))
    return Partial(results, (amounts >= 0) & (amounts < width))


def scaled(values: Any, multipliers: Any, shifts: Any, rounding: str = "SINGLE_ROUND") -> Partial:
    """`value * multiplier >> shift`. The specification lets an inexact rounding be a single one."""

    def one(value: int, multiplier: int, shift: int) -> int:
        half = 1 << shift >> 1
        if rounding == "DOUBLE_ROUND" and shift > 31:
            half += 1 << 30 if value >= 0 else -1 << 30
        return value * multiplier + half >> shift

    return Partial(
        each(one, values, multipliers, clipped(shifts, 0, 63)), np.asarray((shifts >= 0) & (shifts < 64), bool)
    )


@defines(tosa.ApplyScaleOp)
def apply_scale(op: tosa.ApplyScaleOp, machine: Machine, *operands: Array) -> Partial:
    values, multipliers, shifts = broadcast(operands)
    if np.any(shifts == 0):
        machine.unspecified = "a scaling without a shift"
    return scaled(values, multipliers, shifts, op.rounding_mode)


@defines(tosa.MulOp)
def multiply(op: tosa.MulOp, machine: Machine, x: Array, y: Array, shift: Array) -> Any:
    return scaled(x, y, shift.item()) if x.dtype == object else x * y


@defines(tosa.NegateOp)
def negate(op: tosa.NegateOp, machine: Machine, x: Array, input_zero: Array, output_zero: Array) -> Any:
    if x.dtype != object:
        return -x
    element = element_of(op.result)
    zeros = sum(wrapped(zero, element).item() for zero in (input_zero, output_zero))
    return (
        as_array(zeros - x)
        if bit_width(element) >= 64 and not is_unsigned(element)
        else clipped(zeros - x, *range_of(element))
    )


@defines(tosa.RescaleOp, floats=False)
def rescale(
    op: tosa.RescaleOp, machine: Machine, x: Array, multipliers: Array, shifts: Array, *zeros: Array
) -> Partial:
    source, target = (element_of(op.input), op.input_unsigned), (element_of(op.result), op.output_unsigned)
    for scales in multipliers, shifts:
        require_shape(scales, x.shape[-1:] if op.per_channel else [1])
    values = as_array(wrapped(x, *source) - wrapped(zeros[0], *source).item())
    if bit_width(source[0]) >= 32 and np.any(zeros[0] != 0):
        machine.unspecified = "a zero point that is not 0 for wide integers"
    shape = multipliers.shape if op.per_channel else ()
    results, is_defined = scaled(values, multipliers.reshape(shape), shifts.reshape(shape), op.rounding_mode)
    results = wrapped(results + wrapped(zeros[1], *target).item(), i32)
    return Partial(clipped(results, *range_of(*target)), is_defined)


@defines(tosa.CastOp)
def cast(op: tosa.CastOp, machine: Machine, x: Array) -> Any:
    target = element_of(op.result)
    if target is i1:
        return x != 0
    if x.dtype == object or isinstance(target, FloatType):
        return x
    return Partial(clipped(np.rint(np.where(np.isnan(x), 0, x)), *range_of(target)), ~np.isnan(x))


@defines(tosa.TableOp, floats=False)
def table(op: tosa.TableOp, machine: Machine, x: Array, entries: Array) -> Array:
    """Sixteen bits are a place in the table, and a fraction of seven bits for interpolation."""
    element = element_of(op.input1)
    if bit_width(element) not in (8, 16) or entries.dtype != object:
        raise machine.cannot(f"is not defined for '{element}' and a table of '{element_of(op.table)}'")
    places = np.asarray(x - range_of(element)[0], np.int64)
    require(len(entries) >= (256 if bit_width(element) == 8 else 513), "the table is too short")
    if bit_width(element) == 8:
        return as_array(entries[places])
    before, after = entries[places >> 7], entries[(places >> 7) + 1]
    return as_array((before << 7) + (after - before) * (places & 127).astype(object))
