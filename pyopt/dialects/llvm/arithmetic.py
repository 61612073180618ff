"""Arithmetic, comparisons and casts. Each is the instruction of LLVM IR that has its name."""

from __future__ import annotations

from typing import ClassVar

from pyopt.define import I1, Carried, Commutative, Flag, Op, Operand, Property, Pure, Result
from pyopt.dialects.llvm.attributes import HasFastmath, HasOverflow, QuotedEnum
from pyopt.dialects.llvm.types import AGGREGATE, FLOATS, INTEGERS, LLVM_TYPE, POINTERS, bool_like, lanes, or_vector
from pyopt.ir import Type, VectorType, bit_width, element_type

_BINARY = "$lhs `,` $rhs attr-dict `:` type($result)"
_CAST = "$arg attr-dict `:` type($arg) `to` type($result)"
_OVERFLOW = "(`overflow` `` $overflow_flags^)? attr-dict"


class BinaryOp(Pure):
    lhs = Operand(like="result")
    rhs = Operand(like="result")
    result = Result(INTEGERS)

    format = _BINARY


class _Wrapping(BinaryOp, HasOverflow):
    format = _BINARY.replace("attr-dict", _OVERFLOW)


class _MaybeExact(BinaryOp):
    is_exact = Flag("isExact")

    format = f"(`exact` $is_exact^)? {_BINARY}"


class _Division(Op):
    def is_speculatable(self) -> bool:
        return False


class _FloatBinary(BinaryOp, HasFastmath):
    result = Result(FLOATS)


class AddOp(_Wrapping, Commutative, name="llvm.add"):
    """The sum."""


class SubOp(_Wrapping, name="llvm.sub"):
    """The difference."""


class MulOp(_Wrapping, Commutative, name="llvm.mul"):
    """The product."""


class ShlOp(_Wrapping, name="llvm.shl"):
    """A shift to the left."""


class SDivOp(_Division, _MaybeExact, name="llvm.sdiv"):
    """Signed division, toward zero."""


class UDivOp(_Division, _MaybeExact, name="llvm.udiv"):
    """Unsigned division."""


class SRemOp(_Division, BinaryOp, name="llvm.srem"):
    """The remainder, with the sign of `lhs`."""


class URemOp(_Division, BinaryOp, name="llvm.urem"):
    """The unsigned remainder."""


class LShrOp(_MaybeExact, name="llvm.lshr"):
    """A shift to the right that fills with zeros."""


class AShrOp(_MaybeExact, name="llvm.ashr"):
    """A shift to the right that fills with the sign."""


class AndOp(BinaryOp, name="llvm.and"):
    """Bitwise and."""


class OrOp(BinaryOp, name="llvm.or"):
    """Bitwise or."""

    is_disjoint = Flag("isDisjoint")

    format = f"(`disjoint` $is_disjoint^)? {_BINARY}"


class XOrOp(BinaryOp, name="llvm.xor"):
    """Bitwise exclusive or."""


class FAddOp(_FloatBinary, name="llvm.fadd"):
    """The sum."""


class FSubOp(_FloatBinary, name="llvm.fsub"):
    """The difference."""


class FMulOp(_FloatBinary, name="llvm.fmul"):
    """The product."""


class FDivOp(_FloatBinary, name="llvm.fdiv"):
    """The quotient."""


class FRemOp(_FloatBinary, name="llvm.frem"):
    """C's `fmod`."""


class FNegOp(Pure, HasFastmath, name="llvm.fneg"):
    """Flips the sign bit."""

    operand = Operand(like="result")
    result = Result(FLOATS)

    format = "$operand attr-dict `:` type($result)"


class CompareOp(Pure):
    predicate: Property[str]
    lhs = Operand(INTEGERS | POINTERS)
    rhs = Operand(like="lhs")
    result = Result(like="lhs", via=bool_like)

    format = "$predicate $lhs `,` $rhs attr-dict `:` type($lhs)"


class ICmpOp(CompareOp, name="llvm.icmp"):
    """Compares integers or pointers."""

    predicate = Property(QuotedEnum(["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]))


class FCmpOp(CompareOp, HasFastmath, name="llvm.fcmp"):
    """Compares floats. A NaN makes the predicates that start with `o` false, and those with `u` true."""

    predicate = Property(
        QuotedEnum([
            "_false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
            "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "_true",
        ])
    )  # fmt: skip
    lhs = Operand(FLOATS)


class SelectOp(Pure, HasFastmath, name="llvm.select"):
    """Chooses one of two values, or lane by lane."""

    condition = Operand(or_vector(I1))
    true_value = Operand(like="result")
    false_value = Operand(like="result")
    result = Result(LLVM_TYPE)

    format = "$condition `,` $true_value `,` $false_value attr-dict `:` type($condition) `,` type($result)"

    def verify_signature(self) -> None:
        if lanes(self.condition.type) not in ([], lanes(self.result.type)):
            raise self.error("requires a vector condition to have the shape of the result")


class FreezeOp(Pure, name="llvm.freeze"):
    """Turns poison into some fixed value."""

    val = Operand(like="result")
    result = Result(LLVM_TYPE)

    format = "$val attr-dict `:` type($result)"


class CastOp(Pure):
    arg = Operand(LLVM_TYPE)
    result = Result(LLVM_TYPE)

    format = _CAST


class LanewiseCast(CastOp):
    widens: ClassVar[bool | None] = None

    def verify_signature(self) -> None:
        self.require_castable(self, self.arg.type, self.result.type)

    @classmethod
    def require_castable(cls, op: Op, source: Type, target: Type) -> None:
        """Also for the op that does the same cast under a mask."""
        for field, type in zip(cls.declaration.typed, (source, target)):
            if not field.constraint(type):
                raise op.error(f"requires {field.constraint.description}, but got '{type}'")
        if lanes(source) != lanes(target):
            raise op.error("requires the same shape for its operand and its result")
        if cls.widens is not None and (
            bit_width(source) == bit_width(target) or (bit_width(source) < bit_width(target)) != cls.widens
        ):
            raise op.error(f"requires the result to be {'wider' if cls.widens else 'narrower'} than the operand")


class _MaybeNonNegative(LanewiseCast):
    non_neg = Flag("nonNeg")

    format = f"(`nneg` $non_neg^)? {_CAST}"


class TruncOp(LanewiseCast, HasOverflow, name="llvm.trunc"):
    """Keeps the low bits."""

    arg = Operand(INTEGERS)
    result = Result(INTEGERS)

    widens = False
    format = _CAST.replace("attr-dict", _OVERFLOW)


class ZExtOp(_MaybeNonNegative, name="llvm.zext"):
    """Widens with zeros."""

    arg = Operand(INTEGERS)
    result = Result(INTEGERS)

    widens = True


class SExtOp(LanewiseCast, name="llvm.sext"):
    """Widens with the sign."""

    arg = Operand(INTEGERS)
    result = Result(INTEGERS)

    widens = True


class FPTruncOp(LanewiseCast, name="llvm.fptrunc"):
    """Rounds to a narrower float."""

    arg = Operand(FLOATS)
    result = Result(FLOATS)

    widens = False


class FPExtOp(LanewiseCast, name="llvm.fpext"):
    """The same number as a wider float."""

    arg = Operand(FLOATS)
    result = Result(FLOATS)

    widens = True


class SIToFPOp(LanewiseCast, name="llvm.sitofp"):
    """The float nearest to a signed integer."""

    arg = Operand(INTEGERS)
    result = Result(FLOATS)


class UIToFPOp(_MaybeNonNegative, name="llvm.uitofp"):
    """The float nearest to an unsigned integer."""

    arg = Operand(INTEGERS)
    result = Result(FLOATS)


class FPToSIOp(LanewiseCast, name="llvm.fptosi"):
    """Rounds toward zero to a signed integer."""

    arg = Operand(FLOATS)
    result = Result(INTEGERS)


class FPToUIOp(LanewiseCast, name="llvm.fptoui"):
    """Rounds toward zero to an unsigned integer."""

    arg = Operand(FLOATS)
    result = Result(INTEGERS)


class PtrToIntOp(LanewiseCast, name="llvm.ptrtoint"):
    """The address in a pointer."""

    arg = Operand(POINTERS)
    result = Result(INTEGERS)


class IntToPtrOp(LanewiseCast, name="llvm.inttoptr"):
    """The pointer to an address."""

    arg = Operand(INTEGERS)
    _carried = Carried("dereferenceable")
    result = Result(POINTERS)


class AddrSpaceCastOp(LanewiseCast, name="llvm.addrspacecast"):
    """The pointer to the same place in another address space."""

    arg = Operand(POINTERS)
    result = Result(POINTERS)


class BitcastOp(CastOp, name="llvm.bitcast"):
    """The same bits as another type."""

    def verify_signature(self) -> None:
        source, target = self.arg.type, self.result.type
        if AGGREGATE(source) or AGGREGATE(target):
            raise self.error("cannot cast an array or a struct")
        if POINTERS(source) or POINTERS(target):
            if element_type(source) is not element_type(target):
                raise self.error("can only cast pointers from and to pointers of the same address space")
        elif _size(source) != _size(target):
            raise self.error("requires its operand and its result to have the same number of bits")


def _size(type: Type) -> tuple[int, bool]:
    return (
        (type.count * bit_width(type), type.is_scalable) if isinstance(type, VectorType) else (bit_width(type), False)
    )
