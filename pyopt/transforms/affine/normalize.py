"""Makes affine loops count from 0, by 1."""

from __future__ import annotations

from pyopt.dialects.affine import AffineApplyOp, AffineForOp, AffineParallelOp, Applied
from pyopt.dialects.affine.compose import canonical, concatenated, simplest
from pyopt.ir import AffineMap, Builder, Operation, Value
from pyopt.ir.affine import Const, Dim
from pyopt.ir.affine_simplify import simplify_expr
from pyopt.passes.base import Option
from pyopt.rewrite import Rewriter
from pyopt.transforms.loops.base import LoopPass, Obstacle, own_ops
from pyopt.transforms.loops.nests import promote_single_trip, trip_counts


class LoopNormalize(LoopPass, name="affine-loop-normalize"):
    """Make each affine.for and affine.parallel count from 0, by 1."""

    promote_single_iter = Option(False, "Replace a loop of one trip by its body")

    def run_on(self, function: Operation) -> None:
        for op in own_ops(function, children_first=True):
            with self.attempt(op):
                if isinstance(op, AffineParallelOp):
                    _normalize_parallel(op)
                elif isinstance(op, AffineForOp) and not (
                    self.promote_single_iter and promote_single_trip(op, Rewriter())
                ):
                    _normalize_for(op)


def _rescale(counter: Value, start: Applied, step: int, builder: Builder, tidy: bool) -> None:
    """Makes the users of a counter that now counts trips use what it was."""
    old = Applied.of([start.map.results[0] + Dim(len(start.dims)) * step], [*start.dims, counter], start.symbols)
    op = builder.insert(
        AffineApplyOp.build(canonical(old.with_results(map(simplify_expr, old.map.results))) if tidy else old)
    )
    counter.replace_uses(op.result, lambda user: user is not op)


def _normalize_for(loop: AffineForOp) -> None:
    if loop.constant_bounds[0] == 0 and loop.step == 1:
        return
    if (counts := trip_counts(loop)) is None:
        raise Obstacle("its lower bound is a maximum" if loop.step else "its step is 0")
    builder = Builder(loop).move_to_start(loop.body)
    _rescale(loop.induction_variable, loop.lower_bound, loop.step, builder, tidy=True)
    loop.set_bounds(Applied(AffineMap.constant(0)), canonical(counts))
    loop.step = 1


def _normalize_parallel(loop: AffineParallelOp) -> None:
    lower, upper = loop.applied_maps()
    rank = len(loop.steps)
    if all(start is Const(0) for start in lower.map.results) and all(step == 1 for step in loop.steps):
        return
    if len(lower.map.results) != rank or len(upper.map.results) != rank or min(loop.steps) < 1:
        raise Obstacle("one of its bounds is a minimum or a maximum")
    builder = Builder(loop).move_to_start(loop.body)
    for counter, start, step in zip(loop.body.args, loop.lower_bounds, loop.steps):
        _rescale(counter, start, step, builder, tidy=False)
    both = concatenated(upper, lower)
    ends, starts = both.map.results[:rank], both.map.results[rank:]
    spans = simplest(both.with_results(end - start for end, start in zip(ends, starts)))
    counts = spans.with_results(span.ceildiv(step) for span, step in zip(spans.map.results, loop.steps))
    loop.set_bounds(Applied.of([Const(0)] * rank, []), counts)
    loop.steps = [1] * rank
