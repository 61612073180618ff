"""The error of the inline exp, log, tanh and erf, in units of the last place of the exact result."""

import os
import platform

import mpmath
import numpy as np
import pytest

import pyopt

SAMPLES = int(os.environ.get("PYOPT_SAMPLES", "1500"))
MOST_ULPS = {"exp": 1.1, "log": 1.2, "tanh": 2.6, "erf": 1.3}
CPUS = [None, "x86-64-v2"] if platform.machine() == "x86_64" else [None]  # The second has no FMA.
DTYPES = {"f32": np.float32, "f64": np.float64}


def compiled(name, element, cpu):
    return pyopt.jit(
        f"""func.func @f(%x: memref<?x{element}>, %y: memref<?x{element}>) {{
              linalg.{name} ins(%x : memref<?x{element}>) outs(%y : memref<?x{element}>)
              return
            }}""",
        cpu=cpu,
    ).f


def samples(name, dtype):
    rng, limits = np.random.default_rng(0), np.finfo(dtype)
    tiny, huge = np.log(float(limits.smallest_subnormal)), np.log(float(limits.max))
    any_size = np.exp(rng.uniform(tiny, huge, SAMPLES))
    if name == "log":
        return np.concatenate([any_size, rng.uniform(0.5, 2, SAMPLES), [limits.smallest_subnormal, limits.max]]).astype(
            dtype
        )
    wide = rng.uniform(tiny, huge - 1e-4, SAMPLES) if name == "exp" else rng.uniform(-7, 7, SAMPLES)
    return np.concatenate([wide, rng.uniform(-1.5, 1.5, SAMPLES), any_size[any_size < 80], [huge - 1e-4]]).astype(dtype)


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize("element", DTYPES)
@pytest.mark.parametrize("name", MOST_ULPS)
def test_error_and_special_values(name, element, cpu):
    dtype, function = DTYPES[element], compiled(name, element, cpu)
    x = samples(name, dtype)
    y = np.empty_like(x)
    function(x, y)
    with mpmath.workdps(40):
        exact = [getattr(mpmath, name)(float(each)) for each in x]
        ulps = [
            abs(mpmath.mpf(float(got)) - want) / float(np.spacing(abs(dtype(float(want)))))
            for got, want in zip(y, exact)
        ]
    print(f"{name} {element}: {float(max(ulps)):.2f} ULP")
    assert max(ulps) <= MOST_ULPS[name]

    most = np.finfo(dtype).max
    x = np.array([np.nan, np.inf, -np.inf, 0.0, -0.0, -most, 1000], dtype)
    expected = {
        "exp": [np.nan, np.inf, 0, 1, 1, 0, np.inf],
        "log": [np.nan, np.inf, np.nan, -np.inf, -np.inf, np.nan, dtype(np.log(1000))],
    }.get(name, [np.nan, 1, -1, 0.0, -0.0, -1, 1])
    y = np.empty_like(x)
    function(x, y)
    np.testing.assert_array_equal(y, np.array(expected, dtype))
    assert np.signbit(y[4]) == np.signbit(expected[4])
