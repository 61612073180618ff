"""Finds a matrix product among the loops of a structured op, and packs it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.dialects import affine, linalg
from pyopt.dialects.common.mixed import known
from pyopt.dialects.linalg.loop_roles import infer_contraction_dims
from pyopt.ir import DYNAMIC, AffineMap, Mixed
from pyopt.ir.affine import Const, Dim
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.generalize import generalize
from pyopt.transforms.linalg.interchange import interchange
from pyopt.transforms.linalg.packing import check_packable, pack_loops


class Blocking(NamedTuple):
    """Each has one entry for m, n and k."""

    sizes: Sequence[Mixed]
    """The tiles. A loop with 0 is not cut."""
    multiples: Sequence[int]
    """Where this is not 0, the tile is instead the whole loop, rounded up to a multiple of it."""
    order: Sequence[int]
    """The place among the three innermost loops."""


def matmul_loops(op: linalg.StructuredOp) -> list[int] | None:
    """The innermost loops that can be m, n and k, by the maps alone. A convolution has them too."""
    dims = infer_contraction_dims(op)
    return [dims.m[-1], dims.n[-1], dims.k[-1]] if dims and dims.m and dims.n and dims.k else None


def _rounded_up(rewriter: Rewriter, op: linalg.StructuredOp, loop: int, multiple: int) -> Mixed:
    """The trip count of a loop as a tile, which must not be 0 even for a loop without trips."""
    at, dim = op.loop_sources[loop]
    tile = AffineMap(1, 0, (Dim(0).ceildiv(multiple) * multiple, Const(multiple)))
    return affine.composed_max(rewriter, tile, [linalg.size_of(rewriter, op.operands[at], dim)])


def _known_tiles(op: linalg.StructuredOp, loops: Sequence[int], blocking: Blocking) -> dict[int, int | None]:
    tiles = {}
    for loop, size, multiple in zip(loops, blocking.sizes, blocking.multiples):
        extent = op.static_loop_ranges[loop]
        if multiple:
            tiles[loop] = None if extent == DYNAMIC else max(-(-extent // multiple), 1) * multiple
        elif known(size) != 0:
            tiles[loop] = known(size)
    return tiles


def pack_matmul(
    op: linalg.StructuredOp, loops: Sequence[int], blocking: Blocking, rewriter: Rewriter
) -> linalg.GenericOp:
    """Moves the `matmul_loops` innermost, and cuts them into tiles."""
    check_packable(op, _known_tiles(op, loops, blocking))
    rewriter.move_to(op)
    tiles = {
        loop: _rounded_up(rewriter, op, loop, multiple) if multiple else size
        for loop, size, multiple in zip(loops, blocking.sizes, blocking.multiples)
    }
    others = [loop for loop in range(op.num_loops) if loop not in loops]
    order = [*others, *(loops[blocking.order.index(place)] for place in range(3))]
    generic = generalize(op, rewriter)
    interchange(generic, order, rewriter)
    return pack_loops(generic, [tiles.get(loop, 0) for loop in order], rewriter)
