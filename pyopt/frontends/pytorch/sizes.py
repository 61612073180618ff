"""The numbers that a graph works out from sizes. PyTorch has a formula for each, over the symbols of the inputs.

torch-mlir lowers only the simplest arithmetic as Python means it. Any other number becomes an argument.
"""

import operator
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import torch
from torch.fx import Graph, Node
from torch.utils._sympy.interp import sympy_interp
from torch.utils._sympy.reference import PythonReferenceAnalysis

from pyopt.frontends.pytorch.refusal import Unsupported

aten = torch.ops.aten

_LOWERED = (operator.add, operator.sub, operator.mul, operator.floordiv, aten.sym_size.int)


def formula_of(value: Any) -> Any:
    """A sympy expression, or None for anything but a symbolic number."""
    return value.node.expr if isinstance(value, torch.types.py_sym_types) else None


def with_plain_ones(tensor: torch.Tensor) -> torch.Tensor:
    """A size such as `n // 8` may be 1, and then it stretches, which its type must show. PyTorch guards that it is."""
    for dim, size in enumerate(tensor.shape):
        if isinstance(size, torch.SymInt) and size.node.hint == 1 and size == 1:
            tensor = tensor.select(dim, 0).unsqueeze(dim)
    return tensor


def add_argument(graph: Graph, like: Node) -> Node:
    """A new last one, which takes the place of a node."""
    with graph.inserting_before(next(node for node in graph.nodes if node.op != "placeholder")):
        argument = graph.placeholder(f"{like.name}_given")
    argument.meta = like.meta
    like.replace_all_uses_with(argument)
    graph.erase_node(like)
    return argument


def simplify_sizes(graph: Graph) -> list[Any]:
    """Leaves one node for each formula. Gives the formulas of the arguments that it has added."""
    known: dict[tuple[type, Any], Node] = {}
    _ask_sizes_of_arguments(graph)
    for node in list(graph.nodes):
        if (formula := formula_of(value := node.meta.get("val"))) is None or node.op == "output":
            continue
        if (first := known.setdefault((type(value), formula), node)) is not node:
            node.replace_all_uses_with(first)
    graph.eliminate_dead_code()
    added = []
    for node in reversed(list(graph.nodes)):
        if node.op != "call_function" or formula_of(node.meta.get("val")) is None:
            continue
        if not node.users:
            graph.erase_node(node)
        elif not (node.target in _LOWERED and isinstance(node.meta["val"], torch.SymInt)):
            added.append(formula_of(add_argument(graph, node).meta["val"]))
    return added


def _ask_sizes_of_arguments(graph: Graph) -> None:
    """Asked of these first, no size waits for a tensor in between, which could then not be fused away."""
    with graph.inserting_before(next(node for node in graph.nodes if node.op != "placeholder")):
        for node in graph.find_nodes(op="placeholder"):
            for dim, size in enumerate(getattr(node.meta["val"], "shape", ())):
                if not isinstance(size, int):
                    graph.call_function(aten.sym_size.int, (node, dim)).meta["val"] = size


def evaluator(formulas: Sequence[Any], inputs: Sequence[Node]) -> Callable[[Sequence[Any]], list[Any]]:
    """A function from the values of `inputs` to those of the formulas."""
    positions = {formula_of(node.meta["val"]): at for at, node in enumerate(inputs)}
    symbols = list({symbol for formula in formulas for symbol in formula.free_symbols})
    if not positions.keys() >= set(symbols):
        raise Unsupported("it computes with a size that it is not given")

    @lru_cache
    def evaluate(*numbers: int) -> list[Any]:
        return [sympy_interp(PythonReferenceAnalysis, dict(zip(symbols, numbers)), formula) for formula in formulas]

    return lambda values: evaluate(*[values[positions[symbol]] for symbol in symbols])
