"""Comparing numbers, and choosing between values."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import I1, Elementwise, InfersIntRange, IntEnum, IntRange, Operand, Property, Result, SelectLike, like
from pyopt.dialects.arith.flags import FAST_MATH_FORMAT, HasFastMath
from pyopt.dialects.arith.floats import FLOAT_LIKE
from pyopt.dialects.arith.integers import INTEGER_LIKE, same_shape_of_i1
from pyopt.dialects.arith.ranges import signs_of_difference
from pyopt.dialects.arith.scalar import POISON, Scalar, ScalarOp
from pyopt.ir import i1
from pyopt.syntax import Node, Parser, Printer

INTEGER_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
FLOAT_PREDICATES = (
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true",
)  # fmt: skip

# A predicate ends in its relation. Each holds for some signs of `lhs - rhs`.
_SIGNS = {"eq": (0,), "ne": (-1, 1), "lt": (-1,), "le": (-1, 0), "gt": (1,), "ge": (0, 1)}
_OPPOSITE = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "le": "gt", "gt": "le"}
_MIRRORED = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}


def inverted_predicate(predicate: str) -> str:
    """The integer predicate that holds exactly when this one does not."""
    return predicate[:-2] + _OPPOSITE[predicate[-2:]]


def swapped_predicate(predicate: str) -> str:
    """The predicate that gives the same answer with the operands exchanged."""
    return predicate[:-2] + _MIRRORED.get(predicate[-2:], predicate[-2:])


def relation_holds(predicate: str, a: int, b: int) -> bool:
    """Compares two numbers that are already read as signed or unsigned."""
    return (a > b) - (a < b) in _SIGNS[predicate[-2:]]


class CmpIOp(ScalarOp, Elementwise, InfersIntRange, name="arith.cmpi"):
    """Compares integers, as signed (`slt`) or as unsigned (`ult`)."""

    predicate = Property(IntEnum(INTEGER_PREDICATES))
    lhs = Operand(INTEGER_LIKE)
    rhs = Operand(like="lhs")
    result = Result(like="lhs", via=same_shape_of_i1)

    format = "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)"

    def evaluate(self, a: int, b: int) -> int:
        predicate = self.predicate
        if predicate.startswith("s"):
            a, b = self.signed(a), self.signed(b)
        return relation_holds(predicate, a, b)

    def int_ranges(self, operands: Sequence[IntRange]) -> Sequence[IntRange] | None:
        lhs, rhs = operands
        signs = signs_of_difference(lhs, rhs, self.predicate)
        return [IntRange.of_bits((int(relation_holds(self.predicate, sign, 0)) for sign in signs), 1)]


class CmpFOp(HasFastMath, Elementwise, name="arith.cmpf"):
    """Compares floats. If either is NaN, an ordered predicate (`olt`) is false and an unordered one (`ult`) true."""

    predicate = Property(IntEnum(FLOAT_PREDICATES))
    lhs = Operand(FLOAT_LIKE)
    rhs = Operand(like="lhs")
    result = Result(like="lhs", via=same_shape_of_i1)

    format = f"$predicate `,` $lhs `,` $rhs {FAST_MATH_FORMAT} attr-dict `:` type($lhs)"

    def evaluate(self, a: int, b: int) -> int:
        predicate, order = self.predicate, self.floats.compare(a, b)
        if order is None:
            return predicate == "true" or predicate.startswith("u")
        if predicate in ("true", "ord", "false", "uno"):
            return predicate in ("true", "ord")
        return relation_holds(predicate, order, 0)


class SelectOp(ScalarOp, Elementwise, SelectLike, InfersIntRange, name="arith.select"):
    """One of two values, chosen as a whole by an `i1` or element by element by a vector or tensor of them."""

    condition = Operand(like(I1))
    true_value = Operand()
    false_value = Operand(like="true_value")
    result = Result(like="true_value")

    rule = 'VALUE "," VALUE "," VALUE dictionary? ":" type ("," type)?'

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> SelectOp:
        types = [child for child in node.children[3:] if not isinstance(child, dict)]
        condition, type = types if len(types) == 2 else (i1, types[0])
        return cls.create(parser.values(node.tokens, (condition, type, type), node), (type,), dict(node.attrs))

    def print(self, printer: Printer) -> str:
        typed = [self.result] if self.condition.type is i1 else [self.condition, self.result]
        return f" {printer.values(self.operands)}{printer.dictionary(self)} : {printer.types_of(typed)}"

    def verify_signature(self) -> None:
        found, shaped = self.condition.type, same_shape_of_i1(self.result.type)
        if found is not i1 and found is not shaped:
            raise self.error(
                f"expected condition type to have the same shape as the result type, expected '{shaped}', "
                f"but got '{found}'"
            )

    def evaluate(self, condition: int, if_true: Scalar, if_false: Scalar) -> Scalar:
        return if_true if condition else if_false

    def run(self, operands: Sequence[Scalar], check_promises: bool = True) -> list[Scalar]:
        """Poison in the value that is not chosen does no harm."""
        condition, if_true, if_false = operands
        return [POISON if condition is POISON else self.evaluate(condition, if_true, if_false)]

    def int_ranges(self, operands: Sequence[IntRange]) -> Sequence[IntRange] | None:
        condition, if_true, if_false = operands
        if condition.constant is None:
            return [if_true.union(if_false)]
        return [if_true if condition.constant else if_false]
