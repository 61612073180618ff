"""Loads a compiled program into this process, as functions of NumPy arrays."""

import struct
from collections.abc import Iterator, Sequence
from ctypes import c_char, sizeof
from typing import Any

from pyopt.backend import scalars
from pyopt.backend.arrays import ArrayPassing, ArrayType, Call, dtype_of
from pyopt.backend.bridge import ArraySlot, GaveUp, NumberSlot, QuickCall, Slot
from pyopt.backend.entries import Entry
from pyopt.backend.loader import Library
from pyopt.backend.program import Function, Program
from pyopt.backend.sharing import Argument, Sharing
from pyopt.backend.weights import Memory
from pyopt.dialects.common.shaped.layouts import find_strides
from pyopt.dialects.runtime import MOST_NUMBERS
from pyopt.ir.diagnostics import suggestion
from pyopt.ir.interned import Type
from pyopt.ir.types import IntegerLikeType, MemRefType, i1

_REPORT = struct.Struct(f"{MOST_NUMBERS}q")


def load(program: Program, memory: Memory) -> "CompiledModule":
    """`memory` holds the program's weights."""
    library = Library(program.code, [function.entry for function in program.functions], data=memory)
    return CompiledModule({each.name: CompiledFunction(each, library, program) for each in program.functions})


class CompiledModule:
    """The functions of a module, as attributes and by `[name]`. Iterating gives their names."""

    def __init__(self, functions: dict[str, "CompiledFunction"]) -> None:
        self.__functions = functions
        vars(self).update((name, function) for name, function in functions.items() if not name.startswith("__"))

    def __getitem__(self, name: str) -> "CompiledFunction":
        if name not in self.__functions:
            raise KeyError(f"the module has no public function '{name}'{suggestion(name, self)}")
        return self.__functions[name]

    def __getattr__(self, name: str) -> "CompiledFunction":
        raise AttributeError(f"the module has no public function '{name}'{suggestion(name, vars(self))}")

    def __iter__(self) -> Iterator[str]:
        return iter(self.__functions)

    def __repr__(self) -> str:
        return f"<compiled module of {', '.join(self) or 'no functions'}>"


class CompiledFunction:
    """Takes arrays and numbers, and returns None, one result or a tuple. Other threads run while it does."""

    def __init__(self, function: Function, library: Library, program: Program) -> None:
        signature, entry = function.type, library.address(function.entry)
        self.__name__, self.__doc__ = function.name, f"@{function.name}{signature}"
        self._library, self._entry = library, Entry(entry)
        self._failures, self._reorders = program.failures, program.reorders
        self._arguments = [(type, _passing(type)) for type in signature.inputs]
        self._uses = function.uses
        self._results = [(type, _passing(type), scalars.word_count(type)) for type in signature.results]
        passings = [*self._arguments, *((type, passing) for type, passing, _ in self._results)]
        self._unsupported = next((type for type, passing in passings if not (passing or scalars.is_scalar(type))), None)
        self._packer = struct.Struct(f"{sum(map(scalars.word_count, signature.inputs))}q")
        self._unpacker = struct.Struct(f"{sum(count for _, _, count in self._results)}q")
        self._words = c_char * max(self._packer.size + self._unpacker.size, _REPORT.size)

        inputs = [slot for type in signature.inputs if (slot := _slot(type))]
        # A returned memref may share memory, and the bridge reads every integer as signed.
        is_quick = [
            not isinstance(type, MemRefType) and getattr(type, "signedness", "") != "u" for type in signature.results
        ]
        outputs = [slot for type in signature.results if (slot := _slot(type))]
        self._quick = None
        if all(is_quick) and len(inputs) + len(outputs) == len(passings):
            self._quick = QuickCall(entry, sizeof(self._words) // 8, inputs, outputs)

    def __repr__(self) -> str:
        return f"<compiled function {self.__doc__}>"

    def __call__(self, *values: Any) -> Any:
        if self._quick is not None:
            try:
                result = self._quick.function(*values)
            except GaveUp as failure:
                raise self._failure(*failure.args) from None
            if result is not NotImplemented:
                return result
        call, words = Call(), self._words()
        arguments = self._checked(values)
        try:
            sharing = Sharing([each for each in arguments if isinstance(each, Argument)], self._reorders)
        except ValueError as error:
            raise ValueError(f"{self.__name__}() {error}") from None
        encoded: list[int] = []
        for each in arguments:
            encoded += each.passing.encode(each.passed, call) if isinstance(each, Argument) else each
        self._packer.pack_into(words, 0, *encoded)
        if site := self._entry(words):
            raise self._failure(site, *_REPORT.unpack_from(words))
        results = self._decode(self._unpacker.unpack_from(words, self._packer.size), call, sharing)
        try:
            sharing.copy_back()
        except ValueError as error:
            raise ValueError(f"{self.__name__}() {error}") from None
        return results[0] if len(results) == 1 else tuple(results) or None

    def _checked(self, values: Sequence[object]) -> list[Argument | Sequence[int]]:
        """Each array as an `Argument`, and each number as its words."""
        if self._unsupported is not None:
            raise TypeError(
                f"{self.__name__}() cannot be called from Python, which has no value for {self._unsupported}"
            )
        if len(values) != (count := len(self._arguments)):
            raise TypeError(f"{self.__name__}() takes {count} argument{'s' * (count != 1)}, not {len(values)}")
        arguments: list[Argument | Sequence[int]] = []
        for at, (type, passing) in enumerate(self._arguments):
            try:
                if passing:
                    arguments.append(Argument(at + 1, passing, self._uses[at], passing.checked(values[at])))
                else:
                    arguments.append(scalars.encode(values[at], type))
            except (TypeError, ValueError) as error:
                raise error.__class__(f"argument {at + 1} of {self.__name__}() {error}") from None
        return arguments

    def _decode(self, words: Sequence[int], call: Call, sharing: Sharing) -> list[object]:
        results: list[object] = []
        start = 0
        for type, passing, count in self._results:
            own, start = words[start : start + count], start + count
            if passing:
                results.append(sharing.original_of(passing.decode(own, call, self._library)))
            else:
                results.append(scalars.decode(own, type))
        return results

    def _failure(self, site: int, *numbers: int) -> Exception:
        return self._failures[site - 1].exception(self.__name__, numbers)


def _slot(type: Type) -> Slot | None:
    """How the quick call sees a type, if it can."""
    if isinstance(type, IntegerLikeType) and 0 < type.bits <= 64:
        least, greatest = scalars.bounds(type)
        return NumberSlot(bool if type is i1 else int, least, min(greatest, 2**63 - 1))
    if scalars.travels_as_double(type):
        return NumberSlot(float)
    passing = _passing(type)
    if passing is None or passing.shape is None or passing.layout:
        return None
    return ArraySlot(passing.dtype, passing.shape, is_written=not passing.is_tensor)


def _passing(type: Type) -> ArrayPassing | None:
    if not isinstance(type, ArrayType) or (dtype := dtype_of(type.element)) is None:
        return None
    if not isinstance(type, MemRefType) or type.layout is None:
        return ArrayPassing(type, dtype, None)
    layout = find_strides(type)
    return ArrayPassing(type, dtype, layout) if layout else None
