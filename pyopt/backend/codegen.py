"""From LLVM IR text to optimized IR, assembly, an object file or a shared library."""

import os
import re
import shlex
import signal
import tempfile
from functools import partial
from typing import Any, Literal

import llvmlite.binding as llvm

from pyopt.backend.object_files import Chunks
from pyopt.backend.optimizer import optimized
from pyopt.backend.unit import START, TUNED
from pyopt.ir.diagnostics import Error
from pyopt.ir.locations import Origin
from pyopt.passes.child import describe_end, in_child
from pyopt.passes.progress import showing
from pyopt.passes.target import Target
from pyopt.support.isolation import Outcome

Product = Literal["llvm", "asm", "obj"]

_OPTIONS = (
    "-enable-matrix",
    # Wide integers are divided and converted inline, so that an object needs no compiler's support library.
    "-expand-div-rem-bits=64",
    "-expand-fp-convert-bits=64",
    "-global-isel=false",  # The default for AArch64 at -O0, whose legalizer never ends on some vectors.
)
_LESS_SCHEDULING = ("-post-RA-scheduler=false", "-dag-maps-huge-region=64")
"""Ordering the instructions of register tiles takes half the code generator's time, and x86 CPUs reorder anyway."""
_MUCH_DATA = 1 << 30
"""With more bytes of globals than this, code does not count on reaching them with 32-bit offsets."""


def generate(text: str, product: Product, target: Target, level: int, loc: Origin | None = None) -> bytes:
    """Verifies, optimizes and compiles. If LLVM gives up, that is an error at `loc`, and this process lives on."""
    with showing("generating machine code in LLVM"):
        outcome = in_child(partial(_generate, text, product, target, level))
        if outcome.value is None and outcome.status != -signal.SIGKILL:  # That would be for want of memory.
            outcome = in_child(partial(_generate, text, product, target, level, is_second_try=True))
    if isinstance(outcome.value, bytes):
        return outcome.value
    raise Error(f"LLVM cannot compile this module for '{target.triple}' ({target.cpu}): {reason_for(outcome)}", loc)


def reason_for(outcome: Outcome[Any]) -> str:
    """Why LLVM has given no bytes."""
    lines = (outcome.value or outcome.errors).strip().splitlines()
    reason = "; ".join(line.strip()[:300] for line in lines[:3]) or f"it {describe_end(outcome.status)}"
    return re.sub(r"^(?:LLVM ERROR|error): |^\S+: /\S+/", "", reason)


def _generate(text: str, product: Product, target: Target, level: int, is_second_try: bool = False) -> bytes | str:
    """The product, or why the text is not valid. LLVM's options are global, so this runs once in a process.

    A second try goes round the parts of LLVM that abort on rare valid input: the vectorizers, and the quick
    instruction selector and register allocator of -O0.
    """
    machine_level = max(level, is_second_try)
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    llvm.initialize_native_asmparser()
    is_network = target.architecture == "x86_64" and TUNED in text
    for option in (*_OPTIONS, *_LESS_SCHEDULING * is_network):
        llvm.set_option("pyopt", option)
    machine = _machine(target, machine_level, "pic", "small")
    try:
        module = llvm.parse_assembly(f'source_filename = "pyopt"\ntarget datalayout = "{machine.target_data}"\n{text}')
        module.verify()  # Invalid IR can hang the optimizer.
    except RuntimeError as error:
        return str(error).removeprefix("LLVM IR parsing error")
    if _data_bytes(module, machine) > _MUCH_DATA:
        if any(function.name == START for function in module.functions):
            # The JIT's linker may put the data between the code and its literals, so every address takes 64 bits.
            machine = _machine(target, machine_level, "static", "large")
        elif target.architecture == "x86_64":
            machine = _machine(target, machine_level, "pic", "medium")
    module = optimized(module, machine, level, vectorizes=level >= 2 and not is_second_try)
    module.name = "pyopt"
    if product == "obj":
        return bytes(machine.emit_object(module))
    try:
        return str(machine.emit_assembly(module) if product == "asm" else module).encode()
    except UnicodeDecodeError as error:  # A symbol's name may be any bytes.
        return bytes(error.object)


def _machine(target: Target, level: int, relocation: str, code_model: str) -> llvm.TargetMachine:
    return llvm.Target.from_triple(target.triple).create_target_machine(
        target.cpu, target.features, opt=level, reloc=relocation, codemodel=code_model, abiname=target.abi
    )


def _data_bytes(module: llvm.ModuleRef, machine: llvm.TargetMachine) -> int:
    layout = machine.target_data
    return sum(
        layout.get_abi_size(each.global_value_type) for each in module.global_variables if not each.is_declaration
    )


def link_shared(code: Chunks, target: Target) -> bytes:
    """A shared library from an object file, through `$CC` or the target's usual C compiler."""
    import subprocess

    usual = "cc" if target.is_host else f"{target.triple.replace('-unknown-', '-')}-gcc"
    compiler = shlex.split(os.environ.get("CC", "")) or [usual]
    with tempfile.TemporaryDirectory() as folder:
        source, library = os.path.join(folder, "module.o"), os.path.join(folder, "module.so")
        with open(source, "wb") as file:
            file.writelines(code)
        command = [*compiler, "-shared", source, "-o", library, "-lm", "-pthread"]
        try:
            done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        except OSError as error:
            advice = "set CC to a C compiler for the target, or use --emit=obj"
            raise Error(f"cannot run '{compiler[0]}' to link a shared library ({error.strerror}); {advice}") from None
        if done.returncode or not os.path.exists(library):
            raise Error(f"'{compiler[0]}' could not link the shared library: {done.stderr.strip()}")
        with open(library, "rb") as file:
            return file.read()
