"""The LLVM type that stands for each builtin type."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import llvm
from pyopt.ir import (
    ComplexType,
    FloatType,
    FunctionType,
    IndexType,
    IntegerAttr,
    IntegerType,
    MemRefType,
    Type,
    UnrankedMemRefType,
    VectorType,
    i64,
)
from pyopt.rewrite.type_converter import Unconvertible
from pyopt.support.caching import remembered

UNRANKED_DESCRIPTOR = llvm.LLVMStructType((i64, llvm.ptr))
"""The rank, and the address of a ranked descriptor."""

_NATIVE_FLOATS = ("f16", "bf16", "f32", "f64", "f80", "f128")


def is_emulated_float(type: Type) -> bool:
    """Whether this is a float format that LLVM lacks. Its values are held as integers."""
    return isinstance(type, FloatType) and type.name not in _NATIVE_FLOATS


@remembered
def llvm_type(type: Type) -> Type:
    match type:
        case IndexType():
            return i64
        case IntegerType(width=0):
            raise Unconvertible("LLVM has no integers of width 0")
        case IntegerType():
            return IntegerType(type.width)
        case FloatType():
            return IntegerType(type.width) if is_emulated_float(type) else type
        case ComplexType():
            return llvm.LLVMStructType((llvm_type(type.element),) * 2)
        case FunctionType():
            return llvm.ptr
        case VectorType():
            return _nested_vector(type)
        case MemRefType():
            return _ranked_descriptor(type)
        case UnrankedMemRefType():
            llvm_type(type.element)
            return UNRANKED_DESCRIPTOR
    if llvm.is_compatible(type):
        return type
    raise Unconvertible(f"the type '{type}' has no LLVM form")


def _nested_vector(type: VectorType) -> Type:
    """LLVM's vectors have one dimension, so the others become arrays."""
    if True in type.scalable[:-1]:
        raise Unconvertible(f"only the last dimension of '{type}' can be scalable in LLVM")
    nested: Type = VectorType(type.shape[-1:] or (1,), llvm_type(type.element), type.scalable[-1:])
    for size in reversed(type.shape[:-1]):
        nested = llvm.LLVMArrayType(nested, size)
    return nested


def _ranked_descriptor(type: MemRefType) -> Type:
    """The pointer to free, the pointer to index from, the offset, and the sizes and strides."""
    llvm_type(type.element)
    layout_of(type)
    pointer = pointer_into(type)
    extents = (llvm.LLVMArrayType(i64, type.rank),) * 2 if type.rank else ()
    return llvm.LLVMStructType((pointer, pointer, i64, *extents))


@remembered
def layout_of(type: MemRefType) -> tuple[Sequence[int], int]:
    """The strides and the offset, each `DYNAMIC` if unknown."""
    from pyopt.dialects.memref import find_strides  # Late: a module of scalars need not load that dialect.

    layout = find_strides(type)
    if layout is None:
        raise Unconvertible(f"the layout of '{type}' is not strided")
    return layout


def pointer_into(type: MemRefType | UnrankedMemRefType) -> llvm.LLVMPointerType:
    """A numbered memory space is that address space. A CPU has only one memory, so any other is the default."""
    space = type.memory_space
    return llvm.LLVMPointerType(space.value) if isinstance(space, IntegerAttr) and space.value > 0 else llvm.ptr


def packed_results(types: Sequence[Type]) -> Type:
    """What a function returns that gives values of these LLVM types."""
    if len(types) == 1:
        return types[0]
    return llvm.LLVMStructType(tuple(types)) if types else llvm.void


def member_type(aggregate: Type, position: Sequence[int]) -> Type:
    for at in position:
        if isinstance(aggregate, llvm.LLVMArrayType):
            aggregate = aggregate.element
        else:
            assert isinstance(aggregate, llvm.LLVMStructType)
            aggregate = aggregate.members[at]
    return aggregate
