"""A quick run of tools/fuzz_loops.py, and proof that it notices a pass that skips its checks."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

TOOLS = Path(__file__).parents[3] / "tools"


def fuzz(*arguments, sabotage=""):
    script = (
        f"import sys; sys.path.insert(0, {str(TOOLS)!r}); import fuzz_loops\n{sabotage}\nsys.exit(fuzz_loops.main())"
    )
    return subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)


def test_no_program_changes_its_values_and_every_pass_changes_some_program():
    done = fuzz("--count=250")
    assert done.returncode == 0, done.stdout + done.stderr
    changes = dict(re.findall(r"(?m)^(\S+) +changed +(\d+)", done.stdout))
    assert len(changes) == 35 and "0" not in changes.values(), done.stdout


@pytest.mark.parametrize(
    ("name", "sabotage"),
    [
        ("affine-loop-fusion", "from pyopt.transforms.affine.fusion.legality import Fusion; Fusion.require_legal = lambda *_: None"),
        ("affine-loop-tile", "from pyopt.transforms.affine import tiling; tiling.dependences = lambda *_: []"),
        ("affine-scalrep", "from pyopt.transforms.affine import scalar_replacement as s; s.may_meet_in_trip = lambda *_: False"),
    ],
)  # fmt: skip
def test_it_finds_a_missing_check(name, sabotage):
    done = fuzz("--count=60", f"--only={name}", sabotage=sabotage)
    assert done.returncode == 1 and "other values" in done.stdout, done.stdout + done.stderr
