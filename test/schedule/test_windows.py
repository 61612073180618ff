"""Convolutions and pooling of random shapes, windows and layouts at -O3, against NumPy."""

import itertools
import os
import platform
import random
from dataclasses import dataclass

import numpy as np
import pytest

import pyopt

SEEDS = range(int(os.environ.get("PYOPT_SEEDS", "2")))
CPUS = [None, "x86-64-v3"] if platform.machine() == "x86_64" else [None]
DTYPES = {"f32": np.float32, "f64": np.float64, "f16": np.float16, "i8": np.int8, "i32": np.int32}


@dataclass
class Layer:
    """out[n, g, f, h, w] += image[n, g, c, h * stride + i * dilation, ...] * filter[g, f, c, i, j], in some layouts."""

    sizes: dict
    layouts: tuple
    strides: tuple = (1, 1)
    dilations: tuple = (1, 1)
    padding: tuple = (0, 0, 0, 0)
    """Above, below, left and right."""
    spread: tuple = (1, 1)
    """The steps at which the image is inserted into zeros."""
    element: str = "f32"
    is_pooling: bool = False
    is_constant: bool = False
    is_filled: bool = True
    has_epilogue: bool = False
    has_residual: bool = True
    """Whether the epilogue's maximum is with another image, or with zero."""
    dynamic: str = ""
    threads: int = 1

    def padded_sizes(self):
        sizes = dict(self.sizes)
        for at, letter in enumerate("hw"):
            sizes[letter] = (sizes[letter] - 1) * self.spread[at] + 1 + sum(self.padding[2 * at :][:2])
        return sizes

    def output_sizes(self):
        sizes = self.padded_sizes()
        for letter, tap, stride, dilation in zip("hw", "ij", self.strides, self.dilations):
            sizes[letter] = (sizes[letter] - (sizes[tap] - 1) * dilation - 1) // stride + 1
        return sizes

    def type(self, layout, sizes):
        return f"tensor<{''.join('?x' if c in self.dynamic else f'{sizes[c]}x' for c in layout)}{self.element}>"

    def arrays(self, seed):
        """Small whole numbers, so that any order of summing gives the same result."""
        rng, out = np.random.default_rng(seed), self.output_sizes()
        shapes = zip((*self.layouts, self.layouts[2], "gf"), (self.sizes, self.sizes, out, out, out))
        return [rng.integers(-3, 4, [sizes[c] for c in each]).astype(DTYPES[self.element]) for each, sizes in shapes]

    def text(self, filter):
        (image, weights, output), e, out = self.layouts, self.element, self.output_sizes()
        is_float, padded = e.startswith("f"), self.type(image, self.padded_sizes())
        add, mul, most = ("addf", "mulf", "maximumf") if is_float else ("addi", "muli", "maxsi")
        x, w, y = self.type(image, self.sizes), self.type(weights, self.sizes), self.type(output, out)
        lines = [f"%zero = arith.constant {'0.0' if is_float else 0} : {e}"]
        if self.is_constant:
            lines.append(f'%k = arith.constant dense<"0x{filter.tobytes().hex()}"> : {w}')

        def listed(h, w, other):
            return ", ".join(str({"h": h, "w": w}.get(c, other)) for c in image)

        low, high = listed(*self.padding[::2], 0), listed(*self.padding[1::2], 0)
        if self.spread != (1, 1):
            batch = "%n" if self.dynamic else ""
            whole = ", ".join(batch if c in self.dynamic else str(self.sizes[c]) for c in image)
            lines += [
                "%first = arith.constant 0 : index",
                f"%n = tensor.dim %x, %first : {x}",
                f"%room = tensor.empty({batch}) : {padded}",
                f"%zeros = linalg.fill ins(%zero : {e}) outs(%room : {padded}) -> {padded}",
                f"%p = tensor.insert_slice %x into %zeros[{low}] [{whole}]"
                f" [{listed(*self.spread, 1)}] : {x} into {padded}",
            ]
        else:
            indices = ", ".join(f"%at_{c}: index" for c in image)
            body = f"{{ ^bb0({indices}): tensor.yield %zero : {e} }}"
            lines.append(f"%p = tensor.pad %x low[{low}] high[{high}] {body} : {x} to {padded}")
        if self.is_filled:
            lines += [f"%c{c} = arith.constant {at} : index" for at, c in enumerate(output)]
            lines += [f"%size_{c} = tensor.dim %init, %c{c} : {y}" for c in output]
            lines.append(f"%empty = tensor.empty({', '.join(f'%size_{c}' for c in output if c in self.dynamic)}) : {y}")
            lines.append(f"%filled = linalg.fill ins(%zero : {e}) outs(%empty : {y}) -> {y}")
        slides = {c: f"{c} * {s} + {tap} * {d}" for c, tap, s, d in zip("hw", "ij", self.strides, self.dilations)}

        def generic(loops, *subscripts):
            maps = ", ".join(f"affine_map<({', '.join(loops)}) -> ({', '.join(each)})>" for each in subscripts)
            kinds = ", ".join('"parallel"' if c in output else '"reduction"' for c in loops)
            return f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}"

        step = f"arith.{most} %o, %a" if self.is_pooling else f"arith.{mul} %a, %b : {e} %s = arith.{add} %o, %t"
        lines.append(f"""%y = {generic(output + "ijc", [slides.get(c, c) for c in image], weights, output)}
            ins(%p, {"%k" if self.is_constant else "%w"} : {padded}, {w}) outs({"%filled" if self.is_filled else "%init"} : {y}) {{
            ^bb0(%a: {e}, %b: {e}, %o: {e}): {"%s" if self.is_pooling else "%t"} = {step} : {e} linalg.yield %s : {e} }} -> {y}""")
        if self.has_epilogue:
            other, other_type, subscripts = ("%other", y, output) if self.has_residual else ("%zero", e, "")
            lines.append(f"""%z = {generic(output, output, "gf", subscripts, output)}
                ins(%y, %bias, {other} : {y}, {self.type("gf", out)}, {other_type}) outs({"%empty" if self.is_filled else "%init"} : {y}) {{
                ^bb0(%a: {e}, %b: {e}, %r: {e}, %o: {e}):
                %s = arith.{add} %a, %b : {e} %t = arith.{most} %s, %r : {e} linalg.yield %t : {e} }} -> {y}""")
        parameters = f"%x: {x}, %w: {w}, %init: {y}, %other: {y}, %bias: {self.type('gf', out)}"
        body = "\n".join(lines)
        return f"func.func @f({parameters}) -> {y} {{\n{body}\nreturn {'%z' if self.has_epilogue else '%y'} : {y} }}"

    def expected(self, image, filter, init, other, bias):
        (source, weights, output), out = self.layouts, self.output_sizes()
        padded = np.zeros([self.padded_sizes()[c] for c in "ngchw"], image.dtype)
        inside = [slice(low, None, step) for low, step in zip(self.padding[::2], self.spread)]
        padded[(..., *inside)][..., : self.sizes["h"], : self.sizes["w"]] = np.einsum(f"{source}->ngchw", image)
        filter, total = np.einsum(f"{weights}->ijgfc", filter), np.zeros_like(init) if self.is_filled else init
        for taps in itertools.product(*map(range, filter.shape[:2])):
            starts = [slice(tap * d, None, s) for tap, d, s in zip(taps, self.dilations, self.strides)]
            window = padded[(..., *starts)][..., : out["h"], : out["w"]]
            if self.is_pooling:
                total = np.maximum(total, np.einsum(f"ngfhw->{output}", window))
            else:
                total = total + np.einsum(f"ngchw,gfc->{output}", window, filter[taps])
        if self.has_epilogue:
            total = total + bias.reshape([out[c] if c in "gf" else 1 for c in output])
            total = np.maximum(total, other if self.has_residual else 0)
        return total

    def check(self, cpu, seed, tolerance=0.0):
        arrays = self.arrays(seed)
        found = pyopt.jit(self.text(arrays[1]), cpu=cpu, threads=self.threads).f(*arrays)
        expected = self.expected(*arrays)
        np.testing.assert_allclose(found, expected, 0, tolerance * np.abs(expected).max(initial=0), err_msg=str(self))

    def scheduled(self, **settings):
        module = pyopt.parse(self.text(self.arrays(0)[1]))
        pyopt.run_passes(module, "canonicalize,schedule-tensors,bufferize-program,schedule-buffers", **settings)
        return str(module)


LAST, FIRST = ("nhwgc", "ijgcf", "nhwgf"), ("ngchw", "gfcij", "ngfhw")


def random_layer(rng, groups, filters, channels, **fixed):
    sizes = {"n": rng.choice([1, 1, 2]), "g": groups, "f": filters, "c": channels}
    sizes |= {"i": rng.choice([1, 2, 3, 3, 5]), "j": rng.choice([2, 3, 3, 7])}
    sizes |= {"h": rng.choice([1, 4, 7, 14, 19]), "w": rng.choice([1, 7, 8, 17, 36])}
    choices = {
        "layouts": rng.choice([LAST, LAST, FIRST, (LAST[0], FIRST[1], LAST[2])]),
        "strides": rng.choice([(1, 1), (1, 1), (2, 2), (1, 3)]),
        "dilations": rng.choice([(1, 1), (1, 1), (2, 3)]),
        "padding": tuple(rng.choice([0, 1, 2]) for _ in range(4)),
        "element": rng.choice(["f32", "f32", "f32", "f64", "i32", "i8"]),
        "is_constant": rng.random() < 0.5,
        "is_filled": rng.random() < 0.7,
        "has_epilogue": rng.random() < 0.5,
        "dynamic": rng.choice(["", "", "", "n", "hw", "nhwg"]),
        "threads": rng.choice([1, 2]),
        "has_residual": rng.random() < 0.4,
    }
    layer = Layer(sizes | fixed.pop("sizes", {}), **choices | fixed)
    layer.is_constant &= "g" not in layer.dynamic
    for letter in "hw":
        while layer.output_sizes()[letter] < 1:
            layer.sizes[letter] += 3
    return layer


def seeded(test):
    return pytest.mark.parametrize("seed", SEEDS)(pytest.mark.parametrize("cpu", CPUS)(test))


@seeded
def test_depthwise(seed, cpu):
    rng = random.Random(f"depthwise {seed} {cpu}")
    random_layer(rng, rng.choice([1, 3, 8, 24, 37, 160]), rng.choice([1, 1, 1, 2, 3]), 1).check(cpu, seed)


@seeded
def test_pooling(seed, cpu):
    rng = random.Random(f"pooling {seed} {cpu}")
    random_layer(rng, rng.choice([1, 3, 8, 24, 37, 160]), 1, 1, is_pooling=True).check(cpu, seed)


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize(("kind", "element"), [("max", "f32"), ("min", "f32"), ("max", "f64"), ("min", "f16")])
def test_extremes_of_special_values(kind, element, cpu):
    sizes = {"n": 1, "g": 40, "f": 1, "c": 1, "i": 2, "j": 1, "h": 9, "w": 4}
    layer = Layer(sizes, LAST, element=element, is_pooling=True, is_filled=False)
    image, filter, init, *others = layer.arrays(0)
    unsigned = f"u{image.itemsize}"
    nans = (
        (np.array([np.inf], image.dtype).view(unsigned) + 1).view(image.dtype),
        np.full(1, -1, unsigned.replace("u", "i")),
    )
    specials = np.concatenate(
        [np.array([0, 0, 0, 1, 2, np.inf, np.nan], image.dtype), nans[0], nans[1].view(image.dtype)]
    )
    rng = np.random.default_rng(0)
    image, init = (rng.choice(np.concatenate([specials, -specials]), each.shape) for each in (image, init))
    text = layer.text(filter).replace("maximumf", f"{kind}imumf")
    found, plain = (pyopt.jit(text, cpu=cpu, optimization=level).f(image, filter, init, *others) for level in (3, 0))
    np.testing.assert_array_equal(found, plain)
    assert (np.signbit(found) == np.signbit(plain))[~np.isnan(plain)].all()


@seeded
def test_groups(seed, cpu):
    rng = random.Random(f"groups {seed} {cpu}")
    random_layer(rng, rng.choice([1, 2, 5, 32]), rng.choice([2, 4, 8, 24]), rng.choice([2, 3, 4, 8])).check(cpu, seed)


@seeded
def test_exact_floats_keep_the_bits(seed, cpu):
    rng = random.Random(f"exact {seed} {cpu}")
    layer = random_layer(rng, rng.choice([5, 32]), rng.choice([1, 1, 4]), rng.choice([1, 1, 4]), element="f32")
    numbers = np.random.default_rng(seed)
    arrays = [numbers.standard_normal(each.shape, np.float32) for each in layer.arrays(seed)]
    text = layer.text(arrays[1])
    found, plain = (pyopt.jit(text, cpu=cpu, optimization=level, exact_floats=True).f(*arrays) for level in (3, 0))
    assert found.tobytes() == plain.tobytes()


@seeded
def test_winograd(seed, cpu):
    rng = random.Random(f"winograd {seed} {cpu}")
    sizes = {"i": rng.choice([1, 2, 3, 3, 5]), "j": rng.choice([2, 3, 3, 4])}
    sizes |= {"h": rng.choice([9, 14, 23]), "w": rng.choice([12, 17, 30])}
    layer = random_layer(
        rng,
        rng.choice([1, 1, 2]),
        rng.choice([64, 72, 99]),
        rng.choice([64, 70]),
        sizes=sizes,
        layouts=rng.choice([LAST, (LAST[0], FIRST[1], LAST[2])]),
        strides=rng.choice([(1, 1), (1, 1), (2, 1)]),
        dilations=rng.choice([(1, 1), (1, 1), (2, 3)]),
        element=rng.choice(["f32", "f32", "f64"]),
        is_constant=True,
        dynamic=rng.choice(["", "", "n"]),
    )
    layer.check(cpu, seed, 1e-5 if layer.element == "f32" else 1e-13)


def test_winograd_with_one_lane_left_over():
    sizes = {"n": 1, "g": 1, "f": 65, "c": 65, "i": 3, "j": 3, "h": 16, "w": 16}
    Layer(sizes, LAST, is_constant=True).check(None, 0, 1e-5)


def winograd_layer(size, **options):
    return Layer(
        {"n": 1, "g": 1, "f": 64, "c": 64, "i": 3, "j": 3, "h": size, "w": size}, LAST, is_constant=True, **options
    )


@pytest.mark.parametrize("size", [16, 41])
def test_winograd_does_not_depend_on_threads(size):
    layer = winograd_layer(size, has_epilogue=True)
    rng = np.random.default_rng(size)
    arrays = [rng.standard_normal(each.shape, np.float32) for each in layer.arrays(0)]
    scheduled = layer.scheduled(threads=2)
    assert "_winograd" in scheduled
    assert "schedule.parallel" in scheduled
    one, two = (pyopt.jit(layer.text(arrays[1]), threads=threads).f(*arrays) for threads in (1, 2))
    np.testing.assert_array_equal(one, two)
    exact = layer.expected(*(each.astype(np.float64) for each in arrays))
    assert np.abs(one - exact).max() < 1e-5 * np.abs(exact).max()


def test_an_infinite_weight_spoils_only_its_filter():
    layer = winograd_layer(16)
    image, filter, *others = layer.arrays(0)
    image, filter[1, 1, 0, 0, 5] = np.abs(image) + 1, np.inf
    found = pyopt.jit(layer.text(filter)).f(image, filter, *others)
    np.testing.assert_array_equal(found, layer.expected(image, filter, *others))


@seeded
def test_transposed(seed, cpu):
    rng = random.Random(f"transposed {seed} {cpu}")
    groups, filters, channels = rng.choice([(1, 20, 9), (1, 3, 16), (2, 8, 4), (24, 1, 1), (1, 64, 64)])
    layer = random_layer(
        rng,
        groups,
        filters,
        channels,
        sizes={"i": rng.choice([1, 2, 3, 4]), "j": rng.choice([2, 3, 4, 5]), "w": rng.choice([1, 5, 12])},
        spread=rng.choice([(2, 2), (2, 2), (1, 3), (4, 2)]),
        strides=(1, 1),
        dilations=rng.choice([(1, 1), (1, 1), (2, 3)]),
        is_constant=True,
        dynamic=rng.choice(["", "n"]),
    )
    layer.check(cpu, seed, 1e-5 if layer.element.startswith("f") else 0)


def test_an_infinite_weight_meets_the_zeros_of_a_transposed_convolution():
    sizes = {"n": 1, "g": 1, "f": 4, "c": 3, "i": 2, "j": 2, "h": 3, "w": 3}
    layer = Layer(sizes, LAST, padding=(1, 1, 1, 1), spread=(2, 2), is_constant=True)
    image, filter, *others = layer.arrays(0)
    filter[0, 1, 0, 2, 3] = np.inf
    with np.errstate(invalid="ignore"):
        expected = layer.expected(image, filter, *others)
    np.testing.assert_array_equal(pyopt.jit(layer.text(filter)).f(image, filter, *others), expected)


@seeded
def test_large_channel_first_images(seed, cpu):
    rng = random.Random(f"planes {seed} {cpu}")
    sizes = {"h": rng.choice([19, 40]), "w": rng.choice([56, 67])}
    groups, is_pooling = rng.choice([131, 144]), rng.random() < 0.3
    filters = 1 if is_pooling else rng.choice([1, 1, 2])
    options = {"layouts": FIRST, "is_pooling": is_pooling, "dynamic": rng.choice(["", "n"])}
    random_layer(rng, groups, filters, 1, sizes=sizes, **options).check(cpu, seed)


def test_transposed_with_a_dynamic_batch():
    sizes = {"n": 3, "g": 1, "f": 20, "c": 8, "i": 3, "j": 4, "h": 4, "w": 5}
    layer = Layer(sizes, LAST, padding=(1, 1, 2, 2), spread=(2, 2), is_constant=True, dynamic="n")
    layer.has_epilogue, layer.has_residual = True, False
    layer.check(None, 0)
