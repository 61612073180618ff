"""Passes that make one math op of two."""

from __future__ import annotations

from collections import defaultdict

from pyopt.dialects import arith, math
from pyopt.ir import Block, Operation, Value
from pyopt.passes.greedy import GreedyPass
from pyopt.rewrite import Rewriter, pattern


class SincosFusion(GreedyPass, name="math-sincos-fusion"):
    """Fuse a sine and a cosine of one angle, in one block and with the same flags, into `math.sincos`."""

    def run(self, op: Operation) -> None:
        self.rewrite(op, [])
        groups: dict[tuple[Block, Value, frozenset[str]], list[math.SinOp | math.CosOp]] = defaultdict(list)
        for inner in op.walk():
            if isinstance(inner, math.SinOp | math.CosOp):
                groups[inner.block, inner.operand, inner.fastmath].append(inner)
        for group in groups.values():
            _fuse_pairs(group)


def _fuse_pairs(group: list[math.SinOp | math.CosOp]) -> None:
    """The ops are in order. As in MLIR, the last sine goes with the first cosine."""
    place = {op: at for at, op in enumerate(group)}
    sines = [op for op in reversed(group) if isinstance(op, math.SinOp)]
    for sin, cos in zip(sines, (op for op in group if isinstance(op, math.CosOp))):
        rewriter = Rewriter(sin if place[sin] < place[cos] else cos)
        both = rewriter.insert(math.SincosOp(sin.operand, fastmath=sin.fastmath))
        rewriter.replace(sin, both.sin)
        rewriter.replace(cos, both.cos)


@pattern(arith.AddFOp)
def uplift_to_fma(op: arith.AddFOp, rewriter: Rewriter) -> bool:
    """a * b + c -> fma(a, b, c), if both ops allow `contract`"""
    product, addend = op.operands if op.lhs.producer(arith.MulFOp) else op.operands[::-1]
    multiply = product.producer(arith.MulFOp)
    if multiply is None or "contract" not in (flags := op.fastmath & multiply.fastmath):
        return False
    return rewriter.replace(op, math.FmaOp(multiply.lhs, multiply.rhs, addend, fastmath=flags))


class UpliftToFma(GreedyPass, name="math-uplift-to-fma"):
    """Fuse a product and a sum that allow `contract` into `math.fma`."""

    rounds_differently = True

    def run(self, op: Operation) -> None:
        self.rewrite(op, [uplift_to_fma])
