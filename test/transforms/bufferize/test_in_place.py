"""`-one-shot-bufferize` keeps the values of random programs, in whichever order it decides."""

import numpy as np
import pytest
from transforms.bufferize.buffer_model import Allocation, Buffer, Model
from transforms.bufferize.random_programs import Writer

import pyopt

FIRST = np.arange(16, dtype=np.int32).reshape(4, 4)
ARGUMENTS = FIRST, FIRST[::-1] * 3 + 1
VARIANTS = [
    "analysis-heuristic=bottom-up",
    "analysis-heuristic=top-down",
    "analysis-heuristic=bottom-up-from-terminators",
    "analysis-heuristic=fuzzer analysis-fuzzer-seed=7",
    "no-analysis-func-filter=helper0",
]


@pytest.mark.parametrize("seed", range(40))
def test_values(seed):
    text = Writer(seed).program()
    original, changed = pyopt.parse(text), pyopt.parse(text)
    pyopt.run_passes(changed, f"one-shot-bufferize{{bufferize-function-boundaries {VARIANTS[seed % len(VARIANTS)]}}}")
    for numbers in (0, 3), (1, 2), (1, 0):
        reference, model = Model(original), Model(changed)
        expected = reference.call("main", [*ARGUMENTS, *numbers])
        results = model.call("main", [*(Buffer(array.copy(), Allocation(True)) for array in ARGUMENTS), *numbers])
        for result, wanted in zip(results, expected, strict=True):
            np.testing.assert_array_equal(result.read(), wanted)
        assert model.computed == reference.computed


@pytest.mark.parametrize("heuristic", ["bottom-up", "top-down", "fuzzer"])
def test_a_long_chain_stays_in_place(heuristic):
    updates = "\n".join(f"%t{at + 1} = tensor.insert %x into %t{at}[%i] : tensor<4xf32>" for at in range(1500))
    signature = "(%t0: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32>"
    module = pyopt.parse(f"func.func @f{signature} {{ {updates} return %t1500 : tensor<4xf32> }}")
    pyopt.run_passes(module, f"one-shot-bufferize{{bufferize-function-boundaries analysis-heuristic={heuristic}}}")
    assert "memref.alloc" not in str(module)
