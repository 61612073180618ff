"""A function of many loops is split up before LLVM optimizes it."""

import numpy as np

import pyopt
from pyopt.backend.emit import emit
from pyopt.passes.base import Settings

LOOP = """
  scf.for %i = %c0 to %n step %c1 {{
    %x = memref.load %m[%i] : memref<?xi32>
    %y = arith.{op} %x, %three : i32
    memref.store %y, %m[%i] : memref<?xi32>
  }}"""
TEXT = f"""
func.func @layers(%m: memref<?xi32>) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %three = arith.constant 3 : i32
  %n = memref.dim %m, %c0 : memref<?xi32>
  {(LOOP.format(op="addi") + LOOP.format(op="muli")) * 150}
  return
}}"""


def test_result():
    actual, expected = np.arange(37, dtype=np.int32), np.arange(37, dtype=np.int32)
    pyopt.jit(TEXT).layers(actual)
    for _ in range(150):
        expected = (expected + 3) * 3
    np.testing.assert_array_equal(actual, expected)


def test_equal_loops_are_compiled_once():
    text = emit(pyopt.parse(TEXT), "llvm", Settings(optimization=1)).decode()
    assert 1 <= text.count("mul i32") <= 10
