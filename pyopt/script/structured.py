"""Runs the steps that rewrite structured ops."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.conversion.linalg_to_loops import lower_to_loops
from pyopt.dialects import arith, linalg, scf, transform, vector
from pyopt.dialects.common.mixed import known
from pyopt.dialects.transform.structured import DecomposeInterfaceOp, DecomposeOp
from pyopt.ir import Error, Mixed, Operation
from pyopt.passes.base import warn_unused
from pyopt.script.control import by_result
from pyopt.script.state import Payload, State, interprets
from pyopt.script.targets import available_sizes, constant_sizes, require_mapping, structured_ops
from pyopt.transforms.linalg.decompose import spell_softmax
from pyopt.transforms.linalg.downscale import downscale
from pyopt.transforms.linalg.fuse_into import fuse_into
from pyopt.transforms.linalg.generalize import generalize
from pyopt.transforms.linalg.interchange import interchange
from pyopt.transforms.linalg.refusal import refuse
from pyopt.transforms.linalg.specialize import specialize
from pyopt.transforms.linalg.tile_and_fuse import fuse_producers
from pyopt.transforms.linalg.tile_loops import LoopTiling, Tiled, normalize_forall, tiler_for


@interprets(transform.GeneralizeOp)
def generalize_each(op: transform.GeneralizeOp, state: State) -> list[Payload]:
    return [[generalize(target, state.rewriter) for target in structured_ops(op.target, state)]]


@interprets(transform.SpecializeOp)
def specialize_each(op: transform.SpecializeOp, state: State) -> list[Payload]:
    found = []
    for target in structured_ops(op.target, state):
        named = specialize(target, state.rewriter) if isinstance(target, linalg.GenericOp) else target
        if named is None:
            raise refuse(target, "transform.structured.specialize failed to apply")
        found.append(named)
    return [found]


@interprets(DecomposeOp)
def decompose(op: DecomposeOp, state: State) -> list[Payload]:
    return [[downscale(target, state.rewriter) for target in structured_ops(op.target, state)]]


@interprets(DecomposeInterfaceOp)
def decompose_interface(op: DecomposeInterfaceOp, state: State) -> list[Payload]:
    found = []
    for target in state.targets(op.target, linalg.SoftmaxOp, "a decomposable op"):
        last = spell_softmax(target, state.rewriter.move_to(target))
        if last is None:
            raise refuse(target, "expected floats, either all in tensors or all in buffers")
        found.append(last)
    return [found]


@interprets(transform.InterchangeOp)
def interchange_each(op: transform.InterchangeOp, state: State) -> list[Payload]:
    targets = state.targets(op.target, linalg.GenericOp, "linalg.generic")
    for target in targets if op.iterator_interchange else ():
        interchange(target, op.iterator_interchange, state.rewriter)
    return [targets]


@interprets(transform.ConvertToLoopsOp)
def convert_to_loops(op: transform.ConvertToLoopsOp, state: State) -> list[Payload]:
    loops = []
    for target in structured_ops(op.target, state):
        if not target.has_buffer_semantics:
            raise refuse(target, "expected the target to work on buffers")
        loops += lower_to_loops(target, state.rewriter.move_to(target))
    return [loops]


# Tiling and fusion


def _tile_and_loops(tiled: Tiled, op: Operation) -> list[Operation | None]:
    """A size from a parameter may be 0, and then its result has no loop."""
    missing = len(op.results) - 1 - len(tiled.loops)
    return [tiled.tile.op, *tiled.loops, *[None] * missing]


def _sizes_that_apply(op: Operation, sizes: Sequence[Mixed], target: Operation, state: State) -> Sequence[Mixed]:
    """One step may tile targets of several ranks."""
    count = tiler_for(target, state.rewriter).num_loops
    if any(known(size) != 0 for size in sizes[count:]):
        warn_unused(f"only {count} of the {len(sizes)} sizes have an effect: '{target.name}' has no more loops", op.loc)
    return sizes[:count]


@interprets(transform.TileUsingForOp)
def tile_using_for(op: transform.TileUsingForOp, state: State) -> list[Payload]:
    targets, rewriter, rounds = state.ops(op.target), state.rewriter, []
    for at, target in enumerate(targets):
        sizes = available_sizes(state.sizes(op.static_sizes, op.dynamic_sizes, at, len(targets)), target)
        tiling = LoopTiling(target, rewriter, sizes, op.interchange)
        for loop in sorted(tiling.split):
            if op.scalable_sizes[loop]:
                size = arith.as_value(rewriter, sizes[loop])
                tiling.sizes[loop] = rewriter(arith.MulIOp(size, rewriter(vector.VectorScaleOp())))
        rounds.append(_tile_and_loops(tiling.with_for_loops(), op))
    return by_result(rounds)


@interprets(transform.TileUsingForallOp)
def tile_using_forall(op: transform.TileUsingForallOp, state: State) -> list[Payload]:
    packed, rounds = op.packed_num_threads or op.packed_tile_sizes, []
    static, dynamic = op.static_num_threads or op.static_tile_sizes, op.num_threads or op.tile_sizes
    sizes = state.indices(packed) if packed else state.sizes(static, dynamic)
    for target in state.ops(op.target):
        used = _sizes_that_apply(op, available_sizes(sizes, target), target, state)
        require_mapping(op.mapping, used, target)
        tiling = LoopTiling(target, state.rewriter, used)
        tiled = tiling.with_threads() if op.static_num_threads or op.packed_num_threads else tiling.with_forall()
        for loop in tiled.loops:
            assert isinstance(loop, scf.ForallOp)
            normalize_forall(loop, state.rewriter)
            loop.mapping = op.mapping
        rounds.append(_tile_and_loops(tiled, op))
    return by_result(rounds)


@interprets(transform.FuseOp)
def fuse(op: transform.FuseOp, state: State) -> list[Payload]:
    sizes, rounds = state.sizes(op.static_tile_sizes, op.tile_sizes), []
    order = constant_sizes(state.sizes(op.static_tile_interchange, op.tile_interchange), "the interchange")
    for target in state.ops(op.target):
        if not state.exists(target):
            raise refuse(target, "the target has already been fused into another")
        tiling = LoopTiling(
            target, state.rewriter, _sizes_that_apply(op, available_sizes(sizes, target), target, state), order
        )
        apart = [all(tiling.tiler.writes_apart(loop, each.index) for loop in tiling.split) for each in target.results]
        tiled = tiling.with_forall() if op.use_forall else tiling.with_for_loops()
        fuse_producers(tiled, apart, state.rewriter, op.apply_cleanup)
        rounds.append(_tile_and_loops(tiled, op))
    return by_result(rounds)


@interprets(transform.FuseIntoContainingOp)
def fuse_into_containing(op: transform.FuseIntoContainingOp, state: State) -> list[Payload]:
    containers = state.ops(op.containing_op)
    if len(containers) != 1:
        raise Error(f"requires exactly one containing_op handle (got {len(containers)})")
    return [fuse_into(state.ops(op.producer_op), containers[0], state.rewriter), containers]
