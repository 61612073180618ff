"""Computes `affine.delinearize_index` and `affine.linearize_index` with the ops of arith, or with maps."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise, takewhile

from pyopt.define import LoopLike
from pyopt.dialects import arith
from pyopt.dialects.affine import AffineDelinearizeIndexOp, AffineLinearizeIndexOp, composed_apply
from pyopt.dialects.affine.applied import HasAffineOperands
from pyopt.dialects.affine.index_math import IndexMath
from pyopt.dialects.affine.indexing import BasisOp
from pyopt.dialects.affine.roles import DIMENSION, SYMBOL, Roles, is_top_level
from pyopt.dialects.common.mixed import dynamic_part
from pyopt.ir import Builder, Mixed, Operation, Value
from pyopt.ir.affine import Const, Symbol
from pyopt.passes.greedy import GreedyPass
from pyopt.rewrite import Pattern, Rewriter, pattern

_NSW, _NO_WRAP = frozenset(["nsw"]), frozenset(["nsw", "nuw"])


def _strides(builder: Builder, sizes: Sequence[Mixed], flags: frozenset[str]) -> list[Value]:
    """The product of each suffix of the sizes."""
    strides: list[Value] = []
    static = 1
    dynamic: Value | None = None
    for size in reversed(sizes):
        if isinstance(size, int):
            static *= size
        else:
            dynamic = size if dynamic is None else builder(arith.MulIOp(dynamic, size, overflow_flags=flags))
        if dynamic is None:
            strides.append(arith.constant(builder, static))
        elif static == 1:
            strides.append(dynamic)
        else:
            strides.append(builder(arith.MulIOp(dynamic, arith.constant(builder, static), overflow_flags=flags)))
    return strides[::-1]


@pattern(AffineDelinearizeIndexOp)
def lower_delinearize(op: AffineDelinearizeIndexOp, rewriter: Rewriter) -> bool:
    """digit[i] = (x mod stride[i - 1]) floordiv stride[i]"""
    whole, strides = op.linear_index, _strides(rewriter, op.effective_basis, _NO_WRAP)
    if not strides:
        return rewriter.replace(op, [whole] * len(op.results))
    zero = arith.constant(rewriter, 0)

    def modulo(stride: Value) -> Value:
        remainder = rewriter(arith.RemSIOp(whole, stride))
        is_negative = rewriter(arith.CmpIOp(remainder, zero, predicate="slt"))
        corrected = rewriter(arith.AddIOp(remainder, stride, overflow_flags=_NSW))
        return rewriter(arith.SelectOp(is_negative, corrected, remainder))

    first = rewriter(arith.FloorDivSIOp(whole, strides[0]))
    middle = [rewriter(arith.DivSIOp(modulo(outer), inner)) for outer, inner in pairwise(strides)]
    return rewriter.replace(op, [first, *middle, modulo(strides[-1])])


def _loops_invariant_in(value: Value, user: Operation) -> int:
    loops = (op for op in user.ancestors() if isinstance(op, LoopLike))
    return len(list(takewhile(lambda loop: not loop.defines(value), loops)))


@pattern(AffineLinearizeIndexOp)
def lower_linearize(op: AffineLinearizeIndexOp, rewriter: Rewriter) -> bool:
    """The sum of digit[i] * stride[i], with the terms that can be hoisted furthest added first."""
    digits = op.multi_index
    if not digits:
        return rewriter.replace(op, arith.constant(rewriter, 0))
    strides = _strides(rewriter, op.effective_basis, _NO_WRAP if op.disjoint else _NSW)
    terms = [rewriter(arith.MulIOp(digit, stride, overflow_flags=_NSW)) for digit, stride in zip(digits, strides)]
    ordered = sorted(zip([*terms, digits[-1]], digits), key=lambda pair: -_loops_invariant_in(pair[1], op))
    total = reduce(lambda a, b: rewriter(arith.AddIOp(a, b, overflow_flags=_NSW)), (term for term, _ in ordered))
    return rewriter.replace(op, total)


@pattern(AffineDelinearizeIndexOp)
def delinearize_by_maps(op: AffineDelinearizeIndexOp, rewriter: Rewriter) -> bool:
    """digit[i], rest = divmod(rest, stride[i])"""
    math, sizes = IndexMath(rewriter), op.effective_basis
    rest: Mixed = op.linear_index
    digits = []
    for stride in [math.product(sizes[at:]) for at in reversed(range(len(sizes)))][::-1]:
        digit, rest = math.divmod(rest, stride)
        digits.append(digit)
    return rewriter.replace(op, [arith.as_value(rewriter, digit) for digit in (*digits, rest)][: len(op.results)])


@pattern(AffineLinearizeIndexOp)
def linearize_by_map(op: AffineLinearizeIndexOp, rewriter: Rewriter) -> bool:
    """The sum of digit[i] * stride[i]"""
    math, sizes = IndexMath(rewriter), op.effective_basis
    operands = [item for at, digit in enumerate(op.multi_index) for item in (digit, math.product(sizes[at:]))]
    total = sum((Symbol(at) * Symbol(at + 1) for at in range(0, len(operands), 2)), Const(0))
    return rewriter.replace(op, arith.as_value(rewriter, composed_apply(rewriter, total, operands)))


def _feeds_affine_op(op: Operation) -> bool:
    """Whether a result must stay a valid dimension or symbol. Inside a loop, a division of arith gives neither."""
    roles, pending, seen = Roles(), [op], {op}
    while pending:
        for result in pending.pop().results:
            is_divided = isinstance(op, AffineDelinearizeIndexOp) and not is_top_level(result)
            is_at_risk = roles(result) == DIMENSION or (roles(result) == SYMBOL and is_divided)
            users = set(result.uses if is_at_risk else ()) - seen
            if any(isinstance(user, HasAffineOperands) for user in users):
                return True
            seen |= users
            pending += users
    return False


def _expansion(prefers_maps: bool) -> Pattern:
    """The other way is taken where the preferred one would give invalid IR, as it does in MLIR."""

    @pattern(BasisOp)
    def expand(op: BasisOp, rewriter: Rewriter) -> bool:
        suits_maps = DIMENSION not in map(Roles(), dynamic_part(op.mixed_basis))
        is_split = isinstance(op, AffineDelinearizeIndexOp)
        if suits_maps and (prefers_maps or _feeds_affine_op(op)):
            return (delinearize_by_maps if is_split else linearize_by_map).function(op, rewriter)
        return not _feeds_affine_op(op) and (lower_delinearize if is_split else lower_linearize).function(op, rewriter)

    return expand


class ExpandIndexOps(GreedyPass, name="affine-expand-index-ops"):
    """Compute affine.delinearize_index and affine.linearize_index with the ops of arith."""

    def run(self, op: Operation) -> None:
        self.rewrite(op, [_expansion(prefers_maps=False)])


class ExpandIndexOpsAsAffine(GreedyPass, name="affine-expand-index-ops-as-affine"):
    """Compute affine.delinearize_index and affine.linearize_index with affine.apply."""

    def run(self, op: Operation) -> None:
        self.rewrite(op, [_expansion(prefers_maps=True)])
