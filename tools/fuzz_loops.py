"""Runs random sequences of the loop passes on random affine nests, and compares the results under the interpreter.

python tools/fuzz_loops.py --count 5000     the programs with seeds from 0 on, and how often each pass changed one
python tools/fuzz_loops.py --show 1234      the text of one, and its passes
"""

from __future__ import annotations

import argparse
import gc
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import permutations
from random import Random

from fuzz_loops_writer import write_program

import pyopt
from pyopt.dialects import affine, scf
from pyopt.interpreter.console import Console
from pyopt.interpreter.run import interpret
from pyopt.ir import Operation, verify
from pyopt.ir.diagnostics import handling_reports
from pyopt.passes.greedy import GreedyPass
from pyopt.passes.pipeline import make_pass
from pyopt.rewrite import Rewriter, apply_greedily
from pyopt.transforms.loops.base import Obstacle, aliases_in, deciding
from pyopt.transforms.loops.jamming import unroll_and_jam
from pyopt.transforms.scf.fusion import fuse_siblings
from pyopt.transforms.scf.pipelining import pipeline

COPIES = "affine-data-copy-generate"
ON_AFFINE = {
    "affine-loop-fusion": ["", "", "maximal", "mode=producer maximal", "mode=sibling", "compute-tolerance=9"],
    "affine-loop-tile": ["tile-size=2", "tile-sizes=3,2", "tile-size=4 separate", "cache-size=0"],
    "affine-loop-unroll": [
        "unroll-factor=2",
        "unroll-factor=3 cleanup-unroll",
        "unroll-factor=-1",
        "unroll-up-to-factor",
    ],
    "affine-loop-unroll-jam": ["unroll-jam-factor=2", "unroll-jam-factor=3"],
    "affine-parallelize": ["", "parallel-reductions", "max-nested=1"],
    "affine-super-vectorize": [f"virtual-vector-size={x}" for x in ("4", "3 vectorize-reductions", "2,4", "8")],
    COPIES: [
        "",
        "generate-dma",
        "fast-mem-capacity=0",
        "skip-non-unit-stride-loops",
        "fast-mem-capacity=0 generate-dma",
    ],
    "affine-loop-normalize": ["", "promote-single-iter"],
    **dict.fromkeys(
        [
            "affine-scalrep",
            "affine-loop-invariant-code-motion",
            "affine-loop-coalescing",
            "affine-simplify-structures",
            "affine-simplify-min-max",
            "affine-raise-from-memref",
            "affine-expand-index-ops",
            "affine-expand-index-ops-as-affine",
            "affine-fold-memref-alias-ops",
            "affine-pipeline-data-transfer",
            "normalize-memrefs",
            "convert-linalg-to-affine-loops",
            "loop-invariant-subset-hoisting",
            "canonicalize",
            "transform.loop.unroll_and_jam",
        ],
        ("",),
    ),
}
ON_SCF = {
    "scf-parallel-loop-tiling": ["parallel-loop-tile-sizes=2,3", "parallel-loop-tile-sizes=3 no-min-max-bounds"],
    **dict.fromkeys(
        [
            "scf-for-loop-canonicalization",
            "scf-for-loop-range-folding",
            "scf-for-loop-specialization",
            "scf-for-to-while",
            "scf-forall-to-parallel",
            "scf-parallel-for-to-nested-fors",
            "scf-parallel-loop-fusion",
            "affine-loop-coalescing",
            "scf-parallel-loop-specialization",
            "convert-linalg-to-parallel-loops",
            "loop-invariant-subset-hoisting",
            "transform.loop.unroll_and_jam",
            "transform.loop.fuse_sibling",
            "transform.loop.pipeline",
        ],
        ("",),
    ),
}
LEAD_UP = {
    "affine-pipeline-data-transfer": [f"{COPIES}{{fast-mem-capacity=0 generate-dma}}"],
    "scf-parallel-loop-fusion": ["affine-parallelize", "scf-forall-to-parallel"],
    "scf-parallel-loop-tiling": ["affine-parallelize"],
    "scf-parallel-for-to-nested-fors": ["affine-parallelize"],
    "transform.loop.pipeline": ["affine-super-vectorize{virtual-vector-size=2}"],
}
"""The passes that make the ops that one works on."""
STATEMENTS = {
    "affine-expand-index-ops": "digits",
    "affine-expand-index-ops-as-affine": "digits",
    "affine-fold-memref-alias-ops": "viewed",
    "affine-raise-from-memref": "raisable",
    "affine-simplify-min-max": "extremum",
    "convert-linalg-to-affine-loops": "linalg",
    "convert-linalg-to-parallel-loops": "linalg",
    "loop-invariant-subset-hoisting": "tensor_loop",
    "normalize-memrefs": "tiled_local",
    "scf-for-loop-canonicalization": "extremum",
    "scf-for-loop-range-folding": "short_loops",
    "scf-for-loop-specialization": "short_loops",
    "scf-forall-to-parallel": "foralls",
    "scf-parallel-loop-fusion": "foralls",
    "scf-parallel-loop-specialization": "parallel_tile",
    "transform.loop.fuse_sibling": "short_loops",
}
"""Those that are too rare in a program, unless it is written for the pass."""
HELPERS = ("canonicalize", "lower-affine", "convert-scf-to-cf")


def choose_passes(random: Random, only: str | None) -> list[str]:
    def spelled(table: dict[str, list[str]], name: str) -> str:
        return f"{name}{{{options}}}" if (options := random.choice(table[name])) else name

    if only:
        return [*LEAD_UP.get(only, ()), *(spelled(ON_AFFINE | ON_SCF, only) for _ in range(2))]
    weights = [6 if name == "affine-loop-fusion" else 2 if len(ON_AFFINE[name]) > 1 else 1 for name in ON_AFFINE]
    passes: list[str] = []
    is_lowered = random.random() < 0.35
    for name in random.choices(
        list(ON_AFFINE), weights, k=random.randint(0, 2) if is_lowered else random.randint(1, 5)
    ):
        passes += [*LEAD_UP.get(name, ()), spelled(ON_AFFINE, name)]
    if is_lowered:
        names = random.choices(list(ON_SCF), k=random.randint(1, 3))
        needs_minima = "specialization" in names[0] or "canonicalization" in names[0]
        passes += [*LEAD_UP.get(names[0], ()), *["lower-affine"] * (random.random() < 0.8 and not needs_minima)]
        passes += [spelled(ON_SCF, name) for name in names]
        if random.random() < 0.15:
            passes += ["scf-forall-to-parallel", "lower-affine", "convert-scf-to-cf", "lift-cf-to-scf"]
    return passes


def program_for(seed: int, passes: list[str]) -> str:
    return write_program(seed, list(dict.fromkeys(STATEMENTS[step] for step in passes if step in STATEMENTS)))


def run_step(module: Operation, step: str, random: Random) -> None:
    """A step of a script goes to a random loop, or to a random pair."""
    if not step.startswith("transform."):
        pyopt.run_passes(module, step)
        return
    loops = [op for op in module.walk() if isinstance(op, scf.ForOp | affine.AffineForOp)]
    if not loops:
        return
    loop = sibling = random.choice(loops)
    if step.endswith("fuse_sibling"):
        pairs = [(x, y) for x, y in permutations(loops, 2) if x.parent is y.parent]
        alike = [(x, y) for x, y in pairs if isinstance(x, scf.ForOp) and x.operands[:3] == y.operands[:3]]
        loop, sibling = random.choice(alike or pairs or [(loop, loop)])
    steps: dict[str, Callable[[], object]] = {
        "unroll_and_jam": lambda: unroll_and_jam(loop, random.randint(2, 3), Rewriter(), aliases_in(loop)),
        "fuse_sibling": lambda: fuse_siblings(loop, sibling, Rewriter()),
        "pipeline": lambda: isinstance(loop, scf.ForOp) and pipeline(loop, random.randint(1, 3), 2, Rewriter()),
    }
    with suppress(Obstacle), deciding():
        steps[step.removeprefix("transform.loop.")]()
    verify(module)


def printed_by(module: Operation) -> str:
    parts: list[str] = []
    try:
        interpret(module, console=Console(parts.append))
    except pyopt.Error as error:
        parts.append(f"error: {error.message}")
    return "".join(parts)


def try_program(seed: int, only: str | None, runs: Counter[str], changes: Counter[str]) -> str | None:
    """Gives what went wrong, if anything did."""
    passes = choose_passes(random := Random(seed), only)
    module = pyopt.parse(program_for(seed, passes))
    expected, texts = printed_by(module), [str(module)]
    if "error: " in expected:
        return f"the program itself has an {expected[expected.index('error: ') :]}"
    for step in passes:
        name = step.partition("{")[0]
        try:
            with handling_reports(lambda diagnostic: None):
                if not name.startswith("transform.") and isinstance(make_pass(name, ""), GreedyPass):
                    apply_greedily(module)  # So that folding and erasing dead ops do not count as its changes.
                before = str(module)
                run_step(module, step, random)
        except Exception as error:
            return f"{step}: {type(error).__name__}: {error}"
        texts.append(str(module))
        runs[name] += 1
        changes[name] += texts[-1] != before
    if texts[-1] == texts[0] or printed_by(module) == expected:
        return None
    step, found = next((x, y) for x, text in zip(passes, texts[1:]) if (y := printed_by(pyopt.parse(text))) != expected)
    return f"{step}: {found[found.index('error: ') :] if 'error: ' in found else 'other values'}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=200, help="how many programs to try")
    parser.add_argument("--start", type=int, default=0, help="the seed of the first")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one program, and stop")
    parser.add_argument("--only", choices=ON_AFFINE | ON_SCF, metavar="PASS", help="run just this pass, twice")
    arguments = parser.parse_args()
    if arguments.show is not None:
        passes = choose_passes(Random(arguments.show), arguments.only)
        print(f"// {','.join(passes)}\n{program_for(arguments.show, passes)}", end="")
        return 0
    gc.set_threshold(200_000)  # IR is many small objects, nearly all alive.
    runs, changes, findings = Counter[str](), Counter[str](), 0
    for seed in range(arguments.start, arguments.start + arguments.count):
        if finding := try_program(seed, arguments.only, runs, changes):
            findings += 1
            print(f"seed {seed}: {finding}", flush=True)
    for name in sorted(runs.keys() - HELPERS):
        print(f"{name:36} changed {changes[name]:5} of {runs[name]:5}")
    print(f"{arguments.count} programs, {findings} findings")
    return int(findings > 0)


if __name__ == "__main__":
    sys.exit(main())
