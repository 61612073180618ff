"""The ATen ops that are spelled with simpler ones before torch-mlir sees them.

A decomposition takes its op's arguments, and changes no tensor in place. The ops that it calls are decomposed in turn.
It may return `NotImplemented` to leave the op as it is, or raise `Unsupported`.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch_mlir.extras.fx_decomp_util import get_decomposition_table

aten = torch.ops.aten

Decomposition = Callable[..., Any]


@cache
def decompositions() -> dict[Any, Decomposition]:
    """By the overload of each op."""
    return dict(get_decomposition_table())
