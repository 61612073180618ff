"""The JIT works in whatever state its host process is. Each test has a process of its own."""

import platform
import subprocess
import sys

import pytest

PRELUDE = """
import os, signal, sys, threading
import numpy as np, pyopt
TEXT = '''!t = tensor<8x8xf32>
func.func @f(%a: !t) -> !t {
  %r = linalg.matmul ins(%a, %a : !t, !t) outs(%a : !t) -> !t
  return %r : !t
}'''
def works(_=None):
    assert pyopt.jit(TEXT).f(np.ones((8, 8), "f"))[7, 7] == 9
"""


def run(code):
    done = subprocess.run([sys.executable, "-c", PRELUDE + code], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize(
    "state",
    [
        "signal.signal(signal.SIGCHLD, signal.SIG_IGN)",
        "os.close(0); os.close(1); os.close(2)",
        "sys.stdout.close(); sys.stderr = None",
        "del os.fork",
    ],
)
def test_states(state):
    run(f"{state}\nworks()")


def test_no_way_to_start_a_child_is_explained():
    done = run("""
del os.fork
sys.executable = "/nowhere/python"
try: works()
except pyopt.Error as error: print(error)""")
    assert "cannot fork here, nor start sys.executable" in done.stdout


def test_first_compiles_in_several_threads():
    run("""
from concurrent.futures import ThreadPoolExecutor
sys.setswitchinterval(1e-5)
with ThreadPoolExecutor(4) as pool: list(pool.map(works, range(4)))""")


def test_a_named_cpu_in_a_process_with_threads():
    run("""
from concurrent.futures import ThreadPoolExecutor
from pyopt.passes.target import Target
with ThreadPoolExecutor(1) as pool: assert "i8mm" in pool.submit(Target.resolve, "aarch64", "neoverse-v2").result().extensions""")


def test_weights_far_from_the_code():
    run("""
import mmap
works()
gap = mmap.mmap(-1, 5 << 30, flags=mmap.MAP_PRIVATE, prot=0)
n = 500_000
text = f'''func.func @f(%i: index) -> f32 {{
  %w = arith.constant dense<"0x{np.arange(n, dtype="f").tobytes().hex()}"> : tensor<{n}xf32>
  %x = tensor.extract %w[%i] : tensor<{n}xf32>
  return %x : f32
}}'''
assert pyopt.jit(text).f(n - 1) == n - 1""")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names a CPU of x86-64")
def test_a_cpu_that_the_host_cannot_run_is_refused():
    done = run("""
try: pyopt.jit(TEXT, cpu="bdver4")  # No later CPU has XOP.
except pyopt.Error as error: print(error)
assert pyopt.jit(TEXT, cpu="x86-64").f(np.ones((8, 8), "f"))[0, 0] == 9""")
    assert "cannot run code for CPU 'bdver4'" in done.stdout and "xop" in done.stdout


def test_a_caught_assertion_prints_nothing():
    done = run("""
function = pyopt.jit('func.func @f(%ok: i1) { cf.assert %ok, "loud"  return }').f
try: function(False)
except pyopt.Error as error: assert "loud" in error.message
else: sys.exit(1)""")
    assert (done.stdout, done.stderr) == ("", "")


def test_workers_get_the_stack_of_the_main_thread():
    run("""
import resource
resource.setrlimit(resource.RLIMIT_STACK, (64 << 20, resource.getrlimit(resource.RLIMIT_STACK)[1]))
function = pyopt.jit('''func.func @f(%out: memref<2xi64>, %at: index) {
  %one = arith.constant 1 : i64
  scf.forall (%i) in (2) {
    %scratch = memref.alloca() : memref<3000000xi64>
    linalg.fill ins(%one : i64) outs(%scratch : memref<3000000xi64>)
    %x = memref.load %scratch[%at] : memref<3000000xi64>
    memref.store %x, %out[%i] : memref<2xi64>
  }
  return
}''', threads=2, optimization=0).f
out = np.zeros(2, np.int64)
function(out, 5)
assert out.tolist() == [1, 1]""")


def test_a_failed_assertion_of_llvm_gets_a_second_try():
    done = run("""
from pyopt.backend import codegen
generate = codegen._generate
def asserting(*arguments, is_second_try=False):
    if not is_second_try:
        os.write(2, b"LoopVectorize.cpp:1: Assertion `false' failed.")
        os.abort()
    return generate(*arguments, is_second_try=True)
codegen._generate = asserting
works()
""")
    assert done.stderr == ""
