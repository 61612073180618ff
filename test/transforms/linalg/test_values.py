"""Random linalg programs give NumPy's values, as they are and after each pass."""

import itertools
import os
import random

import numpy as np
import pytest

import pyopt

SEEDS = range(int(os.environ.get("PYOPT_SEEDS", "4")))
ELEMENTS = {"i8": np.int8, "i32": np.int32, "f32": np.float32, "f64": np.float64}


class Program:
    """One function, whose parameters hold small whole numbers and have some dynamic sizes."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.numbers = np.random.default_rng(seed)
        self.types, self.values, self.parameters, self.lines = {}, {}, [], []

    def parameter(self, shape, element="f32", dynamic=None):
        name = f"%p{len(self.parameters)}"
        dynamic = [self.rng.random() < 0.3 for _ in shape] if dynamic is None else dynamic
        self.types[name] = f"tensor<{''.join('?x' if d else f'{n}x' for n, d in zip(shape, dynamic))}{element}>"
        self.values[name] = np.asarray(self.numbers.integers(-3, 4, shape), ELEMENTS[element])
        self.parameters.append(name)
        return name

    def typed(self, *names):
        return f"{', '.join(names)} : {', '.join(self.types[name] for name in names)}"

    def add(self, text, like, value):
        """An op whose result has the type of `like`."""
        name = f"%r{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        self.types[name], self.values[name] = self.types[like], value
        return name

    def structured(self, head, inputs, output, value, body=""):
        text = f"{head} ins({self.typed(*inputs)}) outs({self.typed(output)}) {body} -> {self.types[output]}"
        return self.add(text, output, value)

    def check(self, result, *pipelines):
        parameters = ", ".join(f"{name}: {self.types[name]}" for name in self.parameters)
        body = "\n".join(self.lines)
        text = f"func.func @f({parameters}) -> {self.types[result]} {{\n{body}\nreturn {self.typed(result)}\n}}"
        for pipeline in pipelines:
            module = pyopt.parse(text)
            pyopt.run_passes(module, pipeline)
            found = pyopt.jit(module, optimization=0).f(*(self.values[name] for name in self.parameters))
            np.testing.assert_allclose(found, self.values[result], 1e-5, 1e-5, err_msg=f"{pipeline}\n{text}")


def maps(loops, *operands):
    return "[" + ", ".join(f"affine_map<({', '.join(loops)}) -> ({', '.join(each)})>" for each in operands) + "]"


@pytest.mark.parametrize("seed", SEEDS)
def test_contract(seed):
    program = Program(seed)
    rng = program.rng
    roles = {loop: rng.choice(["abc", "ac", "bc", "ab"]) for loop in "ijl"[: rng.randint(0, 3)]} | {"k": "ab"}
    sizes = {loop: rng.randint(1, 4) for loop in roles}
    loops, *subscripts = (
        "".join(rng.sample(chosen, len(chosen)))
        for chosen in (list(roles), *([loop for loop in roles if side in roles[loop]] for side in "abc"))
    )
    elements = "i8", rng.choice(["i8", "i32"]), rng.choice(["i32", "f64"])
    a, b, c = (program.parameter([sizes[s] for s in each], element) for each, element in zip(subscripts, elements))
    unsigned = elements[1] == "i8" and rng.random() < 0.5
    factors = [program.values[x].astype(np.uint8 if unsigned else np.int64).astype(np.int64) for x in (a, b)]
    expected = program.values[c] + np.einsum("{},{}->{}".format(*subscripts), *factors)
    cast = "{cast = #linalg.type_fn<cast_unsigned>}" if unsigned else ""
    result = program.structured(
        f"linalg.contract indexing_maps = {maps(loops, *subscripts)} {cast}", [a, b], c, expected
    )
    program.check(
        result,
        "cse",
        "linalg-generalize,linalg-specialize-generic-ops",
        "linalg-generalize,canonicalize,linalg-fold-unit-extent-dims",
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_chains_of_generics(seed):
    program = Program(seed)
    rng = program.rng
    sizes = {loop: rng.choice([1, 2, 3]) for loop in "ijk"}
    grid = dict(zip("ijk", np.indices(list(sizes.values()))))

    def operand(least=0):
        subscripts = rng.sample("ijk", rng.randint(least, 3))
        return program.parameter([sizes[loop] for loop in subscripts], "i32"), subscripts

    last = operand()
    for _ in range(4):
        other, output = rng.choice([last, operand(3)]), operand(rng.choice([2, 3, 3]))
        if len({*last[1], *other[1], *output[1]}) < 3:
            other = operand(3)
        loop, accumulates = rng.randrange(3), len(output[1]) < 3 or rng.random() < 0.3
        x, y = (program.values[name][tuple(grid[s] for s in subscripts)] for name, subscripts in (last, other))
        value = np.einsum(f"ijk->{''.join(output[1])}", x * y - grid["ijk"[loop]])
        iterators = ", ".join('"parallel"' if each in output[1] else '"reduction"' for each in "ijk")
        head = f"indexing_maps = {maps('ijk', last[1], other[1], output[1])}, iterator_types = [{iterators}]"
        body = f"""{{ ^bb0(%x: i32, %y: i32, %z: i32):
            %at = linalg.index {loop} : index
            %n = arith.index_cast %at : index to i32
            %m = arith.muli %x, %y : i32
            %d = arith.subi %m, %n : i32
            %s = arith.addi %d, %z : i32
            linalg.yield {"%s" if accumulates else "%d"} : i32 }}"""
        value = value + program.values[output[0]] * accumulates
        last = program.structured(f"linalg.generic {{{head}}}", [last[0], other[0]], output[0], value, body), output[1]
    program.check(
        last[0],
        "linalg-fuse-elementwise-ops",
        "canonicalize,linalg-fuse-elementwise-ops",
        "linalg-fold-unit-extent-dims,linalg-fuse-elementwise-ops",
        "linalg-fold-unit-extent-dims{use-rank-reducing-slices},linalg-specialize-generic-ops",
    )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("unpacks", [False, True])
def test_packing(seed, unpacks):
    program = Program(seed)
    rng = program.rng
    shape = [rng.randint(1, 6) for _ in range(3)]
    dims, order = rng.sample(range(3), rng.randint(1, 3)), rng.sample(range(3), 3)
    tiles, is_dynamic = [rng.randint(1, 4) for _ in dims], [rng.random() < 0.4 for _ in dims]
    tile_of = dict(zip(dims, tiles))
    counts = [-(-size // tile_of.get(dim, 1)) for dim, size in enumerate(shape)]
    plain = program.parameter(shape)
    dynamic = [rng.random() < 0.3 for _ in order] + is_dynamic
    packed = program.parameter([counts[dim] for dim in order] + tiles, dynamic=dynamic)
    expected = np.full_like(program.values[plain if unpacks else packed], 9)
    for point in itertools.product(*map(range, shape)):
        place = (*(point[dim] // tile_of.get(dim, 1) for dim in order), *(point[dim] % tile_of[dim] for dim in dims))
        if unpacks:
            expected[point] = program.values[packed][place]
        else:
            expected[place] = program.values[plain][point]
    program.lines += [f"%t{at} = arith.constant {tile} : index" for at, tile in enumerate(tiles)]
    program.lines.append("%nine = arith.constant 9.0 : f32")
    sizes = ", ".join(f"%t{at}" if is_dynamic[at] else str(tile) for at, tile in enumerate(tiles))
    source, dest = (packed, plain) if unpacks else (plain, packed)
    head = f"linalg.unpack {source}" if unpacks else f"linalg.pack {source} padding_value(%nine : f32)"
    layout = f"outer_dims_perm = {order} inner_dims_pos = {dims} inner_tiles = [{sizes}]"
    text = f"{head} {layout} into {dest} : {program.types[source]} -> {program.types[dest]}"
    program.check(program.add(text, dest, expected), "linalg-decompose", "canonicalize,linalg-decompose,canonicalize")


@pytest.mark.parametrize("dimension", [0, 1])
def test_softmax(dimension):
    program = Program(dimension)
    a, b = program.parameter([3, 5]), program.parameter([3, 5])
    program.values[a] += 500
    powers = np.exp(program.values[a] - 500)
    expected = powers / powers.sum(dimension, keepdims=True)
    program.check(program.structured(f"linalg.softmax dimension({dimension})", [a], b, expected), "linalg-decompose")


def convolved(image, filters, shape, stride=1, dilation=1):
    """Images are (N, H, W, C) and filters (F, H, W, C)."""
    total = np.zeros(shape)
    for h, w, i, j in itertools.product(*map(range, (*shape[1:3], *filters.shape[1:3]))):
        total[:, h, w] += image[:, h * stride + i * dilation, w * stride + j * dilation] @ filters[:, i, j].T
    return total


@pytest.mark.parametrize("height", [1, 3])
def test_convolution(height):
    program = Program(height)
    image, filters, output = map(program.parameter, ([1, 11, 9, 2], [3, 2, 2, 2], [1, height, 3, 3]))
    values = program.values
    expected = values[output] + convolved(values[image], values[filters], values[output].shape, 2, 3)
    head = "linalg.conv_2d_nhwc_fhwc {strides = dense<2> : tensor<2xi64>, dilations = dense<3> : tensor<2xi64>}"
    result = program.structured(head, [image, filters], output, expected)
    program.check(
        result, "linalg-generalize,linalg-specialize-generic-ops", "linalg-generalize,linalg-fold-unit-extent-dims"
    )


@pytest.mark.parametrize(("m", "r", "flat"), [(2, 3, False), (4, 3, False), (2, 5, False), (4, 3, True)])
def test_winograd_is_a_convolution(m, r, flat):
    program = Program(m * r)
    alpha = m + r - 1
    (tile, window, rows), columns = (1, 1, 2) if flat else (alpha, r, 2 * m), 3 * m
    shapes = (
        [1, rows + window - 1, columns + r - 1, 2], [3, window, r, 2], [1, rows, columns, 3],
        [tile, alpha, 2, 3, 1, 2], [tile, alpha, 2, 3], [tile, alpha, 2, 3, 1, 3],
    )  # fmt: skip
    image, filters, output, *scratch = (program.parameter(shape, "f64", [False] * len(shape)) for shape in shapes)
    values, fmr = program.values, f"fmr(F_{m}_{r})"
    values[scratch[2]] *= 0
    tiles = program.structured(f"linalg.winograd_input_transform {fmr}", [image], scratch[0], None)
    weights = program.structured(f"linalg.winograd_filter_transform {fmr}", [filters], scratch[1], None)
    head = f"linalg.contract indexing_maps = {maps('abijnfc', 'abijnc', 'abcf', 'abijnf')}"
    products = program.structured(head, [tiles, weights], scratch[2], None)
    expected = values[output] + convolved(values[image], values[filters], values[output].shape)
    result = program.structured(f"linalg.winograd_output_transform {fmr}", [products], output, expected)
    program.check(result, "linalg-decompose")
