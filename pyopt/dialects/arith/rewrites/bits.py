"""And, or, xor and shifts."""

from __future__ import annotations

from pyopt.dialects import arith
from pyopt.dialects.arith import AndIOp, OrIOp, XOrIOp
from pyopt.dialects.arith.folding import splat_if_static
from pyopt.dialects.arith.rewrites.matching import both_orders, complemented, is_int, other_operand
from pyopt.ir import TRUE
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


@folds(AndIOp, OrIOp)
def with_all_or_no_bits(op: AndIOp | OrIOp) -> Folded:
    """x & 0 -> 0, x & -1 -> x, x | -1 -> -1, and x | 0 -> x"""
    absorbing, neutral = (0, -1) if isinstance(op, AndIOp) else (-1, 0)
    return op.rhs if is_int(op.rhs, absorbing) else is_int(op.rhs, neutral) and op.lhs


@folds(AndIOp, OrIOp)
def with_self(op: AndIOp | OrIOp) -> Folded:
    """x & x -> x, and x | x -> x"""
    return op.lhs is op.rhs and op.lhs


@folds(AndIOp, OrIOp)
def with_complement(op: AndIOp | OrIOp) -> Folded:
    """x & ~x -> 0, and x | ~x -> -1"""
    if any(complemented(a) is b for a, b in both_orders(op)):
        return arith.constant_attr(0 if isinstance(op, AndIOp) else -1, op.result.type)
    return None


@folds(AndIOp)
def and_repeats_operand(op: AndIOp) -> Folded:
    """(a & b) & b -> a & b"""
    return next((inner for inner, b in both_orders(op) if other_operand(inner.producer(AndIOp), b)), None)


@folds(XOrIOp, arith.ShLIOp, arith.RightShiftOp)
def by_zero(op: arith.IntegerBinaryOp) -> Folded:
    """x ^ 0 -> x, x << 0 -> x, and x >> 0 -> x"""
    return is_int(op.rhs, 0) and op.lhs


@folds(XOrIOp)
def xor_of_self(op: XOrIOp) -> Folded:
    """x ^ x -> 0"""
    return op.lhs is op.rhs and splat_if_static(0, op.result.type)


@folds(XOrIOp)
def xor_undoes_xor(op: XOrIOp) -> Folded:
    """(a ^ b) ^ b -> a"""
    return next(filter(None, (other_operand(inner.producer(XOrIOp), b) for inner, b in both_orders(op))), None)


@canonicalizes(XOrIOp)
def not_of_cmpi(op: XOrIOp, rewriter: Rewriter) -> bool:
    """~(a < b) -> a >= b"""
    compare = op.lhs.producer(arith.CmpIOp)
    if compare is None or op.rhs.constant is not TRUE:
        return False
    return rewriter.replace(op, arith.CmpIOp(*compare.operands, predicate=arith.inverted_predicate(compare.predicate)))


@canonicalizes(AndIOp, OrIOp, XOrIOp)
def bitwise_of_extensions(op: AndIOp | OrIOp | XOrIOp, rewriter: Rewriter) -> bool:
    """ext(a) & ext(b) -> ext(a & b), and likewise for | and ^"""
    for extend in (arith.ExtUIOp, arith.ExtSIOp):
        a, b = op.lhs.producer(extend), op.rhs.producer(extend)
        if a and b and a.value.type is b.value.type:
            return rewriter.replace(op, extend(rewriter(type(op)(a.value, b.value)), type=op.result.type))
    return False
