"""Software pipelining: each op of a loop gets a *stage*, and runs that many trips of the new loop late.

The new loop, the *kernel*, is at step t doing stage s of trip t - s. The steps before it and after it, in which some
stages have no trip, are spelled out. A value that a later stage needs is carried, once for each step that it waits.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.analysis.polyhedral.dependences import dependences
from pyopt.analysis.polyhedral.scope import Scope
from pyopt.dialects import arith, scf, vector
from pyopt.ir import Operation, Value
from pyopt.rewrite import Rewriter
from pyopt.transforms.loops.base import Obstacle, TooLarge, aliases_in, broken
from pyopt.transforms.loops.unrolling import MAX_UNROLLED_OPS


def _inputs(op: Operation, loop: scf.ForOp) -> list[Value]:
    """What it takes from the loop's body."""
    return [value for each in op.walk() for value in each.operands if value.block is loop.body]


class _Schedule:
    def __init__(self, loop: scf.ForOp, interval: int, read_latency: int) -> None:
        self.loop = loop
        cycles: dict[Operation, int] = {}
        for op in loop.body.ops[:-1]:
            makers = [value.op for value in _inputs(op, loop) if value.op]
            ready = [cycles[x] + (read_latency if isinstance(x, vector.TransferReadOp) else 1) for x in makers]
            cycles[op] = max(ready, default=0)
        if trips := loop.static_trip_count:
            cycles = {op: min(cycle, trips * interval - 1) for op, cycle in cycles.items()}
        self.stages = {op: cycle // interval for op, cycle in cycles.items()}
        self.order = sorted(cycles, key=lambda op: cycles[op] % interval)
        self.last = max(self.stages.values(), default=0)
        if not self.last or any(value.op not in cycles for value in loop.yielded):
            raise Obstacle("it has only one stage, or yields a value that no op in it computes")
        if self.last * len(loop.walk()) > MAX_UNROLLED_OPS:
            raise TooLarge(f"{self.last} stages would be too many copies of its body")
        self.births = {result: stage for op, stage in self.stages.items() for result in op.results}
        self.births.update((arg, self.births[value] - 1) for arg, value in zip(loop.iter_args, loop.yielded))
        self.waits = dict.fromkeys(self.births, 0)
        """For how many steps each value is carried."""
        self._require_legal()

    def _require_legal(self) -> None:
        loop, place = self.loop, {op: at for at, op in enumerate(self.order)}
        for op, stage in self.stages.items():
            for value in _inputs(op, loop):
                if value is not loop.induction_variable:
                    wait, maker = stage - self.births[value], value.op or loop.yielded[value.index - 1].op
                    if wait < 0 or (wait == 0 and maker and place[maker] >= place[op]):
                        raise Obstacle("an op needs a carried value that the trip before computes too late", op)
                    self.waits[value] = max(self.waits[value], wait)
        for arg in loop.iter_args:
            self.waits[arg] = max(self.waits[arg], 1)
        scope, step = Scope(loop.block, aliases_in(loop)), loop.step.constant_int
        for each in dependences(scope, scope.accesses(loop)):
            source, target = (x.op.ancestor_in(loop.body) or x.op for x in (each.source, each.target))
            lead = self.stages[source] - self.stages[target] - (place[source] <= place[target])
            if lead >= 0 and (part := each.where(f"d0 <= {lead * step}" if step else "true")):
                raise broken(part, "which pipelining would reverse")

    def run_step(
        self,
        step: int,
        stages: range,
        values: dict[tuple[Value, int], Value],
        counter: Callable[[int], Value],
        rewriter: Rewriter,
    ) -> None:
        """`values` has what each value of the old body is in each trip, and learns the new ones."""
        loop = self.loop
        for op in self.order:
            if self.stages[op] in stages:
                trip = step - self.stages[op]
                mapping = {
                    x: counter(trip) if x is loop.induction_variable else values[x, trip] for x in _inputs(op, loop)
                }
                rewriter.clone(op, mapping)
                values.update(((result, trip), mapping[result]) for result in op.results)
                handed_on = [(arg, value) for arg, value in zip(loop.iter_args, loop.yielded) if value.op is op]
                values.update(((arg, trip + 1), mapping[value]) for arg, value in handed_on)

    def waiting(self, step: int) -> list[tuple[Value, int]]:
        """The values, each with its trip, that are carried into a step."""
        return [(x, step - self.births[x] - age) for x, wait in self.waits.items() for age in range(wait, 0, -1)]


def pipeline(loop: scf.ForOp, interval: int, read_latency: int, rewriter: Rewriter) -> scf.ForOp:
    """A vector read takes `read_latency` cycles, other ops take one, and a stage is `interval`. Gives the kernel."""
    if loop.unsigned_cmp or loop.static_trip_count == 0:
        raise Obstacle("it has no trips, or compares without sign")
    schedule, (lower, upper, step) = _Schedule(loop, interval, read_latency), loop.operands[:3]

    def after(start: Value, trips: int) -> Value:
        offset = rewriter.folded(arith.MulIOp(step, arith.constant(rewriter, trips, step.type)))
        return rewriter.folded(arith.AddIOp(start, offset))

    def build() -> tuple[scf.ForOp, Sequence[Value]]:
        last = schedule.last
        values = {(arg, 0): init for arg, init in zip(loop.iter_args, loop.inits)}
        for time in range(last):
            schedule.run_step(time, range(time + 1), values, lambda trip: after(lower, trip), rewriter)
        inits = [values[key] for key in schedule.waiting(last)]
        kernel = rewriter.insert(scf.ForOp.build(lower, after(upper, -last), step, inits))
        with rewriter.at(kernel.body):
            # From here on trips are counted from that of the kernel's last stage, in the step at hand.
            values, oldest = dict(zip(schedule.waiting(last), kernel.iter_args)), kernel.induction_variable
            schedule.run_step(last, range(last + 1), values, lambda trip: after(oldest, trip), rewriter)
            rewriter.insert(scf.YieldOp([values[key] for key in schedule.waiting(last + 1)]))
        trips = rewriter.folded(arith.CeilDivSIOp(rewriter.folded(arith.SubIOp(upper, lower)), step))
        end = rewriter.folded(arith.AddIOp(lower, rewriter.folded(arith.MulIOp(trips, step))))
        values = dict(zip(schedule.waiting(last), kernel.results))
        for time in range(1, last + 1):
            stages = range(time, last + 1)
            schedule.run_step(last + time - 1, stages, values, lambda trip: after(end, trip - last), rewriter)
        return kernel, [values[arg, last] for arg in loop.iter_args]

    rewriter.move_to(loop)
    if loop.static_trip_count is not None:
        kernel, results = build()
    else:
        is_long = rewriter(arith.CmpIOp(after(lower, schedule.last), upper, predicate="slt"))
        choice = rewriter.insert(scf.IfOp.build(is_long, loop.result_types, with_else=True))
        rewriter.insert(scf.YieldOp(rewriter.move_to(choice.regions[1].entry).clone(loop).results))
        rewriter.move_to(choice.then_block)
        kernel, results = build()
        rewriter.insert(scf.YieldOp(results))
        results = choice.results
    rewriter.replace(loop, results)
    return kernel
