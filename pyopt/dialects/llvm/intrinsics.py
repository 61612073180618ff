"""The intrinsics that compute numbers. `llvm.intr.x` is a call of LLVM's `llvm.x`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from pyopt.define import BOOL_ATTR, I32_ATTR, SIGNLESS, IntEnum, Op, Operand, Property, Pure, Result
from pyopt.dialects.llvm.attributes import HasFastmath
from pyopt.dialects.llvm.types import AGGREGATE, FLOATS, INTEGERS, LLVMStructType, bool_like
from pyopt.ir import Type

CALL_FORMAT = "`(` operands `)` attr-dict `:` functional-type(operands, results)"


class IntrinsicOp(Op):
    """The call takes the operands in order, and then the properties whose keys are in `immediates`."""

    immediates: ClassVar[Sequence[str]] = ()


class _Unary(IntrinsicOp, Pure):
    operand = Operand(like="result")
    result = Result(INTEGERS)


class _Binary(IntrinsicOp, Pure):
    a = Operand(like="result")
    b = Operand(like="result")
    result = Result(INTEGERS)

    format = CALL_FORMAT


class _Ternary(_Binary):
    c = Operand(like="result")


class _IntegerUnary(_Unary):
    format = CALL_FORMAT


class _Float(HasFastmath):
    result = Result(FLOATS)

    format = CALL_FORMAT


class _FloatUnary(_Float, _Unary):
    pass


class _FloatBinary(_Float, _Binary):
    pass


class _ToInteger(IntrinsicOp, Pure):
    val = Operand(FLOATS)
    result = Result(INTEGERS)

    format = CALL_FORMAT


def _with_flag(type: Type) -> Type:
    return LLVMStructType((type, bool_like(type)))


class _WithOverflow(IntrinsicOp, Pure):
    """Gives the wrapped result, and whether it wrapped."""

    a = Operand(INTEGERS)
    b = Operand(like="a")
    result = Result(like="a", via=_with_flag)


class _Count(_Unary):
    is_zero_poison = Property(BOOL_ATTR)

    immediates = ("is_zero_poison",)


# fmt: off
class FAbsOp(_FloatUnary, name="llvm.intr.fabs"): ...
class SqrtOp(_FloatUnary, name="llvm.intr.sqrt"): ...
class ExpOp(_FloatUnary, name="llvm.intr.exp"): ...
class Exp2Op(_FloatUnary, name="llvm.intr.exp2"): ...
class Exp10Op(_FloatUnary, name="llvm.intr.exp10"): ...
class LogOp(_FloatUnary, name="llvm.intr.log"): ...
class Log2Op(_FloatUnary, name="llvm.intr.log2"): ...
class Log10Op(_FloatUnary, name="llvm.intr.log10"): ...
class SinOp(_FloatUnary, name="llvm.intr.sin"): ...
class CosOp(_FloatUnary, name="llvm.intr.cos"): ...
class TanOp(_FloatUnary, name="llvm.intr.tan"): ...
class ASinOp(_FloatUnary, name="llvm.intr.asin"): ...
class ACosOp(_FloatUnary, name="llvm.intr.acos"): ...
class ATanOp(_FloatUnary, name="llvm.intr.atan"): ...
class SinhOp(_FloatUnary, name="llvm.intr.sinh"): ...
class CoshOp(_FloatUnary, name="llvm.intr.cosh"): ...
class TanhOp(_FloatUnary, name="llvm.intr.tanh"): ...
class FCeilOp(_FloatUnary, name="llvm.intr.ceil"): ...
class FFloorOp(_FloatUnary, name="llvm.intr.floor"): ...
class FTruncOp(_FloatUnary, name="llvm.intr.trunc"): ...
class RintOp(_FloatUnary, name="llvm.intr.rint"): ...
class NearbyintOp(_FloatUnary, name="llvm.intr.nearbyint"): ...
class RoundOp(_FloatUnary, name="llvm.intr.round"): ...
class RoundEvenOp(_FloatUnary, name="llvm.intr.roundeven"): ...

class PowOp(_FloatBinary, name="llvm.intr.pow"): ...
class ATan2Op(_FloatBinary, name="llvm.intr.atan2"): ...
class CopySignOp(_FloatBinary, name="llvm.intr.copysign"): ...
class MaxNumOp(_FloatBinary, name="llvm.intr.maxnum"): ...
class MinNumOp(_FloatBinary, name="llvm.intr.minnum"): ...
class MaximumOp(_FloatBinary, name="llvm.intr.maximum"): ...
class MinimumOp(_FloatBinary, name="llvm.intr.minimum"): ...

class FMAOp(_Float, _Ternary, name="llvm.intr.fma"): ...
class FMulAddOp(_Float, _Ternary, name="llvm.intr.fmuladd"): ...

class LroundOp(_ToInteger, name="llvm.intr.lround"): ...
class LlroundOp(_ToInteger, name="llvm.intr.llround"): ...
class LrintOp(_ToInteger, name="llvm.intr.lrint"): ...
class LlrintOp(_ToInteger, name="llvm.intr.llrint"): ...

class CtPopOp(_IntegerUnary, name="llvm.intr.ctpop"): ...
class BitReverseOp(_IntegerUnary, name="llvm.intr.bitreverse"): ...
class ByteSwapOp(_IntegerUnary, name="llvm.intr.bswap"): ...

class CountLeadingZerosOp(_Count, name="llvm.intr.ctlz"): ...
class CountTrailingZerosOp(_Count, name="llvm.intr.cttz"): ...

class SMaxOp(_Binary, name="llvm.intr.smax"): ...
class SMinOp(_Binary, name="llvm.intr.smin"): ...
class UMaxOp(_Binary, name="llvm.intr.umax"): ...
class UMinOp(_Binary, name="llvm.intr.umin"): ...
class SAddSatOp(_Binary, name="llvm.intr.sadd.sat"): ...
class UAddSatOp(_Binary, name="llvm.intr.uadd.sat"): ...
class SSubSatOp(_Binary, name="llvm.intr.ssub.sat"): ...
class USubSatOp(_Binary, name="llvm.intr.usub.sat"): ...
class SShlSatOp(_Binary, name="llvm.intr.sshl.sat"): ...
class UShlSatOp(_Binary, name="llvm.intr.ushl.sat"): ...

class FshlOp(_Ternary, name="llvm.intr.fshl"): ...
class FshrOp(_Ternary, name="llvm.intr.fshr"): ...

class SAddWithOverflowOp(_WithOverflow, name="llvm.intr.sadd.with.overflow"): ...
class UAddWithOverflowOp(_WithOverflow, name="llvm.intr.uadd.with.overflow"): ...
class SSubWithOverflowOp(_WithOverflow, name="llvm.intr.ssub.with.overflow"): ...
class USubWithOverflowOp(_WithOverflow, name="llvm.intr.usub.with.overflow"): ...
class SMulWithOverflowOp(_WithOverflow, name="llvm.intr.smul.with.overflow"): ...
class UMulWithOverflowOp(_WithOverflow, name="llvm.intr.umul.with.overflow"): ...
# fmt: on


class AbsOp(_Unary, name="llvm.intr.abs"):
    is_int_min_poison = Property(BOOL_ATTR)

    immediates = ("is_int_min_poison",)


class PowIOp(_Float, _Unary, name="llvm.intr.powi"):
    """Raises each lane to one integer power."""

    power = Operand(SIGNLESS)


class LoadExpOp(_Float, _Unary, name="llvm.intr.ldexp"):
    """Multiplies by a power of two."""

    power = Operand(INTEGERS)


class _TwoResults(IntrinsicOp, Pure, HasFastmath):
    val = Operand(FLOATS)
    result = Result(AGGREGATE)

    format = CALL_FORMAT


class FractionExpOp(_TwoResults, name="llvm.intr.frexp"):
    """The significand and the exponent."""


class SincosOp(_TwoResults, name="llvm.intr.sincos"):
    result = Result(like="val", via=lambda type: LLVMStructType((type, type)))


class IsFPClassOp(IntrinsicOp, Pure, name="llvm.intr.is.fpclass"):
    """Whether a float is of one of the classes whose bits are set: signalling NaN, quiet NaN, -inf, ..., +inf."""

    operand = Operand(FLOATS)
    bit = Property(I32_ATTR)
    result = Result(like="operand", via=bool_like)

    immediates = ("bit",)


class _ThreeWay(IntrinsicOp, Pure):
    """Gives -1, 0 or 1."""

    a = Operand(INTEGERS)
    b = Operand(like="a")
    result = Result(INTEGERS)

    format = CALL_FORMAT


class SCmpOp(_ThreeWay, name="llvm.intr.scmp"):
    """Compares signed integers."""


class UCmpOp(_ThreeWay, name="llvm.intr.ucmp"):
    """Compares unsigned integers."""


class ExpectOp(_Binary, name="llvm.intr.expect"):
    """Gives `a`, which is likely to be `b`."""

    format = "$a `,` $b attr-dict `:` type($result)"


class ConstrainedFPTruncOp(IntrinsicOp, Pure, name="llvm.intr.experimental.constrained.fptrunc"):
    """Narrows a float, in a rounding mode that the program promises to have set."""

    arg = Operand(FLOATS)
    roundingmode = Property(
        IntEnum({"towardzero": 0, "tonearest": 1, "upward": 2, "downward": 3, "tonearestaway": 4, "dynamic": 7})
    )
    exception_behavior = Property(IntEnum(["ignore", "maytrap", "strict"]), "fpExceptionBehavior")
    result = Result(FLOATS)

    format = "$arg $roundingmode $exception_behavior attr-dict `:` type($arg) `to` type($result)"
