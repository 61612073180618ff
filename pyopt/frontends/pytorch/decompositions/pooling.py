"""Pooling. torch-mlir gets only windows that lie wholly inside their input."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from pyopt.frontends.pytorch.decompositions.primitives import emit
from pyopt.frontends.pytorch.decompositions.table import (
    Decomposition,
    along,
    aten,
    decomposes,
    each_dimension,
    pick,
    widened,
)
from pyopt.frontends.pytorch.refusal import Unsupported

Sizes = Sequence[int]


class Window(NamedTuple):
    """How it slides along one dimension, which has `size` elements."""

    size: int
    kernel: int
    stride: int
    padding: int
    dilation: int
    steps: int

    @staticmethod
    def along_each(x: Tensor, rank: int, *options: Any, ceil_mode: bool) -> list["Window"]:
        windows, (kernels, strides, *others) = [], options
        listed = (each_dimension(option, rank) for option in (kernels, strides or kernels, *others))
        for size, kernel, stride, padding, dilation in zip(x.shape[-rank:], *listed):
            count = (size + 2 * padding - dilation * (kernel - 1) - 1 + (stride - 1) * ceil_mode) // stride + 1
            if ceil_mode and (count - 1) * stride >= size + padding:
                count -= 1
            windows.append(Window(size, kernel, stride, padding, dilation, count))
        return windows

    @property
    def starts(self) -> Tensor:
        return torch.arange(self.steps) * self.stride - self.padding

    @property
    def taps(self) -> Tensor:
        """For each step, the subscripts that it covers."""
        return self.starts[:, None] + torch.arange(self.kernel) * self.dilation

    @property
    def overhang(self) -> int:
        reach = (self.steps - 1) * self.stride + self.dilation * (self.kernel - 1) + 1
        return max(reach - self.size - self.padding, 0)


def _slide(op: Any, x: Tensor, windows: Sequence[Window], border: Any, *options: Any) -> Tensor:
    amounts = [amount for window in reversed(windows) for amount in (window.padding, window.overhang)]
    batch = pad(x if x.ndim == len(windows) + 2 else x[None], amounts, value=border)
    kernels, strides = [window.kernel for window in windows], [window.stride for window in windows]
    pooled = emit(op, batch, kernels, strides, [0] * len(windows), *options)
    return pooled if pooled.ndim == x.ndim else pooled[0]


def _gathered(x: Tensor, taps: Sequence[Tensor], border: Any) -> tuple[Tensor, Tensor]:
    """Each of the last dimensions as two: steps and taps. Also the place of each element in its plane, or -1."""
    rank, places, is_inside = len(taps), torch.zeros((), dtype=torch.int64), torch.ones((), dtype=torch.bool)
    for dim, size, subscripts in zip(range(-rank, 0), x.shape[-rank:], taps):
        x = pick(x, dim, subscripts.clamp(0, size - 1))
        places = places[..., None, None] * size + subscripts
        is_inside = is_inside[..., None, None] & (subscripts >= 0) & (subscripts < size)
    return torch.where(is_inside, x, border), torch.where(is_inside, places, -1)


def _maxima(windows: Tensor, places: Tensor, rank: int) -> tuple[Tensor, Tensor]:
    """The greatest element of each, and the place of the first such, or of the last NaN."""
    taps = list(range(-1, -2 * rank, -2))
    best = windows.amax(taps, keepdim=True)
    first = torch.where((windows == best) & (places >= 0), places, torch.iinfo(torch.int64).max).amin(taps)
    best = best.reshape(first.shape)
    return best, torch.where(best.isnan(), torch.where(windows.isnan(), places, -1).amax(taps), first)


def _lowest(x: Tensor) -> Any:
    return -math.inf if x.is_floating_point() else torch.iinfo(x.dtype).min


def _max_pool(
    rank: int,
    x: Tensor,
    kernel: Sizes,
    stride: Sizes = (),
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: bool = False,
) -> tuple[Tensor, Tensor]:
    windows = Window.along_each(x, rank, kernel, stride, padding, dilation, ceil_mode=ceil_mode)
    values, places = _maxima(*_gathered(x, [window.taps for window in windows], _lowest(x)), rank)
    if x.is_floating_point():  # As a sliding window, which the schedule knows. What is not used is dropped.
        op = aten.max_pool2d.default if rank == 2 else aten.max_pool3d.default
        values = _slide(op, x, windows, -math.inf, [window.dilation for window in windows])
    return values, places


def _avg_pool(
    rank: int,
    x: Tensor,
    kernel: Sizes,
    stride: Sizes = (),
    padding: Any = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Any:
    if not x.is_floating_point():
        raise Unsupported("average pooling has no lowering for integers")
    windows = Window.along_each(x, rank, kernel, stride, padding, 1, ceil_mode=ceil_mode)
    op = aten.avg_pool2d.default if rank == 2 else aten.avg_pool3d.default
    sums, counts = _slide(op, widened(x), windows, 0.0, False, True, 1), 1
    for dim, window in enumerate(windows):
        margin = window.padding * count_include_pad
        if window.padding <= margin and window.overhang <= margin:
            counts = counts * window.kernel
        else:
            covered = (window.starts + window.kernel).clamp_max(window.size + margin) - window.starts.clamp_min(-margin)
            counts = counts * along(covered, dim, rank)
    return (sums / (divisor_override or counts)).to(x.dtype)


def _adaptive_taps(size: int, count: int) -> Tensor:
    """The windows differ in length, and the shorter ones end in -1."""
    steps = torch.arange(count)[:, None]
    taps = steps * size // count + torch.arange(size // count + (2 if size % count else 0))
    return torch.where(taps * count < (steps + 1) * size, taps, -1)


def _adaptive_max_pool(x: Tensor, counts: Sizes) -> tuple[Tensor, Tensor]:
    return _maxima(*_gathered(x, list(map(_adaptive_taps, x.shape[-len(counts) :], counts)), _lowest(x)), len(counts))


def _adaptive_avg_pool(x: Tensor, counts: Sizes) -> Tensor:
    rank, sizes = len(counts), x.shape[-len(counts) :]
    if 0 in counts:
        return x.new_zeros([*x.shape[:-rank], *counts])
    if all(size % count == 0 for size, count in zip(sizes, counts)):
        return _avg_pool(rank, x, [size // count for size, count in zip(sizes, counts)])
    (windows, places), taps = (
        _gathered(widened(x), list(map(_adaptive_taps, sizes, counts)), 0),
        range(-1, -2 * rank, -2),
    )
    return (windows.sum(list(taps)) / (places >= 0).sum(list(taps))).to(x.dtype)


def _fractional_max_pool(x: Tensor, kernels: Sizes, counts: Sizes, samples: Tensor) -> tuple[Tensor, Tensor]:
    """Each plane has windows of its own. In two dimensions, the first sample is that for the width."""
    rank = len(kernels)
    planes, places = x.reshape(-1, math.prod(x.shape[-rank:])), torch.zeros((), dtype=torch.int64)
    samples = samples.reshape(-1, rank)[: len(planes)].unbind(1)
    for dim, (size, kernel, count) in enumerate(zip(x.shape[-rank:], kernels, counts)):
        shift, steps = samples[dim if rank == 3 else 1 - dim][:, None], torch.arange(count)
        pace = x.new_full((), size - kernel) / max(count - 1, 1)
        starts = torch.where(steps < count - 1, ((steps + shift) * pace).long() - (shift * pace).long(), size - kernel)
        taps = starts[..., None] + torch.arange(kernel)
        places = places[..., None, None] * size + taps.reshape(-1, *[1, 1] * dim, count, kernel)
    windows = planes.gather(1, places.flatten(1)).reshape(places.shape)
    best, place = _maxima(windows, places, rank)
    return best.reshape([*x.shape[:-rank], *counts]), place.reshape([*x.shape[:-rank], *counts])


def _put_in_planes(shape: Sizes, rank: int, places: Tensor, values: Tensor, adds: bool) -> Tensor:
    """Zeros of that shape, with the values at the places that a max pooling gave."""
    blank, places = values.new_zeros(math.prod(shape[:-rank]), math.prod(shape[-rank:])), places.flatten(-rank)
    places, values = (each.reshape(len(blank), places.shape[-1]) for each in (places, values))
    return (blank.scatter_add if adds else blank.scatter)(1, places, values).reshape(shape)


def _unpool(x: Tensor, places: Tensor, sizes: Sizes, *_: Any) -> Tensor:
    return _put_in_planes([*x.shape[: -len(sizes)], *sizes], len(sizes), places, x, False)


def _max_pool_backward(rank: int, gradient: Tensor, x: Tensor, *options: Any) -> Tensor:
    return _put_in_planes(x.shape, rank, options[-1], gradient, True)


for _rank in 2, 3:
    _of_this_rank: dict[str, Decomposition] = {
        "max_pool{}d_with_indices": partial(_max_pool, _rank),
        "max_pool{}d_with_indices_backward": partial(_max_pool_backward, _rank),
        "avg_pool{}d": partial(_avg_pool, _rank),
        "adaptive_max_pool{}d": _adaptive_max_pool,
        "_adaptive_avg_pool{}d": _adaptive_avg_pool,
        "fractional_max_pool{}d": _fractional_max_pool,
        "max_unpool{}d": _unpool,
    }
    for _name, _function in _of_this_rank.items():
        decomposes(getattr(aten, _name.format(_rank)))(_function)
    decomposes(getattr(aten, f"max_pool{_rank}d"))(getattr(aten, f"max_pool{_rank}d").default.decompose)
