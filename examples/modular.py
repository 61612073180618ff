"""A dialect for arithmetic modulo a number."""

from pyopt import (
    I64_ATTR,
    Commutative,
    ConstantLike,
    DialectType,
    IntegerAttr,
    Operand,
    Property,
    Pure,
    Result,
    folds,
    i64,
    instance_of,
    lowers,
)  # fmt: skip
from pyopt.dialects import arith


class Residue(DialectType, name="mod.int"):
    """A number from 0 up to, but not including, `modulus`."""

    modulus: int
    rule = '"<" integer ">"'

    @classmethod
    def parse(cls, node):
        if not 1 < node.children[0] < 2**31:
            raise node.error("the modulus must be above 1 and below 2^31")
        return cls(node.children[0])

    def spell(self, nested):
        return f"!mod.int<{self.modulus}>"

    def lowered(self):
        return i64


RESIDUE = instance_of("a residue", Residue)


class ConstantOp(ConstantLike, name="mod.constant"):
    """A residue that is known."""

    value = Property(I64_ATTR)
    result = Result(RESIDUE)
    format = "$value attr-dict `:` type($result)"

    def verify(self):
        if not 0 <= self.value < self.result.type.modulus:
            raise self.error(f"value {self.value} is not a residue modulo {self.result.type.modulus}")


class MulOp(Pure, Commutative, name="mod.mul"):
    """The product of two residues."""

    lhs = Operand(RESIDUE)
    rhs = Operand(like="lhs")
    result = Result(like="lhs")
    format = "$lhs `,` $rhs attr-dict `:` type($result)"


@folds(MulOp)
def multiply_constants(op):
    """mul(a, b) -> a * b % modulus, for constants."""
    if op.lhs.constant and op.rhs.constant:
        return IntegerAttr(op.lhs.constant.value * op.rhs.constant.value % op.result.type.modulus)
    return None


@lowers(ConstantOp)
def lower_constant(op, builder):
    return arith.constant(builder, op.value, i64)


@lowers(MulOp)
def lower_mul(op, builder, lhs, rhs):
    modulus = arith.constant(builder, op.result.type.modulus, i64)
    return builder(arith.RemUIOp(builder(arith.MulIOp(lhs, rhs)), modulus))
