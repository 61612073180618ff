"""Sees a kernel's constant operand as a NumPy array, and makes a new constant of what is computed from that."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from pyopt.dialects import memref
from pyopt.ir import DenseElements, Symbols, TensorType, Value
from pyopt.ir.dense import storage_bytes
from pyopt.schedule.contractions.weights import constant_behind, derived_constant
from pyopt.schedule.views import Access

if TYPE_CHECKING:
    from numpy.typing import NDArray


class ConstantView(NamedTuple):
    getter: memref.GetGlobalOp
    bits: NDArray[Any]
    """The elements as unsigned integers, with a dimension for each loop."""

    @classmethod
    def of(cls, access: Access, loops: Sequence[int], sizes: Sequence[int], symbols: Symbols) -> ConstantView | None:
        """None unless the operand is a static view of a constant global. `sizes` has an entry for every loop."""
        import numpy as np

        found = constant_behind(access.value, symbols)
        if found is None:
            return None
        getter, data = found
        size = storage_bytes(data.type.element)
        steps = (access.offset, *(access.strides[loop] for loop in loops))
        offset, *strides = (0 if data.is_splat else step * size for step in steps if isinstance(step, int))
        try:
            return cls(getter, np.ndarray([sizes[loop] for loop in loops], f"u{size}", data.data, offset, strides))
        except ValueError:  # The view reaches outside the data.
            return None

    def derived(self, shape: Sequence[int], data: bytes, suffix: str, symbols: Symbols) -> Value:
        """A constant of the same element type."""
        type = TensorType(tuple(shape), self.getter.result.memref_type.element)
        return derived_constant(DenseElements(type, data), self.getter, suffix, symbols)
