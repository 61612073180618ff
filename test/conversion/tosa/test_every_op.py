"""Every op of tosa, at several types and shapes: the interpreter, compiled code and MLIR's lowering all agree.

`TOSA_SEEDS=20` tries more programs.
"""

import math
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from conversion.tosa.tosa_programs import FAMILIES, all_cases, cases
from conversion.tosa.tosa_text import is_float, program, read_results

import pyopt
from pyopt.define import registry
from pyopt.interpreter.console import Console
from pyopt.interpreter.run import interpret

needs_mlir = pytest.mark.skipif(not all(map(shutil.which, ("mlir-opt-22", "mlir-runner-22"))), reason="needs MLIR 22")
every_family = pytest.mark.parametrize("family", FAMILIES)
every_seed = pytest.mark.parametrize("seed", range(int(os.environ.get("TOSA_SEEDS", "1"))))

SINGLE_PASSES = "tosa-to-scf,tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith{include-apply-rescale},tosa-to-tensor"
MLIR_PIPELINE = f"""builtin.module(func.func({SINGLE_PASSES}),reconcile-unrealized-casts,symbol-dce,
    one-shot-bufferize{{bufferize-function-boundaries allow-return-allocs-from-loops}},convert-linalg-to-loops,convert-vector-to-scf,convert-scf-to-cf,
    expand-strided-metadata,lower-affine,convert-math-to-llvm,convert-math-to-libm,arith-expand{{include-bf16}},convert-vector-to-llvm,
    convert-to-llvm,reconcile-unrealized-casts)"""
TOLERANCES = {"f64": 1e-6, "f32": 1e-5, "f16": 1e-2, "bf16": 5e-2}
EXACT = ("cast", "clamp", "maximum", "minimum", "reduce_max", "reduce_min", "max_pool2d", "add", "sub", "mul")


def output_of(*command, text):
    done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr[:3000]
    return done.stdout


@cache
def expected(family, seed):
    chosen, pieces = cases(family, seed), []
    interpret(pyopt.parse(program(chosen)), console=Console(pieces.append))
    return read_results(chosen, "".join(pieces))


def agrees(case, element, found, wanted):
    if not is_float(element):
        return found == wanted
    largest = max((abs(x) for x in wanted if math.isfinite(x)), default=0)
    slack = 0 if case.op in EXACT else TOLERANCES.get(element, 0) * max(largest, 1)
    return all(x == y or abs(x - y) <= slack or (x != x and y != y) for x, y in zip(found, wanted))


def assert_as_interpreted(family, seed, chosen, printed):
    found, wanted = read_results(chosen, printed), expected(family, seed)
    wrong = [
        f"{case.function()}{[x.data for x in case.arguments.values()]}\ngives {numbers}\nnot {reference}"
        for case in chosen
        for result, numbers, reference in zip(case.results, found[case.name], wanted[case.name])
        if not agrees(case, result.element, numbers, reference)
    ]
    assert not wrong, "\n\n".join(wrong)


def test_no_op_is_left_out():
    used = {op.name for op in pyopt.parse("".join(each.function() for each in all_cases())).walk()}
    assert {name for name in registry.all_ops() if name.startswith("tosa.")} - used == {"tosa.custom"}


@every_seed
@every_family
@pytest.mark.parametrize(
    "flags", [["-O3"], ["-O0", f"-pass-pipeline=builtin.module({SINGLE_PASSES})"]], ids=["direct", "single passes"]
)
def test_compiled_code(family, seed, flags):
    chosen = cases(family, seed)
    printed = output_of(sys.executable, "-m", "pyopt", "--run", *flags, text=program(chosen))
    assert_as_interpreted(family, seed, chosen, printed)


@needs_mlir
@every_seed
def test_text_is_as_mlir_prints_it(seed):
    text = "".join(f"module {{\n{case.function()}}}\n" for case in all_cases(seed))
    printed = output_of("mlir-opt-22", text=text).strip()
    assert str(pyopt.parse(text)).strip() == printed
    assert str(pyopt.parse(printed)).strip() == printed


@needs_mlir
@every_seed
@every_family
def test_values_of_mlir(family, seed):
    chosen = [case for case in cases(family, seed) if not case.mlir_fault]
    lowered = output_of("mlir-opt-22", f"-pass-pipeline={MLIR_PIPELINE}", text=program(chosen))
    library = next(Path(shutil.which("mlir-runner-22")).resolve().parents[1].glob("lib/libmlir_c_runner_utils.so*"))
    printed = output_of("mlir-runner-22", "-entry-point-result=void", f"-shared-libs={library}", text=lowered)
    assert_as_interpreted(family, seed, chosen, printed)
