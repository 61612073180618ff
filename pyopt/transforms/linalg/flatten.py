"""Merges all loops of an elementwise op into one."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, linalg, memref, tensor
from pyopt.dialects.common.shaped.reshapes import Groups
from pyopt.dialects.linalg.body_kinds import is_elementwise
from pyopt.dialects.linalg.casting import with_operands
from pyopt.ir import DYNAMIC, AffineMap, Builder, MemRefType, Mixed, TensorType, Value
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.generalize import generalize
from pyopt.transforms.linalg.rearranging import collapsed
from pyopt.transforms.linalg.refusal import refuse


def _can_collapse(value: Value, groups: Groups) -> bool:
    type = value.type
    if isinstance(type, MemRefType):
        return memref.CollapseShapeOp.collapsed_type(type, groups, proven=True) is not None
    return isinstance(type, TensorType)


def _expand(builder: Builder, value: Value, type: TensorType, sizes: Sequence[Mixed]) -> Value:
    shape = [arith.as_value(builder, size) if number == DYNAMIC else number for number, size in zip(type.shape, sizes)]
    return builder(tensor.ExpandShapeOp.build(value, [range(type.rank)], shape, type))


def _delinearize_indices(
    op: linalg.StructuredOp, loops: Sequence[int], ranges: Sequence[Mixed], rewriter: Rewriter
) -> None:
    """Computes each `linalg.index` from the position in the one loop that `loops`, in this order, have become."""
    old, positions = op.index_ops, {}
    rest = rewriter.move_to_start(op.body)(linalg.IndexOp(dim=0))
    for loop in reversed(loops[1:]):
        size = arith.as_value(rewriter, ranges[loop])
        positions[loop] = rewriter.folded(arith.RemSIOp(rest, size))
        rest = rewriter.folded(arith.DivSIOp(rest, size))
    for position in old:
        rewriter.replace(position, positions.get(position.dim, rest))


def flatten_elementwise(op: linalg.StructuredOp, rewriter: Rewriter) -> linalg.StructuredOp:
    """f(a, out) -> expand(f(collapse(a), collapse(out))). Scalars and operands of rank 0 stay as they are."""
    if not is_elementwise(op):
        raise refuse(op, "expected an elementwise op: parallel loops, plain subscripts and a scalar body")
    if op.num_loops <= 1:
        return op
    groups, maps = [range(op.num_loops)], op.indexing_maps
    if len({map for map in maps if map.results}) != 1 or not all(map.is_permutation for map in maps if map.results):
        raise refuse(op, "cannot merge the loops: an operand is broadcast or transposed")
    if not all(_can_collapse(value, groups) for value, map in zip(op.operands, maps) if map.results):
        raise refuse(op, "cannot merge the loops: a buffer may have gaps")
    loops = next(map for map in maps if map.results).apply(range(op.num_loops))
    if op.index_ops or isinstance(op, linalg.TransposeOp | linalg.BroadcastOp | linalg.ReduceOp):
        op = generalize(op, rewriter)
    rewriter.move_to(op)
    ranges = op.loop_ranges(rewriter) if op.index_ops or op.results else []
    operands = [collapsed(rewriter, value, groups) if map.results else value for value, map in zip(op.operands, maps)]
    new = rewriter.insert(with_operands(op, operands))
    if isinstance(new, linalg.GenericOp | linalg.ElementwiseOp):
        new.indexing_maps = [AffineMap.of_dims(1, [0] if map.results else []) for map in maps]
    if isinstance(new, linalg.GenericOp):
        new.iterator_types = [linalg.PARALLEL]
    sizes = [ranges[loop] for loop in loops] if ranges else []
    rewriter.replace(
        op, [_expand(rewriter, flat, old.tensor_type, sizes) for flat, old in zip(new.results, op.results)]
    )
    if new.index_ops:
        _delinearize_indices(new, loops, ranges, rewriter)
    return new
