"""Joins the bodies of two scf loops that have the same bounds."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pyopt.analysis.alias import AliasAnalysis
from pyopt.analysis.polyhedral.dependences import AccessIndex, dependence, trips_apart
from pyopt.analysis.polyhedral.scope import Access, Scope
from pyopt.dialects import memref, scf
from pyopt.dialects.common.mixed import simplified
from pyopt.ir import Block, Mixed, Operation, Value
from pyopt.ir.dominance import Dominance
from pyopt.ir.effects import has_no_effects
from pyopt.rewrite import Rewriter
from pyopt.transforms.loops.base import LoopPass, Obstacle, aliases_in, broken, own_ops
from pyopt.transforms.loops.nests import is_innermost

Loop = scf.ForOp | scf.ForallOp | scf.ParallelOp


def _bounds(loop: Loop) -> list[Mixed]:
    bounds = loop.operands[:3] if isinstance(loop, scf.ForOp) else [item for each in loop.bounds for item in each]
    return list(map(simplified, bounds))


def _require_same_trips(pairs: Iterable[tuple[Access, Access]], scope: Scope, rank: int, distances: str) -> None:
    """Each pair is an access of the first loop and one of the second. No conflict may be at the `distances`."""
    for first, second in pairs:
        found = trips_apart(scope, first, second, rank)
        if found and (part := found.where(f"({distances})")):
            raise broken(part, "which fusing would break")


def _require_no_views(pairs: Iterable[tuple[Access, Access]]) -> None:
    """MLIR compares subscripts, so it leaves a load that sees what the other loop writes under another name."""
    for pair in pairs:
        for load, other in (pair, pair[::-1]):
            if isinstance(load.op, memref.LoadOp) and load.op.memref not in other.op.operands:
                is_local = load.op.memref.op is not None and load.op.memref.block is load.op.block
                if is_local or isinstance(other.op, memref.StoreOp):
                    raise Obstacle("one loop loads through another memref what the other may write", load.op)


class _Chain:
    """A loop that others have been fused into, with its accesses filed by memory."""

    def __init__(self, loop: scf.ParallelOp, scope: Scope) -> None:
        self.loop, self.scope = loop, scope
        self.index = AccessIndex(scope.aliases, scope.accesses(loop))

    def absorb(self, second: scf.ParallelOp) -> None:
        first, rank = self.loop, len(second.step)
        if _bounds(first) != _bounds(second):
            raise Obstacle("the loop before it has other bounds", first)
        if any(not Dominance().dominates(second, user) for result in first.results for user in result.uses):
            raise Obstacle("a result of the loop before it is needed before it ends", first)
        accesses = self.scope.accesses(second)
        pairs = [(earlier, later) for later, earlier in self.index.pairs(accesses)]
        _require_same_trips(pairs, self.scope, rank, " or ".join(f"d{at} != 0" for at in range(rank)))
        _require_no_views(pairs)
        first.move_before(second)
        end, other_end = first.body.terminator, second.body.terminator
        rewriter = Rewriter(end)
        rewriter.move_block(second.body, first.body.args)
        regions = [region.take() for region in (*end.regions, *other_end.regions)]
        rewriter.insert(scf.ReduceOp.create([*end.operands, *other_end.operands], regions=regions))
        first.init_vals = [*first.init_vals, *second.init_vals]
        first.set_results([*first.results, *second.results])
        for op in end, other_end, second:
            op.erase()
        self.index.add(accesses)


class ParallelLoopFusion(LoopPass, name="scf-parallel-loop-fusion"):
    """Fuse innermost scf.parallel loops that follow one another, if only the same trips share memory."""

    def run_on(self, function: Operation) -> None:
        aliases = AliasAnalysis(function)  # As in MLIR, this pass allows for arguments that overlap.
        loops = (op for op in own_ops(function, children_first=True) if isinstance(op, scf.ParallelOp))
        for block in dict.fromkeys(loop.block for loop in loops):
            self._fuse_in(block, Scope(block, aliases))

    def _fuse_in(self, block: Block, scope: Scope) -> None:
        chain: _Chain | None = None
        barrier = None
        for op in block:
            if isinstance(op, scf.ParallelOp):
                previous, chain = chain, None
                with self.attempt(op, "does not fuse this loop into the one before"):
                    if not is_innermost(op, scf.ParallelOp):
                        raise Obstacle("it has another 'scf.parallel' inside")
                    try:
                        if previous is None:
                            raise Obstacle("no innermost one comes before it with only pure ops between", barrier)
                        previous.absorb(op)
                        chain = previous
                    finally:
                        chain, barrier = chain or _Chain(op, scope), None
            elif chain and not has_no_effects(op):
                chain, barrier = None, op


def fuse_siblings(moved: Operation, host: Operation, rewriter: Rewriter) -> Operation:
    """Makes one loop in the place of `host`, whose trips begin with those of `moved`."""
    if not (isinstance(moved, scf.ForOp | scf.ForallOp) and isinstance(host, scf.ForOp | scf.ForallOp)):
        raise Obstacle("only scf.for and scf.forall loops can be fused")
    if moved is host or moved.parent is not host.parent:
        raise Obstacle("the loops must be two of one block")
    kinds = [(type(x), x.attrs.get("mapping"), x.attrs.get("unsignedCmp"), x.body.arg_types[:1]) for x in (moved, host)]
    if kinds[0] != kinds[1] or _bounds(moved) != _bounds(host):
        raise Obstacle("the loops must be of one kind, with the same bounds and mapping")
    _require_independent(moved, host)
    rank, inits = len(host.induction_variables()), [x for loop in (moved, host) for x in _inits(loop)]
    fused: scf.ForOp | scf.ForallOp
    if isinstance(host, scf.ForOp):
        fused = scf.ForOp.build(host.lower_bound, host.upper_bound, host.step, inits)
        fused.unsigned_cmp = host.unsigned_cmp
    else:
        fused = scf.ForallOp.build(host.mixed_lower_bound, host.mixed_upper_bound, host.mixed_step, inits)
        fused.mapping = host.mapping
    rewriter.move_to(host).insert(fused)
    carried, ends = iter(fused.iter_args), [loop.body.terminator for loop in (moved, host)]
    for loop in moved, host:
        arguments = [*fused.body.args[:rank], *(next(carried) for _ in loop.results)]
        rewriter.move_to(fused.body).move_block(loop.body, arguments)
    ends[1].set_operands([*ends[0].operands, *ends[1].operands])
    for region, other in zip(ends[0].regions, ends[1].regions):
        rewriter.move_to_start(other.entry).move_block(region.entry)
    rewriter.erase(ends[0])
    rewriter.replace(moved, fused.results[: len(moved.results)])
    rewriter.replace(host, fused.results[len(moved.results) :])
    return fused


def _inits(loop: scf.ForOp | scf.ForallOp) -> Sequence[Value]:
    return loop.inits if isinstance(loop, scf.ForOp) else loop.outputs


def _require_independent(moved: scf.ForOp | scf.ForallOp, host: scf.ForOp | scf.ForallOp) -> None:
    """MLIR checks only the values, and leaves memory to whoever writes the script."""
    dominance, goes_down = Dominance(), moved.is_before(host)
    if not all(dominance.dominates(host, user) for result in moved.results for user in result.uses):
        raise Obstacle("a result of the loop is needed before the other ends")
    inputs = (value for op in moved.walk() for value in op.operands if not moved.defines(value))
    if not all(dominance.is_available(value, host) for value in inputs):
        raise Obstacle("the loop uses a value that is defined after the other starts")
    scope, ops = Scope(host.block, aliases_in(host)), host.block.ops
    start, stop = sorted(map(ops.index, (moved, host)))
    ours, passed = scope.accesses(moved), [x for op in ops[start + 1 : stop] for x in scope.accesses(op)]
    for pair in AccessIndex(scope.aliases, passed).pairs(ours):
        earlier, later = pair if goes_down else reversed(pair)
        if found := dependence(scope, earlier, later, True):
            raise broken(found, "so the loop cannot move past the op between")
    first, second = (ours, scope.accesses(host)) if goes_down else (scope.accesses(host), ours)
    rank = len(host.induction_variables())
    forbidden = ["d0 < 0"] if isinstance(host, scf.ForOp) else [f"d{at} != 0" for at in range(rank)] or ["false"]
    if not goes_down:
        forbidden = ["d0 <= 0"] if isinstance(host, scf.ForOp) else ["true"]
    _require_same_trips(AccessIndex(scope.aliases, second).pairs(first), scope, rank, " or ".join(forbidden))
