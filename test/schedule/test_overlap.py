"""-O3 gives what -O0 gives, however the operands of a kernel overlap."""

import random

import numpy as np
import pytest

import pyopt

VIEW = "memref<?x?xi32, strided<[?, 1], offset: ?>>"
KERNELS = {
    "add": f"linalg.add ins(%a, %b : {VIEW}, {VIEW}) outs(%c : {VIEW})",
    "update": f"linalg.add ins(%c, %c : {VIEW}, {VIEW}) outs(%c : {VIEW})",
    "transpose": f"linalg.transpose ins(%a : {VIEW}) outs(%c : {VIEW}) permutation = [1, 0]",
    "layer": f"""linalg.fill ins(%one : i32) outs(%c : {VIEW})
        linalg.matmul ins(%a, %a : {VIEW}, {VIEW}) outs(%c : {VIEW})
        linalg.add ins(%c, %b : {VIEW}, {VIEW}) outs(%c : {VIEW})""",
}


def program(kernel):
    """@f cuts three square views from one buffer, at the offsets and with the row strides that it is given."""
    views = "\n".join(
        f"%{v} = memref.reinterpret_cast %m to offset: [%{v}0], sizes: [%n, %n], strides: [%{v}1, 1] : memref<?xi32> to {VIEW}"
        for v in "abc"
    )
    return f"""
      func.func private @kernel(%a: {VIEW}, %b: {VIEW}, %c: {VIEW}) {{
        %one = arith.constant 1 : i32
        {kernel}
        return
      }}
      func.func @f(%m: memref<?xi32>, %n: index, {", ".join(f"%{v}0: index, %{v}1: index" for v in "abc")}) {{
        {views}
        call @kernel(%a, %b, %c) : ({VIEW}, {VIEW}, {VIEW}) -> ()
        return
      }}"""


def placements(rng, n):
    """Offsets at which views coincide, are shifted a little, share just one element, just miss, or are far apart."""
    area = n * n
    distances = [0, 0, 1, n, area - 1, area, 2 * area - n, 4 * area]
    strides = [n, n, n, n, -n, 2 * n, n - 1, 0]
    return [x for _ in "abc" for x in (8 * area + rng.choice([1, -1]) * rng.choice(distances), rng.choice(strides))]


@pytest.mark.parametrize("name", KERNELS)
def test_views_of_one_buffer(name):
    plain, tuned = (pyopt.jit(program(KERNELS[name]), optimization=level).f for level in (0, 3))
    rng = random.Random(name)
    for _ in range(400):
        n = rng.choice([0, 1, 2, 9, 20])
        where = placements(rng, n)
        wanted = np.random.default_rng(n).integers(-9, 9, 16 * n * n + 1, np.int32)
        found = wanted.copy()
        plain(wanted, n, *where)
        tuned(found, n, *where)
        np.testing.assert_array_equal(found, wanted, f"{n} {where}")


def test_arrays_that_overlap():
    line = "memref<?xf32>"
    add = pyopt.jit(f"func.func @f(%a: {line}, %o: {line}) {{ linalg.add ins(%a, %o : {line}, {line}) outs(%o : {line}) return }}").f  # fmt: skip
    a = np.ones(100, "f")
    add(a[:-1], a[1:])
    np.testing.assert_array_equal(a, np.arange(1, 101))
    add(a, a)
    np.testing.assert_array_equal(a, 2 * np.arange(1, 101))
