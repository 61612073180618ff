"""How a command line is read."""

import subprocess
import sys

import pytest

from pyopt.cli.main import COMMAND
from pyopt.passes.base import UsageError


@pytest.mark.parametrize(
    "words, attribute, value",
    [
        ("-O1", "optimization", 1),
        ("--O 2", "optimization", 2),
        ("-threads=007", "threads", 7),
        ("-o --run", "output", "--run"),
        ("-verify-each=false", "verify_each", False),
        ("-run=0 --run", "run", True),
        ("-shared-libs=a --shared-libs b", "shared_libs", ("a", "b")),
        ("-split-input-file in.mlir", "split_input_file", "// -----"),
        ("-- -cse", "file", "-cse"),
        ("-cse in.mlir --canonicalize=top-down=0", "passes", [("cse", ""), ("canonicalize", "top-down=0")]),
    ],
)
def test_readings(words, attribute, value):
    assert getattr(COMMAND.parse(words.split()), attribute) == value


@pytest.mark.parametrize(
    "words, message",
    [
        ("a b", "only one input file"),
        ("--emit x", "'x' is not one of mlir, llvm"),
        ("-O4", "4 is not in the range from 0 to 3"),
        ("--threads two", "'two' is not a whole number"),
        ("-o", "requires an argument"),
        ("--run=perhaps", "takes true or false"),
    ],
)
def test_complaints(words, message):
    with pytest.raises(UsageError, match=message):
        COMMAND.parse(words.split())


def test_a_small_run_loads_nothing_heavy():
    script = """if True:
        import sys
        from pyopt.cli.main import run_command
        assert run_command(["-canonicalize", "-cse"]) == 0
        heavy = {"click", "lark", "numpy", "llvmlite", "inspect", "dataclasses", "difflib", "importlib.metadata"}
        print(*heavy & sys.modules.keys(), end="", file=sys.stderr)
    """
    text = "func.func @f(%x: f32, %t: tensor<f32>) { linalg.fill ins(%x : f32) outs(%t : tensor<f32>) -> tensor<f32>\n"
    for _ in range(2):  # The first run may have Lark build its tables.
        done = subprocess.run([sys.executable, "-c", script], input=f"{text}return }}", capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
