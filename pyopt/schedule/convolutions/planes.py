"""Pads an image a few planes at a time, right before a window slides over them, so that the copy stays in cache.

This is for channel-first images that cannot be computed inside their padding, as a function's argument cannot.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from pyopt.dialects import linalg, scf, tensor
from pyopt.dialects.arith import index_math
from pyopt.dialects.scf import building
from pyopt.ir import DYNAMIC, UNIT, AffineMap, Mixed, Operation, Value, bit_width
from pyopt.ir.effects import erase_dead_ops, has_no_effects
from pyopt.passes.base import TuningPass
from pyopt.passes.target import Target
from pyopt.rewrite import Rewriter
from pyopt.schedule.convolutions.windows import image_of, slides_of
from pyopt.schedule.graph.borders import copied, is_plain_pad
from pyopt.schedule.graph.destinations import is_fill
from pyopt.transforms.linalg.tiling import slice_of, tile_of


class PadPlanes(TuningPass, name="schedule-pad-planes"):
    """Tile a channel-first depthwise convolution or pooling by channels, and pad only each tile of its image."""

    def run(self, op: Operation) -> None:
        target = Target.of(self.settings)
        for each in op.find(linalg.GenericOp):
            at = image_of(each) if each.results and each.parent is not None and has_no_effects(each) else None
            pad = each.inputs[at].producer(tensor.PadOp) if at is not None else None
            if at is not None and pad and _needs_copy(pad) and (steps := _steps(each, at, pad, target)):
                _tile(_chain(each), each, at, pad, steps)
        erase_dead_ops(op)


def _needs_copy(pad: tensor.PadOp) -> bool:
    return is_plain_pad(pad) and pad.result.has_one_use and not isinstance(pad.source.op, linalg.GenericOp)


def _steps(op: linalg.GenericOp, at: int, pad: tensor.PadOp, target: Target) -> list[int]:
    """The tile's size in each dimension before the window's. Empty if the planes are not apart, or all fit in L2."""
    type, count = pad.result.tensor_type, slides_of(op, at)[0].dim
    loops, plane = op.indexing_maps[at].dim_positions[:count], type.shape[count:]
    if not count or not _leads(op.output_maps[0], loops) or any((*pad.static_low[:count], *pad.static_high[:count])):
        return []
    if DYNAMIC in type.shape[count - 1 :] or 0 in op.known_loop_ranges:
        return []
    planes, plane_bytes = type.shape[count - 1], math.prod(plane) * bit_width(type.element) // 8
    if math.prod(max(1, size) for size in type.shape[:count]) * plane_bytes <= target.l2_bytes // 4 or planes == 1:
        return []
    most = max(1, target.l1_bytes // 2 // plane_bytes)
    return [*[1] * (count - 1), next(step for step in range(most, 0, -1) if planes % step == 0)]


def _leads(map: AffineMap, loops: Sequence[int | None]) -> bool:
    return map.is_projected_permutation_with_zeros() and list(map.dim_positions[: len(loops)]) == list(loops)


def _chain(op: linalg.GenericOp) -> list[linalg.GenericOp]:
    """With the fill before it and the update in place after it."""
    fill, user = op.outputs[0].producer(linalg.GenericOp), next(iter(op.result.uses), None)
    chain = [fill, op] if fill and is_fill(fill) and fill.result.has_one_use and fill.parent is op.parent else [op]
    if isinstance(user, linalg.GenericOp) and op.result.has_one_use and list(user.outputs) == [op.result]:
        is_simple = all(map.is_projected_permutation_with_zeros() for map in user.indexing_maps)
        if is_simple and user.output_maps[0].is_permutation and user.parent is op.parent and has_no_effects(user):
            chain.append(user)
    return chain


def _tile(
    chain: Sequence[linalg.GenericOp], main: linalg.GenericOp, at: int, pad: tensor.PadOp, steps: list[int]
) -> None:
    rewriter, whole, count = Rewriter(chain[-1]), chain[0].outputs[0], len(steps)
    sizes = tensor.sizes_of(rewriter, whole)

    def planes_of(value: Value, starts: Sequence[Mixed]) -> tuple[list[Mixed], list[Mixed]]:
        rest = [tensor.size_of(rewriter, value, dim) for dim in range(count, value.tensor_type.rank)]
        return [*starts, *[0] * len(rest)], [*steps, *rest]

    def one_tile(numbers: list[Mixed], carried: Sequence[Value]) -> list[Value]:
        starts = [index_math.multiply(rewriter, number, step) for number, step in zip(numbers, steps)]
        planes = slice_of(rewriter, pad.source, *planes_of(pad.source, starts))
        image = copied(rewriter, planes, planes.tensor_type.shape)
        padded = rewriter(tensor.PadOp.build(image, pad.static_low, pad.static_high, pad.padding_outside(rewriter)))
        offsets, box = planes_of(carried[0], starts)
        tile = slice_of(rewriter, carried[0], offsets, box)
        for op in chain:
            cuts = dict(zip(op.output_maps[0].dim_positions, zip(starts, steps)))
            spans = [cuts.get(loop, (None, size)) for loop, size in enumerate(op.known_loop_ranges)]
            given = {len(op.inputs): tile, **({at: padded} if op is main else {})}
            tile = tile_of(rewriter, op, [start for start, _ in spans], [size for _, size in spans], given).result
        return [rewriter(tensor.InsertSliceOp.build(tile, carried[0], offsets, box, [1] * len(box)))]

    counts = [index_math.divide(rewriter, size, step) for size, step in zip(sizes, steps)]
    (result,) = building.repeat_nest(rewriter, counts, [whole], one_tile)
    if isinstance(result.op, scf.ForOp):
        result.op.attrs[scf.INDEPENDENT] = UNIT
    rewriter.replace(chain[-1], result)
