"""The formulas, compiled and interpreted, against mpmath over the whole range and against C at its edges."""

import functools
import itertools
import math
import random

import mpmath
import numpy as np
import pytest

import pyopt
from pyopt.dialects.complex import formulas

TYPES = ("f16", "bf16", "f32", "f64")
EXACT = {
    "abs": abs,
    "angle": mpmath.arg,
    "sign": mpmath.sign,
    "sqrt": mpmath.sqrt,
    "rsqrt": lambda z: 1 / mpmath.sqrt(z),
    "exp": mpmath.exp,
    "expm1": lambda z: mpmath.exp(z) - 1,
    "log": mpmath.log,
    "log1p": lambda z: mpmath.log(1 + z),
    "sin": mpmath.sin,
    "cos": mpmath.cos,
    "tan": lambda z: -1j * exact_tanh(1j * z),
    "tanh": lambda z: exact_tanh(z),
    "div": lambda z, w: z / w,
    "pow": lambda z, w: mpmath.exp(w * mpmath.log(z)),
    "atan2": lambda y, x: -1j * mpmath.log((x + 1j * y) / mpmath.sqrt(x * x + y * y)),
}
BINARY = ("div", "pow", "atan2")
BY_PARTS = ("abs", "angle", "sign", "sqrt", "exp", "log", "log1p", "sin", "cos", "tan", "tanh")
"""Each part of these is accurate. The error of the others is small beside the modulus."""
SAMPLES = 150


def exact_tanh(z):
    x, y = 2 * z.real, 2 * z.imag
    return mpmath.mpc(mpmath.sinh(x), mpmath.sin(y)) / (mpmath.cosh(x) + mpmath.cos(y))


def kernel(name, type):
    """On complex128 arrays, whose numbers it first narrows to `type`."""
    narrow, wide, tensor = f"complex<{type}>", "complex<f64>", "tensor<?xcomplex<f64>>"

    def resized(value, source, target, cast):
        return f"""%{value}.re = complex.re %{value} : complex<{source}>
            %{value}.im = complex.im %{value} : complex<{source}>
            %{value}.x = arith.{cast if source != target else "bitcast"} %{value}.re : {source} to {target}
            %{value}.y = arith.{cast if source != target else "bitcast"} %{value}.im : {source} to {target}
            %{value}.new = complex.create %{value}.x, %{value}.y : complex<{target}>"""

    body = f"%r = complex.{name} %z.new{', %w.new' * (name in BINARY)} : {narrow}"
    if name in ("abs", "angle"):
        body = f"{body.replace('%r', '%real')}\n%zero = arith.constant 0.0 : {type}\n%r = complex.create %real, %zero : {narrow}"
    return f"""func.func @c_{name}(%zs: {tensor}, %ws: {tensor}) -> {tensor} {{
      %rs = linalg.map ins(%zs, %ws : {tensor}, {tensor}) outs(%zs : {tensor}) (%z: {wide}, %w: {wide}, %old: {wide}) {{
        {resized("z", "f64", type, "truncf")}
        {resized("w", "f64", type, "truncf")}
        {body}
        {resized("r", type, "f64", "extf")}
        linalg.yield %r.new : {wide}
      }}
      return %rs : {tensor}
    }}"""


@functools.cache
def compiled(type):
    return pyopt.jit("\n".join(kernel(name, type) for name in EXACT))


def run(name, type, zs, ws=None):
    return getattr(compiled(type), f"c_{name}")(
        np.array(zs, complex), np.array(zs if ws is None else ws, complex)
    ).tolist()


def interpret(name, type, zs, ws):
    op = next(op for op in pyopt.parse(kernel(name, type)).walk() if op.name == f"complex.{name}")
    floats = pyopt.parse_type(type).format
    for numbers in zip(zs, ws):
        parts = [floats.encode(part) for z in numbers[: len(op.operands)] for part in (z.real, z.imag)]
        yield complex(*map(floats.decode, formulas.evaluate(op, parts)))


def draw(rng, floats):
    """A number from where formulas go wrong. No part is 0, as mpmath has only one zero."""
    least = floats.min_exponent - floats.precision + 1

    def part():
        exponent = rng.choice(
            [
                rng.randint(least, floats.max_exponent),
                least + rng.randrange(floats.precision + 3),
                floats.max_exponent - rng.randrange(3),
                rng.randint(-floats.precision, 0),
                rng.randint(-2, 3),
            ]
        )
        overflowing = floats.max_exponent * math.log(2) * rng.uniform(0.99, rng.choice([1.01, 2.2]))
        return rng.choice([-1, 1]) * (overflowing if rng.random() < 0.1 else math.ldexp(rng.uniform(1, 1.99), exponent))

    turn = rng.uniform(-3.14, 3.14)
    near_circle = complex(math.cos(turn) - rng.randrange(2), math.sin(turn))
    x = part()
    z = rng.choice([complex(x, part()), complex(x, part()), complex(x, x * rng.uniform(-1, 1)), near_circle])
    z = complex(*(floats.decode(floats.encode(each)) for each in (z.real, z.imag)))
    return z if z.real and z.imag else draw(rng, floats)


def error(name, found, exact, floats):
    """In units of the last place, of each part or of the larger."""
    largest, worst = floats.decode(floats.largest()), 0
    for got, wanted in ((found.real, exact.real), (found.imag, exact.imag)):
        size = abs(wanted) if name in BY_PARTS else max(abs(exact.real), abs(exact.imag))
        unit = mpmath.ldexp(
            1, max(mpmath.frexp(size)[1] - 1 if size else -9999, floats.min_exponent) - floats.precision + 1
        )
        if math.isinf(got):  # It stands for any number beyond the largest.
            got = mpmath.sign(got) * max(largest, wanted * mpmath.sign(got))
        worst = max(worst, math.inf if got != got else abs(got - wanted) / unit)
    return worst


@pytest.mark.parametrize("name", EXACT)
@pytest.mark.parametrize("type", TYPES)
def test_over_the_whole_range(type, name):
    rng, floats = random.Random(name), pyopt.parse_type(type).format
    zs, ws = ([draw(rng, floats) for _ in range(SAMPLES)] for _ in "zw")
    if name == "pow":
        ws = [
            rng.choice([complex(rng.randint(-40, 40) / 4, rng.randint(-8, 8) / 4), rng.randint(-40, 40), 0.5])
            for _ in ws
        ]
    results = [*zip(zs, ws, run(name, type, zs, ws)), *zip(zs[:20], ws, interpret(name, type, zs, ws))]
    with mpmath.workprec(
        4 * (floats.max_exponent + floats.precision) if name in ("atan2", "expm1", "log1p", "log") else 1200
    ):
        for z, w, found in results:
            numbers = [mpmath.mpc(z), mpmath.mpc(w)][: 1 + (name in BINARY)]
            allowed = 8 if type == "f64" else 2 if name == "angle" else 0.51
            if name == "pow" and type == "f64":
                allowed *= 1 + abs(w) * max(abs(mpmath.log(z)), 1)
            exact = mpmath.mpc(EXACT[name](*numbers))
            if name == "atan2" and abs(numbers[0] / numbers[1]) < mpmath.ldexp(1, -1000):  # It may be -pi for pi.
                found = complex(math.copysign(found.real, exact.real), found.imag)
            assert error(name, found, exact, floats) <= allowed, (z, w, found)


EDGES = [sign * size for size in (0.0, 1.0, 2.0, math.inf) for sign in (1, -1)] + [math.nan]
AT_EDGES = [complex(x, y) for x, y in itertools.product(EDGES, EDGES)]
IN_C = {"abs": np.abs, "angle": np.angle, "sqrt": np.sqrt, "exp": np.exp, "log": np.log}
IN_C |= {"sin": np.sin, "cos": np.cos, "tan": np.tan, "tanh": np.tanh}


def agree(found, wanted, tolerance, heeds_signs=True):
    def same(a, b):
        if math.isnan(a) or math.isnan(b):
            return math.isnan(a) and math.isnan(b)
        return math.isclose(abs(a), abs(b), rel_tol=tolerance) and (
            math.copysign(1, a) == math.copysign(1, b) or not heeds_signs
        )

    return same(found.real, wanted.real) and same(found.imag, wanted.imag)


@pytest.mark.parametrize("name", IN_C)
@pytest.mark.parametrize("type", TYPES)
def test_zeros_infinities_and_nan_follow_annex_g(type, name):
    with np.errstate(all="ignore"):
        wanted = IN_C[name](np.array(AT_EDGES)).astype(complex).tolist()
    for results in (run(name, type, AT_EDGES), interpret(name, type, AT_EDGES, AT_EDGES)):
        for z, found, in_c in zip(AT_EDGES, results, wanted):
            # The standard leaves a sign open beside a NaN, and where an angle is infinite.
            turn = {"exp": z.imag, "tanh": z.imag, "sin": z.real, "cos": z.real, "tan": z.real}.get(name, 0)
            assert agree(found, in_c, 0.01, heeds_signs=z == z and math.isfinite(turn)), (z, found, in_c)


INF, NAN = math.inf, math.nan


@pytest.mark.parametrize("type", TYPES)
@pytest.mark.parametrize(
    ("name", "z", "w", "wanted"),
    [
        ("div", 1 - 1j, 0, complex(INF, -INF)),
        ("div", 0, 0, complex(NAN, NAN)),
        ("div", complex(INF, NAN), 1 + 1j, complex(INF, -INF)),
        ("div", 2 + 1j, complex(INF, INF), complex(0.0, -0.0)),
        ("div", 2 + 1j, complex(INF, NAN), 0j),
        ("div", complex(INF, 1), complex(INF, 1), complex(NAN, NAN)),
        ("div", complex(NAN, 1), complex(INF, 1), complex(NAN, NAN)),
        ("div", -5 + 10j, 3 + 4j, 1 + 2j),
        ("abs", 5 + 12j, 0, 13),
        ("sqrt", -3 + 4j, 0, 1 + 2j),
        ("rsqrt", 0, 0, complex(INF, NAN)),
        ("rsqrt", complex(-4, 0.0), 0, complex(0.0, -0.5)),
        ("rsqrt", complex(-4, -0.0), 0, 0.5j),
        ("rsqrt", complex(1, INF), 0, complex(0.0, -0.0)),
        ("sign", complex(-0.0, 0.0), 0, complex(-0.0, 0.0)),
        ("sign", complex(-INF, 7), 0, -1),
        ("sign", complex(INF, NAN), 0, complex(NAN, NAN)),
        ("expm1", complex(-0.0, -0.0), 0, complex(-0.0, -0.0)),
        ("expm1", complex(-INF, 1), 0, -1),
        ("expm1", INF, 0, INF),
        ("log1p", -1, 0, -INF),
        ("log1p", complex(NAN, INF), 0, complex(INF, NAN)),
        ("pow", 0, 0, 1),
        ("pow", complex(NAN, NAN), 0, 1),
        ("pow", 0, 2 + 1j, 0),
        ("pow", 0, -1, complex(INF, NAN)),
        ("pow", 1, INF, 1),
        ("pow", INF, 2, INF),
        ("pow", INF, -2, 0),
        ("pow", 1 + 1j, 2, 2j),
        ("pow", 1 + 1j, -1, 0.5 - 0.5j),
        ("pow", 4, 1.5, 8),
        ("atan2", -0.0, 1, complex(-0.0, 0.0)),
        ("atan2", 0, 0, 0),
        ("atan2", 1, INF, 0),
    ],
)
def test_exact_values(type, name, z, w, wanted):
    z, w = complex(z), complex(w)
    for found in (*run(name, type, [z], [w]), *interpret(name, type, [z], [w])):
        assert agree(found, complex(wanted), 0), found


def test_division_keeps_a_part_that_is_far_smaller_than_the_other():
    cases = [
        (1e300 + 1e-300j, 1),
        (1e308 + 1e308j, 1e308 + 1e308j),
        (1e307 + 1e-307j, 1e205 + 1e-205j),
        (5e-324j, 5e-324),
    ]
    wanted = [1e300 + 1e-300j, 1, 1e102 - 1e-308j, 1j]
    for found, quotient in zip(run("div", "f64", *zip(*cases)), wanted):
        assert agree(found, complex(quotient), 1e-14), found


def test_numpy_arrays_and_scalars():
    """In a product and a body, as PyTorch exports them, and at -O3."""
    compiled = pyopt.jit("""
    !matrix = tensor<40x40xcomplex<f32>>
    #all = affine_map<(i, j) -> (i, j)>
    func.func @spectrum(%a: !matrix, %shift: complex<f32>) -> (tensor<40x40xf32>, complex<f32>) {
      %zero = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
      %empty = tensor.empty() : !matrix
      %zeros = linalg.fill ins(%zero : complex<f32>) outs(%empty : !matrix) -> !matrix
      %square = linalg.matmul ins(%a, %a : !matrix, !matrix) outs(%zeros : !matrix) -> !matrix
      %room = tensor.empty() : tensor<40x40xf32>
      %sizes = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel"]}
          ins(%square : !matrix) outs(%room : tensor<40x40xf32>) {
      ^bb0(%z: complex<f32>, %old: f32):
        %shifted = complex.sub %z, %shift : complex<f32>
        %size = complex.abs %shifted : complex<f32>
        linalg.yield %size : f32
      } -> tensor<40x40xf32>
      %root = complex.sqrt %shift : complex<f32>
      return %sizes, %root : tensor<40x40xf32>, complex<f32>
    }""")
    a = np.random.default_rng(0).integers(-9, 9, (40, 80)).astype("f4").view("c8")
    sizes, root = compiled.spectrum(a, np.complex64(-3 + 4j))
    np.testing.assert_allclose(sizes, abs(a @ a + 3 - 4j), rtol=1e-6)
    assert root == 1 + 2j
