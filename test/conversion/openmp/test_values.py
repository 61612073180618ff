"""`scf.parallel` gives the same values as omp: on pyopt's threads, interpreted, linked into C, and on LLVM's libomp."""

import ctypes
import glob
import itertools
import random
import shutil
import subprocess
import sys

import numpy as np
import pytest

import pyopt

CASES = {
    "addi": ("i32", "%c = arith.addi %a, %b : i32", np.add),
    "muli": ("i64", "%c = arith.muli %b, %a : i64", np.multiply),
    "andi": ("i8", "%c = arith.andi %a, %b : i8", np.bitwise_and),
    "xori": ("index", "%c = arith.xori %a, %b : index", np.bitwise_xor),
    "maxsi": ("i16", "%c = arith.maxsi %a, %b : i16", np.maximum),
    "least": ("i32", "%k = arith.cmpi sgt, %a, %b : i32\n%c = arith.select %k, %b, %a : i32", np.minimum),
    "addf": ("f64", "%c = arith.addf %a, %b : f64", np.add),
    "minnumf": ("f32", "%c = arith.minnumf %a, %b : f32", np.fmin),
    "greatest": ("f32", "%k = arith.cmpf oge, %a, %b : f32\n%c = arith.select %k, %a, %b : f32", np.maximum),
}
DTYPES = {"i8": "i1", "i16": "i2", "i32": "i4", "i64": "i8", "index": "i8", "f32": "f4", "f64": "f8"}


def reduction(name):
    type, combiner, _ = CASES[name]
    return f"""func.func @{name}(%m: memref<?x?x?x{type}>, %init: {type}, %low: index, %step: index) -> {type} {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %x = memref.dim %m, %c0 : memref<?x?x?x{type}>
      %y = memref.dim %m, %c1 : memref<?x?x?x{type}>
      %z = memref.dim %m, %c2 : memref<?x?x?x{type}>
      %r = scf.parallel (%i, %j, %l) = (%c0, %low, %c0) to (%x, %y, %z) step (%c1, %c1, %step) init (%init) -> {type} {{
        %v = memref.load %m[%i, %j, %l] : memref<?x?x?x{type}>
        scf.reduce(%v : {type}) {{
        ^bb0(%a: {type}, %b: {type}):
          {combiner}
          scf.reduce.return %c : {type}
        }}
      }}
      return %r : {type}
    }}"""


def converted(text, pipeline):
    module = pyopt.parse(text)
    pyopt.run_passes(module, pipeline)
    return module


@pytest.mark.parametrize(("pipeline", "threads"), [("", 1), ("", 3), ("{num-threads=7},canonicalize,cse", 1)])
def test_reductions(pipeline, threads):
    module = converted("\n".join(map(reduction, CASES)), f"convert-scf-to-openmp{pipeline}")
    assert "scf.parallel" not in str(module)
    compiled, rng = pyopt.jit(module, threads=threads), random.Random(0)
    for (name, (type, _, function)), _ in itertools.product(CASES.items(), range(30)):
        shape, low, step = [rng.randrange(6) for _ in range(3)], rng.randrange(3), rng.randint(1, 3)
        numbers = np.random.default_rng(0).choice([-9, -5, -1, -1, -1, 3, 7], shape).astype(DTYPES[type])
        init = numbers.dtype.type(rng.randint(-10, 10))
        wanted = function.reduce(numbers[:, low:, ::step].ravel(), initial=init, dtype=numbers.dtype)
        assert getattr(compiled, name)(numbers, init, low, step) == wanted, (name, shape, low, step)
    assert compiled.greatest(np.full((2, 2, 2), -np.inf, "f4"), -np.inf, 0, 1) == -np.inf


def test_the_interpreter_agrees_across_the_conversion():
    command = [sys.executable, "-m", "pyopt", "-convert-scf-to-openmp=num-threads=3", "--check-passes"]
    done = subprocess.run(command, input=PROGRAM, text=True, capture_output=True, check=True)
    assert "1 agreed, 0 unchanged, 0 not checked" in done.stderr


NESTED = """func.func @rows(%m: memref<?x64xf32>, %out: memref<?xf32>, %bias: tensor<64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %m, %c0 : memref<?x64xf32>
  %empty = tensor.empty() : tensor<64xf32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %first = memref.load %m[%i, %c0] : memref<?x64xf32>
    %is_number = arith.cmpf ord, %first, %first : f32
    cf.assert %is_number, "a row starts with NaN"
    %filled = linalg.fill ins(%first : f32) outs(%empty : tensor<64xf32>) -> tensor<64xf32>
    %shift = arith.addf %filled, %bias : tensor<64xf32>
    %sum = scf.parallel (%j) = (%c0) to (%c64) step (%c1) init (%zero) -> f32 {
      %x = memref.load %m[%i, %j] : memref<?x64xf32>
      %y = tensor.extract %shift[%j] : tensor<64xf32>
      %product = arith.mulf %x, %y : f32
      scf.reduce(%product : f32) {
      ^bb0(%a: f32, %b: f32):
        %c = arith.addf %a, %b : f32
        scf.reduce.return %c : f32
      }
    }
    memref.store %sum, %out[%i] : memref<?xf32>
  }
  return
}"""


def test_nested_teams_share_no_scratch_memory_and_report_a_failure():
    rows = pyopt.jit(converted(NESTED, "convert-scf-to-openmp"), threads=4).rows
    numbers, bias = np.random.default_rng(0).integers(-9, 9, (20_000, 64)).astype("f4"), np.arange(64, dtype="f4")
    out = np.zeros(len(numbers), "f4")
    rows(numbers, out, bias)
    assert np.array_equal(out, (numbers * (numbers[:, :1] + bias)).sum(1))
    numbers[-1, 0] = np.nan
    with pytest.raises(pyopt.Error, match="a row starts with NaN"):
        rows(numbers, out, bias)


def test_a_team_is_made_of_threads():
    text = """func.func private @pthread_self() -> i64
    func.func @threads(%out: memref<3xi64>) {
      scf.forall (%i) in (3) {
        %self = func.call @pthread_self() : () -> i64
        memref.store %self, %out[%i] : memref<3xi64>
      }
      return
    }"""
    out = np.zeros(3, "i8")
    pyopt.jit(converted(text, "scf-forall-to-parallel,convert-scf-to-openmp{num-threads=3}")).threads(out)
    assert len(set(out)) == 3


PROGRAM = """func.func @total() -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c30 = arith.constant 30 : index
  %start = arith.constant 5 : i64
  %r = scf.parallel (%i, %j) = (%c0, %c1) to (%c30, %c30) step (%c1, %c1) init (%start) -> i64 {
    %cell = memref.alloca() : memref<index>
    memref.store %j, %cell[] : memref<index>
    %k = memref.load %cell[] : memref<index>
    %product = arith.muli %i, %k : index
    %x = arith.index_cast %product : index to i64
    scf.reduce(%x : i64) {
    ^bb0(%a: i64, %b: i64):
      %c = arith.addi %a, %b : i64
      scf.reduce.return %c : i64
    }
  }
  return %r : i64
}"""
TOTAL = 5 + 435 * 435
TO_LLVM = "convert-scf-to-openmp{num-threads=4},convert-openmp-to-llvm"


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_an_object_file_needs_no_libomp(tmp_path):
    command = [sys.executable, "-m", "pyopt", "--emit=obj", "-o", tmp_path / "total.o"]
    subprocess.run(command, input=str(converted(PROGRAM, TO_LLVM)), text=True, check=True)
    subprocess.run(["cc", "-shared", "-pthread", "-Wl,-z,defs", "total.o", "-o", "total.so"], cwd=tmp_path, check=True)
    assert ctypes.CDLL(str(tmp_path / "total.so")).total() == TOTAL


@pytest.mark.skipif(not shutil.which("mlir-translate-22"), reason="needs MLIR's tools")
def test_mlir_translates_every_reduction():
    text = str(converted("\n".join(map(reduction, CASES)), TO_LLVM))
    done = subprocess.run(
        ["mlir-translate-22", "--mlir-to-llvmir"], input=text, text=True, capture_output=True, check=True
    )
    assert done.stdout.count("call i32 @__kmpc_reduce(") == len(CASES)


LIBOMP = glob.glob("/usr/lib/llvm-22/lib/libomp.so")


@pytest.mark.skipif(not (LIBOMP and shutil.which("mlir-runner-22")), reason="needs mlir-runner and libomp")
@pytest.mark.parametrize("pipeline", [TO_LLVM, "convert-scf-to-openmp,convert-to-llvm"])
def test_mlir_runs_it_on_libomp(pipeline):
    command = ["mlir-runner-22", "-e", "total", "-entry-point-result=i64", f"-shared-libs={LIBOMP[0]}"]
    done = subprocess.run(command, input=str(converted(PROGRAM, pipeline)), text=True, capture_output=True, check=True)
    assert int(done.stdout) == TOTAL
