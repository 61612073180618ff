"""Gives a loop over a tile a second version for whole tiles, whose bounds are constants."""

from __future__ import annotations

from functools import reduce
from typing import ClassVar

from pyopt.dialects import affine, arith, scf
from pyopt.ir import Operation, Value
from pyopt.ir.affine import Const
from pyopt.rewrite import Rewriter
from pyopt.transforms.loops.base import LoopPass, Obstacle, TooLarge, own_ops
from pyopt.transforms.loops.unrolling import MAX_UNROLLED_OPS


def _whole_size(end: Value) -> int:
    least = end.producer(affine.AffineMinOp)
    numbers = [expr.value for expr in least.map.results if isinstance(expr, Const)] if least else []
    if not numbers:
        raise Obstacle("an upper bound is no 'affine.min' with a constant")
    return min(numbers)


def _specialize(loop: scf.ForOp | scf.ParallelOp, rewriter: Rewriter) -> None:
    ends = [loop.operands[at] for at in loop.operand_span("upper_bound")]
    mapping: dict[Value, Value] = {}
    checks = []
    for end, size in zip(ends, list(map(_whole_size, ends))):
        mapping[end] = arith.constant(rewriter, size)
        checks.append(rewriter(arith.CmpIOp(end, mapping[end], predicate="eq")))
    is_whole = reduce(lambda a, b: rewriter(arith.AndIOp(a, b)), checks)
    choice = rewriter.insert(scf.IfOp.build(is_whole, loop.result_types, with_else=True))
    for region, renamed in zip(choice.regions, (mapping, {})):
        rewriter.insert(scf.YieldOp(rewriter.move_to(region.entry).clone(loop, renamed).results))
    rewriter.replace(loop, choice)


class _Specialization(LoopPass):
    kind: ClassVar[type[scf.ForOp | scf.ParallelOp]]

    def run_on(self, function: Operation) -> None:
        for loop in own_ops(function, children_first=True):
            if isinstance(loop, self.kind):
                with self.attempt(loop):
                    if len(loop.walk()) > MAX_UNROLLED_OPS // 10:  # Each level of a nest doubles it.
                        raise TooLarge("it is too large to copy")
                    _specialize(loop, Rewriter(loop))


class ForLoopSpecialization(_Specialization, name="scf-for-loop-specialization"):
    """Copy each scf.for that ends at an affine.min, for the case that the constant in that is the least."""

    kind = scf.ForOp


class ParallelLoopSpecialization(_Specialization, name="scf-parallel-loop-specialization"):
    """Copy each scf.parallel that ends at affine.min ops, for the case that the constants in them are the least."""

    kind = scf.ParallelOp
