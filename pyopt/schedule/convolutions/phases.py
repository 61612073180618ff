"""Splits a transposed convolution into plain ones that never multiply by the zeros between its image's elements.

It comes as a plain convolution over an image that is spread out, into every s-th element of zeros. Outputs that are s
apart meet the image with the same taps of the filter. So each such *phase* is a convolution of the image itself.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from pyopt.dialects import arith, linalg, tensor
from pyopt.dialects.arith import index_math
from pyopt.dialects.common.mixed import static_part
from pyopt.dialects.common.shaped.reshapes import Groups, groups_of_lengths
from pyopt.ir import DYNAMIC, AffineMap, Builder, FloatAttr, FloatType, IntegerAttr, Mixed, Operation, TensorType, Value
from pyopt.ir.affine import AffineExpr, Dim
from pyopt.ir.effects import erase_dead_ops
from pyopt.passes.base import TuningPass
from pyopt.rewrite import Rewriter
from pyopt.schedule.convolutions.windows import Slide, slides_of
from pyopt.schedule.graph import arrays
from pyopt.schedule.graph.destinations import fill_value, filled

_MOST_PARTS = 36
"""A rule of thumb: more convolutions than this take too long to compile."""


class _Run(NamedTuple):
    """Neighbouring phases that read the same elements of the image, and so can be one more loop of a convolution."""

    first: int
    reads: range
    """Where in the image the first output of each phase reads. This may lie outside it."""
    taps: list[list[int]]
    """For each phase, the tap of the filter that meets each of those elements."""


class _Axis(NamedTuple):
    """A dimension in which the image is spread out. The output has `rounds` of `step` phases each."""

    slide: Slide
    step: int
    rounds: int
    runs: list[_Run]

    @classmethod
    def of(cls, slide: Slide, offset: int, step: int, sizes: Sequence[int]) -> _Axis:
        runs: list[_Run] = []
        dilation = slide.dilation // math.gcd(slide.dilation, step)
        for phase in range(step):
            places = [phase + tap * slide.dilation + slide.start - offset for tap in range(sizes[slide.tap])]
            taps = [tap for tap, place in enumerate(places) if place % step == 0]
            reads = range(places[taps[0]] // step, places[taps[-1]] // step + 1, dilation) if taps else range(0)
            if runs and runs[-1].reads == reads:
                runs[-1].taps.append(taps)
            else:
                runs.append(_Run(phase, reads, [taps]))
        return cls(slide, step, -(-sizes[slide.position] // step), runs)

    @property
    def reach(self) -> tuple[int, int]:
        """The start and end of what is read, with at least the image's first element."""
        reads = [at for run in self.runs for at in run.reads]
        return min([0, *reads]), max([0, *reads]) + self.rounds


class SplitPhases(TuningPass, name="schedule-split-phases"):
    """Compute a transposed convolution with constant weights phase by phase, without its inserted zeros."""

    def run(self, op: Operation) -> None:
        for each in op.find(linalg.GenericOp):
            product = linalg.match_product(each.body) if each.results and each.parent is not None else None
            if product is None or product.lhs_casts or product.rhs_casts or product.add.dialect != "arith":
                continue
            spread = each.inputs[0].producer(tensor.InsertSliceOp)
            if spread and _is_zero(spread.dest) and (axes := _axes(each, spread)):
                weights = arrays.array_of(each.inputs[1])
                if weights is not None and self.may_skip_zeros(weights, each.inputs[1]):
                    _split(each, spread, axes, weights)
        erase_dead_ops(op)

    def may_skip_zeros(self, weights: arrays.Array, filter: Value) -> bool:
        """Zero times an infinity is NaN, and adding a zero may change the sign of a sum that is zero."""
        if not isinstance(filter.tensor_type.element, FloatType):
            return True
        if weights.dtype.kind != "f":  # The bits of bf16, which are the upper half of an f32.
            weights = (weights.astype(np.uint32) << 16).view(np.float32)
        return not self.settings.exact_floats and bool(np.isfinite(weights).all())


def _is_zero(value: Value) -> bool:
    element = arith.uniform_constant(fill_value(value) or value)
    return (
        element.number == 0
        if isinstance(element, FloatAttr)
        else isinstance(element, IntegerAttr) and not element.value
    )


def _axes(op: linalg.GenericOp, spread: tensor.InsertSliceOp) -> list[_Axis]:
    """Empty unless a window slides by one along each dimension that is spread out."""
    (image_map, filter_map, output_map), sizes = op.indexing_maps, op.known_loop_ranges
    image, slides = spread.source.tensor_type, {slide.dim: slide for slide in slides_of(op, 0)}
    if spread.offsets or spread.strides or image.rank != len(image_map.results) or 0 in (*sizes, *image.shape):
        return []
    if not (filter_map.is_projected_permutation_with_zeros() and output_map.is_projected_permutation_with_zeros()):
        return []
    if any(isinstance(type, TensorType) and type.encoding for type in (image, *op.operand_types)):
        return []
    axes = []
    for dim, (offset, step) in enumerate(zip(spread.static_offsets, spread.static_strides)):
        if step == 1:
            continue
        slide = slides.get(dim)
        if slide is None or slide.stride != 1 or min(step, slide.dilation) < 1 or not slide.is_alone_in(image_map):
            return []
        users = [
            (slide.position in map.dim_positions, slide.tap in map.dim_positions) for map in (filter_map, output_map)
        ]
        if users != [(False, True), (True, False)] or DYNAMIC in (image.shape[dim], sizes[slide.position]):
            return []
        axes.append(_Axis.of(slide, offset, step, sizes))
    return axes if math.prod(len(axis.runs) for axis in axes) <= _MOST_PARTS else []


def _split(op: linalg.GenericOp, spread: tensor.InsertSliceOp, axes: Sequence[_Axis], weights: arrays.Array) -> None:
    """Each dimension of the output is seen as (round, phase). It is cut short afterwards if the last round is."""
    init, start = op.outputs[0], fill_value(op.outputs[0])
    by_dim = {op.output_maps[0].dim_positions.index(axis.slide.position): axis for axis in axes}
    epilogue = _epilogue(op, by_dim)
    builder = Builder(epilogue or op)
    sizes, element = tensor.sizes_of(builder, init), init.tensor_type.element
    parts = [[by_dim[dim].rounds, by_dim[dim].step] if dim in by_dim else [size] for dim, size in enumerate(sizes)]
    groups, split_sizes = groups_of_lengths(map(len, parts)), [size for part in parts for size in part]
    extra = [
        by_dim[dim].rounds * by_dim[dim].step - size if dim in by_dim else 0
        for dim, size in enumerate(static_part(sizes))
    ]
    type = init.tensor_type.with_shape(tensor.PadOp.padded_shape(init.tensor_type.shape, [0] * len(sizes), extra))
    if start:
        output = builder(tensor.EmptyOp.build(split_sizes, element))
    else:
        output = builder(
            tensor.ExpandShapeOp.build(_padded(builder, init, [0] * len(sizes), extra), groups, split_sizes)
        )

    image = _image_with_border(builder, spread, axes)
    for runs in itertools.product(*(axis.runs for axis in axes)):
        offsets, box, steps = [0] * len(split_sizes), list(split_sizes), [1] * len(split_sizes)
        for dim, run in zip(by_dim, runs):
            offsets[groups[dim][1]], box[groups[dim][1]] = run.first, len(run.taps)
        part = builder(tensor.ExtractSliceOp.build(output, offsets, box, steps))
        part = filled(builder, part, start) if start else part
        if all(run.reads for run in runs):
            part = _convolve(builder, op, image, weights, part, list(zip(axes, runs)))
        part = _updated(builder, epilogue, op.result, part, groups) if epilogue else part
        output = builder(tensor.InsertSliceOp.build(part, output, offsets, box, steps))

    output = builder(tensor.CollapseShapeOp.build(output, groups, type))
    if any(extra):
        output = builder(tensor.ExtractSliceOp.build(output, [0] * len(sizes), sizes, [1] * len(sizes)))
    Rewriter(op).replace(epilogue or op, output)


def _epilogue(op: linalg.GenericOp, split_dims: Collection[int]) -> linalg.GenericOp | None:
    """The elementwise op after it, if that is the same at all pixels, as a bias and an activation are."""
    user = next(iter(op.result.uses), None)
    if not isinstance(user, linalg.GenericOp) or len(op.result.uses) != 1 or user.parent is not op.parent:
        return None
    if user.result_types != [op.result.type] or user.reads(len(user.inputs)) or not user.output_maps[0].is_identity:
        return None
    is_total = not user.index_ops and all(each.is_pure and each.is_speculatable() for each in user.body)
    fits = (
        map.is_identity if value is op.result else map.unused_dims.issuperset(split_dims)
        for value, map in zip(user.inputs, user.input_maps)
    )
    return user if is_total and op.result in user.inputs and all(fits) else None


def _updated(builder: Builder, epilogue: linalg.GenericOp, whole: Value, part: Value, groups: Groups) -> Value:
    """Applies in place to a part what the epilogue applies to the whole."""
    rank = part.tensor_type.rank
    old_loops = AffineMap.of_dims(rank, [group[0] for group in groups])
    others = {at: value for at, value in enumerate(epilogue.inputs) if value is not whole}
    maps = [*(epilogue.input_maps[at].compose(old_loops) for at in others), AffineMap.identity(rank)]

    def body(inside: Builder, args: Sequence[Value]) -> Value:
        given = dict(zip(others, args))
        return inside.clone_body(epilogue.body, [given.get(at, args[-1]) for at in range(len(epilogue.operands))])[0]

    return builder(linalg.GenericOp.build(list(others.values()), [part], maps, [linalg.PARALLEL] * rank, body))


def _padded(builder: Builder, value: Value, low: Sequence[Mixed], high: Sequence[Mixed]) -> Value:
    if not any((*low, *high)):
        return value
    return builder(tensor.PadOp.build(value, low, high, arith.constant(builder, 0, value.tensor_type.element)))


def _image_with_border(builder: Builder, spread: tensor.InsertSliceOp, axes: Sequence[_Axis]) -> Value:
    """With the zeros around it that some phase reads. In the other dimensions, with all that were around it."""
    image, reaches = spread.source, {axis.slide.dim: axis.reach for axis in axes}
    low: list[Mixed] = []
    high: list[Mixed] = []
    for dim, (offset, size) in enumerate(zip(spread.static_offsets, spread.mixed_sizes)):
        if dim in reaches:
            low.append(-reaches[dim][0])
            high.append(max(0, reaches[dim][1] - image.tensor_type.shape[dim]))
        else:
            low.append(offset)
            end = index_math.add(builder, size, offset)
            high.append(index_math.subtract(builder, tensor.size_of(builder, spread.dest, dim), end))
    return _padded(builder, image, low, high)


def _convolve(
    builder: Builder,
    op: linalg.GenericOp,
    image: Value,
    weights: arrays.Array,
    init: Value,
    runs: Sequence[tuple[_Axis, _Run]],
) -> Value:
    """The op for one run of each axis. A loop over positions counts rounds, and a new one the run's phases."""
    reads, taps, writes = (list(map.results) for map in op.indexing_maps)
    for loop, (axis, run) in enumerate(runs, op.num_loops):
        position, tap, phase = Dim(axis.slide.position), Dim(axis.slide.tap), Dim(loop)
        reads[axis.slide.dim] = position + tap * run.reads.step + (run.reads.start - axis.reach[0])
        writes.insert(writes.index(position) + 1, phase)
        weights = weights.take(run.taps, taps.index(tap))
        taps.insert(taps.index(tap), phase)
    order = sorted(range(len(taps)), key=lambda dim: writes.index(taps[dim]) if taps[dim] in writes else -1)
    filter = arrays.constant_of(builder, weights.transpose(order), op.inputs[1].tensor_type.element)
    subscripts: list[list[AffineExpr]] = [reads, [taps[dim] for dim in order], writes]
    maps = [AffineMap(op.num_loops + len(runs), 0, tuple(each)) for each in subscripts]
    iterators = [*op.iterator_types, *[linalg.PARALLEL] * len(runs)]
    return builder(linalg.GenericOp.build([image, filter], [init], maps, iterators, op.regions[0].clone()))
