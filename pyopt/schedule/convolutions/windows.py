"""Finds the kernels that slide a window over an image but are no good as matrix products, and chooses their vectors.

Those are depthwise convolutions, pooling, and convolutions with fewer filters in a group than a vector has lanes.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from pyopt.dialects import linalg, memref
from pyopt.ir import DYNAMIC, UNIT, AffineMap, Builder, MemRefType, Operation, Symbols, bit_width
from pyopt.ir.affine_simplify import linear_coefficients
from pyopt.passes.base import TuningPass
from pyopt.passes.target import LINE_BYTES, Target
from pyopt.rewrite import Rewriter
from pyopt.schedule.convolutions.constant_views import ConstantView
from pyopt.schedule.convolutions.patches import Steps, is_contiguous, is_near, lane_distances
from pyopt.schedule.kernels import MAIN, WINDOW, Kernel, kernels_in
from pyopt.schedule.views import Access, simplify_views, unit_loop
from pyopt.transforms.linalg.interchange import interchange
from pyopt.transforms.linalg.vectorization import can_vectorize_body

MOST_TAPS = 16
"""A rule of thumb, which keeps the code small: the points of a window that are unrolled."""


class Slide(NamedTuple):
    """A subscript `position * stride + tap * dilation + start` of an image, for a parallel loop and a reduction."""

    dim: int
    position: int
    tap: int
    stride: int
    dilation: int
    start: int

    def is_alone_in(self, map: AffineMap) -> bool:
        """Whether no other subscript of the image uses either of its loops."""
        return sum(not expr.dims.isdisjoint((self.position, self.tap)) for expr in map.results) == 1


def slides_of(op: linalg.StructuredOp, at: int) -> list[Slide]:
    """The dimensions of an operand along which a window slides."""
    slides = []
    for dim, expr in enumerate(op.indexing_maps[at].results):
        *factors, start = linear_coefficients(expr, op.num_loops, 0) or [0]
        used = [loop for loop, factor in enumerate(factors) if factor]
        positions, taps = ([loop for loop in used if loop in kind] for kind in (op.parallel_loops, op.reduction_loops))
        if len(positions) == len(taps) == 1:
            (position,), (tap,) = positions, taps
            slides.append(Slide(dim, position, tap, factors[position], factors[tap], start))
    return slides


def image_of(op: linalg.StructuredOp) -> int | None:
    """The position of the one input over which a window slides."""
    images = [at for at in range(len(op.inputs)) if op.reads(at) and slides_of(op, at)]
    return images[0] if len(images) == len(op.outputs) == 1 else None


def has_window(op: linalg.StructuredOp) -> bool:
    return image_of(op) is not None


def is_pure_arithmetic(kernel: Kernel) -> bool:
    """Whether the kernel's ops do nothing but arithmetic on whole bytes, and always run."""
    return not any(part and part.condition for part in (kernel.prologue, kernel.epilogue)) and all(
        can_vectorize_body(op)
        and not op.index_ops
        and all(each.is_speculatable() for each in op.body)
        and all(bit_width(type) >= 8 for type in op.operand_types if isinstance(type, MemRefType))
        for op in kernel.ops
    )


class PlanWindows(TuningPass, name="schedule-plan-windows"):
    """Mark depthwise convolutions, pooling and convolutions of small groups, and lay out their filters."""

    def run(self, op: Operation) -> None:
        symbols, target = Symbols(), Target.of(self.settings)
        for kernel in kernels_in(op):
            image = image_of(kernel.main)
            if image is None or not is_pure_arithmetic(kernel):
                continue
            if linalg.match_product(kernel.main.body) and not self.settings.exact_floats:
                _order_taps(kernel.main, slides_of(kernel.main, image), target)
            kernel = simplify_views(kernel)
            lanes = lanes_of(kernel, target)
            if lanes and _suits(kernel.main, image, lanes):
                kernel.main.attrs[WINDOW] = UNIT
                for at in range(len(kernel.main.inputs)):
                    if at != image and kernel.main.reads(at):
                        _lay_along(kernel, at, lanes, symbols)


def _lane_count(op: linalg.GenericOp, target: Target) -> int:
    return target.vector_bits // max(bit_width(type) for type in op.operand_types if isinstance(type, MemRefType))


def _has_small_groups(op: linalg.GenericOp, target: Target) -> bool:
    """Whether the output has groups of at most half a vector, each from its own channels."""
    filters, groups = (*op.output_maps[0].dim_positions[::-1], None, None)[:2]
    return (
        filters is not None
        and 0 < op.known_loop_ranges[filters] <= _lane_count(op, target) // 2
        and all(groups in map.dim_positions for map in op.input_maps)
    )


def _order_taps(op: linalg.GenericOp, slides: list[Slide], target: Target) -> None:
    """The innermost reductions are unrolled. They should be those along which a tile's outputs share what they load."""
    taps = list(dict.fromkeys(slide.tap for slide in slides))
    is_channel_first = op.output_maps[0].dim_positions[-1] == slides[-1].position and set(taps) == set(
        op.reduction_loops
    )
    if is_channel_first and math.prod(op.known_loop_ranges[tap] for tap in taps) > MOST_TAPS:
        taps.reverse()
    elif not _has_small_groups(op, target):
        return
    interchange(op, [*(loop for loop in range(op.num_loops) if loop not in taps), *taps], Rewriter(op))


def static_access(op: linalg.GenericOp, at: int) -> Access:
    """For an operand that is a simple view: its strides as its type has them, `DYNAMIC` where that does not tell."""
    strides, _ = memref.strides_and_offset(op.operands[at].memref_type)
    loops = op.indexing_maps[at].dim_positions
    return Access(op.operands[at], 0, {loop: step for loop, step in zip(loops, strides) if loop is not None})


def lanes_of(kernel: Kernel, target: Target) -> Steps | None:
    """The box of a vector, once the views are simple: the output's innermost loop, and the next if that leaves room."""
    main = kernel.main
    inner, count = unit_loop(main.outputs[0], main.output_maps[0]), _lane_count(main, target)
    if inner is None or not main.reduction_loops:
        return None
    size, choices = main.known_loop_ranges[inner], [{inner: count}]
    if 0 < size <= count // 2 and inner > 0:
        choices.insert(0, {inner - 1: count // size, inner: size})
    for lanes in choices:
        strides = (
            static_access(op, at).strides.get(loop)
            for op in kernel.ops
            for at, type in enumerate(op.operand_types)
            if isinstance(type, MemRefType)
            for loop in lanes
        )
        if DYNAMIC not in strides and is_contiguous(lane_distances(static_access(main, len(main.inputs)), lanes)):
            return lanes
    return None


def _suits(op: linalg.GenericOp, image: int, lanes: Steps) -> bool:
    roles = linalg.match_contraction(op)
    is_matrix_product = roles and roles.m and roles.n and len(lanes) == 1 and lanes.keys().isdisjoint(roles.batch)
    return not is_matrix_product and is_near(lane_distances(static_access(op, image), lanes))


def _lay_along(kernel: Kernel, at: int, lanes: Steps, symbols: Symbols) -> None:
    """Gives the kernel a copy of a filter in which the lanes are neighbours. A constant is copied at compile time."""
    main = kernel.main
    filter, map, sizes = main.inputs[at], main.indexing_maps[at], main.known_loop_ranges
    if not isinstance(filter.type, MemRefType) or DYNAMIC in filter.type.shape:
        return
    own = {loop: count for loop, count in lanes.items() if loop in map.dim_positions}
    if is_contiguous(lane_distances(static_access(main, at), own)):
        return
    if kernel.prologue:
        kernel.first.move_before(main)
    builder = Builder(kernel.first)
    loops = [*(loop for loop in range(main.num_loops) if loop in map.dim_positions and loop not in own), *own]
    access = Access.of(builder, filter, map)
    if constant := ConstantView.of(access, loops, sizes, symbols):
        laid = constant.derived(constant.bits.shape, constant.bits.tobytes(), "lanes", symbols)
    else:
        laid = builder(memref.AllocOp.build([sizes[loop] for loop in loops], filter.type.element, alignment=LINE_BYTES))
        Builder().move_after(kernel.last).insert(memref.DeallocOp(laid))
        source, source_map = access.view(builder, loops, sizes)
        maps, iterators = [source_map, AffineMap.identity(len(loops))], [linalg.PARALLEL] * len(loops)
        copy = linalg.GenericOp.build([source], [laid], maps, iterators, lambda _, args: args[0])
        builder.insert(copy).attrs[MAIN] = UNIT
    main.set_operand(at, laid)
    laid_map = AffineMap.of_dims(main.num_loops, loops)
    main.indexing_maps = [laid_map if position == at else old for position, old in enumerate(main.indexing_maps)]
