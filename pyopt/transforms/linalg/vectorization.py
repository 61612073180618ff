"""What the vectorizers share: sizes, transfers of whole operands, and a body run on many points at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.define import Elementwise
from pyopt.dialects import affine, arith, linalg, memref, tensor, vector
from pyopt.dialects.arith import index_math
from pyopt.dialects.vector.combining import vector_kind
from pyopt.dialects.vector.shapes import VectorDim
from pyopt.ir import DYNAMIC, Builder, FloatType, IntegerLikeType, Operation, Type, Value, VectorType, with_element
from pyopt.ir.affine import AffineExpr, Binary, Const, Dim, Symbol
from pyopt.transforms.linalg.refusal import refuse
from pyopt.transforms.loops.reductions import match_reduction

Position = Callable[[int], Value]
"""Gives the value of `linalg.index` for a loop: a vector, or a scalar where it is the same in all lanes."""

Special = Callable[[Operation, list[Value]], Sequence[Value] | None]
"""Gets an op of the body and its new operands. Gives its new results, or None to have it run in each lane."""


def is_lane_type(type: Type) -> bool:
    return isinstance(type, IntegerLikeType | FloatType)


def require(op: Operation, holds: bool, otherwise: str) -> None:
    if not holds:
        raise refuse(op, f"Attempted to vectorize, but failed: {otherwise}")


def vector_dims(op: Operation, extents: Sequence[int], given: Sequence[VectorDim]) -> Sequence[VectorDim]:
    """The sizes that a script gives, or else the static extents."""
    if not given:
        require(op, DYNAMIC not in extents and 0 not in extents, "a dynamic or empty shape needs vector sizes")
        return [(extent, False) for extent in extents]
    covers = len(given) == len(extents) and all(size >= max(extent, 1) for (size, _), extent in zip(given, extents))
    require(op, covers, "expected a vector size for each loop, and none smaller")
    return given


def bounds_or_mask(base: Value, type: VectorType, is_sized: bool) -> tuple[list[bool], bool]:
    """`in_bounds`, and whether to mask. With sizes from the script, a mask stands for the bounds."""
    fits = [dim == (size, False) for dim, size in zip(type.dims, base.shaped_type.shape)]
    return ([True] * type.rank, not all(fits)) if is_sized else (fits, False)


def _under_mask_of_sizes(builder: Builder, op: vector.TransferOp, is_masked: bool) -> Operation:
    if not is_masked:
        return builder.insert(op)
    sizes = (tensor.sizes_of if op.is_on_tensor else memref.sizes_of)(builder, op.base)
    return vector.masked(
        builder, op, builder(vector.CreateMaskOp(index_math.values(builder, sizes), type=op.expected_mask_type()))
    )


def read_whole(
    builder: Builder,
    base: Value,
    type: VectorType,
    zero: Value,
    padding: Value,
    in_bounds: Sequence[bool],
    is_masked: bool,
) -> Value:
    """Reads from the origin, perhaps under a mask of the lanes that the base has."""
    read = vector.TransferReadOp.build(type, base, [zero] * type.rank, padding, None, in_bounds)
    return _under_mask_of_sizes(builder, read, is_masked).result


def write_whole(
    builder: Builder, data: Value, base: Value, zero: Value, in_bounds: Sequence[bool], is_masked: bool
) -> Sequence[Value]:
    write = vector.TransferWriteOp.build(data, base, [zero] * data.vector_type.rank, None, in_bounds)
    return _under_mask_of_sizes(builder, write, is_masked).results


def can_vectorize_body(op: linalg.StructuredOp, special: tuple[type[Operation], ...] = ()) -> bool:
    """Whether `vectorize_body` knows each op of the body, but for the `special` kinds that its caller sees to.

    Some may be undefined in lanes that hold no real data.
    """
    *ops, _ = (each for each in op.body if not isinstance(each, special))
    return all(is_lane_type(arg.type) for arg in op.body.args) and all(
        (each.is_constant or isinstance(each, Elementwise | linalg.IndexOp | affine.AffineApplyOp))
        and each.is_pure
        and all(map(is_lane_type, (*each.operand_types, *each.result_types)))
        and not (isinstance(each, affine.AffineApplyOp) and not _is_linear(each))
        for each in ops
    )


def _is_linear(op: affine.AffineApplyOp) -> bool:
    return all(getattr(part, "kind", "+") in "+*" for part in op.map.results[0].walk())


def reduction_kind(op: linalg.StructuredOp, output: int) -> str | None:
    """The combining kind, if all that the body does with an output's element is to combine it with one value."""
    reduction = match_reduction(op.body.args[len(op.inputs) + output], op.yielded[output])
    return vector_kind(reduction.kind) if reduction else None


def spread(builder: Builder, value: Value, shape: VectorType) -> Value:
    """A scalar or smaller vector in every lane of a vector of that shape."""
    type = shape.with_element(value.type.element if isinstance(value.type, VectorType) else value.type)
    return value if value.type is type else builder(vector.BroadcastOp(value, type=type))


def vectorize_body(
    builder: Builder,
    op: linalg.StructuredOp,
    args: Sequence[Value],
    shape: VectorType,
    position: Position,
    special: Special | None = None,
) -> list[Value]:
    """Inserts the body for arguments that are vectors of `shape`, or scalars. What uses only scalars stays scalar.

    Gives what the body yields.
    """
    values = dict(zip(op.body.args, args))
    *ops, terminator = op.body
    for each in ops:
        operands = [values.get(operand, operand) for operand in each.operands]
        if isinstance(each, linalg.IndexOp):
            values[each.result] = position(each.dim)
        elif special and (results := special(each, operands)) is not None:
            values.update(zip(each.results, results))
        elif not any(isinstance(operand.type, VectorType) for operand in operands):
            builder.clone(each, values)
        else:
            operands = [spread(builder, operand, shape) for operand in operands]
            values.update(zip(each.results, _on_vectors(builder, each, operands, shape)))
    return [values.get(value, value) for value in terminator.operands]


def _on_vectors(builder: Builder, op: Operation, operands: list[Value], shape: VectorType) -> Sequence[Value]:
    types = [with_element(shape, type) for type in op.result_types]
    if not isinstance(op, affine.AffineApplyOp):
        return builder.insert(op.create(operands, types, dict(op.attrs), loc=op.loc)).results
    dims = op.map.num_dims

    def evaluate(expr: AffineExpr) -> Value:
        if isinstance(expr, Binary):
            return builder((arith.AddIOp if expr.kind == "+" else arith.MulIOp)(evaluate(expr.lhs), evaluate(expr.rhs)))
        if isinstance(expr, Const):
            return arith.constant(builder, expr.value, types[0])
        assert isinstance(expr, Dim | Symbol)
        return operands[expr.position + (dims if isinstance(expr, Symbol) else 0)]

    return [evaluate(op.map.results[0])]
