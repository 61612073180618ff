"""`jit(cache=...)`: the key that stands for everything that compiled code depends on, and when an entry is used."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path

import llvmlite
import numpy as np

import pyopt
from pyopt.api.entry import IMPORTED_AT
from pyopt.backend import runtime
from pyopt.backend.cache import read_entry, write_entry
from pyopt.backend.loader import defines, process, require_runnable
from pyopt.backend.program import Program
from pyopt.backend.weights import Memory, Weights
from pyopt.conversion.plugin_ops import LOWERINGS
from pyopt.define import registry
from pyopt.ir import Operation
from pyopt.ir.diagnostics import Diagnostic, emit, handling_reports
from pyopt.ir.resources import DenseResource
from pyopt.passes.base import Settings, warn_unused
from pyopt.passes.target import Target
from pyopt.plugins.loading import PLUGIN_FOLDERS, PLUGIN_PACKAGES, load_installed
from pyopt.rewrite.rules import CANONICALIZATIONS, FOLDS
from pyopt.support.version import __version__
from pyopt.syntax.printer import PrintOptions, print_chunks

_CHARACTERS_AT_ONCE = 1 << 16


class _NoKey(Exception):
    """Something that the code depends on cannot be told apart from another version of it."""


def through_cache(
    folder: str,
    given: str | Operation,
    settings: Settings,
    libraries: Sequence[ctypes.CDLL],
    compile: Callable[[], tuple[Program, Weights]],
) -> tuple[Program, Memory]:
    """What `compile` gives for `given`, from the folder if it is there. Otherwise it is put there."""
    require_runnable(Target.of(settings))  # Another machine may share the folder.
    try:
        key = _key(given, settings, libraries)
    except _NoKey as reason:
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


def _key(given: str | Operation, settings: Settings, libraries: Sequence[ctypes.CDLL]) -> str:
    target = Target.of(settings)
    facts = (
        isinstance(given, str),
        settings,
        target._replace(extensions=frozenset()),
        sorted(target.extensions),
        (__version__, _own_code(), llvmlite.__version__, np.__version__),
        _plugin_code(),
        # A library changes the code only where it stands in for the run-time library.
        [name for name in runtime.public_names() if any(defines(library, name) for library in libraries)],
    )
    key = sha256(ascii(facts).encode())
    for text in [given] if isinstance(given, str) else print_chunks(given, PrintOptions(generic=True, locations=True)):
        for at in range(0, len(text), _CHARACTERS_AT_ONCE):
            key.update(text[at : at + _CHARACTERS_AT_ONCE].encode("utf-8", "surrogatepass"))
    # Ops from several files may have different resources of one name, which the text does not show.
    for op in () if isinstance(given, str) else given.walk():
        for attr in op.attrs.values():
            if isinstance(attr, DenseResource):
                key.update(sha256(attr.resource.data or b"").digest())
    return key.hexdigest()


@cache
def _own_code() -> str:
    return _checksum(Path(pyopt.__file__).parent, ("**/*.py", "**/*.ll", "**/*.lark"))


def _plugin_code() -> list[tuple[str, str]]:
    load_installed()  # The module may need one, and reading it is what an entry saves.
    found = [("", _checksum(Path(folder), _neighbours(Path(folder)))) for folder in PLUGIN_FOLDERS]
    for name in _extending_packages():
        module = sys.modules.get(name)
        file = getattr(module, "__file__", None)
        if folders := getattr(module, "__path__", ()):
            found += [(name, _checksum(Path(folder), ["**/*.py"])) for folder in folders]
        elif file and os.path.isfile(file):
            found.append((Path(file).name, _checksum(Path(file).parent, ["*.py"], also=Path(file))))
        elif module or name not in PLUGIN_PACKAGES:  # Otherwise it has failed to load.
            raise _NoKey(f"'{name}' extends pyopt and has no source file")
    return sorted(found)


def _neighbours(folder: Path) -> list[str]:
    """What a plugin's file can import from beside it."""
    return ["*.py", *(f"{each.parent.name}/**/*.py" for each in folder.glob("*/__init__.py"))]


def _extending_packages() -> set[str]:
    """Plugins, and all other code that has declared an op, a type, an attribute, a rewrite or a lowering."""
    names = {str(getattr(each, "__module__", None)).partition(".")[0] for each in _declarations()}
    return (names | PLUGIN_PACKAGES) - {"pyopt"}


def _declarations() -> Iterator[object]:
    for table in (registry.OPS, registry.TYPES, registry.ATTRIBUTES, LOWERINGS.entries):
        yield from list(table.values())
    yield from (rule.function for rule in (*FOLDS.rules, *CANONICALIZATIONS.rules))


def _checksum(folder: Path, patterns: Sequence[str], also: Path | None = None) -> str:
    checksum = sha256()
    for path in sorted({*(path for pattern in patterns for path in folder.glob(pattern)), *filter(None, [also])}):
        try:
            contents, changed_at = path.read_bytes(), path.stat().st_mtime
        except OSError:  # Python cannot import it either.
            continue
        if changed_at > IMPORTED_AT:  # What runs may then be the old version.
            raise _NoKey(f"'{path}' has changed since pyopt was imported")
        checksum.update(ascii((str(path.relative_to(folder)), len(contents))).encode() + contents)
    return checksum.hexdigest()
