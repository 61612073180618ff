"""Times code from pyopt.jit beside NumPy, one thread each, and prints a Markdown table.

The two are timed in turn, and the figure is the median of the ratios, because a shared machine's speed drifts.
"""

import argparse
import os
import re
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ.pop("OPENBLAS_CORETYPE", None)  # Either would keep OpenBLAS from its best kernels.
os.environ.pop("OPENBLAS_L2_SIZE", None)

import numpy as np

import pyopt

ELEMENTS = {"f32": np.float32, "f64": np.float64}


class Kernel(NamedTuple):
    name: str
    text: str
    shapes: list[list[int]]
    element: str
    peer: Callable[..., np.ndarray]


class Program:
    """Writes a function on tensors whose dimensions are letters."""

    def __init__(self, sizes: dict[str, int], inputs: str, element: str = "f32") -> None:
        self.sizes, self.element, self.lines = sizes, element, []
        self.inputs = [(f"%in{at}", letters) for at, letters in enumerate(inputs.split(","))]

    def type(self, letters: str) -> str:
        return f"tensor<{''.join(f'{self.sizes[letter]}x' for letter in letters)}{self.element}>"

    def define(self, text: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def apply(self, body: str, inputs: list[tuple[str, str]], letters: str, start: str = "0.0") -> tuple[str, str]:
        """`body` is ops like `addf x0 acc`, with `;` between. The result of op number n is `tn`."""
        loops = dict.fromkeys(letters + "".join(each for _, each in inputs))
        type, element = self.type(letters), self.element
        init = self.define(f"tensor.empty() : {type}")
        if "acc" in body:
            value = self.define(f"arith.constant {start} : {element}")
            init = self.define(f"linalg.fill ins({value} : {element}) outs({init} : {type}) -> {type}")
        maps = [f"affine_map<({', '.join(loops)}) -> ({', '.join(each)})>" for _, each in [*inputs, (init, letters)]]
        kinds = ['"parallel"' if loop in letters else '"reduction"' for loop in loops]
        steps, last = [], "x0"
        for at, (op, *operands) in enumerate(step.split() for step in body.split(";") if step):
            dialect = "arith" if op.endswith("f") and op != "erf" else "math"
            steps.append(f"%t{at} = {dialect}.{op} {', '.join(f'%{each}' for each in operands)} : {element}")
            last = f"t{at}"
        arguments = "".join(f"%x{at}: {element}, " for at in range(len(inputs)))
        return self.define(f"""linalg.generic
            {{indexing_maps = [{", ".join(maps)}], iterator_types = [{", ".join(kinds)}]}}
            ins({", ".join(value for value, _ in inputs)} : {", ".join(self.type(each) for _, each in inputs)})
            outs({init} : {type}) {{
          ^bb0({arguments}%acc: {element}):
            {" ".join(steps)} linalg.yield %{last} : {element}
          }} -> {type}"""), letters

    def kernel(self, name: str, result: tuple[str, str], peer: Callable[..., np.ndarray]) -> Kernel:
        parameters = ", ".join(f"{value}: {self.type(letters)}" for value, letters in self.inputs)
        type, body = self.type(result[1]), "\n".join(self.lines)
        text = f"func.func @kernel({parameters}) -> {type} {{\n{body}\nreturn {result[0]} : {type}\n}}"
        shapes = [[self.sizes[letter] for letter in letters] for _, letters in self.inputs]
        sizes = "x".join(map(str, self.sizes.values()))
        return Kernel(f"{name} {sizes} {self.element}", text, shapes, self.element, peer)


PRODUCT = "mulf x0 x1; addf t0 acc"


def contraction(spec: str, peer: Callable[..., np.ndarray], element: str = "f32", **sizes: int) -> Kernel:
    inputs, output = spec.split("->")
    program = Program(sizes, inputs, element)
    return program.kernel(spec, program.apply(PRODUCT, program.inputs, output), peer)


def layer(**sizes: int) -> Kernel:
    program = Program(sizes, "mk,kn,n")
    x, weights, bias = program.inputs
    result = program.apply("addf x0 x1; tanh t0", [program.apply(PRODUCT, [x, weights], "mn"), bias], "mn")
    return program.kernel("tanh(x w + b)", result, lambda x, weights, bias: np.tanh(x @ weights + bias))


def softmax(**sizes: int) -> Kernel:
    def peer(x: np.ndarray) -> np.ndarray:
        powers = np.exp(x - x.max(1, keepdims=True))
        return powers / powers.sum(1, keepdims=True)

    program = Program(sizes, "ij")
    top = program.apply("maximumf x0 acc", program.inputs, "i", "0xFF800000")
    powers = program.apply("subf x0 x1; exp t0", [*program.inputs, top], "ij")
    total = program.apply("addf x0 acc", [powers], "i")
    return program.kernel("softmax", program.apply("divf x0 x1", [powers, total], "ij"), peer)


def normalization(**sizes: int) -> Kernel:
    program = Program(sizes, "ij")
    scale = program.apply("rsqrt x0", [program.apply("mulf x0 x0; addf t0 acc", program.inputs, "i")], "i")
    result = program.apply("mulf x0 x1", [*program.inputs, scale], "ij")
    return program.kernel("row norm", result, lambda x: x / np.sqrt((x * x).sum(1, keepdims=True)))


def single(name: str, spec: str, body: str, peer: Callable[..., np.ndarray], **sizes: int) -> Kernel:
    inputs, output = spec.split("->")
    program = Program(sizes, inputs)
    return program.kernel(name, program.apply(body, program.inputs, output), peer)


KERNELS = [
    *(contraction("mk,kn->mn", np.matmul, m=side, n=side, k=side) for side in (32, 100, 384, 1500)),
    contraction("mk,kn->mn", np.matmul, "f64", m=768, n=768, k=768),
    contraction("mk,kn->mn", np.matmul, m=8, n=2048, k=1024),
    contraction("mk,kn->mn", np.matmul, m=4096, n=20, k=256),
    contraction("km,kn->mn", lambda a, b: a.T @ b, m=512, n=640, k=1024),
    contraction("mk,nk->mn", lambda a, b: a @ b.T, m=333, n=777, k=555),
    contraction("mk,nk->mn", lambda a, b: a @ b.T, m=4, n=2048, k=1024),
    contraction("bmk,bkn->bmn", np.matmul, b=48, m=49, n=64, k=49),
    contraction("mk,k->m", np.matmul, m=1000, k=3000),
    contraction("k,kn->n", np.matmul, k=1536, n=2048),
    layer(m=128, n=512, k=256),
    softmax(i=1024, j=500),
    normalization(i=2048, j=384),
    single("exp(a) * b", "ij,ij->ij", "exp x0; mulf t0 x1", lambda a, b: np.exp(a) * b, i=700, j=700),
    single("column sums", "ij->j", "addf x0 acc", lambda a: a.sum(0), i=1024, j=1024),
    single("transpose", "ij->ji", "", lambda a: a.T.copy(), i=900, j=1100),
]


def seconds(call: Callable[..., object], arrays: list[np.ndarray], repeats: int) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        call(*arrays)
    return (time.perf_counter() - start) / repeats


def measure(kernel: Kernel, pairs: int) -> tuple[float, float, float]:
    """The speed relative to NumPy, the seconds of a call, and the seconds of compiling."""
    random = np.random.default_rng(0)
    arrays = [random.standard_normal(shape).astype(ELEMENTS[kernel.element]) for shape in kernel.shapes]
    start = time.perf_counter()
    ours = pyopt.jit(kernel.text).kernel
    compiling = time.perf_counter() - start
    exact = kernel.peer(*(array.astype(np.float64) for array in arrays))
    np.testing.assert_allclose(ours(*arrays), exact, atol=1e-4 * np.abs(exact).max())
    repeats = max(1, int(0.01 / seconds(kernel.peer, arrays, 2)))
    times = [(seconds(kernel.peer, arrays, repeats), seconds(ours, arrays, repeats)) for _ in range(pairs)]
    return statistics.median(peer / own for peer, own in times), statistics.median(own for _, own in times), compiling


def chart(ratios: dict[str, float]) -> str:
    left, unit, row = 250, 440 / max(ratios.values()), 20
    height = row * len(ratios) + 34
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="750" height="{height}"',
        '  font-family="sans-serif" font-size="12">',
        f'<rect width="750" height="{height}" fill="white"/>',
    ]
    for at, (name, ratio) in enumerate(ratios.items()):
        y = 6 + at * row
        parts += [
            f'<text x="{left - 8}" y="{y + 12}" text-anchor="end">{name.replace(">", "&gt;")}</text>',
            f'<rect x="{left}" y="{y}" width="{ratio * unit:.0f}" height="{row - 5}" fill="#3b75af"/>',
            f'<text x="{left + max(ratio, 1) * unit + 5:.0f}" y="{y + 12}">{ratio:.2f}</text>',
        ]
    x = round(left + unit)
    parts.append(f'<path d="M{x} 2V{height - 22}" stroke="black" stroke-dasharray="3 2"/>')
    return "\n".join([*parts, f'<text x="{x}" y="{height - 8}" text-anchor="middle">NumPy = 1</text>', "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-k", default="", metavar="REGEX", help="only the kernels whose name matches")
    parser.add_argument("--pairs", type=int, default=21)
    parser.add_argument("--chart", type=Path, metavar="FILE.svg", help="also draw the ratios")
    options = parser.parse_args()
    print("| Kernel | Speed, NumPy = 1 | A call | Compiling |\n|---|--:|--:|--:|")
    ratios = {}
    for kernel in KERNELS:
        if re.search(options.k, kernel.name):
            ratios[kernel.name], call, compiling = measure(kernel, options.pairs)
            print(
                f"| `{kernel.name}` | {ratios[kernel.name]:.2f} | {call * 1e6:,.0f} µs | {compiling:.1f} s |",
                flush=True,
            )
    if options.chart:
        options.chart.write_text(chart(ratios))


if __name__ == "__main__":
    main()
