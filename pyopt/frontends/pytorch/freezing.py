"""Weights as constants, which the schedule packs and folds when it compiles.

PyTorch uses one graph for every module of a class, and a weight may change. So each call looks at which tensors it has
been given, and at the counters in which PyTorch notes their changes.
"""

import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.fx import Node

from pyopt.frontends.pytorch.kernels import Compiled

_MOST_SETS, _MOST_DROPPED = 128, 4
"""Of weights, for one graph. More mean that the program makes new ones as it runs, and then none is frozen."""


def is_weight(value: Any) -> bool:
    """A parameter, or a buffer, which PyTorch marks as it captures a graph."""
    return (isinstance(value, torch.nn.Parameter) or hasattr(value, "_dynamo_static_input_type")) and _can_freeze(value)


def _can_freeze(weight: Tensor) -> bool:
    """A buffer made in inference mode may be a cache, whose changes nothing counts."""
    return isinstance(weight, torch.nn.Parameter) or not weight.is_inference()


def _state(weight: Tensor) -> tuple[int, int]:
    return weight.data_ptr(), 0 if weight.is_inference() else weight._version


class _Frozen:
    """The code for one set of weights. One that changes is an argument from then on."""

    def __init__(self, compile: Callable[[Mapping[int, Tensor]], Compiled], weights: Mapping[int, Tensor]) -> None:
        self._compile = compile
        self._freeze(weights)

    def _freeze(self, weights: Mapping[int, Tensor]) -> None:
        self._current = {at: _state(weight) for at, weight in weights.items()}, self._compile(weights)

    def __call__(self, *values: Any) -> Sequence[Tensor]:
        states, code = self._current
        same = {at: values[at] for at, state in states.items() if _state(values[at]) == state}
        if len(same) == len(states):
            return code(*values)
        self._freeze(same)
        return self(*values)


class FreezingKernel:
    """Compiles a kernel for each set of weights that it is called with, and keeps the code while they live."""

    def __init__(
        self, compile: Callable[[Mapping[Node, Tensor]], Compiled], inputs: list[Node], weights: Mapping[Node, Tensor]
    ) -> None:
        self._compile, self._inputs = compile, inputs
        self._positions = [inputs.index(node) for node in weights]
        self._frozen: dict[tuple[int, ...], _Frozen] = {}
        self._unfrozen: Compiled | None = None
        self._dropped = 0
        self._add(dict(zip(self._positions, weights.values())))

    def __call__(self, *values: Any) -> Sequence[Tensor]:
        if frozen := self._frozen.get(tuple(id(values[at]) for at in self._positions)):
            return frozen(*values)
        has_room = len(self._frozen) < _MOST_SETS and self._dropped < _MOST_DROPPED
        if has_room and all(_can_freeze(values[at]) for at in self._positions):
            return self._add({at: values[at] for at in self._positions})(*values)
        self._unfrozen = self._unfrozen or self._compile({})
        return self._unfrozen(*values)

    def _add(self, weights: Mapping[int, Tensor]) -> _Frozen:
        key = tuple(map(id, weights.values()))
        self._frozen[key] = frozen = _Frozen(self._compile_at, weights)
        for weight in weights.values():
            weakref.finalize(weight, _forget, weakref.ref(self), key)
        return frozen

    def _compile_at(self, weights: Mapping[int, Tensor]) -> Compiled:
        return self._compile({self._inputs[at]: weight for at, weight in weights.items()})


def _forget(kernel: "weakref.ref[FreezingKernel]", key: tuple[int, ...]) -> None:
    if (owner := kernel()) and owner._frozen.pop(key, None):
        owner._dropped += 1
