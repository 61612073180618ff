"""`pyopt-reduce`, run as its users run it."""

import shlex
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

import pyopt

BIN, INPUTS = Path(sys.executable).parent, Path(__file__).parent / "Inputs"
NETWORK = INPUTS / "network.mlir"
FAULTY = [BIN / "pyopt", f"--load-pass-plugin={INPUTS / 'faults.py'}"]


def reduce(*words):
    heed_interrupts = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A job in the background ignores them.
    return subprocess.run([BIN / "pyopt-reduce", *words], capture_output=True, text=True, preexec_fn=heed_interrupts)


def op_names(text):
    return [op.name for op in pyopt.parse(text).walk()[2:]]


def grep(text, then="exit 3"):
    return ["sh", "-c", f'if grep -q {text} "$0"; then {then}; fi']


def test_a_message_and_the_pass_that_gives_it(tmp_path):
    result = tmp_path / "small.mlir"
    done = reduce(
        NETWORK, "-o", result, "--", *FAULTY, "-cse", "-linalg-generalize-named-ops", "-choke", "-inline", NETWORK
    )
    assert done.returncode == 0, done.stderr
    assert op_names(result.read_text()) == ["linalg.generic", "linalg.yield", "func.return"]
    assert "tensor<1x1xf32>" in result.read_text()
    command = shlex.split(done.stderr.splitlines()[-1])
    assert command[2:] == ["-choke", str(result)]
    assert "cannot take" in subprocess.run(command, capture_output=True, text=True).stderr


def test_an_alarm_of_check_passes():
    done = reduce(
        NETWORK, "--", *FAULTY, "--check-passes", "-pass-pipeline=builtin.module(func.func(cse,miscompile),sccp)"
    )
    assert op_names(done.stdout) == ["arith.subi", "func.return"]
    assert "builtin.module(func.func(miscompile))" in done.stderr.splitlines()[-1]


@pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs MLIR")
def test_mlir_opt_as_the_command():
    """It converts the body of a named op too, and then refuses that."""
    done = reduce(NETWORK, "--", "mlir-opt-22", "-gpu-kernel-outlining", "-convert-arith-to-llvm")
    assert op_names(done.stdout)[0] == "linalg.matmul"
    assert len(done.stdout.splitlines()) == 6
    assert done.stderr.splitlines()[-1] == "mlir-opt-22 -convert-arith-to-llvm '{}'"


@pytest.mark.parametrize("ending", ["exit 3", "kill -SEGV $$"])
def test_a_status_alone(ending):
    assert op_names(reduce(NETWORK, "--", *grep("muli", ending)).stdout) == ["arith.muli", "func.return"]


def test_a_stated_message_needs_no_failure():
    assert op_names(reduce(NETWORK, r"--message=\bxori", "--", "cat").stdout) == ["arith.xori", "func.return"]


def test_another_failure_does_not_count():
    script = 'grep -q xori "$0" && echo "error: one" >&2 || echo "error: other" >&2; exit 1'
    assert "arith.xori" in reduce(NETWORK, "--", "sh", "-c", script).stdout


def test_a_hang(tmp_path):
    (file := tmp_path / "hang.mlir").write_text("func.func private @slow()\nfunc.func private @quick()")
    done = reduce(file, "--timeout=1", "--", *grep("@slow", "sleep 60"))
    assert "runs out of time" in done.stderr
    assert "@slow" in done.stdout
    assert "@quick" not in done.stdout


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("to_file", [False, True])
def test_the_best_result_outlives_an_interrupt(tmp_path, stop, to_file):
    """The command itself interrupts the search, once that has dropped a function and tries to drop the fault."""
    result = tmp_path / "best.mlir"
    script = f'grep -q muli "$0" && exit 3; grep -q "@count" "$0" || exit 0; kill -{stop.value} $PPID; sleep 60'
    done = reduce(NETWORK, *(["-o", result] if to_file else []), "--", "sh", "-c", script)
    assert done.returncode in (130, -signal.SIGTERM)
    best = result.read_text() if to_file else done.stdout
    assert "arith.muli" in op_names(best)
    assert "@layer" not in best
    assert [each.name for each in tmp_path.iterdir()] == ["best.mlir"] * to_file


def test_the_failing_piece_of_a_split_file(tmp_path):
    (file := tmp_path / "split.mlir").write_text(f"func.func private @count()\n// -----\n{NETWORK.read_text()}")
    assert op_names(reduce(file, "--", *grep("ori"), "{}", "-split-input-file").stdout)[0].endswith("ori")


def test_bytecode_and_crlf(tmp_path):
    subprocess.run([BIN / "pyopt", NETWORK, "--emit-bytecode", "-o", tmp_path / "in.mlirbc"], check=True)
    (tmp_path / "in.mlir").write_bytes(b"\xef\xbb\xbf" + NETWORK.read_bytes().replace(b"\n", b"\r\n"))
    for name in ("in.mlirbc", "in.mlir"):
        assert op_names(reduce(tmp_path / name, "--", *grep("muli")).stdout) == ["arith.muli", "func.return"]


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ([NETWORK], 2, "expected a file and a command"),
        ([NETWORK, "-o", NETWORK, "--", "false"], 2, "would replace the input"),
        ([NETWORK, "--message=(", "--", "false"], 2, "not a regular expression"),
        ([NETWORK, "--", "true"], 1, "does not fail"),
        ([NETWORK, "--status=2", "--", "false"], 1, "it exits with 1; expected that it exits with 2"),
        ([NETWORK, "--", "no-such-program"], 1, "cannot run 'no-such-program'"),
        ([NETWORK, "--", *grep("%three")], 1, "may depend on a comment or a name"),
        ([INPUTS / "faults.py", "--", "false"], 1, "only IR that pyopt reads"),
        ([INPUTS / "absent.mlir", "--", "false"], 1, "cannot open input file"),
    ],
)
def test_refusals(tmp_path, words, status, message):
    (kept := tmp_path / "kept.mlir").write_text("kept")
    done = reduce("-o", kept, *words)
    assert (done.returncode, kept.read_text()) == (status, "kept")
    assert message in done.stderr
