"""Choices that are known, repeated, or plain logic."""

from __future__ import annotations

from pyopt.dialects import arith, ub
from pyopt.dialects.arith import SelectOp
from pyopt.dialects.arith.rewrites.matching import complemented, is_int
from pyopt.ir import FALSE, TRUE, DenseElements, IntegerType, i1
from pyopt.rewrite import Folded, Rewriter, canonicalizes, folds


@folds(SelectOp)
def choice_is_known(op: SelectOp) -> Folded:
    """select(c, x, x) -> x, select(true, x, y) -> x, and select(false, x, y) -> y"""
    if op.true_value is op.false_value or is_int(op.condition, 1):
        return op.true_value
    return is_int(op.condition, 0) and op.false_value


@folds(SelectOp)
def select_of_poison(op: SelectOp) -> Folded:
    """select(c, poison, x) -> x, and select(c, x, poison) -> x"""
    return op.false_value if ub.is_poison(op.true_value) else ub.is_poison(op.false_value) and op.true_value


@folds(SelectOp)
def select_is_condition(op: SelectOp) -> Folded:
    """select(c, true, false) -> c"""
    return op.true_value.constant is TRUE and op.false_value.constant is FALSE and op.condition


@folds(SelectOp)
def select_between_compared(op: SelectOp) -> Folded:
    """select(x == y, x, y) -> y, and select(x != y, x, y) -> x"""
    compare = op.condition.producer(arith.CmpIOp)
    if compare is None or set(compare.operands) != {op.true_value, op.false_value}:
        return None
    return {"eq": op.false_value, "ne": op.true_value}.get(compare.predicate)


@folds(SelectOp)
def select_of_dense(op: SelectOp) -> Folded:
    """select(c1, c2, c3) -> c, element by element"""
    mask, if_true, if_false = (operand.constant for operand in op.operands)
    if not (
        isinstance(mask, DenseElements) and isinstance(if_true, DenseElements) and isinstance(if_false, DenseElements)
    ):
        return None
    chosen = ((if_true if bit else if_false).at(position) for position, bit in enumerate(mask.raw()))
    return DenseElements.of(op.result.type, chosen)


@canonicalizes(SelectOp)
def select_on_same_condition(op: SelectOp, rewriter: Rewriter) -> bool:
    """select(c, select(c, x, y), z) -> select(c, x, z), and likewise in the other arm"""
    for arm in (2, 1):
        inner = op.operands[arm].producer(SelectOp)
        if inner and inner.condition is op.condition:
            operands = list(op.operands)
            operands[arm] = inner.operands[arm]
            return rewriter.replace(op, SelectOp(*operands))
    return False


@canonicalizes(SelectOp)
def select_on_complement(op: SelectOp, rewriter: Rewriter) -> bool:
    """select(~c, x, y) -> select(c, y, x)"""
    condition = complemented(op.condition)
    return condition is not None and rewriter.replace(op, SelectOp(condition, op.false_value, op.true_value))


@canonicalizes(SelectOp)
def select_of_one_and_zero(op: SelectOp, rewriter: Rewriter) -> bool:
    """select(c, 1, 0) -> extui(c), and select(c, 0, 1) -> extui(~c)"""
    arms = op.true_value.constant_int, op.false_value.constant_int
    if arms not in ((1, 0), (0, 1)) or not isinstance(op.result.type, IntegerType):
        return False
    bit = op.condition if arms == (1, 0) else rewriter(arith.XOrIOp(op.condition, arith.constant(rewriter, 1, i1)))
    return rewriter.replace(op, arith.convert(rewriter, bit, op.result.type, unsigned=True))
