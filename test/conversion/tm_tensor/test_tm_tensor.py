"""Each op against NumPy: interpreted, and compiled on tensors and on memrefs, with static sizes and without."""

import numpy as np
import pytest

import pyopt
from pyopt.dialects.func import FuncOp
from pyopt.interpreter.machine import Machine

NAMES = {"float16": "f16", "float32": "f32", "int32": "i32", "int64": "i64", "bool": "i1"}
RANDOM = np.random.default_rng(0)


def program(head, ins, outs, body, container, is_static):
    def spell(array, keep=False):
        sizes = [size if is_static or (keep and dim) else "?" for dim, size in enumerate(array.shape)]
        return f"{container}<{'x'.join(map(str, [*sizes, NAMES[array.dtype.name]]))}>"

    def listed(word, span):
        return f"{word}({', '.join(f'%x{at}' for at in span)} : {', '.join(types[at] for at in span)})" if span else ""

    types = [spell(array, keep="scatter" in head and at == 1) for at, array in enumerate([*ins, *outs])]
    arguments = ", ".join(f"%x{at}: {type}" for at, type in enumerate(types))
    op = f"tm_tensor.{head} {listed('ins', range(len(ins)))} {listed('outs', range(len(ins), len(types)))} {body}"
    if container == "memref":
        return f"func.func @f({arguments}) {{ {op}\n return }}"
    results, names = ", ".join(types[len(ins) :]), ", ".join(f"%r{at}" for at in range(len(outs)))
    return f"func.func @f({arguments}) -> ({results}) {{ {names} = {op} -> {results}\n return {names} : {results} }}"


def interpreted(text, arrays, outs):
    data = [np.asarray(array.view(f"u{array.itemsize}").astype(object)) for array in arrays]
    results = Machine().call(next(pyopt.parse(text).find(FuncOp)), data)
    return [result.astype(f"u{out.itemsize}").view(out.dtype) for result, out in zip(results, outs)]


def check(head, ins, outs, body, expected, tolerance=0):
    found = [interpreted(program(head, ins, outs, body, "tensor", False), [*ins, *outs], outs)]
    for container, is_static in ("tensor", True), ("memref", False):
        copies = [out.copy() for out in outs]
        results = pyopt.jit(program(head, ins, outs, body, container, is_static)).f(*ins, *copies)
        if container == "tensor":
            np.testing.assert_equal(copies, outs)
        found.append(copies if container == "memref" else results if len(outs) > 1 else [results])
    for results in found:
        for result, right in zip(results, expected, strict=True):
            np.testing.assert_allclose(result, right, rtol=tolerance, atol=tolerance)


def numbers(*shape, dtype=np.float32):
    return np.asarray(RANDOM.integers(-5, 5, shape).astype(dtype))


def body(op, result="f32", more=""):
    return f"{{ ^bb0(%a: f32, %b: f32{more}): %c = arith.{op} %a, %b : f32\n tm_tensor.yield %c : {result} }}"


@pytest.mark.parametrize(
    ("shape", "dim", "inclusive"), [((7,), 0, True), ((2, 5, 3), 1, False), ((3, 1), 1, True), ((0, 2), 0, True)]
)
def test_scan(shape, dim, inclusive):
    source, start = numbers(*shape), numbers(*shape[:dim], *shape[dim + 1 :])
    terms = source if inclusive else np.concatenate([np.expand_dims(start, dim), np.delete(source, -1, dim)], dim)
    totals = np.subtract.accumulate(terms, dim)
    head = f"scan dimension({dim}) inclusive({str(inclusive).lower()})"
    check(
        head, [source], [numbers(*shape), start], body("subf"), [totals, totals.take(-1, dim) if shape[dim] else start]
    )


@pytest.mark.parametrize(
    ("dims", "slice_shape", "indices"),
    [([0], (4,), [[2], [0], [2]]), ([1, 0], (), [[3, 1], [3, 1], [0, 2]]), ([0, 1], (2, 2), [[0, 0], [1, 1], [1, 2]])],
)
def test_scatter_goes_in_order(dims, slice_shape, indices):
    updates, target = numbers(3, *slice_shape), numbers(3, 4)
    right = target.copy()
    for update, row in zip(updates, indices):
        top, left = (dict(zip(dims, row)).get(dim, 0) for dim in range(2))
        height, width = np.atleast_2d(update).shape
        right[top : top + height, left : left + width] = update - right[top : top + height, left : left + width]
    head = f"scatter {{dimension_map = array<i64: {str(dims)[1:-1]}>}} unique_indices(false)"
    check(head, [updates, np.array(indices, np.int32)], [target], body("subf"), [right])


def test_scatter_checks_its_indices():
    head, ins, outs = "scatter {dimension_map = array<i64: 0>} unique_indices(true)", [numbers(1, 2)], [numbers(4)]
    text = program(head, [*ins, np.array([[0]])], outs, body("addf"), "tensor", True)
    scatter = pyopt.jit(text).f
    for index in -1, 3, 2**63 - 1:
        with pytest.raises(ValueError, match=f"slice of 2 at index {index} of dimension 0, whose size is 4"):
            scatter(*ins, np.array([[index]]), *outs)
        with pytest.raises(pyopt.Error, match="the slice reaches"):
            interpreted(text, [*ins, np.array([[index]]), *outs], outs)


@pytest.mark.parametrize(("shape", "dim", "predicate"), [((37,), 0, "olt"), ((2, 16, 3), 1, "oge"), ((2, 0), 1, "ole")])
def test_sort_is_stable(shape, dim, predicate):
    keys = numbers(*shape)
    order = np.argsort(keys if "l" in predicate else -keys, dim, kind="stable")
    comparison = body(f"cmpf {predicate},", "i1", ", %i: i64, %j: i64")
    expected = [np.take_along_axis(keys, order, dim), order]
    check(f"sort dimension({dim})", [], [keys, np.indices(shape)[dim]], comparison, expected)


def test_sort_of_a_million_and_of_sizes_that_differ():
    keys, places = RANDOM.random(1_000_003, np.float32), np.arange(1_000_003)
    comparison = body("cmpf ole,", "i1", ", %i: i64, %j: i64")
    sort = pyopt.jit(program("sort dimension(0)", [], [keys, places], comparison, "tensor", False)).f
    np.testing.assert_equal(sort(keys, places)[1], np.argsort(keys, kind="stable"))
    with pytest.raises(ValueError, match=r"tm_tensor\.sort"):
        sort(keys, places[:5])


@pytest.mark.parametrize(("has_indices", "count"), [(False, 6), (True, 6), (False, 1), (False, 0)])
def test_topk(has_indices, count):
    source = numbers(20, 2)
    labels = np.indices(source.shape, np.int32)[0][:: -1 if has_indices else 1].copy()
    order = np.lexsort((labels, -source), axis=0)[:count]
    outs = [np.full((count, 2), -np.inf, np.float32), np.full((count, 2), 2**31 - 1, np.int32)]
    expected = [np.take_along_axis(array, order, 0) for array in (source, labels)]
    check("topk dimension(0)", [source, labels][: 1 + has_indices], outs, body("cmpf ogt,", "i1"), expected)


@pytest.mark.parametrize(
    ("batch", "mask_type", "scale", "dtype"),
    [((2,), None, None, np.float32), ((), bool, 0.25, np.float32), ((2, 1), np.float16, None, np.float16)],
)
def test_attention(batch, mask_type, scale, dtype):
    query, key, value = (RANDOM.normal(size=(*batch, *last)).astype(dtype) for last in ((4, 8), (5, 8), (5, 3)))
    allowed = np.broadcast_to(np.tri(4, 5, -1, bool), (*batch, 4, 5)).copy()  # The first query has no key.
    bias = np.where(allowed, 0 if mask_type is bool else numbers(4, 5), -np.inf) if mask_type else 0
    powers = np.exp(query.astype(float) @ key.swapaxes(-1, -2) * (scale or 8**-0.5) + bias)
    right = powers / np.maximum(powers.sum(-1, keepdims=True), 1e-300) @ value
    mask = [allowed if mask_type is bool else bias.astype(mask_type)] if mask_type else []
    head = f"attention {{scale = {scale}}}" if scale else "attention"
    check(head, [query, key, value, *mask], [numbers(*batch, 4, 3, dtype=dtype)], "", [right], 9 * np.finfo(dtype).eps)
