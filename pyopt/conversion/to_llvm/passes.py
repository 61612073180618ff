"""The conversions one dialect at a time, under MLIR's names."""

from __future__ import annotations

from pyopt.conversion.to_llvm.conversion import LLVM_READY, Options, convert
from pyopt.dialects import func
from pyopt.ir import UNIT, Operation
from pyopt.passes.base import InertOption, ModulePass, Option, Pass, UsageError


class ConversionPass(Pass):
    """Converts the dialects that name this pass as their `lowered_by`, and leaves what it cannot convert."""

    index_bitwidth = Option(0, "The bits of an index: 64, or 0 for the same")

    def conversion_options(self) -> Options:
        return Options()

    def run(self, op: Operation) -> None:
        if self.index_bitwidth not in (0, 64):
            raise UsageError(f"-{self.name}: only an index of 64 bits is supported")
        dialects = {dialect for dialect, name in LLVM_READY.items() if name == self.name}
        convert(op, dialects, self.conversion_options())


class ArithToLLVM(ConversionPass, name="convert-arith-to-llvm"):
    """Convert the arith dialect to the llvm dialect."""


class ControlFlowToLLVM(ConversionPass, name="convert-cf-to-llvm"):
    """Convert the cf dialect to the llvm dialect."""


class DividesComplexNumbers(Pass):
    complex_range = Option(
        "improved",
        "Divide accurately over the whole range (improved), or by the textbook's formula",
        choices=("improved", "basic", "none"),
    )

    @property
    def divides_plainly(self) -> bool:
        return self.complex_range != "improved"


class ComplexToLLVM(ConversionPass, DividesComplexNumbers, name="convert-complex-to-llvm"):
    """Convert the complex dialect to the llvm dialect."""

    options = ConversionPass.options | DividesComplexNumbers.options

    def conversion_options(self) -> Options:
        return Options(divides_plainly=self.divides_plainly)


class IndexToLLVM(ConversionPass, name="convert-index-to-llvm"):
    """Convert the index dialect to the llvm dialect."""


class MathToLLVM(ConversionPass, name="convert-math-to-llvm"):
    """Convert the math dialect to LLVM intrinsics, or to calls of libm where there are none."""

    approximate_log1p = InertOption(True, "log1p is always exact", harmless=(True, False))


class UBToLLVM(ConversionPass, name="convert-ub-to-llvm"):
    """Convert the ub dialect to the llvm dialect."""


class FuncToLLVM(ConversionPass, ModulePass, name="convert-func-to-llvm"):
    """Convert functions, calls and returns to the llvm dialect."""

    use_bare_ptr_memref_call_conv = Option(False, "Pass each memref, which must be static, as one pointer")

    def conversion_options(self) -> Options:
        return Options(bare_pointers=self.use_bare_ptr_memref_call_conv)


class MemRefToLLVM(ConversionPass, name="finalize-memref-to-llvm"):
    """Convert the memref dialect, views and reshapes included, to the llvm dialect."""

    use_aligned_alloc = Option(False, "Allocate with aligned_alloc, not malloc")
    use_generic_functions = Option(False, "Allocate with _mlir_memref_to_llvm_alloc and its like")

    def conversion_options(self) -> Options:
        return Options(aligned_alloc=self.use_aligned_alloc, generic_allocator=self.use_generic_functions)


class RequestCWrappers(Pass, name="llvm-request-c-wrappers"):
    """Mark each function to get a `_mlir_ciface_` twin when it is converted."""

    def run(self, op: Operation) -> None:
        for function in op.find(func.FuncOp):
            function.attrs["llvm.emit_c_interface"] = UNIT
