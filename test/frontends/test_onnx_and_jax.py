"""Runs the commands that docs/pytorch.md gives for ONNX and JAX. Each test skips without its packages."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import pyopt

pytestmark = pytest.mark.skipif(not find_spec("torch_mlir"), reason="needs the torch extra")

PAGE = (Path(__file__).parents[2] / "docs" / "pytorch.md").read_text()
X, W = np.float32([[1, 2], [1, -1]]), np.float32([[1, 2, 3], [4, 1, -6]])
ONNX = """
<ir_version: 6, opset_import: ["": 11]>
layer (float[N, 2] x) => (float[N, 1, 3] y) <float[2, 3] w = {1, 2, 3, 4, 1, -6}> {
  product = MatMul(x, w)
  positive = Relu(product)
  y = Unsqueeze <axes = [1]> (positive)
}"""
"""Of an old operator set, as many published models are. torch-mlir refuses that `Unsqueeze`."""


def follow(heading, folder):
    """Gives the linalg that the section's commands make, compiled."""
    section = PAGE.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for language, text in re.findall(r"(?ms)^```(\w+)\n(.*?)^```$", section):
        if language == "py":
            (folder / text.split()[1]).write_text(text)
        else:
            subprocess.run(["bash", "-ec", text], cwd=folder, env=os.environ | {"PATH": path}, check=True)
    assert (folder / "layer.o").stat().st_size
    return pyopt.jit((folder / "layer.mlir").read_text())


def test_onnx(tmp_path):
    onnx = pytest.importorskip("onnx")
    onnx.save(onnx.parser.parse_model(ONNX), tmp_path / "layer.onnx")
    assert follow("ONNX", tmp_path).layer(X).tolist() == [[[9, 4, 0]], [[0, 1, 9]]]


@pytest.mark.skipif(not find_spec("jax"), reason="needs jax")
def test_jax(tmp_path):
    assert follow("JAX", tmp_path).main(X, W).tolist() == [[9, 4, 0], [0, 1, 9]]
