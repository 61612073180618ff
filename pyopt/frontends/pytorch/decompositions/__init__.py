"""Spells every ATen op with a few *primitives*, which torch-mlir is known to lower rightly.

torch-mlir takes many more ops, but gets the corners of many wrong: a NaN, an empty window, a negative padding. So
an op that is no primitive and has no decomposition is refused. `tools/check_torch_ops.py` tests them all.

A decomposition takes its op's arguments, and changes no tensor in place. The ops that it calls are decomposed in turn.
It may raise `Unsupported`, or return `NotImplemented` to leave the op to PyTorch's decomposition, or as a primitive.
"""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any

import torch
from torch import Tensor
from torch._decomp import decomposition_table
from torch.fx.experimental.proxy_tensor import disable_proxy_modes_tracing
from torch.fx.experimental.symbolic_shapes import statically_known_true
from torch.utils._python_dispatch import _pop_mode_temporarily
from torch.utils._pytree import tree_leaves, tree_map_only
from torch_mlir.extras.fx_decomp_util import get_decomposition_table

from pyopt.frontends.pytorch.decompositions import (  # noqa: F401 (they register)
    elementwise,
    encoders,
    fourier,
    histograms,
    indexing,
    layers,
    ordering,
    pooling,
    prims,
    reductions,
    resampling,
    shapes,
    special,
)
from pyopt.frontends.pytorch.decompositions.primitives import PRIMITIVES, emit, require_primitive
from pyopt.frontends.pytorch.decompositions.table import OWN, Decomposition, aten

__all__ = ["decomposed", "require_primitive"]


def decomposed(op: Any, arguments: Sequence[Any], named: Mapping[str, Any]) -> Any:
    """The op's results from simpler ops, or `NotImplemented`."""
    for decomposition in _decompositions(op):
        if (result := decomposition(*arguments, **named)) is not NotImplemented:
            return emit(aten.alias.default, result) if op.is_view and result is arguments[0] else result
    return NotImplemented


@cache
def _decompositions(op: Any) -> list[Decomposition]:
    """In the order in which they are tried."""
    if op._schema.is_mutable and op is not aten._native_batch_norm_legit.default:  # That writes only in training.
        return []
    theirs = [get_decomposition_table().get(op), op.decompose, decomposition_table.get(op)]
    return list(filter(None, [partial(_of_empty_results, op), OWN.get(op), *([] if op in PRIMITIVES else theirs)]))


def _of_empty_results(op: Any, /, *arguments: Any, **named: Any) -> Any:
    """There is nothing to compute, and torch-mlir stumbles on many such ops."""
    if not any(map(_is_empty, tree_leaves(arguments))):
        return NotImplemented
    with _pop_mode_temporarily(), disable_proxy_modes_tracing():
        results = op(*arguments, **named)
    if not all(map(_is_empty, tree_leaves(results))):
        return NotImplemented
    return tree_map_only(Tensor, lambda result: torch.zeros(result.shape, dtype=result.dtype), results)


def _is_empty(value: Any) -> bool:
    return isinstance(value, Tensor) and statically_known_true(value.numel() == 0)
