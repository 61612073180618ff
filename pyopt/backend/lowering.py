"""The step before any code generation."""

from pyopt.backend.complex_calls import define_narrow_functions
from pyopt.ir import Operation
from pyopt.passes.base import Settings
from pyopt.passes.manager import run_pipeline


def lower(module: Operation, settings: Settings) -> None:
    """Brings whatever is not yet in the llvm dialect into it."""
    if dialects := {op.dialect for op in module.walk() if op.dialect != "llvm" and op.name != "builtin.module"}:
        pipeline = "convert-to-llvm,lower-openmp" if "omp" in dialects else "convert-to-llvm"
        run_pipeline(module, pipeline, settings._replace(match_upstream=False))
    define_narrow_functions(module)
