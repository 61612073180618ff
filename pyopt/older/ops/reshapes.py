"""What the older reshapes of tensors and of memrefs share."""

from __future__ import annotations

from typing import ClassVar

from pyopt.dialects.common.shaped.reshapes import Expand, Groups, Reassociation, expanded_sizes
from pyopt.dialects.common.shaped.sizes import Dim
from pyopt.ir import Builder, Operation
from pyopt.older.catalog import OlderOp


def expansion(old: OlderOp, builder: Builder, today: type[Expand], dim_op: type[Dim], groups: Groups) -> Operation:
    """Today's op for one that expands its operand and leaves the new sizes unsaid."""
    (source,), type = old.operands, old.result.shaped_type
    sizes = expanded_sizes(builder, dim_op, source, groups, type.shape)
    if sizes is None:
        raise old.cannot_upgrade(f"one group has several dynamic sizes; use '{today.name}' with 'output_shape'")
    return today.build(source, groups, sizes, type)


class ExpandShape(OlderOp, Reassociation):
    """Had no `output_shape`."""

    today: ClassVar[type[Expand]]
    dim_op: ClassVar[type[Dim]]

    format = "$src $reassociation attr-dict `:` type($src) `into` type($result)"

    def verify(self) -> None:
        self.verify_groups(self.result.shaped_type, self.src.shaped_type)

    def upgrade(self, builder: Builder) -> Operation:
        return expansion(self, builder, self.today, self.dim_op, self.reassociation)
