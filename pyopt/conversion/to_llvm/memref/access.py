"""Lowers the ops that read and write the elements of a memref."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack

from pyopt.conversion.to_llvm.conversion import Converter, Lowered, lowers
from pyopt.conversion.to_llvm.descriptor import Descriptor
from pyopt.conversion.to_llvm.memref.views import erase_rank
from pyopt.conversion.to_llvm.types import is_emulated_float, llvm_type, pointer_into
from pyopt.dialects import arith, llvm, memref
from pyopt.ir import Block, IntegerType, MemRefType, Mixed, Type, Value, bit_width, element_type
from pyopt.rewrite.type_converter import Unconvertible

_ATOMIC_OPERATIONS = {
    "addf": "fadd",
    "addi": "add",
    "andi": "_and",
    "assign": "xchg",
    "maximumf": "fmaximum",
    "maxnumf": "fmax",
    "maxs": "max",
    "maxu": "umax",
    "minimumf": "fminimum",
    "minnumf": "fmin",
    "mins": "min",
    "minu": "umin",
    "ori": "_or",
    "xori": "_xor",
}


@lowers(memref.LoadOp)
def lower_load(op: memref.LoadOp, b: Converter) -> Lowered:
    address, type = b.address(op.memref, op.indices, in_bounds=True), llvm_type(op.result.type)
    return llvm.LoadOp(address, type=type, alignment=op.alignment, nontemporal=op.nontemporal)


@lowers(memref.StoreOp)
def lower_store(op: memref.StoreOp, b: Converter) -> Lowered:
    address = b.address(op.memref, op.indices, in_bounds=True)
    return llvm.StoreOp(b.value(op.value), address, alignment=op.alignment, nontemporal=op.nontemporal)


@lowers(memref.PrefetchOp)
def lower_prefetch(op: memref.PrefetchOp, b: Converter) -> Lowered:
    address = b.address(op.memref, op.indices)
    return llvm.PrefetchOp(address, rw=int(op.is_write), hint=op.locality_hint, cache=int(op.is_data_cache))


# Copies


def _move(b: Converter, target: Value, source: Value, element: Type, count: Mixed) -> None:
    if count == 1:
        b.store(b.load(source, element), target)
    elif count != 0:
        b.insert(llvm.MemmoveOp(target, source, b.index(b.size_in_bytes(element, count)), is_volatile=False))


def _contiguous_dims(descriptor: Descriptor) -> int:
    """How many of the innermost dimensions are known to make one unbroken run of elements."""
    if descriptor.type.layout is None:
        return descriptor.type.rank
    count, run = 0, 1
    for size, stride in zip(reversed(descriptor.sizes), reversed(descriptor.strides)):
        if size != 1 and stride != run:
            break
        count += 1
        if not isinstance(size, int):
            break
        run *= size
    return count


@lowers(memref.CopyOp)
def lower_copy(op: memref.CopyOp, b: Converter) -> None:
    """Loops over the outer dimensions, and moves each unbroken run at once."""
    element = llvm_type(element_type(op.source.type))
    if isinstance(op.source.type, MemRefType) and isinstance(op.target.type, MemRefType):
        source, target = b.memref(op.source), b.memref(op.target)
        sizes = [other if isinstance(other, int) else size for size, other in zip(source.sizes, target.sizes)]
        outer = len(sizes) - min(_contiguous_dims(source), _contiguous_dims(target))
        if b.can_branch or not outer:
            with ExitStack() as loops:
                at = [loops.enter_context(b.loop(size)) for size in sizes[:outer]]
                _move(b, target.address(b, at), source.address(b, at), element, b.product(sizes[outer:]))
            return
    wholes = [erase_rank(b.memref(v), b) if isinstance(v.type, MemRefType) else b.value(v) for v in op.operands]
    b.call("memrefCopy", [b.index(b.size_in_bytes(element)), *map(b.spill, wholes)])


@lowers(memref.DmaStartOp)
def lower_dma_start(op: memref.DmaStartOp, b: Converter) -> None:
    """A copy that is over at once. The striding is that of the slower memory, which has the lower number."""
    source, target, total, _, striding = op.parts()
    if striding:
        b.require_branches()
    element, count = b.memref(source[0]).element, b.mixed(total)
    reading, writing = b.address(source[0], source[1:]), b.address(target[0], target[1:])
    if not striding:
        _move(b, writing, reading, element, count)
        return
    stride, run = b.values(striding)
    source_space, target_space = (pointer_into(each[0].memref_type).address_space for each in (source, target))
    steps = (stride, run) if source_space <= target_space else (run, stride)
    with b.loop(b.lowered(arith.CeilDivUIOp(b.index(count), run))) as at:
        left = b.binary(llvm.SubOp, b.index(count), b.index(b.multiply(at, run)))
        start, end = (b.offset(base, element, b.multiply(at, step)) for base, step in zip((reading, writing), steps))
        _move(b, end, start, element, b.binary(llvm.UMinOp, left, run))


@lowers(memref.DmaWaitOp)
def lower_dma_wait(op: memref.DmaWaitOp, b: Converter) -> None:
    """There is nothing to wait for."""


# Atomic updates


def _require_atomic_width(type: Type) -> None:
    if bit_width(type) not in (8, 16, 32, 64):
        raise Unconvertible(f"LLVM cannot update a value of type '{type}' atomically")


def _update_until_unchanged(b: Converter, address: Value, type: Type, update: Callable[[Value], Value]) -> Value:
    """Retries until no other thread has written in between. Gives the value that was replaced."""
    bits = IntegerType(bit_width(type))
    retry, done = Block([bits]), Block()
    first = llvm.LoadOp(address, type=bits, ordering="monotonic", alignment=bits.width // 8)
    b.insert(llvm.BrOp([b(first)], dest=retry))
    b.start(retry)
    old = b.bitcast(retry.args[0], type)
    new = b.bitcast(update(old), bits)
    outcome = b(
        llvm.AtomicCmpXchgOp(address, retry.args[0], new, success_ordering="acq_rel", failure_ordering="monotonic")
    )
    b.insert(llvm.CondBrOp(b.extract(outcome, 1), [], [b.extract(outcome, 0)], true_dest=done, false_dest=retry))
    b.start(done)
    return old


@lowers(memref.AtomicRMWOp)
def lower_atomic_update(op: memref.AtomicRMWOp, b: Converter) -> Lowered:
    _require_atomic_width(op.value.type)
    address, value = b.address(op.memref, op.indices), b.value(op.value)
    if op.kind == "assign" or (op.kind in _ATOMIC_OPERATIONS and not is_emulated_float(op.value.type)):
        return llvm.AtomicRMWOp(address, value, bin_op=_ATOMIC_OPERATIONS[op.kind], ordering="acq_rel")
    b.require_branches()

    def update(old: Value) -> Value:
        return b.lowered(arith.COMBINING_OPS[op.kind](b.stand_in(op.value.type, old), op.value))

    return _update_until_unchanged(b, address, value.type, update)


@lowers(memref.GenericAtomicRMWOp)
def lower_generic_atomic_update(op: memref.GenericAtomicRMWOp, b: Converter) -> Lowered:
    _require_atomic_width(op.result.type)
    b.require_branches()
    *body, terminator = op.atomic_body

    def update(old: Value) -> Value:
        b.replace_argument(op.atomic_body.args[0], old)
        for inner in body:
            inner.move_before(op)
            if inner.dialect in b.dialects:
                b.lower(inner)
        terminator.erase()
        return b.value(terminator.operands[0])

    return _update_until_unchanged(b, b.address(op.memref, op.indices), llvm_type(op.result.type), update)
