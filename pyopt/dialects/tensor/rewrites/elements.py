"""Finding an element without the tensor that has it."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith
from pyopt.dialects.tensor import CastOp, ExtractOp, FromElementsOp, GenerateOp, InsertOp
from pyopt.ir import Attribute, DenseElements, Operation, TensorType, Value
from pyopt.ir.dense import storage_bytes
from pyopt.ir.effects import has_no_effects, is_removable, only_reads
from pyopt.ir.resources import SparseElements
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


def _position(indices: Sequence[Value], shape: Sequence[int]) -> int | None:
    """The row-major position, if each index is a constant in range."""
    position = 0
    for value, size in zip(indices, shape):
        number = value.constant_int
        if number is None or not 0 <= number < size:
            return None
        position = position * size + number
    return position


def _sparse_element(constant: SparseElements, coordinate: tuple[int | None, ...]) -> Attribute | None:
    values, element = constant.values, constant.type.element
    if not isinstance(values, DenseElements):
        return None
    row = next((row for row, listed in enumerate(constant.coordinates()) if listed == coordinate), None)
    if row is None:
        values, row = DenseElements(TensorType((), element), bytes(storage_bytes(element))), 0
    return values.at(row)


@folds(ExtractOp)
def extract_of_known_elements(op: ExtractOp) -> Folded:
    """extract(dense<[a, b]>, 1) -> b and extract(from_elements(a, b), 1) -> b. A splat needs no constant index."""
    constant, listed = op.tensor.constant, op.tensor.producer(FromElementsOp)
    if isinstance(constant, DenseElements) and constant.is_splat:
        return constant.splat
    if not (constant or listed) or (position := _position(op.indices, op.tensor.tensor_type.shape)) is None:
        return None
    if listed:
        return listed.operands[position]
    if isinstance(constant, SparseElements):
        return _sparse_element(constant, tuple(index.constant_int for index in op.indices))
    return isinstance(constant, DenseElements) and constant.at(position)


@folds(ExtractOp)
def extract_of_insert(op: ExtractOp) -> Folded:
    """extract(insert(x, t, i), i) -> x, for constant indices, as in MLIR."""
    insert, place = op.tensor.producer(InsertOp), [index.constant_int for index in op.indices]
    if insert and None not in place and place == [index.constant_int for index in insert.indices]:
        return insert.scalar
    return None


@folds(InsertOp)
def insert_into_splat(op: InsertOp) -> Folded:
    """insert(c, dense<c>, i) -> dense<c>"""
    dest, scalar = op.dest.constant, op.scalar.constant
    return isinstance(dest, DenseElements) and scalar is not None and dest.splat is scalar and op.dest


@canonicalizes(ExtractOp)
def extract_of_cast(op: ExtractOp, rewriter: Rewriter) -> bool:
    """extract(cast(t), i) -> extract(t, i), when t is ranked."""
    cast = op.tensor.producer(CastOp)
    if not cast or not isinstance(cast.source.type, TensorType):
        return False
    return rewriter.replace(op, ExtractOp(cast.source, op.indices))


@canonicalizes(ExtractOp)
def extract_of_index_cast(op: ExtractOp, rewriter: Rewriter) -> bool:
    """extract(index_cast(t), i) -> index_cast(extract(t, i))"""
    cast = op.tensor.producer(arith.IndexCastOp)
    if not cast or not isinstance(cast.operands[0].type, TensorType):
        return False
    element = rewriter(ExtractOp(cast.operands[0], op.indices))
    return rewriter.replace(op, arith.IndexCastOp(element, type=op.result.type))


@canonicalizes(ExtractOp)
def extract_of_generate(op: ExtractOp, rewriter: Rewriter) -> bool:
    """extract(generate { body }, i) -> body(i), when the body has no side effects."""
    generate = op.tensor.producer(GenerateOp)
    if not generate or not is_removable(generate):
        return False
    # A body that reads memory must see what it would have where it stood.
    if not has_no_effects(generate) and not _only_reads_between(generate, op):
        return False
    return rewriter.replace(op, rewriter.clone_body(generate.body, op.indices))


_MOST_OPS_BETWEEN = 64


def _only_reads_between(first: Operation, last: Operation) -> bool:
    op = first.next
    for _ in range(_MOST_OPS_BETWEEN):
        if op is last:
            return True
        if op is None or not only_reads(op):
            return False
        op = op.next
    return False
