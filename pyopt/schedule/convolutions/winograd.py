"""Computes a convolution with constant weights by Winograd's method, which needs up to four times fewer products.

The weights are transformed at compile time. For each block of tiles, loops transform the image into a scratch buffer,
a batch of matrix products sums over the channels, and loops transform those into the output and apply the epilogue.
The products are a kernel like any other.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import reduce

from pyopt.dialects import arith, linalg, memref, scf
from pyopt.dialects.arith import index_math
from pyopt.dialects.scf import building
from pyopt.ir import DYNAMIC, UNIT, Builder, Mixed, Operation, Symbols, Value, bit_width, f32, f64
from pyopt.ir.dense import filled_bytes
from pyopt.passes.base import TuningPass
from pyopt.passes.target import LINE_BYTES, Target
from pyopt.schedule.convolutions.constant_views import ConstantView
from pyopt.schedule.convolutions.patches import Patch, Steps, points_of
from pyopt.schedule.convolutions.toom_cook import Combiner, Scheme
from pyopt.schedule.convolutions.windows import image_of, is_pure_arithmetic
from pyopt.schedule.convolutions.winograd_plan import Roles, WinogradPlan, plan_winograd
from pyopt.schedule.kernels import EPILOGUE, MAIN, PROLOGUE, Kernel, extents_of, kernels_in
from pyopt.schedule.lanes import Lanes
from pyopt.schedule.spans import spans_of
from pyopt.schedule.views import Access, accesses_of

_FILTERS_AT_ONCE = 512
"""They are transformed in f64, and this many stay in cache."""
_TILE, _PRODUCT = -1, -2
"""Two further loops: over the tiles of a block, and over the products of a tile."""

Corner = Mapping[int, Mixed]


class Winograd(TuningPass, name="schedule-winograd"):
    """Use Winograd's method for channel-last convolutions with constant weights, where it is clearly faster."""

    def run(self, op: Operation) -> None:
        symbols, target = Symbols(), Target.of(self.settings)
        for kernel in kernels_in(op) if not self.settings.exact_floats else ():
            main, image = kernel.main, image_of(kernel.main)
            if image is None or not _is_candidate(kernel):
                continue
            accesses = accesses_of(Builder(kernel.last), kernel)
            source, filter, output = (accesses[MAIN][at] for at in (image, 1 - image, 2))
            roles = Roles.of(main, source, filter, output)
            plan = plan_winograd(main, image, roles, target) if roles else None
            if plan and (weights := _transformed_weights(filter, plan, symbols)):
                _Convolution(kernel, accesses, source, weights, plan, target).emit()
                kernel.erase()


def _is_candidate(kernel: Kernel) -> bool:
    """Whether it sums products of f32 or of f64, in operands whose strides are static."""
    product = linalg.match_product(kernel.main.body)
    if product is None or product.lhs_casts or product.rhs_casts or product.add.result.type not in (f32, f64):
        return False
    buffers = [value.memref_type for op in kernel.ops for value in op.operands if linalg.is_buffer(value.type)]
    return is_pure_arithmetic(kernel) and not any(
        DYNAMIC in memref.strides_and_offset(type).strides for type in buffers
    )


def _row_major(loops: Sequence[int], sizes: Sequence[int]) -> dict[int, Mixed]:
    return {loop: math.prod(sizes[at + 1 :]) for at, loop in enumerate(loops)}


def _transformed_weights(filter: Access, plan: WinogradPlan, symbols: Symbols) -> Access | None:
    """G g Gᵀ for each filter g. None unless all of that is finite: an infinity would spoil whole tiles."""
    import numpy as np

    taps, others = [slide.tap for slide in plan.schemes], [loop for loops in plan.roles[1:] for loop in loops]
    constant = ConstantView.of(filter, taps + others, plan.sizes, symbols)
    if constant is None:
        return None
    weights = constant.bits.view(f"f{constant.bits.itemsize}")
    matrix = reduce(np.kron, (np.array(scheme.filter_matrix()) for scheme in plan.schemes.values()))
    filters, shape = weights.reshape(matrix.shape[1], -1), (plan.products, *weights.shape[len(taps) :])

    def transform(room: memoryview) -> None:
        result = np.frombuffer(room, weights.dtype).reshape(plan.products, -1)
        with np.errstate(all="ignore"):
            for at in range(0, filters.shape[1], _FILTERS_AT_ONCE):
                result[:, at : at + _FILTERS_AT_ONCE] = matrix @ filters[:, at : at + _FILTERS_AT_ONCE]

    data = filled_bytes(math.prod(shape) * weights.itemsize, transform)
    if not np.isfinite(np.frombuffer(data, weights.dtype)).all():
        return None
    return Access(constant.derived(shape, data, "winograd", symbols), 0, _row_major([_PRODUCT, *others], shape))


class _Convolution:
    def __init__(
        self,
        kernel: Kernel,
        accesses: Mapping[str, Sequence[Access]],
        image: Access,
        weights: Access,
        plan: WinogradPlan,
        target: Target,
    ) -> None:
        self.kernel, self.accesses, self.image, self.weights = kernel, accesses, image, weights
        self.plan, self.roles, self.target = plan, plan.roles, target
        self.builder = Builder(kernel.last)
        self.element = kernel.main.outputs[0].memref_type.element
        self.element_bytes = bit_width(self.element) // 8
        self.block = plan.block(self.element_bytes, target)
        self.transformed_tile = {slide.tap: scheme.size for slide, scheme in plan.schemes.items()}

    def emit(self) -> None:
        builder, plan, roles = self.builder, self.plan, self.roles
        tiles: Mixed = plan.tiles
        if plan.sizes[roles.pixels[0]] == DYNAMIC:
            tiles = index_math.multiply(builder, tiles, extents_of(builder, self.kernel.main)[roles.pixels[0]])
        blocks = index_math.divide_up(builder, tiles, self.block)
        with self.loop(blocks) as block:
            first = index_math.multiply(builder, block, self.block)
            last = index_math.subtract(builder, tiles, 1)
            inputs, products = self.scratch(roles.channels), self.scratch(roles.filters)
            with self.loop(self.block) as tile:
                # The last block is filled up with copies of its last tile, so that all have one size.
                corner, _ = self.locate(index_math.minimum(builder, index_math.add(builder, first, tile), last))
                for run, lanes in self.runs(roles.channels):
                    self.transform_input(inputs, {**run, _TILE: tile}, {**run, **corner}, lanes)
            self.multiply(inputs, products)
            count = index_math.minimum(builder, index_math.subtract(builder, tiles, first), self.block)
            with self.loop(count) as tile:
                corner, own = self.locate(index_math.add(builder, first, tile))
                for run, lanes in self.runs(roles.filters):
                    sums = self.transform_output(products, {**run, _TILE: tile}, lanes)
                    self.store(sums, {**run, **corner}, lanes, own)
            for scratch in (inputs, products):
                builder.insert(memref.DeallocOp(scratch.value))

    @contextmanager
    def loop(self, count: Mixed) -> Iterator[Mixed]:
        """Threads take whole blocks if that keeps them all busy, and else share each of the three steps."""
        with building.loop(self.builder, 0, count) as at:
            if isinstance(at, Value) and at.block and at.block.parent_op:
                at.block.parent_op.attrs[scf.INDEPENDENT] = UNIT
            yield at

    def scratch(self, innermost: Sequence[int]) -> Access:
        """A matrix for each product. A cache line lies between them, or a tile's would all fall into one set."""
        loops = [*self.roles.groups, *innermost]
        strides = _row_major([_TILE, *loops], [self.block, *(self.plan.sizes[loop] for loop in loops)])
        matrix = self.block * self.plan.count(loops) + LINE_BYTES // self.element_bytes
        strides[_PRODUCT] = matrix
        strides |= _row_major(list(self.transformed_tile), [*self.transformed_tile.values(), matrix])
        buffer = memref.AllocOp.build([self.plan.products * matrix], self.element, alignment=LINE_BYTES)
        return Access(self.builder(buffer), 0, strides)

    def locate(self, number: Mixed) -> tuple[Corner, Corner]:
        """A tile's first output, and where its span starts. A span that would cross the edge moves back from there."""
        builder, plan, corner, own = self.builder, self.plan, {}, {}
        for loop in reversed(self.roles.pixels):
            (span, tiles), at = plan.cut(loop), number
            if loop != self.roles.pixels[0]:
                number, at = index_math.divide_with_rest(builder, number, plan.tiles_along(loop))
            spans, within = index_math.divide_with_rest(builder, at, tiles)
            start = own[loop] = index_math.multiply(builder, spans, span)
            if plan.sizes[loop] % span:
                start = index_math.minimum(builder, start, plan.sizes[loop] - span)
            corner[loop] = index_math.add(builder, start, within)
        return corner, own

    def runs(self, innermost: Sequence[int]) -> Iterator[tuple[Corner, Steps]]:
        """Covers the groups and the channels or filters with vectors. Yields each with the builder in its loops."""
        builder, sizes = self.builder, self.plan.sizes
        *outer, along = *self.roles.groups, *innermost
        with ExitStack() as nest:
            point = {loop: nest.enter_context(building.loop(builder, 0, sizes[loop])) for loop in outer}
            for start, end, width in spans_of(
                builder, sizes[along], self.target.vector_bits // bit_width(self.element), ()
            ):
                with building.loop(builder, start, end, width) as at:
                    yield {**point, along: at}, {along: width}

    def patch(self, access: Access, corner: Corner, tile: Steps, lanes: Steps) -> Patch:
        return Patch(self.builder, access, corner, {**tile, **lanes}, lanes)

    def transform(self, source: Patch, along_one: Callable[[Scheme, Sequence[Value]], list[Value]]) -> Iterator[Value]:
        """Transforms each column of a tile and then each row, and gives the results row by row as they are made."""
        *outer, (last, scheme) = ((slide.tap, scheme) for slide, scheme in self.plan.schemes.items())
        columns = []
        for at in range(scheme.size):
            column = [
                source.read({**point, last: at}) for point in points_of({loop: each.size for loop, each in outer})
            ]
            columns.append(along_one(outer[0][1], column) if outer else column)
        for row in zip(*columns):
            yield from along_one(scheme, row)

    def transform_input(self, inputs: Access, place: Corner, corner: Corner, lanes: Steps) -> None:
        tile = self.transformed_tile
        source, target = self.patch(self.image, corner, tile, lanes), self.patch(inputs, place, tile, lanes)
        values = self.transform(source, Combiner(self.builder, self.target.has_fma).inputs)
        for point, value in zip(points_of(tile), values):
            target.write(value, point)

    def multiply(self, inputs: Access, products: Access) -> None:
        builder, roles = self.builder, self.roles
        parallel = [_PRODUCT, *roles.groups, _TILE, *roles.filters]
        loops = parallel + roles.channels
        extents = [*self.plan.sizes, self.plan.products, self.block]
        (left, right, result), maps = zip(
            *(each.view(builder, loops, extents) for each in (inputs, self.weights, products))
        )
        zero = Access(arith.constant(builder, 0.0, self.element), 0, {})
        (value, filled), fill_maps = zip(*(each.view(builder, parallel, extents) for each in (zero, products)))
        iterators = [linalg.PARALLEL] * len(parallel)
        fill = linalg.GenericOp.build([value], [filled], fill_maps, iterators, lambda _, args: args[0])
        builder.insert(fill).attrs[PROLOGUE] = UNIT
        iterators += [linalg.REDUCTION] * len(roles.channels)
        body = self.kernel.main.regions[0].clone()
        builder.insert(linalg.GenericOp.build([left, right], [result], maps, iterators, body)).attrs[MAIN] = UNIT

    def transform_output(self, products: Access, place: Corner, lanes: Steps) -> Iterator[Value]:
        source = self.patch(products, place, self.transformed_tile, lanes)
        return self.transform(source, Combiner(self.builder, self.target.has_fma).outputs)

    def store(self, sums: Iterator[Value], corner: Corner, lanes: Steps, own: Corner) -> None:
        """Adds each sum to what the output starts as, and applies the epilogue. Only one tile writes each element."""
        builder, kernel, tile = self.builder, self.kernel, self.plan.tile
        ((along, width),) = lanes.items()
        run = Lanes(builder, corner, along, width)
        output = self.patch(self.across_tile(self.accesses[MAIN][-1]), corner, tile, lanes)
        patches = {
            mark: {
                at: self.patch(self.across_tile(each), corner, tile, lanes)
                for at, each in enumerate(self.accesses[mark][:-1])
            }
            for mark in (PROLOGUE, EPILOGUE)
            if mark in self.accesses
        }

        def compute(op: linalg.GenericOp, mark: str, point: Steps, old: Mapping[int, Value]) -> Value:
            given = {at: patch.read(point) for at, patch in patches[mark].items() if op.reads(at)}
            return run.compute(op, {**given, **old})[0]

        for point, sum in zip(points_of(tile), sums):
            start = compute(kernel.prologue.op, PROLOGUE, point, {}) if kernel.prologue else output.read(point)
            value = builder(arith.AddFOp(run.spread(start), sum))
            if kernel.epilogue:
                value = compute(kernel.epilogue.op, EPILOGUE, point, {len(kernel.epilogue.op.inputs): value})
            output.write(value, point, self.is_own(point, corner, own))

    def is_own(self, point: Steps, corner: Corner, own: Corner) -> Value | None:
        """Whether no earlier tile has that output. None if that is sure."""
        builder, test = self.builder, None
        for slide in self.plan.schemes:
            loop, step = slide.position, point[slide.tap] * slide.dilation
            if step < -self.plan.sizes[loop] % self.plan.cut(loop)[0]:
                at = index_math.add(builder, corner[loop], step)
                test = index_math.both(builder, test, index_math.compare(builder, "sge", at, own[loop]))
        return test

    def across_tile(self, access: Access) -> Access:
        """For an operand that goes with the output: the loops over the taps move through a tile."""
        moving = (slide for slide in self.plan.schemes if slide.position in access.strides)
        steps = {
            slide.tap: index_math.multiply(self.builder, access.strides[slide.position], slide.dilation)
            for slide in moving
        }
        return access._replace(strides=access.strides | steps)
