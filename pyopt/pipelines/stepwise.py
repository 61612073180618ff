"""`-test-lower-to-llvm`: MLIR's fixed list of single lowerings, which its integration tests and many answers use."""

from __future__ import annotations

from pyopt.ir import Operation
from pyopt.passes.base import ModulePass, Option
from pyopt.passes.pipeline import spell_option

_STEPS = """convert-vector-to-scf, convert-linalg-to-loops, lower-affine, convert-scf-to-cf, canonicalize, cse,
    convert-vector-to-llvm{{reassociate-fp-reductions={}}}, convert-math-to-llvm, expand-strided-metadata, lower-affine,
    finalize-memref-to-llvm, convert-func-to-llvm, convert-arith-to-llvm, convert-cf-to-llvm, convert-index-to-llvm,
    convert-ub-to-llvm, reconcile-unrealized-casts"""


class LowerStepwise(ModulePass, name="test-lower-to-llvm"):
    """Lower linalg on memrefs, vector, affine, scf and the scalar dialects to LLVM, without optimizing."""

    reassociate_fp_reductions = Option(False, "Let a reduction of floats take its elements in any order")

    rounds_differently = True

    def run(self, op: Operation) -> None:
        self.run_pipeline(op, _STEPS.format(spell_option(self.reassociate_fp_reductions)))
