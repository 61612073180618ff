"""The step before any code generation."""

from pyopt.backend.complex_calls import define_narrow_functions
from pyopt.ir import Operation
from pyopt.passes.base import Settings
from pyopt.passes.manager import run_pipeline


def lower(module: Operation, settings: Settings) -> None:
    """Brings whatever is not yet in the llvm dialect into it."""
    if any(op.dialect != "llvm" and op.name != "builtin.module" for op in module.walk()):
        run_pipeline(module, "convert-to-llvm", settings._replace(match_upstream=False))
    define_narrow_functions(module)
