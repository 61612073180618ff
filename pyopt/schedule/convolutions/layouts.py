"""Transposes the tensors of a convolutional network so that their channels come last.

Each op in turn is made to take and give transposed tensors, with a transpose back after it. The next op looks through
that transpose, so it stays only at the edges of the network.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypeVar

from pyopt.dialects import arith, linalg, tensor
from pyopt.dialects.common.shaped.reshapes import groups_of_lengths
from pyopt.dialects.linalg.primitives import inverse
from pyopt.ir import AffineMap, Builder, Operation, TensorType, Value
from pyopt.ir.effects import erase_dead_ops, has_no_effects
from pyopt.passes.base import TuningPass
from pyopt.passes.target import Target
from pyopt.rewrite import Rewriter
from pyopt.schedule.convolutions.channels import (
    Dims,
    choose_channels,
    convolution_of,
    keeps_dimensions,
    last_order,
    tensors_of,
)
from pyopt.schedule.graph import arrays

T = TypeVar("T")
Order = tuple[int, ...]
"""Dimension `i` of the transposed tensor is dimension `order[i]` of the original."""


class ChooseLayouts(TuningPass, name="schedule-choose-layouts"):
    """Put the channels last in convolutions and in the ops between them, with transposes only at the edges."""

    def run(self, op: Operation) -> None:
        if channels := choose_channels(op, Target.of(self.settings).vector_bits):
            transposer = _Transposer(channels, self.settings.exact_floats)
            for each in op.walk():
                if each.parent is not None:
                    transposer.visit(each)
            erase_dead_ops(op)


def _permuted(items: Sequence[T], order: Sequence[int]) -> list[T]:
    return [items[dim] for dim in order]


def _permuted_type(value: Value, order: Order) -> TensorType:
    return value.tensor_type.with_shape(_permuted(value.tensor_type.shape, order))


def _transpose(builder: Builder, value: Value, order: Order) -> Value:
    sizes, rank = _permuted(tensor.sizes_of(builder, value), order), len(order)
    empty = builder(tensor.EmptyOp.build(sizes, value.tensor_type.element))
    maps = AffineMap.of_dims(rank, inverse(order)), AffineMap.identity(rank)
    return builder(linalg.GenericOp.build([value], [empty], maps, [linalg.PARALLEL] * rank, lambda b, x: x[0]))


class _Transposer:
    def __init__(self, channels: Mapping[Value, Dims], exact_floats: bool) -> None:
        self.channels, self.exact_floats = dict(channels), exact_floats
        self.copies: dict[tuple[Value, Order], Value] = {}

    def order_of(self, value: Value) -> Order:
        return tuple(last_order(len(linalg.shape_of(value.type)), self.channels.get(value, frozenset())))

    def transposed(self, value: Value, order: Order) -> Value:
        if list(order) == sorted(order):
            return value
        if (value, order) not in self.copies:
            builder = Builder(loc=value.loc)
            builder.move_after_definition(value)
            element = value.tensor_type.element
            if isinstance(value.op, tensor.EmptyOp):
                copy = builder(tensor.EmptyOp.build(_permuted(value.op.mixed_sizes, order), element))
            elif (array := arrays.array_of(value)) is not None:
                copy = arrays.constant_of(builder, array.transpose(order), element)
            else:
                copy = _transpose(builder, value, order)
            self.copies[value, order] = copy
        return self.copies[value, order]

    def replace(self, op: Operation, new: Operation, orders: Sequence[Order]) -> None:
        """`new` gives the results of `op`, transposed."""
        rewriter, results = Rewriter(op), []
        for old, value, order in zip(op.results, rewriter.insert(new).results, orders):
            back = value if list(order) == sorted(order) else _transpose(rewriter, value, tuple(inverse(order)))
            self.copies[back, order] = value
            if old in self.channels:
                self.channels[back] = self.channels[old]
            results.append(back)
        rewriter.replace(op, results)

    def visit(self, op: Operation) -> None:
        if not any(value in self.channels for value in (*op.operands, *op.results)):
            return
        if isinstance(op, linalg.GenericOp):
            self.generic(op)
        elif isinstance(op, tensor.ExtractOp | tensor.DimOp):
            self.look_up(op)
        elif isinstance(op, tensor.ExpandShapeOp | tensor.CollapseShapeOp):
            self.reshape(op)
        elif keeps_dimensions(op) and op.result in self.channels:
            self.replace(op, self.moved(op, self.order_of(op.result)), [self.order_of(op.result)])

    def look_up(self, op: tensor.ExtractOp | tensor.DimOp) -> None:
        """Spares a transpose back, where a transposed tensor is at hand."""
        order = self.order_of(op.operands[0])
        if (copy := self.copies.get((op.operands[0], order))) is None:
            return
        if isinstance(op, tensor.ExtractOp):
            op.set_operands([copy, *_permuted(op.indices, order)])
        elif (dim := op.index.constant_int) in order:
            op.set_operands([copy, arith.constant(Builder(op), order.index(dim))])

    def moved(self, op: Operation, order: Order) -> Operation:
        """For an op that `keeps_dimensions`."""
        sources = [self.transposed(value, order) for value in tensors_of(op)[:-1]]
        type = _permuted_type(op.result, order)
        if isinstance(op, tensor.PadOp):
            low, high = _permuted(op.mixed_low, order), _permuted(op.mixed_high, order)
            return tensor.PadOp.build(sources[0], low, high, op.padding_outside(Builder(op)), type, op.nofold)
        if isinstance(op, tensor.ExtractSliceOp | tensor.InsertSliceOp):
            offsets, sizes, strides = (_permuted(each, order) for each in op.box)
            if isinstance(op, tensor.ExtractSliceOp):
                return tensor.ExtractSliceOp.build(sources[0], offsets, sizes, strides, type)
            return tensor.InsertSliceOp.build(sources[0], sources[1], offsets, sizes, strides)
        if isinstance(op, tensor.ConcatOp):
            return tensor.ConcatOp(sources, dim=order.index(op.dim), type=type)
        return tensor.CastOp(sources[0], type=type)

    def reshape(self, op: tensor.ExpandShapeOp | tensor.CollapseShapeOp) -> None:
        """Each group of dimensions moves as one, if that leaves the elements of the expanded tensor as chosen."""
        expanded, collapsed = (op.result, op.src) if isinstance(op, tensor.ExpandShapeOp) else (op.src, op.result)
        coarse, fine = self.order_of(collapsed), self.order_of(expanded)
        groups = _permuted(op.reassociation, coarse)
        if arrays.is_constant(op.result) or [dim for group in groups for dim in group] != list(fine):
            return
        lengths = groups_of_lengths(map(len, groups))
        if isinstance(op, tensor.ExpandShapeOp):
            sizes = [op.result_size(Builder(op), 0, dim) for dim in fine]
            source, type = self.transposed(op.src, coarse), _permuted_type(op.result, fine)
            self.replace(op, tensor.ExpandShapeOp.build(source, lengths, sizes, type), [fine])
        else:
            source, type = self.transposed(op.src, fine), _permuted_type(op.result, coarse)
            self.replace(op, tensor.CollapseShapeOp.build(source, lengths, type), [coarse])

    def generic(self, op: linalg.GenericOp) -> None:
        """Its maps let it read and write any layout. Its loops are put in the order of the new one."""
        if not op.results or arrays.is_constant(op.results[0]):
            return
        results = [self.order_of(result) for result in op.results]
        orders = [*map(self.order_of, op.inputs), *results]
        loops = self.loop_order(op)
        if convolution_of(op) and arrays.is_constant(op.inputs[1]) and op.input_maps[1].is_projected_permutation:
            orders[1] = _filter_order(op, loops)
        operands = [self.transposed(value, order) for value, order in zip(op.operands, orders)]
        old_loops = AffineMap.of_dims(op.num_loops, inverse(loops))
        maps = [
            map.with_results(_permuted(map.results, order)).compose(old_loops)
            for map, order in zip(op.indexing_maps, orders)
        ]
        for position in op.index_ops:
            position.dim = loops.index(position.dim)
        count, iterators = len(op.inputs), _permuted(op.iterator_types, loops)
        new = linalg.GenericOp.build(operands[:count], operands[count:], maps, iterators, op.regions[0].take())
        self.replace(op, new, results)

    def loop_order(self, op: linalg.GenericOp) -> list[int]:
        loops = list(range(op.num_loops))
        if not has_no_effects(op) or len(op.results) > 1 or not op.output_maps[0].is_projected_permutation:
            return loops
        written = _permuted(op.output_maps[0].dim_positions, self.order_of(op.result))
        reductions = [loop for loop in loops if loop not in written]
        roles = convolution_of(op)
        if roles and op.inputs[0] in self.channels and not self.exact_floats:
            reductions.sort(key=roles.input_channel.__contains__)
        return [*(loop for loop in written if loop is not None), *reductions]


def _filter_order(op: linalg.GenericOp, loops: Sequence[int]) -> Order:
    """The window and the input channels in the order of their loops, and then the channels of the output."""
    used = op.input_maps[1].dim_positions
    return tuple(used.index(loop) for loop in sorted(loops, key=op.parallel_loops.__contains__) if loop in used)
