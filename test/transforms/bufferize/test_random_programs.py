"""Random programs give the same values on buffers as on tensors, and free each allocation exactly once."""

import numpy as np
import pytest
from transforms.bufferize.buffer_model import Allocation, Buffer, Model
from transforms.bufferize.random_programs import Writer

import pyopt

FIRST = np.arange(16, dtype=np.int32).reshape(4, 4)
SECOND = FIRST[::-1] * 3 + 1
BITS_AND_TRIPS = (0, 3), (1, 2), (1, 0)


def borrowed():
    return [Buffer(array.copy(), Allocation(is_writable=False)) for array in (FIRST, SECOND)]


def check(text, pipeline):
    original, changed = pyopt.parse(text), pyopt.parse(text)
    pyopt.run_passes(changed, pipeline)
    for numbers in BITS_AND_TRIPS:
        reference, model = Model(original), Model(changed)
        expected = reference.call("main", [FIRST, SECOND, *numbers])
        results = model.call("main", [*borrowed(), *numbers])
        for result, wanted in zip(results, expected, strict=True):
            np.testing.assert_array_equal(result.read(), wanted)
        assert model.computed == reference.computed
        live = [allocation for allocation in model.allocations if allocation.is_live]
        assert sorted(map(id, live)) == sorted(id(result.allocation) for result in results), "only the results are left"


@pytest.mark.parametrize("seed", range(60))
def test_whole_program(seed):
    check(Writer(seed).program(), "bufferize-program")


@pytest.mark.parametrize("seed", range(200, 204))
def test_compiled(seed):
    text = Writer(seed).program()
    main = pyopt.jit(text).main
    for numbers in BITS_AND_TRIPS:
        results = main(FIRST, SECOND, *numbers)
        expected = Model(pyopt.parse(text)).call("main", [FIRST, SECOND, *numbers])
        for result, wanted in zip(results if isinstance(results, tuple) else [results], expected, strict=True):
            np.testing.assert_array_equal(result, wanted)
