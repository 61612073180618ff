"""Gathers and scatters. `checks.py` has brought the indices into range before any of these sees them."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor

from pyopt.frontends.pytorch.decompositions.primitives import emit
from pyopt.frontends.pytorch.decompositions.table import aten, decomposes, pick, positions, require, widened
from pyopt.frontends.pytorch.refusal import Unsupported
from pyopt.frontends.pytorch.scalar_ops import scattered

Indices = Sequence[Tensor | None]

_COMBINERS = {
    "sum": ("addf", "addi"),
    "mean": ("addf", "addi"),
    "prod": ("mulf", "muli"),
    "amax": ("maximumf", "maxsi"),
    "amin": ("minimumf", "minsi"),
}
"""The ops of arith, for floats and for integers."""


def _used_dims(indices: Indices) -> list[int]:
    if any(index is not None and index.dtype in (torch.bool, torch.uint8) for index in indices):
        raise Unsupported("it indexes by a mask, so its sizes depend on data")
    return [dim for dim, index in enumerate(indices) if index is not None]


def _is_run(dims: Sequence[int]) -> bool:
    """If so, the dimensions of the indices stand in their place. Otherwise they come first."""
    return dims[-1] - dims[0] + 1 == len(dims)


@decomposes(aten.index.Tensor)
def index(x: Tensor, indices: Indices) -> Tensor:
    """The indexed dimensions become one, with one index. torch-mlir takes several only if their sizes are known."""
    dims, (places, *others) = _used_dims(indices), [each.long() for each in indices if each is not None]
    for dim, each in zip(dims[1:], others):
        places = places * x.shape[dim] + each
    start = dims[0] if _is_run(dims) else 0
    x = x if _is_run(dims) else x.movedim(dims, list(range(len(dims))))
    picked = emit(aten.index_select.default, x.flatten(start, start + len(dims) - 1), start, places.reshape(-1))
    return picked.reshape([*x.shape[:start], *places.shape, *x.shape[start + len(dims) :]])


@decomposes(aten._unsafe_index.Tensor)
def unchecked_index(x: Tensor, indices: Indices) -> Tensor:
    """PyTorch's own decompositions use it for indices that are in range, though they may count from the end."""
    return index(x, [None if at is None else torch.where(at < 0, at + size, at) for at, size in zip(indices, x.shape)])


@decomposes(aten.index_select.default)
def index_select(x: Tensor, dim: int, index: Tensor) -> Tensor:
    return pick(x, dim, index.reshape(-1)) if x.ndim else x


@decomposes(aten.gather.default)
def gather(x: Tensor, dim: int, index: Tensor, *, sparse_grad: bool = False) -> Tensor:
    if not (x.ndim and index.ndim):
        return gather(torch.atleast_1d(x), 0, torch.atleast_1d(index)).reshape(index.shape)
    return emit(aten.gather.default, x, dim % x.ndim, index.long())


@decomposes(aten.embedding)
def embedding(weight: Tensor, indices: Tensor, *_: Any) -> Tensor:
    return emit(aten.embedding.default, weight, indices) if indices.ndim else pick(weight, 0, indices)


def _put(x: Tensor, indices: Indices, values: Tensor, reduce: str | None) -> Tensor:
    """`x[indices] = values`, or with one of the `_COMBINERS`."""
    dims, given = _used_dims(indices), [each.long() for each in indices if each is not None]
    shape, start = torch.broadcast_shapes(*(each.shape for each in given)), dims[0] if _is_run(dims) else 0
    rest = [size for dim, size in enumerate(x.shape) if dim not in dims]
    if 0 in shape:
        return x
    whole = [*rest[:start], *shape, *rest[start:]]
    values = values.to(x.dtype).reshape(values.shape[max(values.ndim - len(whole), 0) :]).expand(whole)
    values = values.movedim(list(range(start, start + len(shape))), list(range(len(shape))))
    updates = values.reshape([math.prod(shape), *(1 if dim in dims else size for dim, size in enumerate(x.shape))])
    places = torch.stack([each.expand(shape).reshape(-1) for each in given], 1)
    if reduce is None:
        return scattered(None, x, dims, places, updates)
    working = widened(x).dtype if x.is_floating_point() or x.is_complex() else torch.int64
    name = f"arith.{_COMBINERS[reduce][working is torch.int64]}"
    return scattered(name, x.to(working), dims, places, updates.to(working)).to(x.dtype)


@decomposes(aten.index_put, aten._unsafe_index_put)
def index_put(x: Tensor, indices: Indices, values: Tensor, accumulate: bool = False) -> Tensor:
    mask: Any
    *skipped, mask = indices
    is_mask = mask is not None and mask.dtype in (torch.bool, torch.uint8) and all(each is None for each in skipped)
    if is_mask and values.numel() == 1:
        mask = mask.reshape([*mask.shape, *[1] * (x.ndim - len(skipped) - mask.ndim)]).bool()
        return torch.where(mask, (x + values.reshape(()) if accumulate else values.reshape(())).to(x.dtype), x)
    return _put(x, indices, values, "sum" if accumulate else None)


def reduce_into(x: Tensor, indices: Indices, values: Tensor, reduce: str | None, include_self: bool = True) -> Tensor:
    if reduce is not None and not include_self:
        limits = (-math.inf, math.inf) if x.is_floating_point() else (0, 1) if x.dtype is torch.bool else None
        least, most = limits or (torch.iinfo(x.dtype).min, torch.iinfo(x.dtype).max)
        x = _put(x, indices, x.new_full((), {"prod": 1, "amax": least, "amin": most}.get(reduce, 0)), None)
    result = _put(x, indices, values, reduce)
    if reduce != "mean":
        return result
    counts = _put(torch.full(x.shape, int(include_self)), indices, torch.ones((), dtype=torch.int64), "sum").clamp_min(
        1
    )
    return result / counts if x.is_floating_point() else (result // counts).to(x.dtype)


@decomposes(aten.scatter_reduce)
def scatter_reduce(x: Tensor, dim: int, index: Tensor, src: Any, reduce: Any, *, include_self: bool = True) -> Tensor:
    if index.numel() == 0:
        return x
    index = torch.atleast_1d(index)
    values = torch.atleast_1d(src)[tuple(map(slice, index.shape))] if isinstance(src, Tensor) else x.new_full((), src)
    indices = [index if at == dim % index.ndim else positions(index, at) for at in range(index.ndim)]
    return reduce_into(torch.atleast_1d(x), indices, values, reduce, include_self).reshape(x.shape)


@decomposes(aten.scatter.src, aten.scatter.value, aten.scatter.reduce, aten.scatter.value_reduce)
def scatter(x: Tensor, dim: int, index: Tensor, src: Any, *, reduce: str | None = None) -> Tensor:
    return scatter_reduce(x, dim, index, src, {None: None, "add": "sum", "multiply": "prod"}[reduce])


decomposes(aten.scatter_add.default)(partial(scatter_reduce, reduce="sum"))


@decomposes(aten.index_reduce)
def index_reduce(x: Tensor, dim: int, index: Tensor, src: Tensor, reduce: Any, *, include_self: bool = True) -> Tensor:
    target = torch.atleast_1d(x)
    indices = [*[None] * (dim % target.ndim), index.reshape(-1)]
    return reduce_into(target, indices, src, reduce, include_self).reshape(x.shape)


decomposes(aten.index_copy.default)(partial(index_reduce, reduce=None))


@decomposes(aten.index_add.default)
def index_add(x: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: Any = 1) -> Tensor:
    return index_reduce(x, dim, index, source if alpha == 1 else (source * alpha).to(x.dtype), "sum")


@decomposes(aten.index_fill.int_Scalar, aten.index_fill.int_Tensor)
def index_fill(x: Tensor, dim: int, index: Tensor, value: Any) -> Tensor:
    target, value = torch.atleast_1d(x), value if isinstance(value, Tensor) else x.new_full((), value)
    return aten.index_put(target, [*[None] * (dim % target.ndim), index.reshape(-1)], value).reshape(x.shape)


@decomposes(aten.put)
def put(x: Tensor, index: Tensor, source: Tensor, accumulate: bool = False) -> Tensor:
    return aten.index_put(x.reshape(-1), [index.reshape(-1)], source.reshape(-1), accumulate).reshape(x.shape)


@decomposes(aten.masked_scatter)
def masked_scatter(x: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    x, mask = torch.broadcast_tensors(x, mask)
    ranks = (mask.reshape(-1).cumsum(0) - 1).clamp_min(0).reshape(mask.shape)
    return torch.where(mask, aten.index(source.reshape(-1), [ranks]), x)


@decomposes(aten.nonzero_static)
def nonzero_static(x: Tensor, *, size: int, fill_value: int = -1) -> Tensor:
    if x.numel() == 0 or not x.ndim:
        return torch.full((size, x.ndim), fill_value)
    is_set = x.reshape(-1) != 0
    rows = torch.where(is_set, is_set.cumsum(0) - 1, size).clamp_max(size)  # One more row takes the rest.
    grid = [positions(x, dim).expand(x.shape) for dim in range(x.ndim)]
    found = torch.full((size + 1, x.ndim), fill_value)
    return _put(found, [rows], torch.stack(grid, -1).reshape(-1, x.ndim), None)[:size]


@decomposes(aten.repeat_interleave.Tensor)
def repeat_interleave(repeats: Tensor, *, output_size: int) -> Tensor:
    require((repeats.sum() == output_size) & (repeats >= 0).all(), "the repeats do not add up to output_size")
    return torch.searchsorted(repeats.cumsum(0), torch.arange(output_size), right=True).to(repeats.dtype)
