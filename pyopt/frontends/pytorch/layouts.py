"""How a tensor lies in memory. linalg's tensors are row-major, so any other order is a transposition to it."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch._prims_common import is_non_overlapping_and_dense_or_false
from torch.fx import Node

from pyopt.frontends.pytorch.refusal import Unsupported

aten = torch.ops.aten


def memory_order(tensor: Tensor) -> list[int]:
    """The dimensions from the outermost to the innermost. One whose stride says nothing keeps its place."""
    sizes, strides = map(_examples, (tensor.shape, tensor.stride()))
    telling = [dim for dim in range(tensor.ndim) if sizes[dim] > 1 and strides[dim]]
    by_stride = iter(sorted(telling, key=lambda dim: -strides[dim]))
    return [next(by_stride) if dim in telling else dim for dim in range(tensor.ndim)]


def _examples(numbers: Sequence[int | torch.SymInt]) -> list[int]:
    """Their values in the call that is traced. Asking so does not tie the code to them."""
    return [number if isinstance(number, int) else number.node.hint or 0 for number in numbers]


def inverse(order: Sequence[int]) -> list[int]:
    return sorted(range(len(order)), key=order.__getitem__)


def permuted(tensor: Tensor, order: Sequence[int]) -> Tensor:
    return tensor if list(order) == sorted(order) else tensor.permute(order)


def is_dense(tensor: Tensor) -> bool:
    """Whether it has neither gaps nor repeats."""
    return bool(is_non_overlapping_and_dense_or_false(tensor))


def is_view(node: Node) -> bool:
    if node.op != "call_function":
        return False
    if node.target.__name__ == "getitem":  # Of the list that a `split` gives, perhaps.
        return is_view(node.args[0])
    return bool(getattr(node.target, "is_view", False))


def base_of(node: Node) -> Node:
    """The node that owns the memory."""
    return base_of(node.args[0]) if is_view(node) else node


def read_strided(base: Tensor, layout: Tensor, size: Sequence[int], stride: Sequence[int], offset: int) -> Tensor:
    """`as_strided` as a gather, for a `base` that lies in memory as `layout` does."""
    positions = _positions(layout, size, stride, offset)
    return aten.index(permuted(base, memory_order(layout)).reshape(-1), [positions])


def write_strided(
    base: Tensor, layout: Tensor, values: Tensor, size: Sequence[int], stride: Sequence[int], offset: int
) -> Tensor:
    """`as_strided_scatter` as a scatter, likewise."""
    order, positions = memory_order(layout), _positions(layout, size, stride, offset)
    ordered = permuted(base, order)
    written = aten.index_put(ordered.reshape(-1), [positions.reshape(-1)], values.reshape(-1))
    return permuted(written.reshape(ordered.shape), inverse(order))


def _positions(layout: Tensor, size: Sequence[int], stride: Sequence[int], offset: int) -> Tensor:
    start = offset - layout.storage_offset()
    last = start + sum((count - 1) * step for count, step in zip(size, stride))
    if not is_dense(layout) or start < 0 or last >= layout.numel():
        raise Unsupported("as_strided reaches memory outside its tensor")
    positions = torch.full((), start, dtype=torch.int64)
    for count, step in zip(size, stride):
        positions = positions.unsqueeze(-1) + torch.arange(count) * step
    return positions
