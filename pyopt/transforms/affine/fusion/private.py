"""Gives a fused nest a small buffer of its own, for what each trip produces and then consumes."""

from __future__ import annotations

from math import prod
from typing import NamedTuple

from pyopt.analysis.polyhedral.solver import UndecidedError
from pyopt.analysis.polyhedral.windows import Window, box
from pyopt.dialects import memref
from pyopt.dialects.affine import AffineForOp
from pyopt.dialects.affine.compose import simplest
from pyopt.ir import DYNAMIC, READ, WRITE, Builder, IntegerAttr, Value
from pyopt.ir.affine import Const
from pyopt.transforms.affine.fusion.graph import Graph, Node
from pyopt.transforms.affine.fusion.legality import is_written_in_trip
from pyopt.transforms.loops.footprint import AffineAccess, element_bytes
from pyopt.transforms.loops.redirect import leave_old_subscripts, outer_parts, over_values, redirect, shifted_by


class FastMemory(NamedTuple):
    space: int
    """Negative for none."""
    most_bytes: int


def privatize(graph: Graph, node: Node, host: AffineForOp, buffer: Value, fast: FastMemory) -> Value | None:
    """For a buffer whose contents nothing needs after the nest. MLIR: createPrivateMemRef."""
    scope, type = graph.scope, buffer.memref_type
    writes, reads = (list(node.accesses.get((buffer, kind), {}).values()) for kind in (WRITE, READ))
    ops = [each.op for each in writes + reads if isinstance(each.op, AffineAccess) and each.op.memref is buffer]
    if not writes or len(ops) < len(writes + reads) or not all(map(host.contains, ops)):
        return None
    if any(user is node and use[0] is not buffer for user, use in graph.users(buffer)):
        return None
    if not all(each.is_exact and each.rank == type.rank for each in writes + reads) or type.layout is not None:
        return None
    if len({simplest(op.access.subscripts) for op in ops[: len(writes)]}) > 1:
        return None  # As in MLIR.
    trips = scope.domain(host.body)
    starts_undefined = graph.is_local(buffer) and all(user is node for user, _ in graph.users(buffer, [WRITE]))
    try:
        if not is_written_in_trip(scope, writes + reads, trips.depth, starts_undefined):
            return None
        hints = outer_parts(scope, ops[0], trips.depth)
        found = box(scope, writes + reads * starts_undefined, trips.depth, hints)
    except UndecidedError:
        return None
    windows = [each or Window(Const(0), size) for each, size in zip(found, type.shape)]
    origin = over_values(scope, [each.start for each in windows], trips.counters, host.body.first or host)
    shape = [each.size for each in windows]
    if origin is None or DYNAMIC in shape:
        return None
    is_fast = fast.space >= 0 and prod(shape) * (element_bytes(type.element) or 0) <= fast.most_bytes
    space = IntegerAttr(fast.space) if is_fast else type.memory_space
    builder = Builder(node.op).move_to_start(graph.block)
    allocation = builder.insert(memref.AllocOp.build(shape, type.element, space))
    scope.aliases.learn_allocation(allocation.memref)
    graph.drop(node, buffer)
    for op in ops:
        if set(origin.map.results) != {Const(0)}:
            leave_old_subscripts(op)
        redirect(op, buffer, allocation.memref, shifted_by(origin, shape))
    node.size -= len(ops)
    graph.add(node, ops)
    return allocation.memref
