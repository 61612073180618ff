"""Makes a structured op work on padded operands, whose sizes are static or multiples of given numbers."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from pyopt.analysis.value_bounds import ValueBounds
from pyopt.dialects import affine, arith, bufferization, complex, linalg, tensor
from pyopt.dialects.affine.index_math import IndexMath
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.dialects.linalg.structured import shapes_fit
from pyopt.ir import (
    DYNAMIC,
    AffineMap,
    ArrayAttr,
    Attribute,
    Builder,
    ComplexType,
    Error,
    Mixed,
    Operation,
    StringAttr,
    TensorType,
    Type,
    Value,
)
from pyopt.ir.affine import Symbol
from pyopt.ir.effects import can_run_anywhere
from pyopt.ir.locations import Source
from pyopt.rewrite import Rewriter
from pyopt.syntax import Parser, lexer
from pyopt.transforms.linalg.refusal import refuse
from pyopt.transforms.linalg.tiling import slice_of
from pyopt.transforms.linalg.vectorization import is_lane_type

_KEEP_ZERO = arith.MulFOp, arith.MulIOp, arith.ExtFOp, arith.ExtSIOp, arith.ExtUIOp, arith.SIToFPOp, arith.TruncFOp


class PaddingOptions(NamedTuple):
    multiples: Mapping[int, int]
    """The loops to pad, and a number that each one's trip count is to be a multiple of."""
    values: Sequence[Attribute] = ()
    """For each operand. Along a reduction they must leave its result as it is. The default is zeros."""
    nofold: Sequence[int] = ()
    """For each operand, whether to copy it even if it needs no padding."""
    copy_back: str = "bufferization.materialize_in_destination"
    keep_dynamic: bool = False
    """Whether to round dynamic sizes up at run time, and not to their static bound."""


class Padded(NamedTuple):
    op: linalg.StructuredOp
    pads: list[Operation]
    copies: list[Operation]


def _ignores_zeros(op: linalg.StructuredOp, loop: int) -> bool:
    """Whether more trips of a loop, which read zeros, write only beyond the outputs or add nothing to them."""
    zeros = {op.body.args[at] for at, map in enumerate(op.input_maps) if loop in map.dim_positions}
    for each in op.body:
        if isinstance(each, _KEEP_ZERO) and not zeros.isdisjoint(each.operands):
            zeros.update(each.results)

    def is_safe(map: AffineMap, old: Value, new: Value) -> bool:
        terms = new.op.operands if isinstance(new.op, arith.AddFOp | arith.AddIOp) else []
        return loop in map.dim_positions or (old in terms and not zeros.isdisjoint(terms))

    return all(map(is_safe, op.output_maps, op.body.args[len(op.inputs) :], op.yielded))


def doubt_about_zeros(op: linalg.StructuredOp, loops: Collection[int]) -> str | None:
    """Why it may be wrong to give some loops more trips, on operands that are padded with zeros."""
    if loops and not all(can_run_anywhere(each) for each in op.body):
        return "its body may be undefined for the zeros"
    return None if all(_ignores_zeros(op, loop) for loop in loops) else "the zeros would change its result"


def _read_number(value: Attribute, element: Type) -> Attribute:
    """A string, such as "0xFF800000", spells a number of the element type."""
    if isinstance(value, StringAttr):
        with suppress(Error):
            parser = Parser(Source(f"{value.text} : {element}"), False)
            number = parser.read_attribute()
            return number if parser.kind == lexer.END else value
    return value


def padding_for(op: linalg.StructuredOp, at: int, values: Sequence[Attribute]) -> Attribute:
    """What to pad an operand with, given a value for each operand, or none for zeros."""
    element = linalg.element_of(op.operands[at].type)
    if not values and is_lane_type(element):
        return arith.constant_attr(0, element)
    if not values and isinstance(element, ComplexType) and is_lane_type(element.element):
        values = [ArrayAttr((arith.constant_attr(0, element.element),) * 2)] * len(op.operands)
    if at >= len(values):
        raise refuse(op, f"failed to pad op: no padding value for operand #{at}")
    value = _read_number(values[at], element)
    is_misfit = isinstance(value, ArrayAttr) and not (
        isinstance(element, ComplexType) and complex.is_number(value, element)
    )
    if is_misfit or arith.materialize_constant(value, element) is None:
        raise refuse(op, f"expects a padding value of type '{element}', got {value}")
    return value


def materialize_padding(builder: Builder, padding: Attribute, element: Type) -> Value:
    constant = arith.materialize_constant(padding, element)
    assert constant is not None
    return builder(constant)


def _operand_sizes(op: linalg.StructuredOp, builder: Builder) -> list[list[Mixed]]:
    return [tensor.sizes_of(builder, value) if isinstance(value.type, TensorType) else [] for value in op.operands]


def _result_sizes(op: linalg.StructuredOp, builder: Builder) -> list[list[Mixed]]:
    sizes = _operand_sizes(op, builder)
    extents = [sizes[at][dim] for at, dim in op.loop_sources]
    return [
        [
            size if loop is None or isinstance(size, int) else extents[loop]
            for size, loop in zip(sizes[at], op.indexing_maps[at].dim_positions)
        ]
        for at in op.init_span()
    ]


def clone_on_padded(
    op: linalg.StructuredOp, pads: Mapping[int, tensor.PadOp], builder: Builder
) -> tuple[linalg.StructuredOp, list[Value]]:
    """Gives the op on padded operands, and its results without their padding."""
    boxes = _result_sizes(op, builder)
    operands = [pads[at].result if at in pads else value for at, value in enumerate(op.operands)]
    results = [operands[at].type for at in op.init_span()]
    new = builder.insert(op.create(operands, results, dict(op.attrs), [op.regions[0].clone()]))
    return new, [
        cast_to(builder, slice_of(builder, result, [0] * len(box), box), output.type)
        for result, box, output in zip(new.results, boxes, op.outputs)
    ]


class _Padder:
    def __init__(self, op: linalg.StructuredOp, options: PaddingOptions, rewriter: Rewriter) -> None:
        self.op, self.options, self.rewriter = op, options, rewriter

    def multiples(self, at: int) -> dict[int, int]:
        """By dimension of an operand."""
        return {
            dim: multiple
            for loop, multiple in self.options.multiples.items()
            for dim, expr in enumerate(self.op.indexing_maps[at].results)
            if loop in expr.dims
        }

    def padded_shape(self, at: int) -> list[int] | None:
        """None if the operand is to stay as it is."""
        operand, multiples = self.op.operands[at], self.multiples(at)
        if not isinstance(operand.type, TensorType):
            return None
        shape = list(operand.type.shape)
        fits = all(shape[dim] != DYNAMIC and shape[dim] % multiple == 0 for dim, multiple in multiples.items())
        for dim, multiple in multiples.items():
            if shape[dim] != DYNAMIC or not self.options.keep_dynamic:
                most = ValueBounds().of_size(operand, dim)[1]
                if most is None:
                    raise refuse(self.op, f"failed to pad op: no bound is known for size #{dim} of operand #{at}")
                shape[dim] = -(-most // multiple) * multiple
        return None if fits and not any(self.options.nofold[at : at + 1]) else shape

    def pad(self, at: int, shape: Sequence[int], padding: Attribute, sizes: Sequence[Mixed]) -> tensor.PadOp:
        """`sizes` are the operand's, which only `keep_dynamic` needs."""
        rewriter, operand, multiples = self.rewriter, self.op.operands[at], self.multiples(at)
        type = operand.tensor_type.with_shape(shape)
        targets: list[Mixed] = list(shape)
        grows = type is not operand.type or not multiples.keys().isdisjoint(type.dynamic_dims)
        for dim in type.dynamic_dims if grows else ():
            if multiple := multiples.get(dim):
                targets[dim] = affine.composed_apply(rewriter, Symbol(0).ceildiv(multiple) * multiple, [sizes[dim]])
            else:
                targets[dim] = tensor.size_of(rewriter, operand, dim)
        value = materialize_padding(rewriter, padding, type.element)
        high = [
            0 if target == DYNAMIC else IndexMath(rewriter).sub(target, tensor.size_of(rewriter, operand, dim))
            for dim, target in enumerate(targets)
        ]
        nofold = any(self.options.nofold[at : at + 1])
        return rewriter.insert(tensor.PadOp.build(operand, [0] * type.rank, high, value, type, nofold))

    def run(self) -> Padded:
        op, rewriter = self.op, self.rewriter
        shapes = {at: shape for at in range(len(op.operands)) if (shape := self.padded_shape(at)) is not None}
        paddings = {at: padding_for(op, at, self.options.values) for at in shapes}
        types = [
            value.tensor_type.with_shape(shapes[at]) if at in shapes else value.type
            for at, value in enumerate(op.operands)
        ]
        if not shapes_fit(op.indexing_maps, types):
            raise refuse(op, "failed to pad op: the padded operands would disagree on the trip count of a loop")
        rewriter.move_to(op)
        sizes = _operand_sizes(op, rewriter) if self.options.keep_dynamic else [[] for _ in op.operands]
        pads = {at: self.pad(at, shape, paddings[at], sizes[at]) for at, shape in shapes.items()}
        new, values = clone_on_padded(op, pads, rewriter)
        copies = [rewriter.insert(copy) for copy in map(self.copy_back, values, op.outputs) if copy]
        rewriter.replace(op, [copy.result for copy in copies] or values)
        return Padded(new, list(pads.values()), copies)

    def copy_back(self, value: Value, output: Value) -> Operation | None:
        if self.options.copy_back == "linalg.copy":
            return linalg.CopyOp(value, output)
        if self.options.copy_back == "none":
            return None
        return bufferization.MaterializeInDestinationOp(value, output, type=output.type)


def pad_operands(op: linalg.StructuredOp, options: PaddingOptions, rewriter: Rewriter) -> Padded:
    if not op.has_tensor_semantics:
        raise refuse(op, "failed to pad op: expected it to work on tensors")
    if any(loop >= op.num_loops or multiple < 1 for loop, multiple in options.multiples.items()):
        raise refuse(op, f"failed to pad op: expected positive multiples for some of its {op.num_loops} loops")
    return _Padder(op, options, rewriter).run()
