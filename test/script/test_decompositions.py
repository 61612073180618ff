"""Convolutions and softmax give the same values in their other forms."""

import pytest
from script.kernels import assert_refused, assert_same_values, named
from script.test_values import match, step, tile

CONVOLUTION = "linalg.conv_2d_nhwc_fhwc"
STEPS = "{strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[3, 2]> : tensor<2xi64>}"
DECOMPOSE = [step("%flat = decompose %op")]


def winograd(fmr):
    return [step(f"%new = winograd_conv2d %op {{fmr = {fmr} : i32}}")]


def spell_out(*kinds):
    names = [(kind, f"linalg.winograd_{kind}_transform") for kind in kinds]
    return [
        line
        for kind, name in names
        for line in (match(f"%{kind}", name), step(f"%{kind}s = decompose_winograd_op %{kind}"))
    ]


@pytest.mark.parametrize("spelled", [(), ("filter", "input", "output"), ("input",)])
@pytest.mark.parametrize(
    ("fmr", "window", "spare"),
    [(0, (3, 3), 0), (0, (1, 3), 0), (0, (3, 1), 5), (1, (3, 3), 0), (1, (3, 1), 0), (2, (5, 5), 1), (2, (1, 5), 0)],
)
def test_winograd(fmr, window, spare, spelled):
    """With `spare`, the images are larger than the convolution needs."""
    shapes = (2, 4 + window[0] + spare, 3 + window[1], 2), (3, *window, 2), (2, 5, 4, 3)
    steps = winograd(fmr) + spell_out(*spelled)
    assert_same_values(named(CONVOLUTION, *shapes), steps, "linalg.batch_matmul", shapes, tolerance=0.01)


@pytest.mark.parametrize(
    ("kind", "shapes", "sizes"),
    [
        ("filter", [(3, 3, 3, 5), (6, 6, 5, 3)], (2, 0, 0, 2)),
        ("input", [(2, 14, 10, 3), (6, 6, 3, 2, 2, 3)], (0, 0, 2, 1, 1, 2)),
        ("input", [(1, 4, 10, 3), (1, 6, 4, 2, 1, 3)], (0, 0, 2, 1, 0, 2)),
        ("output", [(6, 6, 3, 2, 2, 3), (2, 12, 8, 3)], (0, 0, 2, 1, 1, 2)),
        ("output", [(6, 1, 3, 4, 1, 3), (1, 12, 4, 3)], (0, 0, 2, 2, 0, 2)),
    ],
)
def test_partial_winograd_tiles(kind, shapes, sizes):
    name = f"linalg.winograd_{kind}_transform"
    steps = [*tile(name, sizes)[1:], step("%loops = decompose_winograd_op %tiled#0")]
    assert_same_values(named(name, *shapes, attrs="fmr(F_4_3)"), steps, "linalg.matmul", shapes, tolerance=0.01)


@pytest.mark.parametrize("is_row", [False, True])
@pytest.mark.parametrize(
    ("name", "layouts", "flat"),
    [
        ("conv_2d", "hw hw hw", "conv_1d"),
        ("conv_2d_nhwc_hwcf", "1hw2 hw23 1hw3", "conv_1d_nwc_wcf"),
        ("conv_2d_nchw_fchw", "12hw 32hw 13hw", "conv_1d_ncw_fcw"),
        ("depthwise_conv_2d_nhwc_hwc", "1hw2 hw2 1hw2", "depthwise_conv_1d_nwc_wc"),
        ("pooling_nhwc_min", "1hw2 hw 1hw2", "pooling_nwc_min"),
        ("pooling_nchw_sum", "12hw hw 12hw", "pooling_ncw_sum"),
    ],
)
def test_one_row_or_column(name, layouts, flat, is_row):
    """The input has two rows or columns, of which the op reads one."""
    sizes = [dict(zip("hw" if is_row else "wh", each)) for each in ((2, 12), (1, 2), (1, 3))]
    shapes = [[size.get(letter) or int(letter) for letter in layout] for layout, size in zip(layouts.split(), sizes)]
    program = named(f"linalg.{name}", *shapes, attrs="" if name == "conv_2d" else STEPS, dynamic=[0])
    assert_same_values(program, DECOMPOSE, f"linalg.{flat} ", shapes)


def test_softmax():
    program = named("linalg.softmax", (3, 4), (3, 4), attrs="dimension(0)", dynamic=[0, 1])
    assert_same_values(program, [step("%last = decompose_interface %op")], "math.exp", [(3, 4)] * 2, tolerance=1e-6)


SHAPES = (1, 12, 12, 1), (1, 3, 3, 1), (1, 2, 2, 1)
PLAIN = named(CONVOLUTION, *SHAPES)
COLUMNS = named("linalg.winograd_input_transform", (1, 5, 10, 3), (1, 6, 5, 2, 1, 3), attrs="fmr(F_4_3)")


@pytest.mark.parametrize(
    ("program", "steps", "reason"),
    [
        (PLAIN, winograd(2), "filter of 5x5"),
        (PLAIN.replace("f32", "i32"), winograd(0), "floats"),
        (named(CONVOLUTION, *SHAPES, dynamic=[0]), winograd(0), "static"),
        (named(CONVOLUTION, *SHAPES, attrs=STEPS), winograd(0), "strides and dilations"),
        (named("linalg.exp", (4,), (4,)), winograd(0), "conv_2d_nhwc_fhwc"),
        (PLAIN, [step("%loops = decompose_winograd_op %op")], "a Winograd transform"),
        (COLUMNS.replace("f32", "i32"), [step("%loops = decompose_winograd_op %op")], "floats"),
        (COLUMNS, tile("", (0, 0, 2))[1:], "cannot be tiled"),
        (PLAIN, DECOMPOSE, "1-D form"),
        (named("linalg.conv_2d", (3, 3), (1, 2), (2, 1)), DECOMPOSE, "size 1 in one direction"),
        (PLAIN, [step("%last = decompose_interface %op")], "a decomposable op"),
    ],
)
def test_refusals(program, steps, reason):
    assert_refused(program, steps, reason)


def test_exact_floats_keep_their_convolution():
    assert_refused(PLAIN, winograd(0), "exact-floats", exact_floats=True)
