"""Lets structured ops see the most static types of their operands."""

from __future__ import annotations

from pyopt.dialects import tensor
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.dialects.linalg import GenericOp, NamedOp, SoftmaxOp, StructuredOp, is_buffer, shape_of
from pyopt.dialects.linalg.casting import before_cast, replace_with_casts, with_operands
from pyopt.dialects.linalg.primitives import Primitive
from pyopt.dialects.linalg.structured import known_ranges, shapes_fit
from pyopt.ir import MemRefType, Operation, TensorType, Type, Value, compatible_shapes
from pyopt.rewrite import Rewriter, canonicalizes, folds


def _without_memref_casts(op: Operation) -> list[Value] | None:
    """The operands as they were before any cast of a ranked memref. None if there is no such cast."""
    # By name, so that a program on tensors need not load the memref dialect.
    operands = [
        cast.operands[0]
        if (cast := value.op) and cast.name == "memref.cast" and isinstance(cast.operands[0].type, MemRefType)
        else value
        for value in op.operands
    ]
    return None if operands == op.operands else operands


@folds(GenericOp, NamedOp)
def of_memref_cast(op: StructuredOp) -> bool:
    """op(memref.cast(m)) -> op(m), unless the sizes would then contradict each other."""
    operands = None if op.results else _without_memref_casts(op)
    if operands is None or not shapes_fit(op.indexing_maps, [value.type for value in operands]):
        return False
    op.set_operands(operands)
    return True


@folds(SoftmaxOp)
def softmax_of_memref_cast(op: SoftmaxOp) -> bool:
    """softmax(memref.cast(m)) -> softmax(m)"""
    operands = _without_memref_casts(op)
    if operands is None or not compatible_shapes(*(value.shaped_type.shape for value in operands)):
        return False
    op.set_operands(operands)
    return True


@canonicalizes(StructuredOp, benefit=2)
def on_empty_buffer(op: StructuredOp, rewriter: Rewriter) -> bool:
    """An op on a buffer without elements does nothing."""
    return (
        not op.results
        and any(is_buffer(type) and 0 in shape_of(type) for type in op.operand_types)
        and rewriter.erase(op)
    )


@canonicalizes(tensor.CastOp, benefit=2)
def cast_of_result(op: tensor.CastOp, rewriter: Rewriter) -> bool:
    """cast(op(outs(t))) -> op(outs(cast(t))), when the cast adds static sizes and is sure to run."""
    producer = op.source.producer(StructuredOp)
    if producer is None or producer.parent is not op.parent or not tensor.cast_can_fold_into_producer(op):
        return False
    number = op.source.index
    at = producer.init_span()[number]
    operands, types = list(producer.operands), producer.operand_types
    types[at] = op.dest.type
    if not shapes_fit(producer.indexing_maps, types):
        return False
    operands[at] = rewriter.move_to(producer)(tensor.CastOp(operands[at], type=op.dest.type))
    refined = rewriter.insert(with_operands(producer, operands))
    replace_with_casts(rewriter, producer, refined.results)
    return rewriter.replace(op, refined.results[number])


@canonicalizes(StructuredOp, benefit=2)
def share_static_sizes(op: StructuredOp, rewriter: Rewriter) -> bool:
    """Where one operand tells a loop's trip count, the others are cast to that size."""
    if not any(isinstance(type, TensorType) and not type.is_static for type in op.operand_types):
        return False
    maps, operands = op.indexing_maps, op.operands
    if not all(map.is_projected_permutation for map in maps):
        return False
    if isinstance(op, Primitive):  # Its operands must agree on what is dynamic, so no cast can fold on its own.
        operands = list(map(before_cast, operands))
    ranges = known_ranges(maps, [value.type for value in operands])
    types: list[Type] = [
        value.type.with_shape(map.apply(ranges)) if isinstance(value.type, TensorType) else value.type
        for value, map in zip(operands, maps)
    ]
    if types == op.operand_types or not all(map(_is_refined_by, operands, types)):
        return False
    operands = [cast_to(rewriter, value, type) for value, type in zip(operands, types)]
    return replace_with_casts(rewriter, op, rewriter.insert(with_operands(op, operands)).results)


def _is_refined_by(value: Value, type: Type) -> bool:
    return compatible_shapes(shape_of(value.type), shape_of(type))
