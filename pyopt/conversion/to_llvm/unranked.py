"""An unranked memref is its rank and the address of a ranked descriptor, whose fields are one word each."""

from __future__ import annotations

from pyopt.conversion.to_llvm.builder import LLVMBuilder
from pyopt.conversion.to_llvm.descriptor import SIZES
from pyopt.conversion.to_llvm.types import UNRANKED_DESCRIPTOR
from pyopt.dialects import llvm
from pyopt.ir import Mixed, Type, Value, i8, i64


def pack(b: LLVMBuilder, rank: Mixed, descriptor: Value) -> Value:
    return b.aggregate(UNRANKED_DESCRIPTOR, {(0,): b.index(rank), (1,): descriptor})


def rank_of(b: LLVMBuilder, memref: Value) -> Value:
    return b.extract(memref, 0)


def descriptor_of(b: LLVMBuilder, memref: Value) -> Value:
    return b.extract(memref, 1)


def read_word(b: LLVMBuilder, memref: Value, word: Mixed, type: Type = i64) -> Value:
    """Size number `dim` is word `SIZES + dim`, and the strides follow the sizes."""
    return b.load(b.offset(descriptor_of(b, memref), i64, word), type)


def descriptor_bytes(b: LLVMBuilder, rank: Mixed) -> Value:
    return b.index(b.size_in_bytes(i64, b.add(b.multiply(rank, 2), SIZES)))


def stack_descriptor(b: LLVMBuilder, rank: Mixed) -> Value:
    return b(llvm.AllocaOp(descriptor_bytes(b, rank), elem_type=i8, alignment=8, type=llvm.ptr))


def moved_to_heap(b: LLVMBuilder, memref: Value) -> Value:
    """For returning it: the descriptor may be on the stack of the function."""
    rank = rank_of(b, memref)
    size = descriptor_bytes(b, rank)
    copy = b.call("malloc", [size], llvm.ptr).result
    b.insert(llvm.MemcpyOp(copy, descriptor_of(b, memref), size, is_volatile=False))
    return pack(b, rank, copy)


def moved_to_stack(b: LLVMBuilder, memref: Value) -> Value:
    """For the caller, which has to free the descriptor that was returned."""
    rank, returned = rank_of(b, memref), descriptor_of(b, memref)
    copy = stack_descriptor(b, rank)
    b.insert(llvm.MemcpyOp(copy, returned, descriptor_bytes(b, rank), is_volatile=False))
    b.call("free", [returned])
    return pack(b, rank, copy)
