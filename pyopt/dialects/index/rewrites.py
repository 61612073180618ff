"""The folds and canonicalizations of index. Each must hold whether an index has 32 bits or 64."""

from __future__ import annotations

from pyopt.dialects import arith, index
from pyopt.dialects.arith.folding import fold_constants
from pyopt.ir import FALSE, TRUE, i32
from pyopt.ir.attributes import to_signed, to_unsigned
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds

_EXTREMA = (index.MaxSOp, index.MaxUOp, index.MinSOp, index.MinUOp)


@folds(index.TwoIndexOp)
def on_constants(op: index.TwoIndexOp) -> Folded:
    """op(c1, c2) -> c, when the low 32 bits of c are also the result at 32 bits"""

    def holds_at_32_bits(a: int, b: int) -> bool:
        try:
            (narrow,) = op.arith_op(i32).run((to_unsigned(a, 32), to_unsigned(b, 32)))
            wide = op.evaluate(a, b)
        except arith.UndefinedBehaviorError:
            return False
        return wide is not arith.POISON and narrow == to_unsigned(wide, 32)

    return fold_constants(op, holds_at_32_bits)


@folds(index.AddOp, index.SubOp)
def plus_zero(op: index.BinaryOp) -> Folded:
    """x + 0 -> x, and x - 0 -> x"""
    return op.rhs.constant_int == 0 and op.lhs


@folds(index.MulOp)
def times_zero_or_one(op: index.MulOp) -> Folded:
    """x * 0 -> 0, and x * 1 -> x"""
    return op.rhs.constant if op.rhs.constant_int == 0 else op.rhs.constant_int == 1 and op.lhs


@canonicalizes(index.AddOp, index.MulOp, index.AndOp, index.OrOp, index.XOrOp, *_EXTREMA)
def merge_constants(op: index.BinaryOp, rewriter: Rewriter) -> bool:
    """(x + c1) + c2 -> x + (c1 + c2), and likewise for each associative op"""
    kind = type(op)
    inner = op.lhs.producer(kind)
    if inner is None or inner.rhs.constant_int is None or op.rhs.constant_int is None:
        return False
    return rewriter.replace(op, kind(inner.lhs, rewriter.folded(kind(inner.rhs, op.rhs))))


@folds(index.CastOp)
def cast_of_constant(op: index.CastOp) -> Folded:
    """cast(c) -> c'. The dialect has constants only of `index` and `i1`, so other casts stay."""
    return fold_constants(op)


@folds(index.CmpOp)
def cmp_of_self(op: index.CmpOp) -> Folded:
    """x <= x -> true, x < x -> false, and so on"""
    return op.lhs is op.rhs and (TRUE if op.evaluate(0, 0) else FALSE)


def _compare_extremum(op: index.CmpOp, extremum: index.BinaryOp, limit: int, bound: int, width: int) -> bool | None:
    """What `op` gives for all that `max(x, limit)` or `min(x, limit)` may be, if that is one answer."""
    is_signed = isinstance(extremum, index.MaxSOp | index.MinSOp)
    read = to_signed if is_signed else to_unsigned
    least = -(1 << width - 1) if is_signed else 0
    limit = read(limit, width)
    is_max = isinstance(extremum, index.MaxSOp | index.MaxUOp)
    low, high = (limit, least + (1 << width) - 1) if is_max else (least, limit)
    if op.pred not in ("eq", "ne"):
        read = to_signed if op.pred.startswith("s") else to_unsigned
    # The answer can change only at the bound, and where one reading of the bits wraps around.
    sign_bit = 1 << width - 1
    turns = (bound - 1, bound, bound + 1, -1, 0, sign_bit - 1, sign_bit)
    samples = [low, high, *(x for x in turns if to_unsigned(x - low, width) <= high - low)]
    answers = {arith.relation_holds(op.pred, read(x, width), read(bound, width)) for x in samples}
    return answers.pop() if len(answers) == 1 else None


@folds(index.CmpOp)
def cmp_of_extremum(op: index.CmpOp) -> Folded:
    """max(x, 1) > 0 -> true, and so on"""
    extremum, bound = op.lhs.op, op.rhs.constant_int
    if not isinstance(extremum, _EXTREMA) or bound is None or (limit := extremum.rhs.constant_int) is None:
        return None
    narrow, wide = (_compare_extremum(op, extremum, limit, bound, width) for width in (32, 64))
    return wide is not None and narrow == wide and (TRUE if wide else FALSE)


@canonicalizes(index.CmpOp)
def difference_is_zero(op: index.CmpOp, rewriter: Rewriter) -> bool:
    """x - y == 0 -> x == y, and likewise for !=. It does not hold for <, as the difference may wrap."""
    if op.pred in ("eq", "ne"):
        if op.rhs.constant_int == 0 and (sub := op.lhs.producer(index.SubOp)):
            return rewriter.replace(op, index.CmpOp(sub.lhs, sub.rhs, pred=op.pred))
        if op.lhs.constant_int == 0 and (sub := op.rhs.producer(index.SubOp)):
            return rewriter.replace(op, index.CmpOp(sub.rhs, sub.lhs, pred=op.pred))
    return False
