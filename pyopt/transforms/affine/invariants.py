"""Invariant motion for affine loops. Unlike the general pass, it also moves loads and stores."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.polyhedral.dependences import AccessIndex, dependence
from pyopt.analysis.polyhedral.scope import Access, Scope
from pyopt.dialects.affine import AffineForOp
from pyopt.dialects.affine.control import AffineRegionOp
from pyopt.ir import Operation
from pyopt.ir.effects import can_run_anywhere, has_no_effects
from pyopt.transforms.loops.base import LoopPass, Obstacle, broken, own_ops
from pyopt.transforms.loops.footprint import AffineAccess
from pyopt.transforms.loops.nests import constant_trip_count


class AffineInvariantCodeMotion(LoopPass, name="affine-loop-invariant-code-motion"):
    """Move ops that do the same in every trip, loads and stores included, in front of their affine loop."""

    def run_on(self, function: Operation) -> None:
        for loop in own_ops(function, children_first=True):
            if isinstance(loop, AffineForOp):
                with self.attempt(loop):
                    _Hoisting(loop, Scope(loop.block, self.aliases)).run()


class _Hoisting:
    def __init__(self, loop: AffineForOp, scope: Scope) -> None:
        self.loop, self.scope = loop, scope
        self.accesses = {op: scope.own_accesses(op) for op in loop.walk()}
        self.index = AccessIndex(scope.aliases, (access for each in self.accesses.values() for access in each))

    def run(self) -> None:
        loop = self.loop
        is_reached, has_moved, conflict = bool(constant_trip_count(loop)), False, None
        for op in loop.body.ops[:-1]:
            ops = op.walk()
            accesses = [access for each in ops for access in self.accesses[each]]
            is_invariant = not any(value.block is loop.body for each in ops for value in each.operands)
            if is_invariant and (is_reached or can_run_anywhere(op)) and _may_repeat(op):
                found = self._conflict(accesses)
                conflict = conflict or found
                if not found:
                    op.move_before(loop)
                    has_moved = True
                    continue
            # What follows an op that may stop the program is not sure to run.
            is_reached = is_reached and not any(isinstance(access.memory, str) for access in accesses)
        if not has_moved:
            raise self._obstacle(*conflict) if conflict else Obstacle("nothing in it is invariant and sure to run")

    def _conflict(self, accesses: Sequence[Access]) -> tuple[Access, Access] | None:
        """One of them, and another access in the loop to the same memory, where either writes."""
        pairs = ((access, rival) for access in accesses for rival in self.index.rivals(access) if rival is not access)
        return next(pairs, None)

    def _obstacle(self, access: Access, other: Access) -> Obstacle:
        ops = list(self.accesses)
        for source, target in (other, access), (access, other):
            if found := dependence(self.scope, source, target, ops.index(source.op) < ops.index(target.op)):
                return broken(found, "so an access with invariant subscripts must stay")
        return Obstacle("an access with invariant subscripts shares its memref with another", other.op)


def _may_repeat(op: Operation) -> bool:
    """Whether running it again on the same memory changes nothing, given that it reads nothing that it writes."""
    if isinstance(op, AffineRegionOp):
        return all(_may_repeat(inner) for region in op.regions for block in region.blocks for inner in block)
    return isinstance(op, AffineAccess) or has_no_effects(op)
