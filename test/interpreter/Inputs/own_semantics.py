"""Ops that get their meaning in each of the three ways, and one that has none."""

from pyopt import lowers
from pyopt.define import SIGNLESS, Op, Operand, Pure, Result
from pyopt.dialects import arith
from pyopt.interpreter import UndefinedBehaviorError, interprets

UNARY = "$value attr-dict `:` type($value)"


class SquareOp(arith.ScalarOp, name="own.square"):
    """Through the definition that a fold would use."""

    value = Operand(SIGNLESS)
    result = Result(like="value")
    format = UNARY

    def evaluate(self, a):
        return a * a


class HalveOp(Op, name="own.halve"):
    """Through a function of its own."""

    value = Operand(SIGNLESS)
    result = Result(like="value")
    format = UNARY


@interprets(HalveOp)
def halve(op, machine):
    number = machine.integer(op.value)
    if number % 2:
        raise UndefinedBehaviorError(f"{number} is odd")
    return number // 2 % (1 << op.value.type.width)


class DoubleOp(Pure, name="own.double"):
    """Through its lowering."""

    value = Operand(SIGNLESS)
    result = Result(like="value")
    format = UNARY


@lowers(DoubleOp)
def lower_double(op, builder, value):
    return builder(arith.AddIOp(value, value))


class MysteryOp(Op, name="own.mystery"):
    """In no way."""

    format = "attr-dict"
