"""A plainly valid command line is read without click, to the same effect."""

import random
import subprocess
import sys

import pytest

from pyopt.cli.command import read_with_click
from pyopt.cli.options import PARAMETERS, read_plainly
from pyopt.passes.base import UsageError

VALUES = ["0", "2", "007", "65", "-1", "x", "", "llvm", "all", "-", "--run", "a,b", "\xb2"]


def test_click_agrees_with_every_plain_reading():
    rng, plain = random.Random(0), 0
    for _ in range(600):
        words = []
        for option in rng.choices(PARAMETERS, k=rng.randrange(4)):
            words += [rng.choice(option.spellings), *[rng.choice(VALUES)] * (option.metavar is not None)]
            words += rng.choice([[], [], [], ["in.mlir"], ["-"], ["-O1"], ["-O4"]])
        if (values := read_plainly(words)) is not None:
            assert values == read_with_click(words), words
            plain += 1
    assert plain > 200


@pytest.mark.parametrize("words", [["a", "b"], ["--emit", "x"], ["-O4"], ["--threads", "0"], ["-o"]])
def test_complaints_are_left_to_click(words):
    assert read_plainly(words) is None
    with pytest.raises(UsageError):
        read_with_click(words)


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
