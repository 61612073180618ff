"""The parts of an op give what the whole one gives."""

import pytest
from script.kernels import assert_refused, assert_same_values, generic, named, weighted
from script.test_values import ANY, step, tile

import pyopt

PARAM = "!transform.param<i64>"
MATMUL = (23, 5), (5, 4), (23, 4)
STATIC, DYNAMIC = named("linalg.matmul", *MATMUL), named("linalg.matmul", *MATMUL, dynamic=range(3))
WINDOW = (21,), (3,), (10,)
WINDOW_BODY = "%p = arith.mulf %x0, %x1 : f32\n" + weighted(0, "%p")


def rows(*counts):
    return [((count, 5), (5, 4), (count, 4)) for count in counts]


def split(after, dimension=0, kind=None, more=""):
    types = f"{ANY}, {kind}" if kind else ANY
    return f"%parts = transform.structured.split %op after {after} {{dimension = {dimension}{more}}} : {types}"


def choose(name, count, kind, options):
    return f"%sizes:{count} = transform.structured.{name} %op {{{options}}} : ({ANY}) -> {kind}"


def tile_by(target, size, kind):
    return f"transform.structured.tile_using_for {target} tile_sizes [{size}] : ({ANY}, {kind}) -> ({ANY}, {ANY})"


def multisize(kind, options):
    return [
        choose("multitile_sizes", 3, kind, f"dimension = 0, {options}"),
        split("%sizes#2", kind=kind),
        f"%low, %high = transform.split_handle %parts : ({ANY}) -> ({ANY}, {ANY})",
        tile_by("%low", "%sizes#0", kind),
        tile_by("%high", "%sizes#1", kind),
    ]


def continuous(kind, size):
    return [
        choose("continuous_tile_sizes", 2, kind, f"dimension = 0, target_size = {size}"),
        split("%sizes#1", kind=kind, more=", multiway"),
        f"""transform.foreach %parts, %sizes#0 with_zip_shortest : {ANY}, {kind} {{
        ^bb0(%part: {ANY}, %size: {kind}):
          {tile_by("%part", "%size", kind)}
        }}""",
    ]


@pytest.mark.parametrize("dimension", range(3))
@pytest.mark.parametrize("point", [0, 3, 50])
def test_split(point, dimension):
    assert_same_values(STATIC, [split(point, dimension)], "linalg.matmul", MATMUL)
    assert_same_values(DYNAMIC, [split(point, dimension)], "matmul.*matmul", *rows(23, 3, 0))


@pytest.mark.parametrize("dynamic", [(), (0, 1, 2)])
@pytest.mark.parametrize(("point", "dimension"), [(0, 0), (4, 0), (10, 0), (0, 1), (1, 1), (3, 1)])
@pytest.mark.parametrize("subscript", ["i * 2 + j", "i + j * 5", "i + 1"])
def test_window_with_positions(subscript, point, dimension, dynamic):
    """One part may be empty, and then must not reach outside the operands."""
    program = generic([subscript, "j", "i"], "pr", WINDOW_BODY, *WINDOW, dynamic=dynamic)
    assert_same_values(program, [split(point, dimension)], "linalg.generic", WINDOW)


@pytest.mark.parametrize("dynamic", [(), (0, 1, 2)])
@pytest.mark.parametrize(
    "steps",
    [
        [split(0)],
        [split(3)],
        tile("", [5], "tile_using_forall", keyword="num_threads")[1:],
        [step("%r:4 = tile_reduction_using_forall %op by num_threads = [0, 5]", 4)],
    ],
)
@pytest.mark.parametrize(("stride", "size"), [(1, 4), (4, 10)])
def test_empty_window_stays_inside(stride, size, steps, dynamic):
    shapes = (size,), (2,), (3,)
    program = generic([f"i * {stride} + j", "j", "i"], "pr", WINDOW_BODY, *shapes, dynamic=dynamic)
    assert_same_values(program, steps, "linalg.generic", shapes)


def test_multisize():
    assert_same_values(STATIC, multisize(PARAM, "target_size = 5"), "tensor<4x4xf32>.*tensor<5x4xf32>", MATMUL)
    assert_same_values(STATIC, multisize(ANY, "target_size = 5"), "scf.for.*scf.for", MATMUL)
    assert_same_values(DYNAMIC, multisize(ANY, "target_size = 7, divisor = 2"), "cf.assert", *rows(2, 8, 22, 30))


@pytest.mark.parametrize(("count", "message"), [(23, "could not compute"), (1, "too short"), (0, "too short")])
def test_multisize_checks_the_size_when_it_runs(count, message):
    with pytest.raises(pyopt.Error, match=message):
        assert_same_values(DYNAMIC, multisize(ANY, "target_size = 7, divisor = 2"), "cf.assert", *rows(count))


@pytest.mark.parametrize("size", [1, 6, 8, 40])
def test_continuous(size):
    assert_same_values(STATIC, continuous(PARAM, size), "^(?!.*affine.min)", MATMUL)
    assert_same_values(STATIC, continuous(ANY, size), "scf.for", MATMUL)
    assert_same_values(DYNAMIC, continuous(ANY, size), "scf.for", *rows(0, 1, 23, 48))


def test_scalarize():
    steps = [step("%tile = scalarize %op")]
    assert_same_values(named("linalg.matmul", *MATMUL, dynamic=[0]), steps, "tensor<1x1xf32>, tensor<1x4xf32>", MATMUL)
    assert_same_values(STATIC, steps, "^(?!.*scf.for)", MATMUL)


@pytest.mark.parametrize(
    ("program", "steps", "reason"),
    [
        (STATIC, [split(2, 3)], "no loop #3"),
        (STATIC, [split(2, -1)], "no loop #-1"),
        (named("linalg.matmul", *rows(0)[0]), [split(2, 1)], "no elements"),
        (STATIC, [split(-2)], "negative"),
        (STATIC, [split("%op", kind=ANY)], "single index-typed result"),
        (generic(["3 - i", "i"], "p", weighted(0), (4,), (4,)), [split(2)], "cannot be split"),
        (named("linalg.softmax", (4,), (4,), attrs="dimension(0)"), [split(2)], "a structured op"),
        (STATIC, multisize(PARAM, "target_size = 0"), "positive target_size"),
        (STATIC, multisize(PARAM, "target_size = 4, divisor = 0"), "positive divisor"),
        (STATIC, multisize(ANY, "target_size = 4, divisor = 2"), "cover a loop of 23"),
        (STATIC, multisize(ANY, "target_size = 4, divisor = 46"), "cover a loop of 23"),
        (STATIC, multisize("!transform.param<i3>", "target_size = 5"), "do not fit"),
        (DYNAMIC, multisize(PARAM, "target_size = 4"), "dynamic size"),
        (DYNAMIC, continuous(PARAM, 4), "dynamic size"),
        (STATIC, continuous(PARAM, -4), "positive target_size"),
    ],
)
def test_refusals(program, steps, reason):
    assert_refused(program, steps, reason)
