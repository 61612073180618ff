"""Random transfers, with permutations, broadcasts, masks, strides and lanes out of bounds, move the right elements."""

from random import Random

import numpy as np
import pytest
from transforms.vector.programs import Case, affine_map, check, element_of, random_array, type_of, value_type

from pyopt.transforms.vector.transfer_permutation import TRANSFER_PERMUTATION_PATTERNS
from pyopt.transforms.vector.transfer_to_loads import lower_transfer


class Transfer:
    """On `%view`, which is all of `%base_memory` or every other element along its last dimension."""

    def __init__(self, random, may_broadcast):
        rank, self.step = random.randint(1, 3), random.choice([1, 1, 2])
        shape = [random.randint(2, 4) for _ in range(rank)]
        element = random.choice(["i1", "i16", "f32"])
        self.base = random_array(random, [*shape[:-1], shape[-1] * self.step], element)
        self.along = random.sample(range(rank), random.randint(1, rank))
        if may_broadcast and random.random() < 0.4:
            self.along = self.along[random.randint(0, 1) :]
            self.along.insert(random.randint(0, len(self.along)), None)
        self.start = np.array([random.randrange(size) for size in shape], np.int32)
        self.vector = random_array(random, [random.randint(1, 4) for _ in self.along], element)
        self.dims = sorted(dim for dim in self.along if dim is not None)
        self.is_masked = random.random() < 0.5
        mask_shape = [self.vector.shape[self.along.index(dim)] for dim in self.dims] or [1]
        self.mask = random_array(random, mask_shape, "i1") | (not self.is_masked)
        fits = [dim is None or self.start[dim] + size <= shape[dim] for dim, size in zip(self.along, self.vector.shape)]
        in_bounds = ", ".join("true" if each and random.random() < 0.7 else "false" for each in fits)
        self.attributes = f"{{in_bounds = [{in_bounds}], permutation_map = {affine_map(rank, self.along)}}}"
        self.place = f"%view[{', '.join(random.choice([f'%at#{dim}', f'%k{dim}']) for dim in range(rank))}]"

        strides = [stride // self.base.itemsize for stride in self.base[..., :: self.step].strides]
        self.view_type = type_of(self.base[..., :: self.step], "memref")[:-1] + f", strided<{strides}>>"
        box = f"{[0] * rank} {shape} {[1] * (rank - 1) + [self.step]}"
        self.setup = "".join(f"%k{dim} = arith.constant {at} : index\n" for dim, at in enumerate(self.start))
        self.setup += f"""
            %view = memref.subview %base_memory{box} : {type_of(self.base, "memref")} to {self.view_type}
            %indices = arith.index_cast %start : {type_of(self.start)} to vector<{rank}xindex>
            %at:{rank} = vector.to_elements %indices : vector<{rank}xindex>
        """

    def moves(self):
        """Each lane that is moved, and its place in the base."""
        for lane in np.ndindex(self.vector.shape):
            steps = dict(zip(self.along, lane))
            place = [at + steps.get(dim, 0) for dim, at in enumerate(self.start)]
            place[-1] *= self.step
            if self.mask[tuple(steps[dim] for dim in self.dims) or 0] and np.less(place, self.base.shape).all():
                yield lane, tuple(place)


def read(random):
    t = Transfer(random, may_broadcast=True)
    padding = random_array(random, [], element_of(t.base))
    head = f"vector.transfer_read {t.place}, %padding"
    tail = f"{t.attributes} : {t.view_type}, {value_type(t.vector)}"
    op, result = f"{head}{', %mask' * t.is_masked} {tail}", np.full_like(t.vector, padding)
    if t.is_masked and random.random() < 0.5:
        op = f"vector.mask %mask, %rest {{ {head} {tail} }} : {type_of(t.mask)} -> {type_of(t.vector)}"
        for lane in np.ndindex(result.shape):
            if not t.mask[tuple(lane[t.along.index(dim)] for dim in t.dims) or 0]:
                result[lane] = t.vector[lane]
    for lane, place in t.moves():
        result[lane] = t.base[place]
    inputs = {"base": t.base, "start": t.start, "mask": t.mask, "padding": padding, "rest": t.vector}
    return Case(f"{t.setup}%result = {op}", result, **inputs)


def write(random):
    t = Transfer(random, may_broadcast=False)
    result = t.base.copy()
    for lane, place in t.moves():
        result[place] = t.vector[lane]
    everything = f"%base_memory[{', '.join(['%c0'] * result.ndim)}] : {type_of(result, 'memref')}"
    body = f"""{t.setup}
        vector.transfer_write %v, {t.place}{", %mask" * t.is_masked} {t.attributes} : {type_of(t.vector)}, {t.view_type}
        %result = vector.load {everything}, {type_of(result)}"""
    return Case(body, result, base=t.base, start=t.start, mask=t.mask, v=t.vector)


@pytest.mark.parametrize("make", [read, write])
@pytest.mark.parametrize("pipeline", ["", "convert-vector-to-scf", "convert-vector-to-scf{full-unroll}"])
def test_transfers(make, pipeline):
    random = Random(make.__name__ + pipeline)
    check([make(random) for _ in range(25 if pipeline else 50)], pipeline)


def test_transfers_as_loads_and_stores():
    random = Random(0)
    cases = [make(random) for make in (read, write) for _ in range(15)]
    check(cases, patterns=TRANSFER_PERMUTATION_PATTERNS + lower_transfer(max_rank=3))
