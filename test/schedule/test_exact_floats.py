"""With `exact_floats`, tuned code gives the bits that -O0 gives."""

import random

import numpy as np
import pytest
from schedule.test_against_numpy import CPUS, SEEDS, Case, contraction, elementwise, reduction, softmax

import pyopt


def assert_same_bits(text, calls, **options):
    plain, tuned = pyopt.jit(text, optimization=0), pyopt.jit(text, exact_floats=True, **options)
    rng = np.random.default_rng(0)
    for name, examples in calls.items():
        arguments = [
            np.asarray(rng.standard_normal(each.shape), each.dtype)
            if isinstance(each, np.ndarray) and each.dtype.kind == "f"
            else each
            for each in examples
        ]
        assert tuned[name](*arguments).tobytes() == plain[name](*arguments).tobytes(), name


def check(cases, **options):
    text = "".join(case.text(f"f{at}") for at, case in enumerate(cases))
    assert_same_bits(text, {f"f{at}": case.arrays for at, case in enumerate(cases)}, **options)


def sized(**sizes):
    case = Case(random.Random(0), "".join(sizes))
    case.sizes, case.dynamic = sizes, set()
    return case


def product(left, right, out, element="f32", flags="", **sizes):
    case = sized(**sizes)
    ins, init = [case.operand(left, element), case.operand(right, element)], case.operand(out, element)
    body = f"%t = arith.mulf %x0, %x1 {flags} : {element}\n%y = arith.addf %acc, %t {flags} : {element}"
    return case.finish(case.generic("".join(sizes), ins, init, body), None)


def pointwise(element, *ops):
    case = sized(i=203)
    lines = [f"%t{at + 1} = {op.replace('_', f'%t{at}')} : {element}" for at, op in enumerate(ops)]
    body = "\n".join([f"%t0 = math.absf %x0 : {element}", *lines, f"%y = arith.negf %t{len(ops)} : {element}"])
    ins = [case.operand("i", element), case.operand("i", element)]
    return case.finish(case.generic("i", ins, case.empty("i", element), body), None)


@pytest.mark.parametrize("seed", SEEDS)
def test_random_kernels(seed):
    rng = random.Random(seed)
    cases = [make(rng) for make in (contraction, contraction, elementwise, reduction, softmax) * 2]
    check(cases, cpu=CPUS[seed % len(CPUS)], threads=1 + seed % 3)


def test_sums_keep_their_order():
    cases = [
        product("mk", "kn", "mn", m=40, n=100, k=2100),  # Several cache blocks.
        product("mk", "nk", "mn", m=3, n=5, k=300),
        product("mk", "k", "m", m=30, k=300),
        product("k", "kn", "n", n=300, k=50),
        product("mkj", "jkn", "mn", m=20, n=40, k=300, j=7),
        product("mk", "kn", "mn", "f16", m=9, n=40, k=50),
        product("k", "k", "", flags="fastmath<fast>", k=300),
    ]
    check(cases, threads=2)


def test_each_op_rounds_by_itself():
    chain = ["arith.mulf _, %x1", "arith.addf _, %x0", "arith.divf _, %x1", "arith.subf _, %x0"]
    cases = [pointwise(element, *chain) for element in ("f16", "f32", "f64")]
    for function in ("exp", "log", "tanh", "erf", "rsqrt"):
        cases += [pointwise(element, f"math.{function} _", "arith.addf _, %x1") for element in ("f16", "f32")]
    check(cases)


def test_convolution():
    shapes = (1, 5, 12, 40), (19, 5, 3, 3), (1, 19, 10, 38)
    a, b, c = (f"tensor<{'x'.join(map(str, shape))}xf32>" for shape in shapes)
    text = f"""func.func @f(%a: {a}, %b: {b}, %c: {c}) -> {c} {{
      %r = linalg.conv_2d_nchw_fchw ins(%a, %b : {a}, {b}) outs(%c : {c}) -> {c}
      return %r : {c}
    }}"""
    assert_same_bits(text, {"f": [np.empty(shape, "f") for shape in shapes]}, threads=2)


@pytest.mark.parametrize("right", ["kn", "nk"])
def test_a_product_is_still_tiled_and_vectorized(right):
    module = pyopt.parse(product("mk", right, "mn", m=8, n=64, k=512).text("f"))
    options = {"target": "x86_64-linux-gnu", "cpu": "x86-64-v3", "exact_floats": True}
    pyopt.run_passes(module, "schedule-tensors,bufferize-program,schedule-buffers", **options)
    products = [op for op in module.walk() if op.name == "arith.mulf"]
    assert len(products) >= 8 and {str(op.result.type) for op in products} == {"vector<8xf32>"}
    assert not {op.name for op in module.walk()} & {"vector.contract", "vector.fma", "math.fma", "linalg.generic"}
