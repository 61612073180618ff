"""After each step of deallocation, random programs give the same values and free each allocation exactly once."""

import numpy as np
import pytest
from transforms.bufferize.random_programs import BufferWriter, Writer
from transforms.deallocation.heap import run

import pyopt

FIRST = np.arange(16).reshape(4, 4)
SECOND = FIRST[::-1] * 3 + 1
BITS_AND_TRIPS = (0, 3), (1, 2), (1, 0)
OWNERSHIP, SIMPLIFY = "ownership-based-buffer-deallocation", "buffer-deallocation-simplification"
LOWER = "bufferization-lower-deallocations"
STEPS = [
    [OWNERSHIP, LOWER],
    [OWNERSHIP, SIMPLIFY, LOWER, "optimize-allocation-liveness"],
    [OWNERSHIP + "{private-function-dynamic-ownership}", "canonicalize", SIMPLIFY, f"func.func({LOWER})"],
]


def check(text, steps, wants_distinct=False):
    module = pyopt.parse(text)
    expected = [run(module, [FIRST, SECOND, *numbers])[0] for numbers in BITS_AND_TRIPS]
    for step in steps:
        pyopt.run_passes(module, step)
        for numbers, wanted in zip(BITS_AND_TRIPS, expected):
            values, leaks, are_owned, are_distinct = run(module, [FIRST, SECOND, *numbers])
            assert (values, leaks, are_owned) == (wanted, 0, True), step
            assert are_distinct or not wants_distinct


@pytest.mark.parametrize("seed", range(36))
def test_each_step(seed):
    check(BufferWriter(seed).program(), STEPS[seed % 3])


@pytest.mark.parametrize("seed", range(24))
def test_pipeline(seed):
    option = "{private-function-dynamic-ownership}" * (seed % 2)
    check(BufferWriter(seed).program(), ["buffer-deallocation-pipeline" + option], wants_distinct=True)


@pytest.mark.parametrize("seed", range(100, 124))
def test_pipeline_after_one_shot(seed):
    options = ["", " function-boundary-type-conversion=identity-layout-map", " copy-before-write"][seed % 3]
    pipeline = f"one-shot-bufferize{{bufferize-function-boundaries{options}}},buffer-deallocation-pipeline"
    check(Writer(seed).program(), [pipeline], wants_distinct=True)
