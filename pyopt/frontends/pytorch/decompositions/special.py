"""The gamma function and its relatives, and the inverses of the error function. All are computed in float64."""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import torch
from torch import Tensor

from pyopt.frontends.pytorch.decompositions.table import aten, decomposes
from pyopt.frontends.pytorch.refusal import Unsupported

_BERNOULLI = {2: 1 / 6, 4: -1 / 30, 6: 1 / 42, 8: -1 / 30, 10: 5 / 66, 12: -691 / 2730, 14: 7 / 6}
_SHIFT = 10
"""The asymptotic series are exact to a float64 from here on, and a recurrence takes an argument there."""


def _in_doubles(op: Any) -> Callable[[Callable[[Tensor], Tensor]], Callable[[Tensor], Tensor]]:
    return lambda function: decomposes(op)(lambda x: function(x.double()).to(torch.result_type(x, 1.0)))


def _polynomial(x: Tensor, coefficients: Sequence[float]) -> Tensor:
    """The constant term comes first."""
    return reduce(lambda total, each: total * x + each, reversed(coefficients[:-1]), x.new_full((), coefficients[-1]))


def _is_pole(x: Tensor) -> Tensor:
    return (x <= 0) & (x == x.floor())


def _half_turns(x: Tensor) -> Tensor:
    """`pi * x`, less a multiple of pi."""
    return math.pi * (x - x.round())


@_in_doubles(aten.lgamma)
def lgamma(x: Tensor) -> Tensor:
    y = torch.where(x < 0, 1 - x, x)
    z = torch.where(y < _SHIFT, y + _SHIFT, y)
    series = _polynomial(1 / (z * z), [number / (k * (k - 1)) for k, number in _BERNOULLI.items()]) / z
    passed = torch.where(y < _SHIFT, math.prod((y + step for step in range(1, _SHIFT)), start=y), 1)
    value = (z - 0.5) * z.log() - z + math.log(2 * math.pi) / 2 + series - passed.log()
    value = torch.where(x < 0, math.log(math.pi) - _half_turns(x).sin().abs().log() - value, value)
    return torch.where(x.isinf(), math.inf, torch.where((x == 1) | (x == 2), 0, value))


@_in_doubles(aten.digamma)
def digamma(x: Tensor) -> Tensor:
    y = torch.where(x < 0, 1 - x, x)
    z = y + _SHIFT
    series = _polynomial(1 / (z * z), [0, *(number / k for k, number in _BERNOULLI.items())])
    value = z.log() - 0.5 / z - series - reduce(torch.add, (1 / (y + step) for step in range(1, _SHIFT)), 1 / y)
    return torch.where(x < 0, torch.where(_is_pole(x), math.nan, value - math.pi / _half_turns(x).tan()), value)


@decomposes(aten.polygamma)
def polygamma(order: int, x: Tensor) -> Tensor:
    if order == 0:
        return digamma(x)
    if order > _SHIFT:
        raise Unsupported(f"aten.polygamma has no lowering for an order above {_SHIFT}")
    dtype, x, scale = torch.result_type(x, 1.0), x.double(), math.factorial(order)
    y, sign = torch.where(x < 0, 1 - x, x), (-1) ** (order + 1)
    z = y + 2 * _SHIFT
    terms = [number * math.factorial(k + order - 1) / math.factorial(k) for k, number in _BERNOULLI.items()]
    tail = (_polynomial(1 / (z * z), [scale / order, *terms]) + scale / (2 * z)) / z**order
    value = sign * (tail + scale * ((y[..., None] + torch.arange(2 * _SHIFT)) ** (-order - 1)).sum(-1))
    derivative = [0, 1]  # Of the cotangent, as a polynomial in it.
    for _ in range(order):
        slope = [power * each for power, each in enumerate(derivative)][1:]
        derivative = [-a - b for a, b in zip([*slope, 0, 0], [0, 0, *slope])]
    reflected = -sign * value - math.pi ** (order + 1) * _polynomial(1 / _half_turns(x).tan(), derivative)
    return torch.where(_is_pole(x), sign * math.inf, torch.where(x < 0, reflected, value)).to(dtype)


def _scaled_erfc(x: Tensor) -> Tensor:
    """`exp(x * x) * erfc(x)`, by its asymptotic series where `erfc` would underflow."""
    series = _polynomial(-0.5 / (x * x), [math.prod(range(1, 2 * k, 2)) for k in range(8)]) / (x * math.sqrt(math.pi))
    return torch.where(x > 25, series, (x * x).exp() * x.erfc())


_in_doubles(aten.special_erfcx)(_scaled_erfc)


def _inverse_erfc(tail: Tensor, rest: Tensor) -> Tensor:
    """For a `tail` from 0 to 1, and `rest = 1 - tail`. Halley's method, from Winitzki's approximation."""
    is_central = rest < 0.5
    logarithm = torch.where(is_central, (-rest * rest).log1p(), (tail * (2 - tail)).log())
    half = 2 / (math.pi * 0.147) + logarithm / 2
    x = ((half * half - logarithm / 0.147).sqrt() - half).clamp_min(0).sqrt()
    for _ in range(4):
        step = torch.where(is_central, x.erf() - rest, tail - x.erfc()) * (x * x).exp() * (math.sqrt(math.pi) / 2)
        x = x - step / (1 + x * step)
    return torch.where(tail == 0, math.inf, x)


@_in_doubles(aten.erfinv)
def erfinv(x: Tensor) -> Tensor:
    return _inverse_erfc(1 - x.abs(), x.abs()).copysign(x)


@_in_doubles(aten.special_ndtri)
def ndtri(p: Tensor) -> Tensor:
    return (math.sqrt(2) * _inverse_erfc(2 * torch.minimum(p, 1 - p), (2 * p - 1).abs())).copysign(p - 0.5)
