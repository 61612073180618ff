"""Compiles a module for any of several CPUs, and calls its functions from C where this machine or qemu can run them."""

from __future__ import annotations

import io
import platform
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite.binding
import numpy as np
from numpy.typing import NDArray

from pyopt.backend.emit import emit
from pyopt.dialects.common.functions import FunctionLike
from pyopt.interpreter.data import scalar_type, scalar_width
from pyopt.ir import UNIT, FloatType, Operation, ShapedType, Type, i1
from pyopt.passes.base import Settings

Bits = NDArray[Any]
"""The bit patterns of a scalar or an array, as unsigned integers."""


class Cpu(NamedTuple):
    architecture: str
    name: str | None = None
    features: str | None = None
    needs: str = ""
    """The features that a host of the same architecture must have."""
    emulated_as: str | None = "max"
    """For qemu's `-cpu`."""


_AVX2 = "avx2 fma f16c bmi bmi2 lzcnt movbe"
_AVX512 = f"{_AVX2} avx512f avx512bw avx512cd avx512dq avx512vl"
_AVX512_BF16 = f"{_AVX512} avx512bf16 avx512vbmi avx512vbmi2 avx512bitalg avx512vpopcntdq avx512vnni avx512ifma gfni"
CPUS = {
    "x86-64": Cpu("x86_64", "x86-64"),
    "x86-64-v3": Cpu("x86_64", "x86-64-v3", needs=_AVX2),
    "x86-64-v4": Cpu("x86_64", "x86-64-v4", needs=_AVX512, emulated_as=None),
    "znver4": Cpu("x86_64", "znver4", needs=f"{_AVX512_BF16} sse4a", emulated_as=None),
    "sapphirerapids": Cpu("x86_64", "sapphirerapids", needs=f"{_AVX512_BF16} avx512fp16 avxvnni", emulated_as=None),
    "arrowlake": Cpu("x86_64", "arrowlake", needs=f"{_AVX2} avxneconvert avxvnni avxifma gfni", emulated_as=None),
    "aarch64": Cpu("aarch64"),
    "neoverse-v2": Cpu("aarch64", "neoverse-v2", needs="sve2 bf16 i8mm"),
    "riscv64": Cpu("riscv64", emulated_as="rv64"),
    "riscv64-v": Cpu("riscv64", features="+v", needs="v", emulated_as="rv64,v=true,vlen=128,vext_spec=v1.0"),
}


class EmulatorFault(Exception):
    """qemu itself gave up, so nothing is known of the program."""


class Call(NamedTuple):
    function: str
    arguments: Sequence[Bits]


def bits_dtype(type: Type) -> np.dtype[Any]:
    return np.dtype(f"u{max(scalar_width(type) // 8, 1)}")


def run(module: Operation, calls: Sequence[Call], cpu: Cpu, settings: Settings) -> list[list[Bits]] | None:
    """For each call, its results and then its arguments as it leaves them. None if the code cannot be run here.

    The module is lowered in place.
    """
    functions = {function.sym_name: function for function in module.find(FunctionLike)}
    signatures = [(functions[name].argument_types, functions[name].return_types) for name, _ in calls]
    for name, _ in calls:
        functions[name].attrs["llvm.emit_c_interface"] = UNIT
    code = emit(module, "obj", settings._replace(target=cpu.architecture, cpu=cpu.name, features=cpu.features))
    if not (tools := _tools(cpu)):
        return None
    compiler, emulator = tools
    body = "\n".join(_statements(call, *signature) for call, signature in zip(calls, signatures))
    with tempfile.TemporaryDirectory() as name:
        source, linked, program = (Path(name, file) for file in ("main.c", "module.o", "main"))
        source.write_text(f"{_PRELUDE}int main(void) {{\n{body}\n}}\n")
        linked.write_bytes(code)
        subprocess.run([*compiler, source, linked, "-lm", "-o", program], check=True)
        done = subprocess.run([*emulator, program], capture_output=True)
    if b"decode_save_opc: Assertion" in done.stderr:
        raise EmulatorFault("this qemu aborts on RISC-V's vector conversions that round toward zero")
    done.check_returncode()
    output = io.BytesIO(done.stdout)
    return [[_read(output, type) for type in (*results, *inputs)] for inputs, results in signatures]


def _tools(cpu: Cpu) -> tuple[list[str], list[str]] | None:
    """The command that links a program, and the one to run it under."""
    if platform.system() != "Linux":
        return None
    is_native = platform.machine() == cpu.architecture
    compiler, emulator = "cc" if is_native else f"{cpu.architecture}-linux-gnu-gcc", f"qemu-{cpu.architecture}"
    if not shutil.which(compiler):
        return None
    if is_native and all(map(llvmlite.binding.get_host_cpu_features().get, cpu.needs.split())):
        return [compiler], []
    if cpu.emulated_as and shutil.which(emulator):
        return [compiler, "-static"], [emulator, "-cpu", cpu.emulated_as]
    return None


_PRELUDE = """#include <stdint.h>
#include <stdio.h>

static void write_elements(char *start, int64_t *sizes, int64_t *strides, int rank, int width) {
  if (!rank) fwrite(start, width, 1, stdout);
  else for (int64_t i = 0; i < *sizes; i++)
    write_elements(start + i * *strides * width, sizes + 1, strides + 1, rank - 1, width);
}

static void write_array(int64_t *descriptor, int rank, int width) {
  fwrite(descriptor + 3, 8, rank, stdout);
  write_elements((char *)descriptor[1] + descriptor[2] * width, descriptor + 3, descriptor + 3 + rank, rank, width);
}

"""


def _register_type(type: Type) -> str:
    """A float of 16 bits is passed in the low half of a `float`."""
    if isinstance(type, FloatType):
        return "double" if type.width == 64 else "float"
    return "_Bool" if type is i1 else f"int{scalar_width(type)}_t"


def _write(place: str, type: Type) -> str:
    width = bits_dtype(type).itemsize
    if isinstance(type, ShapedType):
        return f"write_array({place}, {type.rank}, {width});"
    return f"fwrite(&{place}, {width}, 1, stdout);"


def _statements(call: Call, inputs: Sequence[Type], results: Sequence[Type]) -> str:
    lines, parameters, arguments = [], [], []
    for at, (bits, type) in enumerate(zip(call.arguments, inputs)):
        data = "\\x" + (bits.tobytes() + b"\xff\xff").hex(" ").replace(" ", "\\x")  # RISC-V wants the high half set.
        lines.append(f'static _Alignas(64) char data{at}[] = "{data}";')
        if isinstance(type, ShapedType):
            strides = [int(np.prod(bits.shape[dim + 1 :])) for dim in range(bits.ndim)]
            fields = ", ".join(map(str, [f"(int64_t)data{at}"] * 2 + [0, *bits.shape, *strides]))
            lines.append(f"int64_t argument{at}[] = {{{fields}}};")
        else:
            lines.append(f"{_register_type(type)} argument{at} = *({_register_type(type)} *)data{at};")
        parameters.append("int64_t *" if isinstance(type, ShapedType) else _register_type(type))
        arguments.append(f"argument{at}")
    members = [
        f"int64_t at{at}[{3 + 2 * type.rank}];"
        if isinstance(type, ShapedType)
        else f"{_register_type(type) if len(results) == 1 else f'uint{8 * bits_dtype(type).itemsize}_t'} at{at};"
        for at, type in enumerate(results)
    ]
    lines.append(f"struct {{ {' '.join(members)} }} results;")
    returned, assignment = "void", ""
    if len(results) == 1 and scalar_type(results[0]) is results[0]:
        returned, assignment = _register_type(results[0]), "results.at0 = "
    elif results:
        parameters, arguments = ["void *", *parameters], ["&results", *arguments]
    callee = f"_mlir_ciface_{call.function}"
    lines += [f"{returned} {callee}({', '.join(parameters)});", f"{assignment}{callee}({', '.join(arguments)});"]
    lines += [_write(f"results.at{at}", type) for at, type in enumerate(results)]
    lines += [_write(f"argument{at}", type) for at, type in enumerate(inputs)]
    return "{\n  " + "\n  ".join(lines) + "\n}"


def _read(output: io.BytesIO, type: Type) -> Bits:
    shape = np.frombuffer(output.read(8 * type.rank if isinstance(type, ShapedType) else 0), np.int64)
    dtype = bits_dtype(type)
    return np.frombuffer(output.read(int(shape.prod()) * dtype.itemsize), dtype).reshape(shape)
