"""The functions of MLIR's runner library, which a program may call without defining them."""

from __future__ import annotations

import math
import re
import sys
import time
from collections.abc import Callable, Sequence

import numpy as np

from pyopt.backend.runtime.elements import ELEMENTS
from pyopt.interpreter.console import Console
from pyopt.interpreter.data import Array, Datum, complex_parts, defined, scalar_width
from pyopt.interpreter.machine import Machine
from pyopt.interpreter.memory import MemRef
from pyopt.ir import ComplexType, FloatType, Type, bf16, f16, f32, f64, i8, i16, i32, i64, index
from pyopt.ir.attributes import to_signed

MARKS = {"newline": "\n", "comma": ", ", "open": "( ", "close": " )"}

_TYPES: dict[str, Type] = {
    "I8": i8, "I16": i16, "I32": i32, "I64": i64, "Ind": index, "U64": index,
    "F16": f16, "BF16": bf16, "F32": f32, "F64": f64, "C32": ComplexType(f32), "C64": ComplexType(f64),
}  # fmt: skip
_NAME = re.compile(rf"(print|printMemref|printMemrefShape|printMemref[0-4]d|verifyMemRef)({'|'.join(_TYPES)})")


def call_library(machine: Machine, name: str, arguments: Sequence[Datum]) -> list[Datum] | None:
    """The results. None if the library has no function of that name for such arguments."""
    console, name = machine.console, name.removeprefix("_mlir_ciface_")
    kinds = [type(defined(argument, "an argument of the runner library")) for argument in arguments]
    if not kinds:
        return _without_arguments(machine, name)
    if name == "printFlops" and kinds == [int]:
        print(f"{f64.format.decode(arguments[0]) / 1e9:f} GFLOPS", file=sys.stderr)
        return []
    if name == "putchar" and kinds == [int]:
        console.text(_character(arguments[0]))
        return [arguments[0] & 0xFF]
    if not (parts := _NAME.fullmatch(name)):
        return None
    function, element = parts[1], _TYPES[parts[2]]
    if function == "print":
        if kinds != [int] or arguments[0] >> scalar_width(element):
            return None
        print_number(console, arguments[0], element)
        return []
    if set(kinds) != {MemRef} or any(view.width != scalar_width(element) or view.lanes for view in arguments):
        return None
    if function == "verifyMemRef":
        return [_count_differences(arguments, element, ELEMENTS[parts[2]].tolerance)] if len(kinds) == 2 else None
    _print_memref(machine, arguments[0], element, function)
    return []


def _without_arguments(machine: Machine, name: str) -> list[Datum] | None:
    if name.startswith("print") and name[5:].lower() in MARKS:
        machine.console.text(MARKS[name[5:].lower()])
        return []
    if name in ("rtclock", "nanoTime"):
        machine.unspecified = "the time"
        return [f64.format.encode(time.time()) if name == "rtclock" else time.time_ns()]
    return None


def _character(bits: int) -> str:
    return bytes([bits & 0xFF]).decode(errors="surrogateescape")


def print_number(console: Console, bits: int, type: Type, form: str = "g") -> None:
    """An index, an unsigned integer and an `i1` have no sign."""
    if isinstance(type, ComplexType):
        for mark, part in zip("(,", complex_parts(bits, type)):
            console.text(mark)
            print_number(console, part, type.element, form)
        console.text(")")
    elif isinstance(type, FloatType):
        console.real(bits, type, form)
    else:
        is_signed = getattr(type, "signedness", "u") != "u" and scalar_width(type) > 1
        console.text(str(to_signed(bits, scalar_width(type)) if is_signed else bits))


def _print_memref(machine: Machine, view: MemRef, element: Type, function: str) -> None:
    console = machine.console
    data = None if function == "printMemrefShape" else defined(view.contents(), "what it prints")
    console.text("Memref" if function.endswith("d") else "Unranked Memref")
    console.placement(f" base@ = {view.address:#x} rank = {len(view.sizes)} offset = {view.offset}")
    console.text(f" sizes = {list(view.sizes)}")
    console.placement(f" strides = {list(view.strides)}")

    def print_element(bits: int) -> None:
        if element is i8:  # As C++ streams do.
            console.text(_character(bits))
        else:
            print_number(console, bits, element)

    if data is not None:
        machine.spend(data.size)
        console.text(" data = \n")
        _print_rows(console, np.atleast_1d(data), print_element, 1)
    console.text("\n")


def _print_rows(console: Console, array: Array, print_element: Callable[[int], None], depth: int) -> None:
    console.text("[")
    for at, item in enumerate(array):
        if at:
            console.text((", " if array.ndim == 1 else ", \n") + " " * depth)
        if array.ndim == 1:
            print_element(item)
        else:
            _print_rows(console, item, print_element, depth + 1)
    console.text("]")


def _count_differences(views: Sequence[MemRef], element: Type, tolerance: str | None) -> int:
    actual, expected = (defined(view.contents(), "what it compares") for view in views)
    if actual.shape != expected.shape:
        return (1 << 64) - 1

    def differs(a: int, b: int, type: Type) -> bool:
        if isinstance(type, ComplexType):
            return any(differs(x, y, type.element) for x, y in zip(complex_parts(a, type), complex_parts(b, type)))
        if not isinstance(type, FloatType) or tolerance is None:
            return a != b
        x, y = type.format.decode(a), type.format.decode(b)
        return x != y and not (math.isfinite(y) and abs(x - y) <= abs(y) * float(tolerance))

    return sum(differs(a, b, element) for a, b in zip(actual.flat, expected.flat))
