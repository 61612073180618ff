"""pyopt stands without the front ends' packages."""

import subprocess
import sys

PROGRAM = """
import sys, pyopt, pyopt.frontends
assert pyopt.jit("func.func @same(%x: i32) -> i32 { return %x : i32 }").same(3) == 3
print([name for name in sys.modules if name.startswith("torch")])
"""


def test_pyopt_imports_neither_torch_nor_torch_mlir():
    assert subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True).stdout == "[]\n"


def test_a_missing_extra_is_named():
    program = "import sys; sys.modules['torch_mlir'] = None; import pyopt.frontends.pytorch"
    assert (
        "pip install 'pyopt-mlir[torch]'"
        in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    )
