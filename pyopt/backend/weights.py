"""The data of large globals, which goes round LLVM: as text it would take three characters a byte, and minutes.

Code for this process only declares such a global, and is told its address when it is loaded. For an object file, see
`object_files.py`.
"""

import ctypes
import mmap
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

LEAST_BYTES = 4096
"""A smaller global stays in the text, where LLVM can fold its elements into the code."""
_HUGE_PAGE = 2 << 20


class Slot(NamedTuple):
    """The room that a global needs."""

    name: str
    size: int
    alignment: int
    is_constant: bool


Weights = dict[Slot, bytes]


def aligned(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


class Memory:
    """Room for globals in this process, in one mapping that lives as long as this object."""

    def __init__(self, slots: Sequence[Slot]) -> None:
        self._offsets: dict[Slot, int] = {}
        self._constant_bytes = aligned(self._place([slot for slot in slots if slot.is_constant], 0), mmap.PAGESIZE)
        size = self._place([slot for slot in slots if not slot.is_constant], self._constant_bytes)
        # A network reads all its weights in each call. In huge pages that takes far fewer walks of the page table.
        page = _HUGE_PAGE if size >= _HUGE_PAGE else mmap.PAGESIZE
        alignment = max([page, *(slot.alignment for slot in slots)])
        try:
            mapping = mmap.mmap(-1, aligned(size, page) + alignment, flags=mmap.MAP_PRIVATE)
        except OSError:
            raise MemoryError(f"there is no room for {size} bytes of globals") from None
        if page == _HUGE_PAGE:
            with suppress(AttributeError, OSError):  # Not every system has them.
                mapping.madvise(mmap.MADV_HUGEPAGE)
        start = ctypes.addressof(ctypes.c_char.from_buffer(mapping))
        self._address = aligned(start, alignment)
        self._bytes = memoryview(mapping)[self._address - start :]

    def _place(self, slots: Sequence[Slot], end: int) -> int:
        for slot in slots:
            self._offsets[slot] = aligned(end, slot.alignment)
            end = self._offsets[slot] + slot.size
        return end

    @staticmethod
    def holding(weights: Weights) -> "Memory":
        memory = Memory(list(weights))
        for slot, data in weights.items():
            memory.room_of(slot)[:] = data
        memory.seal()
        return memory

    def room_of(self, slot: Slot) -> memoryview:
        return self._bytes[self._offsets[slot] :][: slot.size]

    def seal(self) -> None:
        """Makes the constants read-only, as a linker would."""
        address, size = ctypes.c_void_p(self._address), ctypes.c_size_t(self._constant_bytes)
        ctypes.CDLL(None).mprotect(address, size, mmap.PROT_READ)

    @property
    def addresses(self) -> dict[str, int]:
        return {slot.name: self._address + offset for slot, offset in self._offsets.items()}
