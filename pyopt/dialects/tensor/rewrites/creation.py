"""New tensors: making them constants, or their types more static."""

from __future__ import annotations

from pyopt.dialects.common.mixed import dynamic_part, static_part
from pyopt.dialects.common.shaped.casting import cast_to, more_static_sizes, replace_with_cast
from pyopt.dialects.common.shaped.layouts import forgets
from pyopt.dialects.tensor import (
    CastOp,
    ConcatOp,
    EmptyOp,
    ExtractOp,
    FromElementsOp,
    GenerateOp,
    SplatOp,
    cast_can_fold_into_producer,
)
from pyopt.dialects.tensor.rewrites.elements import extract_of_known_elements
from pyopt.ir import (
    DYNAMIC,
    ArrayAttr,
    Attribute,
    ComplexType,
    DenseElements,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerLikeType,
    Value,
)
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


@canonicalizes(EmptyOp, GenerateOp)
def constant_sizes(op: EmptyOp | GenerateOp, rewriter: Rewriter) -> bool:
    """empty(4) : ? -> cast(empty() : 4), and likewise for generate. A negative size stays."""
    old = op.result.tensor_type
    sizes = more_static_sizes(old.shape, op.operands)
    if sizes is None:
        return False
    regions = [region.take() for region in op.regions]
    new = op.create(dynamic_part(sizes), [old.with_shape(static_part(sizes))], regions=regions)
    return replace_with_cast(rewriter, op, new)


@canonicalizes(CastOp)
def cast_of_empty(op: CastOp, rewriter: Rewriter) -> bool:
    """cast(empty(n)) : 4 -> empty() : 4"""
    empty = op.source.producer(EmptyOp)
    if not empty or not cast_can_fold_into_producer(op):
        return False
    type = op.dest.tensor_type
    sizes = [size for size, static in zip(empty.mixed_sizes, type.shape) if static == DYNAMIC]
    return rewriter.replace(op, EmptyOp(dynamic_part(sizes), type=type))


def _number(value: Value) -> Attribute | None:
    """A constant element. One of complex integers has no constant op, so it stays an extract from a constant."""
    extract = value.producer(ExtractOp) if isinstance(value.type, ComplexType) else None
    known = extract_of_known_elements(extract) if extract else value.constant
    return known if isinstance(known, IntegerAttr | FloatAttr | ArrayAttr) else None


@folds(FromElementsOp, SplatOp)
def constant_elements(op: FromElementsOp | SplatOp) -> Folded:
    """from_elements(constants) -> a dense constant, and likewise for a splat of static shape."""
    type, elements = op.result.tensor_type, []
    for value in op.operands:
        if (number := _number(value)) is None:
            return None
        elements.append(number)
    is_numeric = isinstance(type.element, IntegerLikeType | FloatType | ComplexType)
    return type.is_static and is_numeric and DenseElements.of(type, elements)


@canonicalizes(ConcatOp)
def concat_of_one(op: ConcatOp, rewriter: Rewriter) -> bool:
    """concat(t) -> cast(t)"""
    return len(op.inputs) == 1 and replace_with_cast(rewriter, op, op.inputs[0])


@folds(ConcatOp)
def concat_of_same_type(op: ConcatOp) -> Folded:
    """concat(t : T) : T -> t"""
    return op.operand_types == op.result_types and op.inputs[0]


@canonicalizes(ConcatOp)
def concat_operand_sizes(op: ConcatOp, rewriter: Rewriter) -> bool:
    """Each input is cast to the sizes that the others have in the dimensions that are not joined."""
    shape, inputs = list(op.joined_type(op.dim, op.inputs).shape), []
    for input in op.inputs:
        shape[op.dim] = input.tensor_type.shape[op.dim]
        inputs.append(cast_to(rewriter, input, input.tensor_type.with_shape(shape)))
    if inputs == op.operands:
        return False
    op.set_operands(inputs)
    return True


@canonicalizes(ConcatOp)
def concat_result_sizes(op: ConcatOp, rewriter: Rewriter) -> bool:
    """concat(a : 2, b : 3) : ? -> cast(concat(a, b) : 5)"""
    old, shape = op.result.tensor_type, op.joined_type(op.dim, op.inputs).shape
    return forgets(shape, old.shape) and replace_with_cast(
        rewriter, op, ConcatOp(op.inputs, dim=op.dim, type=old.with_shape(shape))
    )
