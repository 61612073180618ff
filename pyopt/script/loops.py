"""Runs the steps that rewrite loops, conditionals and index arithmetic."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pyopt.analysis.polyhedral.comparisons import Comparisons
from pyopt.define import LoopLike
from pyopt.dialects import scf, transform
from pyopt.dialects.affine.indexing import ExtremumOp, MapOp
from pyopt.dialects.affine.rewrites import APPLY_PATTERNS, EXTREMUM_PATTERNS
from pyopt.dialects.arith import index_math
from pyopt.dialects.scf.trips import inline_trip
from pyopt.ir import Operation, index
from pyopt.rewrite import apply_to_ops
from pyopt.script.control import by_result
from pyopt.script.state import Payload, State, interprets
from pyopt.transforms.affine.simplify import MIN_MAX_PATTERNS
from pyopt.transforms.linalg.refusal import refuse
from pyopt.transforms.loops.base import Obstacle, aliases_in, deciding
from pyopt.transforms.loops.coalescing import coalesce
from pyopt.transforms.loops.extrema import narrow_extremum
from pyopt.transforms.loops.jamming import unroll_and_jam
from pyopt.transforms.loops.nests import ForLoop, constant_trip_count, promote_single_trip
from pyopt.transforms.loops.unrolling import unroll
from pyopt.transforms.scf.forall_to_for import forall_to_for, forall_to_parallel, parallel_to_for
from pyopt.transforms.scf.fusion import fuse_siblings
from pyopt.transforms.scf.outlining import outline
from pyopt.transforms.scf.peeling import peel_first_trip, peel_last_trip
from pyopt.transforms.scf.pipelining import pipeline
from pyopt.transforms.scf.subset_hoisting import hoist_subsets


@contextmanager
def _trying(action: str, loop: Operation) -> Iterator[None]:
    """Makes a silenceable failure of an obstacle."""
    try:
        with deciding():
            yield
    except Obstacle as obstacle:
        refusal = refuse(loop, f"failed to {action}: {obstacle.message}")
        refusal.notes += obstacle.notes
        raise refusal from None


def _for_loops(op: transform.TransformOp, action: str, state: State) -> Iterator[ForLoop]:
    for loop in state.ops(op.operands[0]):
        if not isinstance(loop, ForLoop) or not state.exists(loop):
            raise refuse(loop, f"failed to {action}, incorrect type of payload")
        yield loop


@interprets(transform.LoopPeelOp)
def peel(op: transform.LoopPeelOp, state: State) -> list[Payload]:
    rounds = []
    for loop in state.targets(op.target, scf.ForOp, "scf.for"):
        part = (peel_first_trip if op.peel_front else peel_last_trip)(loop, state.rewriter)
        if part is None:
            raise refuse(loop, f"failed to peel the {'first' if op.peel_front else 'last'} iteration")
        rounds.append([loop, part])
    return by_result(rounds)


@interprets(transform.LoopUnrollOp)
def unroll_each(op: transform.LoopUnrollOp, state: State) -> None:
    for loop in _for_loops(op, "unroll", state):
        with _trying("unroll", loop):
            unroll(loop, op.factor, state.rewriter)


@interprets(transform.LoopUnrollAndJamOp)
def jam_each(op: transform.LoopUnrollAndJamOp, state: State) -> None:
    for loop in _for_loops(op, "unroll and jam", state):
        factor = min(op.factor, constant_trip_count(loop) or op.factor)
        with _trying("unroll and jam", loop):
            unroll_and_jam(loop, factor, state.rewriter, aliases_in(loop), state.manager.settings.exact_floats)


@interprets(transform.LoopCoalesceOp)
def coalesce_each(op: transform.LoopCoalesceOp, state: State) -> list[Payload]:
    loops = list(_for_loops(op, "coalesce", state))
    for loop in loops:
        with _trying("coalesce", loop):
            coalesce(loop, state.rewriter)
    return [loops]


@interprets(transform.LoopPipelineOp)
def pipeline_each(op: transform.LoopPipelineOp, state: State) -> list[Payload]:
    kernels = []
    for loop in state.targets(op.target, scf.ForOp, "scf.for"):
        with _trying("pipeline", loop):
            kernels.append(pipeline(loop, op.iteration_interval, op.read_latency, state.rewriter))
    return [kernels]


@interprets(transform.LoopPromoteIfOneIterationOp)
def promote_each(op: transform.LoopPromoteIfOneIterationOp, state: State) -> None:
    rewriter = state.rewriter
    for loop in state.targets(op.target, LoopLike, "a loop"):
        if isinstance(loop, ForLoop):
            promote_single_trip(loop, rewriter)
        elif isinstance(loop, scf.ForallOp) and all(scf.trip_count(*each) == 1 for each in zip(*loop.bounds)):
            counters = index_math.values(rewriter.move_to(loop), loop.mixed_lower_bound)
            rewriter.replace(loop, inline_trip(loop, rewriter, counters, loop.outputs))


@interprets(transform.LoopFuseSiblingOp)
def fuse_sibling(op: transform.LoopFuseSiblingOp, state: State) -> list[Payload]:
    moved, host = state.only_op(op.target), state.only_op(op.source)
    with _trying("fuse", moved):
        return [[fuse_siblings(moved, host, state.rewriter)]]


@interprets(transform.LoopOutlineOp)
def outline_each(op: transform.LoopOutlineOp, state: State) -> list[Payload]:
    rounds = []
    for target in state.ops(op.target):
        with _trying("outline", target):
            rounds.append(outline(target, op.func_name, state.symbols, state.rewriter))
    return by_result(rounds)


@interprets(transform.HoistLoopInvariantSubsetsOp)
def hoist_subsets_of_each(op: transform.HoistLoopInvariantSubsetsOp, state: State) -> None:
    for loop in state.targets(op.target, LoopLike, "a loop"):
        if isinstance(loop, ForLoop):
            with suppress(Obstacle):
                hoist_subsets(loop, state.rewriter)


@interprets(transform.ForallToForOp)
def forall_to_loops(op: transform.ForallToForOp, state: State) -> list[Payload]:
    loop = state.only_op(op.target)
    if not isinstance(loop, scf.ForallOp) or loop.rank != len(op.results):
        raise refuse(loop, f"expected an scf.forall of {len(op.results)} induction variables, one for each result")
    return [[each] for each in forall_to_for(loop, state.rewriter.move_to(loop))]


@interprets(transform.ForallToParallelOp)
def forall_to_one_loop(op: transform.ForallToParallelOp, state: State) -> list[Payload]:
    loop = state.only_op(op.target)
    if not isinstance(loop, scf.ForallOp) or loop.results or len(op.results) != 1:
        raise refuse(loop, "expected an scf.forall without shared outputs, and one result")
    return [[forall_to_parallel(loop, state.rewriter)]]


@interprets(transform.ParallelForToNestedForOps)
def parallel_to_loops(op: transform.ParallelForToNestedForOps, state: State) -> list[Payload]:
    loop = state.only_op(op.target)
    if not isinstance(loop, scf.ParallelOp) or len(op.results) != 1:
        raise refuse(loop, "expected an scf.parallel, and one result")
    return [parallel_to_for(loop, state.rewriter)[:1]]


@interprets(transform.TakeAssumedBranchOp)
def take_branch(op: transform.TakeAssumedBranchOp, state: State) -> None:
    for choice in state.targets(op.target, scf.IfOp, "scf.if"):
        if (block := choice.else_block if op.take_else_branch else choice.then_block) is None:
            raise refuse(choice, "requires an scf.if op with a single-block `else` region")
        if state.exists(choice):
            state.rewriter.replace(choice, state.rewriter.move_to(choice).move_body(block))


@interprets(transform.SimplifyBoundedAffineOpsOp)
def simplify_bounded(op: transform.SimplifyBoundedAffineOpsOp, state: State) -> None:
    bounded = []
    for handle, low, high in zip(op.bounded_values, op.lower_bounds, op.upper_bounds):
        for each in state.ops(handle):
            if each.result_types != [index]:
                raise refuse(each, "expected bounded value handle to point to ops with a single index-typed result")
            bounded.append((each.result, low, high))
    for target in state.targets(op.target, ExtremumOp, "affine.min or affine.max"):
        compare, previous, block = Comparisons(target.block), target.prev, target.block
        for value, low, high in bounded:
            compare.assume_at_most(low, compare.of(value))
            compare.assume_at_most(compare.of(value), high)
        narrow_extremum(target, state.rewriter, compare)
        new = previous.next if previous else block.first
        apply_to_ops(state.root, [new] if isinstance(new, MapOp) else [], [*APPLY_PATTERNS, *EXTREMUM_PATTERNS])


@interprets(transform.SimplifyMinMaxAffineOpsOp)
def simplify_extrema(op: transform.SimplifyMinMaxAffineOpsOp, state: State) -> None:
    apply_to_ops(state.root, state.targets(op.target, ExtremumOp, "affine.min or affine.max"), MIN_MAX_PATTERNS)
