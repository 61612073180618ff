"""Attention as exporters write it, with random shapes, masks, layouts and reshapes, against NumPy."""

import math
import os
import platform
import random
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import pyopt

SEEDS = range(int(os.environ.get("PYOPT_SEEDS", "5")))
CPU = "x86-64-v3" if platform.machine() == "x86_64" else None  # Its caches are small, so that small cases are tiled.


class Tensor(NamedTuple):
    name: str
    dims: tuple[str, ...]
    """Each has the letters whose sizes multiply to its own."""
    array: np.ndarray


class Program:
    def __init__(self, rng, sizes, dynamic):
        self.rng, self.sizes, self.dynamic = rng, sizes, dynamic
        self.lines, self.arrays = [], []
        self.parameters = [f"%{letter}: index" for letter in sorted(dynamic)]

    def shape(self, dims):
        return [math.prod(self.sizes[letter] for letter in dim) for dim in dims]

    def type(self, dims):
        sizes = ["?" if self.dynamic & set(dim) else size for dim, size in zip(dims, self.shape(dims))]
        return f"tensor<{''.join(f'{size}x' for size in sizes)}f32>"

    def define(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def size(self, dim):
        if not self.dynamic & set(dim):
            return str(self.shape([dim])[0])
        factors = [
            f"%{c}" if c in self.dynamic else self.define(f"arith.constant {self.sizes[c]} : index") for c in dim
        ]
        while len(factors) > 1:
            factors.append(self.define(f"arith.muli {factors.pop()}, {factors.pop()} : index"))
        return factors[0]

    def argument(self, dims):
        array = np.random.default_rng(self.rng.getrandbits(32)).normal(size=self.shape(dims)).astype("f")
        self.arrays.append(array)
        self.parameters.append(f"%p{len(self.arrays)}: {self.type(dims)}")
        return Tensor(f"%p{len(self.arrays)}", tuple(dims), array.astype("d"))

    def empty(self, dims, fill=None):
        sizes = ", ".join(self.size(dim) for dim in dims if self.dynamic & set(dim))
        name, type = self.define(f"tensor.empty({sizes}) : {self.type(dims)}"), self.type(dims)
        if fill is not None:
            value = self.define(f"arith.constant {fill} : f32")
            name = self.define(f"linalg.fill ins({value} : f32) outs({name} : {type}) -> {type}")
        return Tensor(name, tuple(dims), np.zeros(self.shape(dims)))

    def generic(self, ins, out, body, function):
        """The body has %x0, %x1, ... and %acc, and defines %y. `function` gets arrays with an axis for each loop."""
        loops = list(dict.fromkeys(dim for each in (out, *ins) for dim in each.dims))
        maps = ", ".join(f"affine_map<({', '.join(loops)}) -> ({', '.join(each.dims)})>" for each in (*ins, out))
        kinds = ", ".join('"parallel"' if loop in out.dims else '"reduction"' for loop in loops)
        name = self.define(f"""linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}
            ins({", ".join(each.name for each in ins)} : {", ".join(self.type(each.dims) for each in ins)})
            outs({out.name} : {self.type(out.dims)}) {{
            ^bb0({"".join(f"%x{at}: f32, " for at in range(len(ins)))}%acc: f32):
              {body}
              linalg.yield %y : f32
            }} -> {self.type(out.dims)}""")
        arrays = [
            each.array.transpose([each.dims.index(loop) for loop in loops if loop in each.dims]).reshape(
                self.shape([loop if loop in each.dims else "" for loop in loops])
            )
            for each in ins
        ]
        return Tensor(name, out.dims, np.broadcast_to(function(*arrays), self.shape(out.dims)))

    def binary(self, kind, a, b, dims=None):
        function = {"addf": np.add, "subf": np.subtract, "divf": np.divide, "mulf": np.multiply}[kind]
        return self.generic([a, b], self.empty(dims or a.dims), f"%y = arith.{kind} %x0, %x1 : f32", function)

    def arranged(self, x, dims):
        """Transposed and broadcast."""
        return self.generic([x], self.empty(dims), "%y = arith.bitcast %x0 : f32 to f32", lambda array: array)

    def reshaped(self, x, dims):
        if tuple(dims) == x.dims:
            return x
        fine, coarse = sorted((x.dims, dims), key=len, reverse=True)
        groups = [[at for at, part in enumerate(fine) if part in dim] for dim in coarse]
        types = f"{self.type(x.dims)} into {self.type(dims)}"
        if len(dims) < len(x.dims):
            name = self.define(f"tensor.collapse_shape {x.name} {groups} : {types}")
        else:
            sizes = ", ".join(map(self.size, dims))
            name = self.define(f"tensor.expand_shape {x.name} {groups} output_shape [{sizes}] : {types}")
        return Tensor(name, tuple(dims), x.array.reshape(self.shape(dims)))

    def product(self, a, b, dims):
        init = self.argument(dims) if self.rng.random() < 0.15 else self.empty(dims, "0.0")
        axes = {dim: at for at, dim in enumerate({*a.dims, *b.dims})}
        left, right, result = ([axes[dim] for dim in each] for each in (a.dims, b.dims, dims))
        expected = np.einsum(a.array, left, b.array, right, result, optimize=True) + init.array
        body = "%m = arith.mulf %x0, %x1 : f32\n%y = arith.addf %acc, %m : f32"
        return self.generic([a, b], init, body, lambda *_: expected)

    def softmax(self, x, dim):
        others = [each for each in x.dims if each != dim]
        lowest, body = self.empty(others, "0xFF800000"), "%y = arith.maximumf %x0, %acc : f32"
        shifted = self.binary("subf", x, self.generic([x], lowest, body, lambda a: a.max(-1, initial=-np.inf)))
        powers = self.generic([shifted], self.empty(x.dims), "%y = math.exp %x0 : f32", np.exp)
        sums = self.generic([powers], self.empty(others, "0.0"), "%y = arith.addf %x0, %acc : f32", lambda a: a.sum(-1))
        return self.binary("divf", powers, sums)

    def check(self, results):
        types = ", ".join(self.type(each.dims) for each in results)
        end = f"return {', '.join(each.name for each in results)} : {types}"
        text = "\n".join([f"func.func @main({', '.join(self.parameters)}) -> ({types}) {{", *self.lines, end, "}"])
        arguments = [*(self.sizes[letter] for letter in sorted(self.dynamic)), *self.arrays]
        alone, shared = (pyopt.jit(text, cpu=CPU, threads=threads).main(*arguments) for threads in (1, 2))
        if len(results) == 1:
            alone, shared = [alone], [shared]
        for expected, first, second in zip(results, alone, shared):
            np.testing.assert_allclose(first, expected.array, atol=2e-4 * np.abs(expected.array).max(initial=1))
            np.testing.assert_array_equal(first, second)


def attention(rng):
    """Of `b` batches of `h` heads, each with `g` groups of `s` queries and `t` keys of `d` numbers, from `e`."""
    choices = {
        "b": [1, 1, 2, 3], "h": [1, 2, 3], "g": [1, 1, 2], "s": [1, 50, 96, 131, 250], "t": [1, 33, 300, 700, 1300],
        "d": [1, 8, 16, 20], "e": [7, 16],
    }  # fmt: skip
    sizes = {letter: rng.choice(each) for letter, each in choices.items()}
    dynamic = {letter for letter in "bst" if rng.random() < 0.3}
    if dynamic and rng.random() < 0.2:
        sizes[rng.choice(sorted(dynamic))] = 0
    p = Program(rng, sizes, dynamic)

    def heads(length, groups, dims):
        """An argument, or a projection of one."""
        if rng.random() < 0.4:
            x = p.argument(["b", "h", *groups, length, "d"])
        else:
            rows, columns = f"b{length}", f"h{groups}d"
            x = p.reshaped(p.argument(["b", length, "e"]), [rows, "e"])
            x = p.binary("addf", p.product(x, p.argument([columns, "e"]), [rows, columns]), p.argument([columns]))
            x = p.reshaped(x, ["b", length, "h", *groups, "d"])
        x = p.arranged(x, ["b", "h", "g", *dims])
        if rng.random() < 0.6:
            body = "%c = arith.constant 0.125 : f32\n%y = arith.mulf %x0, %c : f32"
            x = p.generic([x], p.empty(x.dims), body, lambda array: array / 8)
        return p.reshaped(x, ["bhg", *dims])

    scores = p.product(heads("s", "g", "sd"), heads("t", "", "dt"), ["bhg", "s", "t"])
    scores = p.reshaped(scores, "bhgst")
    if mask := rng.choice(["", "st", "bt", "bhgst", "causal"]):
        body = """%i = linalg.index 3 : index
            %j = linalg.index 4 : index
            %late = arith.cmpi ugt, %j, %i : index
            %low = arith.constant 0xFF800000 : f32
            %y = arith.select %late, %low, %x0 : f32"""
        scores = (
            p.generic([scores], p.empty("bhgst"), body, lambda a: np.where(np.tri(*a.shape[3:]), a, -np.inf))
            if mask == "causal"
            else p.binary("addf", scores, p.argument(mask))
        )
    weights = p.softmax(scores, "s" if mask != "causal" and rng.random() < 0.15 else "t")
    mixed = p.product(p.reshaped(weights, ["bhg", "s", "t"]), heads("t", "", "td"), ["bhg", "s", "d"])
    result = p.reshaped(mixed, "bhgsd")
    if rng.random() < 0.3:
        result = p.binary("mulf", result, p.argument("hd"))
    if rng.random() < 0.7:
        joined = p.reshaped(p.arranged(result, "bshgd"), ["bs", "hgd"])
        result = p.reshaped(p.product(joined, p.argument(["hgd", "e"]), ["bs", "e"]), "bse")
        result = p.binary("addf", result, p.argument("bse"))
    p.check([result, *([rng.choice([scores, weights, mixed])] if rng.random() < 0.15 else [])])


@pytest.mark.parametrize("seed", SEEDS)
def test_attention(seed):
    attention(random.Random(seed))


def test_rows_that_are_all_masked():
    text = (Path(__file__).parent / "maxima.mlir").read_text().split("// CHECK-LABEL: @skips_nan")[0]
    x = np.full((8, 8), -np.inf, "f")
    x[1, 3], x[2, 0], x[3, 7], x[4] = 1, np.nan, np.inf, np.nan
    init = np.arange(8)[:, None] != 6
    _, masked = pyopt.jit(text).reused(x, init)
    np.testing.assert_array_equal(masked, init & (x == -np.inf).all(1, keepdims=True))
