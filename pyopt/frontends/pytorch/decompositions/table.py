"""pyopt's own decompositions, and the small helpers that many of them use."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import torch
from torch import Tensor

aten = torch.ops.aten

Decomposition = Callable[..., Any]
DecompositionT = TypeVar("DecompositionT", bound=Decomposition)

OWN: dict[Any, Decomposition] = {}
"""By the overload of each op."""


def overloads(*ops: Any) -> list[Any]:
    """The name of an op stands for all its overloads that take tensors and change none."""

    def of_packet(packet: Any) -> list[Any]:
        every = (getattr(packet, name) for name in packet.overloads())
        return [op for op in every if not op._schema.is_mutable and "Tensor" in str(op._schema).partition(" -> ")[2]]

    return [each for op in ops for each in (of_packet(op) if isinstance(op, torch._ops.OpOverloadPacket) else [op])]


def decomposes(*ops: Any) -> Callable[[DecompositionT], DecompositionT]:
    def register(function: DecompositionT) -> DecompositionT:
        OWN.update(dict.fromkeys(overloads(*ops), function))
        return function

    return register


def positions(x: Tensor, dim: int) -> Tensor:
    """The subscripts along one dimension, in a shape that broadcasts to that of `x`."""
    return along(torch.arange(x.shape[dim]), dim, x.ndim)


def along(values: Tensor, dim: int, rank: int) -> Tensor:
    """A vector, as one dimension of a tensor of that rank."""
    return values.reshape([values.shape[0] if each == dim % rank else 1 for each in range(rank)])


def pick(x: Tensor, dim: int, indices: Tensor) -> Tensor:
    """`x[..., indices, ...]`, for indices that are known to be in range."""
    return OWN[aten.index.Tensor](x, [*[None] * (dim % x.ndim), indices])


def widened(x: Tensor) -> Tensor:
    """PyTorch computes with 16-bit floats in float32."""
    return x.float() if x.dtype in (torch.float16, torch.bfloat16) else x


def each_dimension(values: int | Sequence[int], count: int) -> list[int]:
    """An option of a window, which may be one number for all dimensions."""
    listed = list(values) if isinstance(values, Sequence) else [values]
    return listed * count if len(listed) == 1 else listed


def require(holds: Tensor, message: str) -> None:
    """The call raises an error unless all of the flags are true."""
    aten._assert_async.msg(holds.all(), message)
