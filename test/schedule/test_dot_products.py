"""Products of i8, i16 and bf16 on random shapes and layouts, against NumPy.

Each CPU's schedule runs here through the plain lowering of `vector.contract`, and with its own instructions if this
machine or qemu has them.
"""

import os
import random
import shutil
import subprocess
import sys

import numpy as np
import pytest

import pyopt
from pyopt.backend.features import lacking_features
from pyopt.passes.target import Target

SEEDS = range(int(os.environ.get("PYOPT_SEEDS", "1")))
SIZES = [0, 1, 2, 3, 4, 5, 8, 13, 16, 24, 33, 64, 70, 130]
# The element type, the cast that widens it, and what NumPy calls it.
FACTORS = {
    "s8": ("i8", "extsi", "i1"),
    "u8": ("i8", "extui", "u1"),
    "s16": ("i16", "extsi", "i2"),
    "bf16": ("bf16", "extf", "f4"),
}
PAIRS = [("s8", "s8"), ("u8", "s8"), ("s8", "u8"), ("u8", "u8"), ("s16", "s16"), ("u8", "s16"), ("bf16", "bf16")]
# The subscripts of the two inputs and the output. `h+r` is a window.
FORMS = [
    "m,k k,n m,n",
    "m,k k,n m,n",
    "m,k n,k m,n",
    "k,m k,n m,n",
    "m,k k,n n,m",
    "b,m,k b,k,n b,m,n",
    "b,m+r,k r,k,n b,m,n",
    "k,m+r n,k,r n,m",
]


def hexadecimal(array, element):
    stored = (array.view("u4") >> 16).astype("u2") if element == "bf16" else array
    return f'dense<"0x{stored.tobytes().hex()}">' if array.size else "dense<>"


class Product:
    """A function that counts the elements in which a contraction differs from NumPy's."""

    def __init__(self, rng, kinds, form=None, **sizes):
        self.rng, self.kinds, self.form = rng, kinds, (form or rng.choice(FORMS)).split()
        self.sizes = {letter: rng.choice(SIZES) for letter in "mnk"} | {"b": 2, "r": 3} | sizes
        self.dynamic = {letter for letter in "mnk" if rng.random() < 0.2 and not sizes}
        self.is_constant = rng.random() < 0.4
        self.sum = "f32" if "bf16" in kinds else "i32"
        self.zero_points = 0, 0

    def shape(self, subscripts):
        return [sum(self.sizes[c] - 1 for c in each.split("+")) + 1 for each in subscripts.split(",")]

    def type(self, subscripts, element, is_static=False):
        is_known = [is_static or self.dynamic.isdisjoint(each) for each in subscripts.split(",")]
        sizes = (size if known else "?" for size, known in zip(self.shape(subscripts), is_known))
        return f"tensor<{''.join(f'{size}x' for size in sizes)}{element}>"

    def numbers(self, subscripts, dtype):
        """Integers reach their limits often. Floats are small and whole, so that any order gives the same sum."""
        draw, shape = np.random.default_rng(self.rng.getrandbits(32)), self.shape(subscripts)
        if dtype == "f4":
            return draw.integers(-9, 10, shape).astype(dtype)
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        return draw.integers(2 * low - 1, 2 * high, shape).clip(low, high).astype(dtype)

    def expected(self, left, right, start):
        (first, second, output), wide = self.form, "f8" if self.sum == "f32" else "i8"
        letters = first.replace(",", "")
        if "+" in first:
            axis = first.split(",").index("m+r")
            left = np.stack([left.take(range(r, r + self.sizes["m"]), axis) for r in range(self.sizes["r"])], -1)
            letters = letters.replace("+r", "") + "r"
        rule = f"{letters},{second.replace(',', '')}->{output.replace(',', '')}"
        factors = (array.astype(wide) - zero for array, zero in zip((left, right), self.zero_points))
        return (start + np.einsum(rule, *factors)).astype(start.dtype)

    def text(self, name):
        (a, a_cast, a_dtype), (b, b_cast, b_dtype) = (FACTORS[kind] for kind in self.kinds)
        sum, elements, is_float = self.sum, (a, b, self.sum), self.sum == "f32"
        arrays = list(map(self.numbers, self.form, (a_dtype, b_dtype, "f4" if is_float else "i4")))
        types = list(map(self.type, self.form, elements))
        static = [self.type(*each, is_static=True) for each in zip(self.form, elements)]
        loops = [c for c in "bmnrk" if c in "".join(self.form)]
        maps = ", ".join(f"affine_map<({','.join(loops)}) -> ({each})>" for each in self.form)
        iterators = ", ".join('"parallel"' if loop in self.form[2] else '"reduction"' for loop in loops)
        operands = [
            f"%c{at} = arith.constant {hexadecimal(array, element)} : {known}\n"
            f"%a{at} = tensor.cast %c{at} : {known} to {type}\n"
            for at, (array, element, known, type) in enumerate(zip(arrays, elements, static, types))
        ]
        each = f"affine_map<({self.form[2]}) -> ({self.form[2]})>"
        quantized = f"""%p = arith.constant {self.zero_points[0]} : i32
            %q = arith.constant {self.zero_points[1]} : i32
            %u = arith.subi %left, %p : i32
            %v = arith.subi %right, %q : i32
            %product = arith.muli %u, %v : i32"""
        signature = f"({', '.join(types)}) -> {types[2]}"
        return f"""
        func.func @{name}_product(%a0: {types[0]}, %given: {types[1]}, %a2: {types[2]}) -> {types[2]} {{
          {operands[1] * self.is_constant}
          %result = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}
              ins(%a0, {"%a1" if self.is_constant else "%given"} : {types[0]}, {types[1]}) outs(%a2 : {types[2]}) {{
          ^bb0(%x: {a}, %y: {b}, %sum: {sum}):
            %left = arith.{a_cast} %x : {a} to {sum}
            %right = arith.{b_cast} %y : {b} to {sum}
            {quantized if any(self.zero_points) else f"%product = arith.mul{sum[0]} %left, %right : {sum}"}
            %more = arith.add{sum[0]} %sum, %product : {sum}
            linalg.yield %more : {sum}
          }} -> {types[2]}
          return %result : {types[2]}
        }}
        func.func @{name}() -> i32 {{
          {"".join(operands)}
          %result = call @{name}_product(%a0, %a1, %a2) : {signature}
          %got = tensor.cast %result : {types[2]} to {static[2]}
          %right = arith.constant {hexadecimal(self.expected(*arrays), sum)} : {static[2]}
          %none = arith.constant dense<0> : tensor<i32>
          %count = linalg.generic {{indexing_maps = [{each}, {each}, affine_map<({self.form[2]}) -> ()>],
              iterator_types = [{", ".join(['"reduction"'] * arrays[2].ndim)}]}}
              ins(%got, %right : {static[2]}, {static[2]}) outs(%none : tensor<i32>) {{
          ^bb0(%x: {sum}, %y: {sum}, %so_far: i32):
            %differs = {"arith.cmpf une" if is_float else "arith.cmpi ne"}, %x, %y : {sum}
            %one = arith.extui %differs : i1 to i32
            %more = arith.addi %so_far, %one : i32
            linalg.yield %more : i32
          }} -> tensor<i32>
          %wrong = tensor.extract %count[] : tensor<i32>
          return %wrong : i32
        }}"""


def program(products):
    """Prints the count of each."""
    calls = "".join(f"%{at} = call @p{at}() : () -> i32\nvector.print %{at} : i32\n" for at in range(len(products)))
    functions = "".join(each.text(f"p{at}") for at, each in enumerate(products))
    return f"{functions}\nfunc.func @entry() {{\n{calls}return\n}}"


def random_products(seed):
    rng = random.Random(seed)
    return [Product(rng, kinds) for kinds in PAIRS]


def tool(*command, text=None):
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def opt(text, *options):
    return tool(sys.executable, "-m", "pyopt", *options, text=text)


def check(products, printed):
    counts = printed.split()
    assert len(counts) == len(products)
    assert [vars(each) for each, count in zip(products, counts) if count != "0"] == []


def run_natively(products, cpu):
    host = Target.resolve()
    if host.architecture != "x86_64" or lacking_features(Target.resolve(cpu=cpu), host):
        pytest.skip(f"this machine runs no code for {cpu}")
    check(products, opt(program(products), "--run", "-e", "entry", f"--cpu={cpu}"))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("cpu", ["x86-64", "x86-64-v3", "x86-64-v4", "cooperlake"])
def test_x86_instructions(cpu, seed):
    run_natively(random_products(f"{cpu} {seed}"), cpu)


@pytest.mark.parametrize("seed", SEEDS)
def test_vnni_without_avx512(seed):
    if "avxvnni" not in Target.resolve().extensions:
        pytest.skip("this machine has no AVX-VNNI")
    products = random_products(f"vnni {seed}")[:4]
    check(products, opt(program(products), "--run", "-e", "entry", "--cpu=x86-64-v3", "--features=+avxvnni"))


@pytest.mark.parametrize("seed", SEEDS)
def test_zero_points(seed):
    rng = random.Random(seed)
    products = [Product(rng, kinds, form) for kinds, form in zip(rng.sample(PAIRS[:6], 5), FORMS[-5:])]
    for each in products:
        each.zero_points = rng.choice([(7, 0), (0, -128), (-3, 100), (2**30 + 1, 77)])
    check(products, opt(program(products), "--run", "-e", "entry"))


@pytest.mark.parametrize("threads", [1, 2])
def test_several_cache_blocks(threads):
    rng = random.Random(threads)
    products = [
        Product(rng, ("s8", "s8"), "m,k k,n m,n", m=7, n=70, k=6003),
        Product(rng, ("u8", "u8"), "m,k n,k m,n", m=20, n=900, k=1024),
        Product(rng, ("bf16", "bf16"), "m,k k,n m,n", m=110, n=200, k=1500),
    ]
    for at, each in enumerate(products):
        each.is_constant = (at + threads) % 2
    check(products, opt(program(products), "--run", "-e", "entry", f"--threads={threads}"))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("target", "cpu"), [("x86_64", "znver4"), ("aarch64", "neoverse-v1")])
def test_schedule_without_its_instructions(target, cpu, seed):
    rng = random.Random(seed)
    products = [Product(rng, kinds, m=3, n=rng.choice([5, 17]), k=rng.choice([16, 19])) for kinds in PAIRS[::3]]
    passes = ["-schedule-tensors", "-bufferize-program", "-schedule-buffers"]
    scheduled = opt(program(products), *passes, f"--target={target}", f"--cpu={cpu}")
    assert "vector.contract" in scheduled
    check(products, opt(scheduled, "--run", "-e", "entry", "-O1"))


@pytest.mark.skipif(not all(map(shutil.which, ["qemu-aarch64", "aarch64-linux-gnu-gcc"])), reason="needs qemu")
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("features", ["+dotprod", "+dotprod,+i8mm,+bf16"])
def test_aarch64_instructions(features, seed, tmp_path):
    products = [each for each in random_products(f"{features} {seed}") if "s16" not in each.kinds]
    products.append(Product(random.Random(seed), ("bf16", "bf16"), "m,k k,n m,n", m=5, n=9, k=2))
    code, main, binary = (tmp_path / name for name in ("products.o", "main.c", "products"))
    opt(program(products), "--emit=obj", "--target=aarch64-linux-gnu", f"--features={features}", "-o", code)
    main.write_text("void entry(void); int main(void) { entry(); }")
    tool("aarch64-linux-gnu-gcc", "-static", main, code, "-o", binary)
    check(products, tool("qemu-aarch64", "-cpu", "max", binary))


def test_dot_products_are_shared_among_threads():
    product = Product(random.Random(0), ("u8", "s8"), "m,k k,n m,n", m=12, n=256, k=64)
    lowered = opt(product.text("f"), "-convert-to-llvm", "--threads=2", "--target=x86_64", "--cpu=znver4")
    assert "vpdpbusd" in lowered
    assert "llvm.call @pyopt_parallel_for" in lowered


def test_exact_floats_keep_subnormals():
    module = """func.func @f(%a: tensor<8x8xi16>, %b: tensor<8x16xi16>, %c: tensor<8x16xf32>) -> tensor<8x16xf32> {
      %x = arith.bitcast %a : tensor<8x8xi16> to tensor<8x8xbf16>
      %y = arith.bitcast %b : tensor<8x16xi16> to tensor<8x16xbf16>
      %r = linalg.matmul ins(%x, %y : tensor<8x8xbf16>, tensor<8x16xbf16>) outs(%c : tensor<8x16xf32>) -> tensor<8x16xf32>
      return %r : tensor<8x16xf32>
    }"""
    least, one = np.full((8, 8), 1, "i2"), np.full((8, 16), 0x3F80, "i2")
    assert (pyopt.jit(module, exact_floats=True).f(least, one, np.zeros((8, 16), "f4")) == 8 * 2.0**-133).all()
