"""Traces a kernel again, into the ops that torch-mlir takes, with the checks of `checks.py`.

Nothing here computes: the tensors are PyTorch's fake ones, and `make_fx` records what is done to them.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch._dispatch.python import enable_python_dispatcher
from torch._guards import detect_fake_mode
from torch._prims_common import infer_size
from torch._subclasses import FakeTensorMode
from torch.fx import GraphModule, Interpreter, Node
from torch.fx.experimental.proxy_tensor import make_fx
from torch.fx.experimental.symbolic_shapes import free_unbacked_symbols
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from pyopt.frontends.pytorch import checks
from pyopt.frontends.pytorch.decompositions import decomposed, require_primitive
from pyopt.frontends.pytorch.layouts import base_of, inverse, permuted, read_strided, write_strided
from pyopt.frontends.pytorch.refusal import Unsupported
from pyopt.frontends.pytorch.sizes import simplify_sizes, with_plain_ones
from pyopt.frontends.pytorch.splitting import Kernel

aten = torch.ops.aten

_STRETCHING = {aten.expand, aten.copy, aten.index, aten.index_put}
"""With the pointwise ops, those that broadcast."""

Orders = dict[Node, list[int]]
"""For an input or a result, the order in which the function has its dimensions, if that is not their own."""


class Traced(NamedTuple):
    module: GraphModule
    """It gives the kernel's results, its updates, and then a flag for each message."""
    inputs: list[Node]
    """What its arguments stand for. A size is not among them if a tensor tells it."""
    formulas: list[Any]
    """Of the numbers that it takes after those."""
    messages: list[str]


def trace(kernel: Kernel, inputs: Sequence[Node], orders: Orders) -> Traced:
    for node in (*inputs, *kernel.body):
        _require_plain(node)
    tensors = [node for node in inputs if isinstance(node.meta["val"], Tensor)]
    sizes = {str(size): (node, dim) for node in tensors for dim, size in enumerate(node.meta["val"].shape)}
    told = {node: sizes[str(node.meta["val"])] for node in inputs if _is_size(node) and str(node.meta["val"]) in sizes}
    passed = [node for node in inputs if node not in told]
    simplifier = _Simplifier()

    def run(*arguments: Any) -> list[Tensor]:
        runner = _Runner(kernel.module)
        with simplifier:
            for node, argument in zip(passed, arguments):
                runner.env[node] = permuted(argument, inverse(orders[node])) if node in orders else argument
            runner.env.update({node: runner.env[tensor].shape[dim] for node, (tensor, dim) in told.items()})
            for node in kernel.body:
                runner.env[node] = _typed_as(node, runner.run_node(node))
            results = [permuted(runner.env[node], orders.get(node, ())) for node in kernel.results]
            results += [permuted(runner.env[new], orders[old]) for old, new in kernel.updates.items()]
            # Both are i8 in linalg, and torch-mlir gives a constant result of uint8 the wrong type.
            results = [each.to(torch.int8) if each.dtype is torch.uint8 else each for each in results]
        return [*results, *simplifier.flags]

    examples = [node.meta.get("val") for node in kernel.module.graph.nodes]
    mode = detect_fake_mode([each for each in examples if isinstance(each, Tensor)]) or FakeTensorMode()
    with mode, enable_python_dispatcher(), torch.no_grad(), torch.autocast("cpu", enabled=False):
        arguments = [_row_major(node.meta["val"], orders.get(node)) for node in passed]
        module = make_fx(run)(*arguments)
    # A decomposition may have fixed a size, and torch-mlir stumbles if only some of the types say so.
    if any(_settled(size) is not size for each in arguments if isinstance(each, Tensor) for size in each.shape):
        return trace(kernel, inputs, orders)
    return Traced(module, passed, simplify_sizes(module.graph), simplifier.messages)


def _typed_as(node: Node, result: Any) -> Any:
    """A decomposition may compute in another dtype than its op gives."""
    if isinstance(result, Tensor) and isinstance(example := node.meta.get("val"), Tensor):
        return result.to(example.dtype)
    return result


def _is_size(node: Node) -> bool:
    return isinstance(node.meta["val"], torch.SymInt)


def _settled(size: int) -> int:
    return int(size) if isinstance(size, torch.SymInt) and size.node.expr.is_number else size


def _row_major(example: Any, order: Sequence[int] | None) -> Any:
    if not isinstance(example, Tensor):
        return example
    return torch.empty([_settled(example.shape[dim]) for dim in order or range(example.ndim)], dtype=example.dtype)


def _require_plain(node: Node) -> None:
    if isinstance(node.target, torch._ops.HigherOrderOperator):
        raise Unsupported(f"it has the higher-order op '{node.target.name()}'")
    for value in tree_leaves(node.meta.get("val")):
        if isinstance(value, Tensor) and value.device.type != "cpu":
            raise Unsupported(f"it has a tensor on the device '{value.device}'")
        if isinstance(value, Tensor) and value.layout != torch.strided:
            raise Unsupported(f"it has a tensor of the layout {value.layout}")
        if isinstance(value, (Tensor, *torch.types.py_sym_types)) and free_unbacked_symbols(value):
            raise Unsupported(f"{node.target} gives a size or a number that depends on data")


class _Runner(Interpreter):
    """Decomposed ops may give other strides than the graph's own. This mends the ops that would notice."""

    def run_node(self, node: Node) -> Any:
        if node.op == "get_attr":
            return self.fetch_attr(node.target)
        arguments, named = self.fetch_args_kwargs_from_env(node)
        if node.target in (aten.view.default, aten._unsafe_view.default):
            return aten.reshape(*arguments)
        if node.target in (aten.as_strided.default, aten.as_strided_copy.default):
            base, given = base_of(node.args[0]), _by_name(node.target, arguments, named)
            return read_strided(self.env[base], base.meta["val"], *_window(given, node.args[0].meta["val"]))
        if node.target is aten.as_strided_scatter.default:
            layout, given = node.args[0].meta["val"], _by_name(node.target, arguments, named)
            return write_strided(given["self"], layout, given["src"], *_window(given, layout))
        return node.target(*arguments, **named)


def _window(arguments: checks.Arguments, layout: Tensor) -> tuple[Sequence[int], Sequence[int], int]:
    offset = arguments.get("storage_offset")
    return arguments["size"], arguments["stride"], layout.storage_offset() if offset is None else offset


def _by_name(op: Any, arguments: Sequence[Any], named: checks.Arguments) -> checks.Arguments:
    return dict(zip((each.name for each in op._schema.arguments), arguments)) | named


class _Simplifier(TorchDispatchMode):
    """Sees each op before it is recorded. Inside `with self`, it sees those that stand in for the op too."""

    def __init__(self) -> None:
        super().__init__()
        self.flags: list[Tensor] = []
        self.messages: list[str] = []

    def require(self, holds: Tensor, message: str) -> None:
        if holds.numel() != 0:
            self.flags.append(torch.where(holds, 0, 1).sum() == 0)
            self.messages.append(message)

    def __torch_dispatch__(self, op: Any, types: Any, arguments: Sequence[Any] = (), named: Any = None) -> Any:
        named = named or {}
        if op.namespace == "prim":  # A question, such as for the device.
            return op(*arguments, **named)
        with self:
            if torch.Tag.pointwise in op.tags or op.overloadpacket in _STRETCHING:
                arguments = tree_map_only(Tensor, with_plain_ones, arguments)
            if checks.is_checked(op):
                given = _by_name(op, arguments, named)
                given |= checks.made_safe(op, given, self.require)
                arguments, named = list(given.values())[: len(arguments)], {name: given[name] for name in named}
            if (result := self._simpler(op, arguments, named)) is not NotImplemented:
                return result
        if torch.Tag.nondeterministic_seeded in op.tags:
            raise Unsupported(f"{op.overloadpacket} draws from PyTorch's random numbers")
        require_primitive(op, arguments)
        return op(*arguments, **named)

    def _simpler(self, op: Any, arguments: Sequence[Any], named: checks.Arguments) -> Any:
        if op is aten._assert_tensor_metadata.default:
            return None
        if op.overloadpacket is aten._assert_async:
            self.require(arguments[0] != 0, arguments[1] if len(arguments) > 1 else "a tensor is zero")
            return None
        if op is aten.view.default and any(size < 0 for size in arguments[1] if isinstance(size, int)):
            return aten.view(arguments[0], infer_size(arguments[1], arguments[0].numel()))  # It has a -1.
        if op is aten.as_strided.default:
            given = _by_name(op, arguments, named)
            return read_strided(given["self"], given["self"], *_window(given, given["self"]))
        return decomposed(op, arguments, named)
