"""Ops that make tensors, or only move elements."""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor
from torch.fx.experimental.symbolic_shapes import statically_known_true

from pyopt.frontends.pytorch.decompositions.elementwise import as_tensor
from pyopt.frontends.pytorch.decompositions.primitives import emit
from pyopt.frontends.pytorch.decompositions.table import aten, decomposes, pick, positions
from pyopt.frontends.pytorch.refusal import Unsupported


@decomposes(aten.full.default)
def full(size: Sequence[int], value: Any, *, dtype: torch.dtype | None = None, **_: Any) -> Tensor:
    dtype = dtype or torch.result_type(value, value)
    if dtype.is_complex:
        if statically_known_true(math.prod(size) == 0):
            raise Unsupported("an empty tensor of complex numbers has no lowering")
        return torch.complex(*(full(size, part, dtype=dtype.to_real()) for part in (value.real, value.imag)))
    if dtype is torch.bool and isinstance(value, int | float):
        value = bool(value)
    elif isinstance(value, bool) or (isinstance(value, float) and not dtype.is_floating_point):
        value = int(value)
    return emit(aten.full.default, size, value, dtype=dtype)


@decomposes(aten.scalar_tensor)
def scalar_tensor(value: Any, *, dtype: torch.dtype | None = None, **_: Any) -> Tensor:
    return full((), value, dtype=dtype or torch.get_default_dtype())


@decomposes(aten.full_like)
def full_like(x: Tensor, value: Any, *, dtype: torch.dtype | None = None, **_: Any) -> Tensor:
    return full(x.shape, value, dtype=dtype or x.dtype)


@decomposes(aten.empty.memory_format, aten.empty_strided, aten.empty_permuted)
def empty(size: Sequence[int], *_: Any, dtype: torch.dtype | None = None, **__: Any) -> Tensor:
    return full(size, 0, dtype=dtype or torch.get_default_dtype())


@decomposes(aten.arange.start_step)
def arange(start: Any, end: Any, step: Any = 1, *, dtype: torch.dtype | None = None, **_: Any) -> Tensor:
    """torch-mlir counts the steps in floats, and computes with those of the result's type."""
    is_whole = all(isinstance(each, int | torch.SymInt) for each in (start, end, step))
    dtype = dtype or (torch.int64 if is_whole else torch.get_default_dtype())
    if dtype is torch.int64 and not is_whole:
        return arange(int(start), int(end), int(step))
    count = -((start - end) // step) if is_whole else math.ceil((end - start) / step)
    steps = emit(aten.arange.start_step, 0, count, 1, dtype=torch.int64)
    if not dtype.is_floating_point:
        start, step = (each if is_whole else int(each) for each in (start, step))
    steps = steps.double() if dtype.is_floating_point and not is_whole else steps
    steps = steps if statically_known_true(step == 1) else steps * step
    return (steps if statically_known_true(start == 0) else steps + start).to(dtype)


@decomposes(aten.linspace)
def linspace(start: Any, end: Any, steps: int, *, dtype: torch.dtype | None = None, **_: Any) -> Any:
    """Of integers. PyTorch's decomposition rounds neither end first, and computes in float32."""
    if dtype is None or dtype.is_floating_point or dtype.is_complex:
        return NotImplemented
    first, last = (as_tensor(each, dtype).double() for each in (start, end))
    at, step = torch.arange(steps), (last - first) / torch.sym_max(steps - 1, 1)
    is_early = at < torch.sym_max(steps // 2, 1)
    return torch.where(is_early, first + step * at, last - step * (steps - 1 - at)).to(dtype)


@decomposes(aten.alias, aten.detach, aten.clone, aten.lift_fresh)
def same(x: Tensor, memory_format: Any = None) -> Any:
    """A value has no layout. But PyTorch copies a tensor to view it in another shape."""
    return NotImplemented if memory_format is torch.contiguous_format else x


@decomposes(aten.copy.default)
def copy(target: Tensor, source: Tensor, non_blocking: bool = False) -> Tensor:
    return source.to(target.dtype).expand(target.shape)


@decomposes(aten.view.default)
def view(x: Tensor, size: Sequence[int]) -> Any:
    return NotImplemented if x.is_contiguous() else x.clone(memory_format=torch.contiguous_format).view(size)


@decomposes(aten.permute, aten.transpose.int, aten.squeeze.dim)
def of_a_scalar(x: Tensor, *_: Any) -> Any:
    return NotImplemented if x.ndim else x


@decomposes(aten.flip)
def flip(x: Tensor, dims: Sequence[int]) -> Any:
    return NotImplemented if x.ndim and dims else x


def _bounds(size: int, start: int | None, end: int | None) -> tuple[int, int]:
    def within(place: int) -> int:
        return min(max(place + size if place < 0 else place, 0), size)

    first = within(start or 0)
    return first, size if end is None or statically_known_true(end >= 2**62) else max(first, within(end))


@decomposes(aten.slice_scatter)
def slice_scatter(x: Tensor, part: Tensor, dim: int = 0, start: Any = None, end: Any = None, step: int = 1) -> Tensor:
    if part.numel() == 0:
        return x
    return emit(aten.slice_scatter.default, x, part.to(x.dtype), dim, *_bounds(x.shape[dim], start, end), step)


@decomposes(aten.cat.default)
def cat(parts: Sequence[Tensor], dim: int = 0) -> Tensor:
    dtype = parts[0].dtype
    for part in parts:
        dtype = torch.promote_types(dtype, part.dtype)
    parts = [part.to(dtype) for part in parts if not statically_known_true(part.numel() == 0)]
    return parts[0] if len(parts) == 1 else emit(aten.cat.default, parts, dim)


@decomposes(aten.split_with_sizes)
def split_with_sizes(x: Tensor, sizes: Sequence[int], dim: int = 0) -> list[Tensor]:
    return [aten.slice(x, dim, end - size, end) for size, end in zip(sizes, accumulate(sizes))]


@decomposes(aten.constant_pad_nd)
def pad(x: Tensor, amounts: Sequence[int], value: Any = 0) -> Tensor:
    """A negative amount cuts."""
    if x.is_complex():
        real, imaginary = torch.view_as_real(x).unbind(-1)
        return torch.complex(pad(real, amounts, value.real), pad(imaginary, amounts, value.imag))
    shape = list(x.shape)
    for back, (before, after) in enumerate(zip(amounts[::2], amounts[1::2]), 1):
        shape[-back] += before + after
    if x.numel() == 0:
        return x.new_full(shape, value)
    if any(amount > 0 for amount in amounts):
        value = value if x.is_floating_point() else bool(value) if x.dtype is torch.bool else int(value)
        x = emit(aten.constant_pad_nd.default, x, [max(amount, 0) for amount in amounts], value)
    for back, (before, after) in enumerate(zip(amounts[::2], amounts[1::2]), 1):
        if before < 0 or after < 0:
            x = x.narrow(-back, max(-before, 0), shape[-back])
    return x


@decomposes(aten.repeat)
def repeat(x: Tensor, repeats: Sequence[int]) -> Tensor:
    shape = [1] * (len(repeats) - x.ndim) + list(x.shape)
    spread = x.reshape([each for size in shape for each in (1, size)])
    spread = spread.expand([each for pair in zip(repeats, shape) for each in pair])
    return spread.reshape([count * size for count, size in zip(repeats, shape)])


@decomposes(aten.roll)
def roll(x: Tensor, shifts: Sequence[int], dims: Sequence[int] = ()) -> Tensor:
    if not dims:
        return roll(x.reshape(-1), shifts, [0]).reshape(x.shape)
    for shift, dim in zip(shifts, dims):
        cut = -shift % x.shape[dim]
        x = torch.cat([aten.slice(x, dim, cut), aten.slice(x, dim, 0, cut)], dim)
    return x


@decomposes(aten.unfold)
def unfold(x: Tensor, dim: int, size: int, step: int) -> Tensor:
    if not x.ndim:
        return x.expand(size)
    starts = torch.arange((x.shape[dim] - size) // step + 1) * step
    return pick(x, dim, starts[:, None] + torch.arange(size)).movedim(dim % x.ndim + 1, -1)


@decomposes(aten.diagonal.default)
def diagonal(x: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    x = x.movedim((dim1, dim2), (-2, -1))
    steps = torch.arange(max(min(x.shape[-2] + min(offset, 0), x.shape[-1] - max(offset, 0)), 0))
    return aten._unsafe_index(x, [*[None] * (x.ndim - 2), steps - min(offset, 0), steps + max(offset, 0)])


@decomposes(aten.diagonal_scatter)
def diagonal_scatter(x: Tensor, values: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    if values.numel() == 0:
        return x
    x = x.movedim((dim1, dim2), (-2, -1))
    steps = (torch.arange(x.shape[-1]) - max(offset, 0)).clamp(0, values.shape[-1] - 1)
    is_on = positions(x, -1) - positions(x, -2) == offset
    return torch.where(is_on, pick(values.to(x.dtype), -1, steps).unsqueeze(-2), x).movedim((-2, -1), (dim1, dim2))


@decomposes(aten.select_scatter)
def select_scatter(x: Tensor, values: Tensor, dim: int, index: int) -> Tensor:
    index = index + x.shape[dim] if index < 0 else index
    return slice_scatter(x, values.unsqueeze(dim), dim, index, index + 1)


@decomposes(aten.block_diag)
def block_diag(blocks: Sequence[Tensor]) -> Tensor:
    blocks = list(torch.atleast_2d(list(blocks))) if len(blocks) > 1 else [torch.atleast_2d(blocks[0])]
    ends = list(accumulate(block.shape[1] for block in blocks))
    return torch.cat([pad(block, [end - block.shape[1], ends[-1] - end]) for block, end in zip(blocks, ends)])


def _range(start: Any, end: Any, steps: int) -> Tensor:
    """In float64. Each half is counted from its own end, which is then exact."""
    start, end = (x.double() if isinstance(x, Tensor) else full((), x, dtype=torch.float64) for x in (start, end))
    at, step = torch.arange(steps), (end - start) / max(steps - 1, 1)
    return torch.where(at < max(steps // 2, 1), start + step * at, end - step * (steps - 1 - at))


@decomposes(aten.logspace)
def logspace(start: Any, end: Any, steps: int, base: float = 10.0, *, dtype: Any = None, **_: Any) -> Any:
    if dtype is not None and not dtype.is_floating_point:
        return NotImplemented
    return torch.pow(base, _range(start, end, steps)).to(dtype or torch.get_default_dtype())
