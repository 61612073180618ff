"""The passes of tosa on the seeded programs of every op."""

import shutil
import subprocess
from dataclasses import replace
from random import Random

import pytest
from conversion.tosa.tosa_programs import FAMILIES, all_cases, cases
from conversion.tosa.tosa_text import Tensor, program, read_results

import pyopt
from pyopt.interpreter.console import Console
from pyopt.interpreter.run import interpret

EVERYTHING = "specification_version=1.1.draft profiles=pro_int,pro_fp extensions=int16,bf16,fft,variable,dynamic,int64"


def results(chosen, pipeline=None):
    module, pieces = pyopt.parse(program(chosen)), []
    if pipeline:
        pyopt.run_passes(module, pipeline)
    interpret(module, console=Console(pieces.append))
    return repr(read_results(chosen, "".join(pieces)))  # This tells the zeros apart, and finds NaN equal to itself.


def with_constants(case, random):
    """Some operands become constants, and half of those splats."""

    def changed(operand):
        if not isinstance(operand, Tensor) or operand.is_constant or operand.hidden or operand.element[0] == "!":
            return operand
        is_splat = case.op != "scatter" and random.random() < 0.5
        data = [random.choice(operand.data)] * len(operand.data) if is_splat else operand.data
        return replace(operand, data=data, is_constant=random.random() < 0.8)

    return replace(case, operands=list(map(changed, case.operands)))


@pytest.mark.parametrize("family", FAMILIES)
def test_folds_keep_every_bit(family):
    random = Random(family)
    chosen = [with_constants(case, random) for case in cases(family)]
    pipeline = "tosa-infer-shapes{mixed-sizes},canonicalize,tosa-layerwise-constant-fold{aggressive-reduce-constant}"
    assert results(chosen, pipeline) == results(chosen)


def is_valid(text, pipeline):
    try:
        pyopt.run_passes(pyopt.parse(text), pipeline)
    except pyopt.Error:
        return False
    return True


@pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs MLIR 22")
@pytest.mark.parametrize(
    "pipeline",
    [
        "tosa-validate",
        "tosa-validate{allow-invalid-op-datatype-combinations}",
        "tosa-attach-target{profiles=pro_int level=none},tosa-validate{strict-op-spec-alignment}",
        f"tosa-attach-target{{{EVERYTHING}}},tosa-validate{{strict-op-spec-alignment}}",
    ],
)
def test_validation_agrees_with_mlir(pipeline):
    texts = [case.function() for case in all_cases()]
    command = ["mlir-opt-22", "-split-input-file", f"-pass-pipeline=builtin.module({pipeline})"]
    done = subprocess.run(command, input="// -----\n".join(texts), capture_output=True, text=True, timeout=600)
    verdicts = [bool(output) for output in done.stdout.split("// -----\n")]
    assert 0 < sum(verdicts) < len(verdicts) == len(texts)
    assert [text for text, verdict in zip(texts, verdicts) if is_valid(text, pipeline) != verdict] == []
