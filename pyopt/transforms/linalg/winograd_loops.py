"""Spells out a Winograd transform as loops over its tiles, with two small matrix products in each trip."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import arith, linalg, scf, tensor
from pyopt.dialects.scf.building import loop_nest
from pyopt.ir import AffineMap, Builder, FloatType, Mixed, Operation, TensorType, Value
from pyopt.ir.affine import Dim
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.refusal import refuse
from pyopt.transforms.linalg.tiling import apply_op
from pyopt.transforms.linalg.winograd import FILTER, INPUT, OUTPUT, Matrix, matrix_constant

_OUTPUT_SCALES = {"F_2_3": 1, "F_4_3": 32, "F_2_5": 16}
"""MLIR divides the output's matrix by this, and multiplies each product by it at the end."""


class _TileLoops:
    """Builds the body for one tile. A direction in which the tile has size 1 is not transformed."""

    def __init__(self, op: linalg.WinogradOp, builder: Builder, tile: Sequence[int]) -> None:
        self.op, self.builder = op, builder
        self.source, self.output = op.operands
        self.element = self.source.tensor_type.element
        self.is_transformed = [size != 1 for size in tile]
        self.start = arith.constant(builder, 0)

    def shape(self, size: int) -> list[int]:
        return [size if transformed else 1 for transformed in self.is_transformed]

    def nest(self, value: Value, dims: Sequence[int], body: Callable[[Sequence[Value], Value], Value]) -> Operation:
        """Loops over some dimensions of a value. `body` gets the counters and the output, and gives the next output."""
        builder = self.builder
        upper = [arith.as_value(builder, tensor.size_of(builder, value, dim)) for dim in dims]
        loops = loop_nest(
            builder, [self.start] * len(dims), upper, [arith.constant(builder, 1)] * len(dims), [self.output]
        )
        builder.insert(scf.YieldOp([body([loop.induction_variable for loop in loops], loops[-1].iter_args[0])]))
        return loops[0]

    def read(self, whole: Value, offsets: Sequence[Mixed], at: int, shape: Sequence[int]) -> Value:
        """The matrix that lies along dimension `at` and the next."""
        type = TensorType(tuple(shape), self.element)
        return self.builder(tensor.ExtractSliceOp.build(whole, *_box(offsets, at, shape), type))

    def write(self, matrix: Value, whole: Value, offsets: Sequence[Mixed], at: int) -> Value:
        return self.builder(tensor.InsertSliceOp.build(matrix, whole, *_box(offsets, at, matrix.tensor_type.shape)))

    def corner(self, counters: Sequence[Value]) -> list[Mixed]:
        """Where a tile starts in the images."""
        *tiles, image, channel = counters
        starts = [apply_op(self.builder, Dim(0) * step, [at]) for step, at in zip(self.shape(self.op.m), tiles)]
        return [image, *starts, channel]

    def sandwich(self, matrix: Matrix, tile: Value, zero: Value, sums: Value | None = None) -> Value:
        """M t Mᵀ, without the factor of a direction that is not transformed. It is added to `sums`, if given."""
        builder, (factor, rows) = self.builder, matrix
        sides = [side for side, transformed in enumerate(self.is_transformed) if transformed]
        for side in sides:
            shape = [len(rows) if dim == side else size for dim, size in enumerate(tile.tensor_type.shape)]
            init = sums if side == sides[-1] else None
            init = init or builder(linalg.FillOp(zero, builder(tensor.EmptyOp.build(shape, self.element))))
            constant = matrix_constant(builder, (factor, list(zip(*rows)) if side else rows), self.element)
            tile = builder(linalg.MatmulOp([tile, constant] if side else [constant, tile], init))
        return tile

    def zero(self) -> Value:
        return arith.constant(self.builder, 0.0, self.element)

    def filter_tile(self, counters: Sequence[Value], output: Value) -> Value:
        (filter, channel), origin = counters, [self.start] * 2
        tile = self.read(self.source, [filter, *origin, channel], 1, self.shape(self.op.r))
        product = self.sandwich(FILTER[self.op.fmr], tile, self.zero())
        return self.write(product, output, [*origin, channel, filter], 0)

    def input_tile(self, counters: Sequence[Value], output: Value) -> Value:
        tile = self.read(self.source, self.corner(counters), 1, self.shape(self.op.alpha))
        return self.write(self.sandwich(INPUT[self.op.fmr], tile, self.zero()), output, [0, 0, *counters], 0)

    def output_tile(self, counters: Sequence[Value], output: Value) -> Value:
        tile = self.read(self.source, [0, 0, *counters], 0, self.shape(self.op.alpha))
        zero, corner = self.zero(), self.corner(counters)
        old = self.read(output, corner, 1, self.shape(self.op.m))
        (factor, rows), scale = OUTPUT[self.op.fmr], _OUTPUT_SCALES[self.op.fmr]
        if scale == 1 and any(self.is_transformed):
            return self.write(self.sandwich((factor, rows), tile, zero, old), output, corner, 1)
        product = self.sandwich((factor / scale, rows), tile, zero)
        scalar = arith.constant(self.builder, float(scale ** sum(self.is_transformed)), self.element)
        maps = [AffineMap.of_dims(2, []), *[AffineMap.identity(2)] * 2]
        new = linalg.GenericOp.build([scalar, product], [old], maps, [linalg.PARALLEL] * 2, _multiply_add)
        return self.write(self.builder(new), output, corner, 1)


def _box(offsets: Sequence[Mixed], at: int, shape: Sequence[int]) -> tuple[Sequence[Mixed], list[int], list[int]]:
    return offsets, [*[1] * at, *shape, *[1] * (len(offsets) - at - 2)], [1] * len(offsets)


def _multiply_add(builder: Builder, args: Sequence[Value]) -> Value:
    return builder(arith.AddFOp(builder(arith.MulFOp(*args[:2])), args[2]))


def winograd_to_loops(op: linalg.WinogradOp, rewriter: Rewriter) -> Operation:
    """Gives the outermost loop."""
    source, output = op.operands
    if not isinstance(source.tensor_type.element, FloatType):
        raise refuse(op, "expected a transform of floats")
    rewriter.move_to(op)
    if isinstance(op, linalg.WinogradFilterTransformOp):
        loops = _TileLoops(op, rewriter, source.tensor_type.shape[1:3])
        nest = loops.nest(source, [0, 3], loops.filter_tile)
    elif isinstance(op, linalg.WinogradInputTransformOp):
        loops = _TileLoops(op, rewriter, output.tensor_type.shape[:2])
        nest = loops.nest(output, range(2, 6), loops.input_tile)
    else:
        loops = _TileLoops(op, rewriter, source.tensor_type.shape[:2])
        nest = loops.nest(source, range(2, 6), loops.output_tile)
    rewriter.replace(op, nest.results)
    return nest
