"""Has LLVM reserve room for weights in an object file, and then puts them there.

In ELF each gets a section of zeros, which takes no room in the file. The data is appended, and the section's header is
made to point at it. In Mach-O and COFF LLVM writes out the room, which starts with a mark by which it is found again.
"""

import hashlib
import struct
from collections.abc import Iterator
from typing import NamedTuple

from pyopt.backend.weights import Slot, Weights, aligned
from pyopt.passes.target import LINE_BYTES, Target

Chunks = list[bytes | memoryview]
"""A file in pieces, so that nothing large is copied to join them."""

_ZEROS = b".bss"
"""LLVM leaves the contents out of a section whose name starts so. The rest is the name that it ends up with."""
_OURS = b".pyopt.weights."
_MARK_BYTES = 32
_PROGBITS, _WRITABLE, _ESCAPED_INDEX = 1, 0x1, 0xFFFF


class Reservation(NamedTuple):
    """Parts of the definition of a global."""

    type: str
    value: str
    section: str | None


def reserve(slot: Slot, number: int, target: Target, is_far: bool) -> Reservation:
    """For the weights that come `number`th. Those that are far may be beyond the reach of 32-bit offsets."""
    if _uses_elf(target):
        kind = "l" * is_far + ("rodata" if slot.is_constant else "data")
        return Reservation(
            f"[{slot.size} x i8]", "zeroinitializer", f"{_ZEROS.decode()}.{kind}{_OURS.decode()}{number}"
        )
    head, rest = f"[{_MARK_BYTES} x i8]", f"[{slot.size - _MARK_BYTES} x i8]"
    value = f'<{{ {head} c"{_mark(number).decode()}", {rest} zeroinitializer }}>'
    return Reservation(f"<{{ {head}, {rest} }}>", value, None)


def filled(code: bytes, weights: Weights, target: Target) -> Chunks:
    """The object file with the weights in the room that was reserved for them."""
    if not weights:
        return [code]
    return list(_appended(code, weights) if _uses_elf(target) else _overwritten(code, weights))


def _uses_elf(target: Target) -> bool:
    import llvmlite.binding as llvm

    return bool(llvm.get_object_format(target.triple) == "ELF")


def _mark(number: int) -> bytes:
    return hashlib.sha256(b"%s%d" % (_OURS, number)).hexdigest().encode()[:_MARK_BYTES]


def _overwritten(code: bytes, weights: Weights) -> Iterator[bytes | memoryview]:
    rooms, start = [], 0
    for number, data in enumerate(weights.values()):
        # They mostly come in order, and searching from the start each time would take long.
        found = code.find(_mark(number), start)
        start = found if found >= 0 else code.index(_mark(number))
        rooms.append((start, data))
    end = 0
    for start, data in sorted(rooms):
        yield from (memoryview(code)[end:start], data)
        end = start + len(data)
    yield memoryview(code)[end:]


class _Section(NamedTuple):
    """The start of an ELF section's header."""

    name: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int


def _appended(code: bytes, weights: Weights) -> Iterator[bytes | memoryview]:
    is_64_bit = code[4] == 2
    header = struct.Struct("<40xQ10xHHH" if is_64_bit else "<32xI10xHHH")
    layout = struct.Struct("<IIQQQQI" if is_64_bit else "<IIIIIII")
    table, step, count, names_at = header.unpack_from(code)

    def section(index: int) -> _Section:
        return _Section(*layout.unpack_from(code, table + index * step))

    # Numbers that do not fit in the file's header are in that of section 0.
    count, names = count or section(0).size, section(section(0).link if names_at == _ESCAPED_INDEX else names_at)
    entries, head, end = list(weights.items()), bytearray(code), len(code)
    tail: list[bytes] = []
    for index in range(count):
        old = section(index)
        name = code[names.offset + old.name : code.index(0, names.offset + old.name)]
        if name.startswith(_ZEROS) and _OURS in name:
            slot, data = entries[int(name.rpartition(b".")[2])]
            offset = aligned(end, LINE_BYTES)
            flags = old.flags & ~_WRITABLE if slot.is_constant else old.flags
            new = old._replace(name=old.name + len(_ZEROS), type=_PROGBITS, flags=flags, offset=offset)
            layout.pack_into(head, table + index * step, *new)
            tail += bytes(offset - end), data
            end = offset + len(data)
    yield memoryview(head)
    yield from tail
