"""Gives the loops of a structured op more trips, and pads each operand to what those reach."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from pyopt.analysis.value_bounds import ValueBounds
from pyopt.dialects import affine, linalg, tensor
from pyopt.dialects.affine.index_math import IndexMath
from pyopt.dialects.common.mixed import known, simplified, static_part
from pyopt.ir import DYNAMIC, AffineExpr, AffineMap, Attribute, Builder, Mixed, TensorType, Value
from pyopt.ir.affine import Const, Dim, Symbol
from pyopt.ir.affine_simplify import linear_coefficients
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.padding import Padded, clone_on_padded, doubt_about_zeros, materialize_padding, padding_for
from pyopt.transforms.linalg.refusal import refuse


def _require_paddable(op: linalg.StructuredOp, sizes: dict[int, Mixed], to_multiples: bool) -> None:
    if not op.has_tensor_semantics:
        raise refuse(op, "failed to pad op: expected it to work on tensors")
    for loop, size in sizes.items():
        number = known(size)
        if loop >= op.num_loops or (number is not None and number < 0):
            raise refuse(op, f"failed to pad op: expected positive sizes for some of its {op.num_loops} loops")
        at, dim = op.loop_sources[loop]
        most = static if (static := op.known_loop_ranges[loop]) != DYNAMIC else None
        most = most or ValueBounds().of_size(op.operands[at], dim)[1]
        if not to_multiples and number is not None and most is not None and most > number:
            raise refuse(op, f"failed to pad op: loop #{loop} has up to {most} trips, which is more than {number}")
    for expr in (expr for map in op.indexing_maps for expr in map.results if not expr.dims.isdisjoint(sizes)):
        row = linear_coefficients(expr, op.num_loops, 0)
        if row is None or min(row[:-1]) < 0:
            raise refuse(op, f"failed to pad op: the subscript '{expr}' does not grow steadily with its loops")


def _rounded_up(builder: Builder, trips: Mixed, multiple: Mixed) -> Mixed:
    """A tile that is cut off at `multiple` is padded to just that, and so to a static size if that is one."""
    if isinstance(trips, Value) and (least := trips.producer(affine.AffineMinOp)):
        for expr in least.map.results:
            limit = expr.value if isinstance(expr, Const) else least.applied.operand_for(expr)
            if limit is not None and simplified(limit) == multiple:
                return multiple
    return affine.composed_apply(builder, Dim(0).ceildiv(Symbol(0)) * Symbol(0), [trips, multiple])


def _reach(builder: Builder, expr: AffineExpr, trips: Sequence[Mixed]) -> Mixed:
    """One more than the greatest value of a subscript."""
    return affine.composed_apply(builder, expr.replace([Dim(loop) - 1 for loop in range(len(trips))]) + 1, trips)


def _padded_size(builder: Builder, operand: Value, dim: int, expr: AffineExpr, trips: Sequence[Mixed]) -> Mixed:
    """An operand may be longer than its loops need, as when the last stride of a window does not fit. It is not cut."""
    size, most = simplified(_reach(builder, expr, trips)), ValueBounds().of_size(operand, dim)[1]
    if isinstance(expr, Dim):
        return size
    if isinstance(size, int) and most is not None:
        return max(size, most)
    has_strides = max((linear_coefficients(expr, len(trips), 0) or [])[:-1]) > 1
    if has_strides or most is not None:
        return IndexMath(builder).max(size, tensor.size_of(builder, operand, dim))
    return size


def _padded_sizes(
    builder: Builder, operand: Value, map: AffineMap, trips: Sequence[Mixed], padded: Collection[int]
) -> list[Mixed]:
    return [
        _padded_size(builder, operand, dim, expr, trips)
        if not expr.dims.isdisjoint(padded) or (size == DYNAMIC and isinstance(expr, Dim))
        else tensor.size_of(builder, operand, dim)
        for dim, (expr, size) in enumerate(zip(map.results, operand.tensor_type.shape))
    ]


def _pad_to(builder: Builder, operand: Value, sizes: Sequence[Mixed], padding: Attribute) -> tensor.PadOp:
    type = operand.tensor_type.with_shape(static_part(sizes))
    value = materialize_padding(builder, padding, type.element)
    high = [IndexMath(builder).sub(size, tensor.size_of(builder, operand, dim)) for dim, size in enumerate(sizes)]
    return builder.insert(tensor.PadOp.build(operand, [0] * type.rank, high, value, type))


def pad_loops(
    op: linalg.StructuredOp, sizes: Sequence[Mixed], to_multiples: bool, values: Sequence[Attribute], rewriter: Rewriter
) -> Padded:
    """A loop without a size, or whose size is 0, keeps its trips. MLIR: rewriteAsPaddedOp for a TilingInterface."""
    given = {loop: simplified(size) for loop, size in enumerate(sizes) if known(size) != 0}
    _require_paddable(op, given, to_multiples)
    if not values and (doubt := doubt_about_zeros(op, given)):
        raise refuse(op, f"failed to pad op: expected padding_values, since {doubt}")
    tensors = [at for at, operand in enumerate(op.operands) if isinstance(operand.type, TensorType)]
    paddings = {at: padding_for(op, at, values) for at in tensors}
    trips = op.loop_ranges(rewriter.move_to(op))
    for loop, size in given.items():
        trips[loop] = _rounded_up(rewriter, trips[loop], size) if to_multiples else size
    pads: dict[int, tensor.PadOp] = {}
    for at in tensors:
        targets = _padded_sizes(rewriter, op.operands[at], op.indexing_maps[at], trips, given)
        pads[at] = _pad_to(rewriter, op.operands[at], targets, paddings[at])
    new, results = clone_on_padded(op, pads, rewriter)
    rewriter.replace(op, results)
    return Padded(new, list(pads.values()), [])
