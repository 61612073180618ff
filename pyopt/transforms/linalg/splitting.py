"""Cuts an op in two along one of its loops."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import affine, tensor
from pyopt.dialects.affine.index_math import IndexMath
from pyopt.dialects.common.mixed import known
from pyopt.ir import AffineMap, Mixed, Operation, Value
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.refusal import refuse
from pyopt.transforms.linalg.tile_loops import require_elements, tile_into, tiler_for
from pyopt.transforms.linalg.tilers import AnyTiler, Sizes


def tiler_along(op: Operation, loop: int, rewriter: Rewriter) -> AnyTiler:
    """Refuses unless the op has this loop. Leaves the rewriter before the op."""
    tiler = tiler_for(op, rewriter.move_to(op))
    if not 0 <= loop < tiler.num_loops:
        raise refuse(op, f"the target has {tiler.num_loops} loops, and so no loop #{loop}")
    return tiler


def check_split(op: Operation, loop: int, point: Mixed, rewriter: Rewriter) -> None:
    if not tiler_along(op, loop, rewriter).can_split(loop):
        raise refuse(op, f"loop #{loop} cannot be split without changing the result")
    if (known(point) or 0) < 0:
        raise refuse(op, "expected no negative split point")
    require_elements(op, [loop])


def split(op: Operation, loop: int, point: Mixed, rewriter: Rewriter) -> tuple[Operation, Operation | None]:
    """The ops for the trips before `point` and for the rest, or the op itself if there is known to be no rest.

    `check_split` must have passed. MLIR: splitOp.
    """
    tiler = tiler_along(op, loop, rewriter)
    extents = tiler.extents()
    size = affine.composed_min(rewriter, AffineMap.identity(2), [point, extents[loop]])
    rest = IndexMath(rewriter).sub(extents[loop], size)
    if rest == 0:
        return op, None
    if not known(size) or not known(rest):
        tiler.may_be_empty.add(loop)

    def part(offset: Mixed, length: Mixed, destinations: Sequence[Value]) -> tuple[Operation, list[Value]]:
        offsets = [offset if each == loop else 0 for each in range(len(extents))]
        sizes = [length if each == loop else extent for each, extent in enumerate(extents)]
        return _insert_part(tiler, offsets, sizes, destinations)

    first, values = part(0, size, tiler.destinations())
    second, values = part(size, rest, values)
    rewriter.replace(op, values)
    return first, second


def _insert_part(
    tiler: AnyTiler, offsets: Sizes, sizes: Sizes, destinations: Sequence[Value]
) -> tuple[Operation, list[Value]]:
    """One tile, and the destinations once they are updated with it."""
    tile, updated = tile_into(tiler, offsets, sizes, destinations), []
    for at, (value, whole) in enumerate(zip(tile.values, destinations)):
        box = tiler.result_box(at, offsets, sizes)
        updated.append(tiler.rewriter(tensor.InsertSliceOp.build(value, whole, *box, [1] * len(box[0]))))
    return tile.op, updated
