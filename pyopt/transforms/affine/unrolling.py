"""The passes that unroll affine loops."""

from __future__ import annotations

from pyopt.dialects.affine import AffineForOp
from pyopt.ir import Operation
from pyopt.passes.base import Option, warn_unused
from pyopt.rewrite import Rewriter
from pyopt.transforms.loops.base import LoopPass, Obstacle, own_ops
from pyopt.transforms.loops.jamming import unroll_and_jam
from pyopt.transforms.loops.nests import ForLoop, constant_trip_count, is_innermost
from pyopt.transforms.loops.unrolling import unroll

_FULLY = -1


def unroll_fully(loop: ForLoop, rewriter: Rewriter) -> None:
    trips = constant_trip_count(loop)
    if trips is None:
        raise Obstacle("the number of its trips is not a constant")
    unroll(loop, max(trips, 1), rewriter)


class LoopUnroll(LoopPass, name="affine-loop-unroll"):
    """Unroll the innermost affine loops."""

    unroll_factor = Option(4, "How many trips become one; -1 for all", least=_FULLY)
    unroll_up_to_factor = Option(False, "Unroll a loop with fewer trips than that fully")
    unroll_num_reps = Option(1, "How often to unroll the loops that are then innermost", least=0)
    unroll_full_threshold = Option(-1, "With a factor of -1, unroll every loop of at most this many trips", least=-1)
    cleanup_unroll = Option(False, "Fully unroll the loop that takes the trips left over")

    def run(self, op: Operation) -> None:
        if not self.unroll_factor:
            raise op.error(f"cannot have its loops unrolled 0 times by -{self.name}")
        if self.unroll_full_threshold >= 0 and self.unroll_factor != _FULLY:
            warn_unused("'unroll-full-threshold' has no effect without 'unroll-factor=-1'")
        super().run(op)

    def run_on(self, function: Operation) -> None:
        if self.unroll_factor == _FULLY and self.unroll_full_threshold >= 0:
            for loop in _loops(function):
                with self.attempt(loop):
                    if (constant_trip_count(loop) or 0) > self.unroll_full_threshold:
                        raise Obstacle(f"it has more than {self.unroll_full_threshold} trips")
                    unroll_fully(loop, Rewriter())
            return
        for _ in range(self.unroll_num_reps):
            size = len(function.walk())
            for loop in [loop for loop in _loops(function) if is_innermost(loop, AffineForOp)]:
                with self.attempt(loop):
                    self._unroll(loop, Rewriter())
            if len(function.walk()) == size:
                return

    def _unroll(self, loop: AffineForOp, rewriter: Rewriter) -> None:
        trips, factor = constant_trip_count(loop), self.unroll_factor
        if factor == _FULLY or (trips is not None and trips < factor):
            if not (factor == _FULLY or self.unroll_up_to_factor or self.cleanup_unroll):
                raise Obstacle(f"it has fewer than {factor} trips")
            unroll_fully(loop, rewriter)
        elif (rest := unroll(loop, factor, rewriter)) and self.cleanup_unroll and trips is not None:
            unroll_fully(rest, rewriter)


def _loops(function: Operation) -> list[AffineForOp]:
    return [op for op in own_ops(function, children_first=True) if isinstance(op, AffineForOp)]


class LoopUnrollAndJam(LoopPass, name="affine-loop-unroll-jam"):
    """Unroll the affine loop that a function begins with, and merge the copies of the loops inside it."""

    rounds_differently = True

    unroll_jam_factor = Option(4, "How many trips become one", least=1)

    def run_on(self, function: Operation) -> None:
        outermost = [op for region in function.regions for block in region.blocks for op in block]
        for loop in outermost:
            if isinstance(loop, AffineForOp):
                with self.attempt(loop):
                    if loop is not outermost[0]:
                        raise Obstacle("as in MLIR, only a loop that is the first op of its function is taken")
                    unroll_and_jam(loop, self.unroll_jam_factor, Rewriter(), self.aliases, self.settings.exact_floats)
