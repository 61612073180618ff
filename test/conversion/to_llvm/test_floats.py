"""Generated conversions between float formats agree with the formats' own exact arithmetic."""

import itertools
import math

import numpy as np
import pytest

import pyopt
from pyopt.ir.floats import FORMATS

F64 = FORMATS["f64"]
ROUNDINGS = ["to_nearest_even", "to_nearest_away", "downward", "upward", "toward_zero"]
NARROW = [name for name, format in FORMATS.items() if format.width < 32]


def each_element(name, source, target, body):
    return f"""
    func.func @{name}(%in: memref<?x{source}>, %out: memref<?x{target}>) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %n = memref.dim %in, %c0 : memref<?x{source}>
      scf.for %i = %c0 to %n step %c1 {{
        %x = memref.load %in[%i] : memref<?x{source}>
        {body}
        memref.store %y, %out[%i] : memref<?x{target}>
      }}
      return
    }}"""


def conversions(name, width):
    widen = f"""
        %bits = arith.trunci %x : i32 to i{width}
        %narrow = arith.bitcast %bits : i{width} to {name}
        %y = arith.extf %narrow : {name} to f64"""
    narrow = f"""
        %narrow = arith.truncf %x ROUNDING : f64 to {name}
        %bits = arith.bitcast %narrow : {name} to i{width}
        %y = arith.extui %bits : i{width} to i32"""
    functions = [each_element(mode, "f64", "i32", narrow.replace("ROUNDING", mode)) for mode in ROUNDINGS]
    return pyopt.jit(each_element("widen", "i32", "f64", widen) + "".join(functions))


@pytest.mark.parametrize("name", NARROW)
def test_conversions_to_and_from_f64(name):
    format = FORMATS[name]
    compiled = conversions(name, format.width)
    patterns = list(range(0, 1 << format.width, 1 if format.width <= 8 else (1 << format.width - 8) - 1))
    patterns += [format.largest(), format.infinity(), 1]
    numbers = np.zeros(len(patterns))
    compiled.widen(np.array(patterns, np.int32), numbers)
    assert list(map(repr, numbers.tolist())) == [repr(format.decode(bits)) for bits in patterns]

    finite = sorted(x for x in numbers.tolist() if math.isfinite(x))
    between = [low + (high - low) * part for low, high in itertools.pairwise(finite) for part in (0.25, 0.5, 0.75)]
    beyond = [finite[-1] * factor for factor in (1.01, 1.3, 2, -2, 1e30)]
    inputs = [*finite, *between, *beyond, 0.0, -0.0, 1e-300, -1e-300, math.inf, -math.inf, math.nan]
    for mode in ROUNDINGS:
        found = np.zeros(len(inputs), np.int32)
        getattr(compiled, mode)(np.array(inputs), found)
        for x, bits in zip(inputs, found.tolist()):
            wanted, _ = F64.convert(F64.encode(x), format, mode)
            assert bits == wanted or (format.is_nan(bits) and format.is_nan(wanted)), (mode, x)
