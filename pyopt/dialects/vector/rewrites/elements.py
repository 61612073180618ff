"""Rewrites of `vector.from_elements`, `vector.to_elements` and `vector.step`."""

from __future__ import annotations

from math import prod

from pyopt.dialects import arith
from pyopt.dialects.vector import BroadcastOp, ExtractOp, FromElementsOp, ShapeCastOp, StepOp, ToElementsOp
from pyopt.dialects.vector.rewrites.matchers import splat_scalar
from pyopt.dialects.vector.shapes import delinearize, linearize
from pyopt.ir import DenseElements, FloatAttr, IntegerAttr, VectorType
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


@folds(FromElementsOp)
def from_all_elements(op: FromElementsOp) -> Folded:
    """from_elements(to_elements(v)) -> v"""
    inner = op.operands[0].producer(ToElementsOp)
    return inner.source if inner and inner.source.type is op.dest.type and list(inner.results) == op.operands else None


@folds(FromElementsOp)
def from_constants(op: FromElementsOp) -> Folded:
    """from_elements(constants) -> constant"""
    elements = []
    for value in op.operands:
        if not isinstance(constant := value.constant, IntegerAttr | FloatAttr):
            return None
        elements.append(constant)
    return DenseElements.of(op.dest.type, elements)


@canonicalizes(FromElementsOp)
def from_one_element(op: FromElementsOp, rewriter: Rewriter) -> bool:
    """from_elements(x, x, ...) -> broadcast(x)"""
    first = op.operands[0]
    return first.uses[op] == len(op.operands) and rewriter.replace(op, BroadcastOp(first, type=op.dest.type))


@canonicalizes(FromElementsOp)
def from_consecutive_extracts(op: FromElementsOp, rewriter: Rewriter) -> bool:
    """from_elements(v[p, 0], v[p, 1], ...) -> shape_cast(v[p])"""
    first = op.operands[0].producer(ExtractOp)
    if first is None or first.source.vector_type.is_scalable:
        return False
    shape, count = first.source.vector_type.shape, len(op.operands)
    indexed = next((dim for dim in range(len(shape), -1, -1) if prod(shape[dim:]) == count), None)
    if indexed is None:
        return False
    position = first.static_position[:indexed]
    for number, value in enumerate(op.operands, linearize(position, shape)):
        extract = value.producer(ExtractOp)
        if extract is None or extract.source is not first.source:
            return False
        if list(extract.static_position) != delinearize(number, shape):
            return False
    part = rewriter.folded(ExtractOp.build(first.source, position))
    return rewriter.replace(op, ShapeCastOp(part, type=op.dest.type))


@folds(ToElementsOp)
def elements_of_from_elements(op: ToElementsOp) -> Folded:
    """to_elements(from_elements(xs)) -> xs"""
    inner = op.source.producer(FromElementsOp)
    return list(inner.operands) if inner else None


@folds(ToElementsOp)
def elements_of_splat(op: ToElementsOp) -> Folded:
    """to_elements(broadcast(s)) -> s, s, ..."""
    scalar = splat_scalar(op.source)
    return [scalar] * len(op.results) if scalar else None


@canonicalizes(ToElementsOp)
def elements_of_broadcast(op: ToElementsOp, rewriter: Rewriter) -> bool:
    """to_elements(broadcast(v)) -> the results of to_elements(v), repeated"""
    broadcast = op.source.producer(BroadcastOp)
    if broadcast is None or not isinstance(old := broadcast.source.type, VectorType) or old.is_scalable:
        return False
    shape, elements = op.source.vector_type.shape, rewriter.insert(ToElementsOp(broadcast.source)).results
    positions = (delinearize(result.index, shape)[len(shape) - old.rank :] for result in op.results)
    numbers = (linearize(map(int.__mod__, position, old.shape), old.shape) for position in positions)
    return rewriter.replace(op, [elements[number] for number in numbers])


@canonicalizes(arith.CmpIOp)
def comparison_of_step(op: arith.CmpIOp, rewriter: Rewriter) -> bool:
    """cmpi(step, splat c) -> constant, if c lies beyond the last lane."""
    if not isinstance(op.lhs.op, StepOp) or op.lhs.vector_type.is_scalable or op.predicate.startswith("s"):
        return False
    bound, last = arith.uniform_int(op.rhs), op.lhs.vector_type.count - 1
    if bound is None or bound.value < last + (op.predicate not in ("ule", "ugt")):
        return False
    return rewriter.replace(op, arith.constant(rewriter, op.predicate in ("ult", "ule", "ne"), op.result.type))
