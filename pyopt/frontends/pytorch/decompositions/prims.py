"""PyTorch's own decompositions end in the ops of `torch.ops.prims`. These take them back to ATen's."""

from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

import torch
from torch import Tensor

from pyopt.frontends.pytorch.decompositions.table import OWN, aten, decomposes
from pyopt.frontends.pytorch.refusal import Unsupported

prims = torch.ops.prims

_SAME_NAME = """
abs acos acosh amax amin asin asinh atan atan2 atanh bitwise_and bitwise_not bitwise_or bitwise_xor cat ceil cos
cosh digamma eq erf erfc exp exp2 expm1 floor fmax fmin fmod ge gt hypot le lgamma log log10 log1p log2 lt maximum
minimum mul ne neg nextafter reciprocal remainder round rsqrt sign signbit sin sinh sqrt tan tanh trunc add sub pow
"""
_OTHER_NAME = {
    "erf_inv": aten.erfinv,
    "ndtri": aten.special_ndtri,
    "erfcx": aten.special_erfcx,
    "rev": aten.flip,
    "transpose": aten.permute,
    "fill": torch.full_like,
    "full": torch.full,
    "full_like": torch.full_like,
    "scalar_tensor": partial(torch.full, ()),
    "convert_element_type": Tensor.to,
    "reshape": torch.reshape,
    "where": torch.where,
}


def _directly(op: Any, *arguments: Any) -> Any:
    """With our decomposition, if it has one: that takes a number for any operand, as the prims do."""
    overload = next(name for name in ("Tensor", "Tensor_Tensor", "default") if name in op.overloads())
    return OWN.get(getattr(op, overload), op)(*arguments)


for _name in _SAME_NAME.split():
    decomposes(getattr(prims, _name).default)(partial(_directly, getattr(aten, _name)))
for _name, _function in _OTHER_NAME.items():
    decomposes(getattr(prims, _name).default)(_function)


@decomposes(prims.view_of, prims.clone)
def same(x: Tensor, **_: Any) -> Tensor:
    return x


@decomposes(prims.div)
def divide(a: Any, b: Any) -> Tensor:
    dtype = torch.result_type(a, b)
    return OWN[aten.div.Tensor_mode](
        a, b, rounding_mode=None if dtype.is_floating_point or dtype.is_complex else "trunc"
    )


@decomposes(prims.isfinite)
def isfinite(x: Tensor) -> Tensor:
    return x - x == 0


@decomposes(prims.broadcast_in_dim)
def broadcast_in_dim(x: Tensor, shape: Sequence[int], dims: Sequence[int]) -> Tensor:
    sizes = dict(zip(dims, x.shape))
    return x.reshape([sizes.get(dim, 1) for dim in range(len(shape))]).expand(shape)


@decomposes(prims.squeeze)
def squeeze(x: Tensor, dims: Sequence[int]) -> Tensor:
    return reduce(torch.squeeze, sorted(dims, reverse=True), x)


@decomposes(prims.collapse, prims.collapse_view)
def collapse(x: Tensor, start: int, end: int) -> Tensor:
    return x.flatten(start, end)


@decomposes(prims.split_dim)
def split_dim(x: Tensor, dim: int, outer_length: int) -> Tensor:
    return x.unflatten(dim, [outer_length, x.shape[dim] // outer_length])


@decomposes(prims.iota)
def iota(length: int, *, start: int, step: int, dtype: torch.dtype, **_: Any) -> Tensor:
    return torch.arange(start, start + length * step, step, dtype=dtype)


@decomposes(prims.sum)
def total(x: Tensor, dims: Sequence[int], *, output_dtype: torch.dtype | None = None) -> Tensor:
    return x.sum(dims, dtype=output_dtype or x.dtype) if dims else x.to(output_dtype)


@decomposes(prims.empty_strided, prims.empty_permuted, prims.empty)
def empty(shape: Sequence[int], *_: Any, dtype: torch.dtype, **__: Any) -> Tensor:
    return torch.zeros(shape, dtype=dtype)


@decomposes(prims.as_strided)
def as_strided(x: Tensor, *window: Any) -> Tensor:
    return aten.as_strided(x, *window)


@decomposes(prims.uniform, prims.normal)
def draw(*_: Any, **__: Any) -> Tensor:
    raise Unsupported("it draws from PyTorch's random numbers")
