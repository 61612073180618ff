"""Times each loop pass on a function of 20 nests and on one of 200, each nest sharing memory with a few others.

python tools/bench_loops.py [PASS...]
"""

from __future__ import annotations

import gc
import sys
import time
from random import Random

import pyopt
from pyopt.analysis.polyhedral import dependences, solver

GRID = "memref<66x66xf32>"
PARALLEL = "affine-parallelize{max-nested=1},lower-affine"
TILED = PARALLEL + ",scf-parallel-loop-tiling{parallel-loop-tile-sizes=5}"
PASSES = {
    "affine-data-copy-generate{fast-mem-capacity=1}": "",
    "affine-expand-index-ops": "lower-affine,affine-loop-coalescing",
    "affine-expand-index-ops-as-affine": "lower-affine,affine-loop-coalescing",
    "affine-fold-memref-alias-ops": "",
    "affine-loop-coalescing": "",
    "affine-loop-fusion": "",
    "affine-loop-fusion{maximal}": "",
    "affine-loop-invariant-code-motion": "",
    "affine-loop-normalize": "affine-loop-tile{tile-size=8}",
    "affine-loop-tile": "",
    "affine-loop-unroll": "",
    "affine-loop-unroll-jam": "",
    "affine-parallelize": "",
    "affine-pipeline-data-transfer": "affine-data-copy-generate{fast-mem-capacity=1 generate-dma}",
    "affine-raise-from-memref": "convert-linalg-to-loops",
    "affine-scalrep": "affine-loop-fusion",
    "affine-simplify-min-max": TILED,
    "affine-simplify-structures": "affine-loop-tile{tile-size=5 separate}",
    "affine-super-vectorize{virtual-vector-size=8}": "",
    "convert-linalg-to-affine-loops": "",
    "convert-linalg-to-parallel-loops": "",
    "lift-cf-to-scf": "lower-affine,convert-scf-to-cf",
    "loop-invariant-subset-hoisting": "lower-affine",
    "normalize-memrefs": "",
    "scf-for-loop-canonicalization": TILED,
    "scf-for-loop-range-folding": "lower-affine",
    "scf-for-loop-specialization": "lower-affine",
    "scf-for-to-while": "lower-affine",
    "scf-forall-to-parallel": "lower-affine",
    "scf-parallel-for-to-nested-fors": PARALLEL,
    "scf-parallel-loop-fusion": f"{PARALLEL},canonicalize",
    "scf-parallel-loop-specialization": TILED,
    "scf-parallel-loop-tiling{parallel-loop-tile-sizes=4}": PARALLEL,
}
"""Each with the passes that prepare its input."""


def program(nests: int) -> str:
    """Each nest writes a buffer of its own, from one to three of the five before it. Every ten repeat their choices."""
    lines = [f"%b{at} = memref.alloc() : {GRID}" for at in range(nests - 1)]
    names = ["%in", *(f"%b{at}" for at in range(nests - 1)), "%out"]
    for at, target in enumerate(names[1:], 1):
        random = Random(at % 10)
        earlier = [names[at - 1], *(names[max(0, at - random.randint(2, 5))] for _ in range(random.randint(0, 2)))]
        if at % 10 == 7:
            lines.append(f"linalg.add ins({earlier[0]}, {earlier[-1]} : {GRID}, {GRID}) outs({target} : {GRID})")
            continue
        lines += ["affine.for %i = 0 to 64 {", "affine.for %j = 0 to 64 {", "%s0 = arith.constant 1.0 : f32"]
        for term, source in enumerate(earlier):
            shift = random.choice(["%i, %j", "%i, %j", "%i, %j", "%i, %j + 1", "%i + 1, %j"])
            lines.append(f"%x{term} = affine.load {source}[{shift}] : {GRID}")
            lines.append(f"%s{term + 1} = arith.addf %s{term}, %x{term} : f32")
        lines += [f"affine.store %s{len(earlier)}, {target}[%i, %j] : {GRID}", "}", "}"]
    return "\n".join([f"func.func @f(%in: {GRID}, %out: {GRID}) {{", *lines, "return", "}"])


def seconds(step: str, nests: int) -> float:
    """The best of three, each without what isl has answered before."""
    prepared, times = pyopt.parse(program(nests)), []
    pyopt.run_passes(prepared, PASSES[step])
    for _ in range(3):
        module = prepared.clone()
        for cached in solver.integer_set, solver.relation, dependences._distances:
            cached.cache_clear()
        gc.collect()
        start = time.process_time()
        pyopt.run_passes(module, step)
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    gc.set_threshold(200_000)  # As the command does.
    for step in PASSES:
        if len(sys.argv) == 1 or step.partition("{")[0] in sys.argv:
            small, large = seconds(step, 20), seconds(step, 200)
            print(f"{step:55} {small * 1000:8.1f} ms {large * 1000:9.1f} ms {large / small:5.1f}x", flush=True)


if __name__ == "__main__":
    main()
