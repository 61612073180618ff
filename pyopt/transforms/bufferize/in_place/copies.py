"""Makes each copy a `bufferization.alloc_tensor`, so that every op can work in place. MLIR: insertTensorCopies."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pyopt.define import KnowsResultSizes
from pyopt.dialects import arith, bufferization, scf, tensor
from pyopt.dialects.memref.casts import memory_space
from pyopt.ir import Builder, IntegerAttr, Operation, TensorType, Value, i64
from pyopt.transforms.bufferize.buffer_types import BufferTypes
from pyopt.transforms.bufferize.in_place.analysis import OneShotAnalysis
from pyopt.transforms.bufferize.in_place.conflicts import DEST, SOURCE
from pyopt.transforms.bufferize.in_place.graph import TensorGraph
from pyopt.transforms.bufferize.sharing import Use, tensor_uses


class Copy(NamedTuple):
    use: Use
    needs_elements: bool = True
    view: Value | None = None
    """A result to copy in place of the operand, since it is no larger."""


def needed_copies(graph: TensorGraph, analysis: OneShotAnalysis | None) -> Iterator[Copy]:
    """Without an analysis, every write gets one."""
    for op in filter(graph.is_known, graph.ops):
        if isinstance(op, tensor.ParallelInsertSliceOp):
            continue
        if isinstance(op, scf.ForallOp):
            yield from (Copy(Use(each, SOURCE)) for each in _endangered_insertions(op, graph, analysis))
        for use in tensor_uses(op):
            if not (analysis.in_place[use] if analysis else _is_harmless(use, graph)):
                is_blank = analysis is not None and not graph.definitions(use.value)
                yield Copy(use, graph.reads(use) and not is_blank, _only_view(use, graph))
    if analysis:
        yield from map(Copy, analysis.copied_exits)


def _is_harmless(use: Use, graph: TensorGraph) -> bool:
    """A `to_buffer` is a seam of an earlier run, which has made the copies that its writes need."""
    return not graph.writes(use) or isinstance(use.op, bufferization.ToBufferOp)


def _endangered_insertions(
    op: scf.ForallOp, graph: TensorGraph, analysis: OneShotAnalysis | None
) -> Iterator[Operation]:
    """Those whose source may be written before it is read. Their shared destinations cannot be copied instead."""
    written: set[Value] = set()
    for insertion in op.combining_ops:
        source, dest = insertion.operands[:2]
        is_in_position = source.type is dest.type and dest.tensor_type.is_static
        if analysis is None:
            holders = set(graph.origins(source))
        else:
            holders = {arg for arg in op.iter_args if analysis.sets[arg] is analysis.sets[source]}
            is_in_position = is_in_position or analysis.conflicts.lies_in_target(source, Use(insertion, DEST))
        written.add(dest)
        if not holders.isdisjoint(written) and not (is_in_position and holders == {dest}):
            yield insertion


def _only_view(use: Use, graph: TensorGraph) -> Value | None:
    aliases = graph.aliases_from.get(use, ())
    if len(aliases) != 1 or graph.writes(use):
        return None
    view = aliases[0].value
    return view if view.op and len(graph.aliases_to[view]) == 1 and isinstance(view.type, TensorType) else None


def insert_copies(copies: list[Copy], types: BufferTypes) -> None:
    builder = Builder()
    for use, needs_elements, view in copies:
        parent = use.op.parent_op
        anchor = parent if parent and (parent.is_sealed or isinstance(parent, scf.InParallelOp)) else use.op
        if view is None:
            use.op.set_operand(use.at, _duplicate(builder.move_to(anchor), use.value, needs_elements, types))
        else:
            users = {user for user in view.uses if not isinstance(user, tensor.DimOp)}
            view.replace_uses(_duplicate(builder.move_after(anchor), view, needs_elements, types), users.__contains__)


def _duplicate(builder: Builder, value: Value, needs_elements: bool, types: BufferTypes) -> Value:
    type = value.type
    if needs_elements or not isinstance(type, TensorType):
        new = builder(bufferization.AllocTensorOp(copy=value, type=type))
    else:
        sizes = [_size(builder, value, dim) for dim in type.dynamic_dims]
        space = memory_space(types.of(value)) or IntegerAttr(0, i64)
        new = builder(bufferization.AllocTensorOp(sizes, memory_space=space, type=type))
    types.define(new, types.of(value))
    return new


def _size(builder: Builder, value: Value, dim: int) -> Value:
    if isinstance(value.op, KnowsResultSizes):
        return arith.as_value(builder, value.op.result_size(builder, value.index, dim))
    return builder(tensor.DimOp.build(builder, value, dim))
