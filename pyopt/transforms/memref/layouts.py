"""Replaces layouts that strides cannot describe, such as tiled ones, by arithmetic on the subscripts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pyopt.define import LoopLike
from pyopt.dialects import affine, arith, func, memref, scf
from pyopt.dialects.common.shaped.layouts import layout_map
from pyopt.dialects.scf.building import enter_loops
from pyopt.ir import AffineMap, Builder, FunctionType, MemRefType, Operation, Type, Value, element_type
from pyopt.ir.affine_simplify import constant_bounds
from pyopt.passes.base import Pass

_ACCESSES = (memref.LoadOp, memref.StoreOp, memref.PrefetchOp, memref.AtomicRMWOp, memref.GenericAtomicRMWOp)
_INDIFFERENT = (
    memref.Allocation, memref.DeallocOp, memref.AssumeAlignmentOp, arith.SelectOp, func.CallOp, scf.IfOp, LoopLike,
)  # fmt: skip


def _as_stored(type: Type) -> MemRefType | None:
    if not isinstance(type, MemRefType) or memref.find_strides(type) or layout_map(type).num_symbols:
        return None
    return stored_type(type)


def stored_type(type: MemRefType) -> MemRefType | None:
    """The row-major memref that the results of a type's layout index, if their ranges are known."""
    layout, shape = layout_map(type).compress_unused_symbols(), []
    if not type.is_static or layout.num_symbols:
        return None
    for result in layout.results:
        low, high = constant_bounds(result, [(0, max(size - 1, 0)) for size in type.shape])
        if low is None or high is None or low < 0:
            return None
        shape.append(high + 1)
    return MemRefType(tuple(shape), type.element, None, type.memory_space)


def _defined_values(op: Operation) -> Iterator[Value]:
    yield from op.results
    yield from (arg for region in op.regions for block in region.blocks for arg in block.args)


def _inner_types(type: Type) -> Iterator[Type]:
    parts = (*type.inputs, *type.results) if isinstance(type, FunctionType) else (element_type(type),)
    for part in parts:
        if part is not type:
            yield part
            yield from _inner_types(part)


def _copy_by_loops(op: memref.CopyOp, shape: Sequence[int]) -> None:
    builder = Builder(op)
    indices = [loop.induction_variable for loop in enter_loops(builder, shape)]
    source, target = op.operands
    builder.insert(memref.StoreOp(builder(memref.LoadOp(source, indices)), target, indices))
    op.erase()


def lower_layouts(root: Operation) -> None:
    """A type changes everywhere or nowhere: nowhere if some op depends on more of it than where its elements lie."""
    ops = root.walk()
    types = {value.type for op in ops for value in _defined_values(op)}
    types.update(type for op in root.find(func.FuncOp) for type in (*op.argument_types, *op.return_types))
    stored = {type: new for type in types if (new := _as_stored(type))}
    if not stored:
        return
    for type in (inner for outer in types for inner in _inner_types(outer)):
        stored.pop(type, None)
    for op in ops:
        is_ranked_copy = isinstance(op, memref.CopyOp) and all(isinstance(t, MemRefType) for t in op.operand_types)
        if not (
            is_ranked_copy or isinstance(op, (*_ACCESSES, *_INDIFFERENT)) or (op.is_terminator and op.is_registered)
        ):
            for type in (*op.operand_types, *op.result_types):
                stored.pop(type, None)
    for copy in root.find(memref.CopyOp):
        if tiled := stored.keys() & copy.operand_types:
            _copy_by_loops(copy, next(value for value in copy.operands if value.type in tiled).memref_type.shape)
    ops = root.walk()
    for op in ops:
        if isinstance(op, _ACCESSES) and (accessed := op.memref.memref_type) in stored:
            assert isinstance(accessed.layout, AffineMap)
            op.indices = affine.expand_map(Builder(op), affine.Applied(accessed.layout, tuple(op.indices)))
        elif isinstance(op, func.FuncOp):
            parts = (tuple(stored.get(type, type) for type in part) for part in (op.argument_types, op.return_types))
            op.function_type = FunctionType(*parts)
    for op in ops:
        for value in _defined_values(op):
            value.type = stored.get(value.type, value.type)


class LowerLayouts(Pass, name="lower-memref-layouts"):
    """Make static memrefs with a tiled or permuted layout row-major, and apply the layout in each load and store."""

    def run(self, op: Operation) -> None:
        lower_layouts(op)
