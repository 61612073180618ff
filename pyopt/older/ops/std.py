"""Older ops that had no prefix."""

from __future__ import annotations

from pyopt.define import (
    ANY_MEMREF,
    INDEX,
    MEMREF,
    TENSOR,
    Int,
    Operand,
    Operands,
    OptionalOperand,
    Property,
    Result,
)
from pyopt.dialects import arith, memref, tensor
from pyopt.dialects.common.shaped.layouts import may_equal, row_major_strides, strides_and_offset
from pyopt.dialects.memref.queries import STRIDED_MEMREF
from pyopt.ir import (
    DYNAMIC,
    Builder,
    FloatType,
    IntegerLikeType,
    Operation,
    Type,
    VectorType,
    bit_width,
    element_type,
    i64,
    is_tensor,
)
from pyopt.older.catalog import OlderOp
from pyopt.older.ops import builtin  # noqa: F401 (they have such ops too)


class Dim(OlderOp, names="dim"):
    """The dimension was an attribute."""

    source = Operand(TENSOR | ANY_MEMREF)
    dimension = Property(Int(i64, minimum=0), "index")
    result = Result(INDEX)

    format = "$source `,` $dimension attr-dict `:` type($source)"

    def verify(self) -> None:
        if self.dimension >= getattr(self.source.type, "rank", self.dimension + 1):
            raise self.error(f"index {self.dimension} is out of range for '{self.source.type}'")

    def upgrade(self, builder: Builder) -> Operation:
        kind = tensor.DimOp if is_tensor(self.source.type) else memref.DimOp
        return kind(self.source, arith.constant(builder, self.dimension))


class View(OlderOp, names="view"):
    """The offset could be left out. A result with a layout had its offset counted in elements."""

    source = Operand(MEMREF)
    offset = OptionalOperand(INDEX)
    sizes = Operands(INDEX)
    result = Result(STRIDED_MEMREF)

    format = "$source `[` ($offset^)? `]` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)"

    def upgrade(self, builder: Builder) -> Operation:
        type = self.result.memref_type
        if type.layout is None:
            return memref.ViewOp(self.source, self.offset or arith.constant(builder, 0), self.sizes, type=type)
        strides, offset = strides_and_offset(type)
        is_row_major = all(map(may_equal, strides, row_major_strides(type.shape)))
        size = _bytes_of(type.element)
        if offset not in (0, DYNAMIC) or not is_row_major or size is None:
            raise self.cannot_upgrade("use 'memref.view' and then 'memref.reinterpret_cast'")
        shift = arith.constant(builder, size if self.offset else 0)
        shift = builder(arith.MulIOp(self.offset, shift)) if self.offset else shift
        plain = builder(memref.ViewOp(self.source, shift, self.sizes, type=type.replace_fields(layout=None)))
        return memref.CastOp(plain, type=type)


def _bytes_of(element: Type) -> int | None:
    if not isinstance(element_type(element), IntegerLikeType | FloatType):
        return None
    bits = bit_width(element) * (element.count if isinstance(element, VectorType) else 1)
    return bits // 8 if bits >= 8 and not bits & (bits - 1) else None
