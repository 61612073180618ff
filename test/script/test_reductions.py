"""A reduction in parts gives what the whole one gives."""

import numpy as np
import pytest
from script.kernels import assert_refused, assert_same_values, generic, named, target_of, weighted
from script.test_values import compiled, numbers, step

SUM = "%new = arith.addf %x0, %old : f32"
MATMUL = (3, 12), (12, 5), (3, 5)
WINDOW = (25,), (12,), (7,)
PRODUCT = "%p = arith.mulf %x0, %x1 : f32\n" + weighted(1, "%p")


def in_parts(loop, options):
    return [step(f"%r:4 = tile_reduction_using_{loop} %op {options}", 4)]


def split(options):
    return [step(f"%r:4 = split_reduction %op {{{options}}}", 4)]


@pytest.mark.parametrize("dynamic", [(), (0,), (2,), (0, 1, 2)])
@pytest.mark.parametrize(
    ("loop", "sizes"),
    [("for", "tile_sizes = [0, 0, 5]"), ("forall", "tile_sizes = [0, 0, 5]"), ("forall", "num_threads = [0, 0, 7]")],
)
def test_matmul(loop, sizes, dynamic):
    others = [((1, 1), (1, 1), (1, 1)), ((2, 0), (0, 3), (2, 3))] if len(dynamic) == 3 else []
    program = named("linalg.matmul", *MATMUL, dynamic=dynamic)
    assert_same_values(program, in_parts(loop, f"by {sizes}"), f"scf.{loop} .*linalg.reduce", MATMUL, *others)


@pytest.mark.parametrize(
    ("loop", "options"),
    [
        ("for", "by tile_sizes = [2, 0, 4]"),
        ("for", "reduction_dims = [2, 0] by tile_sizes = [2, 0, 4]"),
        ("for", "reduction_dims = [0] by tile_sizes = [2, 0, 4]"),
        ("for", "by tile_sizes = [9]"),
        ("forall", "reduction_dims = [2, 0] by tile_sizes = [2, 0, 4]"),
        ("forall", "reduction_dims = [2, 0] by num_threads = [4, 0, 2]"),
        ("forall", "by tile_sizes = [0, 0, 1]"),
    ],
)
def test_two_loops_with_positions(loop, options):
    shapes = (5, 3, 7), (2, 3)
    program = generic(["i, j, k", "1, j"], "rpr", weighted(2), *shapes)
    assert_same_values(program, in_parts(loop, options), "linalg.reduce", shapes)


@pytest.mark.parametrize(
    "steps",
    [
        in_parts("for", "by tile_sizes = [0, 5]"),
        in_parts("forall", "by num_threads = [0, 5]"),
        split("split_factor = 3"),
        split("split_factor = 3, insert_split_dimension = 1, use_alloc"),
        split("split_factor = 4, inner_parallel"),
        split("split_factor = 4, use_scaling_algorithm"),
        split("split_factor = 12, insert_split_dimension = 1, use_scaling_algorithm, use_alloc"),
    ],
)
@pytest.mark.parametrize("dynamic", [(), (0, 2)])
def test_window_with_positions(steps, dynamic):
    program = generic(["i * 2 + j", "j", "i"], "pr", PRODUCT, *WINDOW, dynamic=dynamic)
    assert_same_values(program, steps, "linalg.fill", WINDOW)


@pytest.mark.parametrize("options", ["", ", inner_parallel", ", use_scaling_algorithm"])
@pytest.mark.parametrize("position", range(3))
def test_split_matmul(position, options):
    steps = split(f"split_factor = 4, insert_split_dimension = {position}{options}")
    assert_same_values(named("linalg.matmul", *MATMUL, dynamic=(0, 2)), steps, "linalg.fill", MATMUL)


@pytest.mark.parametrize(
    ("combiner", "identity"),
    [
        ("mulf %x0, %old", "1.0"),
        ("maximumf %x0, %old", "0xFF800000"),
        ("minimumf %x0, %old fastmath<ninf>", "3.40282347E"),
        ("maxnumf %x0, %old", "0xFFC00000"),
        ("maxnumf %x0, %old fastmath<nnan>", "0xFF800000"),
        ("minnumf %x0, %old fastmath<fast>", "3.40282347E"),
    ],
)
def test_identities(combiner, identity):
    program = generic(["i, j", "j"], "rp", f"%new = arith.{combiner} : f32", (3, 8), (8,))
    assert_same_values(program, in_parts("for", "by tile_sizes = [4]"), f"constant {identity}", [(3, 8), (8,)])


@pytest.mark.parametrize("loop", ["for", "forall"])
def test_two_outputs(loop):
    program = """func.func @f(%a: tensor<?xi32>, %s: tensor<i32>, %m: tensor<i32>) -> (tensor<i32>, tensor<i32>) {
      %r:2 = linalg.reduce ins(%a, %a : tensor<?xi32>, tensor<?xi32>) outs(%s, %m : tensor<i32>, tensor<i32>)
        dimensions = [0] (%x: i32, %y: i32, %sum: i32, %most: i32) {
          %0 = arith.addi %sum, %x overflow<nsw> : i32
          %1 = arith.maxsi %y, %most : i32
          linalg.yield %0, %1 : i32, i32
        }
      return %r#0, %r#1 : tensor<i32>, tensor<i32>
    }"""
    steps = [target_of("%0 = linalg.reduce"), step(f"%r:6 = tile_reduction_using_{loop} %op by tile_sizes = [4]", 6)]
    terms = numbers(11).astype(np.int32) - 5
    f = compiled(program, steps, "^(?!.*nsw)")
    assert [*f(terms, np.array(100, np.int32), np.array(-20, np.int32))] == [100 + terms.sum(), terms.max()]


ROWS = ["i, j", "i"], "pr"
SHAPES = (4, 6), (4,)
ROW_SUMS = generic(*ROWS, SUM, *SHAPES)
TOTAL = generic(["i, j", ""], "rr", SUM, (4, 6), ())
ON_BUFFERS = """func.func @f(%a: memref<8xf32>, %b: memref<f32>) {
  // %0 = linalg.dot
  linalg.dot ins(%a, %a : memref<8xf32>, memref<8xf32>) outs(%b : memref<f32>)
  return
}"""


@pytest.mark.parametrize(
    ("program", "steps", "reason"),
    [
        (ROW_SUMS, in_parts("for", "by tile_sizes = [2, 2]"), "each parallel loop"),
        (ROW_SUMS, in_parts("for", "by tile_sizes = []"), "at least one"),
        (ROW_SUMS, in_parts("for", "by tile_sizes = [0, -2]"), "negative"),
        (ROW_SUMS, in_parts("for", "by tile_sizes = [0, 2, 2]"), "too many"),
        (ROW_SUMS, in_parts("for", "reduction_dims = [7] by tile_sizes = [0, 2]"), "among the reduction loops"),
        (ROW_SUMS, in_parts("forall", "by tile_sizes = [0, 2] mapping = [1, 2]"), "a mapping for each"),
        (ROW_SUMS, [step("%r:5 = tile_reduction_using_for %op by tile_sizes = [0, 2]", 5)], "expected 4 results"),
        (TOTAL, in_parts("forall", "reduction_dims = [0] by tile_sizes = [2, 2]"), "race"),
        (generic(*ROWS, "%new = arith.subf %x0, %old : f32", *SHAPES), split("split_factor = 2"), "identity"),
        (generic(*ROWS, "%new = arith.addf %old, %old : f32", *SHAPES), split("split_factor = 2"), "identity"),
        (generic(["i, j", "j"], "pr", SUM, (4, 6), (6,)), in_parts("for", "by tile_sizes = [0, 2]"), "is indexed"),
        (ON_BUFFERS, in_parts("for", "by tile_sizes = [2]"), "on tensors"),
        (ON_BUFFERS, split("split_factor = 2"), "on tensors"),
        (generic(*ROWS, SUM, (0, 6), (0,)), in_parts("for", "by tile_sizes = [0, 2]"), "no elements"),
        (generic(*ROWS, SUM, (4, 0), (4,)), in_parts("forall", "by num_threads = [0, 2]"), "no elements"),
        (ROW_SUMS, split("split_factor = 1"), "greater than 1"),
        (ROW_SUMS, split("split_factor = 4"), "multiple of 4"),
        (generic(*ROWS, SUM, *SHAPES, dynamic=[0]), split("split_factor = 2"), "static size"),
        (ROW_SUMS, split("split_factor = 2, insert_split_dimension = 2"), "no position"),
        (ROW_SUMS, split("split_factor = 2, inner_parallel, use_scaling_algorithm"), "at most one"),
        (TOTAL, split("split_factor = 2"), "single reduction"),
        (named("linalg.exp", (4,), (4,)), split("split_factor = 2"), "expected a reduction"),
    ],
)
def test_refusals(program, steps, reason):
    assert_refused(program, steps, reason)


@pytest.mark.parametrize("steps", [in_parts("for", "by tile_sizes = [0, 2]"), split("split_factor = 2")])
def test_exact_floats_keep_their_order(steps):
    assert_refused(ROW_SUMS, steps, "exact-floats", exact_floats=True)
