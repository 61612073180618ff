"""Vectorizes reductions that seldom change their results, such as an argmax, without changing their order.

If no element of a run would change the results as they stand, then neither does the whole run, and it is skipped. The
other runs go through the body one element at a time. So ties, NaN and signed zeros fall as in the plain loop, however
the body spells them. A random row of n elements sets only about ln(n) records.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from pyopt.dialects import arith, linalg, memref, vector
from pyopt.dialects.arith import index_math
from pyopt.dialects.scf import building
from pyopt.ir import Builder, FloatType, IntegerType, Mixed, Value
from pyopt.ir.effects import erase_dead_ops
from pyopt.schedule.lanes import Lanes
from pyopt.schedule.lookups import LOOKUPS
from pyopt.schedule.loops.nest import Nest
from pyopt.transforms.arith.formulas import Formula

_VECTORS = 4
"""In a run that is tested as a whole."""
_MAY_WIN: dict[type, str] = {
    arith.MaximumFOp: "uge",
    arith.MinimumFOp: "ule",
    arith.MaxNumFOp: "uge",
    arith.MinNumFOp: "ule",
    arith.MaxSIOp: "sgt",
    arith.MinSIOp: "slt",
    arith.MaxUIOp: "ugt",
    arith.MinUIOp: "ult",
}
"""How a term must compare with the old result for these ops to give anything else."""


def is_search(nest: Nest, along: int) -> bool:
    """Whether each result is picked from the old one and something else, along a last loop that is long enough."""
    op, extent = nest.op, nest.extents[along]
    return (
        along == op.reduction_loops[-1]
        and (not isinstance(extent, int) or extent >= _VECTORS * nest.lanes)
        and not any(isinstance(each, LOOKUPS) for each in op.body)
        and all(_picks(old, new) for old, new in zip(op.body.args[len(op.inputs) :], op.yielded))
    )


def _picks(old: Value, new: Value) -> bool:
    if isinstance(new.op, arith.SelectOp):
        return any(_picks(old, each) for each in new.op.operands[1:])
    return new is old or (new.op is not None and type(new.op) in _MAY_WIN and old in new.op.operands)


def _may_change(f: Formula, old: Value, new: Value) -> Value:
    """A quick test, from the body's own conditions."""
    op = new.op
    if new is old or not _picks(old, new):
        return arith.constant(f.builder, int(new is not old), IntegerType(1))
    assert op is not None
    if isinstance(op, arith.SelectOp):
        return f.select(op.operands[0], *(_may_change(f, old, each) for each in op.operands[1:]))
    return f.compare(op.operands[op.operands[0] is old], _MAY_WIN[type(op)], old)


def _changes(f: Formula, old: Value, new: Value) -> Value:
    """The exact test, which passes over ties."""
    if isinstance(old.type, FloatType):
        old, new = (f.builder(arith.BitcastOp(each, type=IntegerType(old.type.width))) for each in (old, new))
    return f.compare(old, "ne", new)


def _probe(op: linalg.GenericOp, is_exact: bool) -> linalg.GenericOp:
    """A copy, outside the program, whose body yields whether some result changes."""
    probe = op.clone()
    f, test = Formula(Builder(probe.body.terminator)), _changes if is_exact else _may_change
    tests = [test(f, old, new) for old, new in zip(probe.body.args[len(op.inputs) :], probe.yielded)]
    probe.body.terminator.set_operands([reduce(lambda a, b: f.apply(arith.OrIOp, a, b), tests)])
    erase_dead_ops(probe)
    return probe


def search_along(nest: Nest, along: int) -> None:
    builder, op = nest.builder, nest.op
    scanned = [value for value, map in nest.buffers.values() if along in map.dim_positions]
    lanes = nest.lanes_for(scanned) if scanned else nest.lanes
    levels = [(_VECTORS * lanes, _probe(op, is_exact=False)), (lanes, _probe(op, is_exact=True))]
    others = [loop for loop in op.reduction_loops if loop != along]

    def scan(here: Lanes, start: Mixed, end: Mixed, results: Sequence[Value], level: int) -> Sequence[Value]:
        """From `start` to `end`, which are whole runs of that level apart. The last level has single elements."""
        width, probe = levels[level] if level < len(levels) else (1, None)

        def step(at: Mixed, results: Sequence[Value]) -> Sequence[Value]:
            run, given = here.at({along: at})._replace(width=width), dict(zip(op.init_span(), results))
            if probe is None:  # A vector of one lane gets the same polynomials as the tests did.
                return [builder(vector.ExtractOp.build(each, [0])) for each in run.compute(op, given)]
            is_new = builder(vector.ReductionOp(run.compute(probe, given)[0], kind="or"))
            after = index_math.add(builder, at, width)
            return building.update_if(builder, is_new, lambda: scan(here, at, after, results, level + 1), results)

        return building.repeat(builder, start, end, width, results, step)

    def row(here: Lanes, results: Sequence[Value]) -> Sequence[Value]:
        start: Mixed = 0
        for level, width in enumerate([*(width for width, _ in levels), 1]):
            end = index_math.round_down(builder, nest.extents[along], width)
            results, start = scan(here, start, end, results, level), end
        return results

    with nest.points() as point:
        here = Lanes(builder, point, along, 1)
        inits = [here.read(*nest.buffers[at]) for at in op.init_span()]
        counts = [nest.extents[loop] for loop in others]
        results = building.repeat_nest(builder, counts, inits, lambda at, old: row(here.at(dict(zip(others, at))), old))
        for result, output, map in zip(results, op.outputs, op.output_maps):
            builder.insert(memref.StoreOp(result, output, here.subscripts(map)))
    for _, probe in levels:
        probe.erase()
