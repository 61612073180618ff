"""The error of the inline elementary functions, in units of the last place of the exact result."""

import itertools
import os
import platform
from functools import cache

import mpmath
import numpy as np
import pytest

import pyopt

SAMPLES = int(os.environ.get("PYOPT_SAMPLES", "150"))
MOST_ULPS = {
    "exp": 1.1,
    "exp2": 1.3,
    "expm1": 2,
    "sinh": 1.9,
    "cosh": 1.6,
    "tanh": 2.6,
    "log": 1.2,
    "log2": 1.2,
    "log10": 1.2,
    "log1p": 1.3,
    "asinh": 2,
    "acosh": 2.3,
    "atanh": 2.1,
    "sin": 2.5,
    "cos": 2.5,
    "tan": 4,
    "asin": 2.4,
    "acos": 1.4,
    "atan": 1.7,
    "atan2": 2,
    "powf": 1.3,
    "cbrt": 1.1,
    "erf": 1.3,
    "erfc": 5,
}
BINARY = ("powf", "atan2")
EXACT = {
    "exp2": lambda x: mpmath.power(2, x),
    "log2": lambda x: mpmath.log(x, 2),
    "cbrt": lambda x: mpmath.sign(x) * mpmath.cbrt(abs(x)),
    "powf": mpmath.power,
}
CPUS = [None, "x86-64-v2"] if platform.machine() == "x86_64" else [None]  # The second has no FMA.
DTYPES = {"f32": np.float32, "f64": np.float64}


def function_text(name, element, body):
    """The arrays are whole vectors long."""
    return f"""func.func @{name}(%xs: memref<?x{element}>, %ys: memref<?x{element}>, %out: memref<?x{element}>) {{
      %c0 = arith.constant 0 : index
      %c8 = arith.constant 8 : index
      %size = memref.dim %xs, %c0 : memref<?x{element}>
      scf.for %i = %c0 to %size step %c8 {{
        %x = vector.load %xs[%i] : memref<?x{element}>, vector<8x{element}>
        %y = vector.load %ys[%i] : memref<?x{element}>, vector<8x{element}>
        {body.replace("!v", f"vector<8x{element}>")}
        vector.store %r, %out[%i] : memref<?x{element}>, vector<8x{element}>
      }}
      return
    }}"""


@cache
def compiled(element, **options):
    bodies = {name: f"%r = math.{name} %x{', %y' * (name in BINARY)} : !v" for name in MOST_ULPS}
    return pyopt.jit("".join(function_text(f"my_{name}", element, body) for name, body in bodies.items()), **options)


def apply(function, x, y=None):
    padded = [np.resize(each, -(-len(x) // 8) * 8) for each in (x, x if y is None else y, x)]
    function(*padded)
    return padded[-1][: len(x)]


def samples(name, dtype):
    """Of any size, near 0 and 1, up to where exponentials overflow, and next to multiples of pi / 2."""
    rng, limits = np.random.default_rng(0), np.finfo(dtype)
    tiny, huge = np.log(float(limits.smallest_subnormal)), np.log(float(limits.max))

    def between(low, high):
        return rng.uniform(low, high, SAMPLES)

    def sizes(low, high):
        return np.exp(between(low, high)) * rng.choice([-1, 1], SAMPLES)

    x = [sizes(tiny, huge), between(-1, 1), between(0.5, 2), between(-7, 7), 1 + sizes(-limits.nmant * 0.6, 0)]
    if name in ("sin", "cos", "tan"):
        x += [sizes(0, limits.nmant * 0.6), np.round(sizes(0, limits.nmant * 0.6)) * (np.pi / 2)]
    else:
        x += [between(tiny, huge + 1) * (1.45 if name == "exp2" else 1), between(0, np.sqrt(-tiny))]
    x = np.concatenate(x).astype(dtype)
    if name == "powf":
        x = abs(x[(x != 0) & (abs(x) != 1)])
        return x, (rng.uniform(tiny, huge, len(x)) * rng.choice([1, 0.01], len(x)) / np.log(x)).astype(dtype)
    return (x, rng.permutation(x)) if name in BINARY else (x,)


def assert_alike(got, wanted, inputs):
    """NaN, infinities and zeros must be just the same, but for the least subnormal."""
    limits = np.finfo(got.dtype)
    with np.errstate(all="ignore"):
        is_close = (got == wanted) | (abs(got - wanted) <= 5 * limits.eps * abs(wanted) + limits.smallest_subnormal)
    is_right = is_close & (np.signbit(got) == np.signbit(wanted)) & (np.isinf(got) == np.isinf(wanted))
    is_wrong = ~(is_right | np.isnan(got) & np.isnan(wanted))
    assert not is_wrong.any(), [each[is_wrong] for each in (*inputs, got, wanted)]


@pytest.mark.parametrize("name", MOST_ULPS)
@pytest.mark.parametrize("element", DTYPES)
@pytest.mark.parametrize("cpu", CPUS)
def test_error_and_special_values(name, element, cpu):
    dtype, limits = DTYPES[element], np.finfo(DTYPES[element])
    function, library = compiled(element, cpu=cpu)[f"my_{name}"], compiled(element, optimization=0)[f"my_{name}"]
    inputs = samples(name, dtype)
    got, wanted = apply(function, *inputs), apply(library, *inputs)
    assert_alike(got, wanted, inputs)
    is_plain, exact = np.isfinite(wanted) & (wanted != 0), EXACT.get(name) or getattr(mpmath, name)
    with mpmath.workdps(40):
        errors = [
            abs(float(mine) - exact(*map(float, point))) / float(np.spacing(abs(near)))
            for mine, near, *point in zip(*(each[is_plain] for each in (got, wanted, *inputs)))
            if name != "erfc" or point[0] > -100
        ]
    print(f"{name} {element} {cpu or 'native'}: {float(max(errors)):.2f} ULP")
    assert max(errors) <= MOST_ULPS[name]

    edges = [0, 0.5, 1, 2, 3, 2.5, 1000, 1 / limits.eps + 1, limits.smallest_subnormal, limits.max, np.inf, np.nan]
    edges = np.array([*edges, *np.negative(edges)], dtype)
    inputs = np.array(list(itertools.product(edges, repeat=len(inputs)))).T.copy()
    assert_alike(apply(function, *inputs), apply(library, *inputs), inputs)


@pytest.mark.parametrize("element", DTYPES)
@pytest.mark.parametrize("cpu", CPUS)
def test_whole_results_are_exact(element, cpu):
    def result(name, *inputs):
        return apply(compiled(element, cpu=cpu)[f"my_{name}"], *(np.array(each, DTYPES[element]) for each in inputs))

    counts = np.arange(11)
    assert np.array_equal(result("log10", 10.0**counts), counts)
    assert np.array_equal(result("log2", 2.0 ** (counts * 20 - 140)), counts * 20 - 140)
    assert np.array_equal(result("exp2", counts * 20 - 140), 2.0 ** (counts * 20 - 140))
    assert np.array_equal(result("cbrt", np.arange(-200, 200) ** 3), np.arange(-200, 200))
    bases, exponents = np.mgrid[-15:16, :7].reshape(2, -1)
    assert np.array_equal(result("powf", bases, exponents), bases**exponents)
    for name in ("exp", "cos", "cosh", "erfc"):
        assert result(name, [0]) == 1


@pytest.mark.parametrize("element", ["f16", "f32"])
def test_known_exponents_and_pairs_of_results(element):
    bodies = [f"%e = arith.constant dense<{e:.1f}> : !v\n%r = math.powf %x, %e : !v" for e in (-1, -0.5, 0, 0.5, 3, 4)]
    bodies += [
        "%e = arith.constant dense<-3> : vector<8xi32>\n%r = math.fpowi %x, %e : !v, vector<8xi32>",
        "%r, %c = math.sincos %x : !v",
        "%s, %r = math.sincos %x : !v",
    ]
    text = "".join(function_text(f"f{at}", element, body) for at, body in enumerate(bodies))
    plain, tuned = pyopt.jit(text, optimization=0), pyopt.jit(text)
    x = np.array([0, -0.0, 0.3, -1.7, 11, np.inf, -np.inf, np.nan], np.float16 if element == "f16" else np.float32)
    for at in range(len(bodies)):
        assert_alike(apply(tuned[f"f{at}"], x), apply(plain[f"f{at}"], x), [x])


@pytest.mark.parametrize("element", DTYPES)
@pytest.mark.parametrize("cpu", CPUS)
def test_the_shorter_forms_of_softmax_and_gelu(element, cpu):
    dtype, limits = DTYPES[element], np.finfo(DTYPES[element])
    gelu = """%one = arith.constant dense<1.0> : !v \n %two = arith.constant dense<2.0> : !v
      %t = arith.divf %x, %two : !v \n %e = math.erf %t : !v \n %r = arith.addf %e, %one : !v"""
    text = function_text("softmax", element, "%r = math.exp %x {schedule.below_maximum} : !v")
    text += function_text("gelu", element, gelu)
    tuned, library = pyopt.jit(text, cpu=cpu), pyopt.jit(text, optimization=0)
    x = np.linspace(0, 1, 100 * SAMPLES) ** 2 * 1.3 * np.log(float(limits.smallest_subnormal))
    x = np.array([*x, -np.inf, -limits.max, np.nan], dtype)
    got, wanted = apply(tuned.softmax, x), apply(library.softmax, x)
    assert np.all((abs(got - wanted) <= np.spacing(wanted) * (1 + np.ceil(abs(x) / 20)))[:-3])
    np.testing.assert_array_equal(got[-3:], [0, 0, np.nan])
    x = np.array([*np.linspace(-9, 9, 100 * SAMPLES), 0, -12, 12, -np.inf, np.inf, np.nan], dtype)
    got, wanted = apply(tuned.gelu, x), apply(library.gelu, x)
    np.testing.assert_allclose(got, wanted, rtol=0, atol=2 * limits.eps)
    np.testing.assert_array_equal(got[-6:], [1, 0, 2, 0, 2, np.nan])
