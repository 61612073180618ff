"""The intrinsics of vector predication. A lane is active if it is among the first `length`, and set in `mask`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from pyopt.define import SIGNLESS, Op, Operand, Pure, Result, exactly
from pyopt.dialects.llvm import arithmetic, intrinsics
from pyopt.dialects.llvm.intrinsics import IntrinsicOp
from pyopt.dialects.llvm.types import LLVM_FLOAT, LLVM_VECTOR, POINTER, bool_like
from pyopt.ir import READ, Effect, element_type, i32

_INTEGERS, _FLOATS, _LENGTH = LLVM_VECTOR.of(SIGNLESS), LLVM_VECTOR.of(LLVM_FLOAT), exactly(i32)


class _IntegerBinary(IntrinsicOp, Pure):
    """Inactive lanes of the result are poison, and cannot divide by zero."""

    lhs = Operand(like="result")
    rhs = Operand(like="result")
    mask = Operand(like="result", via=bool_like)
    length = Operand(_LENGTH)
    result = Result(_INTEGERS)


class Predicated(IntrinsicOp, Pure):
    """Does what `plain` does in the active lanes. The others are poison, so `plain` may stand in for it."""

    plain: ClassVar[type[Op]]


class _FloatBinary(Predicated, _IntegerBinary):
    result = Result(_FLOATS)


class _FloatUnary(Predicated):
    operand = Operand(like="result")
    mask = Operand(like="result", via=bool_like)
    length = Operand(_LENGTH)
    result = Result(_FLOATS)


class _FloatTernary(Predicated):
    a = Operand(like="result")
    b = Operand(like="result")
    c = Operand(like="result")
    mask = Operand(like="result", via=bool_like)
    length = Operand(_LENGTH)
    result = Result(_FLOATS)


class _Cast(Predicated):
    source = Operand(LLVM_VECTOR)
    mask = Operand(like="source", via=bool_like)
    length = Operand(_LENGTH)
    result = Result(LLVM_VECTOR)

    def verify_signature(self) -> None:
        assert issubclass(self.plain, arithmetic.LanewiseCast)
        self.plain.require_castable(self, self.source.type, self.result.type)


class _Reduction(IntrinsicOp, Pure):
    """Combines `start_value` with the active lanes."""

    start_value = Operand(like="input", via=element_type)
    input = Operand(_INTEGERS)
    mask = Operand(like="input", via=bool_like)
    length = Operand(_LENGTH)
    result = Result(like="input", via=element_type)


class _FloatReduction(_Reduction):
    input = Operand(_FLOATS)


# fmt: off
class VPAddOp(_IntegerBinary, name="llvm.intr.vp.add"): ...
class VPSubOp(_IntegerBinary, name="llvm.intr.vp.sub"): ...
class VPMulOp(_IntegerBinary, name="llvm.intr.vp.mul"): ...
class VPSDivOp(_IntegerBinary, name="llvm.intr.vp.sdiv"): ...
class VPUDivOp(_IntegerBinary, name="llvm.intr.vp.udiv"): ...
class VPSRemOp(_IntegerBinary, name="llvm.intr.vp.srem"): ...
class VPURemOp(_IntegerBinary, name="llvm.intr.vp.urem"): ...
class VPAShrOp(_IntegerBinary, name="llvm.intr.vp.ashr"): ...
class VPLShrOp(_IntegerBinary, name="llvm.intr.vp.lshr"): ...
class VPShlOp(_IntegerBinary, name="llvm.intr.vp.shl"): ...
class VPOrOp(_IntegerBinary, name="llvm.intr.vp.or"): ...
class VPAndOp(_IntegerBinary, name="llvm.intr.vp.and"): ...
class VPXorOp(_IntegerBinary, name="llvm.intr.vp.xor"): ...
class VPSMaxOp(_IntegerBinary, name="llvm.intr.vp.smax"): ...
class VPSMinOp(_IntegerBinary, name="llvm.intr.vp.smin"): ...
class VPUMaxOp(_IntegerBinary, name="llvm.intr.vp.umax"): ...
class VPUMinOp(_IntegerBinary, name="llvm.intr.vp.umin"): ...

class VPFAddOp(_FloatBinary, name="llvm.intr.vp.fadd"): plain = arithmetic.FAddOp
class VPFSubOp(_FloatBinary, name="llvm.intr.vp.fsub"): plain = arithmetic.FSubOp
class VPFMulOp(_FloatBinary, name="llvm.intr.vp.fmul"): plain = arithmetic.FMulOp
class VPFDivOp(_FloatBinary, name="llvm.intr.vp.fdiv"): plain = arithmetic.FDivOp
class VPFRemOp(_FloatBinary, name="llvm.intr.vp.frem"): plain = arithmetic.FRemOp
class VPFNegOp(_FloatUnary, name="llvm.intr.vp.fneg"): plain = arithmetic.FNegOp
class VPFMulAddOp(_FloatTernary, name="llvm.intr.vp.fmuladd"): plain = intrinsics.FMulAddOp
class VPFMAOp(_FloatTernary, name="llvm.intr.vp.fma"): plain = intrinsics.FMAOp

class VPTruncOp(_Cast, name="llvm.intr.vp.trunc"): plain = arithmetic.TruncOp
class VPZExtOp(_Cast, name="llvm.intr.vp.zext"): plain = arithmetic.ZExtOp
class VPSExtOp(_Cast, name="llvm.intr.vp.sext"): plain = arithmetic.SExtOp
class VPFPTruncOp(_Cast, name="llvm.intr.vp.fptrunc"): plain = arithmetic.FPTruncOp
class VPFPExtOp(_Cast, name="llvm.intr.vp.fpext"): plain = arithmetic.FPExtOp
class VPFPToUIOp(_Cast, name="llvm.intr.vp.fptoui"): plain = arithmetic.FPToUIOp
class VPFPToSIOp(_Cast, name="llvm.intr.vp.fptosi"): plain = arithmetic.FPToSIOp
class VPUIToFPOp(_Cast, name="llvm.intr.vp.uitofp"): plain = arithmetic.UIToFPOp
class VPSIToFPOp(_Cast, name="llvm.intr.vp.sitofp"): plain = arithmetic.SIToFPOp
class VPPtrToIntOp(_Cast, name="llvm.intr.vp.ptrtoint"): plain = arithmetic.PtrToIntOp
class VPIntToPtrOp(_Cast, name="llvm.intr.vp.inttoptr"): plain = arithmetic.IntToPtrOp

class VPReduceAddOp(_Reduction, name="llvm.intr.vp.reduce.add"): ...
class VPReduceMulOp(_Reduction, name="llvm.intr.vp.reduce.mul"): ...
class VPReduceAndOp(_Reduction, name="llvm.intr.vp.reduce.and"): ...
class VPReduceOrOp(_Reduction, name="llvm.intr.vp.reduce.or"): ...
class VPReduceXorOp(_Reduction, name="llvm.intr.vp.reduce.xor"): ...
class VPReduceSMaxOp(_Reduction, name="llvm.intr.vp.reduce.smax"): ...
class VPReduceSMinOp(_Reduction, name="llvm.intr.vp.reduce.smin"): ...
class VPReduceUMaxOp(_Reduction, name="llvm.intr.vp.reduce.umax"): ...
class VPReduceUMinOp(_Reduction, name="llvm.intr.vp.reduce.umin"): ...

class VPReduceFAddOp(_FloatReduction, name="llvm.intr.vp.reduce.fadd"): ...
class VPReduceFMulOp(_FloatReduction, name="llvm.intr.vp.reduce.fmul"): ...
class VPReduceFMaxOp(_FloatReduction, name="llvm.intr.vp.reduce.fmax"): ...
class VPReduceFMinOp(_FloatReduction, name="llvm.intr.vp.reduce.fmin"): ...
# fmt: on


class _Choice(IntrinsicOp, Pure):
    condition = Operand(like="result", via=bool_like)
    true_value = Operand(like="result")
    false_value = Operand(like="result")
    length = Operand(_LENGTH)
    result = Result(LLVM_VECTOR)


class VPSelectOp(_Choice, name="llvm.intr.vp.select"):
    """Chooses in each of the first `length` lanes. The others are poison."""


class VPMergeOp(_Choice, name="llvm.intr.vp.merge"):
    """Chooses in each of the first `length` lanes. The others come from `false_value`."""


class VPLoadOp(IntrinsicOp, name="llvm.intr.vp.load"):
    """Reads the active lanes from consecutive elements."""

    ptr = Operand(POINTER)
    mask = Operand(like="result", via=bool_like)
    length = Operand(_LENGTH)
    result = Result(LLVM_VECTOR)

    def effects(self) -> Sequence[Effect]:
        return [Effect(READ)]


class VPStoreOp(IntrinsicOp, name="llvm.intr.vp.store"):
    """Writes the active lanes to consecutive elements."""

    value = Operand(LLVM_VECTOR)
    ptr = Operand(POINTER)
    mask = Operand(like="value", via=bool_like)
    length = Operand(_LENGTH)


class VPStridedLoadOp(IntrinsicOp, name="llvm.intr.experimental.vp.strided.load"):
    """Reads the active lanes from elements that are `stride` bytes apart."""

    ptr = Operand(POINTER)
    stride = Operand(SIGNLESS)
    mask = Operand(like="result", via=bool_like)
    length = Operand(_LENGTH)
    result = Result(LLVM_VECTOR)

    def effects(self) -> Sequence[Effect]:
        return [Effect(READ)]


class VPStridedStoreOp(IntrinsicOp, name="llvm.intr.experimental.vp.strided.store"):
    """Writes the active lanes to elements that are `stride` bytes apart."""

    value = Operand(LLVM_VECTOR)
    ptr = Operand(POINTER)
    stride = Operand(SIGNLESS)
    mask = Operand(like="value", via=bool_like)
    length = Operand(_LENGTH)
