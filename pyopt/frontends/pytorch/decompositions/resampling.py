"""Resampling that PyTorch has no decomposition for."""

import math
from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import product

import torch
from torch import Tensor

from pyopt.frontends.pytorch.decompositions.table import aten, decomposes, pick, positions, widened
from pyopt.frontends.pytorch.refusal import Unsupported


def _triangle(distance: Tensor) -> Tensor:
    return (1 - distance).clamp_min(0)


def _cubic(d: Tensor) -> Tensor:
    """Keys's filter, with a = -1/2."""
    return torch.where(d < 1, (1.5 * d - 2.5) * d * d + 1, torch.where(d < 2, (((d - 5) * d + 8) * d - 4) / -2, 0))


def _antialiased(
    weigh: Callable[[Tensor], Tensor], radius: int, x: Tensor, sizes: Sequence[int], align_corners: bool, *scales: float
) -> Tensor:
    """The filter grows by the factor by which the image shrinks."""
    if not x.is_floating_point():
        raise Unsupported(f"antialiased resampling has no lowering for {x.dtype}")
    result = widened(x)
    for dim, size, count, scale in zip((-2, -1), map(int, x.shape[2:]), map(int, sizes), (*scales, None, None)):
        if size == count:
            continue
        step = 1 / scale if scale else size / count
        if align_corners:
            step = (size - 1) / (count - 1) if count > 1 else 0
        centers, width = (torch.arange(count)[:, None].double() + 0.5) * step, max(step, 1)
        taps = (centers - radius * width + 0.5).long().clamp_min(0) + torch.arange(math.ceil(radius * width) * 2 + 1)
        weights = torch.where(taps < size, weigh((taps + 0.5 - centers).abs() / width), 0)
        weights = (weights / weights.sum(1, keepdim=True)).to(result.dtype)
        weights = weights[..., None] if dim == -2 else weights
        result = torch.where(weights == 0, 0, pick(result, dim, taps.clamp_max(size - 1)) * weights).sum(dim)
    return result.to(x.dtype)


decomposes(aten._upsample_bilinear2d_aa.default)(partial(_antialiased, _triangle, 1))
decomposes(aten._upsample_bicubic2d_aa.default)(partial(_antialiased, _cubic, 2))


def _source_of(grid: Tensor, size: int, padding_mode: int, align_corners: bool) -> Tensor:
    """From -1 to 1, to a place in the input. The padding is 0 for zeros, 1 for the border, and 2 for a reflection."""
    place = (grid + 1) / 2 * (size - 1) if align_corners else ((grid + 1) * size - 1) / 2
    if padding_mode == 2:
        low, span = (0, size - 1) if align_corners else (-0.5, size)
        folded = (place - low).abs().fmod(2 * span) if span else torch.zeros_like(place)
        place = torch.minimum(folded, 2 * span - folded) + low
    return place.clamp(0, size - 1) if padding_mode else place


@decomposes(aten.grid_sampler_3d)
def grid_sampler_3d(x: Tensor, grid: Tensor, is_nearest: int, padding_mode: int, align_corners: bool) -> Tensor:
    choices = []
    for size, coordinates in zip(x.shape[2:], reversed(widened(grid).unbind(-1))):
        place = _source_of(coordinates, size, padding_mode, align_corners).unsqueeze(1)
        low = place.floor()
        taps = [(place.round(), 1)] if is_nearest else [(low, low + 1 - place), (low + 1, place - low)]
        inside = [(at >= 0) & (at < size) for at, _ in taps]
        choices.append([(torch.where(ok, at, 0).long(), share, ok) for (at, share), ok in zip(taps, inside)])
    planes, terms = [positions(x, dim) for dim in range(2)], []
    for corner in product(*choices):
        subscripts, shares, inside = zip(*corner)
        term = aten._unsafe_index(x, [*planes, *subscripts]) * math.prod(shares)
        terms.append(torch.where(reduce(torch.logical_and, inside), term, 0))
    return reduce(torch.add, terms).to(x.dtype)
