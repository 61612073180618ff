"""Loops, branches and scratch memory, for the lowerings that need them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import arith, memref, scf, vector
from pyopt.ir import Builder, MemRefType, Mixed, Value

# Each run of these ops' regions has a stack of its own, or may be on a thread of its own.
_STACK_FRAMES = ("memref.alloca_scope", "scf.parallel", "scf.forall", "affine.parallel")


def repeat(
    builder: Builder,
    count: Mixed,
    body: Callable[[Value, Sequence[Value]], Sequence[Value]],
    inits: Sequence[Value] = (),
) -> Sequence[Value]:
    """An `scf.for` from 0. `body` gets the counter and the carried values, and gives the next ones."""
    bounds = [arith.as_value(builder, bound) for bound in (0, count, 1)]
    loop = builder.insert(scf.ForOp.build(bounds[0], bounds[1], bounds[2], inits))
    with builder.at(loop.regions[0].entry):
        builder.insert(scf.YieldOp(body(loop.induction_variable, loop.iter_args)))
    return loop.results


def when(
    builder: Builder, condition: Value | None, then: Callable[[], Sequence[Value]], otherwise: Sequence[Value] = ()
) -> Sequence[Value]:
    """An `scf.if` around what `then` builds, unless there is no condition."""
    if condition is None:
        return then()
    branch = builder.insert(scf.IfOp.build(condition, [value.type for value in otherwise], bool(otherwise)))
    with builder.at(branch.regions[0].entry):
        builder.insert(scf.YieldOp(then()))
    if otherwise:
        with builder.at(branch.regions[1].entry):
            builder.insert(scf.YieldOp(otherwise))
    return branch.results


def scratch(builder: Builder, type: MemRefType) -> Value:
    """Stack memory. It is taken outside any sequential loop, where it would grow with each trip."""
    block = builder.block if builder.before is None else builder.before.parent
    while block and (owner := block.parent_op) and not owner.is_isolated and owner.name not in _STACK_FRAMES:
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
