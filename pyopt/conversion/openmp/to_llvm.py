"""`-convert-openmp-to-llvm`."""

from __future__ import annotations

from pyopt.conversion.to_llvm.casts import reconcile_casts
from pyopt.conversion.to_llvm.conversion import convert
from pyopt.ir import Operation
from pyopt.passes.base import ModulePass


class OpenMPToLLVM(ModulePass, name="convert-openmp-to-llvm"):
    """Give omp's ops LLVM's types, and convert arith, cf, func and memref to the llvm dialect."""

    def run(self, op: Operation) -> None:
        convert(op, {"omp", "arith", "cf", "func", "memref"})
        reconcile_casts(op)
