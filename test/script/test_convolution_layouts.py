"""Rewritten convolutions and flattened elementwise ops compute what NumPy says."""

import random
import re

import numpy as np
import pytest
from script.layout_programs import (
    TYPES,
    after_passes,
    after_script,
    numbers,
    one_op,
    same,
    type_of,
)

CONVOLUTIONS = {
    "conv_2d_nhwc_hwcf": "nhwc,HWcf->nhwf",
    "conv_2d_nhwc_fhwc": "nhwc,fHWc->nhwf",
    "conv_2d_nchw_fchw": "nchw,fcHW->nfhw",
    "depthwise_conv_2d_nhwc_hwc": "nhwc,HWc->nhwc",
    "depthwise_conv_2d_nhwc_hwcm": "nhwc,HWcm->nhwcm",
}


def convolution(name, types, seed, zero_points=(), dynamic=False):
    """A program, its arguments and its result. The image may be larger than the windows need."""
    choose, subscripts = random.Random(f"{name}{seed}"), CONVOLUTIONS[name]
    image, filter, output = re.split(",|->", subscripts)
    sizes = {letter: choose.randint(1, 3) for letter in "hwHWcf"} | {"n": 1 + seed % 2, "m": 1}
    strides, dilations = ([choose.randint(1, 3) for _ in "hw"] for _ in range(2))
    reads = {
        axis: np.add.outer(np.arange(sizes[axis]) * stride, np.arange(sizes[axis.upper()]) * dilation)
        for axis, stride, dilation in zip("hw", strides, dilations)
    }
    extents = sizes | {axis: int(read.max()) + choose.randint(1, 2) for axis, read in reads.items()}
    x = numbers([extents[letter] for letter in image], types[0])
    w, y = (numbers([sizes[letter] for letter in each], dtype) for each, dtype in zip((filter, output), types))
    windows, weights = x.astype(y.dtype), w.astype(y.dtype)
    if zero_points:
        windows, weights = windows - zero_points[0], weights - zero_points[1]
    for axis in "wh":
        windows = windows.take(reads[axis], image.index(axis))
    expected = y + np.einsum(subscripts.replace("hw", "hHwW", 1), windows, weights)
    attrs = f"{{strides = dense<{strides}> : tensor<2xi64>, dilations = dense<{dilations}> : tensor<2xi64>}}"
    arrays = (x, w, *zero_points, y)
    return one_op(f"linalg.{name}{'_q' * bool(zero_points)} {attrs}", arrays, dynamic), arrays, expected


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", list(CONVOLUTIONS)[:4])
def test_img2col(name, seed):
    program, arrays, expected = convolution(name, TYPES[seed], seed)
    f = after_script(program, "S.convert_conv2d_to_img2col %op : (@) -> (@, @)", "collapse_shape", "conv_2d")
    same(f(*arrays), expected)


@pytest.mark.parametrize("seed", range(3))
def test_pack_a_convolution(seed):
    program, arrays, expected = convolution(list(CONVOLUTIONS)[seed], TYPES[seed], seed, dynamic=seed == 1)
    steps = "S.pack_greedily %op matmul_packed_sizes = [2, 4, 2] matmul_inner_dims_order = [2, 0, 1] : (@) -> @"
    same(after_script(program, steps, "linalg.unpack", "conv_2d")(*arrays), expected)


QUANTIZED = [(TYPES[0], ()), (TYPES[1], (np.int32(3), np.int32(-2)))]


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize(("types", "zero_points"), QUANTIZED)
def test_transpose_conv2d(types, zero_points, dynamic):
    program, arrays, expected = convolution("conv_2d_nhwc_fhwc", types, dynamic, zero_points, dynamic)
    same(after_script(program, "S.transpose_conv2d %op : (@) -> @", "nhwc_hwcf", "fhwc")(*arrays), expected)


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize(("types", "zero_points"), QUANTIZED)
def test_simplify_depthwise(types, zero_points, dynamic):
    program, arrays, expected = convolution("depthwise_conv_2d_nhwc_hwcm", types, dynamic, zero_points, dynamic)
    # The filter's type, which follows its name or the image's type, must show the multiplier.
    program = re.sub(r"((?:%a1: |>, )tensor<\?x\?x\?x)\?(?=x[if])", r"\g<1>1", program)
    same(after_passes(program, "simplify-depthwise-conv", "expand_shape", "hwcm")(*arrays), expected)


# Elementwise ops


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize("order", ["ijk", "kij"])
def test_flatten_recovers_the_indices(order, dynamic):
    a, scale, map = numbers((2, 3, 4), "int32"), np.int32(10), f"affine_map<(i, j, k) -> ({', '.join(order)})>"
    name = f"""linalg.generic {{indexing_maps = [{map}, affine_map<(i, j, k) -> ()>, {map}],
                                iterator_types = ["parallel", "parallel", "parallel"]}}"""
    steps = "".join(
        f"""%p{at} = linalg.index {at} : index
            %i{at} = arith.index_cast %p{at} : index to i32
            %m{at} = arith.muli %s{at}, %scale : i32
            %s{at + 1} = arith.addi %m{at}, %i{at} : i32\n"""
        for at in range(3)
    )
    body = f"{{ ^bb0(%s0: i32, %scale: i32, %out: i32): {steps} linalg.yield %s3 : i32 }}"
    f = after_script(one_op(name, (a, scale, a), dynamic, body), "S.flatten_elementwise %op : (@) -> @", "expand_shape")
    at = dict(zip(order, np.indices(a.shape, np.int32)))
    same(f(a, scale, a), a * 1000 + at["i"] * 100 + at["j"] * 10 + at["k"])


@pytest.mark.parametrize("name", ["linalg.sub", "linalg.elementwise kind=#linalg.elementwise_kind<sub>"])
def test_flatten_a_named_op(name):
    a, b = numbers((3, 4)), numbers((4, 3)).T.copy()
    f = after_script(one_op(name, (a, b, a)), "S.flatten_elementwise %op : (@) -> @", "sub.*tensor<12xf32>")
    same(f(a, b, a), a - b)


@pytest.mark.parametrize("dynamic", [False, True])
def test_fold_into_elementwise(dynamic):
    a, b = numbers((2, 3, 4), "int32"), numbers((3, 4, 2), "int32")
    ta, tb = type_of(a, dynamic), type_of(b, dynamic)
    program = f"""func.func @f(%a: {ta}, %b: {tb}) -> {tb} {{
      %t = linalg.transpose ins(%a : {ta}) outs(%b : {tb}) permutation = [1, 2, 0]
      %0 = linalg.elementwise kind=#linalg.elementwise_kind<sub> ins(%t, %b : {tb}, {tb}) outs(%b : {tb}) -> {tb}
      return %0 : {tb}
    }}"""
    f = after_passes(program, "linalg-fold-into-elementwise", "indexing_maps", "transpose")
    same(f(a, b), a.transpose(1, 2, 0) - b)
