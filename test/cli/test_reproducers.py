"""Reproducers: what is written when, and that pyopt and mlir-opt run each other's."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from pyopt.transforms.general.cse import CommonSubexpressionElimination

CRASH, LOCAL = "-mlir-pass-pipeline-crash-reproducer=repro.mlir", "-mlir-pass-pipeline-local-reproducer"
PROGRAM = """
func.func @fine(%a: i8) -> i8 {
  %0 = arith.andi %a, %a : i8
  return %0 : i8
}
func.func @bad(%t: tensor<4xf32>) -> tensor<4xf32> {
  %unused = arith.constant 7 : i8
  %0 = "foo.x"(%t) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
"""
UNKNOWN = "-allow-unregistered-dialect"
FAILING = "-pass-pipeline=builtin.module(func.func(canonicalize{max-iterations=3},one-shot-bufferize),cse)"
needs_mlir = pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs MLIR 22")


def written():
    text = Path("repro.mlir").read_text()
    return text, re.search(r'pipeline: "(.*)"', text)[1]


def mlir_opt(*words):
    done = subprocess.run(["mlir-opt-22", "-mlir-disable-threading", *words], capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr


def test_a_failure_writes_the_input_and_the_whole_pipeline(command):
    status, _, said = command(UNKNOWN, FAILING, CRASH, text=PROGRAM)
    assert status == 1 and "failed on 'func.func' operation: @bad; reproducer generated at `repro.mlir`" in said
    text, pipeline = written()
    assert pipeline == FAILING.partition("=")[2] and "arith.andi" in text and "constant 7" in text
    status, _, said = command("repro.mlir", UNKNOWN, "--run-reproducer")
    assert status == 1 and "cannot be bufferized" in said


def test_a_local_one_has_the_pass_and_what_it_got(command):
    command(UNKNOWN, FAILING, CRASH, LOCAL, text=PROGRAM)
    text, pipeline = written()
    assert pipeline == "builtin.module(func.func(one-shot-bufferize))"
    assert "@fine" in text and "arith.andi" not in text and "constant 7" not in text


@pytest.mark.parametrize("words, text", [(["-cse"], PROGRAM), (["-cse"], "nonsense"), (["--run", "-O0"], "")])
def test_nothing_is_written_unless_a_pass_fails(command, words, text):
    Path("repro.mlir").write_text("earlier")
    command(UNKNOWN, CRASH, *words, text=text)
    assert Path("repro.mlir").read_text() == "earlier"


@pytest.fixture
def broken_cse(monkeypatch):
    def run(self, op):
        op.regions[0].entry.first.erase()
        raise KeyError("half way")

    monkeypatch.setattr(CommonSubexpressionElimination, "run", run)
    monkeypatch.setattr("pyopt.cli.reporting.PLUGIN_PACKAGES", set())  # Other tests declare ops, and would be blamed.


@pytest.mark.parametrize(
    "words, pipeline",
    [
        (["-canonicalize", "-cse"], "canonicalize,cse"),
        (["-canonicalize", "-cse", LOCAL], "cse"),
        (["--emit=llvm", "-O1"], "convert-to-llvm"),
        (["--emit=llvm", "-O1", LOCAL], "cse"),
    ],
)
def test_an_internal_error_writes_the_ir_from_before_the_damage(command, broken_cse, words, pipeline):
    status, _, said = command(CRASH, *words, text=PROGRAM.partition("func.func @bad")[0])
    assert status == 1 and "internal error: in pass 'cse'" in said
    assert "func.func @fine" in written()[0] and written()[1] == f"builtin.module({pipeline})"
    assert "internal error: in pass 'cse'" in command("repro.mlir", "--run-reproducer")[2]


def test_settings_travel_with_it_unless_they_are_given_again(command):
    text = "func.func @f(%t: tensor<4xf32>) -> tensor<4xf32> { %0 = math.absf %t : tensor<4xf32>\nreturn %0 : tensor<4xf32> }"
    command("-mlir-generate-reproducer=repro.mlir", "--match-upstream", "-convert-to-llvm", text="")
    Path("repro.mlir").write_text(text + written()[0].partition("}")[2])
    assert "tensor<4xf32>" in command("repro.mlir", "--run-reproducer")[1]
    status, printed, _ = command("repro.mlir", "--run-reproducer", "--match-upstream=false", "-O0")
    assert status == 0 and "tensor" not in printed and "reproducer" not in printed


def test_options_with_spaces_and_commas_read_back(command):
    given = '-composite-fixed-point-pass=name="a b" pipeline="cse,canonicalize{top-down=false max-iterations=2}"'
    dump = command(given, "-dump-pass-pipeline", "-mlir-generate-reproducer=repro.mlir", text="")[2]
    assert command("repro.mlir", "--run-reproducer", "-dump-pass-pipeline")[2] == dump


@pytest.mark.parametrize(
    "resources, status, message",
    [
        ('mlir_reproducer: {pipeline: "builtin.module(nope)"}', 1, "'nope' is not a registered pass"),
        ('mlir_reproducer: {pipeline: "cse", colour: true}', 1, "the key 'colour' is unknown"),
        ('mlir_reproducer: {pipeline: "cse"}, pyopt_reproducer: {threads: "0"}', 1, "not in the range"),
        ('other: {pipeline: "cse"}', 0, "has no effect"),
    ],
)
def test_faulty_reproducers(command, resources, status, message):
    found, _, said = command("--run-reproducer", text=f"{{-# external_resources: {{ {resources} }} #-}}")
    assert found == status and message in said


def test_it_never_replaces_the_input(command):
    assert command("-mlir-generate-reproducer=in.mlir", text=PROGRAM)[0] == 2
    assert Path("in.mlir").read_text() == PROGRAM


@needs_mlir
@pytest.mark.parametrize("local", [[], [LOCAL]])
def test_each_tool_fails_on_the_reproducer_of_the_other(command, local):
    command(UNKNOWN, "-affine-loop-normalize", "-cse", "-one-shot-bufferize", CRASH, *local, text=PROGRAM)
    assert "op was not bufferized" in mlir_opt("repro.mlir", UNKNOWN, "--run-reproducer")[2]
    Path("repro.mlir").unlink()
    mlir_opt("in.mlir", UNKNOWN, "-affine-loop-normalize", "-canonicalize", "-one-shot-bufferize", CRASH, *local)
    status, _, said = command("repro.mlir", UNKNOWN, "--run-reproducer")
    assert status == 1 and "cannot be bufferized" in said and "warning" not in said
