"""An expansion agrees with its op on NaN and infinities, and otherwise to within some roundings."""

import itertools
import math

import pytest
from transforms.scalar_runs import assert_same, function_of, interpreted

from pyopt.ir import FloatType

SIZES = [
    0.0,
    1e-30,
    1e-3,
    0.49999997,
    0.5,
    0.75,
    1.0,
    1.5,
    2.0,
    2.5,
    3.0,
    11.5,
    89.2,
    710.2,
    1e4,
    8388609.0,
    1e19,
    3e38,
]
NUMBERS = [math.nan, *(sign * size for size in (*SIZES, math.inf) for sign in (1, -1))]
TYPES = ["f16", "bf16", "f32", "f64"]


def both(statement, arguments, result):
    text = function_of(statement, arguments, result)
    after = interpreted(text, "math-expand-ops")
    assert statement.split("%r = ")[1].split()[0] + " " not in after.text
    return interpreted(text), after


def assert_close(before, after, type, rows, roundings):
    floats = FloatType(type).format
    tolerance = roundings * 2.0**-floats.precision
    for row in rows:
        wanted, found = floats.decode(before(*row)), floats.decode(after(*row))
        assert found == pytest.approx(wanted, rel=tolerance, abs=tolerance, nan_ok=True), [hex(each) for each in row]


def patterns(type):
    return list(dict.fromkeys(map(FloatType(type).format.encode, NUMBERS)))


@pytest.mark.parametrize("type", TYPES)
@pytest.mark.parametrize("name", ["tan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "rsqrt", "exp2"])
def test_functions(name, type):
    functions = both(f"%r = math.{name} %a : {type}", [type], type)
    assert_close(*functions, type, zip(patterns(type)), 1000 if name == "exp2" and type in TYPES[2:] else 8)


@pytest.mark.parametrize(("name", "type"), [("round", "f32"), *itertools.product(["ceil", "roundeven"], TYPES)])
def test_rounding_is_exact(name, type):
    assert_same(*both(f"%r = math.{name} %a : {type}", [type], type), zip(patterns(type)))


@pytest.mark.parametrize(("type", "roundings"), [("bf16", 2), ("f32", 200)])
def test_powers(type, roundings):
    functions = both(f"%r = math.powf %a, %b : {type}", [type, type], type)
    assert_close(*functions, type, itertools.product(patterns(type), repeat=2), roundings)


@pytest.mark.parametrize("exponent", [0.0, 1.0, -1.0, 0.5, -0.5, 2.0, -2.0, 3.0, 4.0, -5.0, 2.5])
def test_constant_powers(exponent):
    functions = both(f"%b = arith.constant {exponent} : f32\n%r = math.powf %a, %b : f32", ["f32"], "f32")
    assert_close(*functions, "f32", zip(patterns("f32")), 200)


@pytest.mark.parametrize("exponent", [0, 1, -1, 2, -3, 6, 2**31 - 1, -(2**31)])
def test_integer_powers(exponent):
    constant = both(f"%b = arith.constant {exponent} : i32\n%r = math.fpowi %a, %b : f32, i32", ["f32"], "f32")
    assert_close(*constant, "f32", zip(patterns("f32")), 8)
    variable = both("%r = math.fpowi %a, %b : f32, i32", ["f32", "i32"], "f32")
    assert_close(*variable, "f32", [(base, exponent % 2**32) for base in patterns("f32")], 200)


def test_clamp():
    numbers = list(map(FloatType("f32").format.encode, [-math.inf, -2.0, 1.0, 3.0, math.nan]))
    functions = both("%r = math.clampf %a to [%b, %c] : f32", ["f32"] * 3, "f32")
    assert_same(*functions, itertools.product(numbers, repeat=3))


@pytest.mark.parametrize("width", range(1, 10))
def test_leading_zeros(width):
    assert_same(*both(f"%r = math.ctlz %a : i{width}", [f"i{width}"], f"i{width}"), zip(range(1 << width)))
