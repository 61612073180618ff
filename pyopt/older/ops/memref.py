"""Older ops on memrefs."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import (
    INDEX,
    MEMREF,
    IntEnum,
    Operand,
    Operands,
    Property,
    Result,
)
from pyopt.dialects import memref
from pyopt.dialects.common.mixed import static_part, verify_mixed
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.dialects.common.shaped.layouts import strides_and_offset
from pyopt.dialects.common.shaped.slices import Box, dropped_unit_dims
from pyopt.dialects.memref.casts import can_cast
from pyopt.dialects.memref.queries import STRIDED_MEMREF
from pyopt.dialects.memref.views import subview_type
from pyopt.ir import (
    DYNAMIC,
    Builder,
    MemRefType,
    Mixed,
    Operation,
)
from pyopt.older.catalog import OlderOp, fails_only_own_rules, passes, repairs
from pyopt.older.names import FLOAT_EXTREMA
from pyopt.older.ops import bufferization as _bufferization  # noqa: F401 (it has memref.tensor_store)
from pyopt.older.ops.reshapes import ExpandShape
from pyopt.rewrite import Rewriter


class AtomicRMW(OlderOp, names="memref.atomic_rmw"):
    """`maximumf` and `minimumf` had shorter names."""

    kind = Property(IntEnum(list(FLOAT_EXTREMA)))
    value = Operand()
    buffer = Operand(MEMREF)
    indices = Operands(INDEX)
    result = Result()

    format = (
        "$kind $value `,` $buffer `[` $indices `]` attr-dict `:` `(` type($value) `,` type($buffer) `)` `->` "
        "type($result)"
    )

    def upgrade(self, builder: Builder) -> Operation:
        return memref.AtomicRMWOp(self.value, self.buffer, self.indices, kind=FLOAT_EXTREMA[self.kind])


class MemRefExpandShape(ExpandShape, names="memref.expand_shape"):
    src = Operand(STRIDED_MEMREF)
    result = Result(STRIDED_MEMREF)

    today, dim_op = memref.ExpandShapeOp, memref.DimOp


@repairs("memref.assume_alignment")
def assumption_without_result(op: Operation, rewriter: Rewriter) -> bool:
    if op.results or len(op.operands) != 1:
        return False
    op.set_result_types(op.operand_types)
    return True


def _cast_from(op: Operation, rewriter: Rewriter, exact: MemRefType | None) -> bool:
    """Gives `op` its exact result type, and its users the one that they had."""
    written = op.result.type
    if exact is None or not can_cast(exact, written):
        return False
    new = op.create(op.operands, [exact], dict(op.attrs), loc=op.loc)
    if not passes(new.check):
        new.erase()
        return False
    return rewriter.replace(op, cast_to(rewriter, rewriter(new), written))


@repairs("memref.subview", doubtful=True)
def subview_with_empty_lists(op: memref.SubViewOp, rewriter: Rewriter) -> bool:
    """subview %m[][][] took its numbers from the result's type."""
    if not fails_only_own_rules(op) or not passes(lambda: _verify_operand_counts(op)):
        return False
    source, result = op.source.memref_type, op.result.memref_type
    if source.rank != result.rank or all(op.box):
        return False
    outer, inner = strides_and_offset(source), strides_and_offset(result)
    offsets: Sequence[Mixed] | None = op.mixed_offsets or _offsets_for(inner.offset, outer.offset, outer.strides)
    sizes = op.mixed_sizes or result.shape
    steps = op.mixed_strides or [_step(new, old) for new, old in zip(inner.strides, outer.strides)]
    if offsets is None or DYNAMIC in (*sizes, *steps) or not len(offsets) == len(sizes) == len(steps) == source.rank:
        return False
    exact = subview_type(source, Box(offsets, sizes, steps))
    if not can_cast(exact, result):
        return False
    view = rewriter(memref.SubViewOp.build(op.source, offsets, sizes, steps))
    return rewriter.replace(op, cast_to(rewriter, view, result))


def _verify_operand_counts(op: memref.SubViewOp) -> None:
    for static, dynamic in (
        (op.static_offsets, op.offsets),
        (op.static_sizes, op.sizes),
        (op.static_strides, op.strides),
    ):
        verify_mixed(op, "box", static, dynamic)


def _step(stride: int, base: int) -> int:
    if DYNAMIC in (stride, base):
        return 1
    return stride // base if base and stride % base == 0 else DYNAMIC


def _offsets_for(offset: int, base: int, strides: Sequence[int]) -> list[int] | None:
    """The subscripts of the element at `offset`."""
    rest, offsets = 0 if DYNAMIC in (offset, base) else offset - base, []
    for stride in strides:
        offsets.append(rest // stride if stride > 0 else 0)
        rest -= offsets[-1] * max(stride, 0)
    return None if rest else offsets


@repairs("memref.subview", doubtful=True)
def loose_subview_type(op: memref.SubViewOp, rewriter: Rewriter) -> bool:
    if not fails_only_own_rules(op) or not passes(lambda: _verify_operand_counts(op)):
        return False
    source, shape, box = op.source.memref_type, op.result.memref_type.shape, op.box
    if any(len(each) != source.rank for each in box):
        return False
    if len(shape) == source.rank:
        return _cast_from(op, rewriter, subview_type(source, box))
    if dropped_unit_dims(static_part(box.sizes)[::-1], shape[::-1]) is None:
        return False
    return _cast_from(op, rewriter, op.reduced_type(shape, source, box))


@repairs("memref.collapse_shape memref.expand_shape", doubtful=True)
def loose_reshape_type(op: memref.CollapseShapeOp | memref.ExpandShapeOp, rewriter: Rewriter) -> bool:
    if not fails_only_own_rules(op):
        return False
    source, result = op.src.memref_type, op.result.memref_type
    if isinstance(op, memref.CollapseShapeOp):
        fits = passes(lambda: op.verify_groups(source, result))
        return fits and _cast_from(op, rewriter, op.collapsed_type(source, op.reassociation))
    fits = passes(lambda: op.verify_groups(result, source))
    return fits and _cast_from(op, rewriter, op.expanded_type(source, result.shape, op.reassociation))
