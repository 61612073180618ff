"""Overlaps each trip of a loop with the DMA transfers for the next one."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.polyhedral.dependences import AccessIndex
from pyopt.analysis.polyhedral.scope import Scope
from pyopt.dialects import affine, memref
from pyopt.dialects.affine import AffineDmaStartOp, AffineDmaWaitOp, AffineForOp, Applied
from pyopt.dialects.affine.compose import canonical, simplest
from pyopt.dialects.affine.memory import WriteOp
from pyopt.ir import READ, WRITE, AffineMap, Builder, Operation, Value
from pyopt.ir.affine import Const, Dim
from pyopt.ir.effects import can_run_anywhere
from pyopt.rewrite import Rewriter
from pyopt.transforms.loops.base import LoopPass, Obstacle, own_ops
from pyopt.transforms.loops.nests import constant_trip_count, promote_single_trip, shifted
from pyopt.transforms.loops.redirect import Redirectable, redirect


class PipelineDataTransfer(LoopPass, name="affine-pipeline-data-transfer"):
    """Start each incoming DMA of an affine loop a trip early, into the other half of a doubled buffer."""

    def run_on(self, function: Operation) -> None:
        for loop in own_ops(function, children_first=True):
            if isinstance(loop, AffineForOp):
                with self.attempt(loop):
                    self._pipeline(loop)

    def _pipeline(self, loop: AffineForOp) -> None:
        trips, starts, obstacles = constant_trip_count(loop), [], []
        if not trips or loop.results:
            raise Obstacle("it carries values, or has no constant number of trips")
        for op in loop.body:
            if isinstance(op, AffineDmaStartOp) and _is_incoming(op):
                try:
                    _require_independent(op, loop, Scope(loop.block, self.aliases, follows_views=False))
                    starts.append(op)
                except Obstacle as obstacle:
                    obstacles.append(obstacle)
        if not starts:
            raise obstacles[0] if obstacles else Obstacle("it starts no transfer into a faster memory space")
        for end in (1, 2):
            for start in starts:
                self.aliases.learn_allocation(_double(start.accesses[end].memref, loop))
        _skew(loop, starts, trips, Rewriter())


def _is_incoming(start: AffineDmaStartOp) -> bool:
    source, target = (memref.space_number(each.memref.type) for each in start.accesses[:2])
    return source is not None and target is not None and source < target


def _inputs_in(loop: AffineForOp, ops: Sequence[Operation]) -> list[Operation]:
    """The ops of the body that compute indices for some others, in order."""
    needed = set(ops)
    for op in reversed(loop.body.ops):
        if op in needed:
            needed.update(x.op for x in op.operands if x.op and not isinstance(x.op, memref.Allocation))
    return [op for op in loop.body if op in needed and op not in ops]


def _require_independent(start: AffineDmaStartOp, loop: AffineForOp, scope: Scope) -> None:
    """The transfer must not need the trip before, and that trip must not need what the transfer overwrites."""
    source, target, tag = start.accesses
    if not all(can_run_anywhere(op) and not op.regions for op in _inputs_in(loop, [start])) or loop.defines(
        source.memref
    ):
        raise Obstacle("the operands of a transfer are computed from memory", start)
    accesses = scope.accesses(loop)
    reads = [each for each in accesses if each.op is start and each.kind == READ]
    for _, write in AccessIndex(scope.aliases, accesses).pairs(reads):
        raise Obstacle("it may write what a transfer reads", write.op)
    for buffer in target.memref, tag.memref:
        allocation = buffer.op
        if not isinstance(allocation, memref.Allocation) or buffer.memref_type.layout is not None:
            raise Obstacle("the buffer or the tag of a transfer is no plain allocation", start)
        if any(map(loop.defines, allocation.operands)):
            raise Obstacle("the size of a buffer changes from trip to trip", allocation)
        for user in buffer.uses:
            is_plain = isinstance(user, Redirectable) and not (isinstance(user, WriteOp) and user.value is buffer)
            inner = user.ancestor_in(loop.body)
            if not isinstance(user, memref.DeallocOp) and not (is_plain and inner and not inner.is_before(start)):
                raise Obstacle("a buffer is used outside the loop, before its transfer, or by no affine access", user)
    waits = [user for user in tag.memref.uses if isinstance(user, AffineDmaWaitOp) and user.parent is loop.body]
    if not waits or sum(isinstance(user, AffineDmaStartOp) for user in tag.memref.uses) > 1:
        raise Obstacle("a transfer has no tag and wait of its own", start)
    if not loop.defines(target.memref) and not _forgets_earlier_trips(start, loop):
        raise Obstacle("a trip may read what an earlier one left in a buffer", start)


def _forgets_earlier_trips(start: AffineDmaStartOp, loop: AffineForOp) -> bool:
    """Whether each transfer overwrites the whole buffer, or all that anything ever writes of it."""
    buffer, subscripts = start.accesses[1]
    type, origin = buffer.memref_type, simplest(subscripts)
    if type.is_static and start.sizes[0].constant_int == type.count and set(origin.map.results) <= {Const(0)}:
        return True
    is_only_writer = all(user is start or (WRITE, buffer) not in (user.effects() or ()) for user in buffer.uses)
    return is_only_writer and all(x.constant or not loop.defines(x) for x in (*origin.operands, *start.sizes))


def _double(old: Value, loop: AffineForOp) -> Value:
    """Gives the loop a buffer with a further dimension of 2, whose halves the trips use in turn."""
    assert isinstance(old.op, memref.Allocation)
    type, counter = old.memref_type, loop.induction_variable
    sizes = [2, *old.op.mixed_sizes]
    new = Builder(loop)(memref.AllocOp.build(sizes, type.element, type.memory_space, old.op.alignment))
    Builder().move_after(loop).insert(memref.DeallocOp(new))
    turn = Applied.of([Dim(0) // loop.step % 2], [counter])
    half = Builder(loop).move_to_start(loop.body)(affine.AffineApplyOp.build(turn))
    for user in old.users:
        if isinstance(user, Redirectable):
            redirect(user, old, new, Applied(AffineMap.identity(type.rank + 1), (half,)))
        else:
            user.erase()
    old.op.erase()
    return new


def _skew(loop: AffineForOp, starts: Sequence[Operation], trips: int, rewriter: Rewriter) -> None:
    """Makes three loops: the first transfers, the trips that also start the next ones, and the last trip."""
    early = [*_inputs_in(loop, starts), *starts]
    late = [op for op in loop.body.ops[:-1] if op not in starts]
    for op in reversed(early[: -len(starts)]):
        if all(user not in late for result in op.results for user in result.uses):
            late.remove(op)
    first, step = loop.lower_bound, loop.step

    def bound(trip: int) -> Applied:
        return canonical(first.with_results([first.map.results[0] + trip * step]))

    for begin, end, stages in (0, 1, [early]), (1, trips, [early, late]), (trips, trips + 1, [late]):
        if begin < end:
            part = rewriter.move_to(loop).insert(AffineForOp.build(bound(begin), bound(end), step))
            rewriter.move_to(part.body)
            for ops in stages:
                counter = part.induction_variable
                if ops is late:
                    counter = rewriter(affine.AffineApplyOp.build(shifted(counter, -step)))
                mapping = {loop.induction_variable: counter}
                for op in ops:
                    rewriter.clone(op, mapping)
            rewriter.insert(affine.AffineYieldOp())
            promote_single_trip(part, rewriter)
    rewriter.erase(loop)
