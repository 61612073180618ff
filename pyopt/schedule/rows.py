"""Runs a chain of ops that works row by row, such as a softmax, on one row at a time, so the row stays in cache."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import linalg, scf, tensor
from pyopt.dialects.scf import building
from pyopt.ir import UNIT, Mixed, Operation, Value
from pyopt.ir.effects import has_no_effects
from pyopt.passes.base import TuningPass
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.tiling import slice_of, tile_of

_MOST_OPS = 32


class FuseRows(TuningPass, name="schedule-fuse-rows"):
    """Tile the reductions along rows and the elementwise ops around them into one loop over the rows."""

    def run(self, op: Operation) -> None:
        for last in reversed(list(op.find(linalg.GenericOp))):
            if last.parent is not None and _is_candidate(last):
                ranks = range(last.results[0].tensor_type.rank, 0, -1)
                for rank in ranks:
                    chain = _chain(last, rank)
                    if _is_worthwhile(chain, rank):
                        _fuse(chain, rank)
                        break


def _is_candidate(op: Operation | None) -> bool:
    return (
        isinstance(op, linalg.GenericOp)
        and len(op.results) == 1
        and all(map.is_projected_permutation_with_zeros() for map in op.indexing_maps)
        and op.output_maps[0].is_projected_permutation
        and set(op.parallel_loops) == set(op.output_maps[0].dim_positions)
        and 0 not in op.known_loop_ranges
        and (op.is_all_parallel or op.reads(len(op.inputs)))  # Or an empty reduction would lose its init.
        and has_no_effects(op)
        and not ((roles := linalg.match_contraction(op)) and (roles.m or roles.n))
    )


def _row_loops(op: linalg.GenericOp, rank: int) -> list[int] | None:
    """The loops of the first `rank` dimensions of the result, unless that would cut across some operand's memory."""
    loops = [loop for loop in op.output_maps[0].dim_positions[:rank] if loop in op.parallel_loops]
    if len(loops) < rank:
        return None
    for map, shape in zip(op.indexing_maps, op.operand_shapes):
        moving = [loop for loop, size in zip(map.dim_positions, shape) if size != 1]
        if moving and moving[-1] in loops and not set(moving) <= set(loops):
            return None
    return loops


def _chain(last: linalg.GenericOp, rank: int) -> list[linalg.GenericOp]:
    """`last` and the producers of which only the chain uses only the same row, each after those that it uses."""
    if _row_loops(last, rank) is None:
        return []
    chain = [last]
    for consumer in chain:
        for value in consumer.operands:
            producer = value.op
            if len(chain) == _MOST_OPS or producer in chain or not _is_candidate(producer):
                continue
            assert isinstance(producer, linalg.GenericOp)
            has_rows = producer.parent is last.parent and _row_loops(producer, rank) is not None
            if has_rows and all(user in chain and _uses_own_row(user, value, rank) for user in value.uses):
                chain.append(producer)
    return chain[::-1]


def _uses_own_row(op: Operation, value: Value, rank: int) -> bool:
    assert isinstance(op, linalg.GenericOp)
    loops = _row_loops(op, rank) or []
    for operand, map in zip(op.operands, op.indexing_maps):
        if operand is value:
            used = map.dim_positions
            same = all(
                mine == theirs or (mine is None and op.known_loop_ranges[theirs] == 1)
                for mine, theirs in zip(used, loops)
            )
            if not same or not set(used[rank:]).isdisjoint(loops):
                return False
    return True


def _is_worthwhile(chain: Sequence[linalg.GenericOp], rank: int) -> bool:
    """It is if there are several rows, and several ops that each go through a whole row."""
    sweeps = [
        op for op in chain if any(map(linalg.container, op.operand_types[: len(op.inputs)])) and op.num_loops > rank
    ]
    return len(sweeps) > 1 and any(size != 1 for size in chain[-1].results[0].tensor_type.shape[:rank])


def _extents(rewriter: Rewriter, chain: Sequence[linalg.GenericOp]) -> dict[linalg.GenericOp, list[Mixed]]:
    """The trip counts of each op. None is taken from a result of the chain, as that would keep the result alive."""
    extents: dict[linalg.GenericOp, list[Mixed]] = {}

    def size(value: Value, dim: int) -> Mixed:
        producer = value.producer(linalg.GenericOp)
        if producer is None or producer not in extents:
            return tensor.size_of(rewriter, value, dim)
        loop = producer.output_maps[0].dim_positions[dim]
        assert loop is not None
        return extents[producer][loop]

    for op in chain:
        extents[op] = [size(op.operands[at], dim) for at, dim in op.loop_sources]
    return extents


def _fuse(chain: Sequence[linalg.GenericOp], rank: int) -> None:
    last = chain[-1]
    rewriter = Rewriter(last)
    extents = _extents(rewriter, chain)
    rows = [extents[last][loop] for loop in _row_loops(last, rank) or ()]
    shape = [extents[last][loop] for loop in last.output_maps[0].dim_positions if loop is not None]
    is_overwritten = last.outputs[0].op in chain or not last.reads(len(last.inputs))
    whole = (
        rewriter(tensor.EmptyOp.build(shape, last.results[0].tensor_type.element))
        if is_overwritten
        else last.outputs[0]
    )
    row_shape = [*[1] * rank, *shape[rank:]]

    def one_row(row: list[Mixed], carried: Sequence[Value]) -> list[Value]:
        start = [*row, *[0] * (len(shape) - rank)]
        tiles: dict[Value, Value] = {}
        for op in chain:
            at_row = dict(zip(_row_loops(op, rank) or (), row))
            offsets = [at_row.get(loop) for loop in range(op.num_loops)]
            sizes = [1 if loop in at_row else extent for loop, extent in enumerate(extents[op])]
            given = {at: tiles[operand] for at, operand in enumerate(op.operands) if operand in tiles}
            init = len(op.inputs)
            if op is last and init not in given:
                given[init] = slice_of(rewriter, carried[0], start, row_shape)
            elif not op.reads(init):
                dims = [sizes[loop] for loop in op.output_maps[0].dim_positions if loop is not None]
                given[init] = rewriter(tensor.EmptyOp.build(dims, op.results[0].tensor_type.element))
            tiles[op.results[0]] = tile_of(rewriter, op, offsets, sizes, given).result
        tile = tiles[last.results[0]]
        return [
            rewriter(
                tensor.InsertSliceOp.build(tile, carried[0], start, tensor.sizes_of(rewriter, tile), [1] * len(shape))
            )
        ]

    (result,) = building.repeat_nest(rewriter, rows, [whole], one_row)
    if result is not whole and isinstance(result.op, scf.ForOp):
        result.op.attrs[scf.INDEPENDENT] = UNIT
    if result.type is not last.results[0].type:
        result = rewriter(tensor.CastOp(result, type=last.results[0].type))
    rewriter.replace(last, result)
    for op in reversed(chain[:-1]):
        if op.is_unused:
            op.erase()
