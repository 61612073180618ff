"""Tensors as arrays of numbers: Python's own integers, which never overflow, and floats of 64 bits."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from pyopt.dialects import tosa
from pyopt.interpreter.data import (
    Array,
    Undefined,
    as_array,
    first_undefined,
    representation,
    require,
    spell_shape,
    spread,
)
from pyopt.interpreter.machine import Machine, interprets
from pyopt.ir import FloatType, IntegerType, Operation, Type, Value, bit_width, element_type, f16, f32, f64, i1

Definition = Callable[..., Any]

_NATIVE: dict[Type, tuple[Any, Any]] = {
    f16: (np.uint16, np.float16),
    f32: (np.uint32, np.float32),
    f64: (np.uint64, np.float64),
}


class Partial(NamedTuple):
    """A result that the specification calls unpredictable in places. It is poison there."""

    numbers: Array
    is_defined: Array


def element_of(value: Value) -> Type:
    return representation(element_type(value.type))


def is_unsigned(element: Type) -> bool:
    return element is i1 or (isinstance(element, IntegerType) and element.signedness == "u")


def range_of(element: Type, unsigned: bool = False) -> tuple[int, int]:
    least = 0 if unsigned or is_unsigned(element) else -(1 << bit_width(element) - 1)
    return least, least + (1 << bit_width(element)) - 1


def each(function: Callable[..., Any], *arrays: Any) -> Array:
    return as_array(np.frompyfunc(function, len(arrays), 1)(*arrays))


def wrapped(numbers: Any, element: Type, unsigned: bool = False) -> Array:
    """The integers of a type that have the same low bits."""
    least, greatest = range_of(element, unsigned)
    return each(lambda number: (int(number) - least) % (greatest - least + 1) + least, numbers)


def clipped(numbers: Any, least: float, greatest: float) -> Array:
    return each(lambda number: min(max(number, least), greatest), numbers)


def decoded(bits: Array, element: Type) -> Array:
    if not isinstance(element, FloatType):
        return wrapped(bits, element)
    if element in _NATIVE:
        return np.asarray(bits.astype(_NATIVE[element][0]).view(_NATIVE[element][1]), np.float64)
    return each(element.format.decode, bits).astype(np.float64)


def encoded(numbers: Any, element: Type) -> Array:
    """Floats are rounded to the nearest, and integers keep their low bits."""
    numbers = np.asarray(numbers)
    if not isinstance(element, FloatType):
        require(numbers.dtype.kind != "f" or np.isfinite(numbers).all(), "it gives an integer that is not finite")
        return wrapped(numbers, element, unsigned=True)
    if numbers.dtype == object:  # Integers, which may have more bits than a float.
        return each(element.format.from_int, numbers)
    if element in _NATIVE:
        return as_array(numbers.astype(_NATIVE[element][1]).view(_NATIVE[element][0]))
    return each(element.format.encode, numbers)


def rounded(numbers: Any, element: Type) -> Array:
    return decoded(encoded(numbers, element), element)


def require_shape(array: Array, shape: Sequence[int]) -> None:
    require(array.shape == tuple(shape), f"an operand is {spell_shape(array.shape)}, not {spell_shape(shape)}")


def broadcast(arrays: Sequence[Array]) -> list[Array]:
    fits = len({array.ndim for array in arrays}) == 1
    fits = fits and all(len({*sizes} - {1}) <= 1 for sizes in zip(*(array.shape for array in arrays)))
    require(fits, f"{' and '.join(spell_shape(array.shape) for array in arrays)} do not broadcast to one shape")
    return list(np.broadcast_arrays(*arrays))


def operands_of(op: Operation, machine: Machine) -> list[Any]:
    """An array for each tensor or scalar, and a tuple of numbers for each shape."""
    given = [machine[each] if isinstance(each.type, tosa.ShapeType) else machine.array(each) for each in op.operands]
    arrays = [array for array in given if isinstance(array, np.ndarray)]
    require(all(array.size for array in arrays), "a tensor has no elements")
    machine.spend(sum(array.size for array in arrays))
    return given


def defines(*kinds: type, floats: bool | None = None, is_exact: bool = True) -> Callable[[Definition], Definition]:
    """Registers `function(op, machine, *numbers)`, which gives the numbers of the result, or a list for several.

    With `floats`, the op is only for those, or only for integers. If it is not exact, the specification allows other
    roundings. An undefined element spoils its own place in the result of an elementwise op, and all of any other.
    """

    def register(function: Definition) -> Definition:
        @interprets(*kinds)
        def run(op: Operation, machine: Machine) -> list[Array]:
            elements = [element_of(value) for value in (*op.operands, *op.results)]
            has_floats = isinstance(elements[0], FloatType)
            if floats not in (None, has_floats) or any(isinstance(e, FloatType) and e.width > 64 for e in elements):
                raise machine.cannot(f"is not defined for '{elements[0]}'")
            machine.may_round_differently |= has_floats and not is_exact
            operands = operands_of(op, machine)
            count = len(op.inputs) if isinstance(op, tosa.ElementwiseOp) else 0
            if count:
                machine.reserve([max(sizes) for sizes in zip(*(array.shape for array in operands[:count]))])
                operands[:count] = broadcast(operands[:count])
            with np.errstate(all="ignore"):
                given = function(op, machine, *map(_numbers, operands, elements))
                results = given if isinstance(given, list) else [given]
                bits = [_bits(op, *pair) for pair in zip(results, elements[len(operands) :])]
            return [_spoiled(result, operands, count) for result in bits]

        return function

    return register


def _is_undefined(bits: Array) -> Array:
    return each(lambda item: isinstance(item, Undefined), bits).astype(bool)


def _numbers(operand: Array | tuple[int, ...], element: Type) -> Any:
    if isinstance(operand, tuple):
        return operand
    return decoded(np.where(_is_undefined(operand), 1, operand) if first_undefined(operand) else operand, element)


def _bits(op: Operation, result: Any, element: Type) -> Array:
    if isinstance(result, Partial):
        return np.where(result.is_defined, encoded(result.numbers, element), as_array(Undefined(op)))
    return encoded(result, element)


def _spoiled(result: Array, operands: Sequence[Any], elementwise: int) -> Array:
    for at, operand in enumerate(operands):
        if isinstance(operand, np.ndarray) and (cause := first_undefined(operand)):
            result = (
                np.where(_is_undefined(operand), operand, result) if at < elementwise else spread(cause, result.shape)
            )
    return result
