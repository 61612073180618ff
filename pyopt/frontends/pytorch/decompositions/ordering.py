"""Sorting, and what follows from it: the k-th element, medians, modes and searches."""

from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.fx.experimental.symbolic_shapes import statically_known_true

from pyopt.frontends.pytorch.decompositions.elementwise import as_tensor, bits_of
from pyopt.frontends.pytorch.decompositions.primitives import emit
from pyopt.frontends.pytorch.decompositions.table import aten, decomposes, positions
from pyopt.frontends.pytorch.scalar_ops import greatest, mapped, scanned

_LONGEST_LIST = 64
"""A row that only rises moves the whole list at each element, and up to here that costs about what a sort does."""


def take_along(x: Tensor, dim: int, indices: Tensor) -> Tensor:
    """`gather`, for indices that are known to be in range."""
    return emit(aten.gather.default, x, dim % x.ndim, indices)


def _keys(x: Tensor) -> Tensor:
    """Signed integers in the same order. PyTorch puts every NaN above infinity, and the two zeros level."""
    if not x.is_floating_point():
        return x if x.dtype.is_signed else x.long()
    bits = bits_of(x)
    most = torch.iinfo(bits.dtype).max
    return torch.where(x.isnan(), most, torch.where(bits < 0, -(bits & most), bits))


@decomposes(aten.sort.default, aten.sort.stable)
def sort(x: Tensor, dim: int = -1, descending: bool = False, *, stable: Any = None) -> tuple[Tensor, Tensor]:
    if not x.ndim:
        return x, torch.zeros((), dtype=torch.int64)
    order = emit(aten.sort.default, _keys(x), dim % x.ndim, descending)[1]
    return take_along(x, dim, order), order


def _is_few(count: int, length: int) -> bool:
    """Whether keeping a list of the best is faster than a sort. Its indices have 32 bits."""
    is_short_row = statically_known_true(4 * length < count * count)
    return count <= _LONGEST_LIST and not is_short_row and bool(length < torch.iinfo(torch.int32).max)


@decomposes(aten.topk)
def topk(x: Tensor, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> tuple[Tensor, ...]:
    if x.ndim and isinstance(k, int) and _is_few(k, x.shape[dim]):
        places = greatest(_keys(x) if largest else ~_keys(x), k, dim % x.ndim)
        return take_along(x, dim, places), places
    return tuple(each.narrow(dim, 0, k) if x.ndim else each for each in sort(x, dim, largest))


@decomposes(aten.kthvalue.default)
def kthvalue(x: Tensor, k: int, dim: int = -1, keepdim: bool = False) -> tuple[Tensor, ...]:
    if not x.ndim:
        return sort(x)
    return tuple(each.narrow(dim, k - 1, 1) if keepdim else each.select(dim, k - 1) for each in sort(x, dim))


def _ranked(ordered: tuple[Tensor, Tensor], dim: int, rank: Tensor, keepdim: bool) -> tuple[Tensor, ...]:
    return tuple(
        take_along(each, dim, rank) if keepdim else take_along(each, dim, rank).squeeze(dim) for each in ordered
    )


def _median(skips_nan: bool, x: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
    if dim is None:
        return _median(skips_nan, x.reshape(-1), 0)[0] if x.numel() else x.new_full((), torch.nan)
    if not x.ndim:
        return sort(x)
    numbers = (x == x).sum(dim, keepdim=True)
    middle = (numbers - 1).clamp_min(0) // 2
    return _ranked(
        sort(x, dim), dim, middle if skips_nan else torch.where(numbers < x.shape[dim], numbers, middle), keepdim
    )


decomposes(aten.median.default, aten.median.dim)(partial(_median, False))
decomposes(aten.nanmedian.default, aten.nanmedian.dim)(partial(_median, True))


@decomposes(aten.mode.default)
def mode(x: Tensor, dim: int = -1, keepdim: bool = False) -> tuple[Tensor, ...]:
    """The end of the first of the longest runs, once sorted."""
    if not x.ndim:
        return sort(x)
    ordered, at = sort(x, dim), positions(x, dim)
    starts = scanned("arith.maxsi", torch.where(ordered[0] != ordered[0].roll(1, dim), at, 0), dim)
    return _ranked(ordered, dim, (at - starts).argmax(dim, keepdim=True), keepdim)


@decomposes(aten.searchsorted)
def searchsorted(
    ordered: Tensor, values: Any, *, out_int32: bool = False, right: bool = False, side: Any = None, sorter: Any = None
) -> Tensor:
    dtype = torch.result_type(ordered, values)
    ordered, values = ordered.to(dtype), as_tensor(values, dtype)
    ordered = ordered if sorter is None else ordered.gather(-1, sorter)
    sought, length = values.reshape(-1) if ordered.ndim == 1 else values, ordered.shape[-1]

    def is_before(elements: Tensor, sought: Tensor) -> Tensor:
        return ~(elements > sought if right or side == "right" else elements >= sought)

    # The steps are PyTorch's own, so the answer is the same even if the sequence is not sorted.
    low, high = torch.zeros(sought.shape, dtype=torch.int64), torch.full(sought.shape, length)
    for _ in range(int(length).bit_length()):
        middle = mapped("arith.shrui", low + high, low.new_ones(()))
        goes_up = is_before(take_along(ordered, -1, middle.clamp_max(length - 1)), sought) & (low < high)
        low, high = torch.where(goes_up, middle + 1, low), torch.where(goes_up, high, middle)
    return low.reshape(values.shape).to(torch.int32 if out_int32 else torch.int64)


@decomposes(aten.bucketize)
def bucketize(values: Any, boundaries: Tensor, **named: Any) -> Tensor:
    return searchsorted(boundaries, values, **named)
