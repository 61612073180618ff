"""PyTorch, by way of torch-mlir. docs/pytorch.md is the manual.

`compiling.py` is the back end of `torch.compile`. A graph of ATen ops goes from there through `splitting.py`,
`tracing.py` and `lowering.py`, and `kernels.py` calls the result.
"""

from importlib.util import find_spec

if not (find_spec("torch") and find_spec("torch_mlir")):
    raise ModuleNotFoundError("pyopt's PyTorch back end needs PyTorch and torch-mlir: pip install 'pyopt-mlir[torch]'")

from pyopt.frontends.pytorch.compiling import FallbackWarning, backend
from pyopt.frontends.pytorch.exporting import to_linalg

__all__ = ["FallbackWarning", "backend", "to_linalg"]
