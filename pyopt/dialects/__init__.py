"""The dialects, a package each. One is imported when text or code first names it."""

from typing import Any

from pyopt.define.registry import DIALECTS, Dialect
from pyopt.support.loading import LazyModule


def _register(name: str, **facts: Any) -> None:
    DIALECTS[name] = Dialect(name, LazyModule(f"{__name__}.{name}", __name__), **facts)


_register("builtin")
_register("ub", lowered_by="convert-ub-to-llvm", makes_poison=True)
_register("arith", lowered_by="convert-arith-to-llvm", makes_constants=True, lends_constants=True)
_register("math", lowered_by="convert-math-to-llvm")
_register("index", lowered_by="convert-index-to-llvm", makes_constants=True)
_register("func", lowered_by="convert-func-to-llvm", makes_constants=True, lends_constants=True)
_register("cf", lowered_by="convert-cf-to-llvm")
_register("affine", lowered_by="lower-affine")
_register("memref", lowered_by="finalize-memref-to-llvm")
_register("tensor", lowered_by="one-shot-bufferize")
_register("scf", lowered_by="convert-scf-to-cf")
_register("bufferization", lowered_by="convert-bufferization-to-memref", checks_annotations=True)
_register("vector", lowered_by="convert-vector-to-llvm")
_register("linalg", lowered_by="convert-linalg-to-loops")
_register("dlti", checks_annotations=True, is_open=True)
_register("llvm", makes_constants=True)
_register("transform")
_register("complex", lowered_by="convert-complex-to-llvm", is_open=True)
_register("omp", lowered_by="convert-openmp-to-llvm", is_partial=True)
_register("ml_program", lowered_by="lower-ml-program", is_partial=True)
_register("tm_tensor", lowered_by="tm-tensor-to-loops", is_open=True)
_register("quant", lowered_by="lower-tosa", is_open=True)
_register("tosa", lowered_by="lower-tosa", makes_constants=True, is_open=True)
_register("runtime", lowered_by="convert-cf-to-llvm", is_partial=True)
