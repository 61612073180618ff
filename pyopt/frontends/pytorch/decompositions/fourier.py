"""Fourier transforms, by Cooley and Tukey's method with a matrix product for each factor of the length."""

import math
from collections.abc import Sequence
from itertools import chain

import torch
from torch import Tensor

from pyopt.frontends.pytorch.decompositions.table import aten, decomposes, pick
from pyopt.frontends.pytorch.refusal import Unsupported

_RADIX = 32
_LARGEST_PRIME = 256


def _roots(rows: int, columns: int, length: int, sign: int, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
    angles = (torch.arange(rows)[:, None] * torch.arange(columns) % length).double() * (sign * 2 * math.pi / length)
    return angles.cos().to(dtype), angles.sin().to(dtype)


def _factor(length: int) -> int:
    for factor in chain(range(_RADIX, 1, -1), range(_RADIX + 1, _LARGEST_PRIME)):
        if length % factor == 0:
            return factor
    raise Unsupported(f"the length of a Fourier transform has a prime factor above {_LARGEST_PRIME}")


def _transformed(real: Tensor, imaginary: Tensor, sign: int) -> tuple[Tensor, Tensor]:
    """Along the last dimension."""
    if (length := int(real.shape[-1])) == 1:
        return real, imaginary
    first = _factor(length)
    real, imaginary = (part.unflatten(-1, [first, length // first]).mT for part in (real, imaginary))
    cos, sin = _roots(first, first, first, sign, real.dtype)
    real, imaginary = real @ cos - imaginary @ sin, real @ sin + imaginary @ cos
    if first < length:
        cos, sin = _roots(length // first, first, length, sign, real.dtype)
        turned = _transformed((real * cos - imaginary * sin).mT, (real * sin + imaginary * cos).mT, sign)
        real, imaginary = (part.mT for part in turned)
    return real.flatten(-2), imaginary.flatten(-2)


@decomposes(aten._fft_c2c)
def complex_to_complex(x: Tensor, dims: Sequence[int], normalization: int, forward: bool) -> Tensor:
    """The normalization is 0 for none, 1 for the root of the size, and 2 for the size."""
    parts, scale = (
        torch.view_as_real(x).unbind(-1),
        math.prod(int(x.shape[dim]) for dim in dims) ** (-normalization / 2),
    )
    for dim in dims:
        real, imaginary = (part.transpose(dim, -1) for part in parts)
        parts = [part.transpose(dim, -1) for part in _transformed(real, imaginary, -1 if forward else 1)]
    return torch.complex(*(part * scale for part in parts))


@decomposes(aten._fft_r2c)
def real_to_complex(x: Tensor, dims: Sequence[int], normalization: int, onesided: bool) -> Tensor:
    whole = complex_to_complex(torch.complex(x, torch.zeros_like(x)), dims, normalization, True)
    return whole.narrow(dims[-1], 0, x.shape[dims[-1]] // 2 + 1) if onesided else whole


@decomposes(aten._fft_c2r)
def complex_to_real(x: Tensor, dims: Sequence[int], normalization: int, length: int) -> Tensor:
    """The last dimension holds one half of a spectrum, whose other half is its conjugate."""
    *others, last = dims
    pairs = torch.view_as_real(complex_to_complex(x, others, normalization, False).transpose(last, -1))
    steps = torch.arange(length)
    real, imaginary = pick(pairs, -2, torch.minimum(steps, length - steps)).unbind(-1)
    values, _ = _transformed(real, torch.where(2 * steps > length, -imaginary, imaginary), 1)
    return (values * int(length) ** (-normalization / 2)).transpose(last, -1)
