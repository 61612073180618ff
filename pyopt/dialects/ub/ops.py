"""Ops that stand for undefined behaviour."""

from __future__ import annotations

from pyopt.define import Attr, ConstantLike, DialectAttr, NeverReturns, Property, Result
from pyopt.ir import Attribute, Speller, Type, Value


class PoisonAttr(DialectAttr, name="ub.poison"):
    """Stands for the result of an operation that went wrong without yet doing harm."""

    def spell(self, nested: Speller) -> str:
        return "#ub.poison"


POISON_ATTR = PoisonAttr()


class PoisonOp(ConstantLike, name="ub.poison"):
    """A value that poisons whatever is computed from it, and may be replaced by any other."""

    value = Property(Attr(PoisonAttr, "poison attribute"), default=POISON_ATTR)
    result = Result()

    format = "attr-dict (`<` $value^ `>`)? `:` type($result)"

    def constant_value(self) -> Attribute:
        return POISON_ATTR


class UnreachableOp(NeverReturns, name="ub.unreachable"):
    """Ends a block that is never run: reaching it is undefined behaviour."""

    format = "attr-dict"


def is_poison(value: Value) -> bool:
    return isinstance(value.op, PoisonOp)


def make_poison(type: Type) -> PoisonOp:
    return PoisonOp(type=type)
