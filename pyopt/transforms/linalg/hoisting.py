"""Moves vector transfers and broadcasts out of loops.

As in MLIR, two arguments of a function are taken not to overlap, and the lanes of a transfer that lie out of bounds
not to affect the others.
"""

from __future__ import annotations

from pyopt.analysis.alias import AliasAnalysis
from pyopt.analysis.value_bounds import ValueBounds
from pyopt.define import ViewLike
from pyopt.dialects import memref, vector
from pyopt.dialects.affine.compose import distance
from pyopt.dialects.common.structured import CountedLoop
from pyopt.dialects.vector.transfers import extents
from pyopt.ir import Operation, Value, VectorType
from pyopt.rewrite import Rewriter
from pyopt.transforms.general.licm import hoist_all_invariants


def _runs_once_at_least(loop: CountedLoop) -> bool:
    counter = ValueBounds().counter(loop.induction_variable)
    return counter is not None and counter.runs_once_at_least


def _are_apart(a: vector.TransferOp, b: vector.TransferOp) -> bool:
    if a.vector_type is not b.vector_type or isinstance(a.base.shaped_type.element, VectorType):
        return False
    for first, second, reach_a, reach_b in zip(a.indices, b.indices, extents(a), extents(b)):
        if gap := distance(first, second):
            size, scalable = reach_a if gap > 0 else reach_b
            if size <= abs(gap) and not scalable:
                return True
    return False


class _Accesses:
    """Finds the ops in a loop that may touch some memory. Ops only ever leave loops, so one search of each will do."""

    def __init__(self, root: Operation) -> None:
        self.aliases = AliasAnalysis(root, distinct_arguments=True)
        self.found: dict[tuple[Operation, Value], list[Operation]] = {}

    def within(self, loop: Operation, base: Value) -> list[Operation]:
        if (loop, base) not in self.found:
            self.found[loop, base] = [op for op in loop.walk() if self.aliases.may_access(op, base)]
        return [op for op in self.found[loop, base] if loop.contains(op)]


def _is_invariant(op: Operation, loop: Operation, but: Value | None = None) -> bool:
    return not any(loop.defines(value) for value in op.operands if value is not but)


def _write_back_of(read: vector.TransferReadOp, users: list[Operation]) -> vector.TransferWriteOp | None:
    """The one write in the loop to the memory that `read` reads, if all else there keeps clear of that."""
    found = None
    for user in users:
        if not isinstance(user, vector.TransferOp) or user.base is not read.base:
            return None
        if user is read or _are_apart(read, user):
            continue
        if found or not isinstance(user, vector.TransferWriteOp) or user.parent is not read.parent:
            return None
        found = user
    if found is None or not read.is_before(found) or read.mask or found.mask:
        return None
    same = found.vector_type is read.vector_type and found.permutation_map is read.permutation_map
    return found if same and list(found.indices) == list(read.indices) else None


def _carry(loop: CountedLoop, first: Value, last: Value) -> tuple[Value, Value]:
    """Adds a carried value in place. Gives it as the body sees it, and as the result."""
    argument = loop.carry(first)
    loop.loop_body.terminator.set_operand(len(loop.results) - 1, last)
    return argument, loop.results[-1]


def _hoist_pair(read: vector.TransferReadOp, loop: CountedLoop, users: list[Operation]) -> bool:
    is_view = isinstance(read.base.op, ViewLike) and not isinstance(read.base.op, memref.AssumeAlignmentOp)
    has_views = any(isinstance(user, ViewLike) for user in read.base.uses)
    write = None if is_view or has_views else _write_back_of(read, users)
    if write is None or not _depends_on(write, read):
        return False
    read.move_before(loop)
    write.move_after(loop)
    carried, result = _carry(loop, read.vector, write.value_to_store)
    write.value_to_store = result
    read.vector.replace_uses(carried, lambda user: user is not loop)
    return True


def _depends_on(later: Operation, earlier: Operation) -> bool:
    """For two ops of one block."""
    pending, seen = [earlier], {earlier}
    while pending:
        users = {user.ancestor_in(earlier.block) for result in pending.pop().results for user in result.uses}
        pending += (new := [user for user in users if user and user not in seen])
        seen.update(new)
    return later in seen


def _hoist_up_to_a_pair(root: Operation, needs_trip: bool, accesses: _Accesses) -> bool:
    """Moves reads out of one loop each, until one has a write to take along. Gives whether there was one."""
    for read in root.find(vector.TransferReadOp):
        loop = read.parent_op
        if not isinstance(loop, CountedLoop) or read.is_on_tensor or not _is_invariant(read, loop):
            continue
        if needs_trip and not _runs_once_at_least(loop):
            continue
        users = accesses.within(loop, read.base)
        if all(isinstance(user, vector.TransferReadOp) for user in users):
            read.move_before(loop)
        elif _hoist_pair(read, loop, users):
            return True
    return False


def hoist_transfers(root: Operation, needs_trip: bool = False) -> None:
    """A read of memory that its loop leaves alone moves in front of it. A read and its write back go around it.

    With `needs_trip`, only out of loops that are known to run.
    """
    hoist_all_invariants(root)
    accesses = _Accesses(root)
    while _hoist_up_to_a_pair(root, needs_trip, accesses):
        hoist_all_invariants(root)


def _hoist_broadcast(extract: vector.ExtractOp, rewriter: Rewriter) -> bool:
    """for (v) { yield broadcast(f(extract(v))) } -> broadcast(for (extract(v)) { yield f(x) })"""
    loop, carried = extract.parent_op, extract.operands[0]
    if not isinstance(loop, CountedLoop) or carried not in loop.iter_args or not carried.has_one_use:
        return False
    at = loop.iter_args.index(carried)
    broadcast = loop.yielded[at].producer(vector.BroadcastOp)
    if broadcast is None or broadcast.source.type is not extract.result.type or not broadcast.result.has_one_use:
        return False
    # With no trip the result is the first vector itself, whose rows may differ.
    is_one_row = broadcast.result.vector_type.count == getattr(extract.result.type, "count", 1)
    if not _is_invariant(extract, loop, carried) or not (is_one_row or _runs_once_at_least(loop)):
        return False
    first = rewriter.move_to(loop)(extract.clone({carried: loop.inits[at]}))
    loop.set_operand(len(loop.operands) - len(loop.results) + at, first)
    result, users = loop.results[at], set(loop.results[at].uses)
    carried.type = result.type = first.type
    rewriter.replace(extract, carried)
    loop.loop_body.terminator.set_operand(at, broadcast.source)
    whole = rewriter.move_after(loop)(vector.BroadcastOp(result, type=broadcast.result.type))
    rewriter.replace_uses(result, whole, users.__contains__)
    return rewriter.erase(broadcast)


def hoist_broadcasts(root: Operation, rewriter: Rewriter) -> None:
    hoist_all_invariants(root)
    while sum(_hoist_broadcast(extract, rewriter) for extract in root.find(vector.ExtractOp)):
        pass
