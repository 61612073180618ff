"""Gives memrefs the identity layout, and applies the old layout in each access. MLIR: NormalizeMemRefs.

A *slot* is a memref value, or an argument or result in a function's type. Slots that calls and returns connect change
together or not at all.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from pyopt.analysis.call_graph import CallGraph
from pyopt.dialects import affine, arith, func, memref
from pyopt.dialects.affine import Applied
from pyopt.dialects.affine.memory import AccessOp, DmaOp
from pyopt.dialects.common.shaped.layouts import has_identity_layout, layout_map, row_major_strides
from pyopt.dialects.memref.access import Access
from pyopt.ir import DYNAMIC, AffineExpr, Builder, FunctionType, MemRefType, Mixed, Operation, Type, Value
from pyopt.ir.affine import Const, Dim, split_constant
from pyopt.passes.base import ModulePass
from pyopt.rewrite import Rewriter
from pyopt.transforms.loops.redirect import redirect
from pyopt.transforms.memref.layouts import stored_type


def _tiled_sizes(type: MemRefType) -> list[AffineExpr] | None:
    """The new sizes in terms of the old, if the layout only splits dimensions into tiles, and permutes them."""
    layout, sizes = layout_map(type), []
    tiles = [split_constant(expr, "floordiv") for expr in layout.results]
    rests = [split_constant(expr, "mod") for expr in layout.results]
    for expr, (whole, tile), (_, rest) in zip(layout.results, tiles, rests):
        sizes.append(Const(rest) if rest else whole.ceildiv(tile) if tile else expr)
    split = sorted(str(each) for each in tiles if each[1])
    dims = [whole for (whole, _), (_, rest) in zip(tiles, rests) if not rest]
    is_tiled = split and split == sorted(str(each) for each in rests if each[1])
    is_plain = sorted(map(str, dims)) == sorted(str(Dim(dim)) for dim in range(type.rank)) and not layout.num_symbols
    return sizes if is_tiled and is_plain else None


def normal_type(type: Type) -> MemRefType | None:
    """None if there is nothing to change, or no way to. MLIR: normalizeMemRefType."""
    if not isinstance(type, MemRefType) or has_identity_layout(type) or not type.rank:
        return None
    if type.is_static or (sizes := _tiled_sizes(type)) is None:
        return stored_type(type)
    known = [None if size == DYNAMIC else size for size in type.shape]
    shape = (DYNAMIC if (size := expr.evaluate(known)) is None else size for expr in sizes)
    return MemRefType(tuple(shape), type.element, None, type.memory_space)


def _slots(op: Operation, graph: CallGraph) -> Iterator[tuple[Hashable, Hashable]]:
    """The pairs of slots that an op connects. None stands for one that cannot change."""
    if isinstance(op, func.FuncOp):
        slots = [(op, False, at) for at in range(len(op.argument_types))]
        yield from zip(slots, () if op.is_declaration else op.entry.args)
        slots += [(op, True, at) for at in range(len(op.return_types))]
        yield from ((slot, slot if graph.is_only_called(op) else None) for slot in slots)
        others = [arg for block in op.regions[0].blocks[1:] for arg in block.args]
    elif isinstance(op, func.ReturnOp):
        yield from (((op.parent_op, True, at), value) for at, value in enumerate(op.operands))
        others = []
    elif isinstance(op, affine.AffineParallelOp):
        yield from zip(op.results, op.body.terminator.operands)
        others = []
    elif isinstance(op.parent_op, affine.AffineParallelOp) and op.is_terminator:
        others = []
    elif isinstance(op, func.CallOp) and isinstance(callee := graph.callee(op), func.FuncOp):
        yield from (((callee, False, at), value) for at, value in enumerate(op.operands))
        yield from (((callee, True, at), value) for at, value in enumerate(op.results))
        others = []
    else:
        others = [
            *op.operands,
            *op.results,
            *(x for region in op.regions for block in region.blocks for x in block.args),
        ]
        for value in _understood(op):
            others.remove(value)
            yield value, value
    yield from ((value, None) for value in others)


def _understood(op: Operation) -> list[Value]:
    """The memrefs whose layout the op needs for no more than to find an element."""
    if isinstance(op, AccessOp | Access):
        is_scalar = not isinstance(op, affine.AffineVectorLoadOp | affine.AffineVectorStoreOp)
        return [op.operands[op.operand_span("memref").start]] * is_scalar
    if isinstance(op, DmaOp):
        return [access.memref for access in op.accesses]
    if isinstance(op, memref.ReinterpretCastOp):
        type = op.result.memref_type
        return [op.result] * (type.is_static and len(layout_map(type).results) == 1)
    return [*op.results] if isinstance(op, memref.Allocation) else op.operands * isinstance(op, memref.DeallocOp)


def _slot_type(slot: Hashable) -> Type | None:
    if isinstance(slot, tuple):
        function, is_result, at = slot
        return (function.return_types if is_result else function.argument_types)[at]  # type: ignore[no-any-return]
    return slot.type if isinstance(slot, Value) else None


def _changeable(root: Operation) -> dict[Hashable, MemRefType]:
    graph, linked = CallGraph(root), dict[Hashable, list[Hashable]]()
    for op in root.walk():
        for first, second in _slots(op, graph):
            if isinstance(_slot_type(first), MemRefType):
                linked.setdefault(first, []).append(second)
                linked.setdefault(second, []).append(first)
    pending: list[Hashable] = [None]
    while pending:
        pending += linked.pop(pending.pop(), ())
    return {slot: new for slot in linked if (type := _slot_type(slot)) and (new := normal_type(type))}


def _redirect_uses(value: Value) -> None:
    remap = Applied(layout_map(value.memref_type).compress_unused_symbols())
    for user in value.users:
        if isinstance(user, AccessOp | DmaOp):
            redirect(user, value, value, remap)
        elif isinstance(user, Access):
            builder = Builder(user)
            parts = [remap.map.with_results([expr]) for expr in remap.map.results]
            user.indices = [arith.as_value(builder, affine.composed_apply(builder, x, user.indices)) for x in parts]


def _remake(op: Operation, new: MemRefType) -> None:
    """For the op that defines a memref, before its type changes."""
    rewriter = Rewriter(op)
    if isinstance(op, memref.Allocation):
        op.symbol_operands = []
        exprs = [expr for expr, size in zip(_tiled_sizes(op.memref.memref_type) or (), new.shape) if size == DYNAMIC]
        sizes: list[Mixed] = [affine.composed_apply(rewriter, expr, op.mixed_sizes) for expr in exprs]
        op.dynamic_sizes = [arith.as_value(rewriter, size) for size in sizes]
    elif isinstance(op, memref.ReinterpretCastOp):
        twin = memref.ReinterpretCastOp.build(op.source, 0, new.shape, row_major_strides(new.shape), new)
        op.set_operands(twin.operands)
        op.attrs.update(twin.attrs)
        twin.erase()


class NormalizeMemRefs(ModulePass, name="normalize-memrefs"):
    """Give memrefs the identity layout, in signatures too, and apply the old layout in each access."""

    def run(self, op: Operation) -> None:
        types = _changeable(op)
        for value, new in types.items():
            if isinstance(value, Value):
                _redirect_uses(value)
                if value.op:
                    _remake(value.op, new)
                value.type = new
        for function in op.find(func.FuncOp):
            old = enumerate((function.argument_types, function.return_types))
            parts = [tuple(types.get((function, bool(side), at), x) for at, x in enumerate(each)) for side, each in old]
            function.function_type = FunctionType(*parts)
