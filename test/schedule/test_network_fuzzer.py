"""A quick run of tools/fuzz_networks.py, and proof that it notices a wrong kernel."""

import subprocess
import sys
from pathlib import Path

TOOLS = Path(__file__).parents[2] / "tools"
DROPS_PRODUCTS = """
from pyopt.dialects import arith
from pyopt.schedule.pipeline import ScheduleTensors
def run(self, op):
    for each in op.find(arith.MulFOp):
        each.result.replace_uses(each.operands[0])
ScheduleTensors.run = run
"""


def fuzz(count, sabotage=""):
    program = f"import sys; sys.path.insert(0, {str(TOOLS)!r}); import fuzz_networks\n{sabotage}\nsys.exit(fuzz_networks.main())"
    command = [sys.executable, "-c", program, f"--count={count}", "--cpu=x86-64-v3"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_tuned_networks_agree_with_plain_loops():
    done = fuzz(8)
    assert done.returncode == 0 and "8 compared, 0 findings" in done.stdout, done.stdout + done.stderr


def test_a_schedule_that_drops_products_is_caught():
    assert "-O3: result #" in fuzz(2, DROPS_PRODUCTS).stdout
