"""Runs at compile time the elementwise ops that read only constants, such as `1 / sqrt(variance + epsilon)`."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from pyopt.dialects import arith, cf, linalg, math, tensor
from pyopt.ir import AffineMap, FloatAttr, IntegerAttr, Operation, TensorType, Value
from pyopt.ir.attributes import raw_bits
from pyopt.ir.effects import erase_dead_ops
from pyopt.passes.base import TuningPass
from pyopt.rewrite import Rewriter
from pyopt.schedule.graph import arrays
from pyopt.schedule.graph.arrays import Array, array_of, constant_of, dtype_of, over_dims, over_loops
from pyopt.transforms.linalg.operands import overwrites

# Only functions that IEEE 754 or two's complement define to the bit, so that folding changes no result.
_FUNCTIONS: dict[type, Callable[..., Array]] = {
    arith.AddFOp: np.add,
    arith.SubFOp: np.subtract,
    arith.MulFOp: np.multiply,
    arith.DivFOp: np.divide,
    arith.NegFOp: np.negative,
    math.AbsFOp: np.abs,
    math.SqrtOp: np.sqrt,
    math.RsqrtOp: lambda x: np.reciprocal(np.sqrt(x)),  # As it is lowered.
    arith.AddIOp: np.add,
    arith.SubIOp: np.subtract,
    arith.MulIOp: np.multiply,
}
_CASTS = arith.ExtFOp, arith.TruncFOp, arith.ExtSIOp, arith.TruncIOp, arith.IndexCastOp
_RELATIONS: dict[str, Callable[[Array, Array], Array]] = {
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
}


class _UnknownError(Exception):
    """A value is left to be computed at run time."""


class FoldConstants(TuningPass, name="schedule-fold-constants"):
    """Replace each elementwise op on constant tensors with its result, unless that takes more room than they do."""

    def run(self, op: Operation) -> None:
        for each in op.find(linalg.GenericOp):
            if _is_candidate(each):
                try:
                    result = _evaluate(each)
                except _UnknownError:
                    continue
                rewriter = Rewriter(each)
                rewriter.replace(each, constant_of(rewriter, result, each.result.tensor_type.element))
        erase_dead_ops(op)


def _tensors_read(op: linalg.GenericOp) -> list[Value]:
    operands = [value for at, value in enumerate(op.operands) if op.reads(at) and isinstance(value.type, TensorType)]
    return operands + [each.tensor for each in op.body if isinstance(each, tensor.ExtractOp)]


def _is_candidate(op: linalg.GenericOp) -> bool:
    sources = _tensors_read(op) if len(op.results) == 1 and op.is_all_parallel else []
    if not sources or not all(map(arrays.is_constant, sources)):
        return False
    if arrays.is_transpose(op) and all(isinstance(user, linalg.GenericOp) for user in op.result.uses):
        return False  # Their maps take it over, which spares a copy.
    type, output = op.result.tensor_type, op.output_maps[0]
    is_simple = type.is_static and type.count > 0 and type.encoding is None
    is_direct = all(map.is_direct for map in op.indexing_maps)
    return is_simple and is_direct and not output.unused_dims and overwrites(op, len(op.inputs))


def _evaluate(op: linalg.GenericOp) -> Array:
    """Each scalar of the body is an array that broadcasts over the loops."""
    type = op.result.tensor_type
    sources = {value: _known(array_of(value)) for value in _tensors_read(op)}
    if type.count * _dtype(op.yielded[0]).itemsize > max(map(arrays.room_of, sources.values())):
        raise _UnknownError
    if any(0 in shape for shape in op.operand_shapes):
        raise _UnknownError
    known = dict(sources)
    for value, subscripts, arg in zip(op.operands, op.indexing_maps, op.body.args):
        if arg.uses:
            known[arg] = over_loops(sources[value], subscripts) if value in sources else _scalar(value)
    with np.errstate(all="ignore"):
        for each in op.body:
            operands = [known[value] if value in known else _scalar(value) for value in each.operands]
            if isinstance(each, cf.AssertOp):
                if not operands[0].all():
                    raise _UnknownError  # It fails at run time, if the op is reached.
            elif each.is_terminator:
                result = operands[0]
            else:
                known[each.results[0]] = np.asarray(_run(each, operands, op))
    ranges = [type.shape[op.output_maps[0].dim_positions.index(loop)] for loop in range(op.num_loops)]
    return over_dims(np.broadcast_to(result, ranges), op.output_maps[0])


def _known(array: Array | None) -> Array:
    if array is None:
        raise _UnknownError
    return array


def _dtype(value: Value) -> np.dtype[np.generic]:
    if (dtype := dtype_of(value.type)) is None:
        raise _UnknownError
    return dtype


def _scalar(value: Value) -> Array:
    attr, dtype = value.constant, _dtype(value)
    if not isinstance(attr, IntegerAttr | FloatAttr):
        raise _UnknownError
    bits = raw_bits(attr) % (2 if dtype.kind == "b" else 1 << 8 * dtype.itemsize)
    return np.array(bits, f"<u{dtype.itemsize}").view(dtype)


def _run(op: Operation, operands: Sequence[Array], generic: linalg.GenericOp) -> Array:
    if op.is_constant:
        return _scalar(op.result)
    if isinstance(op, linalg.IndexOp):
        counts = np.arange(generic.known_loop_ranges[op.dim], dtype=np.int64)
        return over_loops(counts, AffineMap.of_dims(generic.num_loops, [op.dim]))
    if isinstance(op, tensor.ExtractOp):
        source, *indices = operands
        if any(each.min() < 0 or each.max() >= size for each, size in zip(indices, source.shape)):
            raise _UnknownError
        return np.asarray(source[tuple(indices)])
    if isinstance(op, arith.SelectOp):
        return np.where(*operands)
    if not operands or not all(map(_is_number, operands)):
        raise _UnknownError
    result = _compute(op, operands)
    if result.dtype.kind != "b" and not _is_number(result):
        raise _UnknownError
    return result


def _is_number(array: Array) -> bool:
    """Not so for a NaN, whose bits depend on the target."""
    return array.dtype.kind == "i" or (array.dtype.kind == "f" and not np.isnan(array).any())


def _compute(op: Operation, operands: Sequence[Array]) -> Array:
    if function := _FUNCTIONS.get(type(op)):
        return function(*operands)
    if isinstance(op, _CASTS) and "roundingmode" not in op.attrs and _dtype(op.result).kind == operands[0].dtype.kind:
        return operands[0].astype(_dtype(op.result))
    is_signed = isinstance(op, arith.CmpIOp) and not op.predicate.startswith("u")
    is_float = isinstance(op, arith.CmpFOp) and len(op.predicate) == 3
    if isinstance(op, arith.CmpIOp | arith.CmpFOp) and (is_signed or is_float) and op.predicate[-2:] in _RELATIONS:
        return _RELATIONS[op.predicate[-2:]](*operands)
    raise _UnknownError
