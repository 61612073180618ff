"""Products, convolutions and the other layers of a network."""

from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

from pyopt.frontends.pytorch.decompositions.indexing import reduce_into
from pyopt.frontends.pytorch.decompositions.primitives import emit
from pyopt.frontends.pytorch.decompositions.table import aten, decomposes, each_dimension, pick, widened
from pyopt.frontends.pytorch.refusal import Unsupported

Sizes = Sequence[int]


def _multiply(op: Any, a: Tensor, b: Tensor) -> Tensor:
    if a.shape[-1] == 0:
        return a.new_zeros([*a.shape[:-1], b.shape[-1]])
    return emit(op, a, b) if a.is_floating_point() or a.is_complex() else emit(op, a.long(), b.long()).to(a.dtype)


for _op in aten.mm.default, aten.bmm.default:
    decomposes(_op)(partial(_multiply, _op))


@decomposes(aten.addbmm)
def addbmm(x: Tensor, first: Tensor, second: Tensor, **factors: Any) -> Tensor:
    return torch.addmm(x, first.transpose(0, 1).flatten(1), second.flatten(0, 1), **factors)


@decomposes(aten._trilinear)
def trilinear(*arguments: Any) -> Tensor:
    factors, added, summed = arguments[:3], arguments[3:6], arguments[6]
    spread = [reduce(torch.unsqueeze, sorted(dims), factor) for factor, dims in zip(factors, added)]
    return (spread[0] * spread[1] * spread[2]).sum(summed)


@decomposes(aten.convolution)
def convolution(x: Tensor, weight: Tensor, bias: Tensor | None, *options: Any) -> Tensor:
    rank, (*steps, is_transposed, extra, groups) = weight.ndim - 2, options
    stride, padding, dilation, extra = (each_dimension(option, rank) for option in (*steps, extra))
    if not x.is_floating_point():
        raise Unsupported(f"aten.convolution has no lowering for {x.dtype}")
    if rank == 1 and (is_transposed or groups > 1):
        flat = [1, *stride], [0, *padding], [1, *dilation], is_transposed, [0, *extra], groups
        return convolution(x.unsqueeze(2), weight.unsqueeze(2), bias, *flat).squeeze(2)
    if groups > 1 and (is_transposed or rank == 3):
        biases = [None] * groups if bias is None else bias.chunk(groups)
        parts = zip(x.chunk(groups, 1), weight.chunk(groups), biases)
        return torch.cat([convolution(*part, *options[:-1], 1) for part in parts], 1)
    reaches = [step * (size - 1) for step, size in zip(dilation, weight.shape[2:])]
    if is_transposed and any(amount > reach for amount, reach in zip(padding, reaches)):
        whole = convolution(x, weight, bias, stride, [0] * rank, dilation, True, extra, groups)
        return pad(whole, [-amount for amount in reversed(padding) for _ in range(2)])
    return emit(aten.convolution.default, x, weight, bias, stride, padding, dilation, is_transposed, extra, groups)


@decomposes(aten._cdist_forward)
def cdist(first: Tensor, second: Tensor, p: float, compute_mode: int | None = None) -> Tensor:
    differences = first.unsqueeze(-2) - second.unsqueeze(-3)
    return torch.linalg.vector_norm(differences, p, -1) if first.shape[-1] else differences.sum(-1)


@decomposes(aten._pdist_forward)
def pdist(x: Tensor, p: float = 2) -> Tensor:
    count = x.shape[0]
    rows, ends = torch.arange(count * (count - 1) // 2), torch.arange(count - 1, 0, -1).cumsum(0)
    first = torch.searchsorted(ends, rows, right=True)
    return torch.linalg.vector_norm(pick(x, 0, first) - pick(x, 0, rows - pick(ends, 0, first) + count), p, -1)


@decomposes(aten._embedding_bag, aten._embedding_bag_forward_only)
def embedding_bag(
    weight: Tensor,
    indices: Tensor,
    offsets: Tensor,
    scale_grad_by_freq: bool = False,
    mode: int = 0,
    sparse: bool = False,
    per_sample_weights: Tensor | None = None,
    include_last_offset: bool = False,
    padding_idx: int = -1,
) -> tuple[Tensor, None, None, None]:
    """The other results only serve the backward pass."""
    count, rows = offsets.shape[0] - include_last_offset, widened(torch.embedding(weight, indices))
    rows = rows if per_sample_weights is None else rows * per_sample_weights[:, None]
    bags = torch.searchsorted(offsets[:count].long(), torch.arange(indices.shape[0]), right=True) - 1
    bags = torch.where((indices == padding_idx) | (bags < 0), count, bags)  # One more bag takes what is left out.
    totals = reduce_into(rows.new_zeros(count + 1, weight.shape[1]), [bags], rows, ("sum", "mean", "amax")[mode], False)
    return totals[:count].to(weight.dtype), None, None, None
