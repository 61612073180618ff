"""Gives functions one signature that Python can call, `i64 entry(ptr words)`, and loads them.

An entry reads the arguments from an array of 64-bit words and writes the results after them. A struct takes the
words of its members, an integer is sign-extended to whole words, and a float other than bf16 is a double. It returns 0,
or the number of the place at which the program gave up. A quiet entry then leaves the numbers of the report in the
first words.
"""

import ctypes
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pyopt.backend import runtime
from pyopt.backend.codegen import generate
from pyopt.backend.failures import QUIET_REPORTS, TRACKED_ALLOCATOR, Failure, find_failures, keeps_memory_to_itself
from pyopt.backend.loader import defines, process, require_runnable
from pyopt.backend.lowering import lower
from pyopt.backend.spelling import type_text
from pyopt.backend.translate import Hosting, Translator
from pyopt.backend.weights import Weights
from pyopt.dialects.llvm import LLVMArrayType, LLVMFuncOp, LLVMPointerType, LLVMStructType
from pyopt.ir.diagnostics import Error, suggestion
from pyopt.ir.interned import Type
from pyopt.ir.operation import Operation
from pyopt.ir.symbols import Symbols
from pyopt.ir.types import FloatType, IntegerType, bf16, f64, i16
from pyopt.passes.base import Settings
from pyopt.passes.target import Target

Entry = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)


class Compiled(NamedTuple):
    code: bytes
    weights: Weights
    entries: dict[str, str]
    """The symbol of each function's entry."""
    sites: list[Failure]
    """What it means when an entry returns 1, 2, ..."""
    externals: list[str]
    """The symbols that it takes from this process."""

    @property
    def failures(self) -> list[Error]:
        return [site.summary() for site in self.sites]


def compile_entries(
    module: Operation,
    names: Sequence[str],
    settings: Settings,
    libraries: Sequence[ctypes.CDLL] = (),
    exports: Sequence[str] = (),
    is_quiet: bool = False,
) -> Compiled:
    """Lowers `module` and compiles the named functions for this process. `exports` come from the run-time library.

    A quiet function leaves it to its caller to report a failure, and frees its buffers for the process to go on.
    """
    target = Target.of(settings)
    require_runnable(target)
    stand_ins = QUIET_REPORTS | (TRACKED_ALLOCATOR if keeps_memory_to_itself(module) else {}) if is_quiet else {}
    lower(module, settings)
    failures = find_failures(module, silence=is_quiet)
    if failures:
        stand_ins["pyopt_parallel_for"] = "pyopt.guarded_parallel_for"
    else:
        stand_ins.clear()
    hosting = Hosting(lambda name: any(defines(library, name) for library in libraries), list(failures), stand_ins)
    translator = Translator(module, target, hosting)
    table = Symbols().table(module)
    functions = {name: op for name in names if isinstance(op := table.get(name), LLVMFuncOp)}
    callees = [translator.symbol(function) for function in functions.values()]
    unit = translator.finish()
    for name, loc in unit.externals.items():
        if not defines(process(), name):
            advice = suggestion(name, runtime.public_names()) or "; name a library that has it in -shared-libs"
            raise Error(f"'{name}' is declared, but neither the module nor a library defines it{advice}", loc)

    prints = any(
        name.startswith(("print", "put", "_mlir_ciface_print")) for name in (*unit.from_runtime, *unit.externals)
    )
    is_guarded = bool(translator.reached_sites)
    entries = {name: f"pyopt.entry.{at}" for at, name in enumerate(functions)}
    for (name, function), callee in zip(functions.items(), callees):
        unit.entities[entries[name]] = _entry(entries[name], function, callee, is_guarded, is_quiet, prints)
    unit.from_runtime += [*exports, *["pyopt.guard"] * is_guarded, *["fflush"] * prints]
    code = generate(unit.text(for_jit=True), "obj", target, settings.optimization, module.loc)
    return Compiled(code, unit.weights, entries, list(failures.values()), list(unit.externals))


def _entry(name: str, function: LLVMFuncOp, callee: str, is_guarded: bool, is_quiet: bool, flushes: bool) -> str:
    words = _Words()
    arguments = ", ".join([f"{type_text(type)} {words.read(type)}" for type in function.function_type.inputs])
    call = f"call {function.calling_convention} {type_text(function.function_type)} {callee}({arguments}) noinline"
    if function.function_type.results:
        words.write(words.compute(call), function.function_type.result)
    else:
        words.lines.append(call)
    body = "".join(f"  {line}\n" for line in words.lines)
    run = f"call void @{name}.unpack(ptr %words)\n  %site = add i32 0, 0"
    if is_guarded:
        numbers = "%words" if is_quiet else "null"
        run = f"%site = call i32 @pyopt.guard(ptr @{name}.unpack, ptr %words, ptr {numbers}, ptr null)"
    flush = "\n  call i32 @fflush(ptr null)" * flushes
    return f"""define internal void @{name}.unpack(ptr %words) #0 {{
{body}  ret void
}}

define i64 @{name}(ptr %words) #0 {{
  {run}{flush}
  %status = zext i32 %site to i64
  ret i64 %status
}}"""


def _leaves(type: Type, path: str = "") -> Iterator[tuple[str, Type]]:
    """The scalars of a value that travel in words, each with its indices. Vectors do not travel."""
    if isinstance(type, LLVMStructType | LLVMArrayType):
        members = type.members if isinstance(type, LLVMStructType) else [type.element] * type.count
        for at, member in enumerate(members):
            yield from _leaves(member, f"{path}, {at}")
    elif isinstance(type, IntegerType | FloatType | LLVMPointerType):
        yield path, type


class _Words:
    """Writes the instructions that move values from and to consecutive words."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.position = 0

    def compute(self, instruction: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {instruction}")
        return f"%v{len(self.lines) - 1}"

    def read(self, type: Type) -> str:
        whole = "zeroinitializer"
        for path, leaf in _leaves(type):
            address, stored = self.next_slot(leaf)
            value = self.convert(self.compute(f"load {type_text(stored)}, ptr {address}, align 8"), stored, leaf)
            if not path:
                return value
            whole = self.compute(f"insertvalue {type_text(type)} {whole}, {type_text(leaf)} {value}{path}")
        return whole

    def write(self, whole: str, type: Type) -> None:
        for path, leaf in _leaves(type):
            address, stored = self.next_slot(leaf)
            value = self.compute(f"extractvalue {type_text(type)} {whole}{path}") if path else whole
            self.lines.append(f"store {type_text(stored)} {self.convert(value, leaf, stored)}, ptr {address}, align 8")

    def next_slot(self, leaf: Type) -> tuple[str, Type]:
        address = self.compute(f"getelementptr i64, ptr %words, i64 {self.position}")
        count = -(-leaf.width // 64) if isinstance(leaf, IntegerType) else 1
        self.position += count
        if isinstance(leaf, IntegerType) or leaf is bf16:
            return address, IntegerType(64 * count)
        return address, f64 if isinstance(leaf, FloatType) else leaf

    def convert(self, value: str, source: Type, target: Type) -> str:
        if source is target:
            return value
        if source is bf16:
            return self.convert(self.compute(f"bitcast {type_text(bf16)} {value} to i16"), i16, target)
        if target is bf16:
            return self.compute(f"bitcast i16 {self.convert(value, source, i16)} to {type_text(bf16)}")
        assert isinstance(source, IntegerType | FloatType) and isinstance(target, IntegerType | FloatType)
        narrow, widen = ("trunc", "sext") if isinstance(source, IntegerType) else ("fptrunc", "fpext")
        cast = narrow if target.width < source.width else widen
        return self.compute(f"{cast} {type_text(source)} {value} to {type_text(target)}")
