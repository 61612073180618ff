"""Lets a decomposition use an op of arith or math that no ATen op gives, such as a bitcast.

It is traced as an op of pyopt's own, and put into torch-mlir's IR as linalg or tm_tensor before its passes run.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.fx import Graph, Node
from torch_mlir import ir

from pyopt.frontends.pytorch.reshapes import builtin_type

_LIBRARY = torch.library.Library("pyopt", "FRAGMENT")
_SGT = "4"
"""The predicate of `arith.cmpi`, as its generic form has it."""


def _define(name: str) -> Any:
    _LIBRARY.define(f"{name}(Tensor first, Tensor? second, Tensor output, str? name, int[] dims) -> Tensor")
    _LIBRARY.impl(name, lambda first, second, output, name, dims: output.new_empty(output.shape), "Meta")
    return getattr(torch.ops.pyopt, name).default


SCALAR_OPS = MAP, SCAN, SCATTER, TOPK = tuple(map(_define, ("map", "scan", "scatter", "topk")))


def mapped(name: str, *operands: Tensor, dtype: torch.dtype | None = None) -> Tensor:
    """An op of one or two operands, on each element."""
    first, *second = torch.broadcast_tensors(*operands)
    return MAP(first, second[0] if second else None, torch.zeros(first.shape, dtype=dtype or first.dtype), name, [])


def scanned(name: str, x: Tensor, dim: int) -> Tensor:
    """The running totals of an op of two operands."""
    dim %= x.ndim
    return SCAN(x, x.new_zeros(x.shape[:dim] + x.shape[dim + 1 :]), x.new_zeros(x.shape), name, [dim])


def scattered(name: str | None, x: Tensor, dims: Sequence[int], places: Tensor, updates: Tensor) -> Tensor:
    """`tm_tensor.scatter`. The updates are combined with what is there by an op, or else replace it."""
    return SCATTER(updates, places, x, name, dims)


def greatest(keys: Tensor, count: int, dim: int) -> Tensor:
    """`tm_tensor.topk`: where the greatest of some signed integers are, in order. Of equal ones the first wins."""
    shape = [count if each == dim else size for each, size in enumerate(keys.shape)]
    best = torch.full(shape, torch.iinfo(keys.dtype).min, dtype=keys.dtype)
    nowhere = torch.full(shape, torch.iinfo(torch.int32).max, dtype=torch.int32)  # It loses a tie with any element.
    return TOPK(keys, best, nowhere, "arith.cmpi", [dim]).long()


def lower_scalar_ops(graph: Graph, function: Any) -> None:
    """In the function that torch-mlir has imported from the graph."""
    ours = [
        op
        for op in function.regions[0].blocks[0]
        if op.operation.name == "torch.operator" and op.attributes["name"].value.startswith("torch.pyopt.")
    ]
    builders: dict[Any, Callable[..., Any]] = {MAP: _map, SCAN: _scan, SCATTER: _scatter, TOPK: _topk}
    for node, op in zip([node for node in graph.nodes if node.target in SCALAR_OPS], ours, strict=True):
        with op.location, ir.InsertionPoint(op):
            operands = [
                _create("torch_c.to_builtin_tensor", [value], [builtin_type(argument.meta["val"])]).result
                for value, argument in zip(op.operands, node.args)
                if isinstance(argument, Node)
            ]
            result = builders[node.target](*node.args[3:], *operands)
            op.result.replace_all_uses_with(_create("torch_c.from_builtin_tensor", [result], [op.result.type]).result)
        op.erase()


def _map(name: str, _: Sequence[int], *operands: Any) -> Any:
    rank, count = operands[0].type.rank, len(operands) - 1
    attributes = {
        "indexing_maps": ir.ArrayAttr.get([ir.AffineMapAttr.get(ir.AffineMap.get_identity(rank))] * len(operands)),
        "iterator_types": ir.ArrayAttr.get([ir.Attribute.parse("#linalg.iterator_type<parallel>")] * rank),
        "operandSegmentSizes": ir.DenseI32ArrayAttr.get([count, 1]),
    }
    op = _create("linalg.generic", operands, [operands[-1].type], attributes, regions=1)
    _fill_body(op, [value.type.element_type for value in operands], name, count, "linalg.yield")
    return op.result


def _scan(name: str, dims: Sequence[int], source: Any, accumulator: Any, output: Any) -> Any:
    attributes = {
        "dimension": ir.Attribute.parse(str(dims[0])),
        "inclusive": ir.BoolAttr.get(True),
        "operandSegmentSizes": ir.DenseI32ArrayAttr.get([1, 2]),
    }
    op = _create(
        "tm_tensor.scan", [source, output, accumulator], [output.type, accumulator.type], attributes, regions=1
    )
    _fill_body(op, [source.type.element_type] * 2, name, 2, "tm_tensor.yield")
    return op.results[0]


def _scatter(name: str | None, dims: Sequence[int], *operands: Any) -> Any:
    attributes = {
        "dimension_map": ir.DenseI64ArrayAttr.get(list(dims)),
        "unique_indices": ir.BoolAttr.get(False),
        "operandSegmentSizes": ir.DenseI32ArrayAttr.get([2, 1]),
    }
    op = _create("tm_tensor.scatter", operands, [operands[-1].type], attributes, regions=1)
    _fill_body(op, [operands[-1].type.element_type] * 2, name, 2, "tm_tensor.yield")
    return op.result


def _topk(name: str, dims: Sequence[int], *operands: Any) -> Any:
    attributes = {
        "dimension": ir.Attribute.parse(str(dims[0])),
        "operandSegmentSizes": ir.DenseI32ArrayAttr.get([1, 2]),
    }
    op = _create("tm_tensor.topk", operands, [value.type for value in operands[1:]], attributes, regions=1)
    body = op.regions[0].blocks.append(*[operands[0].type.element_type] * 2)
    with ir.InsertionPoint(body):
        is_greater = _create(name, body.arguments, [ir.Type.parse("i1")], {"predicate": ir.Attribute.parse(_SGT)})
        _create("tm_tensor.yield", [is_greater.result], [])
    return op.results[1]


def _fill_body(op: Any, types: Sequence[Any], name: str | None, count: int, terminator: str) -> None:
    body = op.regions[0].blocks.append(*types)
    with ir.InsertionPoint(body):
        operands = list(body.arguments)[:count]
        _create(terminator, [_create(name, operands, types[-1:]).result if name else operands[0]], [])


def _create(name: str, operands: Sequence[Any], types: Sequence[Any], attributes: Any = None, regions: int = 0) -> Any:
    return ir.Operation.create(name, list(types), list(operands), attributes, regions=regions)
