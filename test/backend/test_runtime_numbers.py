"""The arithmetic that the CPU lacks, against Python's own."""

import platform
import random

import numpy as np
import pytest

import pyopt
from pyopt.ir import bf16

# The oldest CPU, so that conversions are calls of the run-time library.
CPU = "x86-64" if platform.machine() == "x86_64" else None


def converter(op, source, target):
    text = f"""
    func.func @convert(%in: memref<?x{source}>, %out: memref<?x{target}>) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %n = memref.dim %in, %c0 : memref<?x{source}>
      scf.for %i = %c0 to %n step %c1 {{
        %x = memref.load %in[%i] : memref<?x{source}>
        %y = arith.{op} %x : {source} to {target}
        memref.store %y, %out[%i] : memref<?x{target}>
      }}
      return
    }}"""
    return pyopt.jit(text, cpu=CPU).convert


def around(numbers, dtype):
    """The midpoints between consecutive numbers, and the floats next to them."""
    middle = ((numbers[:-1] + numbers[1:]) / 2).astype(dtype)
    near = np.concatenate([numbers.astype(dtype), middle, np.nextafter(middle, 0), np.nextafter(middle, np.inf)])
    return np.concatenate([near, -near, np.array([np.inf, -np.inf, np.nan, 1e-40, 1e38], dtype)])


def test_every_half_widens():
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    wide = np.empty(halves.shape, np.float32)
    converter("extf", "f16", "f32")(halves, wide)
    np.testing.assert_array_equal(wide, halves.astype(np.float32))
    assert np.signbit(wide[0x8000])


@pytest.mark.parametrize(("name", "dtype"), [("f32", np.float32), ("f64", np.float64)])
def test_rounding_to_half(name, dtype):
    numbers = around(np.append(np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(np.float64), 65536), dtype)
    narrow = np.empty(numbers.shape, np.float16)
    converter("truncf", name, "f16")(numbers, narrow)
    with np.errstate(over="ignore"):
        np.testing.assert_array_equal(narrow, numbers.astype(np.float16))


@pytest.mark.parametrize(("name", "dtype"), [("f32", np.float32), ("f64", np.float64)])
def test_rounding_to_bfloat(name, dtype):
    bits = np.r_[0:300, 0x3F00:0x4100, 0x7F00:0x7F80].astype(np.uint32)
    numbers = around((bits << 16).view(np.float32).astype(np.float64), dtype)
    narrow = np.empty(numbers.shape, np.uint16)
    converter("truncf", name, "bf16")(numbers, narrow)
    assert narrow.tolist() == [bf16.format.encode(number) for number in numbers.tolist()]


def test_wide_integers_and_powers():
    module = pyopt.jit("""
    func.func @wide(%a: i128, %b: i128) -> (i128, i128, f64, i128) {
      %quotient = arith.divui %a, %b : i128
      %remainder = arith.remsi %a, %b : i128
      %float = arith.sitofp %a : i128 to f64
      %back = arith.fptosi %float : f64 to i128
      return %quotient, %remainder, %float, %back : i128, i128, f64, i128
    }
    llvm.func @power(%x: f64, %n: i32) -> f64 {
      %y = llvm.intr.powi(%x, %n) : (f64, i32) -> f64
      llvm.return %y : f64
    }""")
    generator = random.Random(1)
    for _ in range(200):
        a, b = (generator.getrandbits(generator.randint(1, 126)) + 1 for _ in range(2))
        assert module.wide(a, b) == (a // b, a % b, float(a), int(float(a)))
    assert [module.power(2.0, n) for n in (0, 1, 13, -3, -(2**31))] == [1, 2, 8192, 0.125, 0]
