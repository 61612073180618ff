"""Runs the steps that cut an op in parts, and those that choose the sizes."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, linalg
from pyopt.dialects.common.mixed import known
from pyopt.dialects.transform.splitting import (
    ChoosingSizes,
    ContinuousTileSizesOp,
    MultiTileSizesOp,
    ScalarizeOp,
    SplitOp,
)
from pyopt.dialects.transform.types import ParamHandleType, ParamType
from pyopt.ir import DYNAMIC, IntegerAttr, Mixed, Operation, Value, i64
from pyopt.script.control import joined
from pyopt.script.state import Payload, State, interprets
from pyopt.script.targets import available_sizes, structured_ops
from pyopt.transforms.linalg.refusal import Refusal, refuse
from pyopt.transforms.linalg.splitting import check_split, split, tiler_along
from pyopt.transforms.linalg.tile_loops import LoopTiling
from pyopt.transforms.linalg.tile_sizes import MultiTileSizes, continuous_tile_sizes
from pyopt.transforms.linalg.tiling import apply_op


@interprets(SplitOp)
def split_each(op: SplitOp, state: State) -> list[Payload]:
    targets = structured_ops(op.target, state)
    if op.multiway and len(targets) != 1:
        raise Refusal(f"a multiway split takes one target, but the handle has {len(targets)}")
    points = state.indices(op.dynamic_chunk_sizes) if op.dynamic_chunk_sizes else [op.static_chunk_sizes] * len(targets)
    if not op.multiway and len(points) != len(targets):
        raise Refusal(f"expected as many split points ({len(points)}) as target ops ({len(targets)})")
    cuts = list(zip(targets * len(points) if op.multiway else targets, points))
    for target, point in cuts:
        check_split(target, op.dimension, available_sizes([point], target)[0], state.rewriter)
    if op.multiway:
        return [_split_many_ways(targets[0], op.dimension, points, state)]
    pairs = [split(target, op.dimension, point, state.rewriter) for target, point in cuts]
    seconds = [second for _, second in pairs if second]
    if whole := next((first for first, second in pairs if seconds and not second), None):
        raise refuse(whole, "this target ends before its split point, while others have a second part")
    return [[*(first for first, _ in pairs), *seconds]]


def _split_many_ways(target: Operation, loop: int, sizes: Sequence[Mixed], state: State) -> list[Operation]:
    parts = [target]
    for size in sizes:
        parts[-1], rest = split(parts[-1], loop, size, state.rewriter)
        if rest is None:
            break
        parts.append(rest)
    return parts


def _static_extent(op: ChoosingSizes, target: Operation, state: State) -> int | None:
    """Checks the step, and changes nothing. Only a structured op is known to have a static extent."""
    if op.target_size <= 0:
        raise Refusal("expected a positive target_size")
    tiler_along(target, op.dimension, state.rewriter)
    extent = target.known_loop_ranges[op.dimension] if isinstance(target, linalg.StructuredOp) else DYNAMIC
    if extent == DYNAMIC and _gives_parameters(op):
        raise refuse(target, "a loop of dynamic size has no constant tile sizes; ask for handles to ops instead")
    return None if extent == DYNAMIC else extent


def _gives_parameters(op: ChoosingSizes) -> bool:
    return isinstance(op.results[0].type, ParamHandleType)


def _parameters(op: ChoosingSizes, numbers: Sequence[int]) -> list[IntegerAttr]:
    type = op.results[0].type
    attrs = [IntegerAttr(number, type.integer if isinstance(type, ParamType) else i64) for number in numbers]
    if [attr.value for attr in attrs] != list(numbers):
        raise Refusal(f"the sizes {list(numbers)} do not fit a '{type}'")
    return attrs


def _extent(op: ChoosingSizes, target: Operation, state: State) -> Value:
    return arith.as_value(state.rewriter, tiler_along(target, op.dimension, state.rewriter).extents()[op.dimension])


def _definitions(values: Sequence[Value]) -> list[Operation]:
    return [value.op for value in values if value.op]


@interprets(MultiTileSizesOp)
def multitile_sizes(op: MultiTileSizesOp, state: State) -> list[Payload]:
    if op.divisor <= 0:
        raise Refusal("expected a positive divisor")
    rounds = []
    for target in state.ops(op.target):
        extent = _static_extent(op, target, state)
        sizes = MultiTileSizes.of(op.target_size, op.divisor)
        numbers = [] if extent is None else sizes.numbers(extent)
        if numbers is None:
            raise refuse(target, f"no tiles whose sizes are multiples of {op.divisor} cover a loop of {extent}")
        found: Payload
        if _gives_parameters(op):
            found = _parameters(op, numbers)
        else:
            found = _definitions(sizes.values(state.rewriter, _extent(op, target, state)))
        rounds.append([[entity] for entity in found])
    return joined(rounds)


@interprets(ContinuousTileSizesOp)
def continuous_sizes(op: ContinuousTileSizesOp, state: State) -> list[Payload]:
    target, rewriter = state.only_op(op.target), state.rewriter
    extent = _static_extent(op, target, state)
    if _gives_parameters(op):
        chunks = continuous_tile_sizes(op.target_size, extent)
        return [
            _parameters(op, list(chunks)),
            _parameters(op, [each.evaluate((), [extent]) or 0 for each in chunks.values()]),
        ]
    whole = _extent(op, target, state)
    chunks = continuous_tile_sizes(op.target_size, known(whole))
    sizes = [arith.constant(rewriter, size) for size in chunks]
    return [_definitions(sizes), _definitions([apply_op(rewriter, chunk, [whole]) for chunk in chunks.values()])]


@interprets(ScalarizeOp)
def scalarize(op: ScalarizeOp, state: State) -> list[Payload]:
    tiles = []
    for target in structured_ops(op.target, state):
        sizes = [int(extent == DYNAMIC) for extent in target.static_loop_ranges]
        tiles.append(LoopTiling(target, state.rewriter, sizes).with_for_loops().tile.op if any(sizes) else target)
    return [tiles]
