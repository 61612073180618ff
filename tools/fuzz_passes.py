"""Runs random sequences of the general and the buffer passes on random programs, under `--check-passes`.

python tools/fuzz_passes.py --count 3000    the programs with seeds from 0 on, and how often each pass changed one
python tools/fuzz_passes.py --show 1234     the text of one, and its passes
"""

from __future__ import annotations

import argparse
import gc
import sys
import warnings
from collections import Counter
from random import Random

import fuzz_loops_writer
import fuzz_programs_ops

import pyopt
from pyopt.interpreter import Limits
from pyopt.interpreter.checking.observer import CheckOptions, PassChecker
from pyopt.ir.diagnostics import handling_reports
from pyopt.passes.manager import PassManager

ANYWHERE = [
    "remove-dead-values", "remove-dead-values{canonicalize=0}", "control-flow-sink", "topological-sort",
    "duplicate-function-elimination", "int-range-optimizations", "arith-unsigned-when-equivalent",
    "arith-int-range-narrowing{int-bitwidths-supported=8,16,32}",
    "arith-emulate-unsupported-floats{source-types=bf16,f16}", "arith-emulate-wide-int", "memref-emulate-wide-int",
    "math-expand-ops", "math-extend-to-supported-types", "math-sincos-fusion", "math-uplift-to-fma",
    "convert-math-to-funcs{convert-ctlz}", "generate-runtime-verification",
    "lower-vector-to-from-elements-to-shuffle-tree", "canonicalize",
]  # fmt: skip
ON_TENSORS = [
    "convert-tensor-to-linalg", "fold-tensor-subset-ops", "reify-result-shapes", "resolve-shaped-type-result-dims",
    "resolve-ranked-shaped-type-result-dims", "linalg-block-pack-matmul{block-factors=2,3,2}",
    "linalg-fold-into-elementwise", "linalg-inline-scalar-operands", "linalg-morph-ops{named-to-category}",
    "simplify-depthwise-conv", "eliminate-empty-tensors",
]  # fmt: skip
BUFFERIZATIONS = [
    f"one-shot-bufferize{{bufferize-function-boundaries allow-return-allocs-from-loops {options}}}"
    for options in ("", "copy-before-write", "analysis-heuristic=top-down", "analysis-heuristic=fuzzer")
]
ON_BUFFERS = [
    "mem2reg", "sroa", "buffer-hoisting", "buffer-loop-hoisting", "promote-buffers-to-stack",
    "drop-equivalent-buffer-results", "buffer-results-to-out-params", "flatten-memref",
    "bubble-down-memory-space-casts", "memref-expand", "expand-realloc", "convert-linalg-to-loops",
    "convert-scf-to-cf",
]  # fmt: skip
DEALLOCATIONS = [
    ["buffer-deallocation-pipeline"],
    ["ownership-based-buffer-deallocation", "buffer-deallocation-simplification", "bufferization-lower-deallocations"],
    ["ownership-based-buffer-deallocation", "convert-bufferization-to-memref"],
]
OPTIONS = CheckOptions(trials=6, limits=Limits(steps=30_000, elements=1 << 18))


def case_for(seed: int) -> tuple[str, list[str]]:
    """One program in eight is an affine nest on memrefs, and the others are on any types."""
    random = Random(seed)
    if seed % 8 == 0:
        first = ["lower-affine"] * random.randint(0, 1)
        return fuzz_loops_writer.write_program(seed, []), first + random.sample(ANYWHERE + ON_BUFFERS, 4)
    passes = random.sample(ANYWHERE + ON_TENSORS, 5)
    if random.random() < 0.7:
        passes += ["convert-elementwise-to-linalg", random.choice(BUFFERIZATIONS)]
        passes += random.sample(ANYWHERE + 2 * ON_BUFFERS, 4)
        passes += [*random.choice(DEALLOCATIONS), "optimize-allocation-liveness"]
    return fuzz_programs_ops.write_program(seed).text, passes


def try_program(seed: int, counts: dict[str, Counter[str]]) -> str | None:
    """Gives what went wrong, if anything did. A pass may refuse a program, with a located error."""
    text, passes = case_for(seed)
    module = pyopt.parse(text)
    for step in passes:
        checker, count, before = (
            PassChecker(OPTIONS),
            counts.setdefault(step.partition("{")[0], Counter()),
            module.clone(),
        )
        count["runs"] += 1
        try:
            with handling_reports(lambda diagnostic: None):
                PassManager(observers=[checker]).run_text(module, step)
        except pyopt.Error as error:
            if "changes what" in error.message or error.position is None:
                return f"{step}: {error.message}"
            module = before
            count["refused"] += 1
        except Exception as error:
            return f"{step}: {type(error).__name__}: {error}"
        count["agreed"] += checker.agreed > 0
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=200, help="how many programs to try")
    parser.add_argument("--start", type=int, default=0, help="the seed of the first")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one program, and stop")
    arguments = parser.parse_args()
    if arguments.show is not None:
        text, passes = case_for(arguments.show)
        print(f"// {','.join(passes)}\n{text}", end="")
        return 0
    gc.set_threshold(200_000)  # IR is many small objects, nearly all alive.
    warnings.simplefilter("ignore")
    counts: dict[str, Counter[str]] = {}
    findings = 0
    for seed in range(arguments.start, arguments.start + arguments.count):
        if finding := try_program(seed, counts):
            findings += 1
            print(f"seed {seed}: {finding}", flush=True)
    for name, count in sorted(counts.items()):
        print(f"{name:46} changed and agreed {count['agreed']:5}, refused {count['refused']:4} of {count['runs']:5}")
    print(f"{arguments.count} programs, {findings} findings")
    return int(findings > 0)


if __name__ == "__main__":
    sys.exit(main())
