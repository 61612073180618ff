"""pyopt reads, optimizes, compiles and runs MLIR. The names in `__all__` are its public API."""

from __future__ import annotations

from typing import Any

from pyopt.ir import Error, Operation
from pyopt.ir.locations import Source
from pyopt.passes import Settings
from pyopt.passes.manager import run_pipeline
from pyopt.reading import OlderSyntax, ReadOptions, read_module
from pyopt.syntax.printer import PrintOptions, print_chunks, printable_options
from pyopt.version import __version__

__all__ = ["Error", "__version__", "jit", "parse", "print_ir", "run_passes"]


def parse(
    text: str, *, filename: str = "<string>", allow_unregistered: bool = False, older_syntax: OlderSyntax = "warn"
) -> Operation:
    """The verified module that `text` spells. Raises `Error` if there is none.

    The syntax of earlier MLIR releases is upgraded with a warning, unless `older_syntax` is "quiet" or "refuse".
    """
    options = ReadOptions(allow_unregistered, older_syntax=older_syntax)
    return read_module(Source(text.removeprefix("\ufeff"), filename), options).module


def print_ir(op: Operation, *, generic: bool = False) -> str:
    """The text of an op, as `str(op)` gives it. One that does not verify comes in generic form."""
    return "".join(print_chunks(op, printable_options(op, PrintOptions(generic=generic))))


def run_passes(module: Operation, pipeline: str) -> None:
    """Changes `module` by a pipeline such as `"canonicalize,cse"`."""
    run_pipeline(module, pipeline)


def jit(program: str | Operation, *, threads: int = 1, optimization: int = 3, cpu: str | None = None) -> Any:
    """Compiles text or a module. The result has one callable for each public function."""
    from pyopt.backend.jit import jit as compile_module  # It loads LLVM and NumPy.

    module = parse(program) if isinstance(program, str) else program
    return compile_module(module, Settings(optimization=optimization, threads=threads, cpu=cpu))
