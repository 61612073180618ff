"""Addresses, loads and stores, atomics, and the intrinsics that touch memory."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from pyopt.define import (
    BOOL_ATTR,
    DENSE_I32,
    DICT_ATTR,
    I32_ATTR,
    I64_ATTR,
    SIGNLESS,
    STRING_ATTR,
    TYPE_ATTR,
    ArrayOf,
    Carried,
    Flag,
    Int,
    IntEnum,
    Op,
    Operand,
    Operands,
    OptionalOperand,
    OptionalProperty,
    PromotableAccess,
    PromotableAllocation,
    Property,
    Pure,
    Result,
    exactly,
)
from pyopt.dialects.llvm.attributes import NO_FLAGS, NO_WRAP, ORDERING, HasAliasMetadata
from pyopt.dialects.llvm.constants import UndefOp
from pyopt.dialects.llvm.intrinsics import IntrinsicOp
from pyopt.dialects.llvm.types import (
    FLOATS,
    INTEGERS,
    LLVM_TYPE,
    LLVM_VECTOR,
    POINTER,
    POINTERS,
    LLVMArrayType,
    LLVMStructType,
    bool_like,
    is_compatible,
    lanes,
    member_type,
    same_lanes,
)
from pyopt.ir import ALLOCATE, READ, WRITE, Effect, Mixed, Operation, Type, Value, VectorType, element_type, i1, i8, i32
from pyopt.syntax import Directive, Node, Parser, Printer, Token

DYNAMIC_INDEX = -(2**31)
"""Stands in `raw_constant_indices` for an index that is an operand."""

_SCOPE = "(`syncscope` `(` $syncscope^ `)`)?"


class _Aligned(Op):
    alignment = OptionalProperty(I64_ATTR)

    def verify_signature(self) -> None:
        _require_alignment(self, self.alignment)


def _require_alignment(op: Op, alignment: int | None) -> None:
    if alignment and (alignment < 0 or alignment & (alignment - 1) or alignment > 1 << 32):
        raise op.error("requires the alignment to be a power of 2")


class AllocaOp(_Aligned, PromotableAllocation, name="llvm.alloca"):
    """Room on the stack, until the function returns."""

    array_size = Operand(SIGNLESS)
    elem_type = Property(TYPE_ATTR)
    _carried = Carried("inalloca")
    result = Result(POINTER)

    format = "$array_size `x` $elem_type attr-dict `:` functional-type(operands, results)"

    def effects(self) -> Sequence[Effect]:
        return [Effect(ALLOCATE, self.result)]

    def slot_type(self) -> Type:
        """Of the first element, as only a `getelementptr` could reach any other."""
        return self.elem_type

    def default_value(self) -> Operation:
        return UndefOp(type=self.elem_type)


class GEPIndices(Directive):
    rule = "_mixed_values"
    may_be_absent = True

    @staticmethod
    def read(node: Node, parser: Parser) -> Sequence[Any]:
        if any(not isinstance(child, Token) and not DYNAMIC_INDEX < child < 2**31 for child in node.children):
            raise node.error("a constant index must fit in 32 bits")
        return node.tokens, [DYNAMIC_INDEX if isinstance(child, Token) else child for child in node.children]

    @staticmethod
    def print(printer: Printer, values: Sequence[Value], static: Sequence[int]) -> str:
        dynamic = iter(values)
        return ", ".join([printer.value(next(dynamic)) if at == DYNAMIC_INDEX else str(at) for at in static])


class GEPOp(Pure, name="llvm.getelementptr"):
    """The address of `base[i0][i1]...`, where `base` points to an array of `elem_type`."""

    base = Operand(POINTERS)
    dynamic_indices = Operands(INTEGERS)
    raw_constant_indices = Property(DENSE_I32, "rawConstantIndices")
    elem_type = Property(TYPE_ATTR)
    no_wrap_flags = Property(NO_WRAP, "noWrapFlags", default=NO_FLAGS).encoded_as("number")
    result = Result(POINTERS)

    format = """($no_wrap_flags^)? $base `[` custom<GEPIndices>($dynamic_indices, $raw_constant_indices) `]` attr-dict
        `:` functional-type(operands, results) `,` $elem_type"""

    @classmethod
    def of(cls, base: Value, elem_type: Type, indices: Sequence[Mixed], flags: Iterable[str] = ()) -> GEPOp:
        """Constant indices must fit in 32 bits. A vector among the indices gives a vector of pointers."""
        values = [index for index in indices if isinstance(index, Value)]
        static = [DYNAMIC_INDEX if isinstance(index, Value) else index for index in indices]
        shape = next((value.type for value in (base, *values) if isinstance(value.type, VectorType)), base.type)
        type = same_lanes(shape, element_type(base.type))
        return cls(base, values, raw_constant_indices=static, elem_type=elem_type, no_wrap_flags=flags, type=type)

    @property
    def indices(self) -> list[Mixed]:
        dynamic = iter(self.dynamic_indices)
        return [next(dynamic) if at == DYNAMIC_INDEX else at for at in self.raw_constant_indices]

    def verify_signature(self) -> None:
        static, type = self.raw_constant_indices, self.elem_type
        if list(static).count(DYNAMIC_INDEX) != len(self.dynamic_indices):
            raise self.error("expected as many dynamic indices as specified in 'rawConstantIndices'")
        if not is_compatible(type):
            raise self.error(f"cannot index '{type}', which is not an LLVM type")
        for number, at in enumerate(static[1:], 1):
            inner = type.element if isinstance(type, LLVMArrayType | VectorType) else member_type(type, at)
            if inner is None:
                raise self.error(f"index {number} does not name a member of '{type}'")
            type = inner
        shapes = [shape for value in self.operands if (shape := lanes(value.type))] or [[]]
        if any(shape != lanes(self.result.type) for shape in shapes):
            raise self.error("requires its vector operands and its result to have one shape")


class _Access(_Aligned, HasAliasMetadata):
    volatile = Flag("volatile_")
    syncscope = OptionalProperty(STRING_ATTR)


class _PlainAccess(_Access, PromotableAccess):
    addr: Operand
    nontemporal = Flag()
    ordering = Property(ORDERING, default="not_atomic")
    _group = Carried("invariantGroup")

    unordered_as: ClassVar[str]
    """The ordering that makes no sense for this direction."""

    @property
    def is_plain(self) -> bool:
        return not self.volatile and self.ordering in ("not_atomic", "unordered")

    def accessed_slot(self) -> Value | None:
        return self.addr if self.is_plain else None

    def verify_signature(self) -> None:
        if self.ordering in (self.unordered_as, "acq_rel"):
            raise self.error(f"unsupported ordering '{self.ordering}'")
        if self.ordering != "not_atomic" and not self.alignment:
            raise self.error("expected alignment for atomic access")


class LoadOp(_PlainAccess, name="llvm.load"):
    addr = Operand(POINTER)
    invariant = Flag()
    _carried = Carried("dereferenceable")
    result = Result(LLVM_TYPE)

    format = f"""(`volatile` $volatile^)? $addr (`atomic` {_SCOPE} $ordering^)? (`invariant` $invariant^)? attr-dict
        `:` type($addr) `->` type($result)"""
    unordered_as = "release"

    def effects(self) -> Sequence[Effect] | None:
        return [Effect(READ, self.addr)] if self.is_plain else None


class StoreOp(_PlainAccess, name="llvm.store"):
    value = Operand(LLVM_TYPE)
    addr = Operand(POINTER)

    format = f"""(`volatile` $volatile^)? $value `,` $addr (`atomic` {_SCOPE} $ordering^)? attr-dict
        `:` type($value) `,` type($addr)"""
    unordered_as = "acquire"

    def effects(self) -> Sequence[Effect] | None:
        return [Effect(WRITE, self.addr)] if self.is_plain else None

    def stored_value(self) -> Value:
        return self.value


def _require_atomic(op: Op, *orderings: str) -> None:
    if not {"not_atomic", "unordered"}.isdisjoint(orderings):
        raise op.error("expected at least 'monotonic' ordering")


class AtomicRMWOp(_Access, name="llvm.atomicrmw"):
    """Combines `val` into memory in one step, and gives what was there."""

    bin_op = Property(
        IntEnum([
            "xchg", "add", "sub", "_and", "nand", "_or", "_xor", "max", "min", "umax", "umin", "fadd", "fsub", "fmax",
            "fmin", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat", "fmaximum", "fminimum",
        ])
    )  # fmt: skip
    ptr = Operand(POINTER)
    val = Operand(SIGNLESS | FLOATS | POINTER)
    ordering = Property(ORDERING)
    result = Result(like="val")

    format = (
        f"(`volatile` $volatile^)? $bin_op $ptr `,` $val {_SCOPE} $ordering attr-dict `:` type($ptr) `,` type($val)"
    )

    def verify_signature(self) -> None:
        _require_atomic(self, self.ordering)
        wanted = FLOATS if self.bin_op.startswith("f") else SIGNLESS
        if self.bin_op != "xchg" and not wanted(self.val.type):
            raise self.error(f"requires '{self.bin_op}' to have a value of {wanted.description}")


class AtomicCmpXchgOp(_Access, name="llvm.cmpxchg"):
    """Stores `val` if memory holds `cmp`, in one step. Gives what was there, and whether it stored."""

    ptr = Operand(POINTER)
    cmp = Operand(like="val")
    val = Operand(SIGNLESS | POINTER)
    success_ordering = Property(ORDERING)
    failure_ordering = Property(ORDERING)
    weak = Flag()
    result = Result(like="val", via=lambda type: LLVMStructType((type, i1)))

    format = f"""(`weak` $weak^)? (`volatile` $volatile^)? $ptr `,` $cmp `,` $val {_SCOPE} $success_ordering
        $failure_ordering attr-dict `:` type($ptr) `,` type($val)"""

    def verify_signature(self) -> None:
        _require_atomic(self, self.success_ordering, self.failure_ordering)
        if self.failure_ordering in ("release", "acq_rel"):
            raise self.error("failure ordering cannot be 'release' or 'acq_rel'")


class FenceOp(Op, name="llvm.fence"):
    """Orders the accesses before it and after it."""

    syncscope = OptionalProperty(STRING_ATTR)
    ordering = Property(ORDERING)

    format = f"{_SCOPE} $ordering attr-dict"

    def verify_signature(self) -> None:
        if self.ordering in ("not_atomic", "unordered", "monotonic"):
            raise self.error("can be given only acquire, release, acq_rel, and seq_cst orderings")


class MaskedAccess(IntrinsicOp):
    """Touches memory only for the lanes whose mask is set."""

    alignment = Property(I32_ATTR)

    def verify_signature(self) -> None:
        _require_alignment(self, self.alignment)


class _Reading(Op):
    def effects(self) -> Sequence[Effect]:
        return [Effect(READ)]


class _MaskedRead(MaskedAccess, _Reading):
    format = "operands attr-dict `:` functional-type(operands, results)"


class MaskedLoadOp(_MaskedRead, name="llvm.intr.masked.load"):
    data = Operand(POINTER)
    mask = Operand(like="result", via=bool_like)
    pass_thru = OptionalOperand(like="result")
    nontemporal = Flag()
    result = Result(LLVM_VECTOR)


class MaskedGatherOp(_MaskedRead, name="llvm.intr.masked.gather"):
    ptrs = Operand(LLVM_VECTOR.of(POINTER))
    mask = Operand(like="result", via=bool_like)
    pass_thru = OptionalOperand(like="result")
    result = Result(LLVM_VECTOR)

    def verify_signature(self) -> None:
        if lanes(self.ptrs.type) != lanes(self.result.type):
            raise self.error("requires a pointer for each lane")


class MaskedStoreOp(MaskedAccess, name="llvm.intr.masked.store"):
    value = Operand(LLVM_VECTOR)
    data = Operand(POINTER)
    mask = Operand(like="value", via=bool_like)

    format = "$value `,` $data `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($data)"


class MaskedScatterOp(MaskedAccess, name="llvm.intr.masked.scatter"):
    value = Operand(LLVM_VECTOR)
    ptrs = Operand(LLVM_VECTOR.of(POINTER))
    mask = Operand(like="value", via=bool_like)

    format = "$value `,` $ptrs `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($ptrs)"

    def verify_signature(self) -> None:
        if lanes(self.ptrs.type) != lanes(self.value.type):
            raise self.error("requires a pointer for each lane")


class _WithArgumentAttrs(IntrinsicOp):
    arg_attrs = OptionalProperty(ArrayOf(DICT_ATTR))
    _carried = Carried("res_attrs")


class MaskedExpandLoadOp(_WithArgumentAttrs, _Reading, name="llvm.intr.masked.expandload"):
    """Fills the lanes whose mask is set from consecutive elements."""

    ptr = Operand(POINTER)
    mask = Operand(like="result", via=bool_like)
    pass_thru = Operand(like="result")
    result = Result(LLVM_VECTOR)


class MaskedCompressStoreOp(_WithArgumentAttrs, name="llvm.intr.masked.compressstore"):
    """Stores the lanes whose mask is set to consecutive elements."""

    value = Operand(LLVM_VECTOR)
    ptr = Operand(POINTER)
    mask = Operand(like="value", via=bool_like)


class _Transfer(_WithArgumentAttrs, HasAliasMetadata):
    dst = Operand(POINTER)
    src = Operand(POINTER)
    len = Operand(SIGNLESS)
    is_volatile = Property(BOOL_ATTR, "isVolatile")

    immediates = ("isVolatile",)


class MemcpyOp(_Transfer, name="llvm.intr.memcpy"):
    """Copies bytes between places that are apart, or the same."""


class MemmoveOp(_Transfer, name="llvm.intr.memmove"):
    """Copies bytes between places that may overlap."""


class MemsetOp(_WithArgumentAttrs, HasAliasMetadata, name="llvm.intr.memset"):
    dst = Operand(POINTER)
    val = Operand(exactly(i8))
    len = Operand(SIGNLESS)
    is_volatile = Property(BOOL_ATTR, "isVolatile")

    immediates = ("isVolatile",)


class PrefetchOp(IntrinsicOp, name="llvm.intr.prefetch"):
    """`rw` is 1 for a write, `hint` the locality from 0 to 3, and `cache` 1 for data."""

    addr = Operand(POINTER)
    rw = Property(Int(i32, 0, 1))
    hint = Property(Int(i32, 0, 3))
    cache = Property(Int(i32, 0, 1))

    immediates = ("rw", "hint", "cache")


class StackSaveOp(IntrinsicOp, name="llvm.intr.stacksave"):
    result = Result(POINTER)

    format = "attr-dict `:` type($result)"


class _OnPointer(IntrinsicOp):
    ptr = Operand(POINTER)

    format = "$ptr attr-dict `:` type($ptr)"


class StackRestoreOp(_OnPointer, name="llvm.intr.stackrestore"):
    """Releases what was put on the stack since the `stacksave`."""


class LifetimeStartOp(_OnPointer, name="llvm.intr.lifetime.start"):
    """Before this, an `alloca` holds nothing."""


class LifetimeEndOp(_OnPointer, name="llvm.intr.lifetime.end"):
    """After this, an `alloca` holds nothing."""
