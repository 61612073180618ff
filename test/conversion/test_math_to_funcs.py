"""The functions that `-convert-math-to-funcs` writes give what the ops do."""

import itertools
import math

import pytest
from transforms.scalar_runs import assert_same, function_of, interpreted

from pyopt.ir import f32


def check(statement, arguments, rows):
    text = function_of(statement, arguments, arguments[0])
    after = interpreted(text, "convert-math-to-funcs{convert-ctlz}")
    assert "math." not in after.text
    assert_same(interpreted(text), after, rows)


@pytest.mark.parametrize("width", [1, 2, 4])
def test_integer_power(width):
    check(f"%r = math.ipowi %a, %b : i{width}", [f"i{width}"] * 2, itertools.product(range(1 << width), repeat=2))


@pytest.mark.parametrize("width", [1, 2, 4])
def test_float_power(width):
    bases = map(f32.format.encode, [0.0, -0.0, 1.0, -1.0, 0.5, -2.0, 3.0, math.inf, -math.inf])
    check(f"%r = math.fpowi %a, %b : f32, i{width}", ["f32", f"i{width}"], itertools.product(bases, range(1 << width)))


@pytest.mark.parametrize("width", [1, 3, 8])
def test_leading_zeros(width):
    check(f"%r = math.ctlz %a : i{width}", [f"i{width}"], zip(range(1 << width)))
