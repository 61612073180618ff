"""Ops that change only what is known about a memref."""

from __future__ import annotations

from pyopt.define import (
    ANY_MEMREF,
    MEMREF,
    DistinctObjects,
    Operand,
    Operands,
    Property,
    Pure,
    Result,
    Results,
    ViewLike,
)
from pyopt.dialects.common.shaped.layouts import find_strides, forgets, may_equal
from pyopt.dialects.common.shaped.sizes import Named, may_have_same_shape
from pyopt.dialects.memref.allocation import Alignment
from pyopt.ir import Attribute, IntegerAttr, MemRefType, Operation, Type, UnrankedMemRefType, Value, element_type, i32


def memory_space(type: Type) -> Attribute | None:
    assert isinstance(type, MemRefType | UnrankedMemRefType)
    return type.memory_space


def space_number(type: Type) -> int | None:
    """A higher one is faster. None for a memory space that is no integer."""
    space = memory_space(type)
    return 0 if space is None else space.value if isinstance(space, IntegerAttr) else None


def can_cast(source: Type, target: Type) -> bool:
    """Whether one memref could have both types."""
    if element_type(source) is not element_type(target) or memory_space(source) is not memory_space(target):
        return False
    if not isinstance(source, MemRefType) or not isinstance(target, MemRefType):
        return isinstance(source, MemRefType) or isinstance(target, MemRefType)
    if not may_have_same_shape(source, target):
        return False
    if source.layout is target.layout:
        return True
    first, second = find_strides(source), find_strides(target)
    if first is None or second is None:
        return False
    return may_equal(first.offset, second.offset) and all(map(may_equal, first.strides, second.strides))


class CastOp(Pure, ViewLike, Named, name="memref.cast"):
    """The same memref under a type that tells more or less about its rank, sizes or layout."""

    source = Operand(ANY_MEMREF)
    dest = Result(ANY_MEMREF)

    format = "$source attr-dict `:` type($source) `to` type($dest)"
    result_name = "cast"

    def verify_signature(self) -> None:
        if not can_cast(self.source.type, self.dest.type):
            raise self.error(
                f"operand type '{self.source.type}' and result type '{self.dest.type}' are cast incompatible"
            )


def cast_can_fold_into_consumer(cast: Operation | None) -> bool:
    """Whether this is a cast between ranked memrefs that adds nothing to what is known."""
    if not isinstance(cast, CastOp):
        return False
    source, result = cast.source.type, cast.dest.type
    if not isinstance(source, MemRefType) or not isinstance(result, MemRefType):
        return False
    before, after = find_strides(source), find_strides(result)
    if before is None or after is None:
        return False
    return not forgets((*result.shape, *after.strides, after.offset), (*source.shape, *before.strides, before.offset))


def fold_operand_casts(op: Operation, keep: Value | None = None) -> bool:
    """op(cast(m)) -> op(m) in place, for each ranked m but in the operand `keep`. Gives whether there was any."""
    changed = False
    for at, value in enumerate(op.operands):
        cast = value.op
        if isinstance(cast, CastOp) and value is not keep and isinstance(cast.source.type, MemRefType):
            op.set_operand(at, cast.source)
            changed = True
    return changed


class MemorySpaceCastOp(Pure, ViewLike, Named, name="memref.memory_space_cast"):
    """The same memory, addressed through another memory space."""

    source = Operand(ANY_MEMREF)
    dest = Result(ANY_MEMREF)

    format = "$source attr-dict `:` type($source) `to` type($dest)"
    result_name = "memspacecast"

    def verify_signature(self) -> None:
        if self.source.type.replace_fields(memory_space=None) is not self.dest.type.replace_fields(memory_space=None):
            raise self.error(
                f"operand type '{self.source.type}' and result type '{self.dest.type}' are cast incompatible"
            )


class AssumeAlignmentOp(Pure, ViewLike, Named, name="memref.assume_alignment"):
    """The same memref, with the promise that its address is a multiple of `alignment` bytes."""

    memref = Operand(MEMREF)
    alignment = Property(Alignment(i32))
    result = Result(MEMREF, like="memref")

    format = "$memref `,` $alignment attr-dict `:` type($memref)"
    result_name = "assume_align"


class DistinctObjectsOp(Pure, DistinctObjects, name="memref.distinct_objects"):
    """The same memrefs, with the promise that no two of them overlap."""

    inputs = Operands(MEMREF)
    outputs = Results(MEMREF, like="inputs")

    format = "$inputs attr-dict `:` type($inputs)"

    def verify_signature(self) -> None:
        if not self.inputs:
            raise self.error("expected at least one operand")
