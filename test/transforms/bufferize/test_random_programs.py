"""Random programs give the same values on buffers as on tensors, and free each allocation exactly once."""

import numpy as np
import pytest
from transforms.bufferize.buffer_model import Allocation, Buffer, Model
from transforms.bufferize.random_programs import BufferWriter, Writer

import pyopt

FIRST = np.arange(16, dtype=np.int32).reshape(4, 4)
SECOND = FIRST[::-1] * 3 + 1
BITS_AND_TRIPS = (0, 3), (1, 2), (1, 0)
ONE_SHOT = "one-shot-bufferize{bufferize-function-boundaries%s},buffer-deallocation-pipeline"


def borrowed(is_writable=False):
    return [Buffer(array.copy(), Allocation(is_writable)) for array in (FIRST, SECOND)]


def check(text, pipeline, may_write_arguments=False):
    original, changed = pyopt.parse(text), pyopt.parse(text)
    pyopt.run_passes(changed, pipeline)
    for numbers in BITS_AND_TRIPS:
        is_on_buffers = "memref" in text
        reference, model = Model(original), Model(changed)
        expected = reference.call("main", [*(borrowed() if is_on_buffers else (FIRST, SECOND)), *numbers])
        results = model.call("main", [*borrowed(may_write_arguments), *numbers])
        for result, wanted in zip(results, expected, strict=True):
            np.testing.assert_array_equal(result.read(), wanted.read() if is_on_buffers else wanted)
        assert model.computed == reference.computed
        live = [allocation for allocation in model.allocations if allocation.is_live]
        assert sorted(map(id, live)) == sorted(id(result.allocation) for result in results), "only the results are left"


@pytest.mark.parametrize("seed", range(60))
def test_whole_program(seed):
    check(Writer(seed).program(), "bufferize-program")


@pytest.mark.parametrize("seed", range(100, 130))
def test_one_shot_then_deallocation(seed):
    options = ["", " function-boundary-type-conversion=identity-layout-map", " copy-before-write"][seed % 3]
    check(Writer(seed).program(), ONE_SHOT % options, may_write_arguments=True)


@pytest.mark.parametrize("seed", range(40))
def test_deallocation_of_handwritten_buffers(seed):
    check(BufferWriter(seed).program(), "buffer-deallocation-pipeline")


@pytest.mark.parametrize("seed", range(200, 204))
def test_compiled(seed):
    text = Writer(seed).program()
    main = pyopt.jit(text).main
    for numbers in BITS_AND_TRIPS:
        results = main(FIRST, SECOND, *numbers)
        expected = Model(pyopt.parse(text)).call("main", [FIRST, SECOND, *numbers])
        for result, wanted in zip(results if isinstance(results, tuple) else [results], expected, strict=True):
            np.testing.assert_array_equal(result, wanted)
