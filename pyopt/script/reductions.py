"""Runs the steps that tile and split reductions."""

from __future__ import annotations

from pyopt.dialects import arith, linalg, scf
from pyopt.dialects.transform.reductions import SplitReductionOp, TileReductionUsingForallOp, TileReductionUsingForOp
from pyopt.ir import Operation, Value
from pyopt.passes.base import warn_unused
from pyopt.script.control import by_result
from pyopt.script.state import Payload, State, interprets
from pyopt.script.targets import require_mapping, structured_ops
from pyopt.transforms.linalg.partial_reductions import PartialReduction, ReductionByLanes, ReductionByThreads
from pyopt.transforms.linalg.refusal import Refusal, refuse
from pyopt.transforms.linalg.split_reduction import split_reduction, split_reduction_by_scaling
from pyopt.transforms.linalg.tile_loops import Tiled


def _reorderable(handle: Value, state: State) -> list[linalg.StructuredOp]:
    targets = structured_ops(handle, state)
    for target in targets if state.manager.settings.exact_floats else ():
        if any(isinstance(value.op, arith.AddFOp | arith.MulFOp) for value in target.yielded):
            raise refuse(target, "a reduction in parts is rounded differently, which --exact-floats forbids")
    return targets


def _targets(op: TileReductionUsingForOp | TileReductionUsingForallOp, state: State) -> list[linalg.StructuredOp]:
    targets = _reorderable(op.target, state)
    for target in targets:
        if (count := 2 * len(target.outputs) + 2) != len(op.results):
            raise refuse(target, f"expected {count} results: each fill, the tile, each merge and the loop")
    return targets


def _new_ops(tiling: PartialReduction, tiled: Tiled) -> list[Operation]:
    return [*tiling.fills, tiled.tile.op, *tiling.merges, tiled.loops[0]]


@interprets(TileReductionUsingForOp)
def tile_reduction_using_for(op: TileReductionUsingForOp, state: State) -> list[Payload]:
    rounds = []
    for target in _targets(op, state):
        tiling = ReductionByLanes(target, state.rewriter, op.tile_sizes, op.reduction_dims)
        rounds.append(_new_ops(tiling, tiling.with_for_loops()))
    return by_result(rounds)


@interprets(TileReductionUsingForallOp)
def tile_reduction_using_forall(op: TileReductionUsingForallOp, state: State) -> list[Payload]:
    if op.num_threads and op.tile_sizes:
        warn_unused(f"'tile_sizes' of '{op.name}' has no effect: 'num_threads' decides, as in MLIR", op.loc)
    sizes, rounds = op.num_threads or op.tile_sizes, []
    for target in _targets(op, state):
        require_mapping(op.mapping, sizes, target)
        tiling = ReductionByThreads(target, state.rewriter, sizes, op.reduction_dims)
        tiled = tiling.with_threads() if op.num_threads else tiling.with_forall()
        assert isinstance(tiled.loops[0], scf.ForallOp)
        tiled.loops[0].mapping = op.mapping
        rounds.append(_new_ops(tiling, tiled))
    return by_result(rounds)


@interprets(SplitReductionOp)
def split_each_reduction(op: SplitReductionOp, state: State) -> list[Payload]:
    targets, options = _reorderable(op.target, state), (state.rewriter, op.split_factor, op.insert_split_dimension)
    if not op.use_scaling_algorithm:
        return by_result(split_reduction(target, *options, op.inner_parallel, op.use_alloc) for target in targets)
    if op.inner_parallel:
        raise Refusal("expected at most one of inner_parallel and use_scaling_algorithm")
    return by_result(split_reduction_by_scaling(target, *options, op.use_alloc) for target in targets)
