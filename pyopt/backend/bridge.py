"""The native glue between NumPy arrays and compiled functions. `bridge.ll` is its other half."""

import ctypes
import os
import platform
from collections.abc import Callable, Sequence
from ctypes import c_int64, c_void_p, py_object
from functools import cache
from importlib import import_module  # noqa: TID251 (for a module of NumPy)
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyopt.backend.codegen import generate
from pyopt.backend.loader import Library
from pyopt.backend.unit import Unit
from pyopt.passes.target import Target

Array = NDArray[Any]

READS_UNALIGNED = platform.machine() in ("x86_64", "aarch64", "arm64")
"""Whether an array that is only read may start at any byte, as weights that are mapped from a file often do."""

_C_CONTIGUOUS, _ALIGNED, _WRITEABLE = 0x1, 0x100, 0x400
_METH_FASTCALL = 0x80
_NUMPY_API = {"PyArray_Type": 2, "PyArray_NewFromDescr": 94, "PyArray_SetBaseObject": 282}
_PYTHON_API = (
    *("Py_IncRef", "Py_DecRef", "PyLong_FromLong", "PyLong_AsVoidPtr", "PyTuple_New", "PyTuple_SetItem"),
    *("PyCapsule_New", "PyCapsule_GetPointer", "PyEval_SaveThread", "PyEval_RestoreThread"),
    *("PyLong_AsLongAndOverflow", "PyBool_FromLong", "PyFloat_FromDouble", "PyFloat_AsDouble", "PyErr_SetObject"),
    "Py_BuildValue",
)


class ArraySlot(NamedTuple):
    """A row-major array that a function takes or returns."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    is_written: bool = False


class NumberSlot(NamedTuple):
    """A float, or a bool or an int within bounds that 64 signed bits hold."""

    kind: type
    least: int = 0
    greatest: int = 0


class GaveUp(Exception):
    """The compiled function failed, with the number of the site and those of its report as the arguments."""


class _MethodDefinition(ctypes.Structure):
    _fields_ = [("name", ctypes.c_char_p), ("function", c_void_p), ("flags", ctypes.c_int), ("doc", ctypes.c_char_p)]


class _Bridge:
    def __init__(self) -> None:
        unit = Unit(Target.resolve())
        with open(os.path.join(os.path.dirname(__file__), "bridge.ll")) as file:
            unit.entities["bridge"] = file.read()
        code = generate(unit.text(for_jit=True), "obj", unit.target, 0)
        self.library = Library(code, ["call", "owner", "view"], _imports())
        self.method = _MethodDefinition(b"call", self.library.address("call"), _METH_FASTCALL, None)
        self.owner = ctypes.PYFUNCTYPE(py_object, c_void_p)(self.library.address("owner"))
        view = ctypes.PYFUNCTYPE(py_object, py_object, c_int64, c_void_p, c_void_p, c_void_p, py_object)
        self.view = view(self.library.address("view"))
        # Arrays call back into this code when they are freed, even while the interpreter shuts down.
        ctypes.pythonapi.Py_IncRef(py_object(self))


_bridge = cache(_Bridge)


def _imports() -> dict[str, int]:
    core = import_module("numpy.core._multiarray_umath" if np.__version__ < "2" else "numpy._core._multiarray_umath")
    get_pointer = ctypes.PYFUNCTYPE(c_void_p, py_object, c_void_p)(("PyCapsule_GetPointer", ctypes.pythonapi))
    table = ctypes.cast(get_pointer(core._ARRAY_API, None), ctypes.POINTER(c_int64))
    return {
        **{name: table[position] for name, position in _NUMPY_API.items()},
        **{name: ctypes.cast(ctypes.pythonapi[name], c_void_p).value or 0 for name in _PYTHON_API},
        **{str(value): id(value) for value in (None, NotImplemented)},
        **{kind.__name__: id(kind) for kind in (float, bool, GaveUp)},
        "header_size": object.__basicsize__,
    }


def data_address(array: Array) -> int:
    """`array.ctypes.data`, several times sooner."""
    return c_int64.from_address(id(array) + object.__basicsize__).value


def owner_of(memory: int) -> object:
    """An object that frees `memory` when the last reference to it goes."""
    return _bridge().owner(memory)


def view(dtype: np.dtype[Any], shape: Sequence[int], byte_strides: Sequence[int], data: int, owner: object) -> Array:
    """An array over memory that lives as long as `owner`."""
    words = c_int64 * len(shape)
    array: Array = _bridge().view(dtype, len(shape), words(*shape), words(*byte_strides), data, owner)
    return array


Slot = ArraySlot | NumberSlot


class QuickCall:
    """A built-in function for the common case: Python's numbers and contiguous arrays in, numbers and new arrays out.

    `function` returns NotImplemented if the arguments are not exactly right, or if a tensor overlaps a memref. It
    raises `GaveUp` if the call fails.
    """

    def __init__(self, entry: int, word_count: int, arguments: Sequence[Slot], results: Sequence[Slot]) -> None:
        is_mixed = len({slot.is_written for slot in arguments if isinstance(slot, ArraySlot)}) > 1
        plan = [entry, word_count, len(arguments), len(results), is_mixed]
        self._referenced: list[object] = []
        for slot in (*arguments, *results):
            if isinstance(slot, NumberSlot):
                head, numbers = [id(slot.kind), 0, -1], [slot.least, slot.greatest]
            else:
                is_strict = slot.is_written or not READS_UNALIGNED
                flags = _C_CONTIGUOUS | _ALIGNED * is_strict | _WRITEABLE * slot.is_written
                head, numbers = [id(slot.dtype), flags, len(slot.shape)], list(slot.shape)
            stored = (c_int64 * len(numbers))(*numbers)
            self._referenced += slot, stored
            plan += [*head, ctypes.addressof(stored), slot.dtype.itemsize if isinstance(slot, ArraySlot) else 0]
        self._plan = (c_int64 * len(plan))(*plan)
        create = ctypes.PYFUNCTYPE(py_object, c_void_p, py_object, c_void_p)(("PyCFunction_NewEx", ctypes.pythonapi))
        self.function: Callable[..., Any] = create(ctypes.byref(_bridge().method), ctypes.addressof(self._plan), None)
