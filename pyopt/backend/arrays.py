"""NumPy arrays as memref descriptors, and descriptors as arrays."""

import ctypes
import math
from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from importlib import import_module  # noqa: TID251 (for a package that may be missing)
from typing import Any

import numpy as np

from pyopt.backend import bridge
from pyopt.backend.bridge import Array
from pyopt.ir.interned import Type
from pyopt.ir.types import (
    DYNAMIC,
    ComplexType,
    IntegerType,
    MemRefType,
    ShapedType,
    TensorType,
    UnrankedType,
    bf16,
    f16,
    f32,
    f64,
    i1,
    index,
    is_tensor,
    spell_size,
)
from pyopt.support.caching import remembered

ArrayType = TensorType | MemRefType | UnrankedType

_DTYPES: dict[Type, str] = {
    i1: "bool",
    index: "int64",
    f16: "float16",
    f32: "float32",
    f64: "float64",
    ComplexType(f32): "complex64",
    ComplexType(f64): "complex128",
}
_NOT_ALLOCATED = 0xDEADBEEF  # The `allocated` pointer of a global.


@remembered
def dtype_of(element: Type) -> np.dtype[Any] | None:
    if element is bf16:
        with suppress(ImportError):
            bfloat16: np.dtype[Any] = np.dtype(import_module("ml_dtypes").bfloat16)
            return bfloat16
        return np.dtype("uint16")
    if isinstance(element, IntegerType) and element.width in (8, 16, 32, 64):
        return np.dtype(f"{'u' * (element.signedness == 'u')}int{element.width}")
    return np.dtype(_DTYPES[element]) if element in _DTYPES else None


def row_major(shape: Sequence[int]) -> list[int]:
    strides, stride = [], 1
    for size in reversed(shape):
        strides.append(stride)
        stride *= size
    return strides[::-1]


def bits_of(array: Array) -> Array:
    """A view with one more dimension, for the bytes of each element. A NaN then equals itself."""
    return array[..., None].view(np.uint8)


def overlaps_itself(array: Array) -> bool:
    """Whether two elements share memory, as with a stride of 0."""
    axes = sorted((abs(stride), size) for stride, size in zip(array.strides, array.shape) if size > 1)
    reach = array.itemsize
    for stride, size in axes if array.size else ():
        if stride < reach:
            if not axes[0][0]:
                return True
            starts = reduce(np.add.outer, (np.arange(count) * step for step, count in axes))
            return bool(np.diff(np.sort(starts, axis=None)).min() < array.itemsize)
        reach += stride * (size - 1)
    return False


class Call:
    """The arrays of one call: it keeps them alive, and knows which memory the results may share."""

    __slots__ = ("descriptors", "owners", "tensors")

    def __init__(self) -> None:
        self.owners: dict[int, object] = {}
        """By `allocated` pointer."""
        self.tensors: set[int] = set()
        """The `allocated` pointers of tensor arguments, which no result may let the caller write to."""
        self.descriptors: list[object] = []


class ArrayPassing:
    """How the values of one tensor or memref type go in and out."""

    def __init__(self, type: ArrayType, dtype: np.dtype[Any], layout: tuple[Sequence[int], int] | None) -> None:
        self.type, self.dtype, self.layout = type, dtype, layout
        self.shape = type.shape if isinstance(type, ShapedType) else None
        self.is_tensor = is_tensor(type)
        self.has_dynamic_strides = layout is not None and DYNAMIC in layout[0]

    def accepts(self, array: Array) -> bool:
        """Whether a checked array can be passed as it is."""
        flags = array.flags
        is_aligned = flags.aligned or (self.is_tensor and bridge.READS_UNALIGNED)
        if not (is_aligned and (self.is_tensor or flags.writeable)):
            return False
        return flags.c_contiguous if self.layout is None else self._strides(array) is not None

    def encode(self, array: Array, call: Call) -> Sequence[int]:
        """For an array that it `accepts`."""
        strides, data = self._strides(array), bridge.data_address(array)
        assert strides is not None
        call.owners[data] = array
        if self.is_tensor:
            call.tensors.add(data)
        offset = self.layout[1] if self.layout and self.layout[1] != DYNAMIC else 0
        descriptor = [data, data - offset * self.dtype.itemsize, offset, *array.shape, *strides]
        if self.shape is not None:
            return descriptor
        call.descriptors.append(ranked := (ctypes.c_int64 * len(descriptor))(*descriptor))
        return array.ndim, ctypes.addressof(ranked)

    def checked(self, value: object) -> Array:
        if not isinstance(value, np.ndarray):
            # A list has no dtype to check, but scalars of NumPy and the tensors of other libraries do.
            if not hasattr(value, "__array__"):
                raise TypeError(f"must be a NumPy array for {self.type}, not {value.__class__.__name__}")
            value = np.asarray(value)
        if value.dtype != self.dtype and not (self.type.element is bf16 and value.dtype == np.uint16):
            raise TypeError(f"must have dtype {self.dtype} for {self.type}, not {value.dtype}")
        shape = self.shape
        if shape is None or shape == value.shape:
            return value
        if len(shape) != value.ndim or any(size not in (actual, DYNAMIC) for size, actual in zip(shape, value.shape)):
            wanted = ", ".join(map(spell_size, shape)) + "," * (len(shape) == 1)
            raise ValueError(f"must have shape ({wanted}) for {self.type}, not {value.shape}")
        return value

    def _strides(self, array: Array) -> Sequence[int] | None:
        """The strides in elements, if the type's layout allows those of the array."""
        if self.layout is None:
            return row_major(array.shape)
        strides = []
        for wanted, size, in_bytes in zip(self.layout[0], array.shape, array.strides):
            stride, rest = divmod(in_bytes, self.dtype.itemsize)
            if size > 1 and array.size and (rest or wanted not in (stride, DYNAMIC)):
                return None
            strides.append(stride if wanted == DYNAMIC else wanted)
        return strides

    def rearranged(self, array: Array) -> Array:
        """A copy in the type's layout."""
        if self.layout is None:
            return np.array(array, order="C")
        strides = list(self.layout[0])
        reach = [max(size - 1, 0) for size in array.shape]
        span = 1 + sum(abs(stride) * steps for stride, steps in zip(strides, reach) if stride != DYNAMIC)
        for axis in reversed(range(array.ndim)):
            if strides[axis] == DYNAMIC:
                strides[axis], span = span, span * (reach[axis] + 1)
        start = -sum(stride * steps for stride, steps in zip(strides, reach) if stride < 0)
        in_bytes = [stride * array.itemsize for stride in strides]
        copy: Array = np.ndarray(
            array.shape, array.dtype, np.empty(span, array.dtype), start * array.itemsize, in_bytes
        )
        copy[...] = array
        if overlaps_itself(copy) and not np.array_equal(bits_of(copy), bits_of(array)):
            raise ValueError(f"has an array with different values where the elements of {self.type} overlap")
        return copy

    def decode(self, words: Sequence[int], call: Call, library: object) -> Array:
        if self.shape is None:
            rank, address = words
            call.descriptors.append(bridge.owner_of(address))
            words = (ctypes.c_int64 * (3 + 2 * rank)).from_address(address)[:]
        allocated, aligned, offset, *axes = words
        shape, strides = axes[: len(axes) // 2], axes[len(axes) // 2 :]
        if allocated == _NOT_ALLOCATED:
            owner = library
        elif (owner := call.owners.get(allocated)) is None:
            owner = call.owners[allocated] = bridge.owner_of(allocated)
        if not math.prod(shape):
            return np.empty(shape, self.dtype)
        size = self.dtype.itemsize
        array = bridge.view(self.dtype, shape, [stride * size for stride in strides], aligned + offset * size, owner)
        if owner is library:  # It may be a constant, in memory that cannot be written.
            array.flags.writeable = False
        return array.copy() if allocated in call.tensors else array
