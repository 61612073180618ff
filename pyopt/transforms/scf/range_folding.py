"""Moves the arithmetic on a loop's counter into its bounds."""

from __future__ import annotations

from contextlib import suppress

from pyopt.analysis.value_bounds import ValueBounds
from pyopt.dialects import arith, scf
from pyopt.ir import Builder, Operation, index
from pyopt.transforms.loops.base import LoopPass, Obstacle, own_ops


class RangeFolding(LoopPass, name="scf-for-loop-range-folding"):
    """Make an scf.for count the sum or product that is the only use of its counter."""

    def run_on(self, function: Operation) -> None:
        for loop in own_ops(function, children_first=True):
            if isinstance(loop, scf.ForOp):
                with self.attempt(loop):
                    _fold_user(loop)
                    with suppress(Obstacle):
                        while True:
                            _fold_user(loop)


def _fold_user(loop: scf.ForOp) -> None:
    counter = loop.induction_variable
    user = counter.users[0] if counter.has_one_use else None
    if not isinstance(user, arith.AddIOp | arith.MulIOp) or loop.defines(other := user.operands[user.lhs is counter]):
        raise Obstacle("the only use of its counter is no sum or product with a value from outside")
    if counter.type is not index or loop.unsigned_cmp:
        raise Obstacle("its bounds could wrap around", user)
    # MLIR also takes a factor that may be 0 or less, which then is no step.
    if isinstance(user, arith.MulIOp) and (ValueBounds().of(other)[0] or 0) < 1:
        raise Obstacle("the factor may not be positive", user)
    builder = Builder(loop)
    for at in range(3 if isinstance(user, arith.MulIOp) else 2):
        loop.set_operand(at, builder.clone(user, {counter: loop.operands[at]}).result)
    user.result.replace_uses(counter)
    user.erase()
