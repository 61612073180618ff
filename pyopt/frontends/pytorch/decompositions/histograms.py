"""Ops that put each element in a bin or a segment."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from pyopt.frontends.pytorch.decompositions.indexing import reduce_into
from pyopt.frontends.pytorch.decompositions.table import aten, decomposes, positions, require


def _limits(x: Tensor, given: Sequence[float] | None, margin: float) -> tuple[Tensor, Tensor]:
    """Those of the data by default. Equal ones move apart."""
    if given is not None or x.numel() == 0:
        low, high = (x.new_full((), limit) for limit in given or (0, 1))
    else:
        low, high = x.amin(), x.amax()
    require(low.isfinite() & high.isfinite(), "the range of a histogram is not finite")
    return torch.where(low == high, low - margin, low), torch.where(low == high, high + margin, high)


def _totals(bins: Tensor, is_counted: Tensor, count: int, weights: Tensor) -> Tensor:
    """One more bin takes what is left out."""
    return reduce_into(weights.new_zeros(count + 1), [torch.where(is_counted, bins, count)], weights, "sum")[:count]


@decomposes(aten.histc)
def histc(x: Tensor, bins: int = 100, min: float = 0, max: float = 0) -> Tensor:
    x = x.reshape(-1)
    low, high = _limits(x, None if min == max and x.numel() else (min, max), 1)
    is_counted = (x >= low) & (x <= high)
    place = torch.where(is_counted, (x - low) * bins / (high - low), 0).nan_to_num().clamp(0, bins).long()
    return _totals(place.clamp_max(bins - 1), is_counted, bins, x.new_ones(()))


@decomposes(aten._histogramdd_bin_edges)
def bin_edges(x: Tensor, bins: Sequence[int], *, range: Sequence[float] | None = None, **_: Any) -> list[Tensor]:
    columns = x.reshape(-1, len(bins)).unbind(1)
    limits = (_limits(column, range and range[2 * at : 2 * at + 2], 0.5) for at, column in enumerate(columns))
    return [torch.linspace(low, high, count + 1, dtype=x.dtype) for (low, high), count in zip(limits, bins)]


@decomposes(aten._histogramdd_from_bin_tensors)
def histogram(x: Tensor, edges: Sequence[Tensor], *, weight: Tensor | None = None, density: bool = False) -> Tensor:
    shape, bins, is_counted = [len(each) - 1 for each in edges], 0, True
    for column, own, count in zip(x.reshape(-1, len(edges)).unbind(1), edges, shape):
        bins = bins * count + (torch.searchsorted(own, column, right=True) - 1).clamp(0, count - 1)
        is_counted = (column >= own[0]) & (column <= own[-1]) & is_counted
    weights = x.new_ones(()) if weight is None else weight.reshape(-1)
    totals = _totals(bins, is_counted, math.prod(shape), weights).reshape(shape)
    if density:
        totals = totals / totals.sum()
        for dim, own in enumerate(edges):
            totals = totals / own.diff().reshape(-1, *[1] * (len(edges) - dim - 1))
    return totals


@decomposes(aten._histogramdd_from_bin_cts)
def histogram_of_equal_bins(x: Tensor, bins: Sequence[int], *, range: Any = None, **named: Any) -> Tensor:
    return histogram(x, bin_edges(x, bins, range=range), **named)


@decomposes(aten.histogram.bins_tensor, aten.histogram.bin_ct)
def histogram_of_numbers(x: Tensor, bins: Any = 100, *, range: Any = None, **named: Any) -> tuple[Tensor, Tensor]:
    edges = bins if isinstance(bins, Tensor) else bin_edges(x, [bins], range=range)[0]
    return histogram(x, [edges], **named), edges


@decomposes(aten.segment_reduce)
def segment_reduce(
    x: Tensor,
    reduce: str,
    *,
    lengths: Any = None,
    offsets: Any = None,
    axis: int = 0,
    unsafe: bool = False,
    initial: Any = None,
) -> Tensor:
    axis %= x.ndim
    if offsets is None:
        offsets = torch.nn.functional.pad(lengths.cumsum(-1), [1, 0])
        if not unsafe:
            require((offsets[..., -1] == x.shape[axis]) & (lengths >= 0).all(), "the lengths do not fit the data")
    count, trailing = offsets.shape[-1] - 1, [1] * (x.ndim - axis - 1)
    places = torch.arange(x.shape[axis]).expand(x.shape[: axis + 1])
    segments = torch.searchsorted(offsets.long(), places, right=True) - 1
    segments = torch.where(segments < 0, count, segments)  # One more segment takes what is left out.
    start = {"max": -math.inf, "min": math.inf, "prod": 1}.get(reduce, 0) if initial is None else initial
    totals = x.new_full([*x.shape[:axis], count + 1, *x.shape[axis + 1 :]], start)
    indices = [*(positions(segments, dim) for dim in range(axis)), segments]
    totals = reduce_into(totals, indices, x, {"max": "amax", "min": "amin", "mean": "sum"}.get(reduce, reduce))
    totals, sizes = totals.narrow(axis, 0, count), offsets.diff().reshape(*x.shape[:axis], count, *trailing)
    return totals / (sizes if initial is None else sizes.clamp_min(1)) if reduce == "mean" else totals
