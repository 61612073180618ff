"""Times the `pyopt` process itself, in CPU seconds.

    python tools/bench_tool.py growth [CASE...]    how the cost grows when the input is ten times as large
    python tools/bench_tool.py compare [FILE...]   time and peak memory as multiples of mlir-opt's

Use an installed pyopt, whose bytecode is compiled. Both print a Markdown table.
"""

from __future__ import annotations

import argparse
import os
import random
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

PIPELINES = {"round trip": [], "optimize": ["-canonicalize", "-cse"], "lower": ["-convert-to-llvm"]}
LINEAR_ENOUGH = 15
"""Ten times the input may cost this many times as much, which leaves room for the processor's caches."""


def long_block(size: int) -> Iterator[str]:
    yield "func.func @f(%v0: i32, %v1: i32) -> i32 {"
    for at in range(2, size + 2):
        yield f"  %v{at} = arith.{('addi', 'muli', 'xori')[at % 3]} %v{at - 1}, %v{at - 2} : i32"
    yield f"  return %v{size + 1} : i32\n}}"


def fold_chain(size: int) -> Iterator[str]:
    yield "func.func @f() -> i64 {\n  %v0 = arith.constant 3 : i64"
    for at in range(1, size + 1):
        yield f"  %v{at} = arith.addi %v{at - 1}, %v0 : i64"
    yield f"  return %v{size} : i64\n}}"


def many_uses(size: int) -> Iterator[str]:
    yield "func.func @f(%x: f32, %v0: f32) -> f32 {\n  %one = arith.constant 1.0 : f32"
    yield "  %same = arith.mulf %x, %one : f32"
    for at in range(1, size + 1):
        yield f"  %v{at} = arith.addf %v{at - 1}, %same : f32"
    yield f"  return %v{size} : f32\n}}"


def many_functions(size: int) -> Iterator[str]:
    for at in range(size):
        yield f"func.func @f{at}(%x: i32) -> i32 {{\n  %y = arith.muli %x, %x : i32"
        yield f"  %z = call @f{(at + 1) % size}(%y) : (i32) -> i32\n  return %z : i32\n}}"


def many_blocks(size: int) -> Iterator[str]:
    yield "func.func @f(%x: i32, %limit: i32) -> i32 {\n  cf.br ^b0(%x : i32)"
    for at in range(size):
        yield f"^b{at}(%a{at}: i32):\n  %s{at} = arith.muli %a{at}, %x : i32"
        yield f"  %c{at} = arith.cmpi slt, %s{at}, %limit : i32"
        yield f"  cf.cond_br %c{at}, ^b{at + 1}(%s{at} : i32), ^b{size}(%a{at} : i32)"
    yield f"^b{size}(%result: i32):\n  return %result : i32\n}}"


def weights(megabytes: int) -> Iterator[str]:
    type = f"tensor<{megabytes * 125_000}xi32>"
    yield f"func.func @f() -> {type} {{"
    yield f'  %w = arith.constant dense<"0x{random.Random(0).randbytes(megabytes * 500_000).hex()}"> : {type}'
    yield f"  return %w : {type}\n}}"


def layers(count: int) -> Iterator[str]:
    """A network of dense layers in five widths, as a front end would export it."""
    yield "#all = affine_map<(i, j) -> (i, j)>\n#row = affine_map<(i, j) -> (j)>"
    yield "func.func @f(%x0: tensor<8x64xf32>) -> tensor<8x64xf32> {\n  %zero = arith.constant 0.0 : f32"
    widths = [64 * (1 + at % 5) for at in range(count)] + [64]
    for at, (k, n) in enumerate(zip(widths, widths[1:])):  # noqa: RUF007
        x, w, b, y = f"tensor<8x{k}xf32>", f"tensor<{k}x{n}xf32>", f"tensor<{n}xf32>", f"tensor<8x{n}xf32>"
        yield f"""  %w{at} = arith.constant dense<0.{at % 7}1> : {w}
  %b{at} = arith.constant dense<0.{at % 3}1> : {b}
  %e{at} = tensor.empty() : {y}
  %z{at} = linalg.fill ins(%zero : f32) outs(%e{at} : {y}) -> {y}
  %p{at} = linalg.matmul ins(%x{at}, %w{at} : {x}, {w}) outs(%z{at} : {y}) -> {y}
  %x{at + 1} = linalg.generic {{indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel"]}} \
ins(%p{at}, %b{at} : {y}, {b}) outs(%e{at} : {y}) {{
  ^bb0(%p: f32, %b: f32, %out: f32):
    %sum = arith.addf %p, %b : f32
    %positive = arith.maximumf %sum, %zero : f32
    linalg.yield %positive : f32
  }} -> {y}"""
    yield f"  return %x{count} : tensor<8x64xf32>\n}}"


class Case(NamedTuple):
    description: str
    lines: Callable[[int], Iterator[str]]
    size: int


CASES = [
    Case("ops in one block", long_block, 100_000),
    Case("folds in a chain", fold_chain, 100_000),
    Case("uses of one value", many_uses, 100_000),
    Case("functions that call each other", many_functions, 10_000),
    Case("blocks", many_blocks, 10_000),
    Case("MB of hexadecimal weights", weights, 100),
]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(*command: str | Path) -> Cost:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment)
    _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {shlex.join(map(str, command))}")
    return Cost(used.ru_utime + used.ru_stime, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def write(path: Path, lines: Iterable[str]) -> Path:
    """In a child, because the peak memory of each later command would start from this process's own."""
    if not (child := os.fork()):
        with path.open("w") as file:
            file.writelines(f"{line}\n" for line in lines)
        os._exit(0)
    os.waitpid(child, 0)
    return path


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def growth(tool: Sequence[str], folder: Path, chosen: Sequence[str]) -> bool:
    """Each cell has the seconds at a tenth of the size and at the full size. Gives whether all grow linearly."""
    row("Input", *(name.capitalize() for name in PIPELINES), "Peak memory")
    row(*["---"] * (len(PIPELINES) + 2))
    is_linear = True
    for description, lines, size in CASES:
        if chosen and lines.__name__ not in chosen:
            continue
        paths = [write(folder / f"{count}.mlir", lines(count)) for count in (size // 10, size)]
        pairs = [[measure(*tool, path, *flags) for path in paths] for flags in PIPELINES.values()]
        cells = [f"{small.seconds:.2f} s, {large.seconds:.2f} s" for small, large in pairs]
        row(f"{size:,} {description}", *cells, f"{max(large.megabytes for _, large in pairs):.0f} MB")
        is_linear &= all(large.seconds <= LINEAR_ENOUGH * small.seconds for small, large in pairs)
    return is_linear


def compare(tool: Sequence[str], peer: Sequence[str], paths: Sequence[Path], repeats: int) -> None:
    """The two take turns, so that a change in the machine's load touches both. The figures are medians."""
    row("Input", "Work", "Seconds", "Time", "Memory")
    row(*["---"] * 5)
    for path in paths:
        for name in ("round trip", "optimize"):
            runs = [[measure(*each, path, *PIPELINES[name]) for each in (tool, peer)] for _ in range(repeats)]
            seconds = statistics.median(ours.seconds for ours, _ in runs)
            ratios = [statistics.median(ours[at] / theirs[at] for ours, theirs in runs) for at in (0, 1)]
            row(path.name, name, f"{seconds:.2f}", *(f"{ratio:.1f}x" for ratio in ratios))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", choices=["growth", "compare"])
    parser.add_argument("inputs", nargs="*", help=f"files, or some of {', '.join(c.lines.__name__ for c in CASES)}")
    parser.add_argument("--tool", type=shlex.split, default="pyopt")
    parser.add_argument("--peer", type=shlex.split, default="mlir-opt-22 -mlir-disable-threading")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if options.table == "growth":
            return 0 if growth(options.tool, Path(name), options.inputs) else 1
        paths = [Path(path) for path in options.inputs]
        paths = paths or [write(Path(name, f"{count}-layers.mlir"), layers(count)) for count in (3, 1_000, 10_000)]
        compare(options.tool, options.peer, paths, options.repeats)
    return 0


if __name__ == "__main__":
    sys.exit(main())
