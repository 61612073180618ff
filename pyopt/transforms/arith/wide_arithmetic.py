"""Arithmetic on wide integers, in terms of their halves."""

from __future__ import annotations

from pyopt.dialects import arith
from pyopt.dialects.arith import AddIOp, MulIOp, OrIOp, ShLIOp, ShRSIOp, ShRUIOp, SubIOp
from pyopt.dialects.arith.integers import BitwiseOp, ExtremumOp, RightShiftOp
from pyopt.ir import DenseElements, IntegerAttr, Value
from pyopt.rewrite.type_converter import Unconvertible
from pyopt.transforms.arith.halves import EMULATIONS, Halves, pair_type


@EMULATIONS.register(arith.ConstantOp)
def constant(op: arith.ConstantOp, halves: Halves) -> Value:
    if not isinstance(op.value, IntegerAttr | DenseElements):
        raise Unconvertible("its elements are not written out")
    numbers = [op.value.unsigned] if isinstance(op.value, IntegerAttr) else op.value.raw()
    parts = (part for number in numbers for part in (number, number >> halves.width))
    return arith.constant(halves.builder, DenseElements.of_raw(pair_type(op.result.type, halves.type), parts))


@EMULATIONS.register(AddIOp)
def add(op: AddIOp, halves: Halves, lhs: Value, rhs: Value) -> Value:
    a, b = halves.split(lhs), halves.split(rhs)
    low, overflow = halves.builder.insert(arith.AddUIExtendedOp(a.low, b.low)).results
    carry = halves.zero_extended(overflow)
    return halves.pair(low, halves.apply(AddIOp, halves.apply(AddIOp, carry, a.high), b.high))


def difference(halves: Halves, lhs: Value, rhs: Value) -> Value:
    a, b = halves.split(lhs), halves.split(rhs)
    low = halves.apply(SubIOp, a.low, b.low)
    borrow = halves.zero_extended(halves.compare(a.low, "ult", b.low))
    return halves.pair(low, halves.apply(SubIOp, halves.apply(SubIOp, a.high, borrow), b.high))


@EMULATIONS.register(SubIOp)
def subtract(op: SubIOp, halves: Halves, lhs: Value, rhs: Value) -> Value:
    return difference(halves, lhs, rhs)


@EMULATIONS.register(MulIOp)
def multiply(op: MulIOp, halves: Halves, lhs: Value, rhs: Value) -> Value:
    """The product of the high halves is beyond the result."""
    a, b = halves.split(lhs), halves.split(rhs)
    low, high = halves.builder.insert(arith.MulUIExtendedOp(a.low, b.low)).results
    for cross in halves.apply(MulIOp, a.low, b.high), halves.apply(MulIOp, a.high, b.low):
        high = halves.apply(AddIOp, high, cross)
    return halves.pair(low, high)


@EMULATIONS.register(BitwiseOp)
def bitwise(op: BitwiseOp, halves: Halves, lhs: Value, rhs: Value) -> Value:
    return halves.pair(*(halves.apply(type(op), a, b) for a, b in zip(halves.split(lhs), halves.split(rhs))))


def comparison(halves: Halves, lhs: Value, predicate: str, rhs: Value) -> Value:
    """The high halves decide an order unless they are equal. The low ones have no sign."""
    a, b = halves.split(lhs), halves.split(rhs)
    by_low = halves.compare(a.low, predicate.replace("s", "u"), b.low)
    by_high = halves.compare(a.high, predicate, b.high)
    if predicate in ("eq", "ne"):
        return halves.from_column(halves.apply(arith.AndIOp if predicate == "eq" else OrIOp, by_low, by_high))
    return halves.from_column(halves.select(halves.compare(a.high, "eq", b.high), by_low, by_high))


@EMULATIONS.register(arith.CmpIOp)
def compare(op: arith.CmpIOp, halves: Halves, lhs: Value, rhs: Value) -> Value:
    return comparison(halves, lhs, op.predicate, rhs)


def choice(halves: Halves, condition: Value, if_true: Value, if_false: Value) -> Value:
    pairs = zip(halves.split(if_true), halves.split(if_false))
    condition = halves.as_column(condition)
    return halves.pair(*(halves.select(condition, a, b) for a, b in pairs))


@EMULATIONS.register(arith.SelectOp)
def select(op: arith.SelectOp, halves: Halves, condition: Value, if_true: Value, if_false: Value) -> Value:
    return choice(halves, condition, if_true, if_false)


@EMULATIONS.register(ExtremumOp)
def extremum(op: ExtremumOp, halves: Halves, lhs: Value, rhs: Value) -> Value:
    predicate = ("s" if op.is_signed else "u") + ("gt" if op.picks_greater else "lt")
    return choice(halves, comparison(halves, lhs, predicate, rhs), lhs, rhs)


@EMULATIONS.register(ShLIOp, RightShiftOp)
def shift(op: ShLIOp | RightShiftOp, halves: Halves, value: Value, distance: Value) -> Value:
    """Bits cross from the half that they leave to the other. By N or more, that half moves over as a whole."""
    is_left, parts, distance = isinstance(op, ShLIOp), halves.split(value), halves.part(distance, 0)
    source, receiver = parts if is_left else parts[::-1]
    onward, back = (ShLIOp, ShRUIOp) if is_left else (ShRUIOp, ShLIOp)
    is_far, near = halves.compare(distance, "uge", halves.width), halves.apply(arith.AndIOp, distance, halves.width - 1)
    moved = halves.apply(type(op), source, near)
    # Back by N - near in two steps, because one shift by N would be poison.
    crossing = halves.apply(back, halves.apply(back, source, 1), halves.apply(arith.XOrIOp, near, halves.width - 1))
    received = halves.select(is_far, moved, halves.apply(OrIOp, halves.apply(onward, receiver, near), crossing))
    filling = halves.apply(ShRSIOp, source, halves.width - 1) if isinstance(op, ShRSIOp) else 0
    remains = halves.select(is_far, filling, moved)
    return halves.pair(remains, received) if is_left else halves.pair(received, remains)
