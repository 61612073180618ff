"""Headers compile whatever the functions are called, and narrow integers cross the boundary as each ABI says."""

import shutil
import subprocess
import sys

import pytest

NARROW = """
func.func private @is_minus_56(i8) -> i32
func.func private @is_true(i1) -> i32
func.func @add8(%a: i8, %b: i8) -> i8 { %r = arith.addi %a, %b : i8  return %r : i8 }
func.func @low16(%a: i64) -> i16 { %r = arith.trunci %a : i64 to i16  return %r : i16 }
func.func @low32(%a: i64) -> i32 { %r = arith.trunci %a : i64 to i32  return %r : i32 }
func.func @odd(%a: i64) -> i1 { %r = arith.trunci %a : i64 to i1  return %r : i1 }
func.func @same(%a: ui8) -> ui8 { return %a : ui8 }
func.func @passes(%a: i64) -> i32 {
  %byte = arith.trunci %a : i64 to i8
  %bit = arith.trunci %a : i64 to i1
  %x = call @is_minus_56(%byte) : (i8) -> i32
  %y = call @is_true(%bit) : (i1) -> i32
  %r = arith.addi %x, %y : i32
  return %r : i32
}
func.func @third(%m: memref<4xi32>) -> i32 attributes {llvm.bareptr} {
  %c2 = arith.constant 2 : index
  %x = memref.load %m[%c2] : memref<4xi32>
  return %x : i32
}
"""
CALLER = """
#include <stdio.h>
#include "k.h"
int32_t is_minus_56(int8_t x) { return x == -56; }
int32_t is_true(bool x) { return 10 * x; }
int main(void) {
  int32_t four[] = {5, 6, 7, 8};
  printf("%ld %ld %ld %d %d %d %d", (long)add8(100, 100), (long)low16(0x18000), (long)low32(0x180000000),
         odd(6), same(200), passes(0x7C8), third(four));
}
"""
TOOLCHAINS = [
    ([], "cc", []),
    ([], "clang-22", []),  # Its callees count on the extension.
    (["--target=aarch64"], "aarch64-linux-gnu-gcc", ["qemu-aarch64"]),
    (["--target=riscv64"], "riscv64-linux-gnu-gcc", ["qemu-riscv64"]),
]


def call(folder, *command):
    if not shutil.which(command[0]) and command[0] != "./main":
        pytest.skip(f"needs {command[0]}")
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def emit(folder, *flags):
    return call(folder, sys.executable, "-m", "pyopt", "k.mlir", *flags)


@pytest.mark.parametrize(("flags", "compiler", "emulator"), TOOLCHAINS, ids=[each[1] for each in TOOLCHAINS])
def test_narrow_integers_and_bare_pointers(tmp_path, flags, compiler, emulator):
    (tmp_path / "k.mlir").write_text(NARROW)
    (tmp_path / "main.c").write_text(CALLER)
    emit(tmp_path, *flags, "--emit=header", "-o", "k.h")
    emit(tmp_path, *flags, "--emit=obj", "-o", "k.o")
    call(tmp_path, compiler, "-O2", "-static", "main.c", "k.o", "-o", "main")
    assert call(tmp_path, *emulator, "./main").stdout == "-56 -32768 -2147483648 0 200 1 7"


@pytest.mark.parametrize("compiler", [("cc", "-xc"), ("g++", "-xc++")], ids=["C", "C++"])
def test_any_name_is_declared_or_refused(tmp_path, compiler):
    taken = ["new", "int", "exp", "main", "bool", "int64_t", "linux", "memref_1d_f32", "a.b", "x */ y", "INT8_MAX"]
    functions = [f'func.func @"{name}"(%m: memref<2xf32>, %x: i8) {{ return }}' for name in ["fine", *taken]]
    (tmp_path / "k.mlir").write_text("\n".join(functions))
    warnings = emit(tmp_path, "--emit=header", "-o", "k.h").stderr
    assert [name for name in ["fine", *taken] if f"does not declare @{name}:" in warnings] == taken
    emit(tmp_path, "-llvm-request-c-wrappers", "--emit=header", "-o", "wrapped.h")
    assert "_mlir_ciface_new(" in (tmp_path / "wrapped.h").read_text()
    (tmp_path / "use.c").write_text('#include <math.h>\n#include "k.h"\n#include "wrapped.h"\n')
    call(tmp_path, *compiler, "-Wall", "-Werror", "-fsyntax-only", "use.c")
