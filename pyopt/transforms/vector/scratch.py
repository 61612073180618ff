"""Stack memory, for the lowerings that index a vector by a loop's counter."""

from __future__ import annotations

from pyopt.define import Concurrent
from pyopt.dialects import arith, memref, scf, vector
from pyopt.ir import Builder, MemRefType, Operation, Value


def _has_own_stack(op: Operation) -> bool:
    """Whether each run of the op's region has a stack of its own, or may be on a thread of its own."""
    is_parallel = isinstance(op, Concurrent) or scf.is_parallel_loop(op) or op.name == "affine.parallel"
    return op.is_isolated or is_parallel or op.name == "memref.alloca_scope"


def scratch(builder: Builder, type: MemRefType, alignment: int | None = None) -> Value:
    """Stack memory. It is taken outside any sequential loop, where it would grow with each trip."""
    block = builder.block if builder.before is None else builder.before.parent
    while block and (owner := block.parent_op) and not _has_own_stack(owner):
        block = owner.parent
    assert block is not None and block.parent is not None
    with builder.at():
        return builder.move_to_start(block.parent.entry)(memref.AllocaOp(type=type, alignment=alignment))


def spill(builder: Builder, source: Value) -> Value:
    """A memref with the elements of a vector of fixed size. A loop can pick its rows, as it cannot a vector's."""
    type = source.vector_type
    buffer = scratch(builder, MemRefType(type.shape, type.element))
    builder.insert(vector.StoreOp(source, buffer, [arith.constant(builder, 0)] * type.rank))
    return buffer
