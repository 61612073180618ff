"""Lowers the ops that give and take back memory: on the heap, on the stack, and global."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from math import prod

from pyopt.conversion.to_llvm import unranked
from pyopt.conversion.to_llvm.conversion import Converter, Lowered, lowers
from pyopt.conversion.to_llvm.descriptor import ALLOCATED, Descriptor, row_major_strides
from pyopt.conversion.to_llvm.runtime import REPORT_ALLOCATION, stop_unless
from pyopt.conversion.to_llvm.stack import can_share_slot, dissolve, enclose_in_stack_mark
from pyopt.conversion.to_llvm.types import layout_of, llvm_type, pointer_into
from pyopt.dialects import llvm, memref
from pyopt.dialects.common.shaped.layouts import stride_terms
from pyopt.ir import (
    DYNAMIC,
    AffineExpr,
    AffineMap,
    Attribute,
    Block,
    DenseElements,
    ElementsAttr,
    MemRefType,
    Mixed,
    TensorType,
    Type,
    Value,
    VectorType,
    bit_width,
    i8,
    i64,
)
from pyopt.ir.affine import Binary, Const, Symbol
from pyopt.ir.dense import storage_bytes
from pyopt.ir.resources import dense_form
from pyopt.rewrite.type_converter import Unconvertible

_MALLOC_ALIGNMENT = 16
_TOO_LARGE = 1 << 62
"""No allocation of this many bytes succeeds, and an alignment can still be added to it."""

NOT_ALLOCATED = 0xDEADBEEF
"""Stands where a global's descriptor would have the pointer to free."""


def _evaluate(b: Converter, expr: AffineExpr, symbols: Sequence[Mixed]) -> Mixed:
    if isinstance(expr, Const):
        return expr.value
    if isinstance(expr, Symbol):
        return symbols[expr.position]
    if not isinstance(expr, Binary) or expr.kind not in ("+", "*"):
        raise Unconvertible("a stride of its layout is not made of sums and products")
    return (b.add if expr.kind == "+" else b.multiply)(_evaluate(b, expr.lhs, symbols), _evaluate(b, expr.rhs, symbols))


def _layout(op: memref.Allocation, b: Converter, sizes: Sequence[Mixed]) -> tuple[Mixed, list[Mixed], Mixed]:
    """The offset, the strides, and the number of elements that they span."""
    type = op.memref.memref_type
    if type.layout is None:
        return 0, row_major_strides(b, sizes), b.product(sizes)
    static_strides, static_offset = layout_of(type)
    static, symbols = (static_offset, *static_strides), [b.mixed(symbol) for symbol in op.symbol_operands]
    if DYNAMIC in static and not symbols:
        raise Unconvertible(f"the strides of '{type}' cannot be computed")
    if isinstance(type.layout, AffineMap):
        *strides, offset = (_evaluate(b, term, symbols) for term in stride_terms(type.layout) or ())
    else:
        offset, *strides = (symbols.pop(0) if number == DYNAMIC else number for number in static)
    last = offset
    for size, stride in zip(sizes, strides):
        if not (isinstance(stride, int) and stride < 0):
            last = b.add(last, b.multiply(b.add(size, -1), stride))
    count = b.add(last, 1)  # Negative if there are no elements.
    return offset, strides, max(count, 0) if isinstance(count, int) else b.binary(llvm.SMaxOp, count, 0)


def _alignment(type: MemRefType, asked: int | None) -> int:
    """A vector is loaded at the alignment of its size, rounded up to a power of two."""
    row = type.element
    natural = -(-(row.shape or (1,))[-1] * bit_width(row) // 8) if isinstance(row, VectorType) else 1
    return 1 << (max(asked or 1, natural) - 1).bit_length()


def _bounded_product(b: Converter, factors: Sequence[Mixed]) -> Mixed:
    """At most `_TOO_LARGE`, which is also what a negative factor gives."""
    total: Mixed = min(prod(each % (1 << 64) for each in factors if isinstance(each, int)), _TOO_LARGE)
    for factor in factors:
        if isinstance(factor, Value):
            wide = b(llvm.UMulWithOverflowOp(b.index(total), factor))
            total = b.select(b.extract(wide, 1), b.constant(_TOO_LARGE), b.extract(wide, 0))
    return b.binary(llvm.UMinOp, total, _TOO_LARGE) if isinstance(total, Value) else total


def _allocate(b: Converter, type: MemRefType, factors: Sequence[Mixed], asked: int | None) -> tuple[Value, Value]:
    """The pointer to free and the aligned one, for as many elements as the product of `factors`."""
    element, alignment = llvm_type(type.element), _alignment(type, asked)
    is_checked = b.options.check_allocations and b.can_branch
    if is_checked:
        size = _bounded_product(b, [*factors, b.size_in_bytes(element)])
    else:
        size = b.size_in_bytes(element, b.product(factors))
    prefix = "_mlir_memref_to_llvm_" if b.options.generic_allocator else ""
    if b.options.aligned_alloc:
        alignment = max(alignment, _MALLOC_ALIGNMENT)
        rounded = b.binary(llvm.AndOp, b.index(b.add(size, alignment - 1)), -alignment)
        allocated = aligned = b.call(f"{prefix}aligned_alloc", [b.constant(alignment), rounded], llvm.ptr).result
    else:
        slack = alignment if alignment > (1 if prefix else _MALLOC_ALIGNMENT) else 0
        name = f"{prefix}alloc" if prefix else "malloc"
        allocated = aligned = b.call(name, [b.index(b.add(size, slack))], llvm.ptr).result
        if slack:
            negated = b.binary(llvm.SubOp, b.constant(0), b(llvm.PtrToIntOp(allocated, type=i64)))
            aligned = b.offset(allocated, i8, b.binary(llvm.AndOp, negated, alignment - 1))
    if is_checked:
        succeeded = b.compare("ne", allocated, b.zero(llvm.ptr))
        stop_unless(b, succeeded, REPORT_ALLOCATION, f"cannot allocate {{}} bytes or more for {type}", [b.index(size)])
    return b.cast_pointer(allocated, pointer_into(type)), b.cast_pointer(aligned, pointer_into(type))


def _free(b: Converter, pointer: Value) -> None:
    b.call("_mlir_memref_to_llvm_free" if b.options.generic_allocator else "free", [b.cast_pointer(pointer, llvm.ptr)])


@lowers(memref.AllocOp)
def lower_alloc(op: memref.AllocOp, b: Converter) -> Lowered:
    type, sizes = op.memref.memref_type, [b.mixed(size) for size in op.mixed_sizes]
    offset, strides, count = _layout(op, b, sizes)
    factors = sizes if type.layout is None else [count]
    return Descriptor.of(type, *_allocate(b, type, factors, op.alignment), offset, sizes, strides)


@lowers(memref.DeallocOp)
def lower_dealloc(op: memref.DeallocOp, b: Converter) -> None:
    if isinstance(op.memref.type, MemRefType):
        _free(b, b.memref(op.memref).allocated)
    else:
        _free(b, unranked.read_word(b, b.value(op.memref), ALLOCATED, llvm.ptr))


@lowers(memref.ReallocOp)
def lower_realloc(op: memref.ReallocOp, b: Converter) -> Lowered:
    """Memory that is large enough, and aligned as asked, is kept."""
    b.require_branches()
    type, old = op.result.memref_type, b.memref(op.source)
    size = b.mixed(op.dynamic_result_size or type.shape[0])
    grow, done = Block(), Block([old.allocated.type, old.aligned.type])
    is_enough = b.compare("ule", b.index(size), b.index(old.sizes[0]))
    if op.alignment:
        misalignment = b.binary(llvm.AndOp, b(llvm.PtrToIntOp(old.aligned, type=i64)), op.alignment - 1)
        is_enough = b.binary(llvm.AndOp, is_enough, b.compare("eq", misalignment, 0))
    b.insert(llvm.CondBrOp(is_enough, [old.allocated, old.aligned], true_dest=done, false_dest=grow))
    b.start(grow)
    allocated, aligned = _allocate(b, type, [size], op.alignment)
    count = b.binary(llvm.UMinOp, b.index(size), b.index(old.sizes[0])) if op.alignment else old.sizes[0]
    kept = b.index(b.size_in_bytes(old.element, count))
    b.insert(llvm.MemcpyOp(aligned, old.aligned, kept, is_volatile=False))
    _free(b, old.allocated)
    b.insert(llvm.BrOp([allocated, aligned], dest=done))
    b.start(done)
    return Descriptor.row_major(b, type, done.args[0], done.args[1], [size])


@lowers(memref.AllocaOp)
def lower_alloca(op: memref.AllocaOp, b: Converter) -> Lowered:
    type, sizes = op.memref.memref_type, [b.mixed(size) for size in op.mixed_sizes]
    offset, strides, count = _layout(op, b, sizes)
    element, alignment = llvm_type(type.element), _alignment(type, op.alignment) if op.alignment else None
    if isinstance(count, int) and can_share_slot(op.memref):
        pointer = b.stack_slot(element, count, alignment)
    else:
        pointer = b(llvm.AllocaOp(b.index(count), elem_type=element, alignment=alignment, type=llvm.ptr))
    pointer = b.cast_pointer(pointer, pointer_into(type))
    return Descriptor.of(type, pointer, pointer, offset, sizes, strides)


@lowers(memref.AllocaScopeOp)
def lower_alloca_scope(op: memref.AllocaScopeOp, b: Converter) -> None:
    """The body takes the place of the op. Its ops are still to come in the walk."""
    enclose_in_stack_mark(op.body)
    dissolve(op)


# Globals


@lowers(memref.GlobalOp)
def lower_global(op: memref.GlobalOp, b: Converter) -> None:
    type = op.global_type
    shape = type.shape if type.layout is None else (_span(type),)
    storage = llvm_type(type.element)
    for size in reversed(shape):
        storage = llvm.LLVMArrayType(storage, size)
    value = _initial_value(op.initial_value, type) if type.count else None
    variable = llvm.GlobalOp(
        sym_name=op.sym_name,
        global_type=storage,
        value=value,
        constant=op.constant,
        linkage="external" if op.is_public else "private",
        alignment=op.alignment,
        addr_space=pointer_into(type).address_space,
    )
    b.insert(variable)
    if value is None and (op.initial_value is not None or not op.is_public):
        _initialize_to_zero(variable, storage, b)


def _span(type: MemRefType) -> int:
    """The number of elements from the start of the memory to the last that a static layout reaches."""
    strides, offset = layout_of(type)
    reaches = [(size - 1) * stride for size, stride in zip(type.shape, strides)]
    if DYNAMIC in (offset, *strides) or offset + sum(min(reach, 0) for reach in reaches) < 0:
        raise Unconvertible("the layout of a global must be static, and have no negative position")
    return offset + sum(max(reach, 0) for reach in reaches) + 1


def _laid_out(dense: DenseElements, type: MemRefType) -> DenseElements:
    """The elements in the places that the layout gives them, as one row."""
    row = TensorType((_span(type),), dense.type.element)
    if dense.is_splat:
        return dense.reshaped(row)
    (strides, offset), size = layout_of(type), storage_bytes(row.element)
    data = bytearray(row.count * size)
    steps = [[at * stride for at in range(count)] for count, stride in zip(type.shape, strides)]
    for number, parts in enumerate(product(*steps)):
        start = (offset + sum(parts)) * size
        data[start : start + size] = dense.data[number * size : (number + 1) * size]
    return DenseElements(row, bytes(data))


def _initial_value(value: Attribute | None, type: MemRefType) -> Attribute | None:
    if not isinstance(value, ElementsAttr):
        return None
    dense: DenseElements | None = dense_form(value)
    if dense is None:
        raise Unconvertible("its elements are missing: they were elided from the file")
    if type.layout is not None:
        return _laid_out(dense, type)
    return dense if dense.type.rank else dense.at(0)


def _initialize_to_zero(variable: llvm.GlobalOp, type: Type, b: Converter) -> None:
    with b.at(variable.initializer.insert(Block())):
        b.insert(llvm.ReturnOp(b.zero(type)))


@lowers(memref.GetGlobalOp)
def lower_get_global(op: memref.GetGlobalOp, b: Converter) -> Lowered:
    type, variable = op.result.memref_type, b.symbols.lookup(op, op.global_name)
    if isinstance(variable, memref.GlobalOp):
        b.lower(variable)  # It may come later in the module, and may yet be refused.
        if variable.parent is not None:
            raise Unconvertible("its global was not converted")
    pointer = pointer_into(type)
    marker = b.auxiliary(llvm.IntToPtrOp(b.constant(NOT_ALLOCATED), type=pointer))
    return Descriptor.row_major(b, type, marker, b.address_of(op.global_name, pointer), type.shape)
