"""Buffers, and the memrefs that view them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pyopt.dialects.arith.scalar import UndefinedBehaviorError
from pyopt.interpreter.affine_values import evaluate_map
from pyopt.interpreter.data import Array, Datum, Undefined, as_array, check_indices, regroup_bits, require
from pyopt.ir import AffineMap, Operation

HEAP, STACK, GLOBAL, CONSTANT, CALLER = "the heap", "the stack", "a global", "a constant", "the caller"


class Buffer:
    """One allocation: a row of scalars of `width` bits each."""

    __slots__ = ("address", "cells", "ended_by", "owner", "width")

    def __init__(self, count: int, width: int, owner: str, origin: Operation | None, address: int) -> None:
        self.cells: Array = np.full(count, Undefined.uninitialized(origin), dtype=object)
        self.width, self.owner, self.address = width, owner, address
        self.ended_by: Operation | None = None

    def check_alive(self) -> None:
        if self.ended_by is not None:
            raise DeadBufferError(self)

    def free(self, op: Operation) -> None:
        self.check_alive()
        require(self.owner in (HEAP, CALLER), f"it frees memory that belongs to {self.owner}")
        self.end(op)

    def end(self, op: Operation) -> None:
        self.ended_by, self.cells = op, np.empty(0, dtype=object)


class DeadBufferError(UndefinedBehaviorError):
    def __init__(self, buffer: Buffer) -> None:
        super().__init__("use after free" if buffer.owner != STACK else "use of stack memory after its scope ended")
        self.ended_by = buffer.ended_by


def row_major(sizes: Sequence[int]) -> tuple[int, ...]:
    return tuple(math.prod(sizes[dim + 1 :]) for dim in range(len(sizes)))


def storage_bits(width: int) -> int:
    """The room that a scalar takes in memory: a power of two, and at least a byte."""
    return max(8, 1 << (width - 1).bit_length())


class MemRef(NamedTuple):
    """Element `(i, j, ...)` is number `offset + i * strides[0] + ...`, counted from cell `start` of the buffer."""

    buffer: Buffer
    sizes: tuple[int, ...]
    strides: tuple[int, ...]
    width: int
    """The bits in a scalar. Only `memref.view` makes this differ from the buffer's."""
    offset: int = 0
    lanes: tuple[int, ...] = ()
    """The shape of an element that is a vector."""
    start: int = 0
    layout: tuple[AffineMap, tuple[int, ...]] | None = None
    """A map that is not linear, with its symbols. The strides then apply to its results."""

    def locate(self, indices: Sequence[Any]) -> Any:
        """The number of the element at some indices, or an array of numbers for arrays of indices."""
        check_indices(indices, self.sizes)
        return self.locate_unchecked(indices)

    def locate_unchecked(self, indices: Sequence[Any]) -> Any:
        if self.layout:
            indices = evaluate_map(self.layout[0], [*indices, *self.layout[1]])
        return sum([index * stride for index, stride in zip(indices, self.strides)], self.offset)

    def everywhere(self) -> Array:
        """The number of each element, in the memref's shape."""
        if 0 in self.sizes:
            return np.zeros(self.sizes, dtype=np.int64)
        if any(abs(number) >> 48 for number in (self.offset, *self.sizes, *self.strides)):
            raise UndefinedBehaviorError("the access is outside the allocated memory")
        return np.broadcast_to(self.locate_unchecked(np.indices(self.sizes, sparse=True)), self.sizes)

    @property
    def _cells_per_scalar(self) -> int:
        return 1 if self.width == self.buffer.width else storage_bits(self.width) // storage_bits(self.buffer.width)

    def _cells(self, numbers: Any, lanes: tuple[int, ...]) -> Any:
        self.buffer.check_alive()
        per_scalar = self._cells_per_scalar
        cells = self.start + numbers * (math.prod(self.lanes) * per_scalar)
        if isinstance(cells, int):
            require(0 <= cells < len(self.buffer.cells), "the access is outside the allocated memory")
        inner = lanes if self.width == self.buffer.width else (*lanes, per_scalar)
        if inner:
            cells = np.add.outer(cells, np.arange(math.prod(inner)).reshape(inner))
        if not isinstance(cells, int) and cells.size:
            is_inside = cells.min() >= 0 and cells.max() < len(self.buffer.cells)
            require(is_inside, "the access is outside the allocated memory")
        return cells

    def read(self, numbers: Any, lanes: tuple[int, ...] | None = None) -> Datum:
        """The elements with these numbers. With `lanes`, a vector of that shape from each of those places on."""
        cells = self._cells(numbers, self.lanes if lanes is None else lanes)
        found = self.buffer.cells[cells]
        return found if self.width == self.buffer.width else regroup_bits(found, self.buffer.width, self.width)[..., 0]

    def write(self, numbers: Any, datum: Datum, lanes: tuple[int, ...] | None = None) -> None:
        cells = self._cells(numbers, self.lanes if lanes is None else lanes)
        require(self.buffer.owner != CONSTANT, "it writes to a constant")
        if self.width != self.buffer.width:
            datum = regroup_bits(as_array(datum)[..., None], storage_bits(self.width), self.buffer.width)
        is_single = isinstance(datum, np.ndarray) and not datum.ndim
        self.buffer.cells[cells] = datum.item() if is_single else datum

    def load(self, indices: Sequence[Any]) -> Datum:
        number = self.locate(indices)
        return self.buffer.cells[self.start + number] if self._is_plain(number) else self.read(number)

    def store(self, indices: Sequence[Any], datum: Datum) -> None:
        number = self.locate(indices)
        if type(datum) is int and self._is_plain(number) and self.buffer.owner != CONSTANT:
            self.buffer.cells[self.start + number] = datum
        else:
            self.write(number, datum)

    def _is_plain(self, number: Any) -> bool:
        """The common case, which is worth a short cut: one scalar in one cell. A dead buffer has no cells."""
        is_one_cell = type(number) is int and not self.lanes and self.width == self.buffer.width
        return is_one_cell and 0 <= self.start + number < len(self.buffer.cells)

    def contents(self) -> Array:
        return as_array(self.read(self.everywhere()))

    def assign(self, array: Array) -> None:
        require(array.shape == self.sizes + self.lanes, "the source and the target differ in shape")
        self.write(self.everywhere(), array)

    @property
    def address(self) -> int:
        """The aligned pointer. Buffers get made-up addresses that are far apart."""
        return self.buffer.address + self.start * storage_bits(self.buffer.width) // 8
