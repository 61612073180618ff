"""The functions of the public API. They check what they are given, which pyopt's own code does not."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar, get_args

import pyopt.ir as ir
from pyopt.conversion.plugin_ops import needs_plugin_lowering
from pyopt.dialects.builtin import ModuleOp
from pyopt.ir import Attribute, Operation, Type
from pyopt.ir.locations import Source
from pyopt.older.reading import OlderSyntax, ReadOptions, read_module
from pyopt.passes import Settings
from pyopt.passes.manager import run_pipeline
from pyopt.rewrite import Pattern, apply_greedily
from pyopt.rewrite.rules import Rule
from pyopt.syntax import Parser
from pyopt.syntax.inputs import input_of, read_input
from pyopt.syntax.printer import PrintOptions, print_chunks, printable_options

if TYPE_CHECKING:
    from pyopt.backend.jit import CompiledModule

T = TypeVar("T")
Input = str | bytes | bytearray | memoryview | os.PathLike[str]
"""Text, the contents of a file, or its path."""


def parse(
    text: Input, *, filename: str = "<string>", allow_unregistered: bool = False, older_syntax: OlderSyntax = "warn"
) -> ModuleOp:
    """The verified module that `text` spells. Raises `Error` if there is none.

    Bytes, or the file at a `pathlib.Path`, may hold text or bytecode.
    The syntax of earlier MLIR releases is upgraded with a warning, unless `older_syntax` is "quiet" or "refuse".
    """
    source = _source(text, os.fspath(filename))
    if source is None:
        raise TypeError(f"parse() takes the text of a module as a str, or bytes or a path, not {type(text).__name__}")
    if older_syntax not in get_args(OlderSyntax):
        raise ValueError(f"older_syntax must be 'warn', 'quiet' or 'refuse', not {older_syntax!r}")
    return _read(source, ReadOptions(allow_unregistered, older_syntax=older_syntax))


def _source(given: object, name: str = "<string>") -> Source | None:
    if isinstance(given, str):
        return Source(given.removeprefix("\ufeff"), name)
    if isinstance(given, bytes | bytearray | memoryview):
        return input_of(bytes(given), name)  # That copies only what could change.
    if not isinstance(given, os.PathLike):
        return None
    with open(given, "rb") as file:
        return read_input(file, os.fsdecode(given) if name == "<string>" else name)


def _read(source: Source, options: ReadOptions) -> ModuleOp:
    module = read_module(source, options).module
    assert isinstance(module, ModuleOp)
    return module


def parse_type(text: str) -> Type:
    """The type that `text` spells, such as `tensor<?x4xf32>`."""
    return _parse_whole(text, Parser.read_type)


def parse_attribute(text: str) -> Attribute:
    """The attribute that `text` spells, such as `affine_map<(i, j) -> (j, i)>`."""
    return _parse_whole(text, Parser.read_attribute)


def _parse_whole(text: str, read: Callable[[Parser], T]) -> T:
    if not isinstance(text, str):
        raise TypeError(f"the text to parse must be a str, not {type(text).__name__}")
    parser = Parser(Source(text), False)
    return parser.read_whole(lambda: read(parser))


def print_ir(op: Operation, *, generic: bool = False, locations: bool = False) -> str:
    """The text of an op, as `str(op)` gives it. One that does not verify comes in generic form."""
    _require_op("print_ir", op)
    return "".join(print_chunks(op, printable_options(op, PrintOptions(generic=generic, locations=locations))))


def to_bytecode(op: Operation, *, version: int = 6, elide_resources: bool = False) -> bytes:
    """A module, or another op that stands alone, as MLIR bytecode. Raises `Error` if it does not verify."""
    from pyopt.bytecode import bytecode_chunks  # Text does not pay for it.

    _require_op("to_bytecode", op)
    if type(version) is not int or not 0 <= version <= 6:
        raise ValueError(f"version must be a whole number from 0 to 6, not {version!r}")
    ir.verify(op)
    return b"".join(bytecode_chunks(op, version, elide_resources=elide_resources))


def verify(op: Operation) -> None:
    """Raises `Error` at the first fault in `op` or inside it."""
    _require_op("verify", op)
    ir.verify(op)


def apply_patterns(op: Operation, patterns: Sequence[Pattern]) -> None:
    """Applies folds and `patterns` inside `op` and erases dead ops, for as long as that changes anything."""
    _require_op("apply_patterns", op)
    if isinstance(patterns, Rule) or not all(isinstance(each, Rule) for each in patterns):
        raise TypeError("apply_patterns() takes a list of functions that are decorated with @pattern(...)")
    apply_greedily(op, patterns)


def run_passes(
    module: Operation,
    pipeline: str,
    *,
    optimization: int = 3,
    threads: int = 1,
    target: str | None = None,
    cpu: str | None = None,
    features: str | None = None,
    match_upstream: bool = False,
    exact_floats: bool = False,
) -> None:
    """Changes `module` by a pipeline such as `"canonicalize,cse"`. Raises `ValueError` for a wrong pipeline."""
    _require_op("run_passes", module)
    if not isinstance(pipeline, str):
        raise TypeError(f"run_passes() takes the passes as one str, like 'canonicalize,cse', not {pipeline!r}")
    settings = _settings(optimization, threads, cpu, features)
    settings = settings._replace(target=target, match_upstream=match_upstream, exact_floats=exact_floats)
    ir.verify(module)
    run_pipeline(module, pipeline, settings)


def jit(
    program: Input | Operation,
    *,
    threads: int = 1,
    optimization: int = 3,
    cpu: str | None = None,
    features: str | None = None,
    shared_libs: Sequence[str | os.PathLike[str]] = (),
    exact_floats: bool = False,
    cache: str | os.PathLike[str] | None = None,
) -> CompiledModule:
    """Compiles what `parse` takes, or a module, which is left as it is. The result has each public function.

    With `cache`, the code is kept in that folder, and taken from there the next time.
    """
    from pyopt.backend.jit import load  # These load LLVM and NumPy.
    from pyopt.backend.loader import open_libraries
    from pyopt.backend.program import Program, compile_program
    from pyopt.backend.weights import Memory, Weights

    settings = _settings(optimization, threads, cpu, features)._replace(exact_floats=exact_floats)
    if isinstance(shared_libs, str | os.PathLike):
        raise TypeError("shared_libs must be a list of paths, not one path")
    if cache is not None and not (isinstance(cache, str | os.PathLike) and os.fspath(cache)):
        raise TypeError(f"cache must be the path of a folder, not {cache!r}")
    given = program if isinstance(program, ModuleOp) else _source(program)
    if given is None:
        raise TypeError(f"jit() takes the text of a module or a whole module, not {type(program).__name__}")
    if isinstance(given, ModuleOp):
        verify(given)
    libraries = open_libraries(os.fspath(path) for path in shared_libs)

    def compile() -> tuple[Program, Weights]:
        module = _read(given, ReadOptions()) if isinstance(given, Source) else given.clone()
        if needs_plugin_lowering(module):  # First, so that the functions' signatures have types that Python can pass.
            run_pipeline(module, "lower-plugin-ops", settings)
        return compile_program(module, settings, libraries)

    if cache is not None:
        from pyopt.api.caching import through_cache

        return load(*through_cache(os.fsdecode(cache), given, settings, libraries, compile))
    compiled, weights = compile()
    return load(compiled, Memory.holding(weights))


def _require_op(function: str, op: object) -> None:
    if not isinstance(op, Operation):
        advice = "; pyopt.parse(text) gives one" if isinstance(op, str) else ""
        raise TypeError(f"{function}() takes a module or another op, not {type(op).__name__}{advice}")


def _settings(optimization: int, threads: int, cpu: str | None, features: str | None) -> Settings:
    for name, number, least, most in (("optimization", optimization, 0, 3), ("threads", threads, 1, 1024)):
        if not isinstance(number, int) or not least <= number <= most:
            raise ValueError(f"{name} must be a whole number from {least} to {most}, not {number!r}")
    return Settings(optimization=optimization, threads=threads, cpu=cpu, features=features)
