"""Lowers reshapes of unknown sizes, where torch-mlir guesses which sizes belong together, and often wrongly.

PyTorch knows. So each becomes a collapse and an expansion, in torch-mlir's IR and before its passes run.
"""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from operator import mul
from typing import Any

import torch
from torch.fx import Graph
from torch.fx.experimental.symbolic_shapes import statically_known_true
from torch_mlir import ir
from torch_mlir.extras.fx_importer import TORCH_DTYPE_TO_MLIR_TYPE

Groups = list[list[int]]
"""Runs of dimensions, as in `tensor.collapse_shape`."""


def lower_reshapes(graph: Graph, function: Any) -> None:
    """In the function that torch-mlir has imported from the graph."""
    nodes = graph.find_nodes(op="call_function", target=torch.ops.aten.view.default)
    views = [op for op in function.regions[0].blocks[0] if op.operation.name == "torch.aten.view"]
    for node, view in zip(nodes, views, strict=True):
        old, new = node.args[0].meta["val"], node.meta["val"]
        if old.ndim and new.ndim and not all(isinstance(size, int) for size in (*old.shape, *new.shape)):
            with view.location, ir.InsertionPoint(view):
                view.result.replace_all_uses_with(_reshaped(view, old, new))
            view.erase()


def matching_groups(old: Sequence[int], new: Sequence[int]) -> tuple[Groups, Groups]:
    """Cuts both shapes wherever their sizes so far are sure to have the same product."""
    cuts = [(0, 0)]
    for at, count in enumerate(accumulate(old[:-1], mul), 1):
        for other, other_count in enumerate(accumulate(new[:-1], mul), 1):
            if other > cuts[-1][1] and statically_known_true(count == other_count):
                cuts.append((at, other))
                break
    steps = list(pairwise([*cuts, (len(old), len(new))]))
    return [list(range(a[0], b[0])) for a, b in steps], [list(range(a[1], b[1])) for a, b in steps]


def builtin_type(tensor: torch.Tensor) -> Any:
    """The type that it has in linalg."""
    element = TORCH_DTYPE_TO_MLIR_TYPE[tensor.dtype]()
    if isinstance(element, ir.IntegerType):
        element = ir.IntegerType.get_signless(element.width)
    return ir.RankedTensorType.get([_static_product([size]) for size in tensor.shape], element)


def _reshaped(view: Any, old: torch.Tensor, new: torch.Tensor) -> Any:
    element = builtin_type(old).element_type

    def type_of(shape: Sequence[int], groups: Groups | None = None) -> Any:
        runs = [[shape[dim] for dim in group] for group in groups] if groups else [[size] for size in shape]
        sizes = [_static_product(run) for run in runs]
        return ir.RankedTensorType.get(sizes, element)

    before, after = matching_groups(old.shape, new.shape)
    value = _op("torch_c.to_builtin_tensor", type_of(old.shape), view.operands[0])
    if len(before) < old.ndim:
        value = _op("tensor.collapse_shape", type_of(old.shape, before), value, reassociation=_attribute(before))
    value = _op("tensor.cast", type_of(new.shape, after), value)
    if len(after) < new.ndim:
        sizes = [
            _op("arith.index_cast", ir.IndexType.get(), _op("torch_c.to_i64", ir.IntegerType.get_signless(64), given))
            for size, given in zip(new.shape, view.operands[1].owner.operands)
            if not isinstance(size, int)
        ]
        type = type_of(new.shape)
        static = ir.DenseI64ArrayAttr.get(type.shape)
        value = _op(
            "tensor.expand_shape", type, value, *sizes, reassociation=_attribute(after), static_output_shape=static
        )
    return _op("torch_c.from_builtin_tensor", view.result.type, value)


def _static_product(sizes: Sequence[int]) -> int:
    is_static = all(isinstance(size, int) for size in sizes)
    return math.prod(sizes) if is_static else int(ir.ShapedType.get_dynamic_size())


def _attribute(groups: Groups) -> Any:
    return ir.Attribute.parse(str(groups))


def _op(name: str, type: Any, *operands: Any, **attributes: Any) -> Any:
    return ir.Operation.create(name, [type], operands, attributes).result
