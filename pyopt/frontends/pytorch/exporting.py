"""A whole model as one module of linalg, for people who want to read it or run their own passes."""

from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch.export.graph_signature import InputKind, OutputKind
from torch.fx import Node

from pyopt.dialects.builtin import ModuleOp
from pyopt.frontends.pytorch.lowering import lower
from pyopt.frontends.pytorch.refusal import Unsupported
from pyopt.frontends.pytorch.signature import bind_constants, main_of
from pyopt.frontends.pytorch.splitting import Kernel
from pyopt.frontends.pytorch.tracing import trace


def to_linalg(
    model: Callable[..., Any],
    args: tuple[Any, ...],
    kwargs: Mapping[str, Any] | None = None,
    *,
    dynamic_shapes: Any = None,
) -> ModuleOp:
    """A module or function as `@main`, with its weights as constants. The arguments are those of `torch.export`.

    `@main` takes the tensors among the arguments, and returns those among the results. Raises `Error` if the model
    has no such form.
    """
    with torch.no_grad():
        module = model if isinstance(model, torch.nn.Module) else _Function(model)
        exported = torch.export.export(module, args, kwargs, dynamic_shapes=dynamic_shapes).run_decompositions({})
    graph, signature = exported.graph, exported.graph_signature
    for spec in signature.output_specs:
        if spec.kind is not OutputKind.USER_OUTPUT:
            raise Unsupported(f"to_linalg() gives a function of values, but the model overwrites '{spec.target}'")
    kernel = Kernel.computing(exported.graph_module, list(filter(_is_tensor, graph.output_node().args[0])), {})

    state, inputs, weights = exported.state_dict | exported.constants, [], {}
    for node, spec in zip(graph.find_nodes(op="placeholder"), signature.input_specs):
        if spec.kind is InputKind.USER_INPUT:
            inputs += [node] if _is_tensor(node) or node in kernel.inputs else []
        elif node in kernel.inputs:
            weights[node] = state[spec.target]
    traced = trace(kernel, [*inputs, *weights], {})
    if traced.formulas:
        raise Unsupported(f"torch-mlir cannot compute {traced.formulas[0]} from the sizes; make them static")
    lowered = lower(traced)
    bind_constants(main_of(lowered), {traced.inputs.index(node): weight for node, weight in weights.items()})
    return lowered


def _is_tensor(node: Any) -> bool:
    return isinstance(node, Node) and isinstance(node.meta.get("val"), torch.Tensor)


class _Function(torch.nn.Module):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__()
        self.forward = function
