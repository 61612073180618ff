"""Turns the affine loops whose trips are independent into `affine.parallel`."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.alias import AliasAnalysis
from pyopt.analysis.polyhedral.dependences import carried_dependence
from pyopt.dialects.affine import AffineForOp, AffineIfOp, AffineParallelOp
from pyopt.dialects.affine.control import can_reduce
from pyopt.ir import ALLOCATE, Operation
from pyopt.ir.effects import has_no_effects
from pyopt.passes.base import Option
from pyopt.rewrite import Rewriter
from pyopt.transforms.loops.base import LoopPass, Obstacle, broken, own_ops
from pyopt.transforms.loops.footprint import AffineAccess
from pyopt.transforms.loops.reductions import Reduction, reductions_of


def require_independent_trips(loop: AffineForOp, aliases: AliasAnalysis) -> None:
    """In memory, that is. As in MLIR, only affine ops may touch it. MLIR: isLoopMemoryParallel."""
    for op in loop.walk():
        is_allocation = [kind for kind, _ in op.effects() or ()] == [ALLOCATE]
        if not (isinstance(op, AffineAccess | AffineForOp | AffineIfOp) or is_allocation or has_no_effects(op)):
            raise Obstacle(f"'{op.name}' has effects, and is no affine load or store", op)
    if carried := carried_dependence(loop, aliases):
        raise broken(carried, "so its trips are not independent")


class Parallelize(LoopPass, name="affine-parallelize"):
    """Turn each affine.for whose trips are independent into an affine.parallel."""

    rounds_differently = True

    max_nested = Option(2**32 - 1, "The most parallel loops to have around one another", least=0)
    parallel_reductions = Option(False, "Also take loops that carry sums, products and the like")

    def run_on(self, function: Operation) -> None:
        for loop in own_ops(function):
            if isinstance(loop, AffineForOp):
                with self.attempt(loop):
                    reductions = self._reductions(loop)
                    require_independent_trips(loop, self.aliases)
                    if sum(isinstance(op, AffineParallelOp) for op in loop.ancestors()) >= self.max_nested:
                        raise Obstacle(f"'max-nested' allows only {self.max_nested} parallel loops in a nest")
                    _make_parallel(loop, reductions, Rewriter(loop))

    def _reductions(self, loop: AffineForOp) -> list[Reduction]:
        if loop.results and not self.parallel_reductions:
            raise Obstacle("it carries values, and 'parallel-reductions' is not set")
        reductions = reductions_of(loop, self.settings.exact_floats)
        for each in reductions:
            if not can_reduce(each.kind, each.term.type):
                raise Obstacle(f"'affine.parallel' cannot reduce '{each.term.type}' by '{each.kind}'", each.combiner)
        return reductions


def _make_parallel(loop: AffineForOp, reductions: Sequence[Reduction], rewriter: Rewriter) -> None:
    """Each combiner goes after the loop, where it joins the first value with what the trips gave."""
    kinds = [each.kind for each in reductions]
    new = AffineParallelOp.build(loop.lower_bound, loop.upper_bound, loop.step, kinds, loop.result_types)
    rewriter.insert(new)
    loop.body.terminator.set_operands(each.term for each in reductions)
    for each, init, total in zip(reductions, loop.inits, new.results):
        each.forget_overflow()
        each.combiner.set_operands([init, total])
        each.combiner.move_before(loop)
    rewriter.move_to(new.body).move_block(loop.body, [*new.body.args, *loop.inits])
    rewriter.replace(loop, [each.combiner.result for each in reductions])
