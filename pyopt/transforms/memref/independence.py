"""Makes a stack buffer as large as any trip of some loops needs, so that it can leave them."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import CallLike
from pyopt.dialects import builtin, memref
from pyopt.dialects.affine.index_math import IndexMath
from pyopt.dialects.common.mixed import join_mixed
from pyopt.dialects.common.shaped.layouts import row_major_strides
from pyopt.dialects.common.shaped.slices import known_or
from pyopt.dialects.memref.views import subview_type
from pyopt.ir import Builder, Mixed, Operation, Value, is_memref
from pyopt.rewrite import Rewriter
from pyopt.transforms.loops.base import Obstacle
from pyopt.transforms.loops.independence import independent_sizes


def _takes_any_layout(user: Operation) -> bool:
    """Whether no other type is tied to that of a memref operand."""
    inner = [arg.type for region in user.regions for block in region.blocks for arg in block.args]
    return not (user.is_terminator or isinstance(user, CallLike) or any(map(is_memref, [*user.result_types, *inner])))


def _hand_over(old: Value, new: Value, rewriter: Rewriter) -> None:
    """Gives the users a memref of the same elements whose type spells the layout differently, or else a cast."""
    pending = [(old, new)]
    views: list[Operation] = []
    while pending:
        old, new = pending.pop()
        rewriter.replace_uses(old, new, _takes_any_layout)
        for view in old.users:
            if isinstance(view, memref.SubViewOp):
                type = subview_type(new.memref_type, view.box, view.dropped_dims)
                pending.append((view.result, rewriter.move_to(view)(view.build(new, *view.box, type))))
                views.append(view)
        if not all(isinstance(user, memref.SubViewOp) for user in old.uses):
            rewriter.move_after_definition(new)
            cast = (
                new if new.type is old.type else rewriter(builtin.UnrealizedConversionCastOp([new], types=[old.type]))
            )
            rewriter.replace_uses(old, cast)
    for view in reversed(views):
        rewriter.erase(view)


def _needs_own_layout(op: memref.AllocaOp) -> bool:
    """Whether the buffer or a subview of it goes to an op that accepts no other type."""
    pending = [op.result]
    while pending:
        users = pending.pop().users
        pending += [user.result for user in users if isinstance(user, memref.SubViewOp)]
        if not all(isinstance(user, memref.SubViewOp) or _takes_any_layout(user) for user in users):
            return True
    return False


def _row_major_start(builder: Builder, whole: Value, op: memref.AllocaOp, sizes: Sequence[Mixed]) -> Operation:
    """The first elements of a larger buffer, under the very type of `op`."""
    strides = [IndexMath(builder).product(sizes[dim + 1 :]) for dim in range(len(sizes))]
    strides = known_or(row_major_strides(op.result.memref_type.shape), strides)
    return builder.insert(memref.ReinterpretCastOp.build(whole, 0, sizes, strides, op.result.type))


def make_alloca_independent(op: memref.AllocaOp, num_loops: int, rewriter: Rewriter) -> Operation:
    """alloca(n) -> subview(alloca(most n)). Gives the view, or the op itself if it is independent."""
    type = op.result.memref_type
    if type.layout is not None:
        raise Obstacle("its type has a layout")
    old = join_mixed(type.shape, op.dynamic_sizes)
    sizes = independent_sizes(op, old, num_loops, rewriter.move_to(op))
    if sizes == old:
        return op
    whole = rewriter(op.build(sizes, type.element, type.memory_space, op.alignment))
    # Longer rows change the strides, which MLIR hides from such users behind a cast.
    if sizes[1:] != old[1:] and _needs_own_layout(op):
        part = _row_major_start(rewriter, whole, op, old)
        rewriter.replace(op, part)
        return part
    part = rewriter.insert(memref.SubViewOp.build(whole, [0] * type.rank, old, [1] * type.rank))
    _hand_over(op.result, part.result, rewriter)
    rewriter.erase(op)
    return part
