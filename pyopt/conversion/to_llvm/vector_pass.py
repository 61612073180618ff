"""`-convert-vector-to-llvm`: lowers to rows, and those to LLVM's instructions."""

from __future__ import annotations

from pyopt.conversion.to_llvm.conversion import Options, convert
from pyopt.conversion.to_llvm.passes import ConversionPass
from pyopt.dialects import builtin, llvm, vector
from pyopt.ir import Operation, i64, index
from pyopt.passes.base import InertOption, Option
from pyopt.rewrite import Rewriter
from pyopt.transforms.vector.contract import lower_contraction
from pyopt.transforms.vector.contract_strategies import STRATEGIES
from pyopt.transforms.vector.lower import lower_to_rows

_NO_TARGET_DIALECTS = "LLVM chooses the instructions, by --cpu and --features"
_TRANSPOSES = {
    "planes": "planes",
    "eltwise": "eltwise",
    "llvmintr": "llvmintr",
    "shuffle1d": "shuffle_1d",
    "shuffle16x16": "shuffle_16x16",
}


def _lower_waiting_scales(root: Operation) -> None:
    """What an affine op uses is not converted in place. At the start of its function, any value is a symbol."""
    for op in list(root.find(vector.VectorScaleOp)):
        scope = next(outer for outer in op.ancestors() if outer.is_isolated)
        rewriter = Rewriter(loc=op.loc).move_to_start(scope.regions[0].entry)
        rewriter.replace(op, builtin.UnrealizedConversionCastOp([rewriter(llvm.VScaleOp(type=i64))], types=[index]))


class VectorToLLVM(ConversionPass, name="convert-vector-to-llvm"):
    """Convert the vector dialect to the llvm dialect, with some arith, memref and scf ops around it."""

    reassociate_fp_reductions = Option(False, "Let LLVM reorder float sums and products")
    vector_contract_lowering = Option("dot", "What a contraction becomes", tuple(STRATEGIES))
    vector_transpose_lowering = Option("planes", "What a transpose becomes", tuple(_TRANSPOSES))
    force_32bit_vector_indices = InertOption(True, "masks use 32 bits and are right for any bound")
    use_vector_alignment = InertOption(False, "an access assumes only its element's alignment")
    enable_x86vector = InertOption(False, _NO_TARGET_DIALECTS)
    enable_amx = InertOption(False, _NO_TARGET_DIALECTS)
    enable_arm_neon = InertOption(False, _NO_TARGET_DIALECTS)
    enable_arm_sve = InertOption(False, _NO_TARGET_DIALECTS)
    enable_arm_i8mm = InertOption(False, _NO_TARGET_DIALECTS)
    enable_arm_bf16 = InertOption(False, _NO_TARGET_DIALECTS)

    def conversion_options(self) -> Options:
        return Options(reassociate_reductions=self.reassociate_fp_reductions)

    def run(self, op: Operation) -> None:
        # A pipeline has no later pass for a dialect that its program does not use, so what is made in one goes too.
        unused = {"arith", "memref", "ub"}.difference(each.dialect for each in op.walk())
        lower_to_rows(op, lower_contraction(self.vector_contract_lowering), _TRANSPOSES[self.vector_transpose_lowering])
        super().run(op)
        _lower_waiting_scales(op)
        convert(op, unused)
