"""Runs two matrix products, and the ops between them, on one block of rows at a time.

Attention is such a chain: its scores are far larger than what it reads and writes, and this way they stay in cache.
Each element is computed as before, from a whole row.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from pyopt.dialects import linalg, scf, tensor
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.dialects.scf import building
from pyopt.ir import DYNAMIC, UNIT, Builder, Mixed, Operation, Value, bit_width
from pyopt.ir.effects import erase_dead_ops, has_no_effects
from pyopt.passes.base import TuningPass
from pyopt.passes.target import Target
from pyopt.rewrite import Rewriter
from pyopt.schedule.graph.destinations import first_init
from pyopt.schedule.graph.products import has_direct_maps, is_lone, is_product
from pyopt.schedule.spans import likely
from pyopt.transforms.linalg.tiling import slice_of, tile_of, tile_size

BLOCKS = "schedule.blocks"
"""Marks a loop over the tiles of a chain. What it reads at a fixed place exists, and does not change."""

_ROW_MULTIPLE = 12
"""Most register tiles have a number of rows that divides this."""
_MOST_OPS = 48

Chain = dict[linalg.GenericOp, list[int]]
"""For each op, users first: its own loops that stand for the tiled ones, or for the first few of them."""


class TileProducts(TuningPass, name="schedule-tile-products"):
    """Tile two products and the ops between them by batches and blocks of rows, if they hand on a large tensor."""

    def run(self, op: Operation) -> None:
        room = Target.of(self.settings).l2_bytes // 4  # The packed columns take up to a half.
        links = [(each, at) for each in op.find(linalg.GenericOp) if is_product(each) for at in (0, 1)]
        # A product can be in one chain only, so the largest tensors come first.
        links.sort(key=lambda link: -math.prod(likely(link[0].operand_shapes[link[1]])))
        for product, at in links:
            if product.parent is not None and _can_tile(product) and (found := _best_chain(product, at, room)):
                _Nest(*found).emit()
        erase_dead_ops(op)


def _can_tile(op: linalg.GenericOp) -> bool:
    return (
        has_direct_maps(op)
        and set(op.parallel_loops) == set(op.output_maps[0].dim_positions)
        and 0 not in op.known_loop_ranges
        and (op.is_all_parallel or op.reads(len(op.inputs)))
        and has_no_effects(op)
    )


# What to tile


def _best_chain(product: linalg.GenericOp, link: int, room: int) -> tuple[Chain, list[int]] | None:
    """The chain that gives input number `link` of a product, and the steps of as many loops as all of it has."""
    steps = _steps(product, link, room)
    for count in range(len(steps), 0, -1):
        chain = _gather(product, link, list(steps)[:count])
        if sum(map(is_product, chain)) > 1:
            return chain, list(steps.values())[:count]
    return None


def _steps(product: linalg.GenericOp, link: int, room: int) -> dict[int, int]:
    """The step of each loop to tile, outermost first, so that a tile of the link has about `room` bytes."""
    sizes = likely(product.known_loop_ranges)
    mine, other = product.input_maps[link], product.input_maps[1 - link]
    moving = [loop for loop in mine.dim_positions if loop is not None and sizes[loop] != 1]
    loops = [loop for loop in moving if loop in product.parallel_loops]
    if not loops or moving[-1] in loops:
        return {}  # A tile would cut across the link's memory.
    depth = math.prod(sizes[loop] for loop in product.reduction_loops)
    width = math.prod(sizes[loop] for loop in product.parallel_loops if loop in mine.unused_dims)
    fitting = room // (depth * -(-bit_width(product.inputs[link].type) // 8))
    if depth < width or math.prod(sizes[loop] for loop in loops) <= fitting:
        return {}
    # Each block reads all of the other input, so it should be at least as large.
    most = max(fitting, width, _ROW_MULTIPLE)
    steps = {loop: 1 for loop in loops if loop not in other.unused_dims}
    rows = [loop for loop in loops if loop not in steps]
    while rows and math.prod(sizes[loop] for loop in rows) >= 2 * most:
        loop = rows.pop(0)
        steps[loop] = _block(product.known_loop_ranges[loop], most // math.prod(sizes[inner] for inner in rows))
        if steps[loop] > 1:
            break
    return steps


def _block(size: int, most: int) -> int:
    """A block near `most`. Best is one that divides the size, since all tiles then have one static type."""
    if size != DYNAMIC and (divisors := [each for each in range(most // 2 + 1, most * 5 // 4 + 1) if size % each == 0]):
        return divisors[-1]
    return max(1, most) if most < _ROW_MULTIPLE else most - most % _ROW_MULTIPLE


def _gather(product: linalg.GenericOp, link: int, loops: list[int]) -> Chain:
    """The product with its epilogue, the ops back to the products before it, and the lone ops that prepare inputs."""
    chain = {**_epilogue(product, loops), product: loops}
    between = {product.inputs[link]}
    pending = [product]
    for user in pending:
        for value in user.operands:
            op = value.producer(linalg.GenericOp)
            if op is None or op in chain or op.parent is not product.parent or len(chain) == _MOST_OPS:
                continue
            own = _own_loops(op, chain, len(loops)) if _can_tile(op) else []
            is_between = value in between and len(own) == len(loops)
            if is_between or (own and is_lone(op)):
                chain[op] = own
                pending.append(op)
                between.update(op.operands if is_between and not is_product(op) else ())
    return chain


def _epilogue(product: linalg.GenericOp, loops: list[int]) -> Chain:
    """The elementwise op that is the product's only user, if there is one."""
    result = product.results[0]
    op = result.users[0] if result.has_one_use else None
    if not isinstance(op, linalg.GenericOp) or op.parent is not product.parent or not op.is_all_parallel:
        return {}
    map = op.indexing_maps[op.operands.index(result)]
    if not _can_tile(op) or map is not op.output_maps[0]:
        return {}
    to_own = dict(zip(product.output_maps[0].dim_positions, map.dim_positions))
    return {op: [own for loop in loops if (own := to_own[loop]) is not None]}


def _own_loops(op: linalg.GenericOp, chain: Chain, count: int) -> list[int]:
    """Empty unless only the chain uses the op's result, and each tile of it uses just the same tile of that."""
    result, written = op.results[0], op.output_maps[0].dim_positions
    found = set()
    for user in result.users:
        if not isinstance(user, linalg.GenericOp) or user not in chain:
            return []
        for value, map in zip(user.operands, user.indexing_maps):
            if value is result:
                to_own = dict(zip(map.dim_positions, written))
                found.add((*(to_own.get(loop) for loop in chain[user]), *[None] * (count - len(chain[user]))))
    own = [loop for loop in next(iter(found)) if loop is not None]
    return own if found == {(*own, *[None] * (count - len(own)))} else []


# The loops


class _Nest:
    """Replaces a chain with a loop for each step. An op that lacks the inner loops stays outside them."""

    def __init__(self, chain: Chain, steps: Sequence[int]) -> None:
        self.chain, self.steps, self.last = chain, steps, next(iter(chain))
        self.rewriter = Rewriter(self.last)
        self.tiles: dict[Value, Value] = {}
        self.shape = _sizes(self.rewriter, self.last.outputs[0])

    def emit(self) -> None:
        rewriter, last = self.rewriter, self.last
        is_own = isinstance(last.outputs[0].op, tensor.EmptyOp) or last.outputs[0].op in self.chain
        element = last.results[0].tensor_type.element
        whole = rewriter(tensor.EmptyOp.build(self.shape, element)) if is_own else last.outputs[0]
        rewriter.replace(last, cast_to(rewriter, self.level([], [], whole), last.results[0].type))
        for op in list(self.chain)[1:]:
            op.erase()

    def level(self, offsets: list[Mixed], sizes: list[Mixed], whole: Value) -> Value:
        """Gives `whole` with all tiles inserted that have these offsets in the outer loops."""
        rewriter, last, depth = self.rewriter, self.last, len(offsets)
        if depth == len(self.steps):
            return self.innermost(offsets, sizes, whole)
        self.compute(offsets, sizes)
        step, extent = self.steps[depth], self.shape[last.output_maps[0].dim_positions.index(self.chain[last][depth])]

        def body(offset: Value, carried: Sequence[Value]) -> list[Value]:
            return [self.level([*offsets, offset], [*sizes, tile_size(rewriter, offset, step, extent)], carried[0])]

        (result,) = building.for_loop(rewriter, 0, extent, step, [whole], body)
        assert result.op is not None
        result.op.attrs.update({scf.INDEPENDENT: UNIT, BLOCKS: UNIT})
        return result

    def innermost(self, offsets: list[Mixed], sizes: list[Mixed], whole: Value) -> Value:
        rewriter, last = self.rewriter, self.last
        start = self.box(last, offsets, [0] * len(self.shape))
        init = last.outputs[0]
        if not isinstance(init.op, tensor.EmptyOp) and init.op not in self.chain:
            self.compute(offsets, sizes, slice_of(rewriter, whole, start, self.box(last, sizes, self.shape)))
        else:
            self.compute(offsets, sizes)
        tile = self.tiles[last.results[0]]
        static = tile.tensor_type.shape
        shape = [size if known == DYNAMIC else known for known, size in zip(static, self.box(last, sizes, self.shape))]
        return rewriter(tensor.InsertSliceOp.build(tile, whole, start, shape, [1] * len(shape)))

    def box(self, op: linalg.GenericOp, tiled: Sequence[Mixed], others: Sequence[Mixed]) -> list[Mixed]:
        """For each dimension of an op's result, the item of `tiled` if it is tiled, and else that of `others`."""
        by_loop: dict[int | None, Mixed] = dict(zip(self.chain[op], tiled))
        return [by_loop.get(loop, other) for loop, other in zip(op.output_maps[0].dim_positions, others)]

    def compute(self, offsets: list[Mixed], sizes: list[Mixed], last_init: Value | None = None) -> None:
        """Makes the tiles of the ops that have just so many of the loops."""
        rewriter = self.rewriter
        for op in sorted(self.chain, key=self.last.block.order_of):
            if len(loops := self.chain[op]) != len(offsets):
                continue
            given = {at: self.tiles[value] for at, value in enumerate(op.operands) if value in self.tiles}
            init = op.outputs[0]
            if isinstance(init.op, tensor.EmptyOp):
                shape = self.box(op, sizes, _sizes(rewriter, init))
                given[len(op.inputs)] = rewriter(tensor.EmptyOp.build(shape, init.tensor_type.element))
            elif op is self.last and last_init is not None:
                given[len(op.inputs)] = last_init
            starts, lengths = dict(zip(loops, offsets)), dict(zip(loops, sizes))
            every = range(op.num_loops)
            tile = tile_of(
                rewriter, op, [starts.get(loop) for loop in every], [lengths.get(loop, 0) for loop in every], given
            )
            self.tiles[op.results[0]] = tile.result


def _sizes(builder: Builder, value: Value) -> list[Mixed]:
    value = first_init(value)
    if isinstance(value.op, tensor.EmptyOp):
        return [value.op.result_size(builder, 0, dim) for dim in range(value.tensor_type.rank)]
    return tensor.sizes_of(builder, value)
