"""Constants whose data is not written out in place: resources, and sparse elements."""

from __future__ import annotations

from collections.abc import Callable

from pyopt.ir.attributes import spell_name
from pyopt.ir.dense import HEX_ABOVE, LARGE_BYTES, DenseElements, DenseStrings, ElementsAttr, storage_bytes
from pyopt.ir.interned import Speller, Table


class Resource:
    """Named bytes from the `{-# ... #-}` section of a file, or from bytecode."""

    def __init__(self, name: str) -> None:
        self.name, self.alignment = name, 1
        self.lender: Callable[[], memoryview] | None = None
        """Gives bytes that still lie in the input."""
        self._data: bytes | None = None

    def view(self) -> memoryview | None:
        """The bytes, without a copy. None if the file does not have them."""
        lender = self.lender
        return lender() if lender else None if self._data is None else memoryview(self._data)

    @property
    def data(self) -> bytes | None:
        """As `view`, but no longer part of the input."""
        if lender := self.lender:
            self.data = bytes(lender())
        return self._data

    @data.setter
    def data(self, data: bytes | None) -> None:
        self._data, self.lender = data, None

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_data": self.data, "lender": None}


ELIDED = Resource("__elided__")


class DenseResource(ElementsAttr):
    """MLIR: DenseResourceElementsAttr."""

    resource: Resource

    def to_dense(self) -> DenseElements | None:
        """None if the data is missing or of the wrong size."""
        data = self.resource.data
        if data is None or len(data) != self.type.count * storage_bytes(self.type.element):
            return None
        return DenseElements(self.type, data)

    def spell(self, nested: Speller) -> str:
        return f"dense_resource<{spell_name(self.resource.name)}> : {nested(self.type)}"


class _ResourceTable(Table):
    def is_heavy(self, fields: object) -> bool:
        return True  # The data comes only at the end of the file.


DenseResource._instances = _ResourceTable()


class SparseElements(ElementsAttr):
    """Zero, but for `values` at the rows of `indices`."""

    indices: DenseElements
    values: DenseElements | DenseStrings

    def coordinates(self) -> list[tuple[int, ...]]:
        flat, rank = self.indices.integers(), self.type.rank
        return [tuple(flat[row * rank : (row + 1) * rank]) for row in range(self.indices.type.shape[0])]

    def to_dense(self) -> DenseElements | None:
        """None for strings. This takes the memory of the whole shape."""
        if not isinstance(self.values, DenseElements):
            return None
        size = storage_bytes(self.type.element)
        data = bytearray(size * self.type.count)
        # Backwards, because the first of two values for one place counts.
        for row, coordinate in reversed(list(enumerate(self.coordinates()))):
            position = 0
            for at, extent in zip(coordinate, self.type.shape):
                position = position * extent + at
            start = 0 if self.values.is_splat else row * size
            data[position * size : (position + 1) * size] = self.values.data[start : start + size]
        return DenseElements(self.type, bytes(data))

    def spell(self, nested: Speller, hex_above: int = HEX_ABOVE) -> str:
        parts = self.indices.spell_elements(), self.values.spell_elements(hex_above)
        return f"sparse<{', '.join(parts) if self.indices.type.count else ''}> : {nested(self.type)}"


def is_large_constant(attr: object) -> bool:
    return isinstance(attr, DenseResource) or (isinstance(attr, DenseElements) and len(attr.data) > LARGE_BYTES)


def dense_form(attr: object) -> DenseElements | None:
    """The numbers of any shaped constant, if they are to be had."""
    if isinstance(attr, DenseResource | SparseElements):
        return attr.to_dense()
    return attr if isinstance(attr, DenseElements) else None
