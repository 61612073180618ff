"""Compiles a module's public functions for Python to call, into plain data that a cache can keep."""

import ctypes
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pyopt.backend.entries import compile_entries
from pyopt.backend.failures import Failure
from pyopt.backend.signatures import BARE_POINTERS, Signature, signatures
from pyopt.backend.uses import Use, memref_uses
from pyopt.backend.weights import Weights
from pyopt.ir import FunctionType, Operation, Symbols
from pyopt.ir.symbols import references
from pyopt.passes.base import Settings


class Function(NamedTuple):
    name: str
    type: FunctionType
    uses: Sequence[Use]
    """Of each argument."""
    entry: str


class Program(NamedTuple):
    code: bytes
    functions: list[Function]
    failures: list[Failure]
    reorders: bool
    """Whether the code may access memory in another order than the module says."""
    externals: list[str]
    """The symbols that this process must have."""


def compile_program(module: Operation, settings: Settings, libraries: Sequence[ctypes.CDLL]) -> tuple[Program, Weights]:
    """This uses `module` up."""
    public = {name: _type_and_uses(each) for name, each in signatures(module).items() if each.is_public}
    reorders = settings.optimization >= 2 and any(op.dialect == "linalg" for op in module.walk())
    symbols = _take_descriptors(module, public)
    settings = settings._replace(runtime_checks=True)
    compiled = compile_entries(module, list(symbols.values()), settings, libraries, is_quiet=True)
    for op in module.regions[0].entry:  # Or the weights would be in memory twice until the collector next runs.
        op.attrs = {}
    functions = [
        Function(name, *public[name], entry)
        for name, symbol in symbols.items()
        if (entry := compiled.entries.get(symbol))
    ]
    return Program(compiled.code, functions, compiled.sites, reorders, compiled.externals), compiled.weights


def _type_and_uses(signature: Signature) -> tuple[FunctionType, list[Use]]:
    uses = memref_uses(signature.op.regions[0].entry)
    return FunctionType(signature.inputs, signature.results), [uses[at] for at in signature.origins]


def _take_descriptors(module: Operation, names: Iterable[str]) -> dict[str, str]:
    """Gives the symbol to call for each name: a function without `llvm.bareptr`.

    A bare pointer does not tell who owns a result. So only a function whose address is taken, which foreign code may
    call, keeps that convention, and Python calls a twin of it.
    """
    symbols, called = Symbols(), {name: name for name in names}
    bare = {name: each.op for name, each in signatures(module).items() if each.takes_bare_pointers}
    others = [op for op in module.walk() if op.name != "func.call"] if bare else []
    taken = {reference.root for op in others for reference in references(op)}
    for name, function in bare.items():
        if name in taken:
            if name not in called:
                continue
            function = function.clone()
            called[name] = symbols.insert(module, function)
        del function.attrs[BARE_POINTERS]
    return called
