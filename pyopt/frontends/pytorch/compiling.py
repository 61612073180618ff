"""The back end of `torch.compile`. PyTorch finds it by the entry point in pyproject.toml."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NoReturn

import torch
from torch import Tensor
from torch._dynamo.backends.common import aot_autograd
from torch._dynamo.exc import RestartAnalysis
from torch._functorch._aot_autograd.descriptors import PlainAOTInput
from torch._functorch.aot_autograd import make_boxed_func
from torch.fx import GraphModule, Node
from torch.utils._pytree import tree_leaves

from pyopt.frontends.pytorch.freezing import FreezingKernel, is_weight
from pyopt.frontends.pytorch.kernels import Compiled, LoweredKernel
from pyopt.frontends.pytorch.options import Options
from pyopt.frontends.pytorch.refusal import Unsupported
from pyopt.frontends.pytorch.splitting import Kernel, split
from pyopt.ir import Error

GiveUp = Callable[[Exception], None]


class FallbackWarning(UserWarning):
    """A graph runs in PyTorch, because pyopt cannot compile it."""


def backend(
    graph: GraphModule, inputs: Sequence[Any], *, options: Mapping[str, Any] | None = None, mode: str | None = None
) -> Callable[..., Any]:
    """What runs in place of one graph that PyTorch has captured."""
    if mode is not None:
        raise ValueError(f"the pyopt back end has no mode {mode!r}; it takes options={{...}}")
    chosen = Options.of(options or {})
    give_up = partial(_give_up, _name(graph), chosen.fallback)
    try:
        return _compiled(graph, inputs, chosen, give_up)
    except RestartAnalysis:  # PyTorch wants to capture the graph in another way.
        raise
    except Exception as failure:
        give_up(failure)
    forward: Callable[..., Any] = graph.forward
    return forward


def _give_up(name: str, may_fall_back: bool, failure: Exception) -> None:
    text = failure.message if isinstance(failure, Error) else f"{type(failure).__name__}: {failure}"
    cause = text.partition("\n")[0][:400]
    if not may_fall_back:
        raise Error(f"pyopt cannot compile this graph: {cause}") from failure
    warnings.warn(f"pyopt cannot compile {name}, so it runs in PyTorch: {cause}", FallbackWarning, stacklevel=1)


def _compiled(graph: GraphModule, inputs: Sequence[Any], options: Options, give_up: GiveUp) -> Callable[..., Any]:
    results = tree_leaves([node.meta.get("example_value") for node in graph.graph.output_node().all_input_nodes])
    if any(isinstance(each, Tensor) and each.grad_fn is not None for each in results):
        _refuse_gradients()  # AOTAutograd would tell too, but only after it has traced the backward pass.
    if torch._C._are_functorch_transforms_active() or torch.autograd.forward_ad._current_level >= 0:
        raise Unsupported("it runs under a transform such as vmap or jvp")

    def compile_kernel(kernel: Kernel) -> Compiled:
        compile = partial(LoweredKernel(kernel).compile, options.jit)
        weights = _weights(kernel, inputs) if options.freeze else {}
        code = FreezingKernel(compile, kernel.inputs, weights) if weights else compile({})
        return code if kernel.updates else _falling_back(code, kernel, give_up)

    def compile_aten(module: GraphModule, _: Sequence[Any]) -> Any:
        return make_boxed_func(split(module, compile_kernel).forward)

    # AOTAutograd gives a graph of ATen ops that change nothing in place, and untangles inputs that share memory.
    to_aten = aot_autograd(
        inference_compiler=compile_aten, fw_compiler=_refuse_gradients, keep_inference_input_mutations=True
    )
    compiled: Callable[..., Any] = to_aten(graph, inputs)
    return compiled


def _falling_back(code: Compiled, kernel: Kernel, give_up: GiveUp) -> Compiled:
    """Some of torch-mlir's limits show only in a call. A kernel that changes nothing can then be run again."""

    def call(*values: Any) -> Sequence[Tensor]:
        nonlocal code
        try:
            return code(*values)
        except Unsupported as failure:
            results = kernel.run_in_pytorch(*values)  # If the inputs are at fault after all, this raises.
            give_up(failure)
            code = kernel.run_in_pytorch
            return results

    return call


def _weights(kernel: Kernel, inputs: Sequence[Any]) -> dict[Node, Tensor]:
    """Those that can be constants: the graph does not write to them, and their shapes are fixed."""
    return {
        node: inputs[origin.idx]
        for node in kernel.inputs
        if isinstance(origin := node.meta.get("desc"), PlainAOTInput)
        and is_weight(inputs[origin.idx])
        and node not in kernel.overwritten
        and all(isinstance(size, int) for size in node.meta["val"].shape)
    }


def _refuse_gradients(*_: Any) -> NoReturn:
    raise Unsupported("it needs gradients; call it under torch.no_grad() if you do not")


def _name(graph: GraphModule) -> str:
    """By the first place in the user's code that it comes from."""
    trace = next((node.stack_trace for node in graph.graph.nodes if node.stack_trace), None)
    return f"the graph at {trace.strip().splitlines()[0].removeprefix('File ')}" if trace else "a graph"
