"""Sees a kernel's constant operand as a NumPy array, and makes a new constant of what is computed from that."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from pyopt.define import ViewLike
from pyopt.dialects import memref
from pyopt.ir import Builder, DenseElements, MemRefType, Symbols, TensorType, Value
from pyopt.ir.dense import storage_bytes
from pyopt.ir.resources import dense_form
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

        base = access.value
        while isinstance(base.op, ViewLike) and not isinstance(base.op, memref.ViewOp):
            base = base.op.view_source
        getter = base.producer(memref.GetGlobalOp)
        if getter is None or base.memref_type.layout is not None:
            return None
        original = symbols.lookup(getter, getter.global_name)
        assert isinstance(original, memref.GlobalOp)
        data = dense_form(original.initial_value) if original.constant else None
        shape, size = [sizes[loop] for loop in loops], storage_bytes(base.memref_type.element)
        steps = [each * size for each in (access.offset, *map(access.strides.get, loops)) if isinstance(each, int)]
        if data is None or len(steps) <= len(loops) or any(extent < 1 for extent in shape):
            return None
        offset, *strides = [0] * len(steps) if data.is_splat else steps
        try:
            return cls(getter, np.ndarray(shape, f"u{size}", data.data, offset, strides))
        except ValueError:  # The view reaches outside the data.
            return None

    def derived(self, array: NDArray[Any], suffix: str, symbols: Symbols) -> Value:
        """A new global of the same element type. It is got where the old one is, outside any kernel's function."""
        getter, element = self.getter, self.getter.result.memref_type.element
        type = MemRefType(array.shape, element)
        constant = memref.GlobalOp(
            sym_name=f"{getter.global_name}_{suffix}",
            sym_visibility="private",
            global_type=type,
            initial_value=DenseElements(TensorType(array.shape, element), array.tobytes()),
            constant=True,
            alignment=64,
            loc=getter.loc,
        )
        return Builder(getter)(memref.GetGlobalOp(global_name=symbols.insert(getter, constant), type=type))
