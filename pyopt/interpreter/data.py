"""What values are at run time.

A scalar is its unsigned bit pattern, a Python `int`, or else `Undefined`. A complex number has its real part in the
low bits. A vector or tensor is a NumPy array of such objects, which is never changed once made. The lanes of a tensor
of vectors are further dimensions of the array.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from pyopt.define import DialectType
from pyopt.define.registry import is_built_in
from pyopt.dialects.arith.scalar import UndefinedBehaviorError
from pyopt.ir import ComplexType, FloatType, IntegerLikeType, Operation, Type, bit_width, element_type, with_element
from pyopt.ir.attributes import to_signed, to_unsigned

Array: TypeAlias = NDArray[Any]
Datum: TypeAlias = Any
"""A scalar, an `Array`, a `MemRef`, a function, or whatever a plugin's ops make for its own types."""


class Undefined:
    """Poison, or an element that nothing has written. Computing with it is harmless, but acting on it is not."""

    __slots__ = ("origin", "what")

    def __init__(self, origin: Operation | None, what: str = "poison") -> None:
        self.origin, self.what = origin, what

    @classmethod
    def uninitialized(cls, origin: Operation | None) -> Undefined:
        return cls(origin, "uninitialized memory")

    def __repr__(self) -> str:
        return self.what.split()[0]


class UndefinedUseError(UndefinedBehaviorError):
    def __init__(self, use: str, value: Undefined) -> None:
        super().__init__(f"{use} depends on {value.what}")
        self.value = value


def first_undefined(datum: Datum) -> Undefined | None:
    items = datum.ravel().tolist() if isinstance(datum, np.ndarray) else (datum,)
    return next(item for item in items if type(item) is Undefined) if Undefined in map(type, items) else None


def defined(datum: Datum, use: str) -> Datum:
    """The datum, for a `use` that no part of it may be undefined for."""
    if type(datum) is not int and (undefined := first_undefined(datum)):
        raise UndefinedUseError(use, undefined)
    return datum


def require(condition: object, fault: str) -> None:
    if not condition:
        raise UndefinedBehaviorError(fault)


def as_array(datum: Datum) -> Array:
    return np.asarray(datum, dtype=object)


def spread(datum: Datum, shape: Sequence[int]) -> Array:
    """A scalar, or an array of the last dimensions, repeated to `shape`. This takes no memory."""
    return np.broadcast_to(as_array(datum), tuple(shape))


def subarray(leading: Sequence[Any]) -> Any:
    """The subscript for all that lies under some leading indices. It gives an array, even of a single element."""
    return (*leading, ...)


def from_numbers(numbers: Any, width: int = 64) -> Array:
    """The bit patterns of an array of NumPy integers or booleans."""
    return as_array(np.asarray(numbers, dtype=np.int64).astype(object) & (1 << width) - 1)


def to_numbers(datum: Datum, use: str, width: int = 64) -> Array:
    """Integers as NumPy's `int64`, read as signed."""
    array = as_array(defined(datum, use))
    numbers = [to_signed(bits, min(width, 64)) for bits in array.flat]
    return np.array(numbers, dtype=np.int64).reshape(array.shape)


def index_bits(number: int) -> int:
    return to_unsigned(number, 64)


def scalar_type(type: Type) -> Type:
    """The element of the element, for a tensor or memref of vectors."""
    return representation(element_type(element_type(type)))


def representation(type: Type) -> Type:
    """A linalg view or buffer is a memref at run time, and a quantized number is an integer."""
    if hasattr(type, "as_memref"):
        return cast(Type, type.as_memref())
    element = element_type(type)
    lowered = element.lowered() if isinstance(element, DialectType) and is_built_in(element.__class__) else element
    return with_element(type, lowered) if lowered is not element and isinstance(lowered, Type) else type


def is_number(type: Type) -> bool:
    return isinstance(type, IntegerLikeType | FloatType | ComplexType)


def scalar_width(type: Type) -> int:
    """The bits in one scalar of a type. What is not a number counts as a pointer."""
    scalar = scalar_type(type)
    if isinstance(scalar, ComplexType):
        return 2 * bit_width(scalar.element)
    return bit_width(scalar) if is_number(scalar) else 64


def complex_parts(bits: int, type: ComplexType) -> tuple[int, int]:
    imaginary, real = divmod(bits, 1 << bit_width(type.element))
    return real, imaginary


def regroup_bits(array: Array, width: int, new_width: int) -> Array:
    """Reads the last dimension as scalars of another width, lowest bits first. One undefined part spoils the whole."""
    result = np.empty((*array.shape[:-1], array.shape[-1] * width // new_width), dtype=object)
    for row in np.ndindex(*array.shape[:-1]):
        items = array[row].tolist()
        for at in range(result.shape[-1]):
            first, skipped = divmod(at * new_width, width)
            parts = items[first : first + -(-(skipped + new_width) // width)]
            undefined = next((part for part in parts if type(part) is Undefined), None)
            joined = 0 if undefined else sum(part << number * width for number, part in enumerate(parts))
            result[(*row, at)] = undefined or to_unsigned(joined >> skipped, new_width)
    return result


def spell_shape(shape: Sequence[int]) -> str:
    return "x".join(map(str, shape)) or "a scalar"


def check_indices(indices: Sequence[Any], sizes: Sequence[int]) -> None:
    """Each index is a number or an array of them."""
    for dim, (index, size) in enumerate(zip(indices, sizes)):
        if isinstance(index, int):
            extremes: Sequence[int] = (index,)
        else:
            extremes = (index.min(), index.max()) if index.size else ()
        for number in extremes:
            if not 0 <= number < size:
                raise UndefinedBehaviorError(f"index {number} is out of bounds for dimension {dim}, of size {size}")


def box_slices(
    offsets: Sequence[int], sizes: Sequence[int], strides: Sequence[int], shape: Sequence[int]
) -> tuple[Any, ...]:
    """NumPy's subscripts for a strided box, which must lie within `shape`."""
    check_box(offsets, sizes, strides, shape)
    if all(stride > 0 for stride in strides):
        return (*(slice(at, at + size * step, step) for at, size, step in zip(offsets, sizes, strides)), ...)
    return np.ix_(*(at + np.arange(size) * step for at, size, step in zip(offsets, sizes, strides)))


def check_box(offsets: Sequence[int], sizes: Sequence[int], strides: Sequence[int], shape: Sequence[int]) -> None:
    require(all(size >= 0 for size in sizes), "a size is negative")
    for dim, (offset, size, stride, limit) in enumerate(zip(offsets, sizes, strides, shape)):
        for index in (offset, offset + (size - 1) * stride) if size else ():
            require(0 <= index < limit, f"the slice reaches index {index} of dimension {dim}, of size {limit}")
