"""Layers whose weights are constants and whose sums start from a bias, against NumPy."""

import random

import numpy as np
import pytest
from schedule.test_against_numpy import CPUS, DTYPES, SEEDS, Case, check

import pyopt


def constant(case, letters, element):
    """The operand, and its numbers."""
    numbers = np.random.default_rng(case.rng.getrandbits(32)).integers(-4, 5, [case.sizes[c] for c in letters])
    data = np.asarray(numbers, DTYPES[element]).tobytes().hex()
    return (case.define(f'arith.constant dense<"0x{data}"> : {case.type(letters, element)}'), letters, element), numbers


def layer(rng):
    batch, m, k = rng.choice(["", "", "b"]), rng.choice(["m", "m", "lm", ""]), rng.choice(["k", "k", "jk"])
    case = Case(rng, "m")
    sizes = {"b": [2], "l": [3], "j": [3], "m": [0, 1, 2, 7, 20], "k": [5, 64, 301, 1200], "n": [16, 50, 96, 200]}
    case.sizes = {letter: rng.choice(sizes[letter]) for letter in batch + m + k + "n"}
    element, total = rng.choice([("f32", "f32")] * 3 + [("f64", "f64"), ("i8", "i32")])
    x, (w, weights) = case.operand(batch + m + k, element), constant(case, case.shuffled(batch + k + "n"), element)
    out = batch + m + "n"
    expected = np.einsum(f"{x[1]},{w[1]}->{out}", case.arrays[0].astype("d"), weights)
    bias = case.operand(rng.choice(["n", "n", out[0], out]), total)
    expected = expected + case.arrays[-1].reshape([case.sizes[c] if c in bias[1] else 1 for c in out])
    init = case.generic(out, [bias], case.empty(out, total), f"%y = arith.bitcast %x0 : {total} to {total}")
    maps, operands = case.operands(batch + m + "n" + k, [x, w], init)
    result = case.define(f"linalg.contract indexing_maps = {maps} {operands} -> {case.type(out, total)}"), out, total
    if total != "i32" and rng.random() < 0.5:
        body = f"%t = math.tanh %x0 : {total}\n%y = arith.addf %x0, %t : {total}"
        result, expected = case.generic(out, [result], case.empty(out, total), body), expected + np.tanh(expected)
    return case.finish(result, expected)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("cpu", "threads"), list(zip(CPUS, (2, 1))))
def test_layers(cpu, threads, seed):
    rng = random.Random(f"{cpu} {seed}")
    check([layer(rng) for _ in range(5)], cpu=cpu, threads=threads)


@pytest.mark.parametrize(
    ("name", "filter", "rule"),
    [
        ("conv_2d_nhwc_hwcf", (3, 3, 64, 64), "hwcrs,rscf->hwf"),
        ("depthwise_conv_2d_nhwc_hwc", (3, 3, 64), "hwcrs,rsc->hwc"),
    ],
)
def test_convolutions(name, filter, rule):
    rng = np.random.default_rng(0)
    x, w, bias = (rng.integers(-4, 5, shape).astype("f") for shape in ((1, 16, 16, 64), filter, 64))
    image, weights, out = (
        "tensor<1x16x16x64xf32>",
        f"tensor<{'x'.join(map(str, filter))}xf32>",
        "tensor<1x14x14x64xf32>",
    )
    compiled = pyopt.jit(f"""func.func @f(%x: {image}, %bias: tensor<64xf32>) -> {out} {{
      %w = arith.constant dense<"0x{w.tobytes().hex()}"> : {weights}
      %empty = tensor.empty() : {out}
      %init = linalg.broadcast ins(%bias : tensor<64xf32>) outs(%empty : {out}) dimensions = [0, 1, 2]
      %y = linalg.{name} ins(%x, %w : {image}, {weights}) outs(%init : {out}) -> {out}
      return %y : {out}
    }}""")
    windows = np.lib.stride_tricks.sliding_window_view(x[0], (3, 3), (0, 1))
    np.testing.assert_allclose(compiled.f(x, bias)[0], np.einsum(rule, windows, w) + bias, atol=0.02)
