"""The data of large globals goes round LLVM, and the code finds it all the same."""

import gc
import sys

import numpy as np
import pytest
from backend.test_c_interface import TOOLCHAINS, call
from backend.test_c_interface import emit as emit_file

import pyopt
from pyopt.backend import translate_globals
from pyopt.backend.emit import emit
from pyopt.passes.base import Settings

TABLE, COUNTERS, SHOWN = (np.random.default_rng(seed).integers(1000, size=2001, dtype="i4") for seed in range(3))
TYPE = "memref<2001xi32>"


def dense(array):
    return f'dense<"0x{array.tobytes().hex()}">'


TEXT = f"""
memref.global "private" constant @"the table\\FF" : {TYPE} = {dense(TABLE)} {{alignment = 8192}}
memref.global "private" @counters : {TYPE} = {dense(COUNTERS)}
memref.global "private" constant @sevens : {TYPE} = dense<7>
memref.global constant @shown : {TYPE} = {dense(SHOWN)}
func.func @look_up(%i: index) -> i32 {{
  %c5 = arith.constant 5 : index
  %table = memref.get_global @"the table\\FF" : {TYPE}
  %counters = memref.get_global @counters : {TYPE}
  %sevens = memref.get_global @sevens : {TYPE}
  %a = memref.load %table[%i] : {TYPE}
  %b = memref.load %table[%c5] : {TYPE}
  %c = memref.load %sevens[%i] : {TYPE}
  %old = memref.load %counters[%c5] : {TYPE}
  %ab = arith.addi %a, %b : i32
  %abc = arith.addi %ab, %c : i32
  %new = arith.addi %old, %abc : i32
  memref.store %new, %counters[%c5] : {TYPE}
  return %new : i32
}}
func.func @table() -> {TYPE} {{
  %table = memref.get_global @"the table\\FF" : {TYPE}
  return %table : {TYPE}
}}
func.func @twice() -> (i32, i32) {{
  %last = arith.constant 2000 : index
  %first = call @look_up(%last) : (index) -> i32
  %second = call @look_up(%last) : (index) -> i32
  return %first, %second : i32, i32
}}
"""
FIRST, SECOND = (int(COUNTERS[5] + calls * (TABLE[2000] + TABLE[5] + 7)) for calls in (1, 2))
CALLER = """
#include <stdio.h>
extern const int shown[];
int look_up(long);
int main(void) {
  int first = look_up(2000);
  printf("%d %d %d", first, look_up(2000), shown[2000]);
}
"""
PRINTED = f"{FIRST} {SECOND} {SHOWN[2000]}"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "k.mlir").write_text(TEXT)
    (tmp_path / "main.c").write_text(CALLER)
    return tmp_path


@pytest.mark.parametrize("level", [0, 3])
def test_each_compiled_module_has_its_own_variables(level):
    for _ in range(2):
        assert pyopt.jit(TEXT, optimization=level).twice() == (FIRST, SECOND)


def test_a_result_keeps_the_data_that_it_views():
    table = pyopt.jit(TEXT).table()
    gc.collect()
    assert table.ctypes.data % 8192 == 0 and not table.flags.writeable
    np.testing.assert_array_equal(table, TABLE)


def test_run(folder):
    assert emit_file(folder, "--run", "-e", "twice").stdout.split() == [str(FIRST), str(SECOND)]


@pytest.mark.parametrize("is_far", [False, True])
@pytest.mark.parametrize(("flags", "compiler", "emulator"), TOOLCHAINS, ids=[each[1] for each in TOOLCHAINS])
def test_object_file(folder, monkeypatch, flags, compiler, emulator, is_far):
    if is_far:
        monkeypatch.setattr(translate_globals, "_FAR_AWAY", 10_000)
    settings = Settings(target=flags[0].removeprefix("--target=") if flags else None)
    (folder / "k.o").write_bytes(emit(pyopt.parse(TEXT), "obj", settings))
    assert call(folder, compiler, "-static", "main.c", "k.o", "-o", "main").stderr == ""
    assert call(folder, *emulator, "./main").stdout == PRINTED


def test_shared_library(folder):
    emit_file(folder, "--emit=shared", "-o", "libk.so")
    assert call(folder, "cc", "main.c", "-L.", "-lk", f"-Wl,-rpath,{folder}", "-o", "main").stderr == ""
    assert call(folder, "./main").stdout == PRINTED


@pytest.mark.skipif(sys.platform != "linux", reason="the assembler is that of Linux")
def test_text_is_complete(folder):
    assert emit_file(folder, "--emit=llvm").stdout.count(f'[{TABLE.nbytes} x i8] c"') >= 3
    emit_file(folder, "--emit=asm", "-o", "k.s")
    call(folder, "cc", "main.c", "k.s", "-o", "main")
    assert call(folder, "./main").stdout == PRINTED


@pytest.mark.parametrize(
    "target", ["arm64-apple-macos", "x86_64-apple-darwin", "x86_64-windows-msvc", "x86_64-linux-gnux32", "aarch64-none"]
)
def test_other_formats_hold_each_once(target):
    code = emit(pyopt.parse(TEXT), "obj", Settings(target=target))
    assert [code.count(each.tobytes()) for each in (TABLE, COUNTERS, SHOWN)] == [1, 1, 1]
    assert len(code) < 5 * TABLE.nbytes + 3 * 8192
