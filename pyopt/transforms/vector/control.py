"""Loops, branches and scratch memory, for the lowerings that need them."""

from __future__ import annotations

from collections.abc import Callable

from pyopt.dialects import arith, memref, scf, vector
from pyopt.ir import Builder, MemRefType, Mixed, Operation, Value
from pyopt.transforms.scf import control
from pyopt.transforms.scf.control import Carried


def repeat(builder: Builder, count: Mixed, body: Callable[[Value, Carried], Carried], inits: Carried = ()) -> Carried:
    """A loop from 0, by 1."""
    return control.for_loop(builder, 0, count, 1, inits, body)


def when(builder: Builder, condition: Value | None, then: Callable[[], Carried], otherwise: Carried = ()) -> Carried:
    """What `then` builds if the condition holds, and else values that are already there. None stands for true."""
    if otherwise:
        return control.choose(builder, condition, then, lambda: otherwise)
    with control.when(builder, condition):
        return then()


def _has_own_stack(op: Operation) -> bool:
    """Whether each run of the op's region has a stack of its own, or may be on a thread of its own."""
    return op.is_isolated or scf.is_parallel_loop(op) or op.name in ("memref.alloca_scope", "affine.parallel")


def scratch(builder: Builder, type: MemRefType) -> Value:
    """Stack memory. It is taken outside any sequential loop, where it would grow with each trip."""
    block = builder.block if builder.before is None else builder.before.parent
    while block and (owner := block.parent_op) and not _has_own_stack(owner):
        block = owner.parent
    assert block is not None and block.parent is not None
    with builder.at():
        return builder.move_to_start(block.parent.entry)(memref.AllocaOp(type=type))


def spill(builder: Builder, source: Value) -> Value:
    """A memref with the elements of a vector of fixed size. A loop can pick its rows, as it cannot a vector's."""
    type = source.vector_type
    buffer = scratch(builder, MemRefType(type.shape, type.element))
    builder.insert(vector.StoreOp(source, buffer, [arith.constant(builder, 0)] * type.rank))
    return buffer
