"""Random convolutional networks with channels first give the same values once their layout is changed."""

import random

import numpy as np
import pytest

import pyopt
from pyopt.passes.target import Target
from pyopt.schedule.convolutions import strips


class Network:
    """Builds a function as torch-mlir would. A tensor is its name and its shape, whose batch may be None."""

    def __init__(self, seed, rank=None):
        self.random, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.rank = rank or self.random.choice([1, 2, 2, 2, 3])
        self.element, self.dtype = self.random.choice([("f32", "f4"), ("f32", "f4"), ("f64", "f8")])
        self.batch = self.random.choice([1, 1, 2, None])
        self.dims = [f"d{dim}" for dim in range(self.rank + 2)]
        self.lines, self.made = [], []

    def type(self, shape):
        return f"tensor<{''.join(f'{size or chr(63)}x' for size in shape)}{self.element}>"

    def emit(self, text, shape):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}", tuple(shape)

    def constant(self, shape, low=-1.0, high=1.0):
        data = self.numbers.uniform(low, high, shape).astype(self.dtype).tobytes().hex()
        return self.emit(f'arith.constant dense<"0x{data}"> : {self.type(shape)}', shape)

    def empty(self, shape):
        return self.emit(f"tensor.empty({'' if shape[0] else '%n'}) : {self.type(shape)}", shape)

    def fill(self, shape, value="%zero"):
        (init, _), type = self.empty(shape), self.type(shape)
        return self.emit(f"linalg.fill ins({value} : {self.element}) outs({init} : {type}) -> {type}", shape)

    def generic(self, inputs, init, subscripts, body, loops=None):
        """`body` computes %r from %a0, %a1, ..., with T for the element type."""
        loops = loops or self.dims
        maps = ", ".join(f"affine_map<({', '.join(loops)}) -> ({', '.join(each)})>" for each in subscripts)
        kinds = ", ".join('"parallel"' if loop in subscripts[-1] else '"reduction"' for loop in loops)
        ins = f"ins({', '.join(x for x, _ in inputs)} : {', '.join(self.type(shape) for _, shape in inputs)})"
        args, type = ", ".join(f"%a{at}: T" for at in range(len(inputs) + 1)), self.type(init[1])
        region = f"{{ ^bb0({args}):\n{body}\nlinalg.yield %r : T }}".replace("T", self.element)
        traits = f"{{indexing_maps = [{maps}], iterator_types = [{kinds}]}}"
        return self.emit(
            f"linalg.generic {traits} {ins * bool(inputs)} outs({init[0]} : {type}) {region} -> {type}", init[1]
        )

    def pad(self, x, value="%zero"):
        choices = self.random.choice([[1], [1], [0, 1, 2]])
        low, high = ([0, 0, *(self.random.choice(choices) for _ in range(self.rank))] for _ in range(2))
        shape = [size and size + before + after for size, before, after in zip(x[1], low, high)]
        body = f"{{ ^bb0({', '.join(f'%{dim}: index' for dim in self.dims)}): tensor.yield {value} : {self.element} }}"
        return self.emit(
            f"tensor.pad {x[0]} low{low} high{high} {body} : {self.type(x[1])} to {self.type(shape)}", shape
        )

    def window(self, x, size, strides=(1, 1, 2)):
        """The window's sizes and loops, the image's subscripts, and the sizes of the result."""
        stride, sizes = self.random.choice(strides), [min(size, each) for each in x[1][2:]]
        loops = [f"k{dim}" for dim in self.dims[2:]]
        image = [f"{dim} * {stride} + k{dim}" for dim in self.dims[2:]]
        return sizes, loops, image, [(each - size) // stride + 1 for each, size in zip(x[1][2:], sizes)]

    def start(self, shape):
        if self.random.random() < 0.5:
            return self.fill(shape)
        return self.generic(
            [self.constant(shape[1:2])], self.empty(shape), [["d1"], self.dims], "%r = arith.select %yes, %a0, %a0 : T"
        )

    PRODUCT = "%p = arith.mulf %a0, %a1 : T\n%r = arith.addf %a2, %p : T"

    def convolution(self, x, filters=None, strides=(1, 1, 2)):
        size = self.random.choice([1, 2, 3, 3])
        x = self.pad(x) if size > 1 else x
        sizes, loops, image, out = self.window(x, size, strides)
        filters = filters or self.random.choice([2, 6, 16, 20])
        weights, init = self.constant((filters, x[1][1], *sizes), -0.3, 0.3), self.start((self.batch, filters, *out))
        maps = [["d0", "c", *image], ["d1", "c", *loops], self.dims]
        return self.generic([x, weights], init, maps, self.PRODUCT, [*self.dims, "c", *loops])

    def depthwise(self, x):
        x = self.pad(x)
        sizes, loops, image, out = self.window(x, 3)
        weights, init = self.constant((x[1][1], *sizes)), self.start((*x[1][:2], *out))
        maps = [["d0", "d1", *image], ["d1", *loops], self.dims]
        return self.generic([x, weights], init, maps, self.PRODUCT, [*self.dims, *loops])

    def grouped(self, x):
        if x[1][1] % 2:
            return x
        x = self.pad(x)
        sizes, loops, image, out = self.window(x, 3)
        groups, shape = (
            [[0], [1, 2], *([dim + 3] for dim in range(self.rank))],
            (self.batch, 2, x[1][1] // 2, *x[1][2:]),
        )
        spelled = ", ".join(str(size or "%n") for size in shape)
        parts = self.emit(
            f"tensor.expand_shape {x[0]} {groups} output_shape [{spelled}] : {self.type(x[1])} into {self.type(shape)}",
            shape,
        )
        weights, init = self.constant((2, 8, shape[2], *sizes), -0.3, 0.3), self.fill((self.batch, 2, 8, *out))
        maps = [["d0", "g", "c", *image], ["g", "d1", "c", *loops], ["d0", "g", *self.dims[1:]]]
        y, shape = (
            self.generic([parts, weights], init, maps, self.PRODUCT, [*maps[2], "c", *loops]),
            (self.batch, 16, *out),
        )
        return self.emit(f"tensor.collapse_shape {y[0]} {groups} : {self.type(y[1])} into {self.type(shape)}", shape)

    def pooling(self, x):
        x = self.pad(x, "%low")
        sizes, loops, image, out = self.window(x, 3)
        maps, init = [["d0", "d1", *image], loops, self.dims], self.fill((*x[1][:2], *out), "%low")
        return self.generic(
            [x, self.empty(sizes)], init, maps, "%r = arith.maximumf %a2, %a0 : T", [*self.dims, *loops]
        )

    def norm(self, x):
        for _ in range(self.random.randint(1, 4)):
            name, dim = self.random.choice(["addf", "subf", "mulf", "divf"]), self.random.choice([1, 1, 1, 1, 2])
            numbers = self.constant([x[1][dim]], 0.5, 2)
            numbers = self.generic([numbers], self.empty(numbers[1]), [["i"], ["i"]], "%r = math.sqrt %a0 : T", ["i"])
            order = "%a0, %a1" if name == "divf" else self.random.choice(["%a0, %a1", "%a1, %a0"])
            x = self.generic(
                [x, numbers], self.empty(x[1]), [self.dims, [f"d{dim}"], self.dims], f"%r = arith.{name} {order} : T"
            )
        return x

    def layer(self, x):
        return self.norm(self.random.choice([self.convolution, self.convolution, self.depthwise])(x))

    def relu(self, x):
        return self.generic([x], self.empty(x[1]), [self.dims] * 2, "%r = arith.maximumf %a0, %zero : T")

    def residual(self, x):
        other = self.random.choice([each for each in (*self.made, x) if each[1] == x[1]])
        return self.generic([x, other], self.empty(x[1]), [self.dims] * 3, "%r = arith.addf %a0, %a1 : T")

    def concat(self, x):
        other, dim = self.random.choice([each for each in self.made if each[1] == x[1]]), self.random.choice([1, 1, 2])
        shape = [size * 2 if at == dim else size for at, size in enumerate(x[1])]
        return self.emit(
            f"tensor.concat dim({dim}) {x[0]}, {other[0]} : ({self.type(x[1])}, {self.type(x[1])}) -> {self.type(shape)}",
            shape,
        )

    def half(self, x):
        dim = self.random.choice([1, 2])
        shape = [(size + 1) // 2 if at == dim else size for at, size in enumerate(x[1])]
        box = f"{[0] * len(shape)} [{', '.join(str(size or '%n') for size in shape)}] {[1 + (at == dim) for at in range(len(shape))]}"
        return self.emit(f"tensor.extract_slice {x[0]}{box} : {self.type(x[1])} to {self.type(shape)}", shape)

    def excitation(self, x):
        means = self.generic([x], self.fill(x[1][:2]), [self.dims, self.dims[:2]], "%r = arith.maximumf %a0, %a1 : T")
        return self.generic(
            [x, means], self.empty(x[1]), [self.dims, self.dims[:2], self.dims], "%r = arith.subf %a0, %a1 : T"
        )

    def upsampling(self, x):
        shape, indices = (*x[1][:-1], 2 * x[1][-1]), [f"%i{dim}" for dim in range(self.rank + 2)]
        body = [f"{name} = linalg.index {dim} : index" for dim, name in enumerate(indices)]
        body += [f"%h = arith.divui {indices[-1]}, %two : index"]
        body += [f"%r = tensor.extract {x[0]}[{', '.join([*indices[:-1], '%h'])}] : {self.type(x[1])}"]
        return self.generic([], self.empty(shape), [self.dims], "\n".join(body))

    def build(self):
        sizes = [self.random.choice([1, 3, 4, 7] if self.rank > 1 else [1, 9, 20]) for _ in range(self.rank)]
        x = first = "%x", (self.batch, self.random.choice([1, 3, 8, 18]), *sizes)
        others = (
            self.grouped,
            self.pooling,
            self.relu,
            self.residual,
            self.concat,
            self.half,
            self.excitation,
            self.upsampling,
        )
        for _ in range(self.random.randint(2, 7)):
            self.made.append(x)
            x = self.random.choice([*[self.layer] * 4, self.convolution, *others])(x)
        return self.function(first, [x, *self.random.sample(self.made[1:], self.random.randint(0, 1))])

    def function(self, first, results):
        """The text, and an argument."""
        types = ", ".join(self.type(shape) for _, shape in results)
        text = f"""func.func @main(%x: {self.type(first[1])}) -> ({types}) {{
            %zero = arith.constant 0.0 : {self.element}
            %low = arith.constant -3.0 : {self.element}
            %yes = arith.constant true
            %two = arith.constant 2 : index
            %c0 = arith.constant 0 : index
            %n = tensor.dim %x, %c0 : {self.type(first[1])}
            {chr(10).join(self.lines)}
            return {", ".join(name for name, _ in results)} : {types}
        }}"""
        return text, self.numbers.standard_normal([size or 3 for size in first[1]]).astype(self.dtype)


def results_of(text, argument, **options):
    results = pyopt.jit(text, **options).main(argument)
    return results if isinstance(results, tuple) else (results,)


@pytest.mark.parametrize("seed", range(8))
def test_random_network(seed):
    text, argument = Network(seed).build()
    is_exact = seed % 4 == 3
    tuned = results_of(text, argument, exact_floats=is_exact, threads=1 + seed % 2)
    for got, wanted in zip(tuned, results_of(text, argument, optimization=0), strict=True):
        np.testing.assert_allclose(got, wanted, rtol=0, atol=0 if is_exact else 1e-4 * np.abs(wanted).max())


@pytest.mark.parametrize("seed", range(4))
def test_strips_keep_the_bits(seed, monkeypatch):
    """With so small a cache, a small image is cut into strips."""
    of = Target.of
    monkeypatch.setattr(Target, "of", lambda settings: of(settings)._replace(l2_bytes=1 << 14))
    monkeypatch.setattr(strips, "_VECTOR_OPS_SAVED", 1000)
    network = Network(seed, rank=2)
    x = first = "%x", (network.batch, 3, network.random.choice([48, 60, 61]), 12)
    x = network.relu(network.convolution(x, filters=20, strides=[1]))
    x = network.relu(network.random.choice([network.depthwise, network.pooling])(x))
    text, argument = network.function(first, [network.residual(network.convolution(x))])
    (got,), (wanted,) = (
        results_of(text, argument, exact_floats=True, threads=2),
        results_of(text, argument, optimization=0),
    )
    assert got.tobytes() == wanted.tobytes()
