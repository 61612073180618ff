"""Times whole networks and single layers from pyopt.jit beside ONNX Runtime and PyTorch, and prints Markdown tables.

The three are timed in turn, and a speed is the median of the ratios. Every result is checked against PyTorch's first.
It needs `pip install torch torch-mlir transformers onnx onnxscript onnxruntime ml_dtypes`, and fetches three models
from Hugging Face.
"""

import argparse
import logging
import re
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import onnxruntime
import torch
import transformers
from bench_models_cases import LAYERS, MODELS, WRITTEN, Case
from torch_mlir import fx

import pyopt

_ROUNDS = 15
_MEASURE = """
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 // 10**6)
sys.exit(status != 0)
"""
"""A child's peak memory starts at its parent's, so the parent must be small."""
_START = """
import sys, time, pyopt
start = time.perf_counter()
pyopt.jit(open(sys.argv[1]).read(), cache=sys.argv[2])
print(time.perf_counter() - start)
"""


def _numpy(tensor: torch.Tensor) -> np.ndarray:
    return tensor.float().numpy().astype(ml_dtypes.bfloat16) if tensor.dtype == torch.bfloat16 else tensor.numpy()


def _exported(name: str, folder: Path) -> tuple[Case, Path]:
    """The case and its linalg text. Its ONNX file is beside that, if ONNX Runtime has the element type."""
    torch.manual_seed(0)
    module, inputs = (MODELS | LAYERS)[name]()
    module.eval().requires_grad_(False)
    path = folder / f"{name.replace(' ', '-')}.mlir"
    if not path.exists():
        for part in module.modules():
            part._non_persistent_buffers_set.clear()  # torch-mlir looks for buffers in the state alone.
        if inputs[0].dtype not in (torch.bfloat16, torch.int8):
            torch.onnx.export(module, inputs, path.with_suffix(".onnx"), verbose=False)
        text = WRITTEN.get(name) or fx.export_and_import(
            torch.export.export(module, inputs), output_type="linalg-on-tensors"
        )
        path.write_text(str(text))
    return (module, inputs), path


def _compiled(case: Case, path: Path, threads: int) -> Callable[[], Any]:
    module, inputs = case
    function, arrays = pyopt.jit(path.read_text(), threads=threads).main, list(map(_numpy, inputs))
    expected = _numpy(module(*inputs)).astype(float)
    slack = (1e-2 if inputs[0].dtype == torch.bfloat16 else 1e-4) * np.abs(expected).max()
    np.testing.assert_allclose(function(*arrays).astype(float), expected, rtol=0, atol=slack)
    return lambda: function(*arrays)


def _onnx_runtime(case: Case, path: Path) -> Callable[[], Any]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    inputs = dict(zip((each.name for each in session.get_inputs()), map(_numpy, case[1])))
    return lambda: session.run(None, inputs)


def _seconds(call: Callable[[], Any]) -> float:
    """Of one call, once the caches hold its data."""
    call()
    count, start = 0, time.perf_counter()
    while (spent := time.perf_counter() - start) < 0.01:
        call()
        count += 1
    return spent / count


def _speed(first: Callable[[], Any], second: Callable[[], Any]) -> str:
    """How many times faster the first is."""
    return f"{statistics.median(_seconds(second) / _seconds(first) for _ in range(_ROUNDS)):.2f}"


def speeds(name: str, folder: Path) -> list[str]:
    case, path = _exported(name, folder)
    module, inputs = case
    single, onnx = _compiled(case, path, 1), path.with_suffix(".onnx")
    return [
        f"{statistics.median(_seconds(single) for _ in range(_ROUNDS)) * 1e3:.3g} ms",
        _speed(single, _onnx_runtime(case, onnx)) if onnx.exists() else "",
        _speed(single, lambda: module(*inputs)),
        _speed(_compiled(case, path, 2), single),
    ]


def costs(name: str, folder: Path) -> list[str]:
    (module, _), path = _exported(name, folder)
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "pyopt", str(path), "--emit=obj", "-o", f"{scratch}/model.o"]
        seconds, megabytes = _fresh_python(_MEASURE, *command).split()
        _, cached = (_fresh_python(_START, str(path), scratch) for _ in range(2))
    weights = sum(each.nbytes for each in module.parameters())
    return [f"{weights / 1e6:.0f} MB", f"{float(seconds):.1f} s", f"{megabytes} MB", f"{float(cached):.2f} s"]


def _fresh_python(code: str, *arguments: str) -> str:
    return subprocess.run(
        [sys.executable, "-c", code, *arguments], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def _quietly() -> None:
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    transformers.logging.disable_progress_bar()


def table(heads: Sequence[str], names: Sequence[str], measure: Callable[[str, Path], list[str]], folder: Path) -> None:
    print(f"\n| {' | '.join(heads)} |\n|---|{'--:|' * (len(heads) - 1)}", flush=True)
    for name in names:  # A process each, so that none inherits another's heap.
        with ProcessPoolExecutor(1, get_context("fork"), _quietly) as pool:
            print(f"| {' | '.join([name, *pool.submit(measure, name, folder).result()])} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("-k", default="", metavar="REGEX", help="only the cases whose name matches")
    parser.add_argument("--folder", type=Path, default=Path("build/models"), help="where exported files are kept")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    models, layers = ([name for name in cases if re.search(arguments.k, name)] for cases in (MODELS, LAYERS))
    heads = ["Case", "A call", "Speed, ONNX Runtime = 1", "Speed, PyTorch = 1", "Gain from two threads"]
    table(heads, models + layers, speeds, arguments.folder)
    if models:
        heads = ["Model", "Weights", "Compiling", "Peak memory", "Start from the cache"]
        table(heads, models, costs, arguments.folder)


if __name__ == "__main__":
    main()
