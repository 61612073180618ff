"""Turns a parallel loop into a simpler kind: `scf.parallel`, or a nest of `scf.for`."""

from __future__ import annotations

from pyopt.dialects import arith, scf
from pyopt.dialects.common.mixed import known
from pyopt.dialects.scf.building import loop_nest
from pyopt.dialects.scf.rewrites.parallel import unneeded_outputs
from pyopt.dialects.scf.trips import inline_trip
from pyopt.ir import Operation
from pyopt.ir.diagnostics import advise
from pyopt.passes.base import Pass
from pyopt.rewrite import Rewriter


class ForallToFor(Pass, name="scf-forall-to-for"):
    """Turn each scf.forall into a nest of scf.for."""

    def run(self, op: Operation) -> None:
        for inner in op.walk(children_first=True)[:-1]:
            if isinstance(inner, scf.ForallOp):
                forall_to_for(inner, Rewriter())


class ForallToParallel(Pass, name="scf-forall-to-parallel"):
    """Turn each scf.forall on buffers into an scf.parallel."""

    def run(self, op: Operation) -> None:
        for inner in op.find(scf.ForallOp):
            if inner.results:
                raise inner.error("can become an 'scf.parallel' only once it is bufferized, and shares no tensors")
            forall_to_parallel(inner, Rewriter())


class ParallelToNestedFors(Pass, name="scf-parallel-for-to-nested-fors"):
    """Turn each scf.parallel without reductions into a nest of scf.for."""

    explains_loops = True

    def run(self, op: Operation) -> None:
        for inner in op.find(scf.ParallelOp):
            if not inner.results:
                parallel_to_for(inner, Rewriter())
            elif self.settings.explain_loops:
                advise(f"-{self.name} leaves this loop alone: as in MLIR, it takes no reductions", inner.loc, "remark")


def forall_to_parallel(op: scf.ForallOp, rewriter: Rewriter) -> scf.ParallelOp:
    """For one without outputs."""
    if any(step is not None and step <= 0 for step in map(known, op.mixed_step)):
        raise op.error("can become an 'scf.parallel' only if its steps are positive")
    bounds = op.bounds if op.rank else [[0], [1], [1]]
    rewriter.move_to(op)
    lower, upper, steps = ([arith.as_value(rewriter, item) for item in each] for each in bounds)
    loop = rewriter.insert(scf.ParallelOp.build(lower, upper, steps))
    if "mapping" in op.attrs:
        loop.attrs["mapping"] = op.attrs["mapping"]
    inline_trip(op, rewriter.move_to(loop.body), loop.body.args[: op.rank], [])
    rewriter.insert(scf.ReduceOp())
    rewriter.erase(op)
    return loop


def forall_to_for(op: scf.ForallOp, rewriter: Rewriter) -> list[scf.ForOp]:
    """The shared outputs become carried values, and the parallel insertions plain ones. Gives the loops."""
    if op.is_unused:
        unneeded_outputs(op, rewriter)
    rewriter.move_to(op)
    bounds = op.bounds
    lower, upper, steps = ([arith.as_value(rewriter, item) for item in each] for each in bounds)
    loops = loop_nest(rewriter, lower, upper, steps, op.outputs)
    outputs = inline_trip(
        op, rewriter, [loop.induction_variable for loop in loops], loops[-1].iter_args if loops else op.outputs
    )
    if loops:
        rewriter.insert(scf.YieldOp(outputs))
    rewriter.replace(op, loops[0].results if loops else outputs)
    return loops


def parallel_to_for(op: scf.ParallelOp, rewriter: Rewriter) -> list[scf.ForOp]:
    """The reductions become carried values. Gives the loops."""
    loops = loop_nest(rewriter.move_to(op), op.lower_bound, op.upper_bound, op.step, op.init_vals)
    totals = inline_trip(op, rewriter, [loop.induction_variable for loop in loops], loops[-1].iter_args)
    rewriter.insert(scf.YieldOp(totals))
    rewriter.replace(op, loops[0])
    return loops
