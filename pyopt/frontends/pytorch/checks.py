"""What PyTorch checks in the data of tensors, and torch-mlir does not: indices and integer divisors.

Each check is traced as ops that give a flag. The op then gets a harmless operand in place of a bad one, so the flags
can wait until the end, and no kernel has an assertion in its loops.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from pyopt.frontends.pytorch.refusal import Unsupported

aten = torch.ops.aten

OUT_OF_RANGE = "index out of range"

Arguments = dict[str, Any]
"""Those of one op, by their names in its schema."""
Require = Callable[[Tensor, str], None]
"""Takes flags that must all be true, and the message for when they are not."""

_ALONG_DIM = {
    *(aten.gather, aten.index_select, aten.index_add, aten.index_copy, aten.index_reduce),
    *(aten.scatter, aten.scatter_add, aten.scatter_reduce),
}
_BY_LIST = {aten.index, aten.index_put, aten._unsafe_index_put}
_DIVISIONS = {aten.div, aten.floor_divide, aten.remainder, aten.fmod}


def is_checked(op: Any) -> bool:
    packet = op.overloadpacket
    return packet in _ALONG_DIM or packet in _BY_LIST or packet in _DIVISIONS or packet is aten.embedding


def made_safe(op: Any, arguments: Arguments, require: Require) -> Arguments:
    """The arguments to replace, for an op that `is_checked`."""
    packet = op.overloadpacket

    def within(index: Tensor, size: int, from_the_end: bool = False) -> Tensor:
        if index.numel() == 0:
            return index
        if size == 0:
            raise Unsupported(f"{packet} indexes an empty dimension")
        index, least = index.to(torch.int64), -size if from_the_end else 0
        inside = (index >= least) & (index < size)
        require(inside, f"{OUT_OF_RANGE} in {packet}")
        return torch.where(inside, torch.where(index < 0, index + size, index) if from_the_end else index, 0)

    if packet is aten.embedding:
        return {"indices": within(arguments["indices"], arguments["weight"].shape[0])}
    source = arguments["self"]
    if packet in _ALONG_DIM:
        return {"index": within(arguments["index"], source.shape[arguments["dim"]] if source.ndim else 1)}
    if packet in _BY_LIST:
        indices = arguments["indices"]
        if any(index is not None and index.dtype in (torch.bool, torch.uint8) for index in indices):
            return {}  # A mask. Its decomposition needs no check, or refuses it.
        pairs = zip(indices, source.shape)
        return {"indices": [None if index is None else within(index, size, True) for index, size in pairs]}
    return _safe_divisor(op, arguments, require)


def _safe_divisor(op: Any, arguments: Arguments, require: Require) -> Arguments:
    """The processor traps on a division by zero, and on that of the least integer by -1."""
    dividend, divisor = arguments["self"], arguments["other"]
    is_true_division = op.overloadpacket is aten.div and arguments.get("rounding_mode") is None
    if is_true_division or not (_is_integer(dividend) and _is_integer(divisor)):
        return {}
    dtype = torch.result_type(dividend, divisor) if isinstance(divisor, Tensor) else dividend.dtype
    if dtype is torch.bool:
        raise Unsupported(f"{op.overloadpacket} divides truth values")
    if not isinstance(divisor, Tensor):
        if divisor == 0 or not torch.iinfo(dtype).min <= divisor <= torch.iinfo(dtype).max:
            raise Unsupported(f"{op.overloadpacket} divides {dtype} by {divisor}")
        return {"self": -dividend, "other": 1} if divisor == -1 else {}
    divisor = divisor.to(dtype)
    require(divisor != 0, f"ZeroDivisionError in {op.overloadpacket}")
    traps = divisor == 0
    if dtype.is_signed:
        traps = traps | ((divisor == -1) & (dividend == torch.iinfo(dtype).min))
    return {"other": torch.where(traps, 1, divisor)}


def _is_integer(value: Any) -> bool:
    if isinstance(value, Tensor):
        return not (value.is_floating_point() or value.is_complex())
    return isinstance(value, int | torch.SymInt)
