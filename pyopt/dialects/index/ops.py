"""Arithmetic on `index`, whose width is the target's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from pyopt.define import (
    BOOL_ATTR,
    I1,
    INDEX,
    INDEX_ATTR,
    INTEGER,
    Commutative,
    ConstantLike,
    Enum,
    EnumAttr,
    InfersIntRange,
    IntRange,
    Operand,
    Property,
    Result,
)
from pyopt.define.registry import OPS
from pyopt.dialects import arith
from pyopt.dialects.arith import Scalar, ScalarOp
from pyopt.dialects.arith.integers import RangedOp
from pyopt.ir import Attribute, IntegerAttr, IntegerLikeType, Operation, Speller, Type, Value, bit_width, i1, i32, index
from pyopt.support.caching import remembered


class ConstantOp(ConstantLike, name="index.constant"):
    """An index that is known at compile time."""

    value = Property(INDEX_ATTR)
    result = Result(INDEX)

    format = "attr-dict $value"

    def result_names(self) -> Sequence[str]:
        return [f"idx{self.value}"]


class BoolConstantOp(ConstantLike, name="index.bool.constant"):
    """The result of a comparison that is known at compile time."""

    value = Property(BOOL_ATTR)
    result = Result(I1)

    format = "attr-dict $value"

    def result_names(self) -> Sequence[str]:
        return ["true" if self.value else "false"]


def materialize_constant(value: Attribute, type: Type) -> Operation | None:
    if not isinstance(value, IntegerAttr) or value.type is not type:
        return None
    return ConstantOp(value=value) if type is index else BoolConstantOp(value=value) if type is i1 else None


class SizeOfOp(ScalarOp, InfersIntRange, name="index.sizeof"):
    """The number of bits in an index on the target."""

    result = Result(INDEX)

    format = "attr-dict"

    def evaluate(self) -> int:
        return index.bits

    def int_ranges(self, operands: Sequence[IntRange]) -> Sequence[IntRange] | None:
        return [IntRange.of_bits((i32.bits, index.bits), index.bits)]


def _at_either_width(wide: IntRange, narrow: IntRange) -> IntRange:
    """A range that holds whether an index has 64 bits or 32."""
    return wide.union(IntRange(wide.width, *narrow.ends(False), *narrow.ends(True)))


@remembered
def _detached(name: str, type: Type, predicate: str | None = None) -> ScalarOp:
    """An arith op that is in no block, to evaluate with."""
    kind, operands = OPS[name], (Value(type), Value(type))
    op = kind(*operands, predicate=predicate) if predicate else kind(*operands)
    assert isinstance(op, ScalarOp)
    return op


class TwoIndexOp(ScalarOp, InfersIntRange):
    """Does what an op of arith does, at whatever width the target gives an index."""

    lhs = Operand(INDEX)
    rhs = Operand(INDEX)

    def arith_op(self, type: Type) -> ScalarOp:
        """The op with this one's arithmetic where an index is a `type`."""
        raise NotImplementedError

    def evaluate(self, a: int, b: int) -> Scalar:
        return self.run((a, b))[0]

    def run(self, operands: Sequence[Scalar], check_promises: bool = True) -> list[Scalar]:
        return self.arith_op(index).run(operands, check_promises)

    def _range_for(self, type: IntegerLikeType, operands: Sequence[IntRange]) -> IntRange:
        op = self.arith_op(type)
        assert isinstance(op, InfersIntRange)
        (found,) = op.int_ranges([each.resized(type.bits, True) for each in operands]) or ()
        return found

    def int_ranges(self, operands: Sequence[IntRange]) -> Sequence[IntRange] | None:
        """What holds at 64 bits is enough if its low bits are what holds at 32."""
        wide, narrow = self._range_for(index, operands), self._range_for(i32, operands)
        op, cut = self.arith_op(index), wide.resized(narrow.width, True)
        readings = (op.is_signed,) if isinstance(op, RangedOp) and op.is_signed is not None else (False, True)
        agree = all(cut.ends(signed) == narrow.ends(signed) for signed in readings)
        return [wide if agree else _at_either_width(wide, narrow)]


class BinaryOp(TwoIndexOp):
    result = Result(INDEX)

    format = "$lhs `,` $rhs attr-dict"
    counterpart: ClassVar[type[arith.IntegerBinaryOp]]

    def arith_op(self, type: Type) -> ScalarOp:
        return _detached(self.counterpart.name, type)

    def is_speculatable(self) -> bool:
        return not issubclass(self.counterpart, arith.DivisionOp)


class AddOp(BinaryOp, Commutative, name="index.add"):
    """Addition that wraps."""

    counterpart = arith.AddIOp


class SubOp(BinaryOp, name="index.sub"):
    """Subtraction that wraps."""

    counterpart = arith.SubIOp


class MulOp(BinaryOp, Commutative, name="index.mul"):
    """Multiplication that wraps."""

    counterpart = arith.MulIOp


class DivSOp(BinaryOp, name="index.divs"):
    """Signed division, rounded toward zero."""

    counterpart = arith.DivSIOp


class DivUOp(BinaryOp, name="index.divu"):
    """Unsigned division, rounded down."""

    counterpart = arith.DivUIOp


class CeilDivSOp(BinaryOp, name="index.ceildivs"):
    """Signed division, rounded up."""

    counterpart = arith.CeilDivSIOp


class CeilDivUOp(BinaryOp, name="index.ceildivu"):
    """Unsigned division, rounded up."""

    counterpart = arith.CeilDivUIOp


class FloorDivSOp(BinaryOp, name="index.floordivs"):
    """Signed division, rounded down."""

    counterpart = arith.FloorDivSIOp


class RemSOp(BinaryOp, name="index.rems"):
    """The remainder of signed division, which has the sign of the dividend."""

    counterpart = arith.RemSIOp


class RemUOp(BinaryOp, name="index.remu"):
    """The remainder of unsigned division."""

    counterpart = arith.RemUIOp


class MaxSOp(BinaryOp, Commutative, name="index.maxs"):
    """The greater index, read as signed."""

    counterpart = arith.MaxSIOp


class MaxUOp(BinaryOp, Commutative, name="index.maxu"):
    """The greater index, read as unsigned."""

    counterpart = arith.MaxUIOp


class MinSOp(BinaryOp, Commutative, name="index.mins"):
    """The lesser index, read as signed."""

    counterpart = arith.MinSIOp


class MinUOp(BinaryOp, Commutative, name="index.minu"):
    """The lesser index, read as unsigned."""

    counterpart = arith.MinUIOp


class ShlOp(BinaryOp, name="index.shl"):
    """Shifts left."""

    counterpart = arith.ShLIOp


class ShrSOp(BinaryOp, name="index.shrs"):
    """Shifts right, filling with the sign bit."""

    counterpart = arith.ShRSIOp


class ShrUOp(BinaryOp, name="index.shru"):
    """Shifts right, filling with zeros."""

    counterpart = arith.ShRUIOp


class AndOp(BinaryOp, Commutative, name="index.and"):
    """The bits that are set in both indices."""

    counterpart = arith.AndIOp


class OrOp(BinaryOp, Commutative, name="index.or"):
    """The bits that are set in either index."""

    counterpart = arith.OrIOp


class XOrOp(BinaryOp, Commutative, name="index.xor"):
    """The bits in which two indices differ."""

    counterpart = arith.XOrIOp


class IndexCmpPredicateAttr(EnumAttr, name="index.cmp_predicate"):
    cases = arith.INTEGER_PREDICATES
    rule = "NAME"

    def spell(self, nested: Speller) -> str:
        return f"#index<cmp_predicate {self.case}>"


class CmpOp(TwoIndexOp, name="index.cmp"):
    """Compares indices, as signed (`slt`) or as unsigned (`ult`)."""

    pred = Property(Enum(IndexCmpPredicateAttr, bare=True))
    result = Result(I1)

    format = "$pred `(` $lhs `,` $rhs `)` attr-dict"

    def arith_op(self, type: Type) -> ScalarOp:
        return _detached(arith.CmpIOp.name, type, self.pred)


class CastOp(ScalarOp, InfersIntRange):
    input = Operand(INTEGER | INDEX)
    output = Result(INTEGER | INDEX)

    format = "$input attr-dict `:` type($input) `to` type($output)"

    def verify_signature(self) -> None:
        source, target = self.input.type, self.output.type
        if (source is index) == (target is index):
            raise self.error(f"operand type '{source}' and result type '{target}' are cast incompatible")

    def int_ranges(self, operands: Sequence[IntRange]) -> Sequence[IntRange] | None:
        signed = isinstance(self, CastSOp)
        wide = operands[0].resized(bit_width(self.output.type), signed)
        return [_at_either_width(wide, operands[0].resized(i32.bits, signed)) if self.output.type is index else wide]


class CastSOp(CastOp, name="index.casts"):
    """Converts between an index and an integer, extending the sign."""

    def evaluate(self, a: int) -> int:
        return self.signed(a)


class CastUOp(CastOp, name="index.castu"):
    """Converts between an index and an integer, extending with zeros."""

    def evaluate(self, a: int) -> int:
        return a
