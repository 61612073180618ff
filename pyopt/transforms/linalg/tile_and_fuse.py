"""Computes, inside a loop, the slices of other ops' results that the loop uses."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence

from pyopt.analysis.value_bounds import ValueBounds
from pyopt.define import DestinationStyle
from pyopt.dialects import affine, scf, tensor
from pyopt.dialects.common.mixed import known
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.dialects.common.structured import CountedLoop
from pyopt.dialects.tensor.rewrites import EXTRACT_SLICE_PATTERNS
from pyopt.ir import DYNAMIC, Operation, Value
from pyopt.ir.effects import has_no_effects, is_dead
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.refusal import refuse
from pyopt.transforms.linalg.slices import BUBBLE_UP_SLICES, slice_of_slice
from pyopt.transforms.linalg.tile_loops import Tiled, is_tileable, tiler_for, with_destinations
from pyopt.transforms.linalg.tilers import Tile


def compute_slice(part: tensor.ExtractSliceOp, result: Value, rewriter: Rewriter) -> Tile | None:
    """Makes the users of a slice use a new tile of `result`, which has the same elements as the slice's source."""
    if not is_tileable(result.op) or not part.has_unit_strides:
        return None
    sizes = part.mixed_sizes
    tile = tiler_for(result.op, rewriter.move_to(part)).result_tile(result.index, part.mixed_offsets, sizes)
    if tile is None:
        return None
    value = cast_to(rewriter, tile.values[0], tensor.slice_type(part.source.tensor_type, sizes))
    if part.dropped_dims:
        value = rewriter(part.build(value, [0] * len(sizes), sizes, [1] * len(sizes), part.result.type))
    rewriter.replace_uses(part.result, value)
    return tile


def _compute_initial_slice(part: tensor.ExtractSliceOp, loop: Operation, at: int, rewriter: Rewriter) -> Tile | None:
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
                tile = _compute_initial_slice(part, outer, at, rewriter)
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


def _covers_once(part: tensor.ExtractSliceOp, loop: scf.ForOp | scf.ForallOp) -> bool:
    """Whether the slice moves as tiling makes it: each counter steps along a dimension of its own, from end to end."""
    counters = list(loop.induction_variables())
    for offset, size, extent in zip(part.mixed_offsets, part.mixed_sizes, part.source.tensor_type.shape):
        (first, last), most = ValueBounds().of(offset), ValueBounds().of(size)[1]
        if first != 0 or (extent != DYNAMIC and last is not None and most is not None and last + most < extent):
            return False
        if isinstance(offset, Value) and known(offset) is None:
            inputs = offset.op.operands if isinstance(offset.op, affine.AffineApplyOp) else [offset]
            used = [counter for counter in counters if counter in inputs]
            if len(used) != 1 or (most is not None and ValueBounds().divisor(offset) not in (1, most)):
                return False
            counters.remove(used[0])
    return not counters


def _fuse_init(producer: Operation, loop: scf.ForOp | scf.ForallOp, rewriter: Rewriter) -> Operation | None:
    """For a producer of a tensor that the loop updates slice by slice."""
    if not is_tileable(producer) or not isinstance(producer, DestinationStyle):
        return None
    for at, value in enumerate(loop.iter_args, len(loop.operands) - len(loop.results)):
        parts = [user for user in value.uses if isinstance(user, tensor.ExtractSliceOp)]
        is_updated = loop.operands[at].op is producer and len(parts) == 1 and len(value.uses) == 2
        if (
            is_updated
            and _covers_once(parts[0], loop)
            and (tile := _compute_initial_slice(parts[0], loop, at, rewriter))
        ):
            rewriter.erase(parts[0])
            return tile.op
    return None


def _fuse_one_use(producer: Operation, container: Operation, rewriter: Rewriter) -> Operation | None:
    """Gives the op that now computes inside `container` what one user there needs."""
    users = {user: result for result in producer.results for user in result.uses if container.contains(user)}
    for user, result in users.items():
        if isinstance(user, tensor.ExtractSliceOp) and (tile := compute_slice(user, result, rewriter)):
            rewriter.erase(user)
            return tile.op
    if isinstance(container, scf.ForOp | scf.ForallOp) and (new := _fuse_init(producer, container, rewriter)):
        return new
    for user in users:
        if user is not container:
            point = user.parent_op if isinstance(user.parent_op, scf.InParallelOp) else user
            copy = rewriter.move_to(point).clone(producer)
            user.set_operands([copy.results[each.index] if each.op is producer else each for each in user.operands])
            return copy
    return None


def fuse_into(producers: Sequence[Operation], container: Operation, rewriter: Rewriter) -> list[Operation]:
    """Gives the new ops: a tile for each slice of a producer inside `container`, and a copy for each other use."""
    for producer in producers:
        if not has_no_effects(producer) or container.contains(producer) or producer.contains(container):
            raise refuse(producer, "only an op outside the loop that touches no memory can be fused")
    fused: list[Operation] = []
    unfused = dict.fromkeys(producers)
    while True:
        count = len(fused)
        for producer in producers:
            while new := _fuse_one_use(producer, container, rewriter):
                fused.append(new)
                unfused.pop(producer, None)
        if len(fused) == count:
            break
    if unfused:
        raise refuse(next(iter(unfused)), "could not find next producer to fuse into container")
    return fused
