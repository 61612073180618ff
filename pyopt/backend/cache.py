"""A compiled program as a file, from which another process can load it.

The file has a fixed start, a header in JSON, the object code and the weights. The start has the checksum of the header
and the key, and the header has that of the rest. So nothing is used before it is checked.
"""

import json
import os
import struct
from collections.abc import Iterable, Sequence
from contextlib import suppress
from hashlib import sha256
from io import BufferedReader
from typing import Any, NamedTuple

from pyopt.backend.failures import Failure
from pyopt.backend.program import Function, Program
from pyopt.backend.uses import Use
from pyopt.backend.weights import Memory, Slot, Weights
from pyopt.ir import UNKNOWN, Error, FunctionType, Origin
from pyopt.ir.diagnostics import Diagnostic
from pyopt.ir.locations import FileLocation, Source
from pyopt.syntax import Parser

_MAGIC = b"pyoptjit"
_START = struct.Struct("<8sQ32s")
_EXCEPTIONS: dict[str, type[Exception]] = {kind.__name__: kind for kind in (Error, ValueError, MemoryError)}


class Cached(NamedTuple):
    program: Program
    memory: Memory
    warnings: list[Diagnostic]
    """Those of its compilation."""


def write_entry(folder: str, key: str, program: Program, weights: Weights, warnings: Sequence[Diagnostic]) -> None:
    """The file gets its name only when it is complete, so that other processes see all of it or nothing."""
    body = [program.code, *weights.values()]
    fields = {
        "checksum": _checksum(body),
        "code": len(program.code),
        "slots": list(weights),
        "functions": [(name, str(type), uses, entry) for name, type, uses, entry in program.functions],
        "failures": [(kind.__name__, message, _place(loc)) for kind, message, loc in program.failures],
        "reorders": program.reorders,
        "externals": program.externals,
        "warnings": list(map(_spelled, warnings)),
    }
    header = json.dumps(fields).encode()
    os.makedirs(folder, mode=0o700, exist_ok=True)
    draft = os.path.join(folder, f"{key}.{os.urandom(8).hex()}.part")
    try:
        with open(draft, "xb") as file:
            file.writelines([_start(key, header), header, *body])
        os.replace(draft, _path(folder, key))
    finally:
        with suppress(OSError):
            os.unlink(draft)


def read_entry(folder: str, key: str) -> Cached | None:
    """None if there is no entry, or it is damaged."""
    with suppress(OSError), open(_path(folder, key), "rb") as file:
        return _read(file, key)
    return None


def _read(file: BufferedReader, key: str) -> Cached | None:
    start = file.read(_START.size)
    _, length, _ = _START.unpack(start.ljust(_START.size))
    header = file.read(min(length, os.fstat(file.fileno()).st_size))
    if start != _start(key, header):
        return None
    fields = json.loads(header)
    code, slots = file.read(fields["code"]), [Slot(*slot) for slot in fields["slots"]]
    # Read and not mapped: that gives huge pages, and data that stays as it was checked whatever becomes of the file.
    memory = Memory(slots)
    rooms = list(map(memory.room_of, slots))
    if any(file.readinto(room) < len(room) for room in rooms) or _checksum([code, *rooms]) != fields["checksum"]:
        return None
    memory.seal()
    functions = [
        Function(name, _function_type(type), [Use(*use) for use in uses], entry)
        for name, type, uses, entry in fields["functions"]
    ]
    failures = [Failure(_EXCEPTIONS[kind], message, _location(place)) for kind, message, place in fields["failures"]]
    program = Program(code, functions, failures, fields["reorders"], fields["externals"])
    return Cached(program, memory, [_diagnostic(*each) for each in fields["warnings"]])


def _path(folder: str, key: str) -> str:
    return os.path.join(folder, f"{key}.jit")


def _start(key: str, header: bytes) -> bytes:
    return _START.pack(_MAGIC, len(header), sha256(key.encode() + header).digest())


def _checksum(chunks: Iterable[bytes | memoryview]) -> str:
    checksum = sha256()
    for chunk in chunks:
        checksum.update(chunk)
    return checksum.hexdigest()


def _function_type(text: str) -> FunctionType:
    type = Parser(Source(text), allow_unregistered=True).read_type()
    assert isinstance(type, FunctionType)
    return type


def _place(loc: Origin | None) -> tuple[str, int, int] | None:
    """All that a message shows of a location."""
    at = loc.resolve().file_location() if loc else None
    return (at.file, at.line, at.column) if at else None


def _location(place: Sequence[Any] | None) -> Origin:
    return FileLocation(*place) if place else UNKNOWN


def _spelled(diagnostic: Diagnostic) -> list[object]:
    return [diagnostic.message, _place(diagnostic.loc), diagnostic.severity, list(map(_spelled, diagnostic.notes))]


def _diagnostic(message: str, place: Sequence[Any] | None, severity: str, notes: Sequence[Any]) -> Diagnostic:
    diagnostic = Diagnostic(message, _location(place), severity)
    diagnostic.notes = [_diagnostic(*note) for note in notes]
    return diagnostic
