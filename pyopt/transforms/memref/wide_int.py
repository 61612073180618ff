"""`-memref-emulate-wide-int`: as `-arith-emulate-wide-int`, and for integers in memory too."""

from __future__ import annotations

from pyopt.dialects import arith, memref
from pyopt.ir import Operation, Type, is_memref
from pyopt.rewrite.type_converter import TypeConverter
from pyopt.transforms.arith.wide_int import EmulateWideInt

_TREAT_ELEMENTS_AS_WHOLES = (
    memref.AllocOp, memref.AllocaOp, memref.DeallocOp, memref.LoadOp, memref.StoreOp, memref.CopyOp, memref.CastOp,
    memref.SubViewOp, memref.ExpandShapeOp, memref.CollapseShapeOp, memref.DimOp, memref.RankOp, arith.SelectOp,
)  # fmt: skip


class MemRefEmulateWideInt(EmulateWideInt, name="memref-emulate-wide-int"):
    """Replace each integer of twice the widest supported width by a vector of its two halves, in memrefs too."""

    def converted(self, type: Type) -> Type | None:
        return None if is_memref(type) else super().converted(type)

    def only_holds_values(self, op: Operation, types: TypeConverter) -> bool:
        return isinstance(op, _TREAT_ELEMENTS_AS_WHOLES) or super().only_holds_values(op, types)
