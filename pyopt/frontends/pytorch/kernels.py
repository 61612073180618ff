"""A kernel in machine code, as a function of tensors."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from torch import Tensor
from torch.autograd.graph import increment_version
from torch.fx import Node
from torch.utils._python_dispatch import _disable_current_modes

from pyopt.backend.jit import CompiledModule
from pyopt.dialects.builtin import ModuleOp
from pyopt.frontends.pytorch.checks import OUT_OF_RANGE
from pyopt.frontends.pytorch.layouts import memory_order, permuted
from pyopt.frontends.pytorch.lowering import lower
from pyopt.frontends.pytorch.passing import Input, output
from pyopt.frontends.pytorch.refusal import Unsupported
from pyopt.frontends.pytorch.signature import bind_constants, main_of, update_in_place
from pyopt.frontends.pytorch.sizes import evaluator
from pyopt.frontends.pytorch.splitting import Kernel
from pyopt.frontends.pytorch.tracing import trace
from pyopt.ir import Error

Jit = Callable[[ModuleOp], CompiledModule]
Compiled = Callable[..., Sequence[Tensor]]
"""Takes a kernel's inputs, and gives its results."""


class LoweredKernel:
    """A kernel as linalg. Its function has each tensor's dimensions in the order of memory, so none is copied."""

    def __init__(self, kernel: Kernel) -> None:
        tensors = [node for node in (*kernel.inputs, *kernel.results) if isinstance(node.meta["val"], Tensor)]
        self._kernel = kernel
        self._orders = {node: memory_order(node.meta["val"]) for node in tensors}
        traced = trace(kernel, kernel.inputs, self._orders)
        self._passed, self._numbers = traced.inputs, evaluator(traced.formulas, kernel.inputs)
        self._messages = traced.messages
        with _disable_current_modes():  # The constants are real tensors.
            self._module = lower(traced)
        update_in_place(main_of(self._module), list(map(self._passed.index, kernel.updates)))

    def compile(self, jit: Jit, frozen: Mapping[Node, Tensor]) -> Compiled:
        """The code holds the `frozen` inputs as constants, and ignores what it is given for them."""
        module = self._module.clone()
        with _disable_current_modes():
            constants = {self._passed.index(node): permuted(frozen[node], self._orders[node]) for node in frozen}
            bind_constants(main_of(module), constants)
        signature, passed = main_of(module), [node for node in self._passed if node not in frozen]
        inputs = [
            (self._kernel.inputs.index(node), Input(node.meta["val"], type, self._orders.get(node, ())))
            for node, type in zip(passed, signature.argument_types)
        ]
        outputs = [
            output(node.meta["val"], type, self._orders[node])
            for node, type in zip(self._kernel.results, signature.return_types, strict=True)
        ]
        updated = list(map(self._kernel.inputs.index, self._kernel.updates))
        function, numbers, messages = jit(module).main, self._numbers, self._messages

        def call(*values: Any) -> Sequence[Tensor]:
            alive: list[Tensor] = []
            if updated:
                increment_version([values[at] for at in updated])
            try:
                results = function(*[each.borrow(values[at], alive) for at, each in inputs], *numbers(values))
            except (Error, ValueError) as failure:
                raise _explained(failure, messages) from None
            arrays = [results] if len(outputs) == 1 else results or ()
            return [as_tensor(array) for as_tensor, array in zip(outputs, arrays)]

        return call


def _explained(failure: Exception, messages: Sequence[str]) -> Exception:
    """As PyTorch raises it, for a check of the data. Sizes are right, so any other check shows torch-mlir's limits."""
    message = failure.message.removeprefix("assertion failed: ") if isinstance(failure, Error) else str(failure)
    if message not in messages:
        return Unsupported(f"torch-mlir's code does not take these inputs: {message}")
    return (IndexError if message.startswith(OUT_OF_RANGE) else RuntimeError)(message)
