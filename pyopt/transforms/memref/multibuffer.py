"""Gives the trips of a loop several copies of a buffer in turn, so that pipelining may overlap them."""

from __future__ import annotations

from pyopt.analysis.buffer_flow import lets_escape
from pyopt.define import LoopLike
from pyopt.dialects import affine, arith, memref, scf
from pyopt.dialects.common.mixed import static_part
from pyopt.dialects.common.shaped.layouts import has_identity_layout
from pyopt.dialects.common.shaped.slices import Box
from pyopt.ir import DYNAMIC, MemRefType, Mixed, Operation, Type, Value, index
from pyopt.ir.affine import Dim
from pyopt.ir.dominance import Dominance
from pyopt.rewrite import Rewriter
from pyopt.transforms.loops.base import Obstacle
from pyopt.transforms.memref.accesses import DMA_WAITS


def working_users(buffer: Value) -> list[Operation]:
    return [user for user in buffer.uses if not isinstance(user, memref.DeallocOp)]


def _private_loop(buffer: Value, needs_proof: bool) -> Operation:
    """The loop that has all uses of the buffer, and whose trips pass nothing to each other in it."""
    users, dominance = working_users(buffer), Dominance()
    for user in users:
        loop = user.enclosing(LoopLike)
        if needs_proof:
            overwrites = isinstance(user, memref.CopyOp) and user.target is buffer and user.source is not buffer
            fits = overwrites and all(other is user or dominance.dominates(user, other) for other in users)
        else:
            fits = all(loop and loop.contains(other) and other is not loop for other in users)
        if loop and fits:
            return loop
    raise Obstacle("no copy overwrites it before all other uses" if needs_proof else "no one loop has all its uses")


def _start_and_step(loop: Operation) -> tuple[Mixed, Mixed]:
    if isinstance(loop, scf.ForOp) and loop.step.type is index:
        return loop.lower_bound, loop.step
    if isinstance(loop, affine.AffineForOp) and (start := loop.constant_bounds[0]) is not None:
        return start, loop.step
    raise Obstacle("its loop does not count with one index from a known start", loop)


def _type_of_view(view: Operation, source: MemRefType) -> MemRefType | None:
    """What a view gives once its source has another offset."""
    if isinstance(view, memref.SubViewOp):
        return memref.subview_type(source, view.box, view.dropped_dims)
    if isinstance(view, memref.ExpandShapeOp):
        return view.expanded_type(source, view.result.memref_type.shape, view.reassociation)
    if isinstance(view, memref.CollapseShapeOp):
        return view.collapsed_type(source, view.reassociation)
    return None


def _takes_any_offset(user: Operation, buffer: Value) -> bool:
    if not isinstance(user, memref.CastOp):
        return isinstance(user, DMA_WAITS) or not (lets_escape(user, buffer) or isinstance(user, memref.DeallocOp))
    type = user.result.type
    return not isinstance(type, MemRefType) or (
        memref.is_strided(type) and memref.strides_and_offset(type).offset == DYNAMIC
    )


def _new_view_types(buffer: Value, type: MemRefType) -> dict[Value, Type]:
    types: dict[Value, Type] = {}
    pending = [(user, buffer, type) for user in working_users(buffer)]
    for user, source, source_type in pending:
        if view_type := _type_of_view(user, source_type):
            types[user.result] = view_type
            pending += [(each, user.result, view_type) for each in user.result.uses]
        elif not _takes_any_offset(user, source):
            raise Obstacle("an op needs it to keep its type or its address", user)
    return types


def multibuffer(op: memref.AllocOp, factor: int, needs_proof: bool, rewriter: Rewriter) -> memref.AllocOp:
    """Gives the new allocation, which has a further dimension in front."""
    old, type, sizes = op.memref, op.memref.memref_type, op.mixed_sizes
    if not has_identity_layout(type):
        raise Obstacle("its layout is not row-major")
    loop = _private_loop(old, needs_proof)
    start, step = _start_and_step(loop)
    if loop.contains(op):
        raise Obstacle("each trip allocates it anew")
    whole = MemRefType((factor, *static_part(sizes)), type.element, None, type.memory_space)
    box = Box([old, *[0] * type.rank], [1, *sizes], [1] * whole.rank)  # Any value stands for the open offset.
    part_type = memref.subview_type(whole, box, {0})
    view_types = _new_view_types(old, part_type)

    new = rewriter.move_to(op).insert(memref.AllocOp.create(op.operands, [whole], dict(op.attrs)))
    body = loop.regions[0].entry
    rewriter.move_to_start(body)
    turn = affine.composed_apply(rewriter, (Dim(0) - Dim(1)) // Dim(2) % factor, [body.args[0], start, step])
    offsets = [arith.as_value(rewriter, turn), *box.offsets[1:]]
    part = rewriter(memref.SubViewOp.build(new.memref, offsets, box.sizes, box.strides, part_type))
    rewriter.replace_uses(old, new.memref, lambda user: isinstance(user, memref.DeallocOp))
    rewriter.replace(op, part)
    for view, view_type in view_types.items():
        view.type = view_type
    return new
