"""Moves chosen producers into a loop that exists already."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import DestinationStyle
from pyopt.dialects import linalg, scf, tensor
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.dialects.tensor.slices import SliceInsertion
from pyopt.ir import Operation, Value
from pyopt.ir.diagnostics import report
from pyopt.ir.dominance import Dominance
from pyopt.ir.effects import has_no_effects
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.coverage import Grid, TileLoop, first_value
from pyopt.transforms.linalg.refusal import refuse
from pyopt.transforms.linalg.tile_and_fuse import compute_initial_slice, compute_slice
from pyopt.transforms.linalg.tile_loops import is_tileable, with_destinations
from pyopt.transforms.linalg.tilers import StructuredTiler, Tile


def _is_overwritten(result: Value) -> bool:
    """Whether its elements owe nothing to those of the destination."""
    op = result.op
    if not isinstance(op, linalg.StructuredOp):
        return False
    return not op.reads(op.init_span()[result.index]) and op.output_maps[result.index].is_permutation


def _nest_from(init: Value, loop: TileLoop, at: int) -> list[TileLoop] | None:
    """The loops that do nothing with `init` but hand it down to what `loop` carries at this position, and back up."""
    nest = [loop]
    while (start := loop.operands[at - len(loop.results)]) is not init:
        outer = loop.parent_op
        if not isinstance(outer, scf.ForOp) or start not in outer.iter_args:
            return None
        result, loop, at = loop.results[at], outer, outer.iter_args.index(start)
        if outer.yielded[at] is not result:
            return None
        nest.insert(0, outer)
    return nest


def _still_holds(init: Value, part: tensor.ExtractSliceOp, loop: TileLoop, at: int) -> bool:
    """Whether this part of a carried tensor is still that of `init`, because no other trip writes it."""
    nest, carried = _nest_from(init, loop, at), loop.iter_args[at]
    if nest is None:
        return False
    grid, writes = Grid(*nest), [loop.yielded[at].op] if isinstance(loop, scf.ForOp) else loop.combining_ops
    return grid.may_cover(part) and all(
        isinstance(write, SliceInsertion)
        and (grid.is_same_box(write, part) if write.dest is carried else isinstance(loop, scf.ForallOp))
        for write in writes
    )


def _destination(result: Value, part: tensor.ExtractSliceOp) -> Value:
    """What the loop carries, if that starts as the result's destination and will do as well. It saves a buffer."""
    assert isinstance(result.op, DestinationStyle)
    init, loop = result.op.tied_init(result), part.parent_op
    if not isinstance(loop, TileLoop):
        return init
    for at, carried in enumerate(loop.iter_args):
        if first_value(carried) is first_value(init) and (
            _is_overwritten(result) or (result is part.source and _still_holds(init, part, loop, at))
        ):
            return carried
    return init


def _later_users(part: tensor.ExtractSliceOp, loop: scf.ForallOp, rewriter: Rewriter) -> set[Operation]:
    """The users of a slice's source that can use a result of the loop instead, because its tiles make up the whole."""
    whole, dominance = part.source, Dominance()
    if not isinstance(whole.op, linalg.GenericOp) or not StructuredTiler(whole.op, rewriter).can_tile_result(
        whole.index
    ):
        return set()
    users = {user for user in whole.uses if not loop.contains(user) and dominance.dominates(loop, user)}
    return users if users and Grid(loop).covers(part) else set()


def _compute(part: tensor.ExtractSliceOp, inits: Sequence[Value], rewriter: Rewriter) -> Tile | None:
    """Leaves the slice unused, for a tile of its producer that updates these tensors."""
    assert part.source.op is not None
    copy = rewriter.move_to(part).insert(with_destinations(part.source.op, inits))
    tile = compute_slice(part, copy.results[part.source.index], rewriter)
    rewriter.erase(copy)
    return tile


def _compute_and_yield(part: tensor.ExtractSliceOp, inits: list[Value], loop: scf.ForallOp, rewriter: Rewriter) -> Tile:
    """Also gives the loop a last result, into which the tiles are gathered."""
    whole = part.source
    assert isinstance(whole.op, DestinationStyle)
    loop.outputs = [*loop.outputs, whole.op.tied_init(whole)]
    loop.set_results([*loop.results, Value(whole.type)])
    shared = inits[whole.index] = loop.body.add_argument(whole.type, loop.loc)
    tile = _compute(part, inits, rewriter)
    assert tile is not None
    value = cast_to(rewriter.move_to(part), tile.values[0], tensor.slice_type(whole.tensor_type, part.mixed_sizes))
    rewriter.move_to_start(loop.body.terminator.regions[0].entry)
    rewriter.insert(tensor.ParallelInsertSliceOp.build(value, shared, *part.box))
    return tile


def _fuse_slice(part: tensor.ExtractSliceOp, container: Operation, rewriter: Rewriter) -> Operation | None:
    """For a slice of a producer's result."""
    producer = part.source.op
    tile: Tile | None
    if not is_tileable(producer):
        return None
    inits = [_destination(result, part) for result in producer.results if isinstance(producer, DestinationStyle)]
    if isinstance(container, scf.ForallOp) and (later := _later_users(part, container, rewriter)):
        tile = _compute_and_yield(part, inits, container, rewriter)
        rewriter.replace_uses(part.source, container.results[-1], later.__contains__)
    elif not (tile := _compute(part, inits, rewriter)):
        return None
    rewriter.erase(part)
    return tile.op


def _updated_slices(carried: Value, loop: TileLoop) -> list[tensor.ExtractSliceOp]:
    """All slices of a carried tensor, in order, if each trip reads and replaces just one tile of its own."""
    users = [user for user in carried.uses if not isinstance(user, tensor.DimOp)]
    parts = [user for user in users if isinstance(user, tensor.ExtractSliceOp) and user.parent is loop.body]
    writes = [user for user in users if isinstance(user, SliceInsertion) and user.source is not carried]
    if not parts or len(writes) != 1 or len(users) != len(parts) + 1:
        return []
    (write,), grid = writes, Grid(loop)
    if isinstance(loop, scf.ForOp):
        updated = loop.yielded[loop.iter_args.index(carried)]
        if updated.op is not write or not updated.has_one_use:
            return []
    is_alike = all(grid.is_same_box(part, write) and part.result.type is parts[0].result.type for part in parts)
    return sorted(parts, key=list(loop.body).index) if is_alike and grid.may_cover(write) else []


def _fuse_init(producer: Operation, loop: TileLoop, rewriter: Rewriter) -> Operation | None:
    """For a producer of a tensor that the loop updates slice by slice."""
    if not is_tileable(producer) or not isinstance(producer, DestinationStyle):
        return None
    for at, carried in enumerate(loop.iter_args, len(loop.operands) - len(loop.results)):
        parts = _updated_slices(carried, loop) if loop.operands[at].op is producer else []
        if not parts:
            continue
        first, *others = parts
        for other in others:
            rewriter.replace(other, first.result)
        if tile := compute_initial_slice(first, loop, at, rewriter):
            rewriter.erase(first)
            return tile.op
    return None


def _fuse_one_use(producer: Operation, container: Operation, rewriter: Rewriter) -> Operation | None:
    """Gives the op that now computes inside `container` what one user there needs."""
    users = [user for result in producer.results for user in result.uses if container.contains(user)]
    for part in [user for user in users if isinstance(user, tensor.ExtractSliceOp) and user.source.op is producer]:
        if new := _fuse_slice(part, container, rewriter):
            return new
    if isinstance(container, TileLoop) and (new := _fuse_init(producer, container, rewriter)):
        return new
    for user in users:
        if user is not container:
            point = user.parent_op if isinstance(user.parent_op, scf.InParallelOp) else user
            copy = rewriter.move_to(point).clone(producer)
            user.set_operands([copy.results[each.index] if each.op is producer else each for each in user.operands])
            return copy
    return None


def _check_producer(producer: Operation, container: Operation) -> None:
    is_trusted = not producer.is_registered and not producer.regions
    if not (is_trusted or has_no_effects(producer)) or container.contains(producer) or producer.contains(container):
        raise refuse(producer, "only an op outside the loop that touches no memory can be fused")
    if is_trusted:
        report(
            f"'{producer.name}' is unregistered, and is fused on the assumption that it has no effects", producer.loc
        )


def fuse_into(producers: Sequence[Operation], container: Operation, rewriter: Rewriter) -> list[Operation]:
    """Gives the new ops: a tile for each slice of a producer inside `container`, and a copy for each other use."""
    unfused = dict.fromkeys(producers)
    producers = list(unfused)
    for producer in producers:
        _check_producer(producer, container)
    fused: list[Operation] = []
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
