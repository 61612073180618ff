"""IR that was stored halfway through the schedule compiles like any other."""

import numpy as np
import pytest

import pyopt

PRODUCT = """
func.func @product(%a: tensor<70x900xf32>, %b: tensor<900x300xf32>) -> tensor<70x300xf32> {
  %zeros = arith.constant dense<0.0> : tensor<70x300xf32>
  %c = linalg.matmul ins(%a, %b : tensor<70x900xf32>, tensor<900x300xf32>) outs(%zeros : tensor<70x300xf32>) -> tensor<70x300xf32>
  %d = math.absf %c : tensor<70x300xf32>
  return %d : tensor<70x300xf32>
}"""
STEPS = ["select-kernels", "simplify-views", "plan-contractions", "tile-contractions", "pack-contractions"]


@pytest.mark.parametrize("last", STEPS[2:])
def test_a_stored_step_gives_the_right_values(last):
    module = pyopt.parse(PRODUCT)
    steps = [f"schedule-{step}" for step in STEPS[: STEPS.index(last) + 1]]
    pyopt.run_passes(module, ",".join(["convert-elementwise-to-linalg,schedule-tensors,bufferize-program", *steps]))
    assert "schedule.plan" in str(module)
    a, b = (np.random.default_rng(0).integers(-4, 5, shape).astype("f") for shape in ((70, 900), (900, 300)))
    assert np.array_equal(pyopt.jit(str(module)).product(a, b), np.abs(a @ b))
