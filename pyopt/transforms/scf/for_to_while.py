"""Spells out the counting of an `scf.for`."""

from __future__ import annotations

from pyopt.dialects import arith, scf
from pyopt.ir import Operation
from pyopt.passes.greedy import GreedyPass
from pyopt.rewrite import Rewriter, pattern


@pattern(scf.ForOp)
def for_to_while(op: scf.ForOp, rewriter: Rewriter) -> bool:
    """The counter becomes the first carried value."""
    loop = rewriter.insert(scf.WhileOp.build([op.lower_bound, *op.inits], op.body.arg_types))
    loop.attrs.update(op.discardable_attrs)
    predicate = "ult" if op.unsigned_cmp else "slt"
    goes_on = rewriter.move_to(loop.before)(arith.CmpIOp(loop.before.args[0], op.upper_bound, predicate=predicate))
    rewriter.insert(scf.ConditionOp(goes_on, loop.before.args))
    following = rewriter.move_to(loop.after)(arith.AddIOp(loop.after.args[0], op.step))
    rewriter.insert(scf.YieldOp([following, *rewriter.move_body(op.body, loop.after.args)]))
    return rewriter.replace(op, loop.results[1:])


class ForToWhile(GreedyPass, name="scf-for-to-while"):
    """Turn each scf.for into an scf.while."""

    def run(self, op: Operation) -> None:
        self.rewrite(op, [for_to_while])
