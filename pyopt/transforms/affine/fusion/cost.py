"""MLIR's cost model: a nest costs the number of ops that it runs, and fusing may add only a share to the two."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from math import prod

from pyopt.dialects.affine import AffineForOp, AffineIfOp
from pyopt.ir import Operation
from pyopt.transforms.affine.fusion.graph import Node
from pyopt.transforms.affine.fusion.slices import Slice, loops_around
from pyopt.transforms.loops.nests import constant_trip_count


def cost_of(ops: Iterable[Operation], trips: Mapping[AffineForOp, int] | None = None) -> int | None:
    """None unless every loop has a constant number of trips. `trips` overrides some. MLIR: getComputeCost."""
    total = 0
    for op in ops:
        if not isinstance(op, AffineForOp):
            total += not (op.is_terminator or isinstance(op, AffineIfOp))
            continue
        count = trips[op] if trips and op in trips else constant_trip_count(op)
        if count is None or (body := cost_of(op.body, trips)) is None:
            return None
        total += count * body
    return total


def runs_of(op: Operation, root: Operation) -> int:
    """How often an op runs, in a nest that has a cost."""
    return prod(constant_trip_count(loop) or 0 for loop in loops_around(op, root))


def added_cost(found: Slice, source: Node, target: Node) -> int | None:
    """What the slices add to the destination. MLIR: getFusionComputeCost."""
    trips = {loop: -(-window.size // loop.step) for loop, window in found.windows.items()}
    if (each := cost_of([found.source], trips)) is None:
        return None
    total = each * runs_of(found.host.body.terminator, target.op)
    if trips and all(trips.get(loop, constant_trip_count(loop)) == 1 for loop in found.source.find(AffineForOp)):
        # What one trip stores can be handed to the loads in deeper loops.
        loads = (op for memref in source.stores for op in target.loads.get(memref, ()))
        total -= sum(runs_of(op, target.op) for op in loads if op.parent_op is not found.host)
    return total
