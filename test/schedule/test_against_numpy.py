"""-O3 on random shapes and layouts, sizes 0 and 1 included, against NumPy."""

import os
import platform
import random

import numpy as np
import pytest

import pyopt

SEEDS = range(int(os.environ.get("PYOPT_SEEDS", "2")))
CPUS = [None, "x86-64-v3"] if platform.machine() == "x86_64" else [None]
DTYPES = {"f32": np.float32, "f64": np.float64, "f16": np.float16, "i8": np.int8, "i32": np.int32}
SIZES = [0, 1, 1, 2, 3, 5, 7, 8, 13, 16, 24, 31, 33, 64, 70, 130]


class Case:
    """One function of random operands. Each loop is a letter, whose size is static or not in every operand."""

    def __init__(self, rng, letters):
        self.rng = rng
        self.sizes = {letter: rng.choice(SIZES) for letter in letters}
        while np.prod([max(size, 1) for size in self.sizes.values()]) > 600_000:
            self.sizes[rng.choice(letters)] = rng.choice(SIZES[1:8])
        self.dynamic = {letter for letter in letters if rng.random() < 0.25}
        self.parameters, self.arrays, self.lines = [], [], []

    def shuffled(self, letters):
        return "".join(self.rng.sample(letters, len(letters))) if self.rng.random() < 0.5 else letters

    def type(self, letters, element):
        return f"tensor<{''.join('?x' if c in self.dynamic else f'{self.sizes[c]}x' for c in letters)}{element}>"

    def operand(self, letters, element="f32"):
        """Small whole numbers, so that any order of summing gives the same result."""
        numbers = np.random.default_rng(self.rng.getrandbits(32)).integers(-4, 5, [self.sizes[c] for c in letters])
        self.arrays.append(np.asarray(numbers, DTYPES[element]))
        self.parameters.append(f"%p{len(self.parameters)}: {self.type(letters, element)}")
        return f"%p{len(self.parameters) - 1}", letters, element

    def empty(self, letters, element="f32"):
        sizes = []
        for letter in (c for c in letters if c in self.dynamic):
            self.arrays.append(self.sizes[letter])
            sizes.append(f"%p{len(self.parameters)}")
            self.parameters.append(f"{sizes[-1]}: index")
        return self.define(f"tensor.empty({', '.join(sizes)}) : {self.type(letters, element)}"), letters, element

    def filled(self, letters, literal, element="f32"):
        value, type = self.define(f"arith.constant {literal} : {element}"), self.type(letters, element)
        fill = f"linalg.fill ins({value} : {element}) outs({self.empty(letters, element)[0]} : {type}) -> {type}"
        return self.define(fill), letters, element

    def define(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def operands(self, loops, ins, out):
        maps = ", ".join(f"affine_map<({', '.join(loops)}) -> ({', '.join(each[1])})>" for each in (*ins, out))
        values, types = ", ".join(each[0] for each in ins), ", ".join(self.type(*each[1:]) for each in ins)
        return f"[{maps}]", f"ins({values} : {types}) outs({out[0]} : {self.type(*out[1:])})"

    def generic(self, loops, ins, out, body):
        """The body has %x0, %x1, ... and %acc, and defines %y."""
        maps, operands = self.operands(loops, ins, out)
        kinds = ", ".join('"parallel"' if loop in out[1] else '"reduction"' for loop in loops)
        args = "".join(f"%x{at}: {each[2]}, " for at, each in enumerate(ins))
        text = f"""linalg.generic {{indexing_maps = {maps}, iterator_types = [{kinds}]}} {operands} {{
          ^bb0({args}%acc: {out[2]}):
            {body}
            linalg.yield %y : {out[2]}
          }} -> {self.type(*out[1:])}"""
        return self.define(text), *out[1:]

    def finish(self, result, expected):
        self.result, self.expected = result, expected
        return self

    def text(self, name):
        type, body = self.type(*self.result[1:]), "\n".join(self.lines)
        return f"func.func @{name}({', '.join(self.parameters)}) -> {type} {{\n{body}\nreturn {self.result[0]} : {type}\n}}\n"


def contraction(rng):
    batch, m, n, k = (
        rng.choice(["", "", "b"]),
        rng.choice(["m", "m", "ml", ""]),
        rng.choice(["n", "n", "no", ""]),
        rng.choice(["k", "k", "kj"]),
    )
    case = Case(rng, batch + m + n + k)
    if rng.random() < 0.2 and not batch and len(m + n + k) == 3:
        case.sizes[rng.choice(m + n + k)] = rng.choice([600, 1100])
    element, total = rng.choice([("f32", "f32")] * 3 + [("f64", "f64"), ("f16", "f32"), ("i8", "i32")])
    a, b = case.operand(case.shuffled(batch + m + k), element), case.operand(case.shuffled(batch + k + n), element)
    letters = case.shuffled(batch + m + n)
    expected = np.einsum(f"{a[1]},{b[1]}->{letters}", *(array.astype(np.float64) for array in case.arrays))
    if rng.random() < 0.5:
        init, expected = case.filled(letters, "3" if total == "i32" else "3.0", total), expected + 3
    else:
        init = case.operand(letters, total)
        expected = expected + case.arrays[-1]
    maps, operands = case.operands(case.shuffled(batch + m + n + k), [a, b], init)
    result = (
        case.define(f"linalg.contract indexing_maps = {maps} {operands} -> {case.type(letters, total)}"),
        letters,
        total,
    )
    if letters and rng.random() < 0.5:
        bias = case.operand(rng.choice(letters), total)
        expected = expected - case.arrays[-1].reshape([case.sizes[c] if c == bias[1] else 1 for c in letters])
        body = f"%y = arith.sub{total[0]} %x0, %x1 : {total}"
        result = case.generic(letters, [result, bias], case.empty(letters, total), body)
    return case.finish(result, expected)


def elementwise(rng):
    letters = "ijk"[: rng.randint(1, 3)]
    case = Case(rng, letters)
    some = case.shuffled("".join(c for c in letters if rng.random() < 0.6))
    a, b, out = case.operand(case.shuffled(letters)), case.operand(some), case.shuffled(letters)
    ones = np.ones([case.sizes[c] for c in letters])
    first, second = (np.einsum(f"{each[1]},{letters}->{out}", array, ones) for each, array in zip((a, b), case.arrays))
    loop = rng.randrange(len(letters))
    body = f"""%i = linalg.index {loop} : index
            %n = arith.index_cast %i : index to i32
            %f = arith.sitofp %n : i32 to f32
            %t = arith.mulf %x0, %x1 : f32
            %y = arith.addf %t, %f : f32"""
    middle = case.generic(letters, [a, b], case.empty(letters), body)
    result = case.generic(letters, [middle], case.empty(out), "%y = arith.negf %x0 : f32")
    return case.finish(result, -(first * second + np.indices(first.shape)[out.index(letters[loop])]))


def reduction(rng):
    letters = "ijk"[: rng.randint(1, 3)]
    case = Case(rng, letters)
    a = case.operand(case.shuffled(letters))
    kept = case.shuffled("".join(rng.sample(letters, rng.randrange(len(letters)))))
    op, reduce, start = rng.choice([("addf", np.add, 1), ("maximumf", np.maximum, -3), ("subf", np.add, 0)])
    result = case.generic(letters, [a], case.filled(kept, f"{start}.0"), f"%y = arith.{op} %acc, %x0 : f32")
    reduced = "".join(c for c in letters if c not in kept)
    expected = reduce.reduce(
        np.einsum(f"{a[1]}->{kept}{reduced}", case.arrays[0]), tuple(range(len(kept), len(letters))), initial=start
    )
    return case.finish(result, -expected if op == "subf" else expected)


def softmax(rng):
    letters = "ijk"[: rng.randint(2, 3)]
    case = Case(rng, letters)
    a, axis = case.operand(letters), rng.choice([0, -1, -1])
    rows = letters.replace(letters[axis], "")
    top = case.generic(letters, [a], case.filled(rows, "0xFF800000"), "%y = arith.maximumf %x0, %acc : f32")
    powers = case.generic(
        letters, [a, top], case.empty(letters), "%t = arith.subf %x0, %x1 : f32\n%y = math.exp %t : f32"
    )
    total = case.generic(letters, [powers], case.filled(rows, "0.0"), "%y = arith.addf %x0, %acc : f32")
    result = case.generic(letters, [powers, total], case.empty(letters), "%y = arith.divf %x0, %x1 : f32")
    exact = np.exp(case.arrays[0].astype(np.float64))
    return case.finish(result, exact / exact.sum(axis, keepdims=True))


def check(cases, **options):
    compiled = pyopt.jit("".join(case.text(f"f{at}") for at, case in enumerate(cases)), **options)
    results = [compiled[f"f{at}"](*case.arrays) for at, case in enumerate(cases)]
    for case, result in zip(cases, results):
        np.testing.assert_allclose(result, case.expected, rtol=1e-5, err_msg=f"{case.sizes}\n{case.text('f')}")
    return results


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize("make", [contraction, elementwise, reduction, softmax])
def test_tuned_code_matches_numpy(make, cpu, seed):
    rng = random.Random(f"{make.__name__} {cpu} {seed}")
    check([make(rng) for _ in range(8)], cpu=cpu)


@pytest.mark.parametrize("seed", SEEDS)
def test_results_do_not_depend_on_the_threads(seed):
    rng = random.Random(seed)
    cases = [make(rng) for make in (contraction, contraction, elementwise, reduction, softmax) * 2]
    check(cases, threads=3)
    one, three = (pyopt.jit("".join(case.text(f"f{at}") for at, case in enumerate(cases)), threads=n) for n in (1, 3))
    for at, case in enumerate(cases):
        # Fractions, whose sums do depend on the order.
        arrays = [
            each / each.dtype.type(7) if isinstance(each, np.ndarray) and each.dtype.kind == "f" else each
            for each in case.arrays
        ]
        arrays = [np.asarray(each) if isinstance(each, np.generic) else each for each in arrays]
        np.testing.assert_array_equal(one[f"f{at}"](*arrays), three[f"f{at}"](*arrays))


@pytest.mark.parametrize(
    "layout, stride, dilation", [("nhwc_hwcf", 1, 1), ("nhwc_hwcf", 2, 1), ("nchw_fchw", 1, 2), ("nchw_fchw", 2, 1)]
)
def test_convolution(layout, stride, dilation):
    rng = np.random.default_rng(0)
    image, filters = rng.integers(-4, 5, (2, 23, 25, 5)).astype("f"), rng.integers(-4, 5, (3, 3, 5, 19)).astype("f")
    reach = 2 * dilation + 1
    windows = np.lib.stride_tricks.sliding_window_view(image, (reach, reach), (1, 2))
    expected = np.einsum("nhwcij,ijcf->nhwf", windows[:, ::stride, ::stride, :, ::dilation, ::dilation], filters)
    if layout == "nchw_fchw":
        image, filters, expected = (
            image.transpose(0, 3, 1, 2),
            filters.transpose(3, 2, 0, 1),
            expected.transpose(0, 3, 1, 2),
        )
    a, b, c = (f"tensor<{'x'.join(map(str, each.shape))}xf32>" for each in (image, filters, expected))
    compiled = pyopt.jit(f"""
      func.func @conv(%a: {a}, %b: {b}, %c: {c}) -> {c} {{
        %r = linalg.conv_2d_{layout} {{strides = dense<{stride}> : tensor<2xi64>, dilations = dense<{dilation}> : tensor<2xi64>}}
            ins(%a, %b : {a}, {b}) outs(%c : {c}) -> {c}
        return %r : {c}
      }}""")
    np.testing.assert_array_equal(compiled.conv(image, filters, np.ones(expected.shape, "f")), expected + 1)


@pytest.mark.parametrize("threads", [1, 2])
def test_constant_weights_in_many_layers(threads):
    """The weights are transposed and packed at compile time, and the layers share one function."""
    rng = np.random.default_rng(1)
    x, weights = rng.integers(-1, 2, (40, 530)).astype("f"), rng.integers(-1, 2, (150, 530)).astype("f")
    layer = """
        %m{n} = linalg.matmul ins(%x, %t : tensor<40x530xf32>, tensor<530x150xf32>) outs(%m{before} : tensor<40x150xf32>) -> tensor<40x150xf32>"""
    compiled = pyopt.jit(
        f"""
      func.func @f(%x: tensor<40x530xf32>, %m0: tensor<40x150xf32>) -> tensor<40x150xf32> {{
        %w = arith.constant dense<"0x{weights.tobytes().hex()}"> : tensor<150x530xf32>
        %e = tensor.empty() : tensor<530x150xf32>
        %t = linalg.transpose ins(%w : tensor<150x530xf32>) outs(%e : tensor<530x150xf32>) permutation = [1, 0]
        {"".join(layer.format(n=n + 1, before=n) for n in range(20))}
        return %m20 : tensor<40x150xf32>
      }}""",
        threads=threads,
    )
    np.testing.assert_array_equal(compiled.f(x, np.zeros((40, 150), "f")), 20 * (x @ weights.T))


@pytest.mark.parametrize("right", ["kn", "nk"])
def test_one_compile_serves_any_sizes(right):
    """One row takes a path of its own, and the others cross the edges of tiles and blocks."""
    case = Case(random.Random(0), "mnk")
    case.dynamic = set("mnk")
    a, b, init = case.operand("mk"), case.operand(right), case.filled("mn", "2.0")
    maps, operands = case.operands("mnk", [a, b], init)
    product = case.define(f"linalg.contract indexing_maps = {maps} {operands} -> tensor<?x?xf32>"), "mn", "f32"
    result = case.generic("mn", [product], case.empty("mn"), "%y = math.absf %x0 : f32")
    compiled = pyopt.jit(case.finish(result, None).text("f")).f
    rng = np.random.default_rng(0)
    for m, n, k in [(1, 70, 33), (1, 1, 0), (0, 5, 5), (5, 0, 5), (7, 20, 0), (11, 1, 1), (23, 700, 1300)]:
        x, y = rng.integers(-4, 5, (m, k)).astype("f"), rng.integers(-4, 5, (k, n)).astype("f")
        got = compiled(x, y if right == "kn" else y.T, m, n, m, n)
        np.testing.assert_array_equal(got, np.abs(x @ y + 2))


def test_constant_weights_behind_a_byte_shift():
    data = np.arange(24, dtype=np.int8)
    compiled = pyopt.jit(f"""
      memref.global "private" constant @bytes : memref<24xi8> = dense<{data.tolist()}>
      func.func @f(%x: tensor<4x4xi8>, %init: tensor<4x4xi8>) -> tensor<4x4xi8> {{
        %shift = arith.constant 8 : index
        %bytes = memref.get_global @bytes : memref<24xi8>
        %view = memref.view %bytes[%shift][] : memref<24xi8> to memref<4x4xi8>
        %w = bufferization.to_tensor %view restrict : memref<4x4xi8> to tensor<4x4xi8>
        %r = linalg.matmul ins(%x, %w : tensor<4x4xi8>, tensor<4x4xi8>) outs(%init : tensor<4x4xi8>) -> tensor<4x4xi8>
        return %r : tensor<4x4xi8>
      }}""")
    x = np.eye(4, dtype=np.int8)
    np.testing.assert_array_equal(compiled.f(x, np.zeros_like(x)), data[8:].reshape(4, 4))


def test_an_empty_reduction_in_a_row_keeps_its_init():
    case = Case(random.Random(0), "ij")
    case.sizes, case.dynamic = {"i": 3, "j": 0}, {"j"}
    x, init = case.operand("ij"), case.operand("i")
    total = case.generic("ij", [x], case.filled("i", "0.0"), "%y = arith.addf %x0, %acc : f32")
    last = case.generic("ij", [x, total], init, "%y = arith.divf %x0, %x1 : f32")
    check([case.finish(last, case.arrays[1])])
