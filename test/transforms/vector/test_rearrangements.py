"""Random ops that move or combine the elements of vectors give NumPy's result."""

from itertools import pairwise
from math import prod
from random import Random

import numpy as np
import pytest
from transforms.vector.programs import Case, check, element_of, kinds_of, random_array, type_of, value_type

from pyopt.transforms.vector.accesses import GATHER_TO_CONDITIONAL_LOADS
from pyopt.transforms.vector.shape_cast import LOWER_SHAPE_CAST
from pyopt.transforms.vector.unroll import LOWER_GATHER, UNROLL_FROM_ELEMENTS, UNROLL_TO_ELEMENTS


def some_array(random, least_rank=1, element=None):
    shape = [random.choice([1, 2, 2, 3, 4, 5]) for _ in range(random.randint(least_rank, 3))]
    return random_array(random, shape, element or random.choice(["i8", "i32", "f32", "f64"]))


def like(random, array, shape=None):
    return random_array(random, array.shape if shape is None else shape, element_of(array))


def transposed(v, order):
    result = v.transpose(order)
    return Case(f"%result = vector.transpose %v, {order} : {type_of(v)} to {type_of(result)}", result, v=v)


def transpose(random):
    v = some_array(random, 2, random.choice(["i1", "i16", "f32"]))
    return transposed(v, random.sample(range(v.ndim), v.ndim))


def shape_cast(random):
    factors = random.choices([1, 2, 2, 3, 5], k=4)

    def some_shape():
        random.shuffle(factors)
        cuts = [0, *sorted(random.sample([1, 2, 3], random.randint(0, 2))), 4]
        return [prod(factors[start:stop]) for start, stop in pairwise(cuts)]

    v = random_array(random, some_shape(), "i32")
    result = v.reshape(some_shape())
    return Case(f"%result = vector.shape_cast %v : {type_of(v)} to {type_of(result)}", result, v=v)


def broadcast(random):
    whole = some_array(random)
    v = like(random, whole, [random.choice([1, size]) for size in whole.shape[random.randint(0, whole.ndim) :]])
    body = f"%result = vector.broadcast %v : {value_type(v)} to {type_of(whole)}"
    return Case(body, np.broadcast_to(v, whole.shape), v=v)


def some_box(random, shape):
    offsets = [random.randrange(size) for size in shape]
    sizes = [random.randint(1, size - offset) for size, offset in zip(shape, offsets)]
    return offsets, sizes


def extract_slice(random):
    v = some_array(random)
    offsets, sizes = some_box(random, v.shape[: random.randint(1, v.ndim)])
    result = v[tuple(slice(offset, offset + size) for offset, size in zip(offsets, sizes))]
    box = f"{{offsets = {offsets}, sizes = {sizes}, strides = {[1] * len(sizes)}}}"
    return Case(f"%result = vector.extract_strided_slice %v {box} : {type_of(v)} to {type_of(result)}", result, v=v)


def insert_slice(random):
    v = some_array(random)
    (offsets, sizes), dropped = some_box(random, v.shape), random.randrange(v.ndim)
    part, result = like(random, v, sizes[dropped:]), v.copy()
    box = (slice(offset, offset + size) for offset, size in zip(offsets[dropped:], part.shape))
    result[(*offsets[:dropped], *box)] = part
    place = f"{{offsets = {offsets}, strides = {[1] * part.ndim}}}"
    body = f"%result = vector.insert_strided_slice %part, %v {place} : {type_of(part)} into {type_of(v)}"
    return Case(body, result, v=v, part=part)


def some_position(random, v):
    """A position, its text, and the ops that read its dynamic indices from `%at`."""
    position = [random.randrange(size) for size in v.shape[: random.randint(1, v.ndim)]]
    text = ", ".join(random.choice([str(at), f"%i{dim}"]) for dim, at in enumerate(position))
    reads = "".join(
        f"%n{dim} = vector.extract %at[{dim}] : i32 from vector<{len(position)}xi32>\n"
        f"%i{dim} = arith.index_cast %n{dim} : i32 to index\n"
        for dim in range(len(position))
    )
    return np.array(position, np.int32), text, reads


def extract(random):
    v = some_array(random)
    at, text, reads = some_position(random, v)
    result = v[tuple(at)]
    return Case(
        f"{reads}%result = vector.extract %v[{text}] : {value_type(result)} from {type_of(v)}", result, v=v, at=at
    )


def insert(random):
    v = some_array(random)
    at, text, reads = some_position(random, v)
    part, result = like(random, v, v.shape[len(at) :]), v.copy()
    result[tuple(at)] = part
    body = f"{reads}%result = vector.insert %part, %v[{text}] : {value_type(part)} into {type_of(v)}"
    return Case(body, result, v=v, at=at, part=part)


def shuffle(random):
    a = some_array(random)
    b = like(random, a, [random.randint(1, 5), *a.shape[1:]])
    picks = random.choices(range(len(a) + len(b)), k=random.randint(1, 6))
    body = f"%result = vector.shuffle %a, %b {picks} : {type_of(a)}, {type_of(b)}"
    return Case(body, np.concatenate([a, b])[picks], a=a, b=b)


def interleave(random):
    a = some_array(random)
    b = like(random, a)
    result = np.stack([a, b], -1).reshape([*a.shape[:-1], -1])
    if random.random() < 0.5:
        return Case(f"%result = vector.interleave %a, %b : {type_of(a)} -> {type_of(result)}", result, a=a, b=b)
    return Case(f"%even, %result = vector.deinterleave %v : {type_of(result)} -> {type_of(b)}", b, v=result)


def bitcast(random):
    v = some_array(random, element="i32")
    result = v.view(random.choice([np.int8, np.int16]))
    return Case(f"%result = vector.bitcast %v : {type_of(v)} to {type_of(result)}", result, v=v)


def reverse_by_elements(random):
    v = some_array(random)
    backwards = ", ".join(f"%e#{at}" for at in reversed(range(v.size)))
    body = (
        f"%e:{v.size} = vector.to_elements %v : {type_of(v)}\n%result = vector.from_elements {backwards} : {type_of(v)}"
    )
    return Case(body, np.flip(v), v=v)


def create_mask(random):
    result = np.zeros(some_array(random).shape, bool)
    bounds = np.array([random.choice([-3, 0, 1, 2, 2, 3, 2**32]) for _ in result.shape], np.int64)
    result[tuple(slice(max(bound, 0)) for bound in bounds)] = True
    sizes = ", ".join(f"%size#{dim}" for dim in range(result.ndim))
    body = f"""
        %sizes = arith.index_cast %bounds : {type_of(bounds)} to vector<{result.ndim}xindex>
        %size:{result.ndim} = vector.to_elements %sizes : vector<{result.ndim}xindex>
        %result = vector.create_mask {sizes} : {type_of(result)}"""
    return Case(body, result, bounds=bounds)


def gather(random):
    rest = some_array(random)
    table, mask = like(random, rest, [9]), random_array(random, rest.shape, "i1")
    steps = abs(random_array(random, rest.shape, "i16", 8))
    types = ", ".join([type_of(table, "memref"), *map(type_of, (steps, mask, rest))])
    body = f"%result = vector.gather %table_memory[%c0] [%steps], %mask, %rest : {types} into {type_of(rest)}"
    return Case(body, np.where(mask, table[steps], rest), table=table, steps=steps, mask=mask, rest=rest)


def some_reduction(random):
    element = random.choice(["i16", "i32", "f32", "f64"])
    kind, combine = random.choice(list(kinds_of(element).items()))
    v = some_array(random, element=element)
    return kind, combine, np.sign(v) if kind == "mul" and element[0] == "f" else v


def multi_reduction(random):
    kind, combine, v = some_reduction(random)
    dims = sorted(random.sample(range(v.ndim), random.randint(0, v.ndim)))
    acc = like(random, v, np.delete(v.shape, dims))
    is_masked = random.random() < 0.5
    mask, result = random_array(random, v.shape, "i1") | (not is_masked), acc.copy()
    for point in np.argwhere(mask):
        place = tuple(np.delete(point, dims))
        result[place] = combine(v[tuple(point)], result[place])
    op = f"vector.multi_reduction <{kind}>, %v, %acc {dims} : {type_of(v)} to {value_type(acc)}"
    if is_masked:
        op = f"vector.mask %mask {{ {op} }} : {type_of(mask)} -> {value_type(acc)}"
    return Case(f"%result = {op}", result, v=v, acc=acc, mask=mask)


def scan(random):
    kind, combine, v = some_reduction(random)
    dim, inclusive = random.randrange(v.ndim), random.random() < 0.5
    start, slices = like(random, v, np.delete(v.shape, dim)), list(np.moveaxis(v, dim, 0))
    totals = [slices.pop(0) if inclusive else start]
    for each in slices[: v.shape[dim] - 1]:
        totals.append(combine(totals[-1], each))
    body = f"""
        %first = vector.broadcast %start : {value_type(start)} to {type_of(start)}
        %result, %last = vector.scan <{kind}>, %v, %first
            {{inclusive = {str(inclusive).lower()}, reduction_dim = {dim}}}
            : {type_of(v)}, {type_of(start)}"""
    return Case(body, np.stack(totals, dim), v=v, start=start)


@pytest.mark.parametrize(
    "make",
    [
        transpose,
        shape_cast,
        broadcast,
        extract_slice,
        insert_slice,
        extract,
        insert,
        shuffle,
        interleave,
        bitcast,
        reverse_by_elements,
        create_mask,
        gather,
        multi_reduction,
        scan,
    ],
)
def test_lower_vectors(make):
    random = Random(make.__name__)
    check([make(random) for _ in range(16)])


@pytest.mark.parametrize("strategy", ["inner-parallel", "inner-reduction"])
def test_multi_reduction_strategies(strategy):
    random = Random(strategy)
    pipeline = f"lower-vector-multi-reduction{{lowering-strategy={strategy}}}"
    check([multi_reduction(random) for _ in range(16)], pipeline, gone="vector.multi_reduction")


@pytest.mark.parametrize("strategy", ["planes", "eltwise", "llvmintr", "shuffle1d", "shuffle16x16"])
def test_transpose_strategies(strategy):
    shapes = [(4, 4), (8, 8), (16, 16), (3, 7), (6, 2)] + [(32, 32)] * (strategy == "planes")
    cases = [transposed(np.arange(prod(shape), dtype=np.float32).reshape(shape), [1, 0]) for shape in shapes]
    check(cases, f"convert-vector-to-llvm{{vector-transpose-lowering={strategy}}}", gone="vector.transpose")


@pytest.mark.parametrize(
    ("make", "patterns", "gone"),
    [
        (shape_cast, LOWER_SHAPE_CAST, "vector.shape_cast"),
        (gather, LOWER_GATHER + GATHER_TO_CONDITIONAL_LOADS, "vector.gather"),
        (reverse_by_elements, UNROLL_FROM_ELEMENTS + UNROLL_TO_ELEMENTS, None),
    ],
)
def test_pattern_lists(make, patterns, gone):
    random = Random(make.__name__)
    check([make(random) for _ in range(8)], gone=gone, patterns=patterns)
