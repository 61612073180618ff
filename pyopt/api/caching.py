"""`jit(cache=...)`: the key that stands for everything that compiled code depends on, and when an entry is used."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from hashlib import sha256

import llvmlite
import numpy as np

from pyopt.api.sources import UnknownCode, own_code, plugin_code
from pyopt.backend import runtime
from pyopt.backend.cache import read_entry, write_entry
from pyopt.backend.loader import defines, process, require_runnable
from pyopt.backend.program import Program
from pyopt.backend.weights import Memory, Weights
from pyopt.ir import Operation
from pyopt.ir.diagnostics import Diagnostic, emit, handling_reports
from pyopt.ir.locations import Source
from pyopt.ir.resources import DenseResource
from pyopt.passes.base import Settings, warn_unused
from pyopt.passes.target import Target
from pyopt.support.version import __version__
from pyopt.syntax.inputs import Bytecode
from pyopt.syntax.printer import PrintOptions, print_chunks

_CHARACTERS_AT_ONCE = 1 << 16


def through_cache(
    folder: str,
    given: Source | Operation,
    settings: Settings,
    libraries: Sequence[ctypes.CDLL],
    compile: Callable[[], tuple[Program, Weights]],
) -> tuple[Program, Memory]:
    """What `compile` gives for `given`, from the folder if it is there. Otherwise it is put there."""
    require_runnable(Target.of(settings))  # Another machine may share the folder.
    try:
        key = _key(given, settings, libraries)
    except UnknownCode as reason:
        warn_unused(f"the cache is not used, because {reason}")
        program, weights = compile()
        return program, Memory.holding(weights)

    found = read_entry(folder, key)
    if found and all(defines(process(), name) for name in found.program.externals):  # Or compiling names the place.
        for warning in found.warnings:
            emit(warning)
        return found.program, found.memory

    warnings: list[Diagnostic] = []
    try:
        with handling_reports(warnings.append):
            program, weights = compile()
    finally:
        for warning in warnings:
            emit(warning)
    try:
        write_entry(folder, key, program, weights, warnings)
    except OSError as fault:
        warn_unused(f"cannot write to the cache folder '{folder}': {fault.strerror}")
    return program, Memory.holding(weights)


def _key(given: Source | Operation, settings: Settings, libraries: Sequence[ctypes.CDLL]) -> str:
    target = Target.of(settings)
    facts = (
        (given.name, isinstance(given, Bytecode)) if isinstance(given, Source) else None,
        settings,
        target._replace(extensions=frozenset()),
        sorted(target.extensions),
        (__version__, own_code(), llvmlite.__version__, np.__version__),
        plugin_code(),
        # A library changes the code only where it stands in for the run-time library.
        [name for name in runtime.public_names() if any(defines(library, name) for library in libraries)],
    )
    key = sha256(ascii(facts).encode())
    if isinstance(given, Bytecode):
        key.update(given.data)
    options = PrintOptions(generic=True, locations=True)
    for text in [given.text] if isinstance(given, Source) else print_chunks(given, options):
        for at in range(0, len(text), _CHARACTERS_AT_ONCE):
            key.update(text[at : at + _CHARACTERS_AT_ONCE].encode("utf-8", "surrogatepass"))
    # Ops from several files may have different resources of one name, which the text does not show.
    for op in () if isinstance(given, Source) else given.walk():
        for attr in op.attrs.values():
            if isinstance(attr, DenseResource):
                key.update(sha256(attr.resource.view() or b"").digest())
    return key.hexdigest()
