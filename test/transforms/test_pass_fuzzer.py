"""A quick run of tools/fuzz_passes.py, and proof that it notices a wrong pass."""

import subprocess
import sys
from pathlib import Path

TOOLS = Path(__file__).parents[2] / "tools"
FORGETS_STORES = """
from pyopt.analysis.needed_values import NeededValues
need = NeededValues._need_op
NeededValues._need_op = lambda self, op: None if op.name.endswith(".store") else need(self, op)
fuzz_passes.ANYWHERE[:] = ["remove-dead-values"] * 50
"""


def fuzz(count, sabotage=""):
    program = (
        f"import sys; sys.path.insert(0, {str(TOOLS)!r}); import fuzz_passes\n{sabotage}\nsys.exit(fuzz_passes.main())"
    )
    return subprocess.run(
        [sys.executable, "-c", program, f"--count={count}"], capture_output=True, text=True, check=False
    )


def test_no_pass_changes_what_a_program_does():
    done = fuzz(40)
    assert done.returncode == 0 and "40 programs, 0 findings" in done.stdout, done.stdout + done.stderr


def test_a_pass_that_drops_stores_is_caught():
    assert "pass 'remove-dead-values' changes what" in fuzz(1, FORGETS_STORES).stdout
