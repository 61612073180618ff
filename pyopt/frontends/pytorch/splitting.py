"""Parts a graph into a kernel, which computes, and a wrapper, which Python runs.

The wrapper keeps what linalg's values cannot say: that a result is a view of an input or of another result, or a size.
It also overwrites the inputs that the kernel cannot, such as those with gaps.
"""

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import torch
from torch.fx import Graph, GraphModule, Interpreter, Node
from torch.fx.experimental.symbolic_shapes import statically_known_true, sym_eq

from pyopt.frontends.pytorch.layouts import base_of, is_dense, is_view

aten = torch.ops.aten


class Kernel(NamedTuple):
    """A part of a graph, as nodes of that graph."""

    module: GraphModule
    inputs: list[Node]
    body: list[Node]
    results: list[Node]
    updates: dict[Node, Node]
    """The inputs that it overwrites itself, each with its new value."""

    @staticmethod
    def computing(module: GraphModule, results: Sequence[Node], updates: dict[Node, Node]) -> "Kernel":
        """All that these and the graph's assertions need, and the sizes that formulas may name."""
        nodes = list(module.graph.nodes)
        needed = _reached([*results, *updates, *updates.values(), *filter(_is_assertion, nodes)], lambda node: True)
        arguments = module.graph.find_nodes(op="placeholder")
        inputs = [node for node in arguments if node in needed or isinstance(node.meta.get("val"), torch.SymInt)]
        return Kernel(
            module, inputs, [node for node in nodes if node in needed and node not in inputs], list(results), updates
        )

    def run_in_pytorch(self, *values: Any) -> list[Any]:
        runner = Interpreter(self.module)
        runner.env.update(zip(self.inputs, values))
        for node in self.body:
            runner.env[node] = runner.run_node(node)
        return [runner.env[node] for node in self.results]

    @property
    def overwritten(self) -> set[Node]:
        """The inputs that get new values, in the kernel or after it."""
        return {base_of(node.args[0]) for node in self.module.graph.nodes if _writes(node)}


def split(module: GraphModule, compile: Callable[[Kernel], Callable[..., Sequence[Any]]]) -> GraphModule:
    """The wrapper, with a call of what `compile` makes of the kernel."""
    nodes = list(module.graph.nodes)
    writes = list(filter(_writes, nodes))
    updates = list(filter(_is_update, writes)) if all(node.target is aten.copy_.default for node in writes) else []
    wrapped = _reached({module.graph.output_node(), *writes}.difference(updates), _stays_in_python)
    results = [node for node in nodes if node in wrapped and not _stays_in_python(node)]
    kernel = Kernel.computing(module, results, {node.args[0]: node.args[1] for node in updates})

    graph = Graph()
    copies = {node: graph.node_copy(node) for node in nodes if node.op == "placeholder"}
    if kernel.body or kernel.updates:
        compiled = compile(kernel)

        def call_kernel(*inputs: Any) -> Sequence[Any]:  # The graph's code needs a function with a name.
            return compiled(*inputs)

        call = graph.call_function(call_kernel, tuple(copies[node] for node in kernel.inputs))
        copies |= {node: graph.call_function(operator.getitem, (call, at)) for at, node in enumerate(kernel.results)}
    for node in nodes:
        if node in wrapped and node not in copies:
            copies[node] = graph.node_copy(node, copies.__getitem__)
    return GraphModule(module, graph)


def _reached(starts: Iterable[Node], goes_through: Callable[[Node], bool]) -> set[Node]:
    pending = list(starts)
    reached = set(pending)
    while pending:
        if goes_through(node := pending.pop()):
            new = set(node.all_input_nodes) - reached
            reached |= new
            pending += new
    return reached


def _stays_in_python(node: Node) -> bool:
    if node.op != "call_function" or _writes(node):
        return True
    if node.target is aten.as_strided.default:  # It counts in memory, and a kernel's results have no gaps.
        base = base_of(node)
        return base.op == "placeholder" or (is_dense(base.meta["val"]) and base.meta["val"].storage_offset() == 0)
    return is_view(node) or isinstance(node.meta.get("val"), torch.types.py_sym_types)


def _writes(node: Node) -> bool:
    """The graph is functional but for such ops at its end, which give the inputs their new values."""
    return isinstance(node.target, torch._ops.OpOverload) and node.target._schema.is_mutable


def _is_update(node: Node) -> bool:
    """Whether it copies a tensor over an input that compiled code can see as it is."""
    if node.target is not aten.copy_.default or node.users or node.args[0].op != "placeholder":
        return False
    old, new = (each.meta["val"] for each in node.args[:2])
    is_alike = old.dtype == new.dtype and statically_known_true(sym_eq(old.shape, new.shape))
    return is_alike and is_dense(old) and not (old.is_conj() or old.is_neg())


def _is_assertion(node: Node) -> bool:
    return node.op == "call_function" and node.is_impure(impure_random=False) and not _writes(node)
