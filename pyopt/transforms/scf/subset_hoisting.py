"""Lets a loop carry a part of a tensor, where each trip would take it out and put it back."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pyopt.analysis.polyhedral.comparisons import Comparisons
from pyopt.dialects import tensor, vector
from pyopt.dialects.common.mixed import simplified
from pyopt.dialects.vector.transfers import TransferOp, extents
from pyopt.ir import DYNAMIC, Mixed, Operation, Value, is_tensor
from pyopt.rewrite import Rewriter
from pyopt.transforms.loops.base import LoopPass, Obstacle, own_ops
from pyopt.transforms.loops.nests import ForLoop, constant_trip_count

Extraction = tensor.ExtractSliceOp | vector.TransferReadOp
Insertion = tensor.InsertSliceOp | vector.TransferWriteOp


class SubsetHoisting(LoopPass, name="loop-invariant-subset-hoisting"):
    """Move a matching extraction and insertion on a carried tensor out of the loop, which carries the part instead."""

    def run_on(self, function: Operation) -> None:
        for loop in own_ops(function, children_first=True):
            if isinstance(loop, ForLoop):
                with self.attempt(loop):
                    hoist_subsets(loop, Rewriter())


class _Subset(NamedTuple):
    """MLIR: SubsetOpInterface."""

    offsets: list[Mixed]
    sizes: list[Mixed] | None
    """Of a box around it, if that is known."""
    form: object
    """All else that two ops must agree in to mean the same elements in the same order."""


def _subset(op: Extraction | Insertion) -> _Subset:
    if isinstance(op, TransferOp):
        sizes: list[Mixed] = [size for size, _ in extents(op)]
        form = op.vector_type, op.permutation_map
        return _Subset(list(map(simplified, op.indices)), None if op.vector_type.is_scalable else sizes, form)
    box, part = op.box.simplified(), op.source if isinstance(op, tensor.InsertSliceOp) else op.result
    return _Subset(list(box.offsets), list(box.sizes) if op.has_unit_strides else None, (part.type, *map(tuple, box)))


def _whole(op: Extraction | Insertion) -> Value:
    return op.operands[isinstance(op, Insertion)]


def _subset_ops(loop: ForLoop, at: int) -> Iterator[Extraction | Insertion]:
    """On the way of a carried tensor through one trip, in order. It must have no other uses."""
    value = loop.iter_args[at]
    while True:
        updates: list[Value] = []
        for user, count in value.uses.items():
            if count == 1 and isinstance(user, Extraction) and _whole(user) is value:
                yield user
            elif count == 1 and isinstance(user, Insertion) and _whole(user) is value and user.parent is loop.body:
                updates.append(user.result)
            elif count == 1 and isinstance(user, ForLoop) and user.parent is loop.body and value in user.inits:
                updates.append(user.results[list(user.inits).index(value)])
            elif not (count == 1 and user is loop.body.terminator and loop.yielded[at] is value):
                raise Obstacle("a carried tensor is used as a whole", user)
        if len(updates) != (value is not loop.yielded[at]):
            raise Obstacle("a carried tensor does not go through one chain of insertions")
        if not updates:
            return
        (value,) = updates
        if isinstance(value.op, ForLoop):
            yield from _subset_ops(value.op, value.index)
        elif isinstance(value.op, Insertion):
            yield value.op


def _are_apart(first: _Subset, other: Extraction | Insertion) -> bool:
    second, compare = _subset(other), Comparisons(other.block)
    if first.sizes is None or second.sizes is None:
        return False
    return any(
        compare.is_at_most(f"{compare.of(start)} + {compare.of(size)}", compare.of(later))
        for a, sizes, b in ((first, first.sizes, second), (second, second.sizes, first))
        for start, size, later in zip(a.offsets, sizes, b.offsets)
    )


def _is_surely_inside(subset: _Subset, whole: Value, loop: ForLoop) -> bool:
    compare, shape = Comparisons(loop.block), whole.tensor_type.shape
    return subset.sizes is not None and all(
        limit != DYNAMIC
        and compare.is_at_most(0, compare.of(start))
        and compare.is_at_most(f"{compare.of(start)} + {compare.of(size)}", limit)
        for start, size, limit in zip(subset.offsets, subset.sizes, shape)
    )


def _partner(loop: ForLoop, taken: Extraction, ops: list[Extraction | Insertion], trust_slices: bool) -> Insertion:
    subset = _subset(taken)
    later = ops[ops.index(taken) + 1 :]
    put = next((op for op in later if isinstance(op, Insertion) and _subset(op) == subset), None)
    if put is None or put.parent is not loop.body or taken.parent is not loop.body:
        raise Obstacle("no later op in its body puts the same part back", taken)
    if any(map(loop.defines, [*taken.operands[1:], *put.operands[2:]])):
        raise Obstacle("the part changes from trip to trip", taken)
    if rival := next((op for op in ops if op not in (taken, put) and not _are_apart(subset, op)), None):
        raise Obstacle("another op may use some of the same part", rival)
    transfers = [op for op in (taken, put) if isinstance(op, TransferOp)]
    if any(op.has_any_mask for op in transfers):
        raise Obstacle("the transfer has a mask", taken)
    # MLIR also hoists these. Lanes beyond the end would keep their values, where each trip had read the padding.
    is_promised = constant_trip_count(loop) and not any(op.has_out_of_bounds_dim for op in transfers)
    is_trusted = trust_slices and not transfers
    if not is_promised and not is_trusted and not _is_surely_inside(subset, _whole(taken), loop):
        raise Obstacle("the part may be out of bounds, in some lanes or if the loop has no trips", taken)
    return put


def hoist_subsets(loop: ForLoop, rewriter: Rewriter, trust_slices: bool = False) -> None:
    """With `trust_slices`, a slice is taken to be in bounds even if the loop has no trips.

    MLIR: hoistLoopInvariantSubsets.
    """
    obstacles, count, at = [], len(loop.results), 0
    while at < len(loop.results):  # A part that is now carried may have parts of its own.
        try:
            ops = list(_subset_ops(loop, at)) if is_tensor(loop.results[at].type) else []
        except Obstacle as obstacle:
            ops = []
            obstacles.append(obstacle)
        for taken in [op for op in ops if isinstance(op, Extraction)]:
            try:
                put = _partner(loop, taken, ops, trust_slices)
            except Obstacle as obstacle:
                obstacles.append(obstacle)
                continue
            _hoist(loop, at, taken, put, rewriter)
            ops = [op for op in ops if op not in (taken, put)]
        at += 1
    if len(loop.results) == count:
        raise obstacles[0] if obstacles else Obstacle("it takes no part out of a tensor that it carries")


def _hoist(loop: ForLoop, at: int, taken: Extraction, put: Insertion, rewriter: Rewriter) -> None:
    first = rewriter.move_to(loop).clone(taken, {_whole(taken): loop.inits[at]})
    rewriter.replace(taken, loop.carry(first.result))
    loop.body.terminator.set_operand(len(loop.results) - 1, put.operands[0])
    last = rewriter.move_after(loop).clone(put)
    rewriter.replace(put, _whole(put))
    rewriter.replace_uses(loop.results[at], last.result)
    last.set_operands([loop.results[-1], loop.results[at], *last.operands[2:]])
