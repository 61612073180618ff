"""Vectorized convolutions and layouts, and split transfers, compute what NumPy does."""

import random

import numpy as np
import pytest

import pyopt

ANY = "!transform.any_op"
DTYPES = {"i8": np.int8, "i32": np.int32, "f32": np.float32}


def compiled(program, name, step, gone=True):
    """Runs a step on `%op`, which is the ops of that name."""
    module = pyopt.parse(f"""{program}
        module attributes {{transform.with_named_sequence}} {{
          transform.named_sequence @__transform_main(%root: {ANY} {{transform.readonly}}) {{
            %op = transform.structured.match ops{{["{name}"]}} in %root : ({ANY}) -> {ANY}
            %f = transform.structured.match ops{{["func.func"]}} in %root : ({ANY}) -> {ANY}
            {step}
            transform.yield
          }}
        }}""")
    pyopt.run_passes(module, "transform-interpreter,transform-erase-schedule")
    assert (name in str(module)) != gone
    return pyopt.jit(module, optimization=0).f


def vectorize(sizes=()):
    return f"transform.structured.vectorize %op {f'vector_sizes {list(sizes)}' * bool(sizes)} : {ANY}"


def children(options=""):
    return f"transform.structured.vectorize_children_and_apply_patterns %f {options} : ({ANY}) -> {ANY}"


def numbers(shape, element="f32"):
    return np.random.default_rng(sum(shape)).integers(-120, 120, shape).astype(DTYPES[element])


def shaped(shape, element="f32", kind="tensor"):
    return f"{kind}<{''.join(f'{size}x' for size in shape)}{element}>"


def unsigned_maximum(a, b):
    return np.maximum(a.view(np.uint32), b.view(np.uint32)).view(np.int32)


# The layouts of the image, the filter and the output, and how a pooling combines.
WINDOWS = {
    "conv_1d": ("w", "k", "w", None),
    "conv_1d_nwc_wcf": ("nwc", "kcf", "nwf", None),
    "conv_1d_ncw_fcw": ("ncw", "fck", "nfw", None),
    "depthwise_conv_1d_nwc_wc": ("nwc", "kc", "nwc", None),
    "depthwise_conv_1d_ncw_cw": ("ncw", "ck", "ncw", None),
    "pooling_nwc_sum": ("nwc", "k", "nwc", np.add),
    "pooling_nwc_min": ("nwc", "k", "nwc", np.minimum),
    "pooling_nwc_max_unsigned": ("nwc", "k", "nwc", unsigned_maximum),
    "pooling_ncw_max": ("ncw", "k", "ncw", np.maximum),
}


def check_window(name, step, stride, dilation, narrow, wide, dynamic=""):
    *layouts, pool = WINDOWS[name]
    sizes = {"n": 2, "w": 3, "c": 3, "f": 2, "k": 2}
    image_sizes = sizes | {"w": 2 * stride + dilation + 2}  # One more than is read.
    operands = list(zip(layouts, (image_sizes, sizes, sizes), (narrow, narrow, wide)))
    image, filter, init = (numbers([known[dim] for dim in dims], element) for dims, known, element in operands)
    a, b, c = (
        shaped(["?" if dim in dynamic else known[dim] for dim in dims], element) for dims, known, element in operands
    )
    steps = f"{{strides = dense<{stride}> : tensor<1xi64>, dilations = dense<{dilation}> : tensor<1xi64>}}"
    program = f"""func.func @f(%a: {a}, %b: {b}, %c: {c}) -> {c} {{
      %r = linalg.{name} {steps * (name != "conv_1d")} ins(%a, %b : {a}, {b}) outs(%c : {c}) -> {c}
      return %r : {c}
    }}"""
    expected, widened = init, (image.view(np.uint8) if pool is unsigned_maximum else image).astype(init.dtype)
    for tap in range(sizes["k"]):
        part = widened.take(np.arange(sizes["w"]) * stride + tap * dilation, layouts[0].index("w"))
        weights = filter.take(tap, layouts[1].index("k")).astype(init.dtype)
        formula = f"{layouts[0]},{layouts[1].replace('k', '')}->{layouts[2]}"
        expected = pool(expected, part) if pool else expected + np.einsum(formula, part, weights)
    np.testing.assert_array_equal(compiled(program, f"linalg.{name}", step)(image, filter, init), expected)


@pytest.mark.parametrize("name", WINDOWS)
@pytest.mark.parametrize(("stride", "dilation", "narrow", "wide"), [(1, 2, "i8", "i32"), (3, 1, "f32", "f32")])
def test_windows(name, stride, dilation, narrow, wide):
    if name == "conv_1d":
        stride = dilation = 1
    if "unsigned" in name:
        narrow, wide = "i8", "i32"
    check_window(name, vectorize() if stride == 1 else children(), stride, dilation, narrow, wide)


@pytest.mark.parametrize("stride", [1, 2])
def test_flat_depthwise(stride):
    check_window("depthwise_conv_1d_nwc_wc", children("{flatten_1d_depthwise_conv}"), stride, 2, "i8", "f32")


def test_dynamic_channels():
    check_window("depthwise_conv_1d_nwc_wc", vectorize([2, 3, 8, 2]), 2, 1, "i8", "i32", dynamic="c")


def packed(plain, dims, tiles, order, padding):
    for dim, tile in zip(dims, tiles):
        widths = [(0, -size % tile if at == dim else 0) for at, size in enumerate(plain.shape)]
        plain = np.pad(plain, widths, constant_values=padding)
        plain = plain.reshape(*plain.shape[:dim], -1, tile, *plain.shape[dim + 1 :])
        plain = np.moveaxis(plain, dim + 1, -1)
    return np.ascontiguousarray(plain.transpose(*order, *range(len(order), plain.ndim)))


@pytest.mark.parametrize("seed", range(6))
def test_pack_and_unpack(seed):
    rng = random.Random(seed)
    plain = numbers([rng.randint(2, 5) for _ in range(rng.randint(2, 3))])
    dims, order = rng.sample(range(plain.ndim), rng.randint(1, 2)), rng.sample(range(plain.ndim), plain.ndim)
    tiles = [rng.randint(2, 3) for _ in dims]
    blocks = packed(plain, dims, tiles, order, 0.5)
    sizes = [*(size + rng.randint(0, 1) for size in blocks.shape[: plain.ndim]), *tiles] * (seed % 3 > 0)
    unknown = ["?"] * plain.ndim
    a, b = map(shaped, (unknown, [*unknown, *tiles]) if seed % 3 == 2 else (plain.shape, blocks.shape))
    tiling = f"outer_dims_perm = {order} inner_dims_pos = {dims} inner_tiles = {tiles}"
    for name, padding, types, source, expected in (
        ("linalg.pack", "padding_value(%half : f32)", (a, b), plain, blocks),
        ("linalg.unpack", "", (b, a), blocks, plain),
    ):
        program = f"""func.func @f(%x: {types[0]}, %dest: {types[1]}) -> {types[1]} {{
          %half = arith.constant 0.5 : f32
          %r = {name} %x {padding} {tiling} into %dest : {types[0]} -> {types[1]}
          return %r : {types[1]}
        }}"""
        np.testing.assert_array_equal(compiled(program, name, vectorize(sizes))(source, 0 * expected), expected)


@pytest.mark.parametrize(
    ("rows", "step", "is_filled"),
    [(2, vectorize(), False), (2, vectorize([4, 4]), False), ("?", vectorize([4, 3]), False), ("?", children(), True)],
)
def test_insert_slice(rows, step, is_filled):
    part, whole = shaped([rows, 3]), shaped([4, 2, 6])
    program = f"""func.func @f(%x: {part}, %dest: {whole}, %n: index) -> {whole} {{
      %half = arith.constant 0.5 : f32
      %filled = linalg.fill ins(%half : f32) outs(%dest : {whole}) -> {whole}
      %r = tensor.insert_slice %x into {"%filled" if is_filled else "%dest"}[1, 1, 2]
        [{"%n" if rows == "?" else rows}, 1, 3] [1, 1, 1] : {part} into {whole}
      return %r : {whole}
    }}"""
    x, dest = numbers([2, 3]), numbers([4, 2, 6])
    expected = np.full_like(dest, 0.5) if is_filled else dest.copy()
    expected[1:3, 1, 2:5] = x
    np.testing.assert_array_equal(compiled(program, "tensor.insert_slice", step)(x, dest, 2), expected)


@pytest.mark.parametrize("strategy", ["vector-transfer", "linalg-copy"])
@pytest.mark.parametrize(("width", "shape"), [(3, ["?", "?"]), (4, [4, 5])])
def test_split_transfers(strategy, width, shape):
    memref, vector = shaped(shape, kind="memref"), shaped([2, width], kind="vector")
    program = f"""func.func @f(%from: {memref}, %to: {memref}, %i: index, %j: index) {{
      %half = arith.constant 0.5 : f32
      %v = vector.transfer_read %from[%i, %j], %half : {memref}, {vector}
      vector.transfer_write %v, %to[%j, %i] : {vector}, {memref}
      return
    }}"""
    step = f"""transform.apply_patterns to %f {{
      transform.apply_patterns.vector.split_transfer_full_partial split_transfer_strategy = "{strategy}"
    }} : {ANY}"""
    function, source = compiled(program, "scf.if", step, gone=False), numbers([4, 5])
    for i, j in np.ndindex(7, 7):
        result, expected = np.zeros_like(source), np.zeros((12, 12), np.float32)
        expected[j : j + 2, i : i + width] = np.pad(source, (0, 8), constant_values=0.5)[i : i + 2, j : j + width]
        function(source, result, i, j)
        np.testing.assert_array_equal(result, expected[:4, :5])
