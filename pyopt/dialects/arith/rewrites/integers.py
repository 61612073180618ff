"""Sums, products, quotients, minima and maxima of integers."""

from pyopt.dialects import arith
from pyopt.dialects.arith import AddIOp, MulIOp, SubIOp
from pyopt.dialects.arith.folding import splat_if_static
from pyopt.dialects.arith.rewrites.matching import both_orders, is_int, other_operand
from pyopt.ir import IntegerAttr, Value
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds

# Sums


@folds(AddIOp, SubIOp)
def plus_zero(op: AddIOp | SubIOp) -> Folded:
    """x + 0 -> x, and x - 0 -> x"""
    return is_int(op.rhs, 0) and op.lhs


@folds(AddIOp)
def add_undoes_sub(op: AddIOp) -> Folded:
    """(a - b) + b -> a"""
    for difference, b in both_orders(op):
        if (sub := difference.producer(SubIOp)) and sub.rhs is b:
            return sub.lhs
    return None


@folds(SubIOp)
def sub_of_self(op: SubIOp) -> Folded:
    """x - x -> 0"""
    return op.lhs is op.rhs and splat_if_static(0, op.result.type)


@folds(SubIOp)
def sub_undoes_add(op: SubIOp) -> Folded:
    """(a + b) - b -> a"""
    return other_operand(op.lhs.producer(AddIOp), op.rhs)


class _Offset:
    """A sum or difference with a scalar constant, seen as `sign * x + constant_sign * constant`."""

    def __init__(self, sign: int, x: Value, constant_sign: int, constant: IntegerAttr) -> None:
        self.sign, self.x, self.constant_sign, self.constant = sign, x, constant_sign, constant


def _as_offset(op: AddIOp | SubIOp) -> _Offset | None:
    lhs, rhs = op.operands
    if isinstance(constant := rhs.constant, IntegerAttr):
        return _Offset(1, lhs, 1 if isinstance(op, AddIOp) else -1, constant)
    if isinstance(op, SubIOp) and isinstance(constant := lhs.constant, IntegerAttr):
        return _Offset(-1, rhs, 1, constant)
    return None


@canonicalizes(AddIOp, SubIOp)
def merge_offsets(op: AddIOp | SubIOp, rewriter: Rewriter) -> bool:
    """(x + c1) + c2 -> x + (c1 + c2), and likewise with any of them subtracted"""
    outer = _as_offset(op)
    if outer is None or not isinstance(first := outer.x.op, AddIOp | SubIOp) or (inner := _as_offset(first)) is None:
        return False
    negates_x = outer.sign * inner.sign < 0
    weights = [outer.sign * inner.constant_sign, outer.constant_sign]
    subtracts = weights == [-1, -1]
    if subtracts:
        weights = [1, 1]
    signed = weights[0] * inner.constant.signed + weights[1] * outer.constant.signed
    unsigned = weights[0] * inner.constant.unsigned + weights[1] * outer.constant.unsigned
    merged = IntegerAttr(signed, op.result.type)

    # A promise not to wrap carries over unless the new constant has wrapped.
    flags = op.overflow_flags & first.overflow_flags
    if merged.signed != signed:
        flags -= {"nsw"}
    was_always_poison = unsigned < 0 if negates_x else unsigned > merged.unsigned
    if merged.unsigned != unsigned and not was_always_poison:
        flags -= {"nuw"}
    constant = arith.constant(rewriter, merged)
    if negates_x:
        return rewriter.replace(op, SubIOp(constant, inner.x, overflow_flags=flags))
    return rewriter.replace(op, (SubIOp if subtracts else AddIOp)(inner.x, constant, overflow_flags=flags))


@canonicalizes(AddIOp)
def add_of_negation(op: AddIOp, rewriter: Rewriter) -> bool:
    """x + y * -1 -> x - y"""
    for x, product in both_orders(op):
        if (mul := product.producer(MulIOp)) and is_int(mul.rhs, -1):
            return rewriter.replace(op, SubIOp(x, mul.lhs))
    return False


@canonicalizes(SubIOp)
def sub_cancels_minuend(op: SubIOp, rewriter: Rewriter) -> bool:
    """(a - b) - a -> 0 - b"""
    sub = op.lhs.producer(SubIOp)
    if sub is None or sub.lhs is not op.rhs or (zero := splat_if_static(0, op.result.type)) is None:
        return False
    flags = op.overflow_flags & sub.overflow_flags
    return rewriter.replace(op, SubIOp(arith.constant(rewriter, zero), sub.rhs, overflow_flags=flags))


# Products


@folds(MulIOp)
def times_zero_or_one(op: MulIOp) -> Folded:
    """x * 0 -> 0, and x * 1 -> x"""
    return op.rhs if is_int(op.rhs, 0) else is_int(op.rhs, 1) and op.lhs


@canonicalizes(MulIOp)
def merge_factors(op: MulIOp, rewriter: Rewriter) -> bool:
    """(x * c1) * c2 -> x * (c1 * c2)"""
    inner = op.lhs.producer(MulIOp)
    if not (
        inner and isinstance(c1 := inner.rhs.constant, IntegerAttr) and isinstance(c2 := op.rhs.constant, IntegerAttr)
    ):
        return False
    merged = IntegerAttr(c1.signed * c2.signed, op.result.type)
    flags = op.overflow_flags & inner.overflow_flags
    if merged.signed != c1.signed * c2.signed:
        flags -= {"nsw"}
    return rewriter.replace(op, MulIOp(inner.lhs, arith.constant(rewriter, merged), overflow_flags=flags))


# Results of twice the width


@folds(arith.AddUIExtendedOp)
def extended_plus_zero(op: arith.AddUIExtendedOp) -> Folded:
    """addui_extended(x, 0) -> x, false"""
    return is_int(op.rhs, 0) and [op.lhs, arith.constant_attr(0, op.overflow.type)]


@folds(arith.ExtendedMultiplyOp)
def extended_times_zero(op: arith.ExtendedMultiplyOp) -> Folded:
    """mul_extended(x, 0) -> 0, 0"""
    return is_int(op.rhs, 0) and [op.rhs, op.rhs]


@folds(arith.MulUIExtendedOp)
def unsigned_extended_times_one(op: arith.MulUIExtendedOp) -> Folded:
    """mului_extended(x, 1) -> x, 0"""
    return is_int(op.rhs, 1) and [op.lhs, arith.constant_attr(0, op.high.type)]


@canonicalizes(arith.AddUIExtendedOp, arith.ExtendedMultiplyOp)
def unused_high_part(op: arith.AddUIExtendedOp | arith.ExtendedMultiplyOp, rewriter: Rewriter) -> bool:
    """addui_extended(x, y) -> x + y, and mul_extended(x, y) -> x * y, when only the first result is used"""
    if op.results[1].uses:
        return False
    plain = AddIOp if isinstance(op, arith.AddUIExtendedOp) else MulIOp
    rewriter.replace_uses(op.results[0], rewriter(plain(op.lhs, op.rhs)))
    return rewriter.erase(op)


@canonicalizes(arith.MulSIExtendedOp)
def signed_extended_times_one(op: arith.MulSIExtendedOp, rewriter: Rewriter) -> bool:
    """mulsi_extended(x, 1) -> x, extsi(x < 0). A signed `i1` has no 1: `true` is -1."""
    if op.width == 1 or not is_int(op.rhs, 1):
        return False
    is_negative = rewriter(arith.CmpIOp(op.lhs, arith.constant(rewriter, 0, op.lhs.type), predicate="slt"))
    return rewriter.replace(op, [op.lhs, arith.convert(rewriter, is_negative, op.high.type)])


# Quotients


@folds(arith.DivisionOp)
def divided_by_one(op: arith.DivisionOp) -> Folded:
    """x / 1 -> x, and x % 1 -> 0"""
    if not is_int(op.rhs, 1):
        return None
    return arith.constant_attr(0, op.result.type) if isinstance(op, arith.RemSIOp | arith.RemUIOp) else op.lhs


@folds(arith.DivSIOp, arith.DivUIOp)
def div_undoes_mul(op: arith.DivSIOp | arith.DivUIOp) -> Folded:
    """(a * b) / b -> a, when the product does not wrap"""
    mul = op.lhs.producer(MulIOp)
    return mul is not None and ("nsw" if op.is_signed else "nuw") in mul.overflow_flags and other_operand(mul, op.rhs)


# Minima and maxima


@folds(arith.MaxSIOp, arith.MaxUIOp, arith.MinSIOp, arith.MinUIOp)
def extremum_is_decided(op: arith.IntegerBinaryOp) -> Folded:
    """max(x, x) -> x, max(x, least) -> x, max(x, greatest) -> greatest, and likewise for min"""
    if op.lhs is op.rhs:
        return op.lhs
    least = -(1 << op.width >> 1) if isinstance(op, arith.MaxSIOp | arith.MinSIOp) else 0
    greatest = least + (1 << op.width) - 1
    wins, loses = (greatest, least) if isinstance(op, arith.MaxSIOp | arith.MaxUIOp) else (least, greatest)
    return op.rhs if is_int(op.rhs, wins) else is_int(op.rhs, loses) and op.lhs
