"""Tensors as the arrays that compiled code takes and gives, in the memory where they are."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pyopt.backend import bridge
from pyopt.backend.arrays import dtype_of, row_major
from pyopt.backend.bridge import Array
from pyopt.frontends.pytorch.layouts import inverse, is_dense
from pyopt.frontends.pytorch.refusal import Unsupported
from pyopt.ir import ShapedType, Type


class Input:
    """How one argument goes in. `order` is that of its dimensions in the function's type."""

    def __init__(self, example: Any, type: Type, order: Sequence[int]) -> None:
        self._dtype = _dtype(example, type) if isinstance(example, Tensor) else None
        self._order = None if list(order) == sorted(order) else tuple(order)
        self._is_lazy = isinstance(example, Tensor) and (example.is_conj() or example.is_neg())
        self._array_at = lru_cache(maxsize=1)(self._new_array)  # A weight stays where it is.

    def borrow(self, value: Any, alive: list[Tensor]) -> Any:
        """An array that is good for as long as `alive` is. `Tensor.numpy` would forbid resizing for ever."""
        if self._dtype is None:
            return value
        if self._is_lazy:
            value = value.resolve_conj().resolve_neg()
        alive.append(value := (value.permute(self._order) if self._order else value).contiguous())
        return self._array_at(value.data_ptr(), value.shape)

    def _new_array(self, address: int, shape: Sequence[int]) -> Array:
        assert self._dtype is not None
        if not address:  # It is empty, or one of the zero tensors of autograd.
            return np.zeros(shape, self._dtype)
        strides = [stride * self._dtype.itemsize for stride in row_major(shape)]
        return bridge.view(self._dtype, shape, strides, address, None)


def output(example: Tensor, type: Type, order: Sequence[int]) -> Callable[[Array], Tensor]:
    """What makes a result a tensor with the dtype and strides of `example`."""
    dtype, back, given = example.dtype, inverse(order), _dtype(example, type)
    # linalg's integers have no sign, and NumPy has no bf16.
    carrier = np.dtype("int16") if dtype is torch.bfloat16 else given
    is_static = all(isinstance(each, int) for each in (*example.shape, *example.stride()))
    strides = example.stride() if is_static and is_dense(example) else None

    def as_tensor(array: Array) -> Tensor:
        tensor = torch.from_numpy(array.view(carrier).transpose(back))
        if tensor.dtype is not dtype:
            tensor = tensor.view(dtype)
        if strides is not None and tensor.stride() != strides:  # Those of dimensions of size 1.
            tensor.as_strided_(tensor.shape, strides)
        return tensor

    return as_tensor


def _dtype(example: Tensor, type: Type) -> np.dtype[Any]:
    dtype = dtype_of(type.element) if isinstance(type, ShapedType) else None
    if dtype is None or dtype.itemsize != example.dtype.itemsize:
        raise Unsupported(f"a tensor of {example.dtype} cannot be passed as {type}")
    return dtype
