"""Reductions and scans. torch-mlir gets them with explicit dimensions, in the type that PyTorch accumulates in."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor

from pyopt.frontends.pytorch.decompositions.primitives import emit
from pyopt.frontends.pytorch.decompositions.table import aten, decomposes, positions, widened
from pyopt.frontends.pytorch.scalar_ops import scanned

Dims = int | Sequence[int] | None


def _listed(x: Tensor, dims: Dims) -> list[int]:
    """From the last to the first. None at all stands for all."""
    given = [dims] if isinstance(dims, int) else dims or range(x.ndim)
    return sorted({dim % x.ndim for dim in given}, reverse=True) if x.ndim else []


def _one_by_one(op: Any, x: Tensor, dims: Sequence[int], keepdim: bool) -> Tensor:
    for dim in dims:
        x = emit(op, x, dim, keepdim)
    return x


def _of_nothing(x: Tensor, dims: Sequence[int], keepdim: bool, value: Any) -> Tensor:
    return x.new_full(
        [1 if at in dims else size for at, size in enumerate(x.shape) if keepdim or at not in dims], value
    )


def _accumulating(x: Tensor, dtype: torch.dtype | None) -> tuple[Tensor, torch.dtype]:
    """The terms, and the type of the result."""
    dtype = dtype or (x.dtype if x.is_floating_point() or x.is_complex() else torch.int64)
    return (widened(x.to(dtype)) if dtype.is_floating_point or dtype.is_complex else x.to(dtype).long()), dtype


@decomposes(aten.sum.default, aten.sum.dim_IntList)
def total(x: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: torch.dtype | None = None) -> Tensor:
    (x, dtype), dims = _accumulating(x, dtype), _listed(x, dim)
    if x.numel() == 0:
        return _of_nothing(x, dims, keepdim, 0).to(dtype)
    return (emit(aten.sum.dim_IntList, x, dims[::-1], keepdim) if dims else x).to(dtype)


@decomposes(aten.prod.default, aten.prod.dim_int)
def product(x: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: torch.dtype | None = None) -> Tensor:
    (x, dtype), dims = _accumulating(x, dtype), _listed(x, dim)
    if x.numel() == 0:
        return _of_nothing(x, dims, keepdim, 1).to(dtype)
    return _one_by_one(aten.prod.dim_int, x, dims, keepdim).to(dtype)


@decomposes(torch.ops.prims.prod)
def product_along(x: Tensor, dims: Sequence[int], *, output_dtype: torch.dtype | None = None) -> Tensor:
    return product(x, dims, dtype=output_dtype or x.dtype) if dims else x.to(output_dtype)


def _count(x: Tensor, dim: Dims) -> int:
    return math.prod(x.shape[each] for each in _listed(x, dim))


@decomposes(aten.mean.default, aten.mean.dim)
def mean(x: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: torch.dtype | None = None) -> Tensor:
    x, dtype = _accumulating(x, dtype)
    return (total(x, dim, keepdim) / _count(x, dim)).to(dtype)


@decomposes(aten.var_mean.correction)
def variance_and_mean(x: Tensor, dim: Dims = None, *, correction: Any = None, keepdim: bool = False) -> Any:
    wide, freedom = widened(x), _count(x, dim) - (1 if correction is None else correction)
    center = mean(wide, dim, True)
    deviation = (wide - center).abs() if x.is_complex() else wide - center
    variance = total(deviation * deviation, dim, keepdim) / max(freedom, 0)
    return variance.to(x.dtype.to_real()), center.reshape(variance.shape).to(x.dtype)


@decomposes(aten.var.correction)
def variance(x: Tensor, dim: Dims = None, **named: Any) -> Tensor:
    return variance_and_mean(x, dim, **named)[0]


@decomposes(torch.ops.prims.var)
def variance_along(x: Tensor, dims: Dims, correction: Any = 1, *, output_dtype: Any = None) -> Tensor:
    return variance(x, dims, correction=correction).to(output_dtype)


def _truth(op: Any, x: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    dims, dtype = [] if dim in ([], ()) else _listed(x, dim), x.dtype if x.dtype is torch.uint8 else torch.bool
    if x.numel() == 0:
        return _of_nothing(x, dims, keepdim, op is aten.all.dim).to(dtype)
    return _one_by_one(op, x.bool(), dims, keepdim).to(dtype)


def _extreme(op: Any, x: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    dims, comparable = _listed(x, dim), x if x.dtype.is_signed else x.long()
    return emit(op, comparable, dims[::-1], keepdim).to(x.dtype) if dims else x


def _extreme_and_place(find: Callable[..., Tensor], x: Tensor, dim: int, keepdim: bool = False) -> Any:
    """The first NaN wins, which torch-mlir would pass over."""
    if not x.ndim:
        return x, torch.zeros((), dtype=torch.int64)
    best = find(x, dim, True)
    place = torch.where((x == best) | x.isnan(), positions(x, dim), x.shape[dim]).amin(dim, keepdim)
    return best if keepdim else best.squeeze(dim), place


def _place(find: Callable[..., Tensor], x: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    if dim is None:
        return _extreme_and_place(find, x.reshape(-1), 0)[1].reshape([1] * x.ndim * keepdim)
    return _extreme_and_place(find, x, dim, keepdim)[1]


def _running(word: str, x: Tensor, dim: int) -> tuple[Tensor, Tensor]:
    """Of equal elements, the last counts."""
    if not x.ndim:
        return x, torch.zeros((), dtype=torch.int64)
    values = (
        scanned(f"arith.{word}imumf", x, dim) if x.is_floating_point() else scanned(f"arith.{word}si", x.long(), dim)
    )
    places = torch.where((x == values) | x.isnan(), positions(x, dim), 0)
    return values.to(x.dtype), scanned("arith.maxsi", places, dim)


def _scan(word: str, x: Tensor, dim: int, *, dtype: torch.dtype | None = None) -> Tensor:
    x, dtype = _accumulating(x, dtype)
    if not x.ndim:
        return x.to(dtype)
    x, kind = (x.double(), "f") if x.is_floating_point() else (x, "i")
    return scanned(f"arith.{word}{kind}", x, dim).to(dtype)


for _op in aten.all, aten.any:
    decomposes(_op.default, _op.dim, _op.dims)(partial(_truth, _op.dim))
for _word, _op in ("max", aten.amax.default), ("min", aten.amin.default):
    _find = partial(_extreme, _op)
    decomposes(_op, getattr(aten, _word).default)(_find)
    decomposes(getattr(aten, _word).dim)(partial(_extreme_and_place, _find))
    decomposes(getattr(aten, f"arg{_word}"))(partial(_place, _find))
    decomposes(getattr(aten, f"cum{_word}").default)(partial(_running, _word))
decomposes(aten.cumsum.default)(partial(_scan, "add"))
decomposes(aten.cumprod.default)(partial(_scan, "mul"))


@decomposes(aten._softmax)
def softmax(x: Tensor, dim: int, half_to_float: bool) -> Tensor:
    if not x.ndim:
        return softmax(x[None], 0, half_to_float)[0]
    return emit(aten._softmax.default, widened(x), dim, False).to(torch.float32 if half_to_float else x.dtype)


@decomposes(aten.logsumexp.default)
def logsumexp(x: Tensor, dim: Dims, keepdim: bool = False) -> Tensor:
    dtype = torch.result_type(x, 1.0)
    x = widened(x.to(dtype))
    if x.numel() == 0:
        return _of_nothing(x, _listed(x, dim), keepdim, -math.inf).to(dtype)
    shift = x.amax(_listed(x, dim), True)
    shift = torch.where(shift.isinf(), 0, shift)
    sums = total((x - shift).exp(), dim, keepdim)
    return (sums.log() + shift.reshape(sums.shape)).to(dtype)


@decomposes(aten.logcumsumexp.default)
def logcumsumexp(x: Tensor, dim: int) -> Tensor:
    """Each round doubles the number of terms that an element has."""
    for distance in (1 << at for at in range((int(x.shape[dim]) - 1).bit_length() if x.ndim else 0)):
        earlier, later = (x.narrow(dim, start, x.shape[dim] - distance) for start in (0, distance))
        x = torch.cat([x.narrow(dim, 0, distance), torch.logaddexp(earlier, later)], dim)
    return x
