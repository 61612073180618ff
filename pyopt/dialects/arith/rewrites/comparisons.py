"""Comparisons that are decided, or that can be made on narrower values."""

from __future__ import annotations

from pyopt.dialects import arith
from pyopt.dialects.arith import CmpFOp, CmpIOp
from pyopt.dialects.arith.folding import splat_if_static
from pyopt.dialects.arith.rewrites.matching import is_int
from pyopt.ir import FloatAttr, i1
from pyopt.ir.floats import FloatFormat
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


@folds(CmpIOp)
def cmpi_of_self(op: CmpIOp) -> Folded:
    """x <= x -> true, x < x -> false, and so on"""
    return op.lhs is op.rhs and splat_if_static(op.evaluate(0, 0), op.result.type)


@folds(CmpIOp)
def cmpi_of_boolean(op: CmpIOp) -> Folded:
    """b != false -> b, b == true -> b, and ext(b) != 0 -> b"""
    boolean = op.lhs
    if op.predicate == "ne" and is_int(op.rhs, 0):
        if isinstance(boolean.op, arith.ExtSIOp | arith.ExtUIOp):
            boolean = boolean.op.value
    elif op.predicate != "eq" or not is_int(op.rhs, 1):
        return None
    return boolean.type is op.result.type and boolean


@folds(CmpIOp)
def cmpi_constant_last(op: CmpIOp) -> Folded:
    """c < x -> x > c"""
    if op.lhs.constant is None or op.rhs.constant is not None:
        return None
    op.predicate = arith.swapped_predicate(op.predicate)
    op.set_operands(op.operands[::-1])
    return True


@canonicalizes(CmpIOp)
def equality_of_extensions(op: CmpIOp, rewriter: Rewriter) -> bool:
    """ext(a) == ext(b) -> a == b, and likewise for !="""
    for extend in (arith.ExtSIOp, arith.ExtUIOp):
        a, b = op.lhs.producer(extend), op.rhs.producer(extend)
        if a and b and a.value.type is b.value.type and op.predicate in ("eq", "ne"):
            return rewriter.replace(op, CmpIOp(a.value, b.value, predicate=op.predicate))
    return False


def _rounding_may_cross(cast: arith.IntegerToFloatOp, floats: FloatFormat, bound: int) -> bool:
    """Whether an integer may be on one side of `bound`, and its float on the other or on the bound itself."""
    value_bits = cast.width - cast.is_signed
    if floats.is_infinite(bound):
        return floats.max_exponent < value_bits
    significand, exponent = floats.decompose(bound)
    return cast.width > floats.precision and floats.precision < significand.bit_length() + exponent <= value_bits + 1


@canonicalizes(CmpFOp)
def cmpf_of_converted_integer(op: CmpFOp, rewriter: Rewriter) -> bool:
    """sitofp(x) < 2.5 -> x <= 2, or a constant when the bound is beyond the range of x"""
    cast, bound, floats = op.lhs.producer(arith.IntegerToFloatOp), op.rhs.constant, op.floats
    if cast is None or not isinstance(bound, FloatAttr) or not floats.has_infinity or floats.is_nan(bound.bits):
        return False
    if _rounding_may_cross(cast, floats, bound.bits):
        return False

    def decide(answer: int) -> bool:
        return rewriter.replace(op, arith.constant(rewriter, answer, i1))

    least = -(1 << cast.width >> 1) if cast.is_signed else 0
    low, high = floats.from_int(least), floats.from_int(least + (1 << cast.width) - 1)
    is_beyond = floats.compare(bound.bits, low) == -1 or floats.compare(bound.bits, high) == 1
    if is_beyond or op.predicate in ("true", "false", "ord", "uno"):
        return decide(op.evaluate(low, bound.bits))
    if floats.is_infinite(bound.bits):
        return False

    relation = op.predicate[-2:]
    numerator, denominator = floats.to_ratio(bound.bits)
    whole = numerator // denominator if numerator >= 0 else -(-numerator // denominator)
    if relation in ("eq", "ne"):
        if denominator > 1:
            return decide(relation == "ne")
        predicate = relation
    else:
        if denominator > 1:
            moved = {"lt": "le", "ge": "gt"} if numerator > 0 else {"le": "lt", "gt": "ge"}
            relation = moved.get(relation, relation)
        predicate = ("s" if cast.is_signed else "u") + relation
    return rewriter.replace(
        op, CmpIOp(cast.value, arith.constant(rewriter, whole, cast.value.type), predicate=predicate)
    )
