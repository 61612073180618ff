"""Computes, inside a loop, the slices of other ops' results that the loop uses."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence

from pyopt.define import DestinationStyle
from pyopt.dialects import scf, tensor
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.dialects.common.structured import CountedLoop
from pyopt.dialects.tensor.rewrites import EXTRACT_SLICE_PATTERNS
from pyopt.ir import Operation, Value
from pyopt.ir.effects import has_no_effects, is_dead
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.tile_loops import Tiled, is_tileable, tiler_for, with_destinations
from pyopt.transforms.linalg.tilers import Tile
from pyopt.transforms.tensor.bubbling import BUBBLE_UP_SLICES
from pyopt.transforms.tensor.subsets import slice_of_slice


def compute_slice(part: tensor.ExtractSliceOp, result: Value, rewriter: Rewriter) -> Tile | None:
    """Makes the users of a slice use a new tile of `result`, which has the same elements as the slice's source."""
    if not is_tileable(result.op) or not part.has_unit_strides:
        return None
    sizes = part.mixed_sizes
    rewriter.move_to(part).loc = result.op.loc
    tile = tiler_for(result.op, rewriter).result_tile(result.index, part.mixed_offsets, sizes)
    if tile is None:
        return None
    value = cast_to(rewriter, tile.values[0], tensor.slice_type(part.source.tensor_type, sizes))
    if part.dropped_dims:
        value = rewriter(part.build(value, [0] * len(sizes), sizes, [1] * len(sizes), part.result.type))
    rewriter.replace_uses(part.result, value)
    return tile


def compute_initial_slice(part: tensor.ExtractSliceOp, loop: Operation, at: int, rewriter: Rewriter) -> Tile | None:
    """For a slice of the tensor that a loop carries, whose first value is its operand number `at`.

    The loop then starts from the producer's destination, so its slices must cover the tensor, each element once.
    """
    result = loop.operands[at]
    producer = result.op
    if producer is None or not has_no_effects(producer):
        return None
    is_update = isinstance(producer, DestinationStyle)
    inits = [producer.tied_init(each) for each in producer.results] if isinstance(producer, DestinationStyle) else []
    carried = [part.source if each == result.index else init for each, init in enumerate(inits)]
    tile = _compute_from_copy(part, with_destinations(producer, carried), result.index, rewriter)
    if tile and is_update:
        loop.set_operand(at, inits[result.index])
    return tile


def _compute_from_copy(part: tensor.ExtractSliceOp, copy: Operation, result: int, rewriter: Rewriter) -> Tile | None:
    """Where the copy cannot be tiled it stays, unused, with a slice of it: MLIR leaves the same."""
    rewriter.move_to(part).insert(copy)
    tile = compute_slice(part, copy.results[result], rewriter)
    if tile:
        rewriter.erase(copy)
    else:
        rewriter.clone(part, {part.source: copy.results[result]})
    return tile


class _SliceSimplifier(Rewriter):
    """Simplifies some slices and the ops that this makes, and leaves all other ops as they are."""

    def __init__(self) -> None:
        super().__init__()
        self.patterns = [*EXTRACT_SLICE_PATTERNS, slice_of_slice, *BUBBLE_UP_SLICES]
        self.seen: dict[Operation, None] = {}
        self.pending: list[Operation] = []

    def inserted(self, op: Operation) -> None:
        self.seen[op] = None
        self.pending.append(op)

    def modified(self, op: Operation) -> None:
        if op in self.seen:
            self.pending.append(op)

    def erasing(self, op: Operation) -> None:
        self.pending += [value.op for value in op.operands if value.op is not None and value.op in self.seen]

    def simplify(self, slices: Iterable[Operation]) -> list[tensor.ExtractSliceOp]:
        """Gives the slices that are left, old and new."""
        self.seen = dict.fromkeys(slices)
        self.pending = list(self.seen)
        while self.pending:
            op = self.pending.pop()
            if op.parent is None:
                continue
            if is_dead(op):
                self.erase(op)
            elif not self.fold(op) and isinstance(op, tensor.ExtractSliceOp):
                any(rule.function(op, self.move_to(op)) for rule in self.patterns)
        return [op for op in self.seen if op.parent is not None and isinstance(op, tensor.ExtractSliceOp)]


def fuse_producers(tiled: Tiled, writes_apart: Sequence[bool], rewriter: Rewriter, simplify: bool = False) -> None:
    """Fuses the producers of a tile's operands, and theirs in turn.

    `writes_apart` says for each result whether the tiles divide it among them. Otherwise several update the same
    part, as along a reduction, and what gives it its first value must stay outside.
    """
    if not tiled.loops:
        return
    outer, inner = tiled.loops[0], tiled.loops[-1]
    carried = {value: at for at, value in enumerate(_carried(inner))}
    prepare = _SliceSimplifier().simplify if simplify else list
    pending = deque(prepare(tiled.tile.slices))
    producers: list[Operation] = []
    while pending:
        part = pending.popleft()
        source, tile = part.source, None
        if part.parent is None:
            continue
        if source in carried:
            at = len(outer.operands) - len(carried) + carried[source]
            producer = outer.operands[at].op
            if writes_apart[carried[source]]:
                tile = compute_initial_slice(part, outer, at, rewriter)
        elif (producer := source.op) is not None and has_no_effects(producer):
            tile = _compute_from_copy(part, producer.clone(), source.index, rewriter)
        if tile and producer:
            producers.append(producer)
            pending += prepare(tile.slices)
    for producer in producers:
        if producer.parent is not None and producer.is_unused:
            rewriter.erase(producer)


def _carried(loop: Operation) -> Sequence[Value]:
    return loop.iter_args if isinstance(loop, CountedLoop | scf.ForallOp) else ()
