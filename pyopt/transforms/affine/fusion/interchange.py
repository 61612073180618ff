"""Puts the loops without dependences outermost in a nest, so that a slice can go deeper."""

from __future__ import annotations

from pyopt.analysis.polyhedral.dependences import dependences
from pyopt.analysis.polyhedral.scope import Scope
from pyopt.dialects.affine import AffineForOp
from pyopt.ir import Value, index
from pyopt.transforms.loops.nests import perfect_nest


def sink_sequential_loops(root: AffineForOp, scope: Scope) -> bool:
    """The ops stay where they are, and swap bounds and counters. MLIR: sinkSequentialLoops."""
    band = perfect_nest(root)
    if len(band) < 2 or any(loop.results or any(map(root.defines, loop.operands)) for loop in band):
        return False
    free = list(range(len(band)))
    for each in dependences(scope, scope.accesses(root)):
        free = [at for at in free if not each.where(f"d{at} != 0")]
    order = free + [at for at in range(len(band)) if at not in free]
    if order == sorted(order):
        return False
    scope.forget(root)
    headers = [(loop.operands, loop.attrs, loop.loc, Value(index)) for loop in band]
    for loop, (*_, stand_in) in zip(band, headers):
        loop.induction_variable.replace_uses(stand_in)
    for loop, at in zip(band, order):
        operands, loop.attrs, loop.loc, stand_in = headers[at]
        loop.set_operands(operands)
        stand_in.replace_uses(loop.induction_variable)
    return True
