"""Tiles perfect nests of affine loops."""

from __future__ import annotations

from collections.abc import Sequence
from math import isqrt, prod

from pyopt.analysis.polyhedral.dependences import dependences
from pyopt.analysis.polyhedral.scope import Scope
from pyopt.dialects.affine import AffineForOp, AffineIfOp, AffineYieldOp, Applied
from pyopt.dialects.affine.compose import canonical, concatenated
from pyopt.ir import Operation, Value
from pyopt.ir.affine import Dim, fits_index
from pyopt.ir.affine_simplify import simplify_expr
from pyopt.passes.base import Option, warn_unused
from pyopt.rewrite import Rewriter
from pyopt.transforms.loops.base import LoopPass, Obstacle, TooLarge, broken
from pyopt.transforms.loops.footprint import footprint_bytes
from pyopt.transforms.loops.nests import constant_trip_count, perfect_nest, shifted, trip_count_divisor

_DEFAULT_SIZE = 4


class LoopTiling(LoopPass, name="affine-loop-tile"):
    """Tile the perfect nest that each outermost affine loop begins."""

    cache_size = Option(512, "The cache to tile for if no size is given, in KiB", least=0)
    separate = Option(False, "Give the whole tiles loops of their own, with constant trip counts")
    tile_size = Option(0, "The size for every loop", least=0)
    tile_sizes = Option((), "The size for each loop, from the outermost; 4 for any further ones", item=int, least=1)

    def run(self, op: Operation) -> None:
        if self.tile_size and self.tile_sizes:
            warn_unused("'tile-sizes' has no effect beside 'tile-size'")
        super().run(op)

    def run_on(self, function: Operation) -> None:
        for root in [op for region in function.regions for block in region.blocks for op in block]:
            if isinstance(root, AffineForOp):
                with self.attempt(root):
                    band, scope = perfect_nest(root), Scope(root.block, self.aliases)
                    _require_tileable(band, scope)
                    inner = tile(band, self._sizes(band, scope), Rewriter())
                    if self.separate:
                        _separate_whole_tiles(inner, Rewriter())

    def _sizes(self, band: Sequence[AffineForOp], scope: Scope) -> list[int]:
        if self.tile_size or self.tile_sizes:
            given: list[int] = [self.tile_size] * len(band) if self.tile_size else list(self.tile_sizes)
            return (given + [_DEFAULT_SIZE] * len(band))[: len(band)]
        footprint = footprint_bytes(scope, scope.accesses(band[0])) if self.cache_size else 0
        if footprint is None:
            sizes = [_DEFAULT_SIZE] * len(band)
        else:
            # MLIR's model: the sizes multiply to the number of times that the footprint exceeds the cache.
            excess = max(1, -(-footprint // (1024 * self.cache_size or 1)))
            sizes = [int(excess ** (1 / len(band)))] * (len(band) - 1)
            sizes.append(max(1, excess // prod(sizes)))
        return list(map(_dividing_size, band, sizes))


def _dividing_size(loop: AffineForOp, size: int) -> int:
    """The nearest size below that gives two tiles or more, all whole."""
    trips = constant_trip_count(loop)
    if not trips:
        return size
    limit = min(size, max(trips // 2, 1))
    small = [divisor for divisor in range(1, min(limit, isqrt(trips), 1 << 20) + 1) if trips % divisor == 0]
    return max(divisor for divisor in (*small, *(trips // each for each in small)) if divisor <= limit)


def _require_tileable(band: Sequence[AffineForOp], scope: Scope) -> None:
    """Tiles may run in order only if no dependence goes backwards in any of the loops."""
    for loop in band:
        if loop.results:
            raise Obstacle("it carries values from trip to trip" if loop is band[0] else "a loop in it carries values")
        if not loop.step or any(map(band[0].defines, loop.operands)):
            raise Obstacle("the nest is not rectangular", loop)
    if len(band) > 1:
        backwards = " or ".join(f"d{at} < 0" for at in range(len(band)))
        for each in dependences(scope, scope.accesses(band[0])):
            if reversed_part := each.where(f"({backwards})"):
                raise broken(reversed_part, "which tiling would reverse")


def _end_of_tile(loop: AffineForOp, size: int, origin: Value) -> Applied:
    trips = constant_trip_count(loop)
    if trips is not None and trips < size:
        return shifted(origin, trips * loop.step)
    if trip_count_divisor(loop) % size == 0:
        return shifted(origin, size * loop.step)
    end = loop.upper_bound
    return Applied.of([Dim(len(end.dims)) + size * loop.step, *end.map.results], [*end.dims, origin], end.symbols)


def tile(band: Sequence[AffineForOp], sizes: Sequence[int], rewriter: Rewriter) -> Sequence[AffineForOp]:
    """Puts loops over the tiles around the band, whose loops then run through one tile. MLIR: tilePerfectlyNested."""
    if not all(fits_index(2 * size * loop.step) for loop, size in zip(band, sizes)):
        raise TooLarge("a tile would be longer than an index can count")
    rewriter.move_to(band[0])
    for loop, size in zip(band, sizes):
        outer = rewriter.insert(AffineForOp.build(loop.lower_bound, loop.upper_bound, size * loop.step))
        rewriter.move_to(rewriter.move_to(outer.body).insert(AffineYieldOp()))
        origin = outer.induction_variable
        loop.set_bounds(shifted(origin, 0), _end_of_tile(loop, size, origin))
    assert rewriter.before is not None
    band[0].move_before(rewriter.before)
    return band


def _separate_whole_tiles(band: Sequence[AffineForOp], rewriter: Rewriter) -> None:
    """The first upper bound of each loop is the end of a whole tile. A conditional asks if it is also the least."""
    margins = [
        bound.with_results(simplify_expr(end - bound.map.results[0]) for end in bound.map.results[1:])
        for bound in (loop.upper_bound for loop in band)
    ]
    choice = rewriter.move_to(band[0]).insert(AffineIfOp.build(canonical(concatenated(*margins)), with_else=True))
    assert choice.else_block is not None
    for loop in perfect_nest(rewriter.move_to(choice.then_block).clone(band[0]))[: len(band)]:
        whole = loop.upper_bound
        loop.set_bounds(loop.lower_bound, canonical(whole.with_results(whole.map.results[:1])))
    choice.else_block.insert(band[0].detach())
    for block in choice.then_block, choice.else_block:
        rewriter.move_to(block).insert(AffineYieldOp())
